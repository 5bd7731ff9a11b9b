#include "plan/ranks/groups.h"

#include "plan/launch.h"
#include "plan/ranks/slabs.h"

static br_value *previous_of(const br_value *target) {
    const br_operand *operand = target->producer->operands;
    while (operand->written != target)
        operand++;
    return operand->read;
}

static br_status run_everywhere(br_graph *graph, br_wiring *wiring) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire_role role = wiring->wires[i].role;
        if (role == BR_WIRE_INPUT || role == BR_WIRE_GATHER)
            BR_TRY(br_make_whole(graph, wiring->values[i]));
        else if (role == BR_WIRE_TARGET)
            BR_TRY(br_make_whole(graph, previous_of(wiring->values[i])));
    }
    BR_TRY(br_launch_group(graph, wiring));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role >= BR_WIRE_OUTPUT &&
            (wiring->wires[i].role == BR_WIRE_TARGET || !graph->ranks->have_same_bits ||
             br_shape_count(&wiring->values[i]->shape) > 1))
            BR_TRY(br_keep_slab(graph, wiring->values[i]));
    return BR_OK;
}

br_status br_run_on_ranks(br_graph *graph, br_wiring *wiring) {
    br_ranks_begin_calls(graph, wiring->nodes, wiring->group.call_count);
    br_status status = run_everywhere(graph, wiring);
    return status == BR_OK ? BR_OK : br_ranks_agree(graph, status, NULL);
}

/* The reference gives the same bits each time. Work groups may race. */
static br_status run_whole_call(br_graph *graph, br_node *node,
                                br_status (*run)(br_graph *graph, br_node *node)) {
    for (int i = 0; i < br_operand_count(node); i++)
        BR_TRY(br_make_whole(graph, node->operands[i].read));
    BR_TRY(run(graph, node));
    for (int i = 0; i < br_operand_count(node) && !graph->here->device.is_reference; i++)
        if (node->operands[i].written)
            BR_TRY(br_take_from_first(graph, node->operands[i].written));
    return BR_OK;
}

br_status br_run_call_on_ranks(br_graph *graph, br_node *node,
                               br_status (*run)(br_graph *graph, br_node *node)) {
    br_ranks_begin_calls(graph, &node, 1);
    return br_ranks_agree(graph, run_whole_call(graph, node, run), NULL);
}
