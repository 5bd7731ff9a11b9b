/* flat_rows.c: a kernel over a flat matrix, which finds its row and column as i / n and i % n, as
 * one over a shape with rows of n. */
#include "ir/loops.h"

#include "ir/walk.h"

typedef enum role { OTHER, ROW, COLUMN } role;

typedef struct finder {
    const ir_loops *loops;
    const ir_inst *length;
    role *roles; /* by id */
} finder;

static bool is_flat_position(const ir_inst *value) {
    while (value->op == IR_CONVERT && ir_is_integer(value->type))
        value = value->args[0];
    return value->op == IR_ORDINAL || (value->op == IR_POSITION && value->slot == 0);
}

static bool is_row_start(const finder *f, const ir_inst *value) {
    for (int i = 0; i < 2 && value->op == IR_MUL; i++)
        if (f->roles[value->args[i]->id] == ROW && value->args[!i] == f->length)
            return true;
    return false;
}

static void find_role(ir_inst *inst, void *data) {
    finder *f = data;
    if (inst->arg_count != 2 || !ir_is_integer(inst->type) || !is_flat_position(inst->args[0]))
        return;
    const ir_inst *other = inst->args[1];
    bool divides = inst->op == IR_DIV || inst->op == IR_REM;
    if (divides && !f->length && f->loops->depends[other->id] == 0)
        f->length = other;
    if (divides && other == f->length)
        f->roles[inst->id] = inst->op == IR_DIV ? ROW : COLUMN;
    else if (inst->op == IR_SUB && is_row_start(f, other))
        f->roles[inst->id] = COLUMN;
}

static ir_inst *rewrite(ir_builder *b, const ir_inst *inst, void *data) {
    role own = ((const finder *)data)->roles[inst->id];
    if (own != OTHER)
        return br_ir_convert(b, inst->type, br_ir_leaf(b, IR_POSITION, IR_I64, own == ROW));
    if (inst->op == IR_POSITION)
        return inst->slot == 0 ? br_ir_leaf(b, IR_ORDINAL, IR_I64, 0) : br_ir_int(b, IR_I64, 0);
    return br_ir_emit(b, inst);
}

const ir_inst *br_ir_cut_into_rows(br_arena *arena, const ir_loops *loops, ir_function *function) {
    finder f = {loops, .roles = BR_NEW(arena, role, loops->function.id_count)};
    br_ir_visit(&loops->function.body, find_role, &f);
    *function = (ir_function){loops->function.name};
    ir_builder b = br_ir_builder(arena, function);
    if (f.length)
        br_ir_rewrite(&b, &loops->function, rewrite, &f);
    return f.length;
}
