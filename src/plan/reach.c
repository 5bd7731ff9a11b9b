#include "plan/reach.h"

#include "plan/storage.h"

br_status br_find_reach(const br_graph *graph, const br_wiring *wiring, const br_box *positions,
                        br_box *reach) {
    (void)graph;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire_role role = wiring->wires[i].role;
        bool is_own = role == BR_WIRE_INPUT || role == BR_WIRE_OUTPUT || role == BR_WIRE_FUSED;
        reach[i] = is_own ? *positions : br_whole_box(wiring->values[i]);
    }
    return BR_OK;
}
