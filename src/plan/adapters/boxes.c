/* boxes.c: moving elements between shapes: broadcasting, resizing, views and reshaping. */
#include "plan/adapters/draft.h"

#include <math.h>

/* How a position on one axis of the result gives that in the box. Each is the cheapest form of
 * position * from / to, and a broadcast on every axis leaves no need for positions at all. */
typedef enum stretch { BROADCAST, SAME, REPEAT, SHIFT, SKIP, ANY_RATIO } stretch;

/* A sample's variant has a stretch for each axis, and then whether the box has an origin. */
enum { STRETCH_BITS = 4, HAS_ORIGIN = 1 << STRETCH_BITS * BR_MAX_RANK };

static stretch stretch_of(const br_blueprint *sample, int axis) {
    return sample->variant >> STRETCH_BITS * axis & ((1 << STRETCH_BITS) - 1);
}

static ir_inst *stretched(br_draft *d, int axis, int times, int over) {
    stretch kind = stretch_of(&d->blueprint, axis);
    if (kind == BROADCAST)
        return br_ir_int(&d->b, br_draft_index_type(d), 0);
    ir_inst *at = br_draft_position(d, axis);
    if (kind == SKIP || kind == ANY_RATIO)
        at = br_ir_binary(&d->b, IR_MUL, at, br_draft_axis(d, times, axis));
    if (kind == REPEAT || kind == ANY_RATIO)
        at = br_ir_binary(&d->b, IR_DIV, at, br_draft_axis(d, over, axis));
    if (kind == SHIFT)
        at = br_ir_binary(&d->b, IR_SHR, at,
                          br_ir_unary(&d->b, IR_CTZ, br_draft_axis(d, over, axis)));
    return at;
}

static void build_sample(br_draft *d) {
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "part", d->blueprint.type);
    int source = br_draft_param(d, IR_PARAM_GATHER, "whole", d->blueprint.type);
    int origin = br_draft_axes(d, "origin");
    int times = br_draft_axes(d, "times");
    int over = br_draft_axes(d, "over");
    ir_inst *at[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < d->blueprint.rank; axis++) {
        at[axis] = stretched(d, axis, times, over);
        if (d->blueprint.variant & HAS_ORIGIN)
            at[axis] = br_ir_binary(&d->b, IR_ADD, at[axis], br_draft_axis(d, origin, axis));
    }
    br_draft_result(d, result, br_draft_gather(d, source, at));
}

static stretch choose_stretch(int64_t from, int64_t to, int64_t *times, int64_t *over) {
    *times = to % from == 0 ? 1 : from % to == 0 ? from / to : from;
    *over = to % from == 0 ? to / from : from % to == 0 ? 1 : to;
    if (from == 1 || to == 1)
        return BROADCAST;
    if (*times > 1)
        return *over == 1 ? SKIP : ANY_RATIO;
    return *over == 1 ? SAME : *over & (*over - 1) ? REPEAT : SHIFT;
}

/* One stretch for all axes, which divides only if one of them needs that. */
static void generalise_sample(br_blueprint *sample, int64_t *times, int64_t *over) {
    stretch common = SKIP;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (stretch_of(sample, axis) == BROADCAST) {
            times[axis] = 0;
            over[axis] = 1;
        }
        if (over[axis] > 1)
            common = ANY_RATIO;
    }
    sample->is_wide = true;
    sample->variant = HAS_ORIGIN;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        sample->variant |= (unsigned)common << STRETCH_BITS * axis;
}

