/* check_pointer.c: the typing of pointers and references, which only block kernels have.
 * Comparisons and differences become operations on 64-bit integers here. */
#include "front/check.h"

static ast_expr *wrapped(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                         ast_expr *operand) {
    return br_with_operands(p, kind, at, type, (expr_list){.items = &operand, .count = 1});
}

/* The variable or dereference that the expression is a part of, or NULL. */
static const ast_expr *object_of(const ast_expr *expr) {
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_ELEMENT ||
           (expr->kind == EXPR_SWIZZLE && expr->type->count == 1))
        expr = expr->operands[0];
    bool is_variable = expr->kind == EXPR_VARIABLE && expr->symbol->kind != SYMBOL_ENUMERATOR;
    return is_variable || expr->kind == EXPR_DEREFERENCE ? expr : NULL;
}

static void count_escape(const ast_expr *expr, int change) {
    const ast_expr *object = object_of(expr);
    if (object && object->kind == EXPR_VARIABLE) {
        object->symbol->escapes += change;
        object->symbol->is_assigned |= !object->symbol->is_const;
    }
}

static ast_expr *address_as(br_parser *p, ast_expr *object, const ast_type *pointee) {
    count_escape(object, 1);
    return wrapped(p, EXPR_ADDRESS, object->at,
                   br_pointer_type(p->arena, pointee, object->qualifiers), object);
}

ast_expr *br_decay(br_parser *p, ast_expr *expr) {
    bool decays = p->now.is_block && expr->type->kind == TYPE_ARRAY;
    return decays ? address_as(p, expr, expr->type->element) : expr;
}

ast_expr *br_check_address(br_parser *p, const br_token *at, ast_expr *object) {
    if (is_bad(object))
        return object;
    if (!object_of(object))
        return br_reject(p, at, "this has no address, since it is not a variable or a part of one");
    return address_as(p, object, object->type);
}

ast_expr *br_check_dereference(br_parser *p, const br_token *at, ast_expr *pointer) {
    pointer = br_decay(p, pointer);
    if (is_bad(pointer))
        return pointer;
    if (!type_is_pointer(pointer->type)) {
        ast_expr *bad = br_reject(p, at, "'%s' needs a pointer, not '%s'", br_spelling(p, at),
                                  pointer->type->name);
        if (br_token_is(at, "->"))
            BR_HINT(p, "write '.' instead");
        return bad;
    }
    const ast_type *type = pointer->type->element;
    if (type->size == 0 && type->kind != TYPE_ARRAY && type->kind != TYPE_ERROR)
        return br_reject(p, at, "a '%s' points to nothing that can be read or written",
                         pointer->type->name);
    /* So the variable in `sincosf(x, &s, &c)` stays out of memory. */
    if (pointer->kind == EXPR_ADDRESS && pointer->operands[0]->type == type) {
        count_escape(pointer->operands[0], -1);
        return pointer->operands[0];
    }
    ast_expr *expr = wrapped(p, EXPR_DEREFERENCE, at, type, pointer);
    expr->qualifiers = (uint8_t)pointer->type->qualifiers;
    return expr;
}

ast_expr *br_reinterpret(br_parser *p, const br_token *at, ast_expr *object, const ast_type *type,
                         unsigned qualifiers) {
    ast_expr *pointer = wrapped(p, EXPR_CONVERT, at, br_pointer_type(p->arena, type, qualifiers),
                                address_as(p, object, object->type));
    return br_check_dereference(p, at, pointer);
}

ast_expr *br_bind_reference(br_parser *p, ast_expr *object, const ast_type *type) {
    if (is_bad(object) || type->kind == TYPE_ERROR)
        return br_bad_expr(p, object->at);
    if (object_of(object) && br_same_type(object->type, type->element))
        return br_convert(p, address_as(p, object, object->type), type);
    if (type->qualifiers & QUALIFIER_CONST)
        return wrapped(p, EXPR_ADDRESS, object->at, type, br_convert(p, object, type->element));
    return br_reject(p, object->at, "this reference needs a variable of type '%s'",
                     type->element->name);
}

/* Between pointers, and between a pointer and a ulong. */
static ast_expr *retyped(br_parser *p, ast_expr *expr, const ast_type *type) {
    ast_expr *same = wrapped(p, EXPR_CONVERT, expr->at, type, expr);
    same->is_constant = expr->is_constant;
    same->bits = expr->bits;
    return same;
}

static ast_expr *as_integer(br_parser *p, ast_expr *expr, ir_type scalar) {
    if (type_is_pointer(expr->type))
        expr = retyped(p, expr, br_number_type(IR_U64, 1));
    return br_to_scalar_type(p, expr, scalar);
}

ast_expr *br_null_pointer(br_parser *p, const br_token *at) {
    return retyped(p, br_constant(p, at, IR_U64, 0), br_pointer_type(p->arena, &br_void_type, 0));
}

ast_expr *br_pointer_truth(br_parser *p, ast_expr *expr) {
    expr = br_decay(p, expr);
    return type_is_pointer(expr->type) ? as_integer(p, expr, IR_BOOL) : expr;
}

static bool is_null(const ast_expr *expr) {
    return expr->is_constant && expr->bits == 0 && type_is_integer(expr->type);
}

