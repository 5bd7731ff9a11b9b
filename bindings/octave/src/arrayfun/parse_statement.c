/* parse_statement.c: Octave's statements and function definitions. */
#include "syntax.h"

static af_node *parse_block(af_parser *p);

static bool at_any(const af_parser *p, const char *spaced) {
    return p->token->kind == AF_T_SYMBOL && af_is_among(p->token->text, spaced);
}

static void skip_separators(af_parser *p) {
    while (af_accept(p, "\n") || af_accept(p, ";") || af_accept(p, ","))
        continue;
}

static bool at_block_end(const af_parser *p) {
    return p->token->kind == AF_T_END ||
           at_any(p, " end endif endfor endparfor endwhile endswitch endfunction else elseif case"
                     " otherwise until function ");
}

static void expect_end(af_parser *p, const af_node *opener) {
    if (!af_accept(p, "end") && !af_accept(p, af_format("end%s", opener->text)))
        AF_REFUSE(p->token->place, "the '%s' of line %d has no 'end'", opener->text,
                  opener->place.line);
}

static af_node *parse_arms(af_parser *p, const char *keyword) {
    af_node *first = NULL, **link = &first;
    do {
        af_node *arm = *link = af_node_at(p, AF_ARM);
        arm->a = af_parse_expression(p);
        arm->b = parse_block(p);
        link = &arm->next;
    } while (af_accept(p, keyword));
    return first;
}

/* if = "if" expression block ("elseif" expression block)* ("else" block)? end */
static void parse_if(af_parser *p, af_node *node) {
    node->list = parse_arms(p, "elseif");
    if (af_accept(p, "else"))
        node->b = parse_block(p);
    expect_end(p, node);
}

/* switch = "switch" expression ("case" expression block)* ("otherwise" block)? end */
static void parse_switch(af_parser *p, af_node *node) {
    node->a = af_parse_expression(p);
    skip_separators(p);
    if (af_accept(p, "case"))
        node->list = parse_arms(p, "case");
    if (af_accept(p, "otherwise"))
        node->b = parse_block(p);
    expect_end(p, node);
}

static af_node *parse_loop_body(af_parser *p) {
    p->loops++;
    af_node *body = parse_block(p);
    p->loops--;
    return body;
}

/* for = "for" (NAME "=" expression | "(" NAME "=" expression ")") block end */
static void parse_for(af_parser *p, af_node *node) {
    bool is_enclosed = af_accept(p, "(");
    const char *name = af_parse_name(p)->text;
    af_expect(p, "=");
    node->a = af_parse_expression(p);
    if (is_enclosed)
        af_expect(p, ")");
    node->b = parse_loop_body(p);
    expect_end(p, node);
    node->text = name;
}

static void parse_while(af_parser *p, af_node *node) {
    node->a = af_parse_expression(p);
    node->b = parse_loop_body(p);
    expect_end(p, node);
}

static void parse_until(af_parser *p, af_node *node) {
    node->b = parse_loop_body(p);
    af_expect(p, "until");
    node->a = af_parse_expression(p);
}

static void parse_jump(af_parser *p, af_node *node) {
    if (node->kind != AF_RETURN && !p->loops)
        AF_REFUSE(node->place, "'%s' is outside a loop", node->text);
}

/* Makes `name op= operand` an assignment of `name op operand`. ++ and -- have no operand. */
static void make_update(af_node *node, af_node *name, const char *op, af_node *operand) {
    node->a = AF_NEW(af_node);
    *node->a = (af_node){.kind = AF_BINARY, .place = node->place, .a = name, .b = operand};
    node->a->text = af_format("%.*s", (int)strlen(op) - 1, op);
    node->list = name;
    if (!operand) {
        node->a->b = AF_NEW(af_node);
        *node->a->b = (af_node){.kind = AF_NUMBER, .text = "1", .place = node->place};
    }
}

static bool at_output_list(const af_parser *p) {
    af_parser ahead = *p;
    if (!af_accept(&ahead, "["))
        return false;
    while (ahead.token->kind == AF_T_NAME || af_at(&ahead, "!") || af_at(&ahead, ","))
        ahead.token = ahead.token->next;
    return af_accept(&ahead, "]") && af_at(&ahead, "=");
}

