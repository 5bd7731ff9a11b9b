/* history.h: what placing remembers of earlier calls. A newcomer may push an entry out. */
#ifndef BR_PLAN_PLACEMENT_HISTORY_H
#define BR_PLAN_PLACEMENT_HISTORY_H

#include "plan/graph.h"
#include "roofline/model.h"

/* The stations of "auto". */
typedef enum br_side { BR_CPU, BR_GPU } br_side;

typedef struct br_element_cost {
    uint64_t call;
    ir_effort effort;
    double indexed_bytes; /* gathered and scattered */
} br_element_cost;

typedef struct br_group_record {
    uint64_t kernels, tally;
    bool has_run[2];
} br_group_record;

/* Starts as {0}. */
typedef struct br_history {
    br_element_cost costs[128];
    br_group_record groups[256];
    uint64_t refusals[64]; /* signatures of work that the GPU has refused */
} br_history;

/* Counts a kernel once, or once for each shape and constants if it has a loop. The result lasts
 * until the next call. */
const br_element_cost *br_element_cost_of(br_history *history, const br_node *node);

br_group_record *br_group_record_for(br_history *history, uint64_t kernels);

static inline uint64_t *br_refusal_slot(br_history *history, uint64_t signature) {
    return &history->refusals[signature % BR_COUNTOF(history->refusals)];
}

#endif
