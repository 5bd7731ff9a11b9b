/* parse_expression.c: expressions. Runs of operators of one precedence are read in a loop, so that
 * only real nesting uses the stack. */
#include "front/builtins.h"
#include "front/check.h"
#include "front/outline.h"

#include <string.h>

static ast_expr *parse_unary(br_parser *p);

static ast_expr *reject_and_stop(br_parser *p, const char *message) {
    ast_expr *bad = br_reject(p, br_peek(p, 0), "%s", message);
    br_lose_track(p);
    return bad;
}

/* arguments: '(' (assignment (',' assignment)*)? ')'
 * Where `letters`, a builtin's parameters, has a second result, C's `&` may stand before it. */
static expr_list parse_arguments(br_parser *p, const char *letters) {
    expr_list args = {0};
    br_expect(p, "(");
    if (!br_sees(p, ")")) {
        do {
            if (*letters && *letters++ == 'o')
                br_accept(p, "&");
            ast_expr *arg = br_parse_assignment(p);
            BR_PUSH(p->arena, &args, arg);
        } while (br_accept(p, ","));
    }
    br_expect(p, ")");
    return args;
}

static ast_expr *cast_to(br_parser *p, const br_token *at, declarator d, ast_expr *operand) {
    if (d.is_unsized)
        d.type = br_reject(p, at, "cannot cast to an array type")->type;
    if (!d.is_reference)
        return br_check_cast(p, at, d.type, operand);
    return br_check_dereference(p, at,
                                br_check_cast(p, at, d.type, br_check_address(p, at, operand)));
}

/* indexof: 'indexof' (name | '(' name ')') */
static ast_expr *parse_indexof(br_parser *p, const br_token *at) {
    bool has_parentheses = br_accept(p, "(");
    const br_token *name = br_expect_name(p, "the name of a stream");
    if (has_parentheses)
        br_expect(p, ")");
    return name ? br_check_indexof(p, at, name) : br_bad_expr(p, at);
}

/* call: name arguments */
static ast_expr *parse_call(br_parser *p, const br_token *at, const br_name *name) {
    if (p->now.is_block && br_is_block_function(p, name))
        return br_check_block_call(p, at, parse_arguments(p, ""));
    if (name->function)
        return br_check_call(p, at, name->function, parse_arguments(p, ""));
    if (br_is_stream_function(p, at))
        return br_check_stream_call(p, at, parse_arguments(p, ""));
    bool as_float;
    const builtin *function = p->now.is_block ? NULL : br_find_builtin(name->text, &as_float);
    if (function)
        return br_check_builtin(p, at, function, as_float,
                                parse_arguments(p, strchr(function->signature, ':') + 1));
    ast_expr *constant = br_named_constant(p, at);
    if (constant)
        return constant;
    ast_expr *bad = br_reject_name(p, at, USE_FUNCTION);
    p->now.at = br_skip_group(p, p->now.at, p->now.end);
    return bad;
}

/* named-cast: ('static_cast' | 'reinterpret_cast' | 'const_cast') '<' specifiers declarator '>'
 *             '(' expression ')' */
static ast_expr *parse_named_cast(br_parser *p, const br_token *at) {
    br_expect(p, "<");
    specifiers s = br_parse_specifiers(p, false);
    declarator d = br_parse_declarator(p, &s, NULL);
    br_expect(p, ">");
    br_expect(p, "(");
    ast_expr *operand = br_parse_expression(p);
    br_expect(p, ")");
    return cast_to(p, at, d, operand);
}

static ast_expr *reject_function_name(br_parser *p, const br_token *at, const br_name *name) {
    if (name->function && name->function->is_global && br_sees(p, "<<")) {
        ast_expr *bad = br_reject_device_launch(p, at);
        br_lose_track(p);
        return bad;
    }
    ast_expr *bad = br_reject(p, at, "'%s' is a function, not a value", name->text);
    BR_HINT(p, "call it with its arguments in parentheses");
    return bad;
}

