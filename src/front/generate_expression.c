/* generate_expression.c: expressions, evaluated from left to right, but for block kernels'
 * assignments. */
#include "front/generate.h"

#include <string.h>

static ir_inst **new_value(generator *g, const ast_type *type) {
    return BR_NEW(g->arena, ir_inst *, type->scalars);
}

/* The last component stands for those that are missing. */
static ir_inst *component(const ast_expr *expr, ir_inst **value, int i) {
    return value[br_min(i, expr->type->count - 1)];
}

static bool is_place(const ast_expr *expr) {
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SWIZZLE)
        expr = expr->operands[0];
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_ELEMENT ||
           expr->kind == EXPR_DEREFERENCE;
}

static ir_inst **swizzled(generator *g, const ast_expr *swizzle, ir_inst **parts) {
    ir_inst **picked = new_value(g, swizzle->type);
    for (int i = 0; i < swizzle->type->count; i++)
        picked[i] = parts[swizzle->components[i]];
    return picked;
}

static place part_in_memory(generator *g, const ast_expr *expr, place whole) {
    if (expr->kind == EXPR_MEMBER) {
        whole.at.offset += expr->member->offset;
        return whole;
    }
    uint8_t *components = BR_NEW(g->arena, uint8_t, expr->type->count);
    for (int i = 0; i < expr->type->count; i++)
        components[i] =
            whole.components ? whole.components[expr->components[i]] : expr->components[i];
    whole.components = expr->type->count > 1 ? components : NULL;
    if (!whole.components)
        whole.at.offset += components[0] * expr->type->size;
    return whole;
}

static place gen_part(generator *g, const ast_expr *expr) {
    place whole = br_gen_place(g, expr->operands[0]);
    if (expr->kind == EXPR_ELEMENT)
        return br_gen_element(g, whole, br_gen_value(g, expr->operands[1])[0], expr->is_clamped);
    if (whole.at.base)
        return part_in_memory(g, expr, whole);
    whole.cells = expr->kind == EXPR_MEMBER ? whole.cells + expr->member->first_leaf
                                            : swizzled(g, expr, whole.cells);
    return whole;
}

place br_gen_place(generator *g, const ast_expr *expr) {
    if (!br_gen_step(g))
        return (place){.type = expr->type,
                       .cells = BR_NEW(g->arena, ir_inst *, expr->type->leaves)};
    if (!is_place(expr))
        return br_gen_temporary(g, expr->type, br_gen_value(g, expr));
    g->depth++;
    br_gen_locate(g, expr->at);
    place part = expr->kind == EXPR_VARIABLE      ? br_gen_symbol(g, expr->symbol)
                 : expr->kind == EXPR_DEREFERENCE ? br_gen_dereference(g, expr)
                                                  : gen_part(g, expr);
    br_gen_locate(g, expr->at);
    g->depth--;
    part.type = expr->type;
    part.at.is_volatile |= (expr->qualifiers & QUALIFIER_VOLATILE) != 0;
    return part;
}

static ir_inst **gen_aggregate(generator *g, const ast_expr *expr) {
    ir_inst **value = br_gen_zeros(g, expr->type);
    for (int i = 0; i < expr->count && !g->failed; i++) {
        ir_inst **part = br_gen_value(g, expr->operands[i]);
        for (int j = 0; j < expr->operands[i]->type->scalars; j++)
            value[expr->offsets[i] + j] = part[j];
    }
    return value;
}

/* In an update the right side is what follows the first operand: both factors, if it is fused. */
static void gen_right_side(generator *g, const ast_expr *assignment, early_value *early) {
    const ast_expr *value = assignment->operands[1];
    if (!assignment->is_update) {
        early[0] = (early_value){value, br_gen_value(g, value)};
        return;
    }
    while (value->kind == EXPR_CONVERT)
        value = value->operands[0];
    for (int i = 1; i < value->count; i++)
        early[i - 1] = (early_value){value->operands[i], br_gen_value(g, value->operands[i])};
}

