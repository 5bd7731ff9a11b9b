#include "plan/launch.h"

#include "base/error.h"
#include "ir/eval.h"
#include "plan/plans.h"
#include "plan/storage.h"

/* 32-bit indices need room for a block or two past the end. */
enum {
    MAX_NARROW = INT32_MAX - (1 << 22),
    GPU_LARGE_COUNT = 1 << 18,
    SHORT_ROW = 16,
    WIDEST_ACCESS = 16
};

/* What one launch runs: positions `begin` to `end` of `box`, in its row-major order. */
typedef struct piece {
    br_box box;
    int64_t begin, end, chunk;
} piece;

static const br_shape *shape_of(const br_wiring *wiring) {
    return &wiring->nodes[0]->shape;
}

static bool is_elementwise(const br_wire *wire) {
    return wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT;
}

/* Finds the inputs for the positions in `box` on the device. */
static br_status hold_inputs(br_graph *graph, br_wiring *wiring, const br_box *box) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire_role role = wiring->wires[i].role;
        br_box needed = role == BR_WIRE_GATHER ? br_whole_box(wiring->values[i]) : *box;
        if (role == BR_WIRE_INPUT || role == BR_WIRE_GATHER)
            BR_TRY(br_value_on_device(graph, wiring->values[i], &needed, &wiring->holdings[i]));
    }
    return BR_OK;
}

static br_status hold_outputs(br_graph *graph, br_wiring *wiring, const br_box *box) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role != BR_WIRE_OUTPUT)
            continue;
        if (wiring->wires[i].in_place)
            wiring->holdings[i] = wiring->holdings[wiring->donors[i]];
        else
            BR_TRY(br_value_allocate(graph, wiring->values[i], box, &wiring->holdings[i]));
    }
    return BR_OK;
}

static br_binding bind_wire(const br_wiring *wiring, int wire, const br_box *box) {
    static const int64_t zeros[BR_MAX_RANK];
    const br_holding *holding = wiring->holdings[wire];
    int size = wiring->values[wire]->element_size;
    const int64_t *origin = wiring->wires[wire].role == BR_WIRE_GATHER ? zeros : box->origin;
    return (br_binding){br_holding_memory(holding), br_shape_count(&holding->box.shape) * size,
                        br_box_index(&holding->box, origin) * size};
}

/* `touched` is the part of `box` that the launch reads. Facts that the target does not use stay
 * zero, so that they do not multiply the plans. */
static br_shape_class classify(const br_graph *graph, const br_wiring *wiring, const br_box *box,
                               const br_box *touched) {
    const br_debug_settings *debug = &graph->device.settings->debug;
    br_box whole = {.shape = *shape_of(wiring)};
    int64_t count = br_shape_count(&whole.shape), run = br_shape_count(&touched->shape), bytes = 0;
    bool aligned = true;
    br_shape_class shapes = {.dense = br_box_run_length(&whole, touched) == run,
                             .wide_index = debug->wide_index || count > MAX_NARROW,
                             .fast_math = wiring->nodes[0]->kernel->module->fast_math};
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_wire *wire = &wiring->wires[i];
        if (wire->role == BR_WIRE_FUSED)
            continue;
        br_binding binding = bind_wire(wiring, i, box);
        aligned &= ((uintptr_t)binding.memory + (uintptr_t)binding.offset) % WIDEST_ACCESS == 0;
        bytes += wire->in_place && wire->role == BR_WIRE_OUTPUT ? 0 : binding.size;
        if (is_elementwise(wire))
            shapes.dense &= br_box_run_length(&wiring->holdings[i]->box, touched) == run;
        else
            shapes.wide_index |= binding.size > MAX_NARROW;
    }
    shapes.rank =
        (uint8_t)(wiring->uses_position || !shapes.dense ? br_shape_rank(&whole.shape) : 1);
    int64_t row = box->shape.extent[0];
    if (graph->device.target.kind == BR_TARGET_GPU) {
        shapes.aligned = aligned && shapes.dense;
        shapes.large = debug->large || count >= GPU_LARGE_COUNT;
        shapes.row_multiple =
            (uint8_t)(shapes.rank > 1 && shapes.large ? br_min(row & -row, WIDEST_ACCESS) : 1);
    } else {
        shapes.large = debug->large || bytes > graph->device.target.cache_bytes;
        shapes.short_rows = shapes.rank > 1 && row < SHORT_ROW && shapes.dense;
    }
    return shapes;
}

