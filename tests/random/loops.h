/* loops.h: a random kernel that loops over gathers. A gather is described by a letter for each of
 * its indices, the slowest first:
 *
 *   x y z  the position       k j  the inner and outer counter       X Y  x + k and y + j
 *   V      y + k              c    a constant */
#ifndef LOOPS_H
#define LOOPS_H

#include "sketch.h"

enum { MAX_GATHERS = 3 };

typedef struct gather {
    const char *letters;
    int type, parameter;
    bool is_flat;
    const shape *shape; /* as the indices see it */
} gather;

typedef struct loop_writer {
    sketch *s;
    const shape *shape;
    gather gathers[MAX_GATHERS];
    int gather_count, outputs; /* the first output's place */
    int64_t inner, outer;      /* the numbers of turns that the gathers have room for */
    const char *sizes[128];    /* the extent that each letter runs over, as the kernel has it */
    const char *bound;
    bool keeps_more; /* than one accumulator */
    bool is_centred; /* the counters run from -radius to radius */
} loop_writer;

/* Whether some gather has one of these letters. */
bool uses(const loop_writer *w, const char *letters);

/* For a kernel whose parameters are declared. */
void write_loop_body(loop_writer *w);

#endif
