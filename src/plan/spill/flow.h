/* flow.h: running a group whose operands pass through the device a step at a time. */
#ifndef BR_PLAN_SPILL_FLOW_H
#define BR_PLAN_SPILL_FLOW_H

#include "plan/steps.h"

/* As br_run_within_memory. No wire may have a holding yet. */
br_status br_flow(br_graph *graph, br_wiring *wiring, const br_course *course, const void *seed);

#endif
