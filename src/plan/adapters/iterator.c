/* iterator.c: an iterator's elements, low + (high - low) * i / n. They are computed in double and
 * rounded once, so that floats that count from 0 to n are whole whatever n is. */
#include "plan/adapters/draft.h"

static void build_iterator(br_draft *d) {
    const ir_layout *type = d->blueprint.type, *bounds = br_ir_builtin_layout("double4");
    ir_builder *b = &d->b;
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "iterator", type);
    ir_inst **low = br_draft_read(d, br_draft_param(d, IR_PARAM_CONSTANT, "low", bounds));
    ir_inst **high = br_draft_read(d, br_draft_param(d, IR_PARAM_CONSTANT, "high", bounds));
    int extents = br_draft_axes(d, "extents");
    ir_inst **element = br_draft_element(d, type);
    for (int i = 0; i < type->scalar_count; i++) {
        int axis = d->blueprint.rank == 1 ? 0 : i;
        ir_inst *position = br_ir_convert(b, IR_F64, br_draft_position(d, axis));
        ir_inst *extent = br_ir_convert(b, IR_F64, br_draft_axis(d, extents, axis));
        ir_inst *span = br_ir_binary(b, IR_SUB, high[i], low[i]);
        ir_inst *rise = br_ir_binary(b, IR_DIV, br_ir_binary(b, IR_MUL, span, position), extent);
        element[i] =
            br_ir_convert(b, type->scalars[i].memory, br_ir_binary(b, IR_ADD, low[i], rise));
    }
    br_draft_result(d, result, element);
}

br_status br_iterate(br_recording *recording, const ir_layout *type, const br_iterator *iterator,
                     int rank, const br_shape *shape, br_value **value) {
    br_blueprint blueprint = {build_iterator, "iterator", .type = type, .rank = rank,
                              .is_wide = br_is_wide(recording, shape)};
    br_slot slots[] = {
        {0}, {.constant = iterator->low}, {.constant = iterator->high}, {.constant = shape}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &blueprint, shape, slots));
    *value = slots[0].written;
    return BR_OK;
}
