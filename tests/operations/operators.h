/* operators.h: the operators of kernels.br in plain C, data for them, and streams that hold the
 * data or will compute it. All results are exact, so they are compared as bytes. */
#ifndef OPERATORS_H
#define OPERATORS_H

#include "fixture.h"

typedef struct fold {
    const char *kernel, *type;
    size_t size;
    void (*make)(void *element, uint32_t random);
    void (*combine)(void *earlier, const void *later);
} fold;

extern const fold add_uchar, add_int, add_long, add_float, add_double, add_float3, multiply, least,
    greatest, compound, best;

/* These do not commute: 2x2 matrices, a struct of 40 scalars, and one with a loop. */
extern const fold chain, widen, append;

/* Whether kernels run at full speed, so that streams may be large. On a software renderer that
 * takes minutes, so only the configuration gl-full pretends that they do. */
bool is_fast(void);

uint32_t scramble(int64_t number);

/* `count` elements, in host_memory. */
char *make_elements(const fold *f, int64_t count, int seed);

typedef struct shape {
    int64_t extents[BR_MAX_RANK]; /* slowest first; zeros at the end are no axes */
} shape;

int64_t count_of(shape s);
br_stream *stream_of(const char *type, shape s, const void *data);

/* Where an operation's input comes from: memory, a pending map of other streams, or a pending map
 * that gathers by instance(). */
typedef enum feeding { STORED, MAPPED, PLACED } feeding;

br_stream *feed(const fold *f, shape s, feeding how, const void *data);

void release(br_stream *stream);

/* Compares the stream with `count` elements, and releases it. `what` is for the message. */
void expect(br_stream *stream, const void *expected, int64_t count, const char *what, ...)
    BR_PRINTF(4, 5);

#define EXPECT_INTS(stream, ...)                                                                   \
    expect(stream, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), "line %d",    \
           __LINE__)

#endif
