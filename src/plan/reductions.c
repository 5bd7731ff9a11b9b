/* reductions.c: running groups that fold: in steps for reductions, and into bins for scatters.
 * Partial results are kept as a holding of the result, which the last of them becomes. */
#include "plan/launcher.h"

#include "base/error.h"

enum { MERGED_BINS = 4096 /* by one block */ };

/* Gives each result room for `count` partial results, and leaves the holdings in `made`, in order.
 */
static br_status hold_partials(br_launcher *run, int64_t count, br_holding **made) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->result_count; i++) {
        br_value *result = wiring->values[wiring->results[i]];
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
        br_value_keep_only(wiring->values[wiring->results[i]], made[i]);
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
            (br_binding){br_holding_memory(made[i]),
                         count * run->wiring->values[run->wiring->results[i]]->element_size};
    run->result_offset = 0;
    BR_TRY(br_launch_piece(run, BR_ENTRY_FOLD, piece));
    adopt_partials(run, made);
    return BR_OK;
}

static const br_group_call *ending_of(const br_wiring *wiring) {
    return &wiring->calls[wiring->ending];
}

/* The box of whole steps along the slowest axis that holds the piece's positions. */
static br_box slab_around(const br_piece *piece) {
    br_box slab = piece->box;
    int axis = br_shape_rank(&slab.shape) - 1;
    int64_t step = br_shape_count(&slab.shape) / slab.shape.extent[axis];
    slab.origin[axis] = piece->figures[BR_SCALAR_BEGIN] / step;
    slab.shape.extent[axis] = br_ceil_div(piece->figures[BR_SCALAR_END], step) - slab.origin[axis];
    return slab;
}

/* Pieces are runs of whole leaves, so the tree is the same however many there are. */
br_status br_run_reductions(br_launcher *run) {
    br_piece piece = br_whole_piece(run->wiring);
    int64_t *figures = piece.figures, count = figures[BR_SCALAR_END];
    br_tiling tiling =
        br_reduction_tiling(&run->graph->here->device.target, ending_of(run->wiring)->kernel);
    int64_t leaf = figures[BR_SCALAR_CHUNK] = br_chunk_for(&tiling, BR_ENTRY_MAIN, count);
    int64_t leaves = br_ceil_div(count, leaf), step = br_ceil_div(leaves, run->pieces) * leaf;
    BR_TRY(start_partials(run, leaves));
    for (int64_t begin = 0; begin < count; begin += step) {
        figures[BR_SCALAR_BEGIN] = begin;
        figures[BR_SCALAR_END] = br_min(begin + step, count);
        br_box slab = slab_around(&piece);
        BR_TRY(br_hold_inputs(run, &slab));
        if (run->pieces == 1)
            br_wire_in_place(run->graph, run->wiring, BR_WIRE_OUTPUT);
        if (begin == 0)
            BR_TRY(br_hold_outputs(run, &piece.box));
        run->result_offset = begin / leaf;
        BR_TRY(br_prepare_launch(run, &piece.box, &slab));
        BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    }
    for (figures[BR_SCALAR_BEGIN] = 0; leaves > 1;) {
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

static br_piece folding_piece(const br_wiring *wiring, const br_segments *segments,
                              const br_folding *folding) {
    return (br_piece){{.shape = *br_group_shape(wiring)},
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

br_status br_run_segments(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    const br_target *target = &run->graph->here->device.target;
    const br_group_call *ending = ending_of(wiring);
    const ir_layout *type = br_operand_type(ending->kernel);
    const br_shape *shape = br_group_shape(wiring);
    br_segments segments;
    br_first_fold(shape, &wiring->values[wiring->results[0]]->shape, &segments);
    br_folding folding =
        br_plan_folding(target, type, ending->summary->commutes, BR_ENTRY_MAIN, segments);
    run->choices.method = (uint8_t)folding.method;
    run->choices.team = (uint8_t)(folding.method == BR_FOLD_TEAMS ? folding.members : 0);
    run->choices.depth = (uint8_t)folding.depth;
    run->choices.short_rows =
        (folding.method == BR_FOLD_LONG_ROWS || folding.method == BR_FOLD_TEAMS) &&
        segments.length > shape->extent[0];

    br_piece piece = folding_piece(wiring, &segments, &folding);
    BR_TRY(start_partials(run, element_count(&folding.rest)));
    BR_TRY(br_hold_inputs(run, &piece.box));
    BR_TRY(br_hold_outputs(run, &piece.box));
    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    while (folding.rest.length > 1) {
        segments = folding.rest;
        folding = br_plan_folding(target, type, false, BR_ENTRY_FOLD, segments);
        piece = folding_piece(wiring, &segments, &folding);
        BR_TRY(fold_partials(run, &piece, element_count(&folding.rest)));
    }
    return BR_OK;
}

br_status br_run_scatter(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    const br_device *device = &run->graph->here->device;
    const br_value *target = wiring->values[wiring->results[0]];
    br_piece piece = br_whole_piece(wiring);
    int64_t count = piece.figures[BR_SCALAR_END], bins = br_max(br_shape_count(&target->shape), 1);
    /* The call may have been recorded for the CPU. */
    if (run->graph->placer && device->target.kind == BR_TARGET_GPU &&
        !br_gpu_can_scatter(&device->target, ending_of(wiring), count, bins))
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "%s has no schedule for this scatter", device->name);
    int64_t spare_bytes = br_memory_allowance(run->graph) +
                          (device->settings->memory_limit ? 0 : count * target->element_size / 16);
    br_binning binning = br_plan_binning(&device->target, ending_of(wiring), count, bins,
                                         device->settings->threads, spare_bytes);
    run->choices.private_bins = binning.private_bins;
    run->choices.spare_bin = binning.spare_bin;
    piece.blocks = binning.blocks;
    piece.figures[BR_SCALAR_CHUNK] = binning.chunk;
    piece.figures[BR_SCALAR_COPIES] = binning.copies;
    piece.figures[BR_SCALAR_REPLICAS] = binning.replicas;
    piece.figures[BR_SCALAR_RANGES] = binning.ranges;
    piece.figures[BR_SCALAR_PITCH] = binning.pitch;

    BR_TRY(br_hold_inputs(run, &piece.box));
    BR_TRY(br_hold_outputs(run, &piece.box));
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
