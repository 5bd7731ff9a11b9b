/* part.h: runs of positions that need not be boxes, and cutting a box into boxes that are runs. */
#ifndef BR_PLAN_PART_H
#define BR_PLAN_PART_H

#include "plan/graph.h"

/* The positions from `begin` up to `end` in the row-major order of `box`. */
typedef struct br_part {
    br_box box;
    int64_t begin, end;
} br_part;

enum { BR_MAX_PART_BOXES = 2 * BR_MAX_RANK - 1 };

static inline br_part br_part_of_box(const br_box *box) {
    return (br_part){*box, 0, br_shape_count(&box->shape)};
}

static inline int64_t br_part_count(const br_part *part) {
    return part->end - part->begin;
}

/* The boxes that make up the part, in its order. Returns how many. */
int br_part_boxes(const br_part *part, br_box boxes[BR_MAX_PART_BOXES]);

/* The smallest box around a part that is not empty. */
br_box br_part_bounds(const br_part *part);

/* Whether the holding has the part packed. If so `binding` is its buffer, at the part. */
bool br_bind_part(const br_holding *holding, const br_part *part, br_binding *binding);

/* For a buffer on the device in which the part lies packed: empties it into `home`, or with NULL
 * fills it from the value. With `overlaps` that may go on as in br_holding_start_copy. */
br_status br_copy_part(br_graph *graph, br_value *value, const br_part *part,
                       const br_buffer *buffer, const br_holding *home, bool overlaps);

/* br_holding_copy for a vout that is being computed, and still has its stream's old shape. */
br_status br_copy_pushes(br_graph *graph, const br_holding *to, const br_holding *from);

/* A box, cut along `axis` into stretches of `width`, and along slower axes up to `axes` into single
 * slices. */
typedef struct br_cutting {
    br_box box;
    int axis, axes;
    int64_t width, count;
} br_cutting;

/* Cuts the box's first `axes` axes into runs of up to `most` of their positions, or of one. */
br_cutting br_cut_into_runs(const br_box *box, int axes, int64_t most);

/* In row-major order. The first is as large as any. */
br_box br_cutting_at(const br_cutting *cutting, int64_t number);

#endif
