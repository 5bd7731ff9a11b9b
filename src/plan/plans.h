/* plans.h: compiled groups, found again by their structure and shape class. */
#ifndef BR_PLAN_PLANS_H
#define BR_PLAN_PLANS_H

#include "plan/wiring.h"

typedef struct br_plan {
    void *code;
    br_tiling tiling;
    const char *description; /* the schedule's */
    size_t scalar_count;
    const br_scalar_source *sources;
    /* Room for a launch's arguments. */
    uint64_t *scalars;
    br_binding *buffers;
} br_plan;

/* Lowers and compiles the group unless that was done before. The plan is valid until the next
 * call, which may evict it. */
br_status br_plan_for(br_graph *graph, const br_wiring *wiring, br_plan **plan);

void br_plans_release(br_graph *graph);

#endif
