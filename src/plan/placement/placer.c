#include "plan/placement/placer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "device/trace.h"
#include "plan/placement/figures.h"
#include "plan/placement/policy.h"
#include "plan/spill/evict.h"
#include "plan/stations.h"
#include "plan/storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct br_placer {
    br_figures figures;
    br_policy policy;
    br_history history;
    bool has_tried_gpu;
    bool cpu_cannot_compile;
    uint64_t dice;      /* with moves=N */
    uint64_t signature; /* of the work placed last */
    bool has_retried;   /* that work */
    double predicted_time;
    double gpu_bytes; /* the limit, or all of its memory once it has started */
} br_placer;

br_placer *br_placer_create(const br_settings *settings) {
    br_placer *placer = calloc(1, sizeof *placer);
    if (placer) {
        br_figures_begin(&placer->figures, settings);
        placer->dice = (uint64_t)settings->debug.moves;
        placer->gpu_bytes = settings->memory_limit ? (double)settings->memory_limit : INFINITY;
    }
    return placer;
}

static bool gpu_is_running(const br_graph *graph) {
    return graph->station_count > BR_GPU && !graph->stations[BR_GPU].is_lost;
}

static bool has_choice(const br_graph *graph) {
    const br_placer *placer = graph->placer;
    return placer &&
           (graph->station_count > BR_GPU || (placer->figures.gpu_name && !placer->has_tried_gpu));
}

/* What is free would depend on other programs, and so would the placing. */
static br_status find_gpu_bytes(br_arena *arena, void *data) {
    br_graph *graph = data;
    int64_t bytes = br_device_memory(arena, &graph->stations[BR_GPU].device);
    if (bytes > 0)
        graph->placer->gpu_bytes = fmin(graph->placer->gpu_bytes, (double)bytes);
    return BR_OK;
}

/* The thread's error stays, since it may be that of work which is looking for another place. */
static bool start_gpu(br_graph *graph) {
    br_placer *placer = graph->placer;
    if (placer->has_tried_gpu)
        return gpu_is_running(graph);
    placer->has_tried_gpu = true;
    char *error = strdup(br_error_message());
    int64_t start = br_clock_nanoseconds();
    br_status status = br_graph_open_gpu(graph);
    if (status == BR_OK)
        br_with_arena(find_gpu_bytes, graph);
    if (error)
        br_set_error("%s", error);
    free(error);
    if (status != BR_OK)
        return false;
    br_device *gpu = &graph->stations[BR_GPU].device;
    br_trace_note(gpu, "start", "start the driver", start);
    br_figures_follow(&placer->figures, gpu);
    placer->predicted_time += placer->figures.sides[BR_GPU].startup;
    placer->policy.forgone[BR_GPU] = 0;
    return true;
}

static bool go_to(br_graph *graph, br_side side, const char *reason) {
    br_station *station = &graph->stations[side];
    if (graph->here == station)
        return false;
    graph->here = station;
    graph->device_name = station->device.name;
    br_trace_note(&station->device, "move", reason, br_clock_nanoseconds());
    return true;
}

static bool was_refused(br_placer *placer, uint64_t signature) {
    placer->signature = signature | (uint64_t)1 << 63;
    placer->has_retried = false;
    return *br_refusal_slot(&placer->history, placer->signature) == placer->signature;
}

static br_side choose(br_graph *graph, const br_round *round, const char **reason) {
    br_placer *placer = graph->placer;
    bool is_refused = was_refused(placer, round->signature);
    *reason = is_refused ? "the GPU has refused this work before" : "the CPU cannot compile";
    if (is_refused || placer->cpu_cannot_compile)
        return is_refused ? BR_CPU : BR_GPU;
    *reason = "BROOK_DEBUG has moves=";
    if (graph->settings->debug.moves)
        return (br_side)((placer->dice = br_hash_word(placer->dice, 1)) >> 40 & 1);
    *reason = round->has_gpu_wraps ? "the calls use the program's own GPU memory"
                                   : "it is expected to be quicker, transfers included";
    return br_choose_side(&placer->policy, round,
                          gpu_is_running(graph) ? 0 : round->figures[BR_GPU].startup);
}

typedef void counter(br_round *round, const void *work);

/* Measuring the devices, or finding which GPU there is and how large, changes the figures that the
 * round was counted with. */
static bool place(br_graph *graph, counter *count, const void *work) {
    br_placer *placer = graph->placer;
    br_figures *figures = &placer->figures;
    br_round round;
    br_side side = BR_CPU;
    const char *reason = "";
    for (bool is_settled = false; !is_settled;) {
        br_round_begin(&round, graph, &placer->history, figures->sides, placer->gpu_bytes);
        count(&round, work);
        if (br_figures_improve(figures, round.run[BR_CPU] - round.run[BR_GPU]))
            continue;
        const char *expected = figures->gpu_name;
        side = choose(graph, &round, &reason);
        if (side == BR_GPU && !start_gpu(graph))
            side = BR_CPU;
        bool is_too_large = placer->gpu_bytes < fmin(round.gpu_bytes, round.most_bytes);
        is_settled = side == BR_CPU || (figures->gpu_name == expected && !is_too_large);
    }
    br_note_round(&placer->policy, &round, side);
    placer->predicted_time += round.run[side] + round.fetch[side] + round.deliver[side];
    return go_to(graph, side, reason);
}

