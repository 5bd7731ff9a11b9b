/* evict.h: making room on a device. When its pool runs short, the holdings that were used least
 * recently move to the host, or are dropped if their elements lie elsewhere too.
 *
 * Work runs in turns, and what the current turn has found or made on the device stays there. */
#ifndef BR_PLAN_SPILL_EVICT_H
#define BR_PLAN_SPILL_EVICT_H

#include "plan/graph.h"

/* Has the station's pool evict by itself. */
void br_evict_from(br_graph *graph, br_station *station);

/* No holding that earlier work found may be used after this without finding it again. */
static inline void br_begin_turn(br_graph *graph) {
    graph->turn++;
    graph->stations[0].pool.overdraws = false;
    graph->stations[0].pool.wanted = graph->stations[1].pool.wanted = 0;
}

/* Whether the first station is the CPU, as the last resort of "auto". */
bool br_has_last_resort(const br_graph *graph);

/* A turn for work that cannot run in pieces, and needs at least `bytes` at once. The last resort
 * then works in the host's memory past the limit. */
static inline void br_begin_whole_turn(br_graph *graph, int64_t bytes) {
    graph->turn++;
    graph->stations[0].pool.overdraws = br_has_last_resort(graph);
    graph->stations[0].pool.wanted = graph->stations[1].pool.wanted = bytes;
}

/* The bytes that the current station could give to this turn, by evicting all that it can. It is
 * slow, and a guess if the device cannot tell or others take its memory. */
int64_t br_room_on_device(const br_graph *graph);

/* Moves what the value has in the current station's pool, even if this turn has used it. */
br_status br_value_evict(br_graph *graph, br_value *value);

#endif
