/* indices.c: gathering and scattering by a stream of indices. */
#include "plan/adapters/draft.h"
#include "plan/ranks/ranks.h"

static br_blueprint indexed(void (*build)(br_draft *d), const char *label, const ir_layout *type,
                            const br_indices *indices) {
    return (br_blueprint){build, label, .type = type, .index = indices->type,
                          .rank = indices->rank};
}

/* Adds the input of indices, and gives the element's, rounded. */
static ir_inst **read_coordinates(br_draft *d) {
    ir_inst **at = br_draft_read(d, br_draft_param(d, IR_PARAM_INPUT, "index", d->blueprint.index));
    for (int axis = 0; axis < d->blueprint.rank; axis++)
        if (ir_is_float(at[axis]->type))
            at[axis] = br_ir_unary(&d->b, IR_ROUND, at[axis]);
    return at;
}

/* A float saturates as it is converted, but a NaN would become 0. */
static ir_inst *is_below(ir_builder *b, ir_inst *index, ir_inst *extent) {
    if (ir_is_float(index->type)) {
        ir_inst *is_positive = br_ir_binary(b, IR_LE, br_ir_int(b, index->type, 0), index);
        return br_ir_binary(b, IR_AND, is_positive,
                            br_ir_binary(b, IR_LT, br_ir_convert(b, extent->type, index), extent));
    }
    bool is_wide = br_ir_type_size(index->type) == 8 || extent->type == IR_I64;
    index = br_ir_convert(b, is_wide ? IR_U64 : IR_U32, index);
    return br_ir_binary(b, IR_LT, index, br_ir_convert(b, index->type, extent));
}

static void build_flatten(br_draft *d) {
    ir_builder *b = &d->b;
    ir_type type = br_draft_index_type(d);
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "flat", br_index_layout(d->blueprint.is_wide));
    ir_inst **at = read_coordinates(d);
    int extents = br_draft_axes(d, "extents");
    ir_inst *flat = br_ir_int(b, type, 0), *is_kept = br_ir_int(b, IR_BOOL, true);
    ir_inst *outside = br_ir_int(b, type, d->blueprint.variant == BR_END_OUTSIDE ? 1 : -1);
    for (int axis = d->blueprint.rank - 1; axis >= 0; axis--) {
        ir_inst *extent = br_draft_axis(d, extents, axis), *index = at[axis];
        if (d->blueprint.variant == BR_END_OUTSIDE)
            outside = br_ir_binary(b, IR_MUL, outside, extent);
        if (d->blueprint.variant == BR_CLAMP_OUTSIDE)
            index = br_ir_clamp_index(b, index, extent);
        else
            is_kept = br_ir_binary(b, IR_AND, is_kept, is_below(b, index, extent));
        flat = br_ir_binary(b, IR_MUL, flat, extent);
        flat = br_ir_binary(b, IR_ADD, flat, br_ir_convert(b, type, index));
    }
    flat = br_ir_ternary(b, IR_SELECT, is_kept, flat, outside);
    br_draft_result(d, result, &flat);
}

br_status br_flatten(br_recording *recording, const br_indices *indices, const br_shape *shape,
                     br_outside outside, br_value **flat) {
    *flat = indices->value;
    if (outside == BR_DROP_OUTSIDE && indices->type == br_index_layout(false) &&
        !br_is_general(recording->graph))
        return BR_OK;
    br_blueprint flatten = indexed(build_flatten, "flatten", NULL, indices);
    if (br_is_general(recording->graph)) /* components beyond the rank meet extents of 1 */
        flatten.rank = indices->type->scalar_count;
    flatten.is_wide = br_is_wide(recording, shape);
    flatten.variant = outside;
    br_slot slots[] = {{0}, {indices->value}, {.constant = shape}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &flatten, &indices->value->shape, slots));
    *flat = slots[0].written;
    return BR_OK;
}

static void build_widen(br_draft *d) {
    const ir_layout *wide = br_ir_builtin_layout("long4");
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "widened", wide);
    ir_inst **at = read_coordinates(d), **widened = br_draft_element(d, wide);
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        ir_inst *index = axis < d->blueprint.rank ? at[axis] : br_ir_int(&d->b, IR_I64, 0);
        if (index->type == IR_U64)
            index = br_ir_with_int(&d->b, IR_MIN, index, INT64_MAX);
        widened[axis] = br_ir_convert(&d->b, IR_I64, index);
    }
    br_draft_result(d, result, widened);
}

/* General nodes take one type of index, or there would be one for each pair of types. */
static br_status widen_if_general(br_recording *recording, br_indices *indices) {
    if (!br_is_general(recording->graph))
        return BR_OK;
    indices->rank = indices->type->scalar_count;
    br_blueprint widen = indexed(build_widen, "widen", NULL, indices);
    br_slot slots[] = {{0}, {indices->value}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &widen, &indices->value->shape, slots));
    *indices = (br_indices){slots[0].written, br_ir_builtin_layout("long4"), BR_MAX_RANK};
    return BR_OK;
}

