/* parse_statement.c: statements. */
#include "front/check.h"
#include "front/parse.h"

#include <stdlib.h>

static void parse_statement(br_parser *p, ast_list *list);

ast_stmt *br_add_statement(br_parser *p, ast_list *list, stmt_kind kind, const br_token *at) {
    ast_stmt *stmt = BR_NEW(p->arena, ast_stmt, 1);
    stmt->kind = kind;
    stmt->at = at;
    *(list->last ? &list->last->next : &list->first) = stmt;
    return list->last = stmt;
}

/* Two plain names in a row can only be a declaration, though its type is unknown. */
static bool sees_declaration(br_parser *p) {
    const br_token *first = br_peek(p, 0), *second = br_peek(p, 1);
    if (br_sees(p, "__extension__"))
        return br_sees_type(p, 1);
    if (br_starts_type(p, first))
        return br_sees_type(p, 0);
    return br_word_of(p, first) == WORD_PLAIN && second->kind == TOKEN_NAME &&
           first->line == second->line && !br_token_is(first, "indexof") &&
           !br_find_local(p, br_name_of(p, first), false);
}

static bool accept_attribute_statement(br_parser *p) {
    if (!br_sees(p, "__attribute__") || !br_token_is(br_peek(p, 1), "("))
        return false;
    size_t end = br_skip_group(p, p->now.at + 1, p->now.end);
    if (!br_token_is(&p->tokens.items[end], ";"))
        return false;
    p->now.at = end;
    return br_accept(p, ";");
}

/* static-assertion: '_Static_assert' '(' integer (',' string+)? ')' ';' */
static void parse_static_assertion(br_parser *p) {
    const br_token *at = br_next(p);
    br_expect(p, "(");
    const ast_expr *condition = br_parse_integer(p, "a static assertion");
    const br_token *text = br_accept(p, ",") ? br_peek(p, 0) : NULL;
    while (br_peek(p, 0)->kind == TOKEN_STRING)
        br_next(p);
    br_expect(p, ")");
    br_expect(p, ";");
    if (!is_bad(condition) && condition->bits == 0)
        br_reject(p, at, "static assertion failed%s%s", text ? ": " : "",
                  text ? br_spelling(p, text) : "");
}

/* item: static-assertion | declaration | statement */
static void parse_item(br_parser *p, ast_list *list) {
    size_t start = p->now.at, errors = br_error_count(p->now.errors_when_found);
    if (accept_attribute_statement(p))
        return;
    br_reject_cpp(p);
    if (br_sees(p, "_Static_assert") || (p->is_cuda && br_sees(p, "static_assert")))
        parse_static_assertion(p);
    else if (sees_declaration(p))
        br_parse_declaration(p, list);
    else
        parse_statement(p, list);
    br_check_scatters_unread(p, br_error_count(p->now.errors_when_found) > errors);
    br_recover(p, start);
}

static bool sees_block_end(br_parser *p) {
    return br_sees(p, "}") || br_peek(p, 0)->kind == TOKEN_END;
}

static void expect_block_end(br_parser *p, const br_token *open) {
    if (br_accept(p, "}"))
        return;
    br_reject(p, open, "this '{' is never closed");
    BR_HINT(p, "a '}' is missing here or in a block inside it");
    br_lose_track(p);
}

/* block: '{' item* '}' */
void br_parse_block(br_parser *p, ast_list *list) {
    const br_token *open = br_peek(p, 0);
    br_expect(p, "{");
    while (!sees_block_end(p))
        parse_item(p, list);
    expect_block_end(p, open);
}

/* condition: '(' expression ')' */
static ast_expr *parse_condition(br_parser *p) {
    br_expect(p, "(");
    ast_expr *condition = br_check_condition(p, br_parse_expression(p));
    br_expect(p, ")");
    return condition;
}

static bool sees_declaring_condition(br_parser *p, size_t ahead) {
    return p->is_cuda && br_token_is(br_peek(p, ahead), "(") && br_sees_type(p, ahead + 1);
}

