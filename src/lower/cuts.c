#include "lower/cuts.h"

static bool is_cyclic(const br_lowering *l, int wire, int axis) {
    return l->group->wires[wire].cyclic_axes >> axis & 1;
}

ir_inst *br_held_origin(br_lowering *l, int wire, int axis, ir_inst *place) {
    ir_inst *first = br_shape_scalar(l, BR_SCALAR_WIRE_FIRST, wire, axis);
    if (!is_cyclic(l, wire, axis))
        return first;
    ir_inst *turned = op2(l, IR_SUB, first, br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, axis));
    return choose(l, op2(l, IR_LT, place, first), turned, first);
}

ir_inst *br_held_coordinate(br_lowering *l, int wire, int axis, ir_inst *index) {
    if (!br_is_cut(l, wire, axis))
        return br_ir_clamp_index(&l->b, index,
                                 br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, axis));
    ir_inst *held = br_shape_scalar(l, BR_SCALAR_WIRE_HELD, wire, axis);
    if (is_cyclic(l, wire, axis)) {
        index =
            br_ir_clamp_index(&l->b, index, br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, axis));
        index = op2(l, IR_SUB, index, br_held_origin(l, wire, axis, index));
        return op2(l, IR_MIN, index, op_int(l, IR_SUB, held, 1));
    }
    ir_inst *first = br_held_origin(l, wire, axis, index);
    index = br_ir_clamp_index(&l->b, index, op2(l, IR_ADD, first, held));
    return op2(l, IR_SUB, op2(l, IR_MAX, index, first), first);
}
