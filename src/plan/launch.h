/* launch.h: running one wired group, whole or in pieces. */
#ifndef BR_PLAN_LAUNCH_H
#define BR_PLAN_LAUNCH_H

#include "plan/wiring.h"

/* Gives holdings to all that the group stores. After a failure they may
 * have some, with no meaning. */
br_status br_launch_group(br_graph *graph, br_wiring *wiring);

/* The same for one call on the reference device, which needs no wiring. */
br_status br_interpret_node(br_graph *graph, br_node *node);

#endif
