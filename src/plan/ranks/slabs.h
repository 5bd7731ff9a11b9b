/* slabs.h: which part of a value each rank holds, and moving between that and the whole.
 *
 * The holdings of a value that `is_cut` cover the rank's slab. What they have outside it is stale,
 * unless the group at hand has just fetched it. Any other value is complete on every rank. */
#ifndef BR_PLAN_RANKS_SLABS_H
#define BR_PLAN_RANKS_SLABS_H

#include "plan/ranks/ranks.h"

static inline int br_cut_axis(const br_shape *shape) {
    return br_shape_rank(shape) - 1;
}

/* Slabs follow each other on the slowest axis whose extent is not 1, and the first few may be one
 * longer than the rest. Those past the last row are empty. */
br_box br_ranks_part(const br_graph *graph, const br_shape *shape, int rank);

static inline br_box br_own_part(const br_graph *graph, const br_shape *shape) {
    return br_ranks_part(graph, shape, br_rank(graph));
}

/* How many ranks have a part of a shape that is not empty. */
static inline int br_busy_ranks(const br_graph *graph, const br_shape *shape) {
    return (int)br_min(br_rank_count(graph), shape->extent[br_cut_axis(shape)]);
}

/* Where a rank's slab starts among the value's packed bytes. `rank` may be their number. */
int64_t br_part_offset(const br_graph *graph, const br_value *value, int rank);

/* For a pass of stencils that would take one process `time`: the nanoseconds that all ranks spend,
 * with an exchange, and with so many rows beyond its slab for each to compute. */
double br_time_on_ranks(const br_graph *graph, const br_shape *shape, double time, int extra_rows);

/* The box to allocate for `box`. Around the rank's slab, that leaves room for halos. */
br_box br_room_around(const br_graph *graph, const br_shape *shape, const br_box *box);

static inline br_box br_room_for(const br_graph *graph, const br_value *value, const br_box *box) {
    return value->is_cut ? br_room_around(graph, &value->shape, box) : *box;
}

/* Has slabs of this shape made with room for `reach` from now on, if that costs little.
 * Returns whether the room has grown. */
bool br_leave_room(br_graph *graph, const br_shape *shape, const br_box *reach);

/* Leaves room for the reach, and moves a slab on the device there if it lacks that. A launch would
 * make such a copy too, but would keep the slab beside it. */
br_status br_widen_slab(br_graph *graph, br_value *value, const br_box *reach);

/* Lets a slab of a value that is all zeros be made without the rest. */
br_status br_defer_zeros(br_value *value);

/* Cuts a value whose holdings cover the slab, and gives back what memory it can. Accepts NULL. */
br_status br_keep_slab(br_graph *graph, br_value *value);

/* Gives `copy`, which has no holding yet, the slab of `original`. */
br_status br_copy_slab(br_graph *graph, br_value *copy, const br_value *original);

/* Gives back the holdings of a cut value that it needed only for one group. */
void br_drop_fetched(br_graph *graph, br_value *value);

/* Collective. Gives every rank all of a value that is not pending. Accepts NULL. */
br_status br_make_whole(br_graph *graph, br_value *value);

/* Collective. For a whole value that each rank has computed, and in which they may differ: cuts it
 * from the elements of rank 0. */
br_status br_take_from_first(br_graph *graph, br_value *value);

/* Replaces the value's holdings with the rank's slab, which `data` has packed. */
br_status br_upload_slab(br_graph *graph, br_value *value, const void *data);

/* Collective. br_value_download, for any value that is not pending. */
br_status br_download_whole(br_graph *graph, br_value *value, void *data);

#endif
