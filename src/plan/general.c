#include "plan/general.h"

#include "base/error.h"
#include "device/cpu/features.h"
#include "plan/plans.h"
#include "plan/reach.h"

void br_follow_precompiled(br_graph *graph) {
    br_station *here = graph->here, *first = graph->stations;
    if (!*first->device.missing || first->device.driver != &br_cpu_driver ||
        first->packs_seen == br_precompiled_packs())
        return;
    first->packs_seen = br_precompiled_packs();
    br_simd before = first->device.target.simd;
    br_cpu_choose_target(&first->device);
    if (first->device.target.simd == before)
        return;
    /* A launch is cut up by the target, so the plans of another would not fit. */
    graph->here = first;
    br_plans_release(graph);
    graph->here = here;
}

br_status br_store_all_outputs(br_graph *graph, br_node *node, br_unread *unread) {
    for (int i = 0; i < br_operand_count(node); i++) {
        const ir_param *param = &node->kernel->source->params[i];
        br_operand *operand = &node->operands[i];
        if (param->kind != IR_PARAM_OUTPUT && param->kind != IR_PARAM_SCATTER)
            continue;
        if (!operand->written) {
            const br_shape *shape = operand->read ? &operand->read->shape : &node->shape;
            if (!(operand->written = br_value_create(shape, param->type->size)))
                return BR_FAIL_MEMORY();
            operand->written->producer = node;
            node->pending_outputs++;
            unread->values[unread->count++] = operand->written;
        }
        br_notes(graph, operand->written)->is_stored = true;
    }
    return BR_OK;
}

void br_drop_unread(br_graph *graph, br_unread *unread) {
    while (unread->count > 0)
        br_value_drop(graph, unread->values[--unread->count]);
}

static bool has_cuts(const br_wiring *wiring) {
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].cut_axes)
            return true;
    return false;
}

/* The user's maps and filters have a quicker form for the usual case. What is left of the kinds'
 * own choices decides the order of a fold, and so its bits. */
void br_generalise(br_wiring *wiring) {
    const br_shape_class exact = wiring->group.shapes;
    bool is_fold = wiring->kind != BR_GROUP_MAP && wiring->kind != BR_GROUP_FILTER;
    bool is_usual = !is_fold && !wiring->nodes[0]->kernel->is_derived && exact.dense &&
                    !exact.wide_index && !has_cuts(wiring);
    bool is_dense = is_fold ? exact.dense : is_usual;
    wiring->group.shapes =
        (br_shape_class){.rank = wiring->uses_position || !is_dense ? BR_MAX_RANK : 1,
                         .row_multiple = 1,
                         .dense = is_dense,
                         .wide_index = !is_usual,
                         .fast_math = exact.fast_math,
                         .kind = exact.kind,
                         .method = exact.method,
                         .team = exact.team,
                         .private_bins = exact.private_bins,
                         .is_step = exact.is_step,
                         .is_seeded = exact.is_seeded,
                         .long_axis = true};
    if (is_fold && is_dense)
        wiring->group.shapes.short_rows = wiring->uses_position;
    /* The code for a part that passes an end also serves any other part, and the whole. */
    for (int i = 0; i < wiring->group.wire_count && !is_usual; i++)
        if (br_is_indexed(&wiring->wires[i]))
            wiring->wires[i].cut_axes = wiring->wires[i].cyclic_axes = (1 << BR_MAX_RANK) - 1;
}
