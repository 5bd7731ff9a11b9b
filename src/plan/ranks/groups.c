#include "plan/ranks/groups.h"

#include "plan/ranks/shares.h"
#include "plan/spill/fit.h"

static bool is_written(const br_wiring *wiring, int wire) {
    return wiring->wires[wire].role >= BR_WIRE_OUTPUT;
}

/* One element stays on every rank, unless they may have computed different bits. */
static br_status run_everywhere(br_shares *shares) {
    br_graph *graph = shares->graph;
    br_wiring *wiring = shares->wiring;
    br_share_all(shares);
    BR_TRY(br_fetch_operands(shares));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_TARGET)
            BR_TRY(br_make_whole(graph, br_source_of(wiring, i)));
    BR_TRY(br_run_within_memory(graph, wiring, NULL, NULL));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (is_written(wiring, i) &&
            (wiring->wires[i].role == BR_WIRE_TARGET || !graph->ranks->have_same_bits ||
             br_shape_count(&wiring->values[i]->shape) > 1))
            BR_TRY(br_keep_slab(graph, wiring->values[i]));
    return BR_OK;
}

static br_status run_maps(br_shares *shares) {
    BR_TRY(br_fetch_operands(shares));
    return br_compare_outcomes(shares, br_run_share(shares, NULL), shares->busy);
}

static bool has_targets(const br_wiring *wiring) {
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_TARGET)
            return true;
    return false;
}

typedef br_status runner(br_shares *shares);

static runner *choose_runner(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    const br_shape *shape = br_group_shape(wiring);
    if (wiring->kind == BR_GROUP_MAP && has_targets(wiring))
        return br_are_targets_apart(shares) ? br_scatter_apart : run_everywhere;
    if (br_shape_count(shape) == 1)
        return run_everywhere;
    if (wiring->kind == BR_GROUP_SCATTER)
        return br_has_small_bins(shares) ? br_scatter_in_turn : run_everywhere;
    if (has_targets(wiring))
        return run_everywhere;
    switch (wiring->kind) {
    case BR_GROUP_REDUCE:
    case BR_GROUP_SEGMENTS: return br_reduce_on_ranks;
    case BR_GROUP_FILTER: return br_filter_on_ranks;
    case BR_GROUP_SCAN:
        return br_shape_equal(&br_result_of(wiring, 0)->shape, shape) ? br_scan_on_ranks
                                                                      : run_everywhere;
    default: return run_maps;
    }
}

/* Nothing is computed in wrapped memory. What lies there steers planning, and would differ between
 * ranks that have positions and ranks that have none. Only final elements may go to a file. */
static br_status run_shares(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    if (wiring->kind == BR_GROUP_MAP && has_targets(wiring))
        BR_TRY(br_find_reaches(shares));
    runner *run = choose_runner(shares);
    br_wrap *destinations[BR_MAX_WIRES];
    br_store *sinks[BR_MAX_WIRES];
    int wire_count = wiring->group.wire_count;
    for (int i = 0; i < wire_count; i++) {
        br_value *value = wiring->values[i];
        destinations[i] = value->destination;
        sinks[i] = value->sink;
        if (!is_written(wiring, i))
            continue;
        value->destination = NULL;
        value->sink = run == run_maps || run == br_scan_on_ranks ? value->sink : NULL;
        value->is_cut = wiring->wires[i].role == BR_WIRE_OUTPUT && run != run_everywhere;
    }
    br_status status = run(shares);
    for (int i = 0; i < wire_count; i++) {
        br_value *value = wiring->values[i];
        if (is_written(wiring, i)) {
            value->destination = destinations[i];
            value->sink = sinks[i];
            value->is_cut &= status == BR_OK || wiring->culprit;
        } else if (value->is_cut) {
            br_drop_fetched(shares->graph, value);
        }
    }
    return status;
}

br_status br_run_on_ranks(br_graph *graph, br_wiring *wiring) {
    br_shares shares;
    br_status status = br_shares_open(graph, wiring, &shares);
    if (status == BR_OK)
        status = run_shares(&shares);
    br_shares_close(&shares);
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
