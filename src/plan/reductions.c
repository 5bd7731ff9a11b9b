/* reductions.c: running groups that fold: level by level for reductions, and into bins for
 * scatters. Partial results are kept as a holding of the result, which the last of them becomes. */
#include "plan/launcher.h"

#include "base/error.h"

enum { MERGED_BINS = 4096 /* by one block */ };

/* Gives each result room for `count` partial results. `made` gets the holdings, in order. */
static br_status hold_partials(br_launcher *run, int64_t count, br_holding **made) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->result_count; i++) {
        br_value *result = br_result_of(wiring, i);
        br_box whole = br_whole_box(result), flat = {.shape = {{count, 1, 1, 1}}};
        BR_TRY(count == br_shape_count(&result->shape)
                   ? br_value_allocate(run->graph, result, &whole, &made[i])
                   : br_value_add_holding(run->graph, result, &flat, NULL, &made[i]));
    }
    return BR_OK;
}

static void adopt_partials(br_launcher *run, br_holding *const *made) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->result_count; i++) {
        wiring->holdings[wiring->results[i]] = made[i];
        br_value_keep_only(br_result_of(wiring, i), made[i]);
    }
}

static br_status start_partials(br_launcher *run, int64_t count) {
    br_holding *made[BR_MAX_SIBLINGS] = {0};
    BR_TRY(hold_partials(run, count, made));
    adopt_partials(run, made);
    return BR_OK;
}

/* Folds the partial results into `count` new ones. */
static br_status fold_partials(br_launcher *run, const br_piece *piece, int64_t count) {
    br_holding *made[BR_MAX_SIBLINGS] = {0};
    BR_TRY(hold_partials(run, count, made));
    for (int i = 0; i < run->wiring->result_count; i++)
        run->extra[i] =
            (br_binding){br_holding_memory(made[i]), count * br_result_size(run->wiring, i)};
    BR_TRY(br_launch_piece(run, BR_ENTRY_FOLD, piece));
    adopt_partials(run, made);
    return BR_OK;
}

br_status br_run_reductions(br_launcher *run) {
    br_piece piece = br_whole_piece(run->wiring);
    int64_t *figures = piece.figures, count = figures[BR_SCALAR_END];
    br_tiling tiling =
        br_reduction_tiling(&run->graph->here->device.target, br_ending_of(run->wiring)->kernel);
    figures[BR_SCALAR_CHUNK] = br_chunk_for(&tiling, BR_ENTRY_MAIN, count);
    int64_t leaves = br_ceil_div(count, figures[BR_SCALAR_CHUNK]);
    BR_TRY(start_partials(run, leaves));
    BR_TRY(br_hold_inputs(run, &piece.box));
    br_wire_in_place(run->graph, run->wiring, BR_WIRE_OUTPUT);
    BR_TRY(br_hold_outputs(run, &piece.box));
    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    while (leaves > 1) {
        figures[BR_SCALAR_END] = leaves;
        figures[BR_SCALAR_CHUNK] = br_chunk_for(&tiling, BR_ENTRY_FOLD, leaves);
        leaves = br_ceil_div(leaves, figures[BR_SCALAR_CHUNK]);
        BR_TRY(fold_partials(run, &piece, leaves));
    }
    return BR_OK;
}

static int64_t element_count(const br_segments *segments) {
    return segments->outer * segments->length * segments->inner;
}

br_piece br_folding_piece(const br_box *box, const br_segments *segments,
                          const br_folding *folding) {
    return (br_piece){*box,
                      {[BR_SCALAR_END] = folding->items,
                       [BR_SCALAR_CHUNK] = folding->items_per_block,
                       [BR_SCALAR_INNER] = segments->inner,
                       [BR_SCALAR_LENGTH] = segments->length,
                       [BR_SCALAR_LEAF] = folding->leaf,
                       [BR_SCALAR_LEAVES] = folding->leaves,
                       [BR_SCALAR_MEMBERS] = folding->members},
                      .block_elements =
                          element_count(segments) / folding->items * folding->items_per_block};
}

void br_choose_folding(br_launcher *run, const br_segments *segments, const br_folding *folding) {
    run->choices.method = (uint8_t)folding->method;
    run->choices.team = (uint8_t)(folding->method == BR_FOLD_TEAMS ? folding->members : 0);
    run->choices.depth = (uint8_t)folding->depth;
    run->choices.short_rows =
        (folding->method == BR_FOLD_LONG_ROWS || folding->method == BR_FOLD_TEAMS) &&
        segments->length > br_group_shape(run->wiring)->extent[0];
}

