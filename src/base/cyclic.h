/* cyclic.h: boxes that may pass the ends of their shape, as what a stencil with wrapped edges
 * reads.
 *
 * A position outside the shape stands for the element that lies one extent away. On each axis such
 * a box is shorter than the shape and passes at most one end, or else it is the whole axis. */
#ifndef BR_BASE_CYCLIC_H
#define BR_BASE_CYCLIC_H

#include "base/box.h"

enum { BR_MAX_RUNS = 1 << BR_MAX_RANK };

typedef struct br_box_run {
    br_box elements; /* inside the shape */
    br_box frame;    /* the cyclic box, moved by whole extents so that it contains them */
} br_box_run;

static inline bool br_passes_end(const br_box *box, const br_shape *shape, int axis) {
    return box->origin[axis] < 0 ||
           box->origin[axis] + box->shape.extent[axis] > shape->extent[axis];
}

/* Whether `outer` has every element that `inner` stands for. Either may be cyclic. */
bool br_box_covers(const br_box *outer, const br_box *inner, const br_shape *shape);

/* The smallest box that covers both. Any of the three may be cyclic. */
br_box br_box_around_both(const br_box *a, const br_box *b, const br_shape *shape);

/* Cuts the box at the shape's ends. Returns the number of runs, which is 1 for an ordinary box. */
int br_box_runs(const br_box *box, const br_shape *shape, br_box_run runs[BR_MAX_RUNS]);

#endif
