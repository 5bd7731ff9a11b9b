/* host.h: room outside the devices, for what they cannot keep. That is the host's memory, pinned if
 * the current station gains by it, or else a scratch file. */
#ifndef BR_PLAN_SPILL_HOST_H
#define BR_PLAN_SPILL_HOST_H

#include "plan/graph.h"

#define BR_UNKNOWN_ROOM (INT64_MAX / 4)

/* Below this many bytes nobody asks the system whether there is room. */
static inline int64_t br_surely_fitting_bytes(const br_graph *graph) {
    return graph->settings->debug.host_bytes ? 0 : 64 << 20;
}

/* The bytes that streams may still take of the host's memory. It is slow. */
int64_t br_room_on_host(const br_graph *graph);

/* An unwritten store for the box. `pinner` is the station that will copy it later in this turn, or
 * NULL. */
br_status br_spill_store_create(br_graph *graph, br_station *pinner, const br_box *box,
                                int element_size, br_store **store);

/* An unwritten store that is in memory, even if there seems to be no room, or else NULL. */
br_store *br_spill_memory(br_graph *graph, int64_t size);

/* A store that takes over memory from br_host_allocate, unless it fails. */
br_status br_spill_store_adopt(br_graph *graph, void *memory, int64_t size, br_store **store);

/* The store is about to flow through the current station. It is pinned if it has done so before. */
void br_spill_store_will_flow(br_graph *graph, br_store *store);

/* Of the stores in host memory that are in use. */
int64_t br_spilled_bytes(const br_graph *graph);

/* Before a fork. Both processes will have the scratch files, so neither may write over them. */
void br_spill_will_fork(br_graph *graph);

/* In the child of a fork, which may not inherit pinned memory. */
void br_spill_forked(br_graph *graph);

/* Before the stations close. */
void br_spill_release(br_graph *graph);

#endif
