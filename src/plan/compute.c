#include "plan/compute.h"

#include "base/error.h"
#include "base/hash.h"
#include "plan/admission.h"
#include "plan/general.h"
#include "plan/launch.h"
#include "plan/placement/placer.h"
#include "plan/ranks/groups.h"
#include "plan/ranks/ranks.h"
#include "plan/spill/evict.h"
#include "plan/spill/fit.h"
#include "plan/spill/host.h"
#include "plan/stencils/join.h"
#include "plan/storage.h"
#include "plan/workgroup.h"

/* Ends the wait of values that were run for. Each is held by something besides those calls, so
 * settling one cannot free another. */
static void settle(br_graph *graph, br_value *const *values, int count, br_status status) {
    for (int i = 0; i < count && status != BR_OK; i++)
        br_value_mark_failed(values[i], status);
    for (int i = 0; i < count; i++)
        br_value_settle(graph, values[i]);
    if (status != BR_OK)
        br_graph_spread_failures(graph);
}

/* Calls that need several tables together may fit with one each. */
static bool stop_fusing_for_memory(br_graph *graph, br_status status) {
    const br_wiring *wiring = graph->wiring;
    if (status != BR_ERROR_MEMORY || !graph->fuses || graph->ranks ||
        br_count_calls(wiring->nodes, wiring->group.call_count) < 2)
        return false;
    graph->fuses = false;
    return true;
}

static bool finish_group(br_graph *graph, br_status status) {
    br_wiring *wiring = graph->wiring;
    if (status != BR_OK && !wiring->culprit && !wiring->has_spent_inputs &&
        (br_place_elsewhere(graph, status) || stop_fusing_for_memory(graph, status))) {
        br_unwire_holdings(wiring);
        return false;
    }
    br_node *const *nodes = wiring->nodes;
    int count = wiring->group.call_count;
    graph->launches += status == BR_OK && br_count_calls(nodes, count) > 0;
    for (int i = 0; i < count; i++)
        nodes[i]->has_run = true;

    /* A culprit is the group's last call, so its values come last. */
    int stored = 0, blameless = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role < BR_WIRE_OUTPUT)
            continue;
        blameless += wiring->culprit && wiring->values[i]->producer != wiring->culprit;
        wiring->values[stored++] = wiring->values[i];
    }
    settle(graph, wiring->values, blameless, BR_OK);
    settle(graph, wiring->values + blameless, stored - blameless, status);
    return status == BR_OK;
}

static br_status launch(br_graph *graph, br_wiring *wiring) {
    br_begin_turn(graph);
    return graph->ranks ? br_run_on_ranks(graph, wiring)
                        : br_run_within_memory(graph, wiring, NULL, NULL);
}

/* Returns why the stencils have to run one by one, if they do. Together they need room for all
 * their inputs and outputs at once, or for deep halos. */
static br_stop run_stencils(br_graph *graph, br_status *status) {
    br_wiring *wiring = graph->wiring;
    if (!br_admit_group(graph, wiring))
        return BR_STOP_NOT_YET;
    *status = launch(graph, wiring);
    if (*status != BR_ERROR_MEMORY && *status != BR_ERROR_LIMIT)
        return BR_STOP_NONE;
    br_unwire_holdings(wiring);
    return BR_STOP_DEPTH;
}

static bool run_alone(br_graph *graph, br_node *const *node) {
    br_unread unread = {.count = 0};
    br_status status = br_store_all_outputs(graph, *node, &unread);
    br_wire_group(graph, node, 1, graph->wiring);
    bool has_run = finish_group(graph, status == BR_OK ? launch(graph, graph->wiring) : status);
    br_drop_unread(graph, &unread);
    return has_run;
}

static bool run_group(br_graph *graph, const br_partition *partition, int number) {
    int start = number ? partition->ends[number - 1] : 0;
    if (br_is_general(graph) && partition->ends[number] == start + 1)
        return run_alone(graph, partition->nodes + start);
    br_wire_group(graph, partition->nodes + start, partition->ends[number] - start, graph->wiring);
    if (br_admit_group(graph, graph->wiring))
        return finish_group(graph, launch(graph, graph->wiring));
    graph->fuses = false;
    return false;
}

/* Runs the group of this number, and with it those after it if they are stencils. Returns how many
 * that were, or 0 if the rest must be planned afresh. */
