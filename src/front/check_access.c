/* check_access.c: variables, members, swizzles, elements and gathers, and what may be written. */
#include "base/text.h"
#include "front/check.h"

#include <string.h>

ast_expr *br_reject_block_feature(br_parser *p, const br_token *at) {
    ast_expr *bad = br_reject(p, at, "'%s' is for block kernels, and a stream kernel cannot use it",
                              br_spelling(p, at));
    BR_HINT(p, "stream kernels use only their parameters, 'const' data and 'kernel' helpers");
    return bad;
}

ast_expr *br_reject_stream_pointer(br_parser *p, const br_token *at, const ast_type *type) {
    return br_reject(p, at, "streams and stream kernels cannot have pointers, as '%s' does",
                     type->name);
}

const ast_type *br_reject_fixed(br_parser *p, const br_token *at, const ast_type *type,
                                const char *where) {
    br_reject(p, at, "%s cannot have the type '%s'", where, type->name);
    BR_HINT(p,
            "the fixed types are for the parameters of stream kernels; use float, uchar or ushort");
    return &br_error_type;
}

ast_expr *br_check_symbol(br_parser *p, const br_token *at, ast_symbol *symbol) {
    symbol->is_used = true;
    if (symbol->type->kind == TYPE_ERROR)
        return br_bad_expr(p, at);
    if (!p->now.is_block && symbol->storage != STORAGE_LOCAL &&
        symbol != br_find_local(p, br_name_of(p, at), false))
        return br_reject_block_feature(p, at);
    if (!p->now.is_block && p->now.function && symbol->type->has_pointer)
        return br_reject_stream_pointer(p, at, symbol->type);
    ast_expr *expr = br_new_expr(p, EXPR_VARIABLE, at, symbol->type, 0);
    expr->symbol = symbol;
    expr->qualifiers = br_symbol_qualifiers(symbol);
    if (symbol->is_reference)
        return br_check_dereference(p, at, expr);
    /* In a kernel a floating constant with a name is an operand like any other of its type. */
    bool is_known = symbol->data && (symbol->is_const || symbol->kind == SYMBOL_ENUMERATOR);
    if (is_known && type_is_scalar(symbol->type) &&
        (p->now.needs_constant || !ir_is_float(symbol->type->scalar))) {
        expr->is_constant = true;
        expr->bits = symbol->data[0];
    }
    return expr;
}

/* The scalars of a part of `const` data, or NULL. */
static const uint64_t *data_of(const ast_expr *expr) {
    if (expr->kind == EXPR_VARIABLE)
        return expr->symbol->is_const ? expr->symbol->data : NULL;
    int64_t first = -1;
    if (expr->kind == EXPR_MEMBER) {
        first = expr->member->first_scalar;
    } else if (expr->kind == EXPR_SWIZZLE && expr->type->count == 1) {
        first = expr->components[0];
    } else if (expr->kind == EXPR_ELEMENT && expr->operands[1]->is_constant &&
               !ir_is_float(expr->operands[1]->type->scalar)) {
        int64_t index =
            br_min(br_integer_value(expr->operands[1]), expr->operands[0]->type->count - 1);
        first = br_max(index, 0) * expr->type->scalars;
    }
    const uint64_t *whole = first >= 0 ? data_of(expr->operands[0]) : NULL;
    return whole ? whole + first : NULL;
}

/* Where a constant is needed, a scalar of `const` data is one. */
static ast_expr *folded(const br_parser *p, ast_expr *part) {
    const uint64_t *data =
        p->now.needs_constant && type_is_scalar(part->type) ? data_of(part) : NULL;
    part->is_constant = data != NULL;
    part->bits = data ? *data : 0;
    return part;
}

static void hint_at_members(br_parser *p, const ast_type *type) {
    enum { MOST_LISTED = 8 };
    br_text list = {.arena = p->arena};
    for (int i = 0; i < type->count && i <= MOST_LISTED; i++)
        br_text_printf(&list, "%s%s", i ? ", " : "",
                       i < MOST_LISTED ? type->members[i].name : "...");
    BR_HINT(p, "it has %s", br_text_string(&list));
}

const ast_member *br_find_member(br_parser *p, const ast_type *type, const br_token *name) {
    const char *spelling = br_spelling(p, name);
    int count = type->kind == TYPE_STRUCT ? type->count : 0;
    for (int i = 0; i < count; i++)
        if (type->members[i].name == spelling)
            return &type->members[i];
    br_reject(p, name, "'%s' has no member '%s'", type->name, spelling);
    suggestion s = {.word = spelling};
    for (int i = 0; i < count; i++)
        br_consider(&s, type->members[i].name);
    if (type_is_pointer(type))
        BR_HINT(p, "write '->' after a pointer");
    else if (type->element)
        BR_HINT(p, "pick an element with an index first, as in [i]");
    else if (!br_suggest(p, &s) && count > 0)
        hint_at_members(p, type);
    return NULL;
}