static ir_inst **gen_assignment(generator *g, const ast_expr *expr) {
    early_value early[MOST_EARLY_VALUES] = {0};
    if (expr->is_value_first)
        gen_right_side(g, expr, early);
    place target = br_gen_place(g, expr->operands[0]);
    ir_inst **old = expr->is_update ? br_gen_load(g, target) : NULL;
    g->current = old; /* it is the first thing that the value evaluates */
    memcpy(g->early, early, sizeof early);
    ir_inst **value = br_gen_value(g, expr->operands[1]);
    memset(g->early, 0, sizeof early);
    br_gen_locate(g, expr->at);
    br_gen_store(g, target, 0, expr->type->scalars, value);
    return old && expr->gives_old ? old : value;
}

/* Operators. Each is given the value of its first operand. */

static ir_inst **widened(generator *g, const ast_expr *operand, ir_inst **value,
                         const ast_type *type) {
    if (type->kind != TYPE_VOID && type_is_pointer(type) != type_is_pointer(operand->type)) {
        ir_inst **same_bits = new_value(g, type);
        same_bits[0] = br_ir_bitcast(&g->b, type->scalar, value[0]);
        return same_bits;
    }
    if (type->kind != TYPE_NUMBER || operand->type == type)
        return value;
    ir_inst **wide = new_value(g, type);
    for (int i = 0; i < type->count; i++)
        wide[i] = operand->type->scalar == type->scalar
                      ? component(operand, value, i)
                      : br_ir_convert(&g->b, type->scalar, component(operand, value, i));
    return wide;
}

static ir_inst *gen_muladd(generator *g, const ast_expr *expr, ir_inst **x) {
    int product = expr->is_reversed ? 0 : 1, addend = expr->is_reversed ? 2 : 0;
    if (expr->op == IR_SUB) {
        int negated = expr->is_reversed ? addend : product;
        x[negated] = br_ir_unary(&g->b, IR_NEG, x[negated]);
    }
    return br_ir_ternary(&g->b, IR_MULADD, x[product], x[product + 1], x[addend]);
}

static ir_inst *gen_operation(generator *g, const ast_expr *expr, ir_inst **x) {
    switch (expr->kind) {
    case EXPR_UNARY: return br_ir_unary(&g->b, expr->op, x[0]);
    case EXPR_MULADD: return gen_muladd(g, expr, x);
    case EXPR_CONDITIONAL: return br_ir_ternary(&g->b, IR_SELECT, x[0], x[1], x[2]);
    default: return br_ir_binary(&g->b, expr->op, x[expr->is_reversed], x[!expr->is_reversed]);
    }
}

static ir_inst **gen_each_component(generator *g, const ast_expr *expr, ir_inst **first) {
    ir_inst **operands[3] = {first};
    for (int i = 1; i < expr->count; i++)
        operands[i] = br_gen_value(g, expr->operands[i]);
    br_gen_locate(g, expr->at);
    ir_inst **value = new_value(g, expr->type);
    for (int i = 0; i < expr->type->count; i++) {
        ir_inst *x[3] = {0};
        for (int j = 0; j < expr->count; j++)
            x[j] = component(expr->operands[j], operands[j], i);
        value[i] = gen_operation(g, expr, x);
    }
    return value;
}

static ir_inst **gen_logical(generator *g, const ast_expr *expr, ir_inst *first) {
    ir_inst *result = br_ir_var(&g->b, NULL, first);
    br_ir_if(&g->b, expr->op == IR_AND ? first : br_ir_unary(&g->b, IR_NOT, first));
    br_ir_set(&g->b, result, br_gen_value(g, expr->operands[1])[0]);
    br_ir_end(&g->b);
    return br_gen_load(g, (place){.type = expr->type, .cells = &result});
}

