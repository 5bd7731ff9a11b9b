/* walk.c: the walk over a unit's file scope, and the services that all its parts use. */
#include "host/walk.h"

#include <string.h>

bool br_walk_deeper(walker *w) {
    if (w->depth < WALK_MAX_DEPTH) {
        w->depth++;
        return true;
    }
    if (!w->gave_up)
        br_error_at(w->diagnostics, token_at(w, w->at),
                    "host code is nested too deeply; the limit is about %d levels",
                    WALK_MAX_DEPTH / 2);
    w->gave_up = true;
    return false;
}

c_symbol *br_walk_declare(walker *w, c_symbol_kind kind, const br_token *name, const c_type *type) {
    c_symbol *symbol = br_scope_add(&w->scopes, kind, name->text, (size_t)name->length);
    symbol->type = type;
    symbol->declaration = w->declaration;
    return symbol;
}

static void add_literal_or_null(br_text *text, const char *string) {
    if (string)
        br_text_c_literal(text, string, strlen(string));
    else
        br_text_add(text, "0");
    br_text_add(text, ", ");
}

const char *br_walk_site(walker *w, size_t token, const char *name, const ir_layout *element) {
    br_text text = {.arena = w->arena};
    br_text_add(&text, "__extension__ &(struct br_host_site){");
    add_literal_or_null(&text, w->tokens->items[token].file);
    br_text_printf(&text, "%d, ", w->tokens->items[token].line);
    add_literal_or_null(&text, name);
    add_literal_or_null(&text, element ? element->name : NULL);
    br_text_add(&text, element && !br_layout_is_builtin(element) ? "&br_this_unit}" : "0}");
    return text.data;
}

void br_walk_unsupported(walker *w, size_t token, const char *what) {
    WALK_ERROR(w, token, "%s not supported in this version of Brook", what);
}

/* 1 to 3 for an opening bracket, the negative for its closing one, or 0. */
static int bracket_kind(const br_token *token) {
    static const char *const pairs[][2] = {{"(", ")"}, {"[", "]"}, {"{", "}"}};
    for (int i = 0; i < 3 && token->kind == TOKEN_PUNCTUATOR; i++) {
        if (br_token_is(token, pairs[i][0]))
            return i + 1;
        if (br_token_is(token, pairs[i][1]))
            return -i - 1;
    }
    return 0;
}

/* Returns a bracket that has no partner, or NULL. */
static const br_token *pair_brackets(walker *w) {
    const br_token *items = w->tokens->items;
    BR_LIST(size_t) open = {0};
    w->partner = BR_NEW(w->arena, size_t, w->tokens->count + 1);
    for (size_t i = 0; i < w->tokens->count; i++) {
        int kind = bracket_kind(&items[i]);
        if (kind > 0)
            BR_PUSH(w->arena, &open, i);
        if (kind >= 0)
            continue;
        if (open.count == 0)
            return &items[i];
        size_t first = open.items[--open.count];
        if (bracket_kind(&items[first]) != -kind)
            return br_token_is(&items[first], "{") ? &items[i] : &items[first];
        w->partner[first] = i;
    }
    return open.count > 0 ? &items[open.items[open.count - 1]] : NULL;
}

/* A kernel too broken for the front end to list. Its parameters would pass for host streams. */
static bool skip_broken_kernel(walker *w) {
    bool is_kernel = false;
    size_t end = w->at;
    for (; token_at(w, end)->kind == TOKEN_NAME; end++)
        is_kernel |= is_at(w, end, "kernel") || is_at(w, end, "reduce") ||
                     is_at(w, end, "__global__") || is_at(w, end, "__device__");
    if (!is_kernel)
        return false;
    while (end < w->tokens->count && !is_at(w, end, ";") && !is_at(w, end, "{"))
        end = after(w, end);
    w->at = after(w, end);
    return true;
}

static void walk_file_scope(walker *w) {
    const br_kernel_decl *kernels = w->unit->kernels.items;
    size_t next = 0, count = w->unit->kernels.count;
    while (!at_end(w)) {
        w->declaration = w->at;
        if (next < count && kernels[next].span.first <= w->at) {
            br_walk_kernel(w, &kernels[next]);
            w->at = kernels[next++].span.end;
        } else if (!w->kernels_failed || !skip_broken_kernel(w)) {
            br_walk_declaration(w);
        }
        if (w->at == w->declaration)
            w->at = after(w, w->at);
    }
}

void br_walk_unit(walker *w) {
    br_edits_init(&w->edits, w->arena, w->tokens);
    br_scopes_init(&w->scopes, w->arena, w->tokens->count);
    br_walk_provide_operations(w);
    br_scope_enter(&w->scopes);
    w->kernels_failed = br_diagnostics_status(w->diagnostics) != BR_OK;
    const br_token *lone = pair_brackets(w);
    if (lone && !w->kernels_failed)
        br_error_at(w->diagnostics, lone, "this '%s' has no partner", text_of(w, lone));
    if (lone)
        return;
    walk_file_scope(w);
    br_walk_report_short_copies(w);
}