static ast_expr *parse_name(br_parser *p) {
    const br_token *at = br_next(p);
    const br_name *name = br_name_of(p, at);
    ast_symbol *local = br_find_local(p, name, false);
    if (local)
        return br_check_symbol(p, at, local);
    if (p->now.is_block && br_is_listed(name->text, "static_cast reinterpret_cast const_cast"))
        return parse_named_cast(p, at);
    if (br_token_is(at, "indexof") && !p->is_cuda && !name->function &&
        (br_sees(p, "(") || br_peek(p, 0)->kind == TOKEN_NAME))
        return parse_indexof(p, at);
    if (br_sees(p, "("))
        return parse_call(p, at, name);
    if (p->now.is_block && p->now.function &&
        br_is_listed(name->text, "__func__ __FUNCTION__ __PRETTY_FUNCTION__"))
        return br_function_name(p, at);
    ast_expr *predefined = p->now.is_block ? br_check_block_name(p, at) : NULL;
    if (predefined)
        return predefined;
    if (name->global && name->global->kind >= GLOBAL_TYPEDEF && !name->function &&
        !name->is_refused)
        return br_check_symbol(p, at, br_resolve(p, name->global, at));
    ast_expr *constant = name->global ? NULL : br_named_constant(p, at);
    if (constant)
        return constant;
    if (!name->function && !br_is_stream_function(p, at))
        return br_reject_name(p, at, USE_VALUE);
    return reject_function_name(p, at, name);
}

/* constructor: specifiers (arguments | braces) */
static ast_expr *parse_constructor(br_parser *p) {
    const br_token *at = br_peek(p, 0);
    specifiers s = br_parse_specifiers(p, false);
    const ast_type *type = s.type;
    if (s.is_dim3 && (br_sees(p, "(") || br_sees(p, "{")))
        return br_parse_dim3(p, at);
    if (br_sees(p, "{"))
        return br_parse_initializer(p, (declarator){.type = br_checked_local(p, at, type)});
    expr_list args = parse_arguments(p, "");
    if (p->is_cuda && args.count == 0 && type->size > 0)
        return br_new_expr(p, EXPR_AGGREGATE, at, br_checked_local(p, at, type), 0);
    if (p->now.is_block && args.count == 1 && !type_is_vector(type))
        return br_check_cast(p, at, type, args.items[0]);
    return br_check_constructor(p, at, type, args);
}

/* primary: literal | name | call | constructor | indexof | '(' expression ')' */
static ast_expr *parse_primary(br_parser *p) {
    br_reject_cpp(p);
    const br_token *at = br_peek(p, 0);
    if (at->kind == TOKEN_NUMBER || at->kind == TOKEN_CHARACTER)
        return br_literal(p, br_next(p));
    if (at->kind == TOKEN_STRING)
        return p->now.is_block ? br_parse_string(p)
                               : reject_and_stop(p, "stream kernels cannot have strings");
    if (p->is_cuda && br_sees(p, "[")) {
        br_reject_feature(p, at, "lambdas", "write a __device__ function");
        br_lose_track(p);
    }
    if (br_accept(p, "(")) {
        if (br_sees(p, "{"))
            return reject_and_stop(p, "kernels cannot have statement expressions, as assert has");
        ast_expr *inner = br_parse_expression(p);
        br_expect(p, ")");
        return inner;
    }
    bool is_type = br_starts_type(p, at);
    if (is_type && !br_sees_type(p, 0))
        return parse_constructor(p);
    if (!is_type && br_word_of(p, at) == WORD_PLAIN)
        return parse_name(p);
    br_expected(p, "an expression");
    return br_bad_expr(p, at);
}

/* index: '[' expression ']' */
static ast_expr *parse_index(br_parser *p) {
    br_expect(p, "[");
    ast_expr *index = br_parse_assignment(p);
    if (br_sees(p, ",")) {
        index = br_reject(p, br_peek(p, 0), "each index needs its own brackets");
        BR_HINT(p, "write [row][column]");
        br_lose_track(p);
    }
    br_expect(p, "]");
    return index;
}

/* gather: name index+ */
static ast_expr *parse_gather(br_parser *p, ast_expr *gather) {
    const br_token *at = br_peek(p, 0);
    expr_list indices = {0};
    do {
        ast_expr *index = parse_index(p);
        BR_PUSH(p->arena, &indices, index);
    } while (br_sees(p, "[") && (int)indices.count < gather->type->count &&
             !type_is_vector(indices.items[0]->type));
    return br_check_gather(p, at, gather, indices);
}

static ast_expr *reject_call(br_parser *p, const ast_expr *callee) {
    ast_expr *bad = br_bad_expr(p, callee->at);
    if (callee->kind == EXPR_VARIABLE) {
        br_reject(p, callee->at, "'%s' is a variable here, not a function", callee->symbol->name);
        BR_HINT(p, "it is declared on line %d, and hides any function of that name",
                callee->symbol->at->line);
    } else if (!is_bad(callee)) {
        br_expected(p, "an operator");
        return bad;
    }
    p->now.at = br_skip_group(p, p->now.at, p->now.end);
    return bad;
}