/* Qualifiers are left aside. */
static bool similar(const ast_type *a, const ast_type *b) {
    return a == b || a->kind == TYPE_ERROR || b->kind == TYPE_ERROR ||
           (a->kind == b->kind && a->element && a->count == b->count &&
            similar(a->element, b->element));
}

static bool compatible(const ast_type *a, const ast_type *b) {
    return type_is_pointer(a) && type_is_pointer(b) &&
           (similar(a, b) || a->element->kind == TYPE_VOID || b->element->kind == TYPE_VOID);
}

bool br_fits_pointer(const ast_expr *expr, const ast_type *type) {
    return is_null(expr) ||
           (compatible(expr->type, type) && !(expr->type->qualifiers & ~type->qualifiers));
}

const ast_type *br_common_pointer(br_parser *p, const ast_expr *a, const ast_expr *b) {
    if (is_null(a) || is_null(b)) {
        const ast_type *other = is_null(a) ? b->type : a->type;
        return type_is_pointer(other) ? other : NULL;
    }
    if (!compatible(a->type, b->type))
        return NULL;
    bool takes_second = a->is_constant || (b->type->element->kind == TYPE_VOID && !b->is_constant);
    return br_pointer_type(p->arena, (takes_second ? b : a)->type->element,
                           a->type->qualifiers | b->type->qualifiers);
}

ast_expr *br_convert_pointer(br_parser *p, ast_expr *expr, const ast_type *type, bool is_cast) {
    const ast_type *from = expr->type;
    if (is_bad(expr) || type->kind == TYPE_ERROR)
        return br_bad_expr(p, expr->at);
    if (type_is_integer(type) && (is_cast || type->scalar == IR_BOOL))
        return as_integer(p, expr, type->scalar);
    bool can_cast = type_is_pointer(type) && (type_is_pointer(from) || type_is_integer(from));
    if (can_cast && (is_cast || br_fits_pointer(expr, type)))
        return retyped(p, type_is_pointer(from) ? expr : as_integer(p, expr, IR_U64), type);
    ast_expr *bad = br_reject(p, expr->at, "cannot convert '%s' to '%s'", from->name, type->name);
    if (compatible(from, type))
        BR_HINT(p, "that would drop '%s'",
                from->qualifiers & ~type->qualifiers & QUALIFIER_CONST ? "const" : "volatile");
    else if (type_is_pointer(type) && type->element == from)
        BR_HINT(p, "take its address with '&'");
    else if (type_is_pointer(from) && !type_is_pointer(type))
        BR_HINT(p, "pick an element with an index, as in [i]");
    return bad;
}

static bool check_stride(br_parser *p, const br_token *at, const ast_type *pointer) {
    if (pointer->element->size == 0 && pointer->element->kind != TYPE_ERROR) {
        br_reject(p, at, "a '%s' has no elements to count", pointer->name);
        BR_HINT(p, "cast it to 'char *' to count bytes");
    }
    return pointer->element->size > 0;
}

static ast_expr *check_offset(br_parser *p, const br_token *at, ir_op op, ast_expr *pointer,
                              ast_expr *index) {
    if (!check_stride(p, at, pointer->type))
        return br_bad_expr(p, at);
    ast_expr *operands[] = {pointer, br_to_scalar_type(p, index, promoted(index->type->scalar))};
    ast_expr *expr = br_with_operands(p, EXPR_OFFSET, at, pointer->type,
                                      (expr_list){.items = operands, .count = 2});
    expr->op = op;
    return expr;
}

static ast_expr *check_difference(br_parser *p, const br_token *at, ast_expr *left,
                                  ast_expr *right) {
    if (!check_stride(p, at, left->type))
        return br_bad_expr(p, at);
    int size = left->type->element->size;
    bool shifts = (size & (size - 1)) == 0;
    ast_expr *operands[] = {
        br_check_binary(p, at, as_integer(p, left, IR_I64), as_integer(p, right, IR_I64)),
        br_constant(p, at, IR_I64, (uint64_t)(shifts ? __builtin_ctz((unsigned)size) : size))};
    ast_expr *expr = br_with_operands(p, EXPR_BINARY, at, operands[1]->type,
                                      (expr_list){.items = operands, .count = 2});
    expr->op = shifts ? IR_SHR : IR_DIV;
    return expr;
}

ast_expr *br_check_pointer_operator(br_parser *p, const br_token *at, ir_op op, ast_expr *left,
                                    ast_expr *right) {
    if (is_bad(left) || is_bad(right))
        return br_bad_expr(p, at);
    if ((op == IR_ADD || op == IR_SUB) && type_is_integer(right->type))
        return check_offset(p, at, op, left, right);
    if (op == IR_ADD && type_is_integer(left->type))
        return check_offset(p, at, op, right, left);
    if (op == IR_SUB && similar(left->type, right->type))
        return check_difference(p, at, left, right);
    if (br_ir_ops[op].kind == IR_CLASS_COMPARE && br_common_pointer(p, left, right))
        return br_check_binary(p, at, as_integer(p, left, IR_U64), as_integer(p, right, IR_U64));
    return br_reject(p, at, "'%s' cannot combine '%s' and '%s'", br_spelling(p, at),
                     left->type->name, right->type->name);
}