static ast_expr *check_swizzle(br_parser *p, ast_expr *base, const br_token *name) {
    static const char axes[] = "xyzw";
    const ast_type *type = br_settle(p, base)->type;
    if (p->is_cuda && (name->length > 1 || type->count == 1))
        return br_reject(p, name, "'%s' has no member '%s'", type->name, br_spelling(p, name));
    if (name->length > 4 && strspn(name->text, axes) == (size_t)name->length)
        return br_reject(p, name, "a swizzle has at most 4 components");
    uint8_t components[4] = {0};
    for (int i = 0; i < name->length; i++) {
        const char *axis = memchr(axes, name->text[i], (size_t)type->count);
        if (!axis || name->length > 4) {
            ast_expr *bad =
                br_reject(p, name, "'%s' has no component '%s'", type->name, br_spelling(p, name));
            BR_HINT(p, "a swizzle of it is made of the letters '%.*s'", type->count, axes);
            return bad;
        }
        components[i] = (uint8_t)(axis - axes);
    }
    ast_expr *expr =
        br_new_expr(p, EXPR_SWIZZLE, name, br_number_type(type->scalar, name->length), 1);
    expr->operands[0] = base;
    expr->qualifiers = base->qualifiers;
    memcpy(expr->components, components, sizeof components);
    return folded(p, expr);
}

static ast_expr *check_variant(br_parser *p, ast_expr *base, const br_token *name) {
    const ast_member *member = br_find_member(p, base->type->variants, name);
    if (!member)
        return br_bad_expr(p, name);
    return br_reinterpret(p, name, base, member->type, base->qualifiers | member->qualifiers);
}

ast_expr *br_check_member(br_parser *p, ast_expr *base, const br_token *name) {
    if (is_bad(base))
        return base;
    if (base->type->kind == TYPE_NUMBER)
        return check_swizzle(p, base, name);
    if (base->type->variants)
        return check_variant(p, base, name);
    const ast_member *member = br_find_member(p, base->type, name);
    if (!member)
        return br_bad_expr(p, name);
    ast_expr *expr = br_new_expr(p, EXPR_MEMBER, name, member->type, 1);
    expr->operands[0] = base;
    expr->member = member;
    expr->qualifiers = base->qualifiers | (p->now.is_block ? member->qualifiers : 0);
    return folded(p, expr);
}

static ast_expr *check_index(br_parser *p, ast_expr *index, bool may_be_vector) {
    if (is_bad(index))
        return index;
    if (index->type->kind != TYPE_NUMBER || (type_is_vector(index->type) && !may_be_vector))
        return br_reject(p, index->at, "this index must be a scalar, not '%s'", index->type->name);
    if (p->now.is_block && !type_is_integer(index->type))
        return br_reject(p, index->at, "this index must be an integer, not '%s'",
                         index->type->name);
    br_settle(p, index);
    return br_to_scalar_type(p, index, promoted(index->type->scalar));
}

ast_expr *br_check_element_of(br_parser *p, const br_token *at, ast_expr *base, ast_expr *index) {
    if (is_bad(base))
        return base;
    if (type_is_pointer(base->type)) {
        index = check_index(p, index, false);
        return br_check_dereference(p, at, br_check_pointer_operator(p, at, IR_ADD, base, index));
    }
    if (base->type->kind != TYPE_ARRAY) {
        ast_expr *bad = br_reject(p, at, "'%s' cannot be indexed", base->type->name);
        const ast_symbol *symbol = base->kind == EXPR_VARIABLE ? base->symbol : NULL;
        if (type_is_vector(base->type))
            BR_HINT(p, "name a component with .x, .y, .z or .w");
        else if (base->kind == EXPR_GATHER)
            BR_HINT(p, "a gather takes one index for each [] in its declaration");
        if (symbol && symbol->role == IR_PARAM_INPUT)
            BR_HINT(p, "'%s' is the current element; declare it '%s %s[]' to read any element",
                    symbol->name, base->type->name, symbol->name);
        else if (symbol && symbol->role == IR_PARAM_OUTPUT)
            BR_HINT(p,
                    "'%s' is the current element; assign to it without an index, or declare it "
                    "'out %s %s[]' to write any element",
                    symbol->name, base->type->name, symbol->name);
        return bad;
    }
    index = check_index(p, index, false);
    if (is_bad(index))
        return index;
    ast_expr *expr = br_new_expr(p, EXPR_ELEMENT, at, base->type->element, 2);
    expr->operands[0] = base;
    expr->operands[1] = index;
    expr->qualifiers = base->qualifiers;
    expr->is_clamped = !p->now.is_block;
    return folded(p, expr);
}