br_status br_run_segments(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    const br_target *target = &run->graph->here->device.target;
    const br_group_call *ending = br_ending_of(wiring);
    const ir_layout *type = br_operand_type(ending->kernel);
    br_box whole = br_group_box(wiring);
    br_segments segments;
    br_first_fold(&whole.shape, &br_result_of(wiring, 0)->shape, &segments);
    br_folding folding =
        br_plan_folding(target, type, ending->summary->commutes, BR_ENTRY_MAIN, segments);
    br_choose_folding(run, &segments, &folding);

    br_piece piece = br_folding_piece(&whole, &segments, &folding);
    BR_TRY(start_partials(run, element_count(&folding.rest)));
    BR_TRY(br_hold_inputs(run, &piece.box));
    BR_TRY(br_hold_outputs(run, &piece.box));
    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    while (folding.rest.length > 1) {
        segments = folding.rest;
        folding = br_plan_folding(target, type, false, BR_ENTRY_FOLD, segments);
        piece = br_folding_piece(&whole, &segments, &folding);
        BR_TRY(fold_partials(run, &piece, element_count(&folding.rest)));
    }
    return BR_OK;
}

static int64_t bin_count(const br_wiring *wiring) {
    return br_max(br_shape_count(&br_result_of(wiring, 0)->shape), 1);
}

br_binning br_choose_binning(const br_graph *graph, const br_wiring *wiring, int64_t count) {
    const br_device *device = &graph->here->device;
    int size = br_result_size(wiring, 0);
    int64_t spare_bytes =
        br_memory_allowance(graph) + (device->settings->memory_limit ? 0 : count * size / 16);
    return br_plan_binning(&device->target, br_ending_of(wiring), count, bin_count(wiring),
                           device->settings->threads, spare_bytes);
}

br_status br_admit_scatter(const br_launcher *run) {
    const br_wiring *wiring = run->wiring;
    const br_device *device = &run->graph->here->device;
    /* The call may have been recorded for the CPU. */
    if (run->graph->placer && device->target.kind == BR_TARGET_GPU &&
        !br_gpu_can_scatter(&device->target, br_ending_of(wiring),
                            br_shape_count(br_group_shape(wiring)), bin_count(wiring)))
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "%s has no schedule for this scatter", device->name);
    return BR_OK;
}

br_status br_launch_scatter(br_launcher *run, const br_box *box) {
    const br_device *device = &run->graph->here->device;
    const br_value *target = br_result_of(run->wiring, 0);
    br_piece piece = {*box, {[BR_SCALAR_END] = br_shape_count(&box->shape)}};
    br_binning binning = br_choose_binning(run->graph, run->wiring, piece.figures[BR_SCALAR_END]);
    run->choices.private_bins = binning.private_bins;
    run->choices.spare_bin = binning.spare_bin;
    piece.blocks = binning.blocks;
    piece.figures[BR_SCALAR_CHUNK] = binning.chunk;
    piece.figures[BR_SCALAR_COPIES] = binning.copies;
    piece.figures[BR_SCALAR_REPLICAS] = binning.replicas;
    piece.figures[BR_SCALAR_RANGES] = binning.ranges;
    piece.figures[BR_SCALAR_PITCH] = binning.pitch;

    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    BR_TRY(br_bind_scratch(run, 0, binning.mark_bytes, device->target.kind == BR_TARGET_GPU));
    BR_TRY(br_bind_scratch(run, 1, binning.copy_bytes, false));
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    if (binning.copy_bytes == 0)
        return BR_OK;
    piece.blocks = 0;
    piece.figures[BR_SCALAR_END] = br_shape_count(&target->shape);
    piece.figures[BR_SCALAR_CHUNK] = MERGED_BINS;
    piece.block_elements = MERGED_BINS * binning.copies;
    return piece.figures[BR_SCALAR_END] > 0 ? br_launch_piece(run, BR_ENTRY_FOLD, &piece) : BR_OK;
}

br_status br_run_scatter(br_launcher *run) {
    br_box whole = br_group_box(run->wiring);
    BR_TRY(br_admit_scatter(run));
    BR_TRY(br_hold_inputs(run, &whole));
    BR_TRY(br_hold_outputs(run, &whole));
    return br_launch_scatter(run, &whole);
}