/* simple = ("[" names "=" | NAME op? "=")? expression | step NAME | NAME step */
static af_node *parse_simple(af_parser *p) {
    af_node *node = af_node_at(p, AF_ASSIGN);
    if (af_accept(p, "++") || af_accept(p, "--")) {
        make_update(node, af_parse_name(p), node->text, NULL);
        return node;
    }
    if (at_output_list(p)) {
        af_expect(p, "[");
        node->list = af_parse_names(p, "]");
        af_expect(p, "=");
        node->a = af_parse_expression(p);
        return node;
    }
    af_node *target = node->a = af_parse_expression(p);
    const char *op = p->token->text;
    if (af_accept(p, "++") || af_accept(p, "--")) {
        make_update(node, target, op, NULL);
    } else if (at_any(p, " += -= *= /= \\= ^= &= |= .*= ./= .\\= .^= ")) {
        af_expect(p, op);
        make_update(node, target, op, af_parse_expression(p));
    } else if (af_accept(p, "=")) {
        node->list = target;
        node->a = af_parse_expression(p);
    }
    return node;
}

static af_node *parse_statement(af_parser *p) {
    static const struct {
        const char *keyword;
        af_node_kind kind;
        void (*parse)(af_parser *, af_node *);
    } forms[] = {{"if", AF_IF, parse_if},          {"switch", AF_SWITCH, parse_switch},
                 {"for", AF_FOR, parse_for},       {"parfor", AF_FOR, parse_for},
                 {"while", AF_WHILE, parse_while}, {"do", AF_UNTIL, parse_until},
                 {"break", AF_BREAK, parse_jump},  {"continue", AF_CONTINUE, parse_jump},
                 {"return", AF_RETURN, parse_jump}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (af_at(p, forms[i].keyword)) {
            af_node *node = af_node_at(p, forms[i].kind);
            p->token = p->token->next;
            forms[i].parse(p, node);
            return node;
        }
    }
    if (at_any(p, " global persistent try unwind_protect "))
        AF_REFUSE(p->token->place, "'%s' is not supported", p->token->text);
    af_node *node = parse_simple(p);
    if (!at_any(p, " \n ; , ") && !at_block_end(p))
        af_unexpected(p);
    return node;
}

static af_node *parse_block(af_parser *p) {
    af_node *first = NULL, **link = &first;
    af_nest(p);
    for (skip_separators(p); !at_block_end(p); skip_separators(p)) {
        *link = parse_statement(p);
        link = &(*link)->next;
    }
    p->nesting--;
    return first;
}

/* function = "function" (("[" names | NAME) "=")? NAME ("(" names)? block */
static af_node *parse_function(af_parser *p) {
    af_node *node = af_node_at(p, AF_FUNCTION);
    af_expect(p, "function");
    if (af_accept(p, "[")) {
        node->a = af_parse_names(p, "]");
        af_expect(p, "=");
    }
    af_node *name = af_parse_name(p);
    if (!node->a && af_accept(p, "=")) {
        node->a = name;
        name = af_parse_name(p);
    }
    node->text = name->text;
    if (af_accept(p, "("))
        node->list = af_parse_names(p, ")");
    node->b = parse_block(p);
    return node;
}

const af_node *af_parse_definition(af_definition *definition) {
    if (definition->tree)
        return definition->tree;
    af_parser p = {.token = definition->start};
    definition->tree = parse_function(&p);
    if (definition->must_end && af_at(&p, "function"))
        AF_REFUSE(p.token->place, "nested functions are not supported");
    if (p.token->kind != AF_T_END && !at_any(&p, " function end endfunction "))
        af_unexpected(&p);
    return definition->tree;
}

static const char *name_in_heading(af_parser p) {
    const char *name = p.token->next->text;
    for (; p.token->kind != AF_T_END && !at_any(&p, " \n ( ; "); p.token = p.token->next) {
        if (af_at(&p, "="))
            return p.token->next->text;
        if (af_at(&p, ",") && !af_is(name, "["))
            break;
    }
    return name;
}

af_definition *af_outline(af_token *tokens) {
    af_parser p = {.token = tokens};
    skip_separators(&p);
    if (!af_at(&p, "function"))
        return NULL;
    af_definition *first = NULL, **link = &first;
    int spare_ends = 0;
    for (; p.token->kind != AF_T_END; p.token = p.token->next) {
        spare_ends += p.token->kind == AF_T_SYMBOL && strncmp(p.token->text, "end", 3) == 0;
        spare_ends -= at_any(&p, " if for parfor while switch try unwind_protect ");
        if (af_at(&p, "function")) {
            *link = AF_NEW(af_definition);
            **link = (af_definition){name_in_heading(p), p.token};
            link = &(*link)->next;
        }
    }
    for (af_definition *d = first; d; d = d->next)
        d->must_end = spare_ends > 0;
    return first;
}