static int run_groups(br_graph *graph, const br_partition *partition, int first) {
    int joined = br_join_stencils(graph, partition, first);
    if (joined == 0)
        return run_group(graph, partition, first);
    br_status status = BR_OK;
    br_stop refusal = run_stencils(graph, &status);
    if (!refusal)
        return finish_group(graph, status) ? joined : 0;
    for (int number = first; number < first + joined; number++) {
        br_node *last = partition->nodes[partition->ends[number] - 1];
        if (last->stop == BR_STOP_GATHER && number + 1 < first + joined)
            last->stop = refusal;
        if (!run_group(graph, partition, number))
            return 0;
    }
    return joined;
}

typedef void target_chooser(br_graph *graph, const void *data);

static void plan(br_graph *graph, target_chooser *choose, const void *data,
                 br_partition *partition) {
    br_plan_begin(graph);
    choose(graph, data);
    br_partition_calls(graph, partition);
}

/* After a failure, or a group that is not worth compiling, the rest is planned afresh. */
static void compute(br_graph *graph, br_stop occasion, target_chooser *choose, const void *data) {
    br_follow_precompiled(graph);
    graph->occasion = occasion;
    graph->fuses = graph->settings->fuse;
    for (bool is_done = false, is_placed = !graph->placer; !is_done && graph->first;
         is_placed = true) {
        br_partition partition;
        plan(graph, choose, data, &partition);
        if (!is_placed && br_place_partition(graph, &partition))
            plan(graph, choose, data, &partition);
        is_done = true;
        for (int i = 0, ran; i < partition.group_count && is_done; i += ran) {
            ran = run_groups(graph, &partition, i);
            is_done = ran > 0;
        }
    }
    br_ranks_end_round(graph);
}

static void target_held_outputs(br_graph *graph, const br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *written = node->operands[i].written;
        if (written && written->streams > 0)
            br_notes(graph, written)->is_target = true;
    }
}

static void choose_one(br_graph *graph, const void *value) {
    br_notes(graph, (br_value *)value)->is_target = true;
}

static void choose_all(br_graph *graph, const void *data) {
    (void)data;
    for (const br_node *node = graph->first; node; node = node->later)
        target_held_outputs(graph, node);
}

/* Recipes are left alone while they take up little of the window, since they may never be read.
 * What a waiting call gathers from is computed for that call, and stencils need not store it. */
static void choose_all_but_recipes(br_graph *graph, const void *data) {
    (void)data;
    int recipes = 0;
    for (const br_node *node = graph->last; node; node = node->earlier)
        if (!node->has_run || ++recipes > BR_WINDOW / 2)
            target_held_outputs(graph, node);
    for (const br_node *node = graph->first; node; node = node->later)
        for (int i = 0;
             i < br_operand_count(node) && !node->has_run && node->kernel->summary.gathers; i++)
            if (ir_gathers_from(&node->kernel->summary, i) && node->operands[i].read->producer &&
                !node->operands[i].read->producer->has_run)
                br_notes(graph, node->operands[i].read)->is_target = false;
}

/* A value in wrapped memory, or with no wrap, stored values that only pending calls keep alive. */
typedef struct sources {
    const br_wrap *wrap;
    const br_value *leaving;
    bool counts_files; /* as ranks must, to decide alike whatever each has read of one */
} sources;

static bool takes_memory(const br_value *value) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (br_holding_memory(holding))
            return true;
    return false;
}

static bool is_source(const sources *wanted, const br_value *value) {
    if (wanted->wrap)
        return value == wanted->wrap->occupant;
    return value->streams == (value == wanted->leaving) &&
           (wanted->counts_files ? value->holdings || value->is_cut : takes_memory(value));
}

static void choose_dependants(br_graph *graph, const void *wanted) {
    for (br_node *node = graph->first; node; node = node->later) {
        node->is_chosen = false;
        for (int i = 0; i < br_operand_count(node); i++) {
            const br_value *read = node->operands[i].read;
            node->is_chosen |=
                read && (read->producer ? read->producer->is_chosen : is_source(wanted, read));
        }
        if (node->is_chosen)
            target_held_outputs(graph, node);
    }
}

