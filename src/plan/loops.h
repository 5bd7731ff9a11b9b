/* loops.h: a pending call's loops over gathers, as its constants make them. */
#ifndef BR_PLAN_LOOPS_H
#define BR_PLAN_LOOPS_H

#include "ir/loops.h"
#include "plan/graph.h"

/* The call's first position and trips, with its constants. */
ir_point br_node_point(const br_node *node);

/* Whether a map gains more from tiles than it would from not storing its result. */
bool br_needs_tiles(const br_graph *graph, const br_node *node);

#endif
