/* pairs.h: random arrays, each with a twin in plain C, and random operations on them. */
#ifndef PAIRS_H
#define PAIRS_H

#include "plain.h"
#include "support.h"

typedef struct pair {
    br_array *array;
    plain twin;
} pair;

/* expressions.c. Pairs that these give last until the end of the step. */

/* From 0 to just under `count`. */
int64_t roll(int64_t count);

pair *new_pair(void);
pair *random_pair(type t, shape s);
shape random_shape(void);

/* One of the program's variables. */
pair *any_pair(void);

/* A variable or a new array that broadcasts to the shape. */
pair *fitting_pair(shape s);

/* steps.c. A step gives NULL if it does not suit its operand. */

typedef struct step {
    const char *name;
    pair *(*apply)(pair *a);
} step;

extern const step steps[];
extern const int step_count;

#endif
