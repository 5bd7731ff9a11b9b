/* check_operator.c: the types of C's operators, on scalars and for each component of vectors. */
#include "front/builtins.h"
#include "front/check.h"
#include "ir/eval.h"

static ast_expr *operation(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                           ast_expr *x, ast_expr *y, ast_expr *z) {
    int count = z ? 3 : y ? 2 : 1;
    ast_expr *const operands[] = {x, y, z};
    ast_expr *expr = br_new_expr(p, kind, at, type, count);
    expr->is_constant = true;
    for (int i = 0; i < count; i++) {
        expr->operands[i] = operands[i];
        expr->is_constant &= operands[i]->is_constant;
    }
    return expr;
}

static ast_expr *reject_floats(br_parser *p, const br_token *at, ast_expr *operand) {
    ast_expr *bad = br_reject(p, at, "'%s' needs integers, not '%s'", br_spelling(p, at),
                              br_settle(p, operand)->type->name);
    if (at->text[0] == '%')
        BR_HINT(p, "use fmod(x, y) for a floating remainder");
    else if (at->text[0] == '^')
        BR_HINT(p, "use pow(x, y) for a power");
    else
        BR_HINT(p, "convert it with a cast, or take its bits with %s",
                p->now.is_block ? "__float_as_int" : "as_int or as_long");
    return bad;
}

ast_expr *br_check_unary(br_parser *p, const br_token *at, ast_expr *operand) {
    char sign = at->text[0];
    operand = sign == '!' ? br_pointer_truth(p, operand) : operand;
    int width = br_common_width(p, at, &operand, 1);
    if (!width)
        return br_bad_expr(p, at);
    if (sign == '~' && ir_is_float(operand->type->scalar))
        return reject_floats(p, at, operand);
    common_type common = sign == '!' ? (common_type){IR_BOOL, false} : br_common_type(&operand, 1);
    bool is_numeral = (sign == '+' || sign == '-') && br_are_numerals(p, &operand, 1);
    operand = br_to_common_type(p, operand, common);
    ast_expr *expr = operation(p, sign == '+' ? EXPR_CONVERT : EXPR_UNARY, at, operand->type,
                               operand, NULL, NULL);
    expr->op = sign == '-' ? IR_NEG : IR_NOT;
    expr->is_flexible = common.is_flexible;
    if (expr->is_constant)
        expr->bits =
            sign == '+' ? operand->bits : br_ir_eval(expr->op, common.scalar, operand->bits, 0, 0);
    if (is_numeral)
        br_continue_numeral(expr);
    return expr;
}

static ir_op binary_op(const br_token *at) {
    bool is_doubled = at->length > 1 && at->text[1] == at->text[0];
    switch (at->text[0]) {
    case '+': return IR_ADD;
    case '-': return IR_SUB;
    case '*': return IR_MUL;
    case '/': return IR_DIV;
    case '%': return IR_REM;
    case '&': return IR_AND;
    case '|': return IR_OR;
    case '^': return IR_XOR;
    case '=': return IR_EQ;
    case '!': return IR_NE;
    default:
        if (is_doubled)
            return at->text[0] == '<' ? IR_SHL : IR_SHR;
        return at->length == 1 ? IR_LT : IR_LE;
    }
}

static bool is_product(const ast_expr *expr) {
    return expr->kind == EXPR_BINARY && expr->op == IR_MUL;
}

/* x + a*b, a*b + x and the same with minus are fused; of two products, the left. A product that
 * was converted, or rounded as a constant expression, is no longer one. */
static ast_expr *fused(br_parser *p, const ast_expr *sum) {
    ast_expr *left = sum->operands[0], *right = sum->operands[1];
    if (!is_product(left) && !is_product(right))
        return NULL;
    ast_expr *expr = is_product(left) ? operation(p, EXPR_MULADD, sum->at, sum->type,
                                                  left->operands[0], left->operands[1], right)
                                      : operation(p, EXPR_MULADD, sum->at, sum->type, left,
                                                  right->operands[0], right->operands[1]);
    expr->op = sum->op;
    expr->is_reversed = is_product(left);
    expr->is_flexible = sum->is_flexible;
    expr->is_constant = false;
    return expr;
}

