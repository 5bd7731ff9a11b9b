/* operands.h: what the parts of a flow ask about a group's wires. */
#ifndef BR_PLAN_SPILL_OPERANDS_H
#define BR_PLAN_SPILL_OPERANDS_H

#include "plan/steps.h"
#include "plan/storage.h"

/* The turn uses what the sources have in the current station's pool. Returns those bytes. */
int64_t br_use_sources(const br_graph *graph, const br_wiring *wiring);

/* Whether the current station can work on the holding where it is, within a flow. The CPU does so
 * in all of the host's memory, since the limit is on what it holds. */
static inline bool br_flow_reaches(const br_graph *graph, const br_holding *holding) {
    return br_reaches(graph->here, holding) ||
           (graph->here->device.shares_host_memory && holding->store && holding->store->memory);
}

/* Binds the part where it lies, if the value has it packed within reach of a flow. */
bool br_bind_in_place(const br_graph *graph, const br_value *value, const br_part *part,
                      br_binding *binding);

/* As br_find_reach, for the gathers and targets. A part that runs from one plane into the next has
 * a cyclic reach, where the box around it would have both planes. */
br_status br_find_reach_of_part(const br_graph *graph, const br_wiring *wiring, const br_part *part,
                                br_box *reach);

#endif
