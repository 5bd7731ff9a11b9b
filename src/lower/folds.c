/* folds.c: applying an operator in order: to partial results, and across lanes. */
#include "lower/folds.h"

#include <math.h>

br_partial br_empty_partial(br_lowering *l, const br_combiner *op, const char *name) {
    /* Counts can start from their zeros. */
    return (br_partial){br_cell_vars(l, op->type, name),
                        br_ir_var(&l->b, "exists", truth(l, !op->call))};
}

void br_prepend(br_lowering *l, const br_combiner *op, br_partial partial, br_element earlier) {
    ir_inst *exists = br_ir_if(&l->b, br_ir_get(&l->b, partial.exists));
    br_cells_set(l, partial.value, NULL,
                 br_operate(l, op, earlier, br_cells_get(l, partial.value, NULL)));
    br_ir_else(&l->b, exists);
    br_cells_set(l, partial.value, NULL, earlier);
    br_ir_end(&l->b);
    br_ir_set(&l->b, partial.exists, truth(l, true));
}

br_element br_followed_by(br_lowering *l, const br_combiner *op, br_partial partial,
                          br_element later) {
    br_cells result = br_cell_vars(l, op->type, "folded");
    br_cells_set(l, result, NULL, br_cells_get(l, partial.value, NULL));
    br_accumulate(l, op, result, NULL, br_ir_unary(&l->b, IR_NOT, br_ir_get(&l->b, partial.exists)),
                  later);
    return br_cells_get(l, result, NULL);
}

void br_accumulate(br_lowering *l, const br_combiner *op, br_cells total, ir_inst *index,
                   ir_inst *is_first, br_element later) {
    ir_inst *branch = br_ir_if(&l->b, is_first);
    br_cells_set(l, total, index, later);
    br_ir_else(&l->b, branch);
    br_cells_set(l, total, index, br_operate(l, op, br_cells_get(l, total, index), later));
    br_ir_end(&l->b);
}

static ir_inst *identity_of(br_lowering *l, ir_op op, ir_type type) {
    if (ir_is_float(type))
        return br_ir_real(&l->b, type, op == IR_ADD ? -0.0 : op == IR_MUL ? 1 : NAN);
    if (op == IR_MIN || op == IR_MAX) /* the conversion saturates */
        return br_ir_real(&l->b, type, op == IR_MIN ? INFINITY : -INFINITY);
    return br_ir_int(&l->b, type, op == IR_AND ? -1 : op == IR_MUL);
}

br_element br_identity(br_lowering *l, const br_combiner *op) {
    br_element value = BR_NEW(l->arena, ir_inst *, op->type->scalar_count);
    for (int i = 0; i < op->type->scalar_count; i++) {
        ir_op scalar_op = op->call->summary->scalar_ops[i];
        ir_type memory = op->type->scalars[i].memory;
        value[i] =
            memory != ir_value_type(memory) && (scalar_op == IR_MIN || scalar_op == IR_MAX)
                ? br_ir_convert(
                      &l->b, memory,
                      br_ir_real(&l->b, IR_F32, scalar_op == IR_MIN ? INFINITY : -INFINITY))
                : br_ir_convert(&l->b, memory, identity_of(l, scalar_op, ir_value_type(memory)));
    }
    return value;
}

br_element br_shuffle(br_lowering *l, const ir_layout *type, br_element value, ir_shuffle how,
                      ir_inst *operand) {
    ir_inst *all = br_ir_bits(&l->b, IR_U32, UINT32_MAX), *width = i32(l, BR_WARP);
    br_element moved = BR_NEW(l->arena, ir_inst *, type->scalar_count);
    for (int i = 0; i < type->scalar_count; i++) {
        ir_inst *sent =
            value[i]->type == IR_BOOL ? br_ir_convert(&l->b, IR_I32, value[i]) : value[i];
        ir_inst shuffle = {IR_SHUFFLE, sent->type, .arg_count = 4,
                           .args = {all, sent, operand, width}, .slot = (int)how};
        moved[i] = br_ir_convert(&l->b, value[i]->type, br_ir_emit(&l->b, &shuffle));
    }
    return moved;
}

void br_fold_lanes(br_lowering *l, const br_combiner *op, br_cells vars, int lanes, ir_inst *room) {
    ir_for level = br_ir_for(&l->b, "level", i32(l, 0), i32(l, log2_of(lanes)));
    ir_inst *distance = named("distance", op2(l, IR_SHL, i32(l, 1), level.index));
    br_element mine = br_cells_get(l, vars, NULL);
    br_element theirs = br_shuffle(l, op->type, mine, IR_FROM_ABOVE, distance);
    ir_inst *pair_bits = op_int(l, IR_SUB, op_int(l, IR_MUL, distance, 2), 1);
    ir_inst *leads = op_int(l, IR_EQ, op2(l, IR_AND, lane_id(l), pair_bits), 0);
    br_ir_if(&l->b, room ? op2(l, IR_AND, leads,
                               op2(l, IR_LT, br_ir_convert(&l->b, room->type, distance), room))
                         : leads);
    br_cells_set(l, vars, NULL, br_operate(l, op, mine, theirs));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, level, 1);
}

static void scan_step(br_lowering *l, const br_combiner *op, br_cells vars, ir_inst *distance,
                      ir_inst *valid) {
    br_element mine = br_cells_get(l, vars, NULL);
    br_element theirs = br_shuffle(l, op->type, mine, IR_FROM_BELOW, distance);
    ir_inst *has_partner = op2(l, IR_LE, distance, lane_id(l));
    br_ir_if(&l->b,
             valid ? op2(l, IR_AND, has_partner, op2(l, IR_LT, lane_id(l), valid)) : has_partner);
    br_cells_set(l, vars, NULL, br_operate(l, op, theirs, mine));
    br_ir_end(&l->b);
}

void br_scan_lanes(br_lowering *l, const br_combiner *op, br_cells vars, int lanes,
                   ir_inst *valid) {
    if (l->target->kind == BR_TARGET_CPU) { /* its shuffles are by constants */
        for (int distance = 1; distance < lanes; distance *= 2)
            scan_step(l, op, vars, i32(l, distance), valid);
        return;
    }
    ir_for level = br_ir_for(&l->b, "level", i32(l, 0), i32(l, log2_of(lanes)));
    scan_step(l, op, vars, named("distance", op2(l, IR_SHL, i32(l, 1), level.index)), valid);
    br_ir_end_for(&l->b, level, 1);
}
