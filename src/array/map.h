/* map.h: running a kernel on arrays, and writing one around a few lines of text. These leave their
 * temporaries to the scope of the operation. */
#ifndef BR_ARRAY_MAP_H
#define BR_ARRAY_MAP_H

#include "array/array.h"

/* call.c */

/* Operands are for the constants, inputs, gathers and scatter outputs, and have their types but
 * for constants. Results are for all outputs. With `axes` those are the positions that run, and
 * otherwise the inputs' broadcast shape. Without an input, `context` is needed. */
typedef struct br_invocation {
    br_kernel *kernel;
    br_array *const *operands;
    br_context *context;
    const br_axes *axes;
} br_invocation;

br_status br_array_invoke(const br_invocation *call, br_array **results);

/* map.c */

typedef enum br_use {
    BR_EACH,     /* an element for each position, or a scalar */
    BR_GATHERED, /* whole, with a subscript for each axis */
    BR_SCATTERED /* the same, to write to; it is then the result */
} br_use;

typedef struct br_term {
    const char *name;
    br_array *array;
    ir_type type; /* that the text sees, if not the array's own */
    br_use use;
} br_term;

typedef struct br_map {
    const br_term *terms;
    int count;
    ir_type common;      /* if set, the text calls this type T */
    const char *helpers; /* these two may be NULL */
    const char *statements;
    const char *expression; /* an element of the result, unless a term is scattered */
    const char *filter;     /* if set, the result has rank 1, and the elements where this holds */
    ir_type type;           /* of the result */
    br_context *context;    /* these two as in br_invocation */
    const br_axes *axes;
} br_map;

#define BR_TERMS(...)                                                                              \
    .terms = (br_term[]){__VA_ARGS__}, .count = (int)BR_COUNTOF(((br_term[]){__VA_ARGS__}))

br_array *br_array_map(const br_map *map);

/* A scalar of a type that can count to `most`. */
br_array *br_array_index(int64_t value, int64_t most);

/* The expression for an element's place along an axis. */
br_phrase br_place_phrase(const br_axes *axes, int axis);

/* Adds to text whose length has a small bound. */
typedef struct br_line {
    char text[640];
} br_line;

void br_line_add(br_line *line, const char *format, ...) BR_PRINTF(2, 3);

/* create.c: the value as `type`, broadcast to `axes`. */
br_array *br_array_spread(br_context *context, br_array *value, ir_type type, const br_axes *axes);

/* elementwise.c */
br_array *br_array_convert(br_array *a, ir_type type);

/* shapes.c: with BR_ALL_AXES the array is made flat. The axis becomes one from 0 to its rank. */
br_status br_array_along(br_array **a, int *axis);

/* Exchanges the last two axes of what is seen as <outer, length, inner>. */
br_array *br_array_turn(br_array *a, br_segments segments);

#endif