/* postfix: primary (index | '.' name | '++' | '--')* */
static ast_expr *parse_postfix(br_parser *p, ast_expr *expr) {
    int nesting = p->nesting;
    for (;; br_descend(p)) {
        const br_token *at = br_peek(p, 0);
        if (br_sees(p, "[") && expr->type->kind == TYPE_GATHER) {
            expr = parse_gather(p, expr);
        } else if (br_sees(p, "[")) {
            expr = br_check_element_of(p, at, expr, parse_index(p));
        } else if (br_accept(p, ".") || br_accept(p, "->")) {
            const br_token *name = br_expect_name(p, "a member or a swizzle");
            if (at->length > 1 && p->now.is_block)
                expr = br_check_dereference(p, at, expr);
            else if (at->length > 1 && !is_bad(expr))
                expr =
                    br_reject(p, at, "stream kernels have no pointers; write '.' instead of '->'");
            expr = name ? br_check_member(p, expr, name) : br_bad_expr(p, at);
        } else if (br_accept(p, "++") || br_accept(p, "--")) {
            expr = br_check_increment(p, at, expr, true);
        } else if (br_sees(p, "(")) {
            expr = reject_call(p, expr);
        } else {
            p->nesting = nesting;
            return expr;
        }
    }
}

/* type-in-parentheses: '(' specifiers declarator ')' */
static declarator parse_type_in_parentheses(br_parser *p) {
    br_expect(p, "(");
    specifiers s = br_parse_specifiers(p, false);
    declarator d = br_parse_declarator(p, &s, NULL);
    br_expect(p, ")");
    return d;
}

/* cast: type-in-parentheses unary
 * compound-literal: type-in-parentheses braces */
static ast_expr *parse_cast(br_parser *p) {
    const br_token *at = br_peek(p, 0);
    declarator d = parse_type_in_parentheses(p);
    if (!br_sees(p, "{"))
        return cast_to(p, at, d, parse_unary(p));
    d.type = br_checked_local(p, at, d.type);
    return parse_postfix(p, br_parse_initializer(p, d));
}

/* sizeof: ('sizeof' | '_Alignof') (type-in-parentheses | unary) */
static ast_expr *parse_sizeof(br_parser *p) {
    const br_token *at = br_next(p);
    const ast_type *type = NULL;
    if (br_sees(p, "(") && br_sees_type(p, 1)) {
        declarator d = parse_type_in_parentheses(p);
        type = br_sees(p, "{") ? br_parse_initializer(p, d)->type
               : d.is_unsized  ? &br_void_type
                               : d.type;
    } else {
        type = br_settle(p, parse_unary(p))->type;
    }
    if (type->kind == TYPE_ERROR)
        return br_bad_expr(p, at);
    if (type->size > 0)
        return br_constant(
            p, at, IR_U64,
            (uint64_t)(at->text[0] == 's' ? type->size : br_type_alignment(type, p->is_cuda)));
    ast_expr *bad = br_reject(p, at, "'%s' has no size that a kernel can know", type->name);
    if (type->kind == TYPE_GATHER)
        BR_HINT(p, "pass the extent as a parameter");
    return bad;
}

static ast_expr *parse_prefixed(br_parser *p) {
    const br_token *at = br_next(p);
    ast_expr *operand = parse_unary(p);
    if (at->kind == TOKEN_NAME)
        return operand;
    if (at->length == 2)
        return br_check_increment(p, at, operand, false);
    if (at->text[0] != '&' && at->text[0] != '*')
        return br_check_unary(p, at, operand);
    if (is_bad(operand))
        return operand;
    if (p->now.is_block)
        return (at->text[0] == '&' ? br_check_address : br_check_dereference)(p, at, operand);
    ast_expr *bad = br_reject(p, at, "stream kernels have no pointers");
    BR_HINT(p, "leave out the '%c'; an 'out' parameter refers to its argument", at->text[0]);
    return bad;
}

