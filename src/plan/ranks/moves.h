/* moves.h: bringing each rank a box of a value from the ranks that hold it. */
#ifndef BR_PLAN_RANKS_MOVES_H
#define BR_PLAN_RANKS_MOVES_H

#include "plan/ranks/ranks.h"

/* Collective. Both arrays are by rank, and any box may be empty. The `held` ones do not overlap,
 * and the `wanted` ones may be cyclic. What arrives replaces the elements in each holding that has
 * their positions, and stays as holdings on the host unless one of those contains the whole box. */
br_status br_move_boxes(br_graph *graph, br_value *value, const br_box *held, const br_box *wanted);

#endif
