/* plain.h: arrays in plain C, which share no code with Brook's. A long double holds an element of
 * any type. Operands have been chosen to fit. */
#ifndef PLAIN_H
#define PLAIN_H

#include "brook/array.h"

typedef enum type {
    BOOL,
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    TYPES
} type;

extern const char *const type_names[TYPES];

enum { MOST_ELEMENTS = 2048 };

typedef struct shape {
    int rank;
    int64_t extent[BR_MAX_RANK];
} shape;

typedef struct plain {
    type type;
    shape shape;
    bool is_weak;
    long double at[MOST_ELEMENTS];
} plain;

typedef struct place {
    int64_t on[BR_MAX_RANK];
} place;

/* plain_elements.c */

typedef enum binary {
    ADD,
    SUB,
    MUL,
    DIV,
    FLOOR_DIV,
    MOD,
    MINIMUM,
    MAXIMUM,
    EQ,
    NE,
    LT,
    LE,
    GT,
    GE,
    AND,
    OR,
    XOR,
    BINARIES
} binary;

typedef enum unary {
    NEG,
    ABS,
    SIGN,
    FLOOR,
    CEIL,
    TRUNC,
    ROUND,
    NOT,
    IS_NAN,
    IS_INF,
    UNARIES
} unary;

long double convert(long double x, type from, type to);
long double load(const void *elements, type t, int64_t index);
void store(void *elements, type t, int64_t index, long double x);
type promoted(const plain *a, const plain *b);
long double combine(binary op, type t, long double x, long double y);

void plain_binary(plain *result, binary op, const plain *a, const plain *b);
void plain_unary(plain *result, unary op, const plain *a);

/* plain_axes.c */

int64_t count_of(shape s);
place place_of(shape s, int64_t index);
int64_t index_of(shape s, place p);
shape broadcast(shape a, shape b);

/* The element of `a` that broadcasting gives to `index` of the shape `s`. */
long double spread(const plain *a, shape s, int64_t index);

/* `op` is ADD, MUL, MINIMUM, MAXIMUM, AND or OR. */
void plain_reduce(plain *result, binary op, const plain *a, int axis);
void plain_scan(plain *result, binary op, const plain *a, int axis);
void plain_find(plain *result, binary op, const plain *a, int axis);
void plain_argsort(plain *result, const plain *a, int axis, br_sort_order order);

/* These give parts as their row-major indices into the shape `s`, with -1 for what is outside. */
void plain_slice(plain *part, shape s, const br_slice *slices);
void plain_permute(plain *part, shape s, const int *axes);
void plain_take(plain *part, shape s, const plain *indices, int axis, bool clamps);
void plain_take_along(plain *part, shape s, const plain *indices, int axis);
void plain_nonzero(plain *part, shape s, const plain *mask);

#endif