static uint64_t constant_value(const br_node *node, const br_scalar_source *source) {
    const ir_scalar *scalar =
        &node->kernel->source->params[source->item].type->scalars[source->scalar];
    return br_ir_read_scalar(scalar->memory, node->constants +
                                                 node->kernel->constant_offsets[source->item] +
                                                 scalar->offset);
}

static int64_t shape_value(const br_wiring *wiring, const piece *part,
                           const br_scalar_source *source) {
    int64_t pitch = 1;
    switch (source->kind) {
    case BR_SCALAR_BEGIN: return part->begin;
    case BR_SCALAR_END: return part->end;
    case BR_SCALAR_CHUNK: return part->chunk;
    case BR_SCALAR_BOX_ORDINAL:
        return br_box_index(&(br_box){.shape = *shape_of(wiring)}, part->box.origin);
    case BR_SCALAR_BOX_ORIGIN: return part->box.origin[source->item];
    case BR_SCALAR_BOX_EXTENT: return part->box.shape.extent[source->item];
    case BR_SCALAR_WHOLE_EXTENT: return shape_of(wiring)->extent[source->item];
    case BR_SCALAR_WIRE_EXTENT: return wiring->values[source->owner]->shape.extent[source->item];
    default:
        for (int axis = 0; axis < source->item; axis++)
            pitch *= wiring->holdings[source->owner]->box.shape.extent[axis];
        return pitch;
    }
}

/* Finds the plan and binds the wires. `extra` is where a reduction's two buffers are bound. */
static br_status prepare(br_graph *graph, br_wiring *wiring, const br_box *box,
                         const br_box *touched, br_plan **plan, br_binding **extra) {
    wiring->group.shapes = classify(graph, wiring, box, touched);
    BR_TRY(br_plan_for(graph, wiring, plan));
    *extra = (*plan)->buffers;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role != BR_WIRE_FUSED)
            *(*extra)++ = bind_wire(wiring, i, box);
    return BR_OK;
}

