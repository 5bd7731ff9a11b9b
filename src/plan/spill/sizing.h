/* sizing.h: how large the steps of a flow are, and which operands lie on the device whole. */
#ifndef BR_PLAN_SPILL_SIZING_H
#define BR_PLAN_SPILL_SIZING_H

#include "plan/steps.h"

typedef struct br_sizing {
    br_course course;
    int depth;           /* buffers for each wire: with two, copies run beside the launches */
    int64_t bytes;       /* that the flow takes from the pool */
    double traffic;      /* bytes that it copies */
    bool writes_at_home; /* the CPU puts outputs straight where they will lie */
    /* By wire: */
    bool is_whole[BR_MAX_WIRES];
    int64_t step_bytes[BR_MAX_WIRES]; /* of one buffer; a gather may turn out to need more */
} br_sizing;

/* Chooses steps of up to `most` positions for what `outline` covers. This begins a turn, which uses
 * the sources that stay on the device. BR_ERROR_MEMORY if not even the smallest steps fit. */
br_status br_size_flow(br_graph *graph, const br_wiring *wiring, const br_course *outline,
                       int64_t most, br_sizing *sizing);

#endif