static void build_fetch(br_draft *d) {
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "fetched", d->blueprint.type);
    int source = br_draft_param(d, IR_PARAM_GATHER, "source", d->blueprint.type);
    br_draft_result(d, result, br_draft_gather(d, source, read_coordinates(d)));
}

br_status br_fetch(br_recording *recording, br_node_role role, const ir_layout *type,
                   const br_indices *indices, br_value **value) {
    br_indices taken = *indices;
    BR_TRY(widen_if_general(recording, &taken));
    br_blueprint fetch = indexed(build_fetch, "fetch", type, &taken);
    br_slot slots[] = {{0}, {*value}, {taken.value}};
    BR_TRY(br_add_derived(recording, role, &fetch, &indices->value->shape, slots));
    *value = slots[0].written;
    return BR_OK;
}

static br_status scatter(br_recording *recording, br_node_role role, const br_operator *op,
                         br_value **target, const br_indices *indices, br_value *source) {
    br_value *flat;
    bool has_schedule;
    BR_TRY(br_can_scatter_fold(recording, op, *target, indices->value, &has_schedule));
    if (!has_schedule)
        return br_scatter_by_sorting(recording, role, op, target, indices, source);
    BR_TRY(br_flatten(recording, indices, &(*target)->shape, BR_DROP_OUTSIDE, &flat));
    return br_scatter_fold(recording, role, op, target, flat, source);
}

br_status br_scatter(br_recording *recording, const br_operator *op, br_value **target,
                     const br_indices *indices, br_value *source) {
    return scatter(recording, BR_MAIN_NODE, op, target, indices, source);
}

static ir_inst *ordinal_from_one(br_draft *d) {
    return br_ir_with_int(&d->b, IR_ADD, br_draft_ordinal(d), 1);
}

static void build_ordinals(br_draft *d) {
    ir_inst *ordinal = ordinal_from_one(d);
    br_draft_result(
        d, br_draft_param(d, IR_PARAM_OUTPUT, "ordinal", br_index_layout(d->blueprint.is_wide)),
        &ordinal);
}

br_status br_ordinals(br_recording *recording, const br_shape *shape, br_value **value) {
    br_blueprint ordinals = {build_ordinals, "ordinals", .is_wide = br_is_wide(recording, shape)};
    br_slot slot = {0};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &ordinals, shape, &slot));
    *value = slot.written;
    return BR_OK;
}

/* An index outside the target is clamped to an element that it cannot have won. */
static void build_assign(br_draft *d) {
    int target = br_draft_param(d, IR_PARAM_SCATTER, "target", d->blueprint.type);
    int source = br_draft_param(d, IR_PARAM_INPUT, "source", d->blueprint.type);
    int winners =
        br_draft_param(d, IR_PARAM_GATHER, "winners", br_index_layout(d->blueprint.is_wide));
    ir_inst **at = read_coordinates(d);
    ir_inst *winner = *br_draft_gather(d, winners, at);
    br_ir_if(&d->b, br_ir_binary(&d->b, IR_EQ, winner, ordinal_from_one(d)));
    br_draft_scatter(d, target, at, br_draft_read(d, source));
    br_ir_end(&d->b);
}

/* Whether clearing a number for each of the target's elements would take a CPU longer than sorting.
 * A GPU clears quickly, and is slow to start a sort. */
static bool is_sparse(const br_graph *graph, const br_value *target, const br_value *source) {
    enum { LEAST_TARGET = 1 << 19, LEAST_RATIO = 256 };
    int64_t count = br_shape_count(&target->shape);
    return br_planning_target(graph)->kind == BR_TARGET_CPU && !graph->here->device.is_reference &&
           count >= LEAST_TARGET && count / LEAST_RATIO >= br_shape_count(&source->shape);
}

/* A first pass finds the last position that names each element, and only that one writes it. */
br_status br_scatter_assign(br_recording *recording, const ir_layout *type, br_value **target,
                            const br_indices *indices, br_value *source) {
    if (is_sparse(recording->graph, *target, source))
        return br_assign_by_sorting(recording, type, target, indices, source);
    br_indices taken = *indices;
    BR_TRY(widen_if_general(recording, &taken));
    br_blueprint assign = indexed(build_assign, "assign", type, &taken);
    assign.is_wide = br_is_wide(recording, &source->shape);
    br_operator latest = {br_index_layout(assign.is_wide), .op = IR_MAX};
    br_value *ordinals, *winners;
    BR_TRY(br_ordinals(recording, &source->shape, &ordinals));
    BR_TRY(br_recording_value(recording, &(*target)->shape, latest.type->size, &winners));
    BR_TRY(scatter(recording, BR_ADAPTER, &latest, &winners, indices, ordinals));
    br_slot slots[] = {{*target}, {source}, {winners}, {taken.value}};
    BR_TRY(br_add_derived(recording, BR_MAIN_NODE, &assign, &source->shape, slots));
    *target = slots[0].written;
    return BR_OK;
}