void br_compute(br_graph *graph, br_value *value, br_stop occasion) {
    if (!value->producer)
        return;
    compute(graph, occasion, choose_one, value);
    br_relieve_memory(graph, NULL);
}

void br_compute_all(br_graph *graph, br_stop occasion) {
    compute(graph, occasion, choose_all, NULL);
}

void br_compute_readers(br_graph *graph, const br_wrap *wrap) {
    if (wrap->occupant && wrap->occupant->readers > 0)
        compute(graph, BR_STOP_WRAPPED, choose_dependants, &(sources){.wrap = wrap});
}

void br_relieve_memory(br_graph *graph, br_value *leaving) {
    int64_t allowance = br_memory_allowance(graph);
    sources pinned = {.leaving = leaving, .counts_files = graph->ranks != NULL};
    if (!graph->ranks &&
        graph->stations[0].pool.used + graph->stations[1].pool.used + br_spilled_bytes(graph) <=
            allowance)
        return;
    int64_t excess = 0;
    br_plan_begin(graph);
    for (const br_node *node = graph->first; node; node = node->later) {
        for (int i = 0; i < br_operand_count(node); i++) {
            br_value *read = node->operands[i].read, *written = node->operands[i].written;
            if (read && is_source(&pinned, read) && br_notes(graph, read)->reads++ == 0)
                excess += br_value_bytes(read);
            if (written && written->streams > 0)
                excess = br_max(excess - br_value_bytes(written), INT64_MIN / 2);
        }
    }
    if (excess > allowance)
        compute(graph, BR_STOP_MEMORY, choose_dependants, &pinned);
}

/* A full window is emptied just before the same call as last time, if that comes soon. So each
 * window of a host loop starts at the same step, and has the same plans. */
void br_make_room_for_call(br_graph *graph, const br_kernel *kernel, int line) {
    if (graph->pending < BR_WINDOW)
        return;
    uint64_t call = br_hash_word(kernel->id << 32, (uint64_t)line);
    if (graph->anchor && call != graph->anchor && graph->pending < BR_MAX_PENDING - 1)
        return;
    graph->anchor = call;
    compute(graph, BR_STOP_WINDOW, choose_all_but_recipes, NULL);
    if (graph->pending >= BR_WINDOW)
        br_compute_all(graph, BR_STOP_WINDOW);
}

/* An output that took over its previous value's memory has not yet written to it. */
static void undo_outputs(const br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *read = node->operands[i].read, *written = node->operands[i].written;
        if (written && read && written->holdings && !read->holdings)
            br_value_take_holding(read, written, written->holdings);
        if (written)
            br_value_clear(written);
    }
}

static br_status run_workgroups(br_graph *graph, br_node *node) {
    br_place_call(graph, node);
    br_status status = br_run_workgroups(graph, node);
    if (status == BR_OK || !br_place_elsewhere(graph, status))
        return status;
    undo_outputs(node);
    return br_run_workgroups(graph, node);
}

/* The reference has no pieces, so it works in the host's memory past the limit. */
static br_status interpret(br_graph *graph, br_node *node) {
    br_begin_turn(graph);
    graph->here->pool.overdraws = true;
    br_status status = br_interpret_node(graph, node);
    graph->here->pool.overdraws = false;
    return status;
}

void br_record_call(br_graph *graph, br_node *node) {
    bool has_groups = node->kernel->source->group_size > 0;
    for (int i = 0; has_groups && i < br_operand_count(node); i++)
        if (node->operands[i].read)
            br_compute(graph, node->operands[i].read, BR_STOP_BLOCK_KERNEL);
    br_node_add(graph, node);
    br_value *outputs[IR_MAX_PARAMS];
    int count = 0;
    bool reads_failure = false;
    for (int i = 0; i < br_operand_count(node); i++) {
        reads_failure |= node->operands[i].read && node->operands[i].read->failure;
        if (node->operands[i].written)
            outputs[count++] = node->operands[i].written;
    }
    if (reads_failure) {
        br_graph_spread_failures(graph);
    } else if (has_groups || graph->here->device.is_reference) {
        br_status (*run)(br_graph *, br_node *) = has_groups ? run_workgroups : interpret;
        br_status status = graph->ranks ? br_run_call_on_ranks(graph, node, run) : run(graph, node);
        graph->launches += status == BR_OK && !node->is_adapter;
        settle(graph, outputs, count, status);
    }
}
