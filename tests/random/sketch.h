/* sketch.h: what the programs of stencils and of loops share. Their kernels are written from
 * patterns, in which `$a` is whatever pattern `holes['a']` holds and `$<a~b~c$>` is one of a, b and
 * c. For each type of the palette, whose number ends the names, the source has:
 *
 *   T mix0(T a, T b)        depends on both, and on their order
 *   T settle0(T a, int k)   keeps values from fading or overflowing over many steps
 *   uint word0(T a)         T make0(uint a) */
#ifndef SKETCH_H
#define SKETCH_H

#include "script.h"

typedef struct sketch {
    program *p;
    br_arena *arena;
    dice *dice;
    script script;
    const char *holes[128];
    int indent, names;
    bool has_specials; /* NaN and its like, which most sums would spread everywhere */
    kernel *kernel;    /* the one being written */
    br_text signature; /* its parameters so far */
} sketch;

/* Chooses the palette, and writes its helpers, maps and reductions. */
sketch *start_sketch(br_arena *arena, uint64_t seed);

/* Reads or releases each stream; those in `results` are always read. */
program *finish_sketch(sketch *s, const int *results, int count);

/* Both take a format for printf, which makes the pattern. */
const char *expand(sketch *s, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say(sketch *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `value`, of the palette's type `from`, as its type `to`. */
const char *converted(sketch *s, const char *value, int from, int to);

/* A kernel's parameters are k0, a random int, and those that are declared. */
kernel *start_kernel(sketch *s, const char *prefix);
int declare(sketch *s, role r, const type *t, int rank, const char *name);

/* An int that has this value: a new parameter, or now and then a literal. */
const char *declare_given(sketch *s, const char *name, int64_t value);

/* The body has the position in x, y, z and w. */
void open_body(sketch *s);

/* As `choose_extents`. */
const shape *roll_shape(sketch *s, shape pattern);

int filled_stream(sketch *s, const type *t, const shape *extent);

/* Calls the map of the palette's type `which`. */
void add_pointwise(sketch *s, int which, int from, int to);

#endif