/* declaring-condition: '(' tested-variable ')' */
static ast_expr *parse_declaring_condition(br_parser *p, ast_list *list) {
    br_expect(p, "(");
    ast_expr *condition = br_check_condition(p, br_parse_tested_variable(p, list));
    br_expect(p, ")");
    return condition;
}

/* `first` is the first condition, if that has been read. */
static void parse_arms(br_parser *p, ast_list *arms, ast_expr *first) {
    do {
        ast_stmt *arm = br_add_statement(p, arms, STMT_BLOCK, first ? first->at : br_peek(p, 0));
        arm->value = first ? first : parse_condition(p);
        first = NULL;
        parse_statement(p, &arm->body);
        if (!br_accept(p, "else"))
            return;
    } while (!sees_declaring_condition(p, 1) && br_accept(p, "if"));
    parse_statement(p, &br_add_statement(p, arms, STMT_BLOCK, br_peek(p, 0))->body);
}

/* if: 'if' (condition | declaring-condition) statement ('else' 'if' condition statement)*
 *     ('else' statement)? */
static void parse_if(br_parser *p, ast_list *list, const br_token *at) {
    size_t scope = br_open_scope(p);
    ast_expr *first = NULL;
    if (sees_declaring_condition(p, 0)) {
        list = &br_add_statement(p, list, STMT_BLOCK, at)->body;
        first = parse_declaring_condition(p, list);
    }
    parse_arms(p, &br_add_statement(p, list, STMT_IF, at)->body, first);
    br_close_scope(p, scope);
}

static void parse_loop_body(br_parser *p, ast_stmt *loop) {
    ast_stmt *outer = p->loop;
    p->loop = loop;
    loop->unroll = p->now.is_block ? loop->at->unroll : 0;
    p->breakables++;
    parse_statement(p, &loop->body);
    p->breakables--;
    p->loop = outer;
}

/* The variable is new in each round, so its test is the start of the body. */
static void parse_declaring_test(br_parser *p, ast_stmt *loop) {
    ast_expr *condition = parse_declaring_condition(p, &loop->body);
    ast_list *arms = &br_add_statement(p, &loop->body, STMT_IF, loop->at)->body;
    br_add_statement(p, arms, STMT_BLOCK, loop->at)->value = condition;
    ast_list *otherwise = &br_add_statement(p, arms, STMT_BLOCK, loop->at)->body;
    br_add_statement(p, otherwise, STMT_BREAK, loop->at);
}

/* while: 'while' (condition | declaring-condition) statement */
static void parse_while(br_parser *p, ast_list *list, const br_token *at) {
    ast_stmt *loop = br_add_statement(p, list, STMT_LOOP, at);
    size_t scope = br_open_scope(p);
    if (sees_declaring_condition(p, 0))
        parse_declaring_test(p, loop);
    else
        loop->value = parse_condition(p);
    parse_loop_body(p, loop);
    br_close_scope(p, scope);
}

/* do: 'do' statement 'while' condition ';' */
static void parse_do(br_parser *p, ast_list *list, const br_token *at) {
    ast_stmt *loop = br_add_statement(p, list, STMT_LOOP, at);
    loop->tests_last = true;
    parse_loop_body(p, loop);
    br_expect(p, "while");
    loop->value = parse_condition(p);
    br_expect(p, ";");
}

/* expression-statement: expression? ';' */
static void parse_expression_statement(br_parser *p, ast_list *list) {
    if (br_accept(p, ";"))
        return;
    ast_stmt *stmt = br_add_statement(p, list, STMT_EXPRESSION, br_peek(p, 0));
    stmt->value = br_settle(p, br_decay(p, br_parse_expression(p)));
    br_expect(p, ";");
}

