#include "plan/launch.h"

#include "base/error.h"
#include "ir/whole_indices.h"
#include "lower/jam.h"
#include "plan/cuts.h"
#include "plan/general.h"
#include "plan/launcher.h"
#include "plan/ranks/slabs.h"
#include "plan/steps.h"
#include "plan/watch.h"

/* 32-bit indices need room for a block or two past the end. */
enum { MAX_NARROW = INT32_MAX - (1 << 22), GPU_LARGE_COUNT = 1 << 18, SHORT_ROW = 16 };

br_status br_hold_inputs(br_launcher *run, const br_box *box) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_INPUT)
            BR_TRY(br_value_on_device(run->graph, wiring->values[i], box, &wiring->holdings[i]));
    return br_hold_gathers(run->graph, wiring, box);
}

/* A target works in the memory of its previous value if that ends with this call, and takes that
 * memory over once the group has run. */
static br_status hold_target(br_graph *graph, br_wiring *wiring, int wire) {
    br_value *target = wiring->values[wire], *previous = br_source_of(wiring, wire);
    br_holding **holding = &wiring->holdings[wire];
    br_box whole = br_whole_box(target);
    if (previous->holdings && br_source_ends(wiring, wire)) {
        BR_TRY(br_value_on_device(graph, previous, &whole, holding));
        if ((*holding)->wrap ? (*holding)->wrap == target->destination : !br_is_shared(*holding))
            return BR_OK;
    }
    BR_TRY(br_value_duplicate(graph, target, previous));
    *holding = target->holdings;
    return BR_OK;
}

static bool is_borrowing_target(const br_wiring *wiring, int wire) {
    return wiring->wires[wire].role == BR_WIRE_TARGET && wiring->holdings[wire] &&
           !wiring->values[wire]->holdings &&
           wiring->holdings[wire]->value == br_source_of(wiring, wire);
}

br_status br_hold_targets(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_TARGET && !wiring->holdings[i] &&
            br_value_bytes(wiring->values[i]) > 0)
            BR_TRY(hold_target(run->graph, wiring, i));
    return BR_OK;
}

br_status br_hold_outputs(br_launcher *run, const br_box *box) {
    br_wiring *wiring = run->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_wire *wire = &wiring->wires[i];
        br_holding **holding = &wiring->holdings[i];
        br_box room = br_room_for(run->graph, wiring->values[i], box);
        if (wire->role == BR_WIRE_OUTPUT && wire->in_place)
            *holding = wiring->holdings[wiring->donors[i]];
        else if (wire->role == BR_WIRE_OUTPUT)
            BR_TRY(br_value_allocate(run->graph, wiring->values[i], &room, holding));
    }
    return br_hold_targets(run);
}

static br_binding bind_wire(const br_launcher *run, int wire, const br_box *box) {
    const br_wiring *wiring = run->wiring;
    const br_holding *holding = wiring->holdings[wire];
    if (!holding)
        return (br_binding){0};
    if (run->stand_ins && holding == &run->stand_ins[wire].holding)
        return run->stand_ins[wire].binding;
    int size = wiring->values[wire]->element_size;
    int64_t start =
        br_is_elementwise(&wiring->wires[wire]) ? br_box_index(&holding->box, box->origin) : 0;
    return (br_binding){br_holding_memory(holding), br_shape_count(&holding->box.shape) * size,
                        start * size};
}

/* Whether lanes may go to unrelated places in the wire's buffer, and so count its bytes. */
static bool is_picked_from(const br_launcher *run, const br_wire *wire) {
    br_group_kind kind = run->wiring->kind;
    if (wire->role == BR_WIRE_GATHER || wire->role == BR_WIRE_TARGET)
        return true;
    if (wire->role == BR_WIRE_RESULT)
        return kind == BR_GROUP_FILTER || kind == BR_GROUP_SEGMENTS;
    return kind == BR_GROUP_SEGMENTS && run->choices.method == BR_FOLD_STRIDED &&
           run->graph->here->device.target.kind == BR_TARGET_CPU;
}

