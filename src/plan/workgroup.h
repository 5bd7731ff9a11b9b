/* workgroup.h: running a call of a kernel that has a GroupSize. It runs at once, as a block kernel,
 * and so fuses with nothing. */
#ifndef BR_PLAN_WORKGROUP_H
#define BR_PLAN_WORKGROUP_H

#include "plan/graph.h"

/* Gives the node's outputs their elements. What it reads must be neither pending nor failed. */
br_status br_run_workgroups(br_graph *graph, br_node *node);

#endif
