/* box.h: shapes, and boxes of positions within them.
 * Inside Brook axis 0 is the fastest (x), and axes past the rank have extent 1. */
#ifndef BR_BASE_BOX_H
#define BR_BASE_BOX_H

#include "base/util.h"

typedef struct br_shape {
    int64_t extent[BR_MAX_RANK];
} br_shape;

typedef struct br_box {
    int64_t origin[BR_MAX_RANK];
    br_shape shape;
} br_box;

static inline int64_t br_shape_count(const br_shape *shape) {
    return shape->extent[0] * shape->extent[1] * shape->extent[2] * shape->extent[3];
}

static inline bool br_shape_equal(const br_shape *a, const br_shape *b) {
    return a->extent[0] == b->extent[0] && a->extent[1] == b->extent[1] &&
           a->extent[2] == b->extent[2] && a->extent[3] == b->extent[3];
}

/* The number of axes up to the last whose extent is not 1; at least 1. */
int br_shape_rank(const br_shape *shape);

bool br_box_contains(const br_box *outer, const br_box *inner);

/* Returns false if the boxes share no position. */
bool br_box_intersect(const br_box *a, const br_box *b, br_box *common);

/* The row-major index of a position within a box. It may lie outside. */
int64_t br_box_index(const br_box *box, const int64_t position[BR_MAX_RANK]);

/* The reverse of br_box_index. */
void br_box_position(const br_box *box, int64_t index, int64_t position[BR_MAX_RANK]);

/* How many of inner's positions, taken in row-major order, are adjacent in outer's order too. */
int64_t br_box_run_length(const br_box *outer, const br_box *inner);

/* A shape seen as <outer, length, inner>, of which a reduction folds the middle axis. */
typedef struct br_segments {
    int64_t inner, length, outer;
} br_segments;

/* The first step in folding `from` into `to`, whose extents divide from's: it takes the fastest
 * axes that shrink, as far as each block's elements are evenly spaced. Returns the shape after it.
 */
br_shape br_first_fold(const br_shape *from, const br_shape *to, br_segments *segments);

#endif