/* Facts that the target does not use stay zero, so that they do not multiply the plans. */
static br_shape_class classify(const br_launcher *run, const br_box *box, const br_box *touched) {
    const br_graph *graph = run->graph;
    const br_wiring *wiring = run->wiring;
    const br_debug_settings *debug = &graph->settings->debug;
    br_box whole = br_group_box(wiring);
    int64_t count = br_shape_count(&whole.shape), length = br_shape_count(&touched->shape),
            bytes = 0;
    bool aligned = true;
    br_shape_class shapes = run->choices;
    shapes.kind = (uint8_t)wiring->kind;
    shapes.stencil_tile = wiring->stencil_tile;
    shapes.dense = br_box_run_length(&whole, touched) == length;
    shapes.wide_index = debug->wide_index || count > MAX_NARROW;
    shapes.fast_math = wiring->fast_math;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_wire *wire = &wiring->wires[i];
        if (wire->role == BR_WIRE_FUSED)
            continue;
        br_binding binding = bind_wire(run, i, box);
        if (wire->role != BR_WIRE_TARGET &&
            (wire->role != BR_WIRE_RESULT || wiring->kind == BR_GROUP_SCAN))
            aligned &=
                ((uintptr_t)binding.memory + (uintptr_t)binding.offset) % BR_WIDEST_ACCESS == 0;
        bytes += wire->in_place && wire->role >= BR_WIRE_OUTPUT ? 0 : binding.size;
        if (br_is_elementwise(wire))
            shapes.dense &= br_box_run_length(&wiring->holdings[i]->box, touched) == length;
        shapes.wide_index |= binding.size > MAX_NARROW && is_picked_from(run, wire);
        if (wire->role == BR_WIRE_GATHER || wire->role == BR_WIRE_TARGET)
            shapes.long_axis |=
                ir_has_long_axis(&whole.shape) || ir_has_long_axis(&wiring->values[i]->shape);
    }
    shapes.rank =
        (uint8_t)(wiring->uses_position || !shapes.dense ? br_shape_rank(&whole.shape) : 1);
    int64_t row = box->shape.extent[0];
    if (graph->here->device.target.kind == BR_TARGET_GPU) {
        shapes.aligned = aligned && shapes.dense;
        shapes.large = debug->large || count >= GPU_LARGE_COUNT;
        shapes.row_multiple =
            (uint8_t)(shapes.rank > 1 && shapes.large ? br_min(row & -row, BR_WIDEST_ACCESS) : 1);
    } else {
        shapes.large = debug->large || bytes > graph->here->device.target.cache_bytes;
        shapes.short_rows =
            shapes.rank > 1 && (row < SHORT_ROW || shapes.short_rows) && shapes.dense;
    }
    return shapes;
}

static int64_t trips_value(const br_wiring *wiring, const br_scalar_source *source) {
    const ir_loops *loops = br_loops_of(&wiring->group, source->owner);
    ir_point point = br_call_point(wiring, source->owner);
    return br_ir_trips(loops, loops->loops.items[source->item], &point);
}

static int64_t shape_value(const br_wiring *wiring, const br_piece *piece,
                           const br_scalar_source *source) {
    if (source->kind == BR_SCALAR_TRIPS)
        return trips_value(wiring, source);
    const br_holding *holding = wiring->holdings[source->owner];
    int64_t pitch = 1;
    switch (source->kind) {
    case BR_SCALAR_BOX_ORDINAL:
        return br_box_index(&(br_box){.shape = *br_group_shape(wiring)}, piece->box.origin);
    case BR_SCALAR_BOX_ORIGIN: return piece->box.origin[source->item];
    case BR_SCALAR_BOX_EXTENT: return piece->box.shape.extent[source->item];
    case BR_SCALAR_WHOLE_EXTENT: return br_group_shape(wiring)->extent[source->item];
    case BR_SCALAR_WIRE_EXTENT: return wiring->values[source->owner]->shape.extent[source->item];
    case BR_SCALAR_WIRE_FIRST:
    case BR_SCALAR_WIRE_HELD: return br_cut_scalar(wiring, source);
    case BR_SCALAR_WIRE_COUNT: return holding ? br_shape_count(&holding->box.shape) : 0;
    case BR_SCALAR_WIRE_PITCH:
        for (int axis = 0; axis < source->item; axis++)
            pitch *= holding->box.shape.extent[axis];
        return pitch;
    default: return piece->figures[source->kind];
    }
}

