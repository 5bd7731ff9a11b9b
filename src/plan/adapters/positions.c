/* positions.c: a user's kernel whose positions are not simply those of its node. */
#include "plan/adapters/draft.h"

#include "base/error.h"
#include "base/text.h"
#include "ir/walk.h"

/* The variant. */
enum { HAS_OFFSET = 1, RESIZES = 2 };

/* Where the parts of a br_placement start, counted in numbers. */
enum {
    OFFSET = offsetof(br_placement, offset) / sizeof(int64_t),
    WHOLE = offsetof(br_placement, whole) / sizeof(int64_t),
    INPUTS = offsetof(br_placement, inputs) / sizeof(int64_t)
};

static const ir_layout *placement_layout(br_arena *arena, const br_kernel *kernel) {
    int count = INPUTS + BR_MAX_RANK * (int)kernel->located_inputs.count, size = sizeof(int64_t);
    ir_scalar *scalars = BR_NEW(arena, ir_scalar, count);
    for (int i = 0; i < count; i++)
        scalars[i] = (ir_scalar){IR_I64, i * size, br_format(arena, "[%d]", i)};
    ir_layout *layout = BR_NEW(arena, ir_layout, 1);
    *layout = (ir_layout){"placement", "placement", count * size, size, count, scalars};
    return layout;
}

static ir_inst *bind_position(ir_builder *b, const ir_inst *inst, void *data) {
    br_draft *d = data;
    if (inst->op != IR_POSITION && inst->op != IR_INPUT_POSITION)
        return br_ir_emit(b, inst);
    int axis = inst->op == IR_POSITION ? inst->slot : inst->field.scalar;
    int placement = (int)d->params.count - 1;
    ir_inst *at = br_draft_position(d, axis);
    if (d->blueprint.variant & HAS_OFFSET)
        at = br_ir_binary(b, IR_ADD, at, br_draft_axis(d, placement, OFFSET + axis));
    if (inst->op == IR_INPUT_POSITION && d->blueprint.variant & RESIZES) {
        int input = INPUTS + BR_MAX_RANK * br_located_input(d->blueprint.parent, inst->field.param);
        at = br_ir_binary(b, IR_MUL, at, br_draft_axis(d, placement, input + axis));
        at = br_ir_binary(b, IR_DIV, at, br_draft_axis(d, placement, WHOLE + axis));
    }
    return br_ir_convert(b, IR_I64, at);
}

static void build_placed(br_draft *d) {
    const br_kernel *parent = d->blueprint.parent;
    d->kernel->is_brookgpu = parent->source->is_brookgpu;
    d->kernel->group_size = parent->source->group_size;
    d->kernel->shared_bytes = parent->source->shared_bytes;
    for (int i = 0; i < parent->source->param_count; i++)
        BR_PUSH(d->b.arena, &d->params, parent->source->params[i]);
    br_draft_param(d, IR_PARAM_CONSTANT, "placement", placement_layout(d->b.arena, parent));
    br_ir_inline(&d->b, &parent->source->function, bind_position, d);
}

br_status br_place_kernel(br_recording *recording, const br_placement *placement,
                          br_kernel **kernel) {
    br_blueprint placed = {build_placed, .parent = *kernel};
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t extent = placement->whole.extent[axis];
        placed.variant |= placement->offset[axis] ? HAS_OFFSET : 0;
        placed.is_wide |= extent > INT32_MAX;
        for (size_t i = 0; i < (*kernel)->located_inputs.count; i++) {
            placed.variant |= placement->inputs[i].extent[axis] != extent ? RESIZES : 0;
            placed.is_wide |= placement->inputs[i].extent[axis] > INT32_MAX / extent;
        }
    }
    if (!placed.variant)
        return BR_OK;
    if (br_is_general(recording->graph)) {
        placed.variant = HAS_OFFSET | RESIZES;
        placed.is_wide = true;
    }
    if ((*kernel)->source->param_count == IR_MAX_PARAMS)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "an offset, or indexof of a resized input, needs a kernel with fewer than "
                       "%d parameters",
                       IR_MAX_PARAMS);
    return br_recording_derive(recording, placed, kernel);
}