/* unary: ('+' | '-' | '!' | '~' | '++' | '--') unary | sizeof | cast | postfix */
static ast_expr *parse_unary(br_parser *p) {
    br_descend(p);
    const br_token *at = br_peek(p, 0);
    ast_expr *expr;
    if ((at->length == 1 && strchr("+-!~&*", at->text[0])) || br_sees(p, "++") ||
        br_sees(p, "--") || br_sees(p, "__extension__"))
        expr = parse_prefixed(p);
    else if (br_sees(p, "sizeof") || br_sees(p, "_Alignof") || br_sees(p, "__alignof__") ||
             (p->is_cuda && br_sees(p, "alignof")))
        expr = parse_sizeof(p);
    else if (br_sees(p, "(") && br_sees_type(p, 1))
        expr = parse_cast(p);
    else
        expr = parse_postfix(p, parse_primary(p));
    p->nesting--;
    return expr;
}

enum { LOGICAL_AND_PRECEDENCE = 2 };

/* Higher binds tighter; 0 if this is no binary operator. */
static int precedence_of(const br_token *token) {
    static const char *const levels[][4] = {
        {"||"},
        {"&&"},
        {"|"},
        {"^"},
        {"&"},
        {"==", "!="},
        {"<", ">", "<=", ">="},
        {"<<", ">>"},
        {"+", "-"},
        {"*", "/", "%"},
    };
    if (token->kind != TOKEN_PUNCTUATOR || strchr(",;)]}", token->text[0]))
        return 0;
    for (size_t level = 0; level < BR_COUNTOF(levels); level++)
        for (int i = 0; i < 4 && levels[level][i]; i++)
            if (br_token_is(token, levels[level][i]))
                return (int)level + 1;
    return 0;
}

/* binary: unary (operator binary)* */
static ast_expr *parse_binary(br_parser *p, int lowest) {
    ast_expr *left = parse_unary(p);
    for (int precedence; (precedence = precedence_of(br_peek(p, 0))) >= lowest;) {
        const br_token *at = br_next(p);
        br_descend(p);
        ast_expr *right = parse_binary(p, precedence + 1);
        p->nesting--;
        left = precedence <= LOGICAL_AND_PRECEDENCE ? br_check_logical(p, at, left, right)
                                                    : br_check_binary(p, at, left, right);
    }
    return left;
}

/* conditional: binary ('?' expression ':' conditional)? */
static ast_expr *parse_conditional(br_parser *p) {
    ast_expr *condition = parse_binary(p, 1);
    const br_token *at = br_peek(p, 0);
    if (!br_accept(p, "?"))
        return condition;
    br_descend(p);
    ast_expr *then = br_parse_expression(p);
    br_expect(p, ":");
    ast_expr *otherwise = parse_conditional(p);
    p->nesting--;
    return br_check_conditional(p, at, condition, then, otherwise);
}

/* assignment: conditional (('=' | '+=' | ...) assignment)? */
ast_expr *br_parse_assignment(br_parser *p) {
    ast_expr *target = parse_conditional(p);
    const br_token *at = br_peek(p, 0);
    if (at->kind != TOKEN_PUNCTUATOR || at->text[at->length - 1] != '=')
        return target;
    br_next(p);
    br_descend(p);
    bool is_list =
        p->now.is_block && at->length == 1 && br_sees(p, "{") && target->type->kind != TYPE_ARRAY;
    ast_expr *value = is_list ? br_parse_initializer(p, (declarator){.type = target->type})
                              : br_parse_assignment(p);
    p->nesting--;
    return br_check_assignment(p, at, target, value);
}

/* expression: assignment (',' assignment)* */
ast_expr *br_parse_expression(br_parser *p) {
    ast_expr *expr = br_parse_assignment(p);
    while (br_sees(p, ",")) {
        const br_token *at = br_next(p);
        expr = br_check_comma(p, at, expr, br_parse_assignment(p));
    }
    return expr;
}

ast_expr *br_parse_integer(br_parser *p, const char *what) {
    const br_token *at = br_peek(p, 0);
    bool needed_constant = p->now.needs_constant;
    p->now.needs_constant = true;
    ast_expr *expr = parse_conditional(p);
    p->now.needs_constant = needed_constant;
    if (is_bad(expr) || (expr->is_constant && type_is_integer(expr->type)))
        return expr;
    ast_expr *bad = br_reject(p, at, "%s must be an integer constant", what);
    if (!expr->is_constant)
        BR_HINT(p, "use literals, macros, enumerators or 'const' integers");
    return bad;
}

int br_parse_count(br_parser *p, const char *what, int most) {
    const ast_expr *count = br_parse_integer(p, what);
    int64_t value = is_bad(count) ? 0 : br_integer_value(count);
    if (value >= 1 && value <= most)
        return (int)value;
    if (!is_bad(count))
        br_reject(p, count->at, "%s must be from 1 to %d", what, most);
    return 0;
}