static void count_partition(br_round *round, const void *partition) {
    br_round_add_partition(round, partition);
}

bool br_place_partition(br_graph *graph, const br_partition *partition) {
    if (graph->placer)
        graph->placer->has_retried = false;
    return partition->group_count > 0 && has_choice(graph) &&
           place(graph, count_partition, partition);
}

void br_place_call(br_graph *graph, br_node *node) {
    br_begin_whole_turn(graph, 0);
    if (!graph->placer)
        return;
    graph->occasion = BR_STOP_NEVER_FUSES;
    br_plan_begin(graph);
    for (int i = 0; i < br_operand_count(node); i++)
        if (node->operands[i].written)
            br_notes(graph, node->operands[i].written)->is_stored = true;
    br_place_partition(graph, &(br_partition){{node}, {1}, 1});
}

static void count_sort(br_round *round, const void *call) {
    br_round_add_sort(round, call);
}

void br_place_sort(br_graph *graph, const br_sort_call *call) {
    graph->occasion = BR_STOP_SORT;
    br_begin_whole_turn(graph, br_bytes_to_sort(call));
    if (has_choice(graph))
        place(graph, count_sort, call);
}

static void count_product(br_round *round, const void *call) {
    br_round_add_product(round, call);
}

void br_place_product(br_graph *graph, const br_product_call *call) {
    graph->occasion = BR_STOP_PRODUCT;
    br_begin_whole_turn(graph, br_value_bytes(call->left) + br_value_bytes(call->result) +
                                   (call->right != call->left) * br_value_bytes(call->right));
    if (has_choice(graph))
        place(graph, count_product, call);
}

/* After a fork the launch fails on the GPU, rather than run without the module's variables. */
void br_place_block_kernel(br_graph *graph, const br_kernel *kernel) {
    br_begin_whole_turn(graph, 0);
    if (!graph->placer)
        return;
    if (was_refused(graph->placer, br_hash_word(2, kernel->id)))
        go_to(graph, BR_CPU, "the GPU has refused this work before");
    else if (start_gpu(graph) || graph->station_count > BR_GPU)
        go_to(graph, BR_GPU, "block kernels run on the GPU");
}

br_station *br_station_for_gpu_memory(br_graph *graph) {
    if (graph->placer)
        start_gpu(graph);
    return &graph->stations[graph->station_count - 1];
}

bool br_place_elsewhere(br_graph *graph, br_status failure) {
    br_placer *placer = graph->placer;
    if (!placer || placer->has_retried)
        return false;
    placer->has_retried = true;
    if (graph->here == &graph->stations[BR_CPU]) {
        if (failure != BR_ERROR_COMPILER || !start_gpu(graph))
            return false;
        placer->cpu_cannot_compile = true;
        return go_to(graph, BR_GPU, "the CPU cannot compile");
    }
    if (failure != BR_ERROR_MEMORY && failure != BR_ERROR_LIMIT &&
        failure != BR_ERROR_UNAVAILABLE && failure != BR_ERROR_COMPILER)
        return false;
    if (!placer->cpu_cannot_compile)
        *br_refusal_slot(&placer->history, placer->signature) = placer->signature;
    memset(placer->policy.upload_sides, 0, sizeof placer->policy.upload_sides);
    return !placer->cpu_cannot_compile && go_to(graph, BR_CPU, br_error_message());
}

static br_status upload_to(br_graph *graph, br_side side, br_value *value, const void *data) {
    br_placer *placer = graph->placer;
    br_station *here = graph->here;
    graph->here = &graph->stations[side];
    br_status status = br_value_upload(graph, value, data);
    graph->here = here;
    placer->predicted_time +=
        br_predict_giving(placer->figures.sides, side, (double)br_value_bytes(value));
    return status;
}

br_status br_receive(br_graph *graph, br_value *value, const void *data) {
    br_begin_turn(graph);
    if (!has_choice(graph))
        return br_value_upload(graph, value, data);
    value->past = (br_value_past){.is_fresh = true};
    const br_wrap *wrap = value->destination;
    br_side side = !gpu_is_running(graph) ? BR_CPU
                   : wrap && wrap->owner
                       ? BR_GPU
                       : br_side_for_upload(&graph->placer->policy, br_value_bytes(value));
    br_status status = upload_to(graph, side, value, data);
    return side == BR_GPU && status == BR_ERROR_MEMORY ? upload_to(graph, BR_CPU, value, data)
                                                       : status;
}

double br_predicted_time(const br_graph *graph) {
    return graph->placer ? graph->placer->predicted_time : 0;
}