ast_expr *br_check_binary(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right) {
    left = br_decay(p, left);
    right = br_decay(p, right);
    if (type_is_pointer(left->type) || type_is_pointer(right->type))
        return br_check_pointer_operator(p, at, binary_op(at), left, right);
    ast_expr *const operands[] = {left, right};
    int width = br_common_width(p, at, operands, 2);
    if (!width)
        return br_bad_expr(p, at);
    ir_op op = binary_op(at);
    bool takes_floats = br_ir_ops[op].accepts >> IR_F32 & 1;
    for (int i = 0; i < 2; i++)
        if (ir_is_float(operands[i]->type->scalar) && !takes_floats)
            return reject_floats(p, at, operands[i]);

    bool compares = br_ir_ops[op].kind == IR_CLASS_COMPARE;
    common_type common = br_common_type(operands, op == IR_SHL || op == IR_SHR ? 1 : 2);
    bool has_numerals = takes_floats && br_are_numerals(p, operands, 2);
    if (compares && (common.is_flexible || has_numerals))
        common = (common_type){left->is_constant && right->is_constant ? IR_F64 : IR_F32, false};
    left = br_to_common_type(p, left, common);
    right = br_to_common_type(p, right, common);
    const ast_type *type = br_number_type(compares ? IR_BOOL : common.scalar, width);
    ast_expr *expr = operation(p, EXPR_BINARY, at, type, left, right, NULL);
    expr->op = op;
    expr->is_flexible = common.is_flexible;
    expr->is_reversed = compares && at->text[0] == '>';
    if (expr->is_constant)
        expr->bits = br_ir_eval(op, common.scalar, expr->operands[expr->is_reversed]->bits,
                                expr->operands[!expr->is_reversed]->bits, 0);
    if (has_numerals && !compares)
        br_continue_numeral(expr);

    /* Where C needs a constant, the kernel must get the value that the host gets. */
    bool may_fuse = (op == IR_ADD || op == IR_SUB) && ir_is_float(common.scalar);
    ast_expr *muladd = may_fuse && !p->now.needs_constant ? fused(p, expr) : NULL;
    return muladd ? muladd : expr;
}

ast_expr *br_check_logical(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right) {
    left = br_pointer_truth(p, left);
    right = br_pointer_truth(p, right);
    int width = br_common_width(p, at, (ast_expr *[]){left, right}, 2);
    if (!width)
        return br_bad_expr(p, at);
    left = br_to_scalar_type(p, left, IR_BOOL);
    right = br_to_scalar_type(p, right, IR_BOOL);
    bool short_circuits = width == 1 && !br_in_old_dialect(p);
    ast_expr *expr = operation(p, short_circuits ? EXPR_LOGICAL : EXPR_BINARY, at,
                               br_number_type(IR_BOOL, width), left, right, NULL);
    expr->op = binary_op(at);
    expr->bits = br_ir_eval(expr->op, IR_BOOL, left->bits, right->bits, 0);
    return expr;
}

/* A gather or an array may only be indexed or handed to a helper. */
static bool is_value(br_parser *p, const ast_expr *expr) {
    if (expr->type->kind == TYPE_GATHER || expr->type->kind == TYPE_ARRAY) {
        br_reject(p, expr->at, "a whole '%s' cannot be used here", expr->type->name);
        BR_HINT(p, "pick an element with an index, as in [i]");
        return false;
    }
    return !is_bad(expr);
}

ast_expr *br_check_comma(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right) {
    left = br_decay(p, left);
    right = br_decay(p, right);
    if (is_bad(left) || !is_value(p, right))
        return br_bad_expr(p, at);
    ast_expr *expr = operation(p, EXPR_COMMA, at, right->type, br_settle(p, left), right, NULL);
    expr->is_constant = false;
    expr->is_flexible = right->is_flexible;
    return expr;
}

ast_expr *br_check_condition(br_parser *p, ast_expr *condition) {
    condition = br_pointer_truth(p, condition);
    if (is_bad(condition))
        return condition;
    if (type_is_scalar(condition->type))
        return br_to_scalar_type(p, condition, IR_BOOL);
    if (type_is_vector(condition->type) && br_in_old_dialect(p))
        return br_check_builtin(p, condition->at, br_find_builtin("any", &(bool){false}), false,
                                (expr_list){.items = &condition, .count = 1});
    ast_expr *bad = br_reject(p, condition->at, "a condition must be a scalar, not '%s'",
                              condition->type->name);
    if (type_is_vector(condition->type) && !p->is_cuda)
        BR_HINT(p, "combine the components with any() or all()");
    return bad;
}

/* `?:` on what is chosen as a whole: structs, pointers, and CUDA's vectors. */
static ast_expr *check_choice(br_parser *p, const br_token *at, ast_expr *condition, ast_expr *then,
                              ast_expr *otherwise) {
    const ast_type *type =
        then->type == otherwise->type ? then->type : br_common_pointer(p, then, otherwise);
    if (!type)
        return br_reject(p, at, "the results of '?:' differ: '%s' and '%s'", then->type->name,
                         otherwise->type->name);
    condition = br_check_condition(p, condition);
    if (is_bad(condition))
        return condition;
    ast_expr *expr = operation(p, EXPR_CONDITIONAL, at, type, condition, br_convert(p, then, type),
                               br_convert(p, otherwise, type));
    expr->bits = condition->bits ? then->bits : otherwise->bits;
    return expr;
}

