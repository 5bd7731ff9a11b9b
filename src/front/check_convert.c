/* check_convert.c: constants and conversions.
 *
 * An unsuffixed floating literal is a "flexible" double, and so is whatever is computed from such
 * literals and other constants alone. It settles on a type when it meets one. */
#include "front/check.h"
#include "ir/eval.h"

ast_expr *br_new_expr(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                      int count) {
    ast_expr *expr =
        br_arena_alloc(p->arena, 1, sizeof(ast_expr) + (size_t)count * sizeof(ast_expr *));
    expr->kind = kind;
    expr->at = at;
    expr->type = br_value_type(type);
    expr->count = count;
    return expr;
}

ast_expr *br_constant(br_parser *p, const br_token *at, ir_type scalar, uint64_t bits) {
    ast_expr *expr = br_new_expr(p, EXPR_CONSTANT, at, br_number_type(scalar, 1), 0);
    expr->is_constant = true;
    expr->bits = bits;
    return expr;
}

uint64_t br_convert_bits(ir_type to, ir_type from, uint64_t bits) {
    from = promoted(from);
    if (to == IR_BOOL)
        return br_ir_eval(IR_NE, from, bits, 0, 0);
    bits = br_ir_eval_convert(ir_value_type(to), from, bits);
    if (to == ir_value_type(to))
        return bits;
    if (ir_is_float(from)) {
        int64_t high = ((int64_t)1 << (8 * br_ir_type_size(to) - ir_is_signed(to))) - 1;
        int64_t low = ir_is_signed(to) ? -high - 1 : 0;
        bits = (uint64_t)br_min(br_max(ir_to_int(IR_I32, bits), low), high);
    }
    return br_ir_read_scalar(to, &bits);
}

int64_t br_integer_value(const ast_expr *constant) {
    ir_type scalar = promoted(constant->type->scalar);
    return scalar == IR_U64 && constant->bits > INT64_MAX ? INT64_MAX
                                                          : ir_to_int(scalar, constant->bits);
}

/* Returns the part that is not constant, or NULL. With NULL for `out` it only looks. */
static const ast_expr *flatten(const ast_expr *value, uint64_t *out) {
    const uint64_t *known = value->is_constant ? &value->bits : NULL;
    if (value->kind == EXPR_VARIABLE && value->symbol->is_const && value->symbol->data)
        known = value->symbol->data;
    if (known) {
        if (out)
            memcpy(out, known, (size_t)value->type->scalars * sizeof *out);
        return NULL;
    }
    if (value->kind == EXPR_CONVERT && type_is_vector(value->type)) {
        const ast_type *from = value->operands[0]->type;
        uint64_t parts[4] = {0};
        const ast_expr *culprit = flatten(value->operands[0], parts);
        for (int i = 0; out && i < value->type->count; i++)
            out[i] = br_convert_bits(value->type->scalar, from->scalar,
                                     parts[br_min(i, from->count - 1)]);
        return culprit;
    }
    if (value->kind != EXPR_AGGREGATE || is_bad(value))
        return value;
    if (out)
        memset(out, 0, (size_t)value->type->scalars * sizeof *out);
    const ast_expr *culprit = NULL;
    for (int i = 0; i < value->count && !culprit; i++)
        culprit = flatten(value->operands[i], out ? out + value->offsets[i] : NULL);
    return culprit;
}

const uint64_t *br_constant_data(br_parser *p, const ast_expr *value, const ast_expr **culprit) {
    const ast_expr *obstacle = flatten(value, NULL);
    if (culprit)
        *culprit = obstacle;
    if (obstacle)
        return NULL;
    p->constant_scalars += value->type->scalars;
    if (p->constant_scalars > MAX_CONSTANT_SCALARS) {
        br_reject(p, value->at, "constant data passes the limit of %d scalars in one file",
                  MAX_CONSTANT_SCALARS);
        return NULL;
    }
    uint64_t *data = BR_NEW(p->arena, uint64_t, value->type->scalars);
    flatten(value, data);
    return data;
}

/* The expression's own structure is dropped, so a product is no longer one. */
static void convert_constant(ast_expr *constant, ir_type scalar) {
    constant->bits = br_convert_bits(scalar, constant->type->scalar, constant->bits);
    constant->type = br_number_type(scalar, 1);
    constant->kind = EXPR_CONSTANT;
    constant->count = 0;
    constant->is_flexible = false;
}

static void settle_as(br_parser *p, ast_expr *expr, ir_type scalar) {
    expr_list waiting = {0};
    for (;; expr = waiting.items[--waiting.count]) {
        if (expr->is_constant)
            convert_constant(expr, scalar);
        expr->type = br_number_type(scalar, 1);
        expr->is_flexible = false;
        for (int i = 0; i < expr->count; i++)
            if (expr->operands[i]->is_flexible)
                BR_PUSH(p->arena, &waiting, expr->operands[i]);
        if (waiting.count == 0)
            return;
    }
}

ast_expr *br_settle(br_parser *p, ast_expr *expr) {
    if (expr->is_flexible)
        settle_as(p, expr, IR_F32);
    return expr;
}

static ast_expr *conversion(br_parser *p, ast_expr *operand, const ast_type *type) {
    if (operand->type == type)
        return operand;
    ast_expr *expr = br_new_expr(p, EXPR_CONVERT, operand->at, type, 1);
    expr->operands[0] = operand;
    return expr;
}

