/* groups.h: running a group, or a call that runs at once, on several ranks. These are collective,
 * and a failure that they return is every rank's. */
#ifndef BR_PLAN_RANKS_GROUPS_H
#define BR_PLAN_RANKS_GROUPS_H

#include "plan/wiring.h"

br_status br_run_on_ranks(br_graph *graph, br_wiring *wiring);

/* Has each rank `run` the whole call. */
br_status br_run_call_on_ranks(br_graph *graph, br_node *node,
                               br_status (*run)(br_graph *graph, br_node *node));

#endif