/* for: 'for' '(' (declaration | expression-statement) expression? ';' expression? ')' statement */
static void parse_for(br_parser *p, ast_list *list, const br_token *at) {
    size_t scope = br_open_scope(p);
    list = &br_add_statement(p, list, STMT_BLOCK, at)->body;
    br_expect(p, "(");
    if (sees_declaration(p))
        br_parse_declaration(p, list);
    else
        parse_expression_statement(p, list);
    ast_stmt *loop = br_add_statement(p, list, STMT_LOOP, at);
    if (!br_sees(p, ";"))
        loop->value = br_check_condition(p, br_parse_expression(p));
    br_expect(p, ";");
    if (!br_sees(p, ")"))
        loop->step = br_settle(p, br_decay(p, br_parse_expression(p)));
    br_expect(p, ")");
    parse_loop_body(p, loop);
    br_close_scope(p, scope);
}

static int by_value_then_place(const void *a, const void *b) {
    const ast_expr *x = *(ast_expr *const *)a, *y = *(ast_expr *const *)b;
    if (x->bits != y->bits)
        return x->bits < y->bits ? -1 : 1;
    return (x->at > y->at) - (x->at < y->at);
}

static void check_labels_differ(br_parser *p, expr_list labels) {
    if (labels.count > 1)
        qsort(labels.items, labels.count, sizeof *labels.items, by_value_then_place);
    for (size_t i = 1; i < labels.count; i++) {
        if (labels.items[i]->bits == labels.items[i - 1]->bits) {
            br_reject(p, labels.items[i]->at, "the switch already has a case for this value");
            BR_HINT(p, "the other one is on line %d", labels.items[i - 1]->at->line);
        }
    }
}

static ast_expr *check_selector(br_parser *p, ast_expr *value) {
    if (is_bad(value))
        return value;
    if (type_is_integer(value->type))
        return br_to_scalar_type(p, value, promoted(value->type->scalar));
    return br_reject(p, value->at, "'switch' needs an integer, not '%s'",
                     br_settle(p, value)->type->name);
}

/* label: 'case' integer ':' | 'default' ':' */
static void parse_label(br_parser *p, ast_stmt *choice, expr_list *labels) {
    size_t start = p->now.at;
    const br_token *at = br_next(p);
    ast_stmt *section = choice->body.last;
    if (section->body.first || section == choice->body.first)
        section = br_add_statement(p, &choice->body, STMT_SECTION, at);
    if (br_token_is(at, "default")) {
        if (choice->is_default)
            br_reject(p, at, "the switch already has a default");
        choice->is_default = section->is_default = true;
    } else {
        ast_expr *label = br_convert(p, br_parse_integer(p, "a case label"), choice->value->type);
        if (!is_bad(label)) {
            BR_PUSH(p->arena, &section->labels, label);
            BR_PUSH(p->arena, labels, label);
        }
    }
    br_expect(p, ":");
    br_recover(p, start);
}

/* switch: 'switch' '(' expression ')' '{' (label | item)* '}'
 * The first section, which has no label, holds what stands before any. */
static void parse_switch(br_parser *p, ast_list *list, const br_token *at) {
    ast_stmt *choice = br_add_statement(p, list, STMT_SWITCH, at);
    br_expect(p, "(");
    choice->value = check_selector(p, br_parse_expression(p));
    br_expect(p, ")");
    const br_token *open = br_peek(p, 0);
    br_expect(p, "{");
    size_t scope = br_open_scope(p);
    p->breakables++;
    expr_list labels = {0};
    br_add_statement(p, &choice->body, STMT_SECTION, at);
    while (!sees_block_end(p)) {
        if (br_sees(p, "case") || br_sees(p, "default"))
            parse_label(p, choice, &labels);
        else
            parse_item(p, &choice->body.last->body);
    }
    p->breakables--;
    br_close_scope(p, scope);
    check_labels_differ(p, labels);
    expect_block_end(p, open);
}

