/* statement.c: blocks, statements and function bodies, with their scopes. */
#include "host/brookgpu.h"
#include "host/cuda.h"

static void statement(walker *w);

static const live_stream *enter(walker *w) {
    br_scope_enter(&w->scopes);
    return w->jumps.live;
}

static void leave(walker *w, const live_stream *live) {
    br_scope_leave(&w->scopes);
    w->jumps.live = live;
}

static void statements(walker *w) {
    size_t open = w->at++, close = w->partner[open];
    while (w->at < close) {
        size_t start = w->at;
        statement(w);
        br_walk_note_statement(w, open, start);
        if (w->at == start)
            w->at = after(w, start);
    }
    br_walk_spend_streams(w, open);
    w->at = close + 1;
}

void br_walk_block(walker *w) {
    const live_stream *live = enter(w);
    statements(w);
    leave(w, live);
}

static void condition(walker *w) {
    if (next_is(w, "("))
        br_walk_primary(w);
}

static void labels(walker *w) {
    for (;; w->jumps.label_count++) {
        size_t at = w->at;
        if (take(w, "case") || take(w, "default")) {
            br_walk_check_case(w, at);
            br_walk_constant(w);
            if (take(w, "..."))
                br_walk_constant(w);
            take(w, ":");
        } else if (token_at(w, at)->kind == TOKEN_NAME && is_at(w, at + 1, ":")) {
            br_walk_mark(w, &w->jumps.labels, at);
            w->at += 2;
        } else {
            return;
        }
    }
}

/* `if (T x = value) ...` becomes `{ T x = value; if (x) ... }`. */
static void declaring_if(walker *w) {
    size_t open = w->at++, close = w->partner[open];
    const live_stream *live = enter(w);
    br_walk_declaration(w);
    const c_symbol *variable = w->scopes.latest;
    br_edit_replace(&w->edits, open - 1, "{");
    br_edit_replace(&w->edits, open, "");
    if (is_at(w, w->at - 1, ";")) {
        br_edit_after(&w->edits, w->at - 1, " if (");
        br_walk_expression(w);
    } else {
        const char *name = name_of(w, variable);
        br_edit_replace(
            &w->edits, close,
            br_format(w->arena, "; if (%s)", variable->c_name ? variable->c_name : name));
    }
    w->at = close + 1;
    statement(w);
    if (take(w, "else"))
        statement(w);
    if (!w->gave_up)
        br_edit_after(&w->edits, w->at - 1, " }");
    leave(w, live);
}

/* A chain of `else if` is a loop, so that its length does not count as depth. */
static void if_statement(walker *w) {
    do {
        if (is_cpp(w, w->at) && next_is(w, "(") && br_walk_starts_type(w, w->at + 1)) {
            declaring_if(w);
            return;
        }
        condition(w);
        statement(w);
        if (!take(w, "else"))
            return;
    } while (take(w, "if"));
    statement(w);
}

/* `for (a; b;` cannot hold two declarations, so those become `{ a; for (; b;`. */
static void for_statement(walker *w) {
    size_t keyword = w->at - 1, open = w->at;
    if (!take(w, "("))
        return;
    const live_stream *live = enter(w);
    bool is_hoisted = br_walk_starts_declaration(w) && br_walk_declaration(w);
    if (is_hoisted) {
        br_edit_replace(&w->edits, keyword, "{");
        br_edit_replace(&w->edits, open, "");
        br_edit_after(&w->edits, w->at - 1, " for (;");
    }
    while (w->at < w->partner[open]) {
        size_t start = w->at;
        br_walk_expression(w);
        w->at = w->at == start ? after(w, start) : w->at;
    }
    w->at = after(w, open);
    statement(w);
    if (is_hoisted && !w->gave_up)
        br_edit_after(&w->edits, w->at - 1, " }");
    leave(w, live);
}

static void switch_statement(walker *w) {
    condition(w);
    const live_stream *outer = w->jumps.live_at_switch;
    w->jumps.live_at_switch = w->jumps.live;
    statement(w);
    w->jumps.live_at_switch = outer;
}

static void goto_statement(walker *w) {
    if (token_at(w, w->at)->kind == TOKEN_NAME) {
        br_walk_mark(w, &w->jumps.gotos, w->at++);
    } else {
        br_walk_mark(w, &w->jumps.computed_gotos, w->at - 1);
        br_walk_expression(w);
    }
    take(w, ";");
}

static void simple_statement(walker *w) {
    if (is_among(w, w->at, "asm __asm __asm__")) {
        while (token_at(w, w->at)->kind == TOKEN_NAME)
            w->at++;
    }
    bool returns = take(w, "return");
    if (returns && is_old(w, w->at) && next_is(w, ";") && w->result && w->result->kind == C_NUMBER)
        br_edit_after(&w->edits, w->at - 1, " 0");
    c_value value = br_walk_expression(w);
    if (returns && w->result)
        br_walk_fit(w, &value, w->result);
    take(w, ";");
}

static void unlabelled_statement(walker *w) {
    if (next_is(w, "{")) {
        br_walk_block(w);
    } else if (take(w, "if")) {
        if_statement(w);
    } else if (take(w, "for")) {
        for_statement(w);
    } else if (take(w, "switch")) {
        switch_statement(w);
    } else if (take(w, "while")) {
        condition(w);
        statement(w);
    } else if (take(w, "do")) {
        statement(w);
        take(w, "while");
        simple_statement(w);
    } else if (take(w, "goto")) {
        goto_statement(w);
    } else if (!next_is(w, "return") && !next_is(w, "else") && br_walk_starts_declaration(w)) {
        br_walk_declaration(w);
    } else {
        simple_statement(w);
    }
}

static void statement(walker *w) {
    size_t first = w->at;
    labels(w);
    /* C has no label on a declaration. */
    if (w->at > first && is_cpp(w, first) && br_walk_starts_type(w, w->at))
        br_edit_after(&w->edits, w->at - 1, ";");
    if (br_walk_deeper(w)) {
        unlabelled_statement(w);
        br_walk_refuse_views(w, first);
        w->depth--;
    }
}

void br_walk_function_body(walker *w, const c_type *function) {
    if (!next_is(w, "{"))
        return;
    const br_token *open = token_at(w, w->at);
    if (open->in_system_header && open[-1].in_system_header) {
        w->at = after(w, w->at);
        return;
    }
    function_jumps outer = w->jumps;
    const c_type *outer_result = w->result;
    w->jumps = (function_jumps){.depth = w->scopes.depth + 1};
    w->result = function->target;
    br_scope_enter(&w->scopes);
    for (size_t i = 0; i < function->params.count; i++) {
        const c_field *parameter = &function->params.items[i];
        if (parameter->name)
            br_walk_declare(w, SYMBOL_OBJECT, parameter->name, parameter->type)->is_parameter =
                true;
        else if (is_cpp(w, w->at))
            br_walk_parameter_name(w, function, i);
    }
    size_t brace = w->at;
    statements(w);
    br_brookgpu_share_parameters(w, brace);
    br_scope_leave(&w->scopes);
    br_walk_check_gotos(w);
    w->jumps = outer;
    w->result = outer_result;
}
