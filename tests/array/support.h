/* support.h: the context that the tests of arrays work on, and short ways to make and check one. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "brook/array.h"
#include "test.h"

extern br_context *context;

/* Ends the last scope and context, and begins new ones. Skips the program without the device. */
void open_context(br_context_desc desc);
#define FRESH_CONTEXT() open_context((br_context_desc){0})

br_stats stats(void);

/* Whether calls wait for their results to be needed, and whether they then fuse. */
bool is_lazy(void);
bool fuses(void);

/* A rank and a shape, as two arguments. */
#define SHAPE(...)                                                                                 \
    (int)BR_COUNTOF(((int64_t[]){__VA_ARGS__})), (int64_t[]) {                                     \
        __VA_ARGS__                                                                                \
    }
#define SLICES(...)                                                                                \
    (int)BR_COUNTOF(((br_slice[]){__VA_ARGS__})), (br_slice[]) {                                   \
        __VA_ARGS__                                                                                \
    }
#define OPERANDS(...) (br_array *[]){__VA_ARGS__}, BR_COUNTOF(((br_array *[]){__VA_ARGS__}))

/* The numbers, cast to the type. */
#define VECTOR(type, ...)                                                                          \
    br_array_cast(br_array_upload(context, "double", SHAPE(BR_COUNTOF(((double[]){__VA_ARGS__}))), \
                                  (double[]){__VA_ARGS__}),                                        \
                  type)

/* 0, 1, 2, ... as floats that are in memory. */
br_array *ramp(int rank, const int64_t *shape);

/* The elements as doubles, which last until the next call. */
const double *elements(br_array *a);

/* "float<2, 1>: 0 1.5" */
const char *text_of(br_array *a);

#define CHECK_ARRAY(a, expected)                                                                   \
    do {                                                                                           \
        const char *got_ = text_of(a);                                                             \
        if (strcmp(got_, expected) != 0)                                                           \
            FAIL("%s is\n%s, not\n%s", #a, got_, expected);                                        \
    } while (0)

#define CHECK_REFUSED(a, status, part) CHECK_ERROR(br_array_status(a), status, part)

#endif