/* return: 'return' expression? ';' */
static void parse_return(br_parser *p, ast_list *list, const br_token *at) {
    const ast_function *function = p->now.function;
    ast_stmt *stmt = br_add_statement(p, list, STMT_RETURN, at);
    ast_expr *value = br_sees(p, ";") ? NULL
                      : p->now.is_block && br_sees(p, "{")
                          ? br_parse_initializer(p, (declarator){.type = function->result})
                          : br_parse_expression(p);
    bool is_void = function->result->kind == TYPE_VOID;
    p->returns++;
    if (value && is_void && value->type->kind > TYPE_VOID) {
        br_reject(p, at, "'%s' is void, and cannot return a value", function->name);
        if (!function->is_block)
            BR_HINT(p, "assign the result to its '%s' parameter",
                    function->is_reduction ? "reduce" : "out");
    } else if (value) {
        stmt->value = br_convert(p, value, function->result);
    } else if (function->result->kind > TYPE_VOID) {
        br_reject(p, at, "'%s' must return a '%s'", function->name, function->result->name);
    }
    br_expect(p, ";");
}

/* jump: ('break' | 'continue') ';' */
static void parse_jump(br_parser *p, ast_list *list, const br_token *at) {
    bool is_break = br_token_is(at, "break");
    if (is_break ? p->breakables == 0 : !p->loop) {
        br_reject(p, at, "'%s' is outside any loop", br_spelling(p, at));
        BR_HINT(p, "'return' ends the work for this %s", p->now.is_block ? "thread" : "element");
    } else if (!is_break) {
        p->loop->has_continue = true;
    }
    br_add_statement(p, list, is_break ? STMT_BREAK : STMT_CONTINUE, at);
    br_expect(p, ";");
}

static void parse_goto(br_parser *p, ast_list *list, const br_token *at) {
    (void)list;
    br_reject(p, at, "kernels cannot have 'goto'");
    BR_HINT(p, "use 'break', 'continue', or 'return' from a helper");
    br_lose_track(p);
}

static void parse_misplaced(br_parser *p, ast_list *list, const br_token *at) {
    (void)list;
    if (br_token_is(at, "else"))
        br_reject(p, at, "this 'else' follows no 'if'");
    else
        br_reject(p, at, "'%s' must stand directly in the braces of a switch", br_spelling(p, at));
    br_lose_track(p);
}

static const struct {
    const char *keyword;
    void (*parse)(br_parser *p, ast_list *list, const br_token *at);
} keyword_statements[] = {
    {"if", parse_if},          {"for", parse_for},        {"while", parse_while},
    {"do", parse_do},          {"switch", parse_switch},  {"return", parse_return},
    {"break", parse_jump},     {"continue", parse_jump},  {"goto", parse_goto},
    {"else", parse_misplaced}, {"case", parse_misplaced}, {"default", parse_misplaced},
};

/* statement: block | if | for | while | do | switch | return | jump | 'discard' ';'
 *          | expression-statement */
static void parse_any_statement(br_parser *p, ast_list *list) {
    const br_token *at = br_peek(p, 0);
    for (size_t i = 0; i < BR_COUNTOF(keyword_statements); i++) {
        if (br_accept(p, keyword_statements[i].keyword)) {
            keyword_statements[i].parse(p, list, at);
            return;
        }
    }
    if (br_sees(p, "{")) {
        size_t scope = br_open_scope(p);
        br_parse_block(p, &br_add_statement(p, list, STMT_BLOCK, at)->body);
        br_close_scope(p, scope);
    } else if (br_sees(p, "discard") && !p->is_cuda && br_token_is(br_peek(p, 1), ";") &&
               !br_find_local(p, br_name_of(p, at), false)) {
        br_add_statement(p, list, STMT_DISCARD, br_next(p));
        br_note_use(&p->now.function->discard, at);
        br_next(p);
    } else if (br_word_of(p, at) == WORD_PLAIN && br_token_is(br_peek(p, 1), ":")) {
        br_reject(p, at, "kernels cannot have labels");
        p->now.at += 2;
    } else {
        parse_expression_statement(p, list);
    }
}

static void parse_statement(br_parser *p, ast_list *list) {
    br_descend(p);
    br_reject_cpp(p);
    parse_any_statement(p, list);
    p->nesting--;
}