static br_status launch(br_graph *graph, const br_wiring *wiring, br_plan *plan, int entry,
                        const piece *part) {
    for (size_t i = 0; i < plan->scalar_count; i++) {
        const br_scalar_source *source = &plan->sources[i];
        plan->scalars[i] = source->kind == BR_SCALAR_CONSTANT
                               ? constant_value(wiring->nodes[source->owner], source)
                               : (uint64_t)shape_value(wiring, part, source);
    }
    br_launch work = {.entry = entry,
                      .blocks = br_ceil_div(part->end - part->begin, part->chunk),
                      .grain = br_max(plan->tiling.task / part->chunk, 1),
                      .buffers = plan->buffers,
                      .scalars = plan->scalars};
    if (work.blocks > INT32_MAX)
        return BR_FAIL(BR_ERROR_LIMIT, "the streams have too many elements for one launch");
    return graph->device.driver->launch(&graph->device, plan->code, &work);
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

static br_status run_maps(br_graph *graph, br_wiring *wiring, int pieces) {
    for (int i = 0; i < pieces; i++) {
        piece part = {.box = cut_box(shape_of(wiring), i, pieces)};
        if ((part.end = br_shape_count(&part.box.shape)) <= 0)
            break;
        br_plan *plan;
        br_binding *extra;
        BR_TRY(hold_inputs(graph, wiring, &part.box));
        if (pieces == 1)
            br_wire_in_place(wiring);
        BR_TRY(hold_outputs(graph, wiring, &part.box));
        BR_TRY(prepare(graph, wiring, &part.box, &part.box, &plan, &extra));
        part.chunk = br_chunk_for(&plan->tiling, BR_ENTRY_MAIN, part.end);
        BR_TRY(launch(graph, wiring, plan, BR_ENTRY_MAIN, &part));
    }
    return BR_OK;
}

/* The box of whole steps along the slowest axis that holds the piece's positions. */
static br_box slab_around(const piece *part) {
    br_box slab = part->box;
    int axis = br_shape_rank(&slab.shape) - 1;
    int64_t step = br_shape_count(&slab.shape) / slab.shape.extent[axis];
    slab.origin[axis] = part->begin / step;
    slab.shape.extent[axis] = br_ceil_div(part->end, step) - slab.origin[axis];
    return slab;
}

/* Partial results are kept as the holding of the result, which the last of them becomes. */
static br_status hold_partials(br_graph *graph, br_value *result, int64_t count,
                               br_binding *binding) {
    br_holding *holding;
    BR_TRY(br_value_add_holding(graph, result, &(br_box){.shape = {{count, 1, 1, 1}}}, NULL,
                                &holding));
    *binding = (br_binding){br_holding_memory(holding), count * result->element_size, 0};
    return BR_OK;
}

static br_status fold_partials(br_graph *graph, br_wiring *wiring, br_plan *plan, br_binding *extra,
                               int64_t count) {
    while (count > 1) {
        piece part = {.box.shape = *shape_of(wiring),
                      .end = count,
                      .chunk = br_chunk_for(&plan->tiling, BR_ENTRY_FOLD, count)};
        count = br_ceil_div(count, part.chunk);
        br_value partials = {0};
        br_value_take_holding(&partials, wiring->result, wiring->result->holdings);
        extra[0].offset = 0;
        br_status status = hold_partials(graph, wiring->result, count, &extra[1]);
        if (status == BR_OK)
            status = launch(graph, wiring, plan, BR_ENTRY_FOLD, &part);
        br_value_clear(graph, &partials);
        BR_TRY(status);
        extra[0] = extra[1];
    }
    return BR_OK;
}

/* Pieces are runs of whole leaves, so the tree is the same however many there are. */
static br_status run_reduction(br_graph *graph, br_wiring *wiring, int pieces) {
    piece part = {.box.shape = *shape_of(wiring)};
    int64_t count = br_shape_count(&part.box.shape);
    br_tiling tiling = br_reduction_tiling(&graph->device.target,
                                           wiring->calls[wiring->group.call_count - 1].kernel);
    part.chunk = br_chunk_for(&tiling, BR_ENTRY_MAIN, count);
    int64_t leaves = br_ceil_div(count, part.chunk),
            step = br_ceil_div(leaves, pieces) * part.chunk;
    br_binding partials, *extra;
    br_plan *plan;
    BR_TRY(hold_partials(graph, wiring->result, leaves, &partials));
    do {
        part.begin = part.end;
        part.end = br_min(part.begin + step, count);
        br_box slab = slab_around(&part);
        BR_TRY(hold_inputs(graph, wiring, &slab));
        if (pieces == 1)
            br_wire_in_place(wiring);
        if (part.begin == 0)
            BR_TRY(hold_outputs(graph, wiring, &part.box));
        BR_TRY(prepare(graph, wiring, &part.box, &slab, &plan, &extra));
        partials.offset = part.begin / part.chunk * wiring->result->element_size;
        extra[0] = extra[1] = partials;
        BR_TRY(launch(graph, wiring, plan, BR_ENTRY_MAIN, &part));
    } while (part.end < count);
    return fold_partials(graph, wiring, plan, extra, leaves);
}

br_status br_launch_group(br_graph *graph, br_wiring *wiring) {
    int pieces = (int)br_max(graph->device.settings->debug.pieces, 1);
    BR_TRY(wiring->result ? run_reduction(graph, wiring, pieces) : run_maps(graph, wiring, pieces));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_OUTPUT && wiring->wires[i].in_place)
            br_value_take_holding(wiring->values[i], wiring->values[wiring->donors[i]],
                                  wiring->holdings[i]);
    return BR_OK;
}
