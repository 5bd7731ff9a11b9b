/* A value that a stream still holds, such as the step before the last, is seldom read again. It can
 * stay a recipe if the inputs that this keeps alive take no more room than storing would. A loop
 * needs as much to go on from as it started with, so that much of the latest values is stored. */
#include "plan/stencils/stores.h"

/* Whether the group's own calls read it, and no later ones of this round. */
static bool is_intermediate(const br_wiring *wiring, int wire) {
    const br_value_notes *notes = &wiring->values[wire]->notes;
    return wiring->wires[wire].role == BR_WIRE_OUTPUT && !notes->is_target && notes->reads > 0 &&
           notes->latest_group >= wiring->nodes[wiring->group.call_count - 1]->group;
}

/* A recipe cannot run in place, so reading it takes room for its inputs besides all the streams. A
 * program whose streams nearly fill the memory does not have that. */
static int64_t most_pinned(const br_graph *graph) {
    int64_t limit = graph->settings->memory_limit;
    return limit ? limit / 16 : INT64_C(1) << 30;
}

/* INT64_MAX if they must not be kept. Wrapped memory that its stream has moved on from is wanted
 * for the new value. */
static int64_t pinned_bytes(const br_graph *graph, const br_wiring *wiring) {
    int64_t bytes = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_value *value = wiring->values[i];
        if (wiring->wires[i].role != BR_WIRE_GATHER || value->streams > 0)
            continue;
        if (br_is_in_wrap(value))
            return INT64_MAX;
        bytes += br_value_bytes(value);
    }
    return bytes <= most_pinned(graph) ? bytes : INT64_MAX;
}

void br_drop_needless_stores(const br_graph *graph, br_wiring *wiring) {
    int64_t pinned = pinned_bytes(graph, wiring), stored = 0, saved = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (is_intermediate(wiring, i) && !br_is_wanted_later(wiring->values[i]))
            wiring->wires[i].role = BR_WIRE_FUSED;
        else if (wiring->wires[i].role == BR_WIRE_OUTPUT && !is_intermediate(wiring, i))
            stored += br_value_bytes(wiring->values[i]);
    }
    int recipes[BR_MAX_WIRES], count = 0;
    for (int i = wiring->group.wire_count; i-- > 0;) {
        const br_value *value = wiring->values[i];
        if (!is_intermediate(wiring, i))
            continue;
        if (stored < pinned || value->destination || value->producer->has_run) {
            stored += br_value_bytes(value);
        } else {
            saved += br_value_bytes(value);
            recipes[count++] = i;
        }
    }
    while (saved >= pinned && count > 0)
        wiring->wires[recipes[--count]].role = BR_WIRE_FUSED;
}