ast_expr *br_to_scalar_type(br_parser *p, ast_expr *number, ir_type scalar) {
    if (number->is_numeral && (ir_is_float(scalar) || scalar == IR_BOOL))
        br_make_real(p, number, scalar == IR_F64 ? IR_F64 : IR_F32);
    if (number->is_constant && (number->is_flexible || number->type->scalar != scalar))
        convert_constant(number, scalar);
    else if (number->is_flexible)
        settle_as(p, number, scalar == IR_F64 ? IR_F64 : IR_F32);
    return conversion(p, number, br_number_type(scalar, number->type->count));
}

static void hint_at_mismatch(br_parser *p, const ast_expr *expr, const ast_type *to) {
    const ast_type *from = expr->type;
    if (from->kind == TYPE_GATHER || type_is_pointer(from) || from->kind == TYPE_ARRAY)
        BR_HINT(p, "pick an element with an index, as in [i]");
    else if (p->is_cuda && from->kind == TYPE_NUMBER && type_is_vector(to))
        BR_HINT(p, "give each component to make_%s", to->name);
    else if (p->is_cuda && type_is_vector(from))
        BR_HINT(p, "pick a component, such as .x");
    else if (from->kind == TYPE_NUMBER && to->kind == TYPE_NUMBER && from->count > to->count)
        BR_HINT(p, "pick the components with a swizzle, such as .%.*s", to->count, "xyzw");
    else if (from->kind == TYPE_NUMBER && to->kind == TYPE_NUMBER)
        BR_HINT(p, "give the other components in a constructor: %s(...)", to->name);
    else if (from->kind == TYPE_STRUCT && from->count > 0)
        BR_HINT(p, "pick a member, such as .%s", from->members[0].name);
    else if (from->kind == TYPE_VOID && !p->now.is_block)
        BR_HINT(p, "a void kernel gives its results through its 'out' parameters");
}

ast_expr *br_convert(br_parser *p, ast_expr *expr, const ast_type *type) {
    const ast_type *from = expr->type;
    type = br_value_type(type);
    if (is_bad(expr) || type->kind == TYPE_ERROR)
        return br_bad_expr(p, expr->at);
    bool decays = from->kind == TYPE_ARRAY && p->now.is_block && from != type;
    if (type_is_pointer(type) || type_is_pointer(from) || decays)
        return br_convert_pointer(p, br_decay(p, expr), type, false);
    bool widths_fit = p->is_cuda
                          ? from->count == 1 && type->count == 1
                          : from->count == 1 || from->count == type->count || br_in_old_dialect(p);
    if (from->kind == TYPE_NUMBER && type->kind == TYPE_NUMBER && widths_fit)
        return conversion(p, br_to_scalar_type(p, expr, type->scalar), type);
    if (from == type)
        return expr;
    ast_expr *bad = br_reject(p, expr->at, "cannot convert '%s' to '%s'", from->name, type->name);
    hint_at_mismatch(p, expr, type);
    return bad;
}

common_type br_common_type(ast_expr *const *numbers, int count) {
    /* ir_type lists the numbers in the order of C's usual conversions. */
    ir_type firm = IR_I32;
    bool any_flexible = false, all_constant = true, all_yield = true;
    for (int i = 0; i < count; i++) {
        const ast_expr *number = numbers[i];
        if (!number->is_flexible)
            firm = (ir_type)br_max(firm, promoted(number->type->scalar));
        any_flexible |= number->is_flexible;
        all_constant &= number->is_constant;
        all_yield &= number->is_flexible || number->is_constant;
    }
    if (!any_flexible || firm == IR_F64)
        return (common_type){firm, false};
    if (firm == IR_F32 ? all_constant : all_yield)
        return (common_type){IR_F64, true};
    return (common_type){IR_F32, false};
}

ast_expr *br_to_common_type(br_parser *p, ast_expr *number, common_type common) {
    if (!common.is_flexible)
        return br_to_scalar_type(p, number, common.scalar);
    if (number->is_constant)
        br_to_scalar_type(p, number, IR_F64);
    number->is_flexible = true;
    return number;
}

int br_common_width(br_parser *p, const br_token *at, ast_expr *const *operands, int count) {
    for (int i = 0; i < count; i++)
        if (is_bad(operands[i]))
            return 0;
    const ast_type *chosen = br_number_type(IR_I32, 1);
    for (int i = 0; i < count; i++) {
        const ast_type *type = operands[i]->type;
        if (type->kind != TYPE_NUMBER || (p->is_cuda && type->count > 1)) {
            br_reject(p, at, "'%s' needs numbers, not '%s'", br_spelling(p, at), type->name);
            hint_at_mismatch(p, operands[i], chosen);
            return 0;
        }
        if (type->count > 1 && chosen->count > 1 && type->count != chosen->count &&
            !br_in_old_dialect(p)) {
            br_reject(p, at, "'%s' and '%s' have different widths", chosen->name, type->name);
            BR_HINT(p, "cut the wider one down with a swizzle, such as .%.*s",
                    (int)br_min(type->count, chosen->count), "xyzw");
            return 0;
        }
        if (type->count > 1 && (chosen->count == 1 || type->count < chosen->count))
            chosen = type;
    }
    return chosen->count;
}
