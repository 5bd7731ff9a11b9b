/* taps.h: random kernels that gather at fixed offsets from their position. */
#ifndef TAPS_H
#define TAPS_H

#include "sketch.h"

enum { MAX_FIELDS = 3 };

/* What the kernels of one program have in common. Axes count from the fastest. */
typedef struct lattice {
    const shape *shape;
    int edges[BR_MAX_RANK];
    int field_count;
    int types[MAX_FIELDS]; /* places in the palette */
} lattice;

/* What a stream parameter is given. */
typedef struct binding {
    enum { PRESENT, PREVIOUS, TABLE, OTHER_SHAPE } kind;
    int field;
} binding;

typedef struct stencil {
    const kernel *kernel;
    binding bindings[MAX_PARAMETERS];
    int cost; /* roughly, in scalars read for an element */
} stencil;

/* Chooses the edges, and may round extents of `extent` to suit them. Writes their helpers. */
void choose_edges(sketch *s, lattice *l, shape *extent);

/* It gathers from field `from` and writes field `to`, and perhaps others. */
stencil write_stencil(sketch *s, const lattice *l, int from, int to);

#endif