br_status br_prepare_launch(br_launcher *run, const br_box *box, const br_box *touched) {
    br_wiring *wiring = run->wiring;
    wiring->group.shapes = classify(run, box, touched);
    wiring->group.shapes.wide_index |= br_note_cuts(wiring) > MAX_NARROW;
    if (br_is_general(run->graph))
        br_generalise(wiring);
    else if (wiring->kind == BR_GROUP_MAP)
        br_offer_tiles(run, box);
    BR_TRY(br_plan_for(run->graph, wiring, &run->plan));
    run->extra = run->plan->buffers;
    for (int i = 0; i < wiring->group.wire_count; i++)
        run->extra += wiring->wires[i].role != BR_WIRE_FUSED;
    return BR_OK;
}

br_status br_bind_scratch(br_launcher *run, int number, int64_t size, bool is_zeroed) {
    br_device *device = &run->graph->here->device;
    br_pool_give(&run->graph->here->pool, run->scratch[number]);
    run->scratch[number] = NULL;
    run->extra[number] = (br_binding){0};
    if (size == 0)
        return BR_OK;
    BR_TRY(br_pool_take(&run->graph->here->pool, size, &run->scratch[number]));
    run->extra[number] = (br_binding){run->scratch[number]->memory, size};
    return is_zeroed ? device->driver->zero(device, run->extra[number].memory, size) : BR_OK;
}

/* If blocks go through a wire's buffer evenly, tells the device which part each keeps to. */
static void note_windows(const br_wiring *wiring, int wire, int entry, const br_piece *piece,
                         br_binding *binding) {
    const br_wire *carrier = &wiring->wires[wire];
    bool is_scanned = carrier->role == BR_WIRE_RESULT && wiring->kind == BR_GROUP_SCAN;
    if (!wiring->group.shapes.dense || wiring->kind == BR_GROUP_SEGMENTS ||
        wiring->kind == BR_GROUP_STENCILS || br_has_gpu_tile(&wiring->group.shapes) ||
        !(br_is_elementwise(carrier) || is_scanned) ||
        (wiring->kind == BR_GROUP_SCATTER && piece->figures[BR_SCALAR_RANGES] > 1))
        return;
    binding->per_block = wiring->values[wire]->element_size;
    if (entry == BR_ENTRY_FOLD) /* it does not touch the buffer */
        return;
    binding->first = piece->figures[BR_SCALAR_BEGIN] * wiring->values[wire]->element_size;
    binding->per_block *= piece->figures[BR_SCALAR_CHUNK];
}

br_status br_launch_piece(br_launcher *run, int entry, const br_piece *piece) {
    const br_wiring *wiring = run->wiring;
    br_plan *plan = run->plan;
    for (int i = 0, slot = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role == BR_WIRE_FUSED)
            continue;
        plan->buffers[slot] = bind_wire(run, i, &piece->box);
        note_windows(wiring, i, entry, piece, &plan->buffers[slot++]);
    }
    for (size_t i = 0; i < plan->scalar_count; i++) {
        const br_scalar_source *source = &plan->sources[i];
        plan->scalars[i] = source->kind == BR_SCALAR_CONSTANT
                               ? br_constant_scalar(wiring->nodes[source->owner],
                                                    (ir_field){source->item, source->scalar})
                               : (uint64_t)shape_value(wiring, piece, source);
    }
    const int64_t *figures = piece->figures;
    int64_t chunk = figures[BR_SCALAR_CHUNK];
    br_launch work = {
        .entry = entry,
        .blocks = piece->blocks
                      ? piece->blocks
                      : br_ceil_div(figures[BR_SCALAR_END] - figures[BR_SCALAR_BEGIN], chunk),
        .grain =
            br_max(plan->tiling.task / (piece->block_elements ? piece->block_elements : chunk), 1),
        .in_order = plan->tiling.status_bytes > 0,
        .buffers = plan->buffers,
        .scalars = plan->scalars};
    if (work.blocks > INT32_MAX)
        return BR_FAIL(BR_ERROR_LIMIT, "the streams have too many elements for one launch");
    br_device *device = &run->graph->here->device;
    br_status status = BR_TRACE_STEP(device, device->driver->launch(device, plan->code, &work));
    /* A software renderer tells only afterwards that it cut a loop short. */
    run->has_launched |= status == BR_OK || device->is_emulated;
    return status;
}