ast_expr *br_check_gather(br_parser *p, const br_token *at, ast_expr *gather, expr_list indices) {
    int rank = gather->type->count, given = (int)indices.count;
    ast_expr *expr = br_new_expr(p, EXPR_GATHER, at, gather->type->element, 1 + given);
    expr->operands[0] = gather;
    for (int i = 0; i < given; i++) {
        expr->operands[1 + i] = check_index(p, indices.items[i], given == 1);
        if (is_bad(expr->operands[1 + i]))
            return expr->operands[1 + i];
    }
    int coordinates = given == 1 ? expr->operands[1]->type->count : given;
    if (coordinates >= rank) {
        if (gather->symbol->role == IR_PARAM_SCATTER)
            BR_PUSH(p->arena, &p->scattered, expr);
        return expr;
    }
    const char *name = gather->symbol->name;
    ast_expr *bad = br_reject(p, at, "'%s' has %d axes but is given %d %s", name, rank, coordinates,
                              coordinates == 1 ? "index" : "indices");
    BR_HINT(p, "write %s%s, or give one int%d or float%d", name, &"[w][z][y][x]"[3 * (4 - rank)],
            rank, rank);
    return bad;
}

static bool repeats_component(const ast_expr *swizzle) {
    for (int i = 1; i < swizzle->type->count; i++)
        if (memchr(swizzle->components, swizzle->components[i], (size_t)i))
            return true;
    return false;
}

static bool check_written_symbol(br_parser *p, const br_token *at, ast_symbol *symbol) {
    if (symbol->role == IR_PARAM_GATHER) {
        br_reject(p, at, "cannot assign to gather '%s'", symbol->name);
        BR_HINT(p, "declare it 'out' to write any element, but read none");
    } else if (symbol->role == IR_PARAM_INPUT) {
        br_reject(p, at, "cannot assign to input stream '%s'", symbol->name);
        if (p->now.function && p->now.function->is_reduction)
            BR_HINT(p, "a reduction writes to its 'reduce' parameter");
        else
            BR_HINT(p, "declare it 'out %s %s<>' to write to it, or copy it to a variable",
                    symbol->type->name, symbol->name);
    } else if (symbol->storage == STORAGE_CONSTANT) {
        br_reject(p, at, "a kernel cannot write to '%s', which is __constant__", symbol->name);
        BR_HINT(p, "make it __device__, or set it from the host with cudaMemcpyToSymbol");
    } else if (symbol->is_const || symbol->kind == SYMBOL_ENUMERATOR) {
        br_reject(p, at, "cannot assign to the constant '%s'", symbol->name);
        BR_HINT(p, "it is declared on line %d", symbol->at->line);
    } else {
        return symbol->is_assigned = true;
    }
    return false;
}

bool br_check_target(br_parser *p, const ast_expr *target) {
    if (is_bad(target))
        return false;
    const ast_expr *root = target;
    for (; root->kind >= EXPR_MEMBER && root->kind <= EXPR_GATHER; root = root->operands[0]) {
        if (root == target && root->kind == EXPR_SWIZZLE && repeats_component(root)) {
            br_reject(p, root->at, "'.%s' writes a component twice", br_spelling(p, root->at));
            return false;
        }
    }
    if (root->kind != EXPR_VARIABLE && root->kind != EXPR_DEREFERENCE) {
        br_reject(p, target->at, "cannot assign to this, which is not a variable or a part of one");
        return false;
    }
    if (target->type->kind == TYPE_GATHER && root->symbol->role == IR_PARAM_SCATTER) {
        br_reject(p, target->at, "cannot assign to all of scatter output '%s'", root->symbol->name);
        BR_HINT(p, "pick an element with an index, as in [i]");
        return false;
    }
    if (target->type->kind == TYPE_ARRAY) {
        br_reject(p, target->at, "cannot assign to a whole array");
        BR_HINT(p, "assign each element, or put the array in a struct");
        return false;
    }
    if (root->kind == EXPR_VARIABLE && !check_written_symbol(p, root->at, root->symbol))
        return false;
    if (!(target->qualifiers & QUALIFIER_CONST))
        return true;
    if (root->qualifiers & QUALIFIER_CONST)
        br_reject(p, root->at, "cannot assign through a '%s'", root->operands[0]->type->name);
    else
        br_reject(p, target->at, "cannot assign to a 'const' member");
    return false;
}
