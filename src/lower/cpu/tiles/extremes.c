/* extremes.c: minima and maxima that a loop folds. `next < so_far ? next : so_far` is one
 * instruction, and skips a NaN as MIN does. It is wrong only if it starts from a NaN, which it then
 * keeps, or if it passes over -0 for an earlier +0. Both show in the result. */
#include "lower/cpu/tiles/tiles.h"

typedef struct fold {
    const ir_inst *var;
    ir_op op;
    int sets, uses, uses_of_steps; /* of the variable's value, and of what is folded from it */
} fold;

static bool is_value_of(const ir_inst *inst, const ir_inst *var) {
    return inst->op == IR_GET && inst->ref == var;
}

static bool is_step(const ir_inst *inst, const ir_inst *var) {
    return (inst->op == IR_MIN || inst->op == IR_MAX) &&
           is_value_of(inst->args[0], var) != is_value_of(inst->args[1], var);
}

static void note(ir_inst *inst, void *data) {
    fold *f = data;
    for (int i = 0; i < inst->arg_count; i++) {
        f->uses += is_value_of(inst->args[i], f->var);
        f->uses_of_steps += is_step(inst->args[i], f->var);
    }
    if (inst->op != IR_SET || inst->ref != f->var)
        return;
    f->op = is_step(inst->args[0], f->var) ? inst->args[0]->op : IR_CONST;
    f->sets++;
}

ir_op br_extreme_of(const ir_loop *loop, const ir_inst *var) {
    fold f = {var, IR_CONST};
    if (ir_is_float(var->type))
        br_ir_visit(&loop->inst->body, note, &f);
    return f.sets == 1 && f.uses == 1 && f.uses_of_steps == 1 ? f.op : IR_CONST;
}

ir_inst *br_quick_extreme(br_lowering *l, ir_op op, ir_inst *so_far, ir_inst *next) {
    ir_inst *wins = op == IR_MIN ? op2(l, IR_LT, next, so_far) : op2(l, IR_LT, so_far, next);
    return choose(l, wins, next, so_far);
}

ir_inst *br_may_be_inexact(br_lowering *l, ir_op op, ir_inst *result) {
    ir_type bits = result->type == IR_F32 ? IR_U32 : IR_U64;
    ir_inst *losing_zero = br_ir_real(&l->b, result->type, op == IR_MIN ? 0.0 : -0.0);
    ir_inst *is_that =
        op2(l, IR_EQ, br_ir_bitcast(&l->b, bits, result), br_ir_bitcast(&l->b, bits, losing_zero));
    return op2(l, IR_OR, is_that, op2(l, IR_NE, result, result));
}
