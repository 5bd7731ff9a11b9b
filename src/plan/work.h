/* work.h: the operations of a launch, and the bytes that it must move: each stream that it reads or
 * stores once, or as much of it as the launch can reach. */
#ifndef BR_PLAN_WORK_H
#define BR_PLAN_WORK_H

#include "plan/grid.h"
#include "roofline/model.h"

/* Of one element of a call. The floating-point mode must be IEEE. */
ir_counts br_count_element(br_arena *arena, const br_node *node, bool knows_constants);

/* Of calls that have just run as one launch, and whose values have not yet settled. */
br_work br_work_of_calls(br_arena *arena, br_node *const *nodes, int count);

br_work br_work_of_grid(br_arena *arena, const br_graph *graph, const br_grid_call *call);

#endif