ast_expr *br_check_conditional(br_parser *p, const br_token *at, ast_expr *condition,
                               ast_expr *then, ast_expr *otherwise) {
    condition = br_pointer_truth(p, condition);
    then = br_decay(p, then);
    otherwise = br_decay(p, otherwise);
    if (is_bad(condition) || !is_value(p, then) || !is_value(p, otherwise))
        return br_bad_expr(p, at);
    if (then->type->kind != TYPE_NUMBER || otherwise->type->kind != TYPE_NUMBER ||
        (p->is_cuda && type_is_vector(then->type)))
        return check_choice(p, at, condition, then, otherwise);
    int width = br_common_width(p, at, (ast_expr *[]){condition, then, otherwise}, 3);
    if (!width)
        return br_bad_expr(p, at);
    common_type common = br_common_type((ast_expr *[]){then, otherwise}, 2);
    if (common.is_flexible && width > 1)
        common = (common_type){IR_F32, false};
    if (then->type->scalar == IR_BOOL && otherwise->type->scalar == IR_BOOL)
        common.scalar = IR_BOOL;
    bool is_numeral =
        common.scalar != IR_BOOL && br_are_numerals(p, (ast_expr *[]){then, otherwise}, 2);
    condition = br_to_scalar_type(p, condition, IR_BOOL);
    then = br_to_common_type(p, then, common);
    otherwise = br_to_common_type(p, otherwise, common);
    ast_expr *expr = operation(p, EXPR_CONDITIONAL, at, br_number_type(common.scalar, width),
                               condition, then, otherwise);
    expr->is_flexible = common.is_flexible;
    expr->bits = condition->bits ? then->bits : otherwise->bits;
    if (is_numeral)
        br_continue_numeral(expr);
    return expr;
}

ast_expr *br_check_assignment(br_parser *p, const br_token *at, ast_expr *target, ast_expr *value) {
    bool is_update = at->length > 1;
    ast_expr *scattered = is_bad(target) ? NULL : br_scattered_element(target);
    if (scattered)
        scattered->is_target = !is_update;
    if (!br_check_target(p, target))
        return br_bad_expr(p, at);
    if (is_update && type_is_pointer(br_decay(p, value)->type))
        return br_reject(p, at, "'%s' needs a number on its right, not '%s'", br_spelling(p, at),
                         value->type->name);
    if (is_update)
        value = br_check_binary(p, at, br_new_expr(p, EXPR_CURRENT, at, target->type, 0), value);
    value = br_convert(p, value, target->type);
    if (is_bad(value))
        return value;
    ast_expr *expr =
        operation(p, scattered ? EXPR_SCATTER : EXPR_ASSIGN, at, target->type, target, value, NULL);
    expr->is_update = is_update;
    expr->is_value_first = p->now.is_block;
    return expr;
}

ast_expr *br_check_increment(br_parser *p, const br_token *at, ast_expr *target, bool gives_old) {
    ast_expr *expr = br_check_assignment(p, at, target, br_constant(p, at, IR_I32, 1));
    expr->gives_old = gives_old;
    return expr;
}

ast_expr *br_check_cast(br_parser *p, const br_token *at, const ast_type *type, ast_expr *operand) {
    if (type_is_vector(type) && operand->kind == EXPR_COMMA) {
        ast_expr *bad = br_reject(p, at, "this cast would keep only the last value in the list");
        BR_HINT(p, "a constructor has no parentheses around its type: %s(...)", type->name);
        return bad;
    }
    if (type->kind == TYPE_ARRAY)
        return br_reject(p, at, "cannot cast to the array type '%s'", type->name);
    operand = br_decay(p, operand);
    if (type->kind == TYPE_VOID)
        operand = br_settle(p, operand);
    else if (type_is_pointer(type) || type_is_pointer(operand->type))
        operand = br_convert_pointer(p, operand, type, true);
    else
        operand = br_convert(p, operand, type);
    if (is_bad(operand))
        return operand;
    /* Even a cast that changes nothing ends a product, and is not a variable. */
    ast_expr *expr = operation(p, EXPR_CONVERT, at, type, operand, NULL, NULL);
    expr->is_constant &= type->kind != TYPE_VOID;
    expr->bits = operand->bits;
    return expr;
}
