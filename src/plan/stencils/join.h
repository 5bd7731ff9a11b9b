/* join.h: groups of maps that follow each other and read each other's neighbours, as one. */
#ifndef BR_PLAN_STENCILS_JOIN_H
#define BR_PLAN_STENCILS_JOIN_H

#include "plan/launcher.h"

/* Finds how many groups, from the one numbered `first` on, are best run as one, and leaves that in
 * the graph's wiring. Returns 0 if the first had better run as it is. */
int br_join_stencils(br_graph *graph, const br_partition *partition, int first);

#endif