static ir_inst **gen_choice(generator *g, const ast_expr *expr, ir_inst *condition) {
    /* Nothing indexes the result, so it needs no arrays. */
    ir_inst **result = br_gen_zeros(g, expr->type);
    int count = expr->type->scalars;
    for (int i = 0; i < count; i++)
        result[i] = br_ir_var(&g->b, NULL, result[i]);
    ir_inst *branch = br_ir_if(&g->b, condition);
    for (int arm = 1; arm <= 2; arm++) {
        const ast_expr *operand = expr->operands[arm];
        ir_inst **value = widened(g, operand, br_gen_value(g, operand), expr->type);
        for (int i = 0; i < count; i++)
            br_ir_set(&g->b, result[i], value[i]);
        if (arm == 1)
            br_ir_else(&g->b, branch);
    }
    br_ir_end(&g->b);
    for (int i = 0; i < count; i++)
        result[i] = br_ir_get(&g->b, result[i]);
    return result;
}

static bool is_operator(const ast_expr *expr) {
    return expr->kind >= EXPR_CONVERT && expr->kind <= EXPR_CONDITIONAL && !expr->is_constant;
}

static ir_inst **gen_operator(generator *g, const ast_expr *expr, ir_inst **first) {
    br_gen_locate(g, expr->at);
    if (expr->kind == EXPR_CONVERT)
        return widened(g, expr->operands[0], first, expr->type);
    if (expr->kind == EXPR_COMMA)
        return br_gen_value(g, expr->operands[1]);
    if (expr->kind == EXPR_LOGICAL)
        return gen_logical(g, expr, first[0]);
    if (expr->kind == EXPR_CONDITIONAL && type_is_scalar(expr->operands[0]->type))
        return gen_choice(g, expr, first[0]);
    return gen_each_component(g, expr, first);
}

static ir_inst **gen_operand(generator *g, const ast_expr *expr) {
    br_gen_locate(g, expr->at);
    if (expr->is_constant) {
        ir_inst **value = new_value(g, expr->type);
        value[0] = br_ir_bits(&g->b, ir_value_type(expr->type->scalar), expr->bits);
        return value;
    }
    if (expr->type->kind == TYPE_GATHER) /* named, but not used */
        return new_value(g, expr->type);
    if (is_place(expr))
        return br_gen_load(g, br_gen_place(g, expr));
    switch (expr->kind) {
    case EXPR_CURRENT: return g->current;
    case EXPR_AGGREGATE: return gen_aggregate(g, expr);
    case EXPR_MEMBER: return br_gen_value(g, expr->operands[0]) + expr->member->first_scalar;
    case EXPR_SWIZZLE: return swizzled(g, expr, br_gen_value(g, expr->operands[0]));
    case EXPR_ASSIGN: return gen_assignment(g, expr);
    case EXPR_CALL: return br_gen_call(g, expr);
    case EXPR_BUILTIN: return br_gen_builtin(g, expr);
    default:
        return (expr->kind < EXPR_DEREFERENCE ? br_gen_stream_value : br_gen_block_value)(g, expr);
    }
}

/* a + b + c + ... leans left as deep as it is long, so first operands are followed in a loop. */
ir_inst **br_gen_value(generator *g, const ast_expr *expr) {
    if (!br_gen_step(g))
        return br_gen_zeros(g, expr->type);
    for (int i = 0; i < MOST_EARLY_VALUES; i++)
        if (g->early[i].expr == expr)
            return g->early[i].value;
    g->depth++;
    size_t base = g->chain.count;
    const ast_expr *first = expr;
    for (; is_operator(first); first = first->operands[0])
        BR_PUSH(g->arena, &g->chain, first);
    ir_inst **value = gen_operand(g, first);
    while (g->chain.count > base && br_gen_step(g))
        value = gen_operator(g, g->chain.items[--g->chain.count], value);
    g->chain.count = base;
    g->depth--;
    return g->failed ? br_gen_zeros(g, expr->type) : value;
}
