/* check_numeral.c: the old dialect's integer literals.
 *
 * BrookGPU reads 1/4 as 0.25, and Brook+ reads i/4 as C does. To serve both, a "numeral" is an
 * integer expression that is computed from literals and truth values alone. It is checked as C
 * would have it, and is turned into floating arithmetic if it is then converted to a floating type,
 * tested, or compared with another. */
#include "front/builtins.h"
#include "front/check.h"
#include "ir/eval.h"

static bool has_numerals(const br_parser *p) {
    return br_in_old_dialect(p) && p->now.function && !p->now.needs_constant;
}

static double real_value(const ast_expr *constant) {
    if (constant->is_numeral)
        return constant->real;
    return ir_to_f64(br_convert_bits(IR_F64, constant->type->scalar, constant->bits));
}

void br_start_numeral(const br_parser *p, ast_expr *literal) {
    literal->real = real_value(literal);
    literal->is_numeral = has_numerals(p);
}

bool br_are_numerals(const br_parser *p, ast_expr *const *numbers, int count) {
    for (int i = 0; i < count; i++)
        if (!numbers[i]->is_numeral && numbers[i]->type->scalar != IR_BOOL)
            return false;
    return has_numerals(p);
}

void br_continue_numeral(ast_expr *result) {
    result->is_numeral = true;
    if (!result->is_constant)
        return;
    ast_expr *const *operands = result->operands;
    if (result->kind == EXPR_CONDITIONAL || result->kind == EXPR_CONVERT) {
        bool takes_second = result->kind == EXPR_CONDITIONAL && !operands[0]->bits;
        result->real = real_value(operands[result->count / 2 + takes_second]);
        return;
    }
    uint64_t x[3] = {0};
    for (int i = 0; i < result->count; i++)
        x[i] = ir_from_f64(real_value(operands[i]));
    ir_op op = result->kind == EXPR_BUILTIN ? result->builtin->op : result->op;
    result->real = ir_to_f64(br_ir_eval(op, IR_F64, x[0], x[1], x[2]));
}

/* A long sum is as deep as it is long, so this does not recurse. */
void br_make_real(br_parser *p, ast_expr *numeral, ir_type real) {
    expr_list waiting = {0};
    for (ast_expr *expr = numeral;; expr = waiting.items[--waiting.count]) {
        if (expr->is_constant)
            *expr = *br_constant(p, expr->at, real,
                                 br_convert_bits(real, IR_F64, ir_from_f64(expr->real)));
        expr->is_numeral = false;
        expr->type = br_number_type(real, expr->type->count);
        for (int i = expr->kind == EXPR_CONDITIONAL; i < expr->count; i++) {
            if (expr->operands[i]->is_numeral)
                BR_PUSH(p->arena, &waiting, expr->operands[i]);
            else
                expr->operands[i] = br_to_scalar_type(p, expr->operands[i], real);
        }
        if (waiting.count == 0)
            return;
    }
}