/* Cuts the longest axis, so that pieces are sometimes slabs and sometimes columns. */
static br_box cut_box(const br_shape *shape, int index, int pieces) {
    int axis = 0;
    for (int other = 1; other < BR_MAX_RANK; other++)
        if (shape->extent[other] >= shape->extent[axis])
            axis = other;
    br_box box = {.shape = *shape};
    int64_t step = br_ceil_div(shape->extent[axis], pieces);
    box.origin[axis] = step * index;
    box.shape.extent[axis] = br_min(step, shape->extent[axis] - box.origin[axis]);
    return box;
}

br_status br_launch_maps(br_launcher *run, const br_box *box) {
    int64_t count = br_shape_count(&box->shape);
    br_piece piece = {*box, {[BR_SCALAR_END] = count}};
    BR_TRY(br_prepare_launch(run, box, box));
    piece.figures[BR_SCALAR_CHUNK] = br_chunk_for(&run->plan->tiling, BR_ENTRY_MAIN, count);
    if (run->wiring->kind == BR_GROUP_STENCILS)
        br_cut_into_sweeps(run, &piece);
    br_cut_cpu_tiles(run, &piece);
    br_cut_gpu_tiles(run, &piece);
    return br_launch_piece(run, BR_ENTRY_MAIN, &piece);
}

static br_status launch_maps(void *run, const br_box *box) {
    return br_launch_maps(run, box);
}

static br_status run_maps(br_launcher *run) {
    for (int i = 0; i < run->pieces; i++) {
        br_box box = cut_box(br_group_shape(run->wiring), i, run->pieces);
        if (br_shape_count(&box.shape) <= 0)
            break;
        BR_TRY(br_hold_inputs(run, &box));
        if (run->pieces == 1)
            br_wire_in_place(run->graph, run->wiring, BR_WIRE_OUTPUT);
        BR_TRY(br_hold_outputs(run, &box));
        BR_TRY(br_launch_on_reach(run->graph, run->wiring, &box, launch_maps, run));
    }
    return BR_OK;
}

static br_status hand_over(br_launcher *run, br_status status) {
    br_wiring *wiring = run->wiring;
    for (size_t i = 0; i < BR_COUNTOF(run->scratch); i++)
        br_pool_give(&run->graph->here->pool, run->scratch[i]);
    for (int i = 0; i < wiring->group.wire_count && status != BR_OK && run->has_launched; i++)
        wiring->has_spent_inputs |= wiring->wires[i].in_place || is_borrowing_target(wiring, i);
    BR_TRY(status);
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (is_borrowing_target(wiring, i))
            br_value_take_holding(wiring->values[i], br_source_of(wiring, i), wiring->holdings[i]);
        if (wiring->wires[i].role < BR_WIRE_OUTPUT || !wiring->wires[i].in_place)
            continue;
        br_value_take_holding(wiring->values[i], wiring->values[wiring->donors[i]],
                              wiring->holdings[i]);
        if (!br_shape_equal(&wiring->values[i]->shape, br_group_shape(wiring))) /* a scan's */
            wiring->holdings[i]->box = br_whole_box(wiring->values[i]);
    }
    return BR_OK;
}

br_status br_close_launcher(br_launcher *run, br_status status) {
    status = hand_over(run, status);
    br_describe_calls(run->graph, run->wiring->nodes, run->wiring->group.call_count,
                      status == BR_OK && run->plan ? run->plan->description : NULL);
    return status;
}

br_status br_launch_group(br_graph *graph, br_wiring *wiring) {
    static br_status (*const runners[])(br_launcher *) = {[BR_GROUP_MAP] = run_maps,
                                                          [BR_GROUP_STENCILS] = run_maps,
                                                          [BR_GROUP_REDUCE] = br_run_reductions,
                                                          [BR_GROUP_SEGMENTS] = br_run_segments,
                                                          [BR_GROUP_SCAN] = br_run_scan,
                                                          [BR_GROUP_FILTER] = br_run_filter,
                                                          [BR_GROUP_SCATTER] = br_run_scatter};
    br_launcher run = {graph, wiring, (int)br_max(graph->settings->debug.pieces, 1)};
    if (run.pieces > 1 && runners[wiring->kind] != run_maps)
        return br_run_in_pieces(graph, wiring, run.pieces);
    br_watch_calls(graph, wiring->nodes, wiring->group.call_count);
    return br_close_launcher(&run, runners[wiring->kind](&run));
}
