/* moves.h: bringing each rank a box of a value from the ranks that hold it. */
#ifndef BR_PLAN_RANKS_MOVES_H
#define BR_PLAN_RANKS_MOVES_H

#include "plan/ranks/ranks.h"

/* Adds an unwritten holding in ordinary host memory, never in a file. */
br_status br_add_for_message(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding);

/* Collective. Both arrays are by rank, and any box may be empty. The `held` ones do not overlap,
 * and the `wanted` ones may be cyclic. What arrives replaces the elements in each holding that has
 * their positions, and also stays as holdings on the host. */
br_status br_move_boxes(br_graph *graph, br_value *value, const br_box *held, const br_box *wanted);

#endif
