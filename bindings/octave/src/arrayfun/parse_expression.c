/* parse_expression.c: Octave's expressions, and the steps that all parsing takes. */
#include "syntax.h"

af_node *af_node_at(const af_parser *p, af_node_kind kind) {
    af_node *node = AF_NEW(af_node);
    *node = (af_node){.kind = kind, .text = p->token->text, .place = p->token->place};
    return node;
}

bool af_at(const af_parser *p, const char *symbol) {
    return p->token->kind == AF_T_SYMBOL && af_is(p->token->text, symbol);
}

bool af_accept(af_parser *p, const char *symbol) {
    bool found = af_at(p, symbol);
    if (found)
        p->token = p->token->next;
    return found;
}

void af_unexpected(const af_parser *p) {
    const af_token *t = p->token;
    if (t->kind == AF_T_BAD)
        af_raise(t->place, t->text);
    if (t->kind == AF_T_END || af_at(p, "\n"))
        AF_REFUSE(t->place, "unexpected end of the %s", t->kind == AF_T_END ? "text" : "line");
    if (af_at(p, "++") || af_at(p, "--") || af_at(p, "="))
        AF_REFUSE(t->place, "'%s' is supported only in a statement of its own", t->text);
    AF_REFUSE(t->place, "unexpected '%.60s'", t->text);
}

void af_expect(af_parser *p, const char *symbol) {
    if (!af_accept(p, symbol))
        af_unexpected(p);
}

void af_nest(af_parser *p) {
    if (++p->nesting > AF_MAX_NESTING)
        AF_REFUSE(p->token->place, "more than %d levels of nesting", AF_MAX_NESTING);
}

static af_node *take(af_parser *p, af_node_kind kind) {
    af_node *node = af_node_at(p, kind);
    p->token = p->token->next;
    return node;
}

static af_node *unsupported(af_node *node, const char *what) {
    node->kind = AF_UNSUPPORTED;
    node->text = what;
    return node;
}

/* name = NAME | "~" */
af_node *af_parse_name(af_parser *p) {
    if (p->token->kind != AF_T_NAME && !af_at(p, "!"))
        af_unexpected(p);
    af_node *name = take(p, AF_NAME);
    if (af_is(name->text, "!"))
        name->text = "~";
    return name;
}

/* names = (name ","?)* closer */
af_node *af_parse_names(af_parser *p, const char *closer) {
    af_node *first = NULL;
    for (af_node **link = &first; !af_accept(p, closer); link = &(*link)->next) {
        *link = af_parse_name(p);
        if (af_at(p, "="))
            AF_REFUSE(p->token->place, "default values of parameters are not supported");
        af_accept(p, ",");
    }
    return first;
}

static af_node *parse_elements(af_parser *p, const char *closer) {
    af_node *first = NULL;
    for (af_node **link = &first; !af_accept(p, closer);) {
        if (af_accept(p, ",") || af_accept(p, ";") || af_accept(p, "\n"))
            continue;
        *link = af_at(p, ":") ? take(p, AF_COLON) : af_parse_expression(p);
        link = &(*link)->next;
        if (!af_at(p, closer) && !af_at(p, ",") && !af_at(p, ";") && !af_at(p, "\n"))
            af_unexpected(p);
    }
    return first;
}

/* handle = "@" NAME | "@" "(" names expression */
static af_node *parse_handle(af_parser *p) {
    af_node *node = take(p, AF_LAMBDA);
    if (af_accept(p, "(")) {
        node->list = af_parse_names(p, ")");
        node->a = af_parse_expression(p);
    } else {
        node->kind = AF_HANDLE;
        node->text = af_parse_name(p)->text;
    }
    return node;
}

static af_node *parse_primary(af_parser *p) {
    switch (p->token->kind) {
    case AF_T_NUMBER: return take(p, AF_NUMBER);
    case AF_T_STRING: return take(p, AF_STRING);
    case AF_T_NAME: return take(p, AF_NAME);
    default: break;
    }
    if (af_at(p, "@"))
        return parse_handle(p);
    if (af_at(p, "[") || af_at(p, "{")) {
        af_node *node = take(p, af_at(p, "[") ? AF_MATRIX : AF_CELL);
        node->list = parse_elements(p, node->kind == AF_MATRIX ? "]" : "}");
        return node;
    }
    af_expect(p, "(");
    af_node *inner = af_parse_expression(p);
    af_expect(p, ")");
    return inner;
}

/* indexed = primary ("(" elements | "{" elements | "." NAME)* */
static af_node *parse_indexed(af_parser *p) {
    for (af_node *node = parse_primary(p);;) {
        if (af_at(p, "(")) {
            af_node *apply = take(p, AF_APPLY);
            apply->a = node;
            apply->list = parse_elements(p, ")");
            node = apply;
        } else if (af_at(p, "{")) {
            node = unsupported(take(p, AF_NAME), "indexing a cell array");
            parse_elements(p, "}");
        } else if (af_at(p, ".")) {
            node = unsupported(take(p, AF_NAME), "a field of a struct or a package");
            parse_primary(p);
        } else {
            return node;
        }
    }
}

/* prefixed = ("+" | "-" | "!")* operand */
static af_node *parse_prefixed(af_parser *p, af_node *(*operand)(af_parser *)) {
    if (!af_at(p, "+") && !af_at(p, "-") && !af_at(p, "!"))
        return operand(p);
    af_nest(p);
    af_node *node = take(p, AF_UNARY);
    node->a = parse_prefixed(p, operand);
    p->nesting--;
    return node;
}

/* power = indexed ("'" | ("^" | ".^") prefixed-indexed)*, so 2^-1^2 is (2^-1)^2 */
static af_node *parse_power(af_parser *p) {
    af_node *node = parse_indexed(p);
    while (af_at(p, "'") || af_at(p, "^") || af_at(p, ".^")) {
        af_node *outer = take(p, af_at(p, "'") ? AF_UNARY : AF_BINARY);
        outer->a = node;
        if (outer->kind == AF_BINARY)
            outer->b = parse_prefixed(p, parse_indexed);
        node = outer;
    }
    return node;
}

/* From the loosest to the tightest. */
static const char *const levels[][7] = {{"||"},
                                        {"&&"},
                                        {"|"},
                                        {"&"},
                                        {"<", "<=", "==", "!=", ">=", ">"},
                                        {":"},
                                        {"+", "-"},
                                        {"*", "/", "\\", ".*", "./", ".\\"}};

static bool at_level(const af_parser *p, size_t level) {
    for (const char *const *symbol = levels[level]; *symbol; symbol++)
        if (af_at(p, *symbol))
            return true;
    return false;
}

static af_node *parse_binary(af_parser *p, size_t level) {
    if (level == sizeof levels / sizeof *levels)
        return parse_prefixed(p, parse_power);
    af_node *node = parse_binary(p, level + 1);
    while (at_level(p, level)) {
        af_node *outer = take(p, af_at(p, ":") ? AF_RANGE : AF_BINARY);
        outer->a = node;
        outer->b = parse_binary(p, level + 1);
        if (outer->kind == AF_RANGE && af_accept(p, ":")) {
            outer->c = parse_binary(p, level + 1);
        } else if (outer->kind == AF_RANGE) {
            outer->c = outer->b;
            outer->b = NULL;
        }
        node = outer;
    }
    return node;
}

af_node *af_parse_expression(af_parser *p) {
    af_nest(p);
    af_node *node = parse_binary(p, 0);
    p->nesting--;
    return node;
}
