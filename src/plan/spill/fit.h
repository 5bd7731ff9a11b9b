/* fit.h: running a group whole if the device has room for it, and otherwise as a flow. */
#ifndef BR_PLAN_SPILL_FIT_H
#define BR_PLAN_SPILL_FIT_H

#include "plan/steps.h"

/* As br_launch_group, or as br_run_course if there is a `course`, which may have any size of steps.
 * A turn must have begun. What a flow stores may lie on the host. */
br_status br_run_within_memory(br_graph *graph, br_wiring *wiring, const br_course *course,
                               const void *seed);

#endif
