#include "plan/spill/operands.h"

br_value *br_source_of(const br_wiring *wiring, int wire) {
    br_wire_role role = wiring->wires[wire].role;
    br_value *value = wiring->values[wire];
    if (role != BR_WIRE_TARGET)
        return role == BR_WIRE_INPUT || role == BR_WIRE_GATHER ? value : NULL;
    const br_operand *operand = value->producer->operands;
    while (operand->written != value)
        operand++;
    return operand->read;
}

bool br_source_ends(const br_wiring *wiring, int wire) {
    const br_value *source = br_source_of(wiring, wire);
    if (!source || source->streams > 0 || source->notes.is_kept)
        return false;
    if (wiring->wires[wire].role == BR_WIRE_TARGET)
        return source->readers == 1;
    return wiring->wires[wire].role == BR_WIRE_INPUT &&
           source->readers == source->notes.group_reads && source->notes.gather_wire == BR_NO_WIRE;
}

int64_t br_use_sources(const br_graph *graph, const br_wiring *wiring) {
    int64_t bytes = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_value *source = br_source_of(wiring, i);
        for (br_holding *holding = source ? source->holdings : NULL; holding;
             holding = holding->next) {
            if (!holding->buffer || holding->station != graph->here)
                continue;
            if (holding->used != graph->turn && !holding->buffer->is_extra)
                bytes += holding->buffer->size;
            br_holding_use(graph, holding);
        }
    }
    return bytes;
}

bool br_bind_in_place(const br_graph *graph, const br_value *value, const br_part *part,
                      br_binding *binding) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (br_flow_reaches(graph, holding) && br_bind_part(holding, part, binding))
            return true;
    return false;
}

void br_unwire_holdings(br_wiring *wiring) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role >= BR_WIRE_OUTPUT)
            br_value_clear(wiring->values[i]);
        wiring->wires[i].in_place = false;
        wiring->holdings[i] = NULL;
    }
}
