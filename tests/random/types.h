/* types.h: the element types of random programs, and data for them. Layouts follow C's rules and
 * owe nothing to Brook's. */
#ifndef TYPES_H
#define TYPES_H

#include "base/text.h"
#include "dice.h"

typedef enum scalar {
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
    SCALAR_COUNT
} scalar;

/* Sets of scalars. */
enum {
    BOOLS = 1 << BOOL,
    REALS = 1 << FLOAT | 1 << DOUBLE,
    WIDE_INTEGERS = 1 << INT | 1 << UINT | 1 << LONG | 1 << ULONG,
    INTEGERS = WIDE_INTEGERS | 1 << CHAR | 1 << UCHAR | 1 << SHORT | 1 << USHORT,
    NUMBERS = INTEGERS | REALS,
    ALL_SCALARS = NUMBERS | BOOLS
};

static inline bool is_in(scalar kind, unsigned set) {
    return set >> kind & 1;
}

int scalar_size(scalar kind);
scalar random_scalar(dice *d, unsigned set);

typedef struct type type;

typedef struct member {
    const type *type;
    int length; /* of an array, or 0 */
} member;

typedef struct leaf {
    scalar kind;
    int offset;
    const char *path; /* ".m1[2].x" */
} leaf;

struct type {
    const char *name;
    scalar kind;
    int width;               /* 1 to 4, or 0 for a struct */
    BR_LIST(member) members; /* named m0, m1, ... */
    BR_LIST(leaf) leaves;
    int size, alignment;
    const type *in_kernels; /* of a `fixed` type, whose `kind` is that in memory */
};

static inline const type *as_computed(const type *t) {
    return t->in_kernels ? t->in_kernels : t;
}

const type *vector_type(br_arena *arena, scalar kind, int width);
const type *random_vector(br_arena *arena, dice *d, unsigned set);

const type *random_fixed(br_arena *arena, dice *d);

/* Adds its typedef to `source`. `inner` is a struct that it may contain, or NULL. */
const type *random_struct(dice *d, br_text *source, const char *name, const type *inner);

/* Mostly modest values, and for odd seeds some special ones. The padding is not zero. */
void fill_elements(const type *t, uint64_t seed, void *data, int64_t count);
/* For a device that flushes subnormal floats: pow() or a quotient can make that any difference. */
void keep_tiny_floats_out_of_data(void);

double read_real(scalar kind, const void *address);

#endif
