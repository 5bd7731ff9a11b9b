/* siblings.h: reductions that can share a pass without a change to any of their trees. */
#ifndef BR_PLAN_SIBLINGS_H
#define BR_PLAN_SIBLINGS_H

#include "plan/graph.h"

bool br_are_siblings(const br_graph *graph, const br_node *a, const br_node *b);

/* Makes targets of the streams whose reductions could run with one that the targets need. They are
 * likely to be read next, and would then take a pass each. */
void br_target_siblings(br_graph *graph);

#endif
