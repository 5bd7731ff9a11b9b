/* generate_block.c: the expressions that only block kernels have. */
#include "front/generate.h"

#include <assert.h>

static ir_inst *gen_atomic(generator *g, const ast_expr *call) {
    address at = br_gen_address(g, call->operands[0]);
    ir_inst *values[2] = {0}; /* the IR has the expected value last, and CUDA has it first */
    for (int i = 1; i < call->count; i++)
        values[call->count - 1 - i] = br_gen_value(g, call->operands[i])[0];
    br_gen_locate(g, call->at);
    if (call->op == IR_SUB)
        values[0] = br_ir_unary(&g->b, IR_NEG, values[0]);
    ir_inst *atomic = br_gen_access(g, IR_ATOMIC, at, (scalar_site){.type = call->type->scalar},
                                    values, call->count - 1);
    atomic->access.atomic = call->atomic;
    return atomic;
}

/* As in CUDA, the result is the number of values. */
static ir_inst *gen_print(generator *g, const ast_expr *call) {
    ir_inst **values = BR_NEW(g->arena, ir_inst *, call->count);
    for (int i = 0; i < call->count; i++)
        values[i] = br_gen_value(g, call->operands[i])[0];
    br_gen_locate(g, call->at);
    for (int i = 0; i < call->count; i++)
        br_ir_emit(&g->b, &(ir_inst){.op = IR_PRINT_ARG, .arg_count = 1, .args = {values[i]}});
    br_ir_emit(&g->b, &(ir_inst){.op = IR_PRINT, .format = call->format});
    return br_ir_int(&g->b, IR_I32, call->count);
}

static ir_inst *gen_fill(generator *g, const ast_expr *call) {
    static const ir_type units[] = {[1] = IR_U8, [2] = IR_U16, [4] = IR_U32, [8] = IR_U64};
    int step = (int)call->bits;
    scalar_site unit = {.type = units[step]};
    bool copies = type_is_pointer(call->operands[1]->type);
    address to = br_gen_address(g, call->operands[0]);
    address from = copies ? br_gen_address(g, call->operands[1]) : to;
    ir_inst *value = copies ? NULL : br_gen_value(g, call->operands[1])[0];
    ir_inst *size = br_gen_value(g, call->operands[2])[0];
    br_gen_locate(g, call->at);
    if (value) /* the byte, in each byte of a unit */
        value = br_ir_with_int(&g->b, IR_MUL, br_ir_convert(&g->b, IR_U64, value),
                               (int64_t)(UINT64_MAX / UINT8_MAX));
    ir_inst *count = br_ir_with_int(&g->b, IR_SHR, size, __builtin_ctz((unsigned)step));
    place counter = br_gen_variable(g, "unit", br_number_type(IR_U64, 1), NULL);
    ir_inst *loop = br_ir_loop(&g->b);
    ir_inst *index = br_gen_load(g, counter)[0];
    br_ir_break_if(&g->b, br_ir_binary(&g->b, IR_EQ, index, count), loop);
    if (copies)
        value = br_gen_access(g, IR_LOAD, br_gen_indexed(g, from, index, step), unit, NULL, 0);
    br_gen_access(g, IR_STORE, br_gen_indexed(g, to, index, step), unit, &value, 1);
    br_gen_store(g, counter, 0, 1, (ir_inst *[]){br_ir_with_int(&g->b, IR_ADD, index, 1)});
    br_ir_end(&g->b);
    return br_gen_pointer(g, to);
}

static const scalar_site count_site = {.type = IR_I32};

static void gen_barrier(generator *g) {
    br_ir_leaf(&g->b, IR_BARRIER, IR_VOID, 0);
}

/* It is cleared as the kernel starts, since later the first thread may have returned. */
static ir_inst *new_barrier_count(generator *g) {
    ir_inst *count = br_gen_shared(g, "barrier_count", br_number_type(IR_I32, 1));
    ir_list *list = g->b.list;
    g->b.list = &g->prologue;
    ir_inst *any_axis = br_ir_leaf(&g->b, IR_GRID, IR_U32, IR_THREAD_IDX);
    for (int axis = 1; axis < 3; axis++)
        any_axis = br_ir_binary(&g->b, IR_OR, any_axis,
                                br_ir_leaf(&g->b, IR_GRID, IR_U32, IR_THREAD_IDX + axis));
    br_ir_if(&g->b, br_ir_with_int(&g->b, IR_EQ, any_axis, 0));
    br_gen_access(g, IR_STORE, (address){.base = count}, count_site,
                  (ir_inst *[]){br_ir_int(&g->b, IR_I32, 0)}, 1);
    br_ir_end(&g->b);
    gen_barrier(g);
    g->b.list = list;
    return count;
}

/* A shared count only ever grows, and each thread sees how much it grew between two barriers. All
 * are true when none is counted as false. */
static ir_inst *gen_barrier_count(generator *g, const ast_expr *call) {
    ir_inst *predicate = br_gen_value(g, call->operands[0])[0];
    br_gen_locate(g, call->at);
    if (!g->barrier_count)
        g->barrier_count = new_barrier_count(g);
    address at = {.base = g->barrier_count};
    ir_op test = call->op == IR_AND ? IR_EQ : IR_NE;
    ir_inst *before = br_gen_access(g, IR_LOAD, at, count_site, NULL, 0);
    gen_barrier(g);
    ir_inst *counts = br_ir_with_int(&g->b, test, predicate, 0);
    br_gen_access(g, IR_ATOMIC, at, count_site, &counts, 1)->access.atomic = IR_ATOMIC_ADD;
    gen_barrier(g);
    ir_inst *count =
        br_ir_binary(&g->b, IR_SUB, br_gen_access(g, IR_LOAD, at, count_site, NULL, 0), before);
    return call->op == IR_ADD ? count
                              : br_ir_convert(&g->b, IR_I32, br_ir_with_int(&g->b, test, count, 0));
}

ir_inst **br_gen_block_value(generator *g, const ast_expr *expr) {
    ir_inst **value = BR_NEW(g->arena, ir_inst *, expr->type->scalars);
    switch (expr->kind) {
    case EXPR_GRID:
        for (int axis = 0; axis < 3; axis++)
            value[axis] = br_ir_leaf(&g->b, IR_GRID, IR_U32, (int)expr->grid + axis);
        break;
    case EXPR_ATOMIC: value[0] = gen_atomic(g, expr); break;
    case EXPR_FILL: value[0] = gen_fill(g, expr); break;
    case EXPR_PRINT: value[0] = gen_print(g, expr); break;
    case EXPR_BARRIER_COUNT: value[0] = gen_barrier_count(g, expr); break;
    default:
        assert(expr->kind == EXPR_ADDRESS || expr->kind == EXPR_OFFSET);
        value[0] = br_gen_pointer(g, br_gen_address(g, expr));
    }
    return value;
}
