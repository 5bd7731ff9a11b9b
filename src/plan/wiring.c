#include "plan/wiring.h"

#include "base/hash.h"
#include "ir/stencil.h"
#include "plan/general.h"
#include "plan/storage.h"

static br_value_notes *wire_notes(const br_graph *graph, br_value *value) {
    br_value_notes *notes = br_notes(graph, value);
    if (notes->wiring != graph->wirings) {
        notes->wiring = graph->wirings;
        notes->wire = notes->gather_wire = BR_NO_WIRE;
        notes->group_reads = 0;
    }
    return notes;
}

static int add_wire(br_wiring *wiring, br_wire_role role, const ir_param *param, br_value *value) {
    int wire = wiring->group.wire_count++;
    wiring->wires[wire] = (br_wire){.role = role, .param = param};
    wiring->values[wire] = value;
    wiring->holdings[wire] = NULL;
    return wire;
}

/* For what is written otherwise than element by element. Its previous value needs no wire. */
static br_port connect_whole(br_wiring *wiring, const ir_param *param, const br_operand *operand) {
    if (!operand->written)
        return (br_port){BR_NO_WIRE, BR_NO_WIRE};
    int wire =
        add_wire(wiring, operand->read ? BR_WIRE_TARGET : BR_WIRE_RESULT, param, operand->written);
    if (param->kind != IR_PARAM_SCATTER)
        wiring->results[wiring->result_count++] = wire;
    return (br_port){wire, BR_NO_WIRE};
}

static br_port connect(const br_graph *graph, br_wiring *wiring, const br_node *node, int index) {
    const ir_param *param = &node->kernel->source->params[index];
    br_value *read = node->operands[index].read, *written = node->operands[index].written;
    if (br_is_written_whole(param))
        return connect_whole(wiring, param, &node->operands[index]);
    int source = BR_NO_WIRE;
    if (read) {
        br_value_notes *notes = wire_notes(graph, read);
        bool gathers = param->kind == IR_PARAM_GATHER;
        bool is_stencil = wiring->kind == BR_GROUP_STENCILS;
        int *wire = gathers && !is_stencil ? &notes->gather_wire : &notes->wire;
        if (br_is_general(graph)) /* each parameter has its own */
            *wire = BR_NO_WIRE;
        if (*wire == BR_NO_WIRE && (!gathers || ir_gathers_from(&node->kernel->summary, index)))
            *wire = add_wire(wiring, gathers || is_stencil ? BR_WIRE_GATHER : BR_WIRE_INPUT, param,
                             read);
        notes->group_reads++;
        source = *wire;
    }

    if (param->kind != IR_PARAM_OUTPUT)
        return (br_port){source, BR_NO_WIRE};
    if (!written)
        return (br_port){BR_NO_WIRE, source};
    br_value_notes *notes = wire_notes(graph, written);
    notes->wire =
        add_wire(wiring, notes->is_stored ? BR_WIRE_OUTPUT : BR_WIRE_FUSED, param, written);
    return (br_port){notes->wire, source};
}

static void wire_calls(br_graph *graph, br_node *const *nodes, int count, br_group_kind kind,
                       br_wiring *wiring) {
    graph->wirings++;
    wiring->group = (br_group){.calls = wiring->calls, .wires = wiring->wires, .call_count = count};
    wiring->nodes = nodes;
    wiring->kind = kind;
    wiring->stencil_tile = (br_tile_class){0};
    wiring->result_count = 0;
    wiring->culprit = NULL;
    wiring->has_spent_inputs = false;
    wiring->uses_position = wiring->fast_math = false;
    wiring->port_count = 0;
    for (int i = 0; i < count; i++) {
        const br_kernel *kernel = nodes[i]->kernel;
        wiring->calls[i] = (br_group_call){&kernel->simplified, &kernel->summary,
                                           &wiring->ports[wiring->port_count]};
        wiring->uses_position |= kernel->summary.uses_position;
        wiring->fast_math |= br_sets_math_mode(nodes[i]) && kernel->module->fast_math;
        if (wiring->kind == BR_GROUP_MAP) {
            wiring->kind = br_kind_of(nodes[i]);
            wiring->ending = i;
        }
        for (int param = 0; param < br_operand_count(nodes[i]); param++)
            wiring->ports[wiring->port_count++] = connect(graph, wiring, nodes[i], param);
    }
}

void br_wire_group(br_graph *graph, br_node *const *nodes, int count, br_wiring *wiring) {
    wire_calls(graph, nodes, count, BR_GROUP_MAP, wiring);
}

void br_wire_stencils(br_graph *graph, br_node *const *nodes, const ir_stencil *const *stencils,
                      int count, br_wiring *wiring) {
    wire_calls(graph, nodes, count, BR_GROUP_STENCILS, wiring);
    wiring->uses_position = true;
    for (int i = 0; i < count; i++)
        wiring->calls[i] = (br_group_call){&stencils[i]->kernel, &stencils[i]->summary,
                                           wiring->calls[i].ports, stencils[i]};
}

br_value *br_source_of(const br_wiring *wiring, int wire) {
    br_wire_role role = wiring->wires[wire].role;
    br_value *value = wiring->values[wire];
    if (role == BR_WIRE_TARGET)
        return br_operand_writing(value)->read;
    return role == BR_WIRE_INPUT || role == BR_WIRE_GATHER ? value : NULL;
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

void br_unwire_holdings(br_wiring *wiring) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role >= BR_WIRE_OUTPUT)
            br_value_clear(wiring->values[i]);
        wiring->wires[i].in_place = false;
        wiring->holdings[i] = NULL;
    }
}

uint64_t br_hash_structure(const br_wiring *wiring) {
    uint64_t hash = br_hash_bytes(0, wiring->ports, (size_t)wiring->port_count * sizeof(br_port));
    for (int i = 0; i < wiring->group.call_count; i++) {
        hash = br_hash_word(hash, wiring->nodes[i]->kernel->id);
        if (wiring->calls[i].stencil)
            hash = br_hash_word(hash, wiring->calls[i].stencil->digest);
    }
    return hash;
}

static bool can_overwrite(const br_graph *graph, const br_wiring *wiring, int input,
                          const br_value *output) {
    const br_value *value = wiring->values[input];
    if (wiring->wires[input].role != BR_WIRE_INPUT || wiring->wires[input].in_place)
        return false;
    const br_wrap *wanted = output->destination;
    const br_holding *holding = wiring->holdings[input];
    /* An output that can go straight to its wrapped memory saves a copy by going there. */
    bool is_reachable = wanted && br_reaches_wrap(graph->here, wanted) &&
                        (!wanted->occupant || wanted->occupant == value);
    return br_source_ends(wiring, input) && !br_is_shared(holding) &&
           value->element_size == output->element_size &&
           holding->wrap == (is_reachable ? wanted : NULL);
}

void br_wire_in_place(const br_graph *graph, br_wiring *wiring, br_wire_role role) {
    if (br_is_general(graph))
        return;
    for (int output = 0; output < wiring->group.wire_count; output++) {
        if (wiring->wires[output].role != role)
            continue;
        for (int input = 0; input < wiring->group.wire_count; input++) {
            if (can_overwrite(graph, wiring, input, wiring->values[output])) {
                wiring->wires[input].in_place = wiring->wires[output].in_place = true;
                wiring->donors[output] = input;
                break;
            }
        }
    }
}