br_status br_sample(br_recording *recording, const ir_layout *type, br_value **value,
                    const br_box *box, const br_shape *shape) {
    const br_shape *whole = &(*value)->shape;
    bool is_whole = br_shape_equal(&box->shape, whole);
    if (is_whole && br_shape_equal(shape, whole))
        return BR_OK;
    if (br_shape_count(shape) == 0)
        return br_recording_value(recording, shape, type->size, value);
    br_blueprint sample = {build_sample, "sample", .type = type,
                           .rank = br_rank_for(recording, whole),
                           .variant = is_whole ? 0 : HAS_ORIGIN};
    int64_t times[BR_MAX_RANK] = {0}, over[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < sample.rank; axis++) {
        int64_t to = shape->extent[axis];
        stretch kind = choose_stretch(box->shape.extent[axis], to, &times[axis], &over[axis]);
        sample.variant |= (unsigned)kind << STRETCH_BITS * axis;
        sample.is_wide |= whole->extent[axis] > INT32_MAX || times[axis] > INT32_MAX / to;
    }
    if (br_is_general(recording->graph))
        generalise_sample(&sample, times, over);
    br_slot slots[] = {
        {0}, {*value}, {.constant = box->origin}, {.constant = times}, {.constant = over}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &sample, shape, slots));
    *value = slots[0].written;
    return BR_OK;
}

static void build_update(br_draft *d) {
    int whole = br_draft_param(d, IR_PARAM_SCATTER, "whole", d->blueprint.type);
    int part = br_draft_param(d, IR_PARAM_INPUT, "part", d->blueprint.type);
    int origin = br_draft_axes(d, "origin");
    ir_inst *at[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < d->blueprint.rank; axis++) {
        ir_inst *position = br_draft_position(d, axis);
        at[axis] = br_ir_binary(&d->b, IR_ADD, position, br_draft_axis(d, origin, axis));
    }
    br_draft_scatter(d, whole, at, br_draft_read(d, part));
}

br_status br_update(br_recording *recording, const ir_layout *type, br_value **value,
                    const br_box *box, br_value *part) {
    const br_shape *whole = &(*value)->shape;
    if (br_shape_equal(&box->shape, whole)) {
        *value = part;
        return BR_OK;
    }
    br_blueprint update = {build_update, "update", .type = type,
                           .rank = br_rank_for(recording, whole),
                           .is_wide = br_is_wide(recording, whole)};
    br_slot slots[] = {{*value}, {part}, {.constant = box->origin}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &update, &box->shape, slots));
    *value = slots[0].written;
    return BR_OK;
}

/* A reshape's variant. */
enum { PADS = 1 };

static void pad(br_draft *d, ir_inst **element, ir_inst *is_inside) {
    const ir_layout *type = d->blueprint.type;
    for (int i = 0; i < type->scalar_count; i++) {
        ir_inst *infinity =
            br_ir_convert(&d->b, type->scalars[i].memory, br_ir_real(&d->b, IR_F32, INFINITY));
        element[i] = br_ir_ternary(&d->b, IR_SELECT, is_inside, element[i], infinity);
    }
}

static void build_reshape(br_draft *d) {
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "reshaped", d->blueprint.type);
    int source = br_draft_param(d, IR_PARAM_GATHER, "source", d->blueprint.type);
    int extents = br_draft_axes(d, "extents"), slowest = d->blueprint.rank - 1;
    ir_inst **at = br_draft_unflatten(d, br_draft_ordinal(d), extents);
    ir_inst **element = br_draft_gather(d, source, at);
    if (d->blueprint.variant == PADS)
        pad(d, element,
            br_ir_binary(&d->b, IR_LT, at[slowest], br_draft_axis(d, extents, slowest)));
    br_draft_result(d, result, element);
}

br_status br_reshape(br_recording *recording, const ir_layout *type, br_value **value,
                     const br_shape *shape) {
    const br_shape *from = &(*value)->shape;
    if (br_shape_equal(from, shape))
        return BR_OK;
    bool pads = br_shape_count(shape) > br_shape_count(from) || br_is_general(recording->graph);
    br_blueprint reshape = {build_reshape,
                            "reshape",
                            .type = type,
                            .rank = br_rank_for(recording, from),
                            .is_wide = br_is_wide(recording, shape),
                            .variant = pads ? PADS : 0};
    br_slot slots[] = {{0}, {*value}, {.constant = from}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &reshape, shape, slots));
    *value = slots[0].written;
    return BR_OK;
}
