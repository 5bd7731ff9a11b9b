/* walk.c: the walk over a unit's file scope, and the services that all its parts use. */
#include "host/brookgpu.h"
#include "host/cuda.h"

#include <string.h>

bool br_walk_has_comma(const walker *w, size_t open) {
    for (size_t i = open + 1; i < w->partner[open]; i = after(w, i))
        if (is_at(w, i, ","))
            return true;
    return false;
}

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
    if (kind == SYMBOL_OBJECT && type->referent) {
        symbol->type = type->target;
        symbol->c_name = br_format(w->arena, "(*%s)", text_of(w, name));
    }
    return symbol;
}

const char *br_walk_place(const walker *w, size_t token) {
    const br_token *at = &w->tokens->items[token];
    br_text text = {.arena = w->arena};
    br_text_c_literal(&text, at->file, strlen(at->file));
    br_text_printf(&text, ", %d", at->line);
    return text.data;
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
    br_text_printf(&text, "__extension__ &(struct br_host_site){%s, ", br_walk_place(w, token));
    add_literal_or_null(&text, name);
    add_literal_or_null(&text, element ? element->name : NULL);
    br_text_add(&text, element && !br_layout_is_builtin(element) ? "&br_this_unit}" : "0}");
    return text.data;
}

const char *br_walk_stream_site(walker *w, size_t token, const c_value *stream) {
    const ir_layout *element = stream->type->kind == C_STREAM ? stream->type->layout : NULL;
    return br_walk_site(w, token, written(w, stream), element);
}

/* Priorities keep those of a file in order, and ahead of the program's own constructors. */
const char *br_walk_startup_heading(walker *w) {
    int number = w->constructor_count++;
    return br_format(w->arena, "__attribute__((constructor(%d))) static void br_create_%d(void)",
                     (int)br_min(1000 + number, 65000), number);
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

const br_token *br_walk_prepare(walker *w) {
    br_edits_init(&w->edits, w->arena, w->tokens);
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
        is_kernel |= is_among(w, end, "kernel reduce __global__ __device__");
    if (!is_kernel)
        return false;
    while (end < w->tokens->count && !is_at(w, end, ";") && !is_at(w, end, "{"))
        end = after(w, end);
    w->at = after(w, end);
    return true;
}

static void walk_kernel(walker *w, const br_kernel_decl *decl) {
    if (decl->is_host_too && !w->kernels_failed)
        br_walk_declaration(w);
    else if (w->is_cuda && decl->kernel)
        br_cuda_kernel(w, decl);
    else
        br_walk_kernel(w, decl);
}

static void walk_file_scope(walker *w) {
    const br_unit *unit = w->unit;
    size_t kernel = 0, variable = 0;
    while (!at_end(w)) {
        w->declaration = w->at;
        if (kernel < unit->kernels.count && unit->kernels.items[kernel].span.first <= w->at) {
            walk_kernel(w, &unit->kernels.items[kernel]);
            w->at = unit->kernels.items[kernel++].span.end;
        } else if (variable < unit->symbol_decls.count &&
                   unit->symbol_decls.items[variable].span.first <= w->at) {
            br_cuda_variables(w, &unit->symbol_decls.items[variable]);
            w->at = unit->symbol_decls.items[variable++].span.end;
        } else if (!w->kernels_failed || !skip_broken_kernel(w)) {
            br_walk_declaration(w);
        }
        if (w->at == w->declaration)
            w->at = after(w, w->at);
    }
}

/* Gives the keywords of CUDA and C++ their spelling in C, wherever they stand. */
static void respell_keywords(walker *w) {
    for (size_t i = 0; i < w->tokens->count; i++) {
        const c_symbol *word = token_at(w, i)->in_system_header ? NULL : symbol_at(w, i);
        bool is_attribute = word && word->kind == SYMBOL_ATTRIBUTE && is_at(w, i + 1, "(");
        if (word && word->c_name && word->kind != SYMBOL_ENUMERATOR &&
            !is_at(w, i - 3, "__attribute__")) {
            br_edit_replace(&w->edits, i, word->c_name);
        } else if (is_attribute && is_among(w, i, "__align__ alignas")) {
            br_edit_replace(&w->edits, i, "__attribute__((aligned");
            br_edit_after(&w->edits, w->partner[i + 1], "))");
        } else if (is_attribute && is_at(w, i, "__launch_bounds__")) {
            br_edit_erase(&w->edits, (br_span){i, after(w, i + 1)});
        } else if (w->is_cuda && is_cpp(w, i) && is_at(w, i, "alignof")) {
            br_edit_replace(&w->edits, i, "_Alignof");
        }
    }
}

/* A .cu file has its dim3 from cuda_runtime.h. */
static void provide_dim3(walker *w) {
    c_type *type = br_c_derive(w->arena, C_RECORD, NULL);
    type->record = br_c_builtin(w->arena, "uint3")->record;
    type->record->name = "struct br_host_dim3";
    type->record->is_dim3 = true;
    br_scope_provide(&w->scopes, SYMBOL_TYPEDEF, "dim3");
    w->dim3 = w->scopes.latest->type = type;
}

void br_walk_unit(walker *w) {
    w->registrations.arena = w->startup.arena = w->arena;
    br_scopes_init(&w->scopes, w->arena, w->tokens->count, w->is_cuda);
    provide_dim3(w);
    if (w->is_cuda || w->is_brookgpu)
        br_cpp_provide_functions(w);
    if (!w->is_cuda)
        br_walk_provide_operations(w);
    br_scope_enter(&w->scopes);
    w->kernels_failed = br_diagnostics_status(w->diagnostics) != BR_OK;
    const br_token *lone = br_walk_prepare(w);
    if (lone && !w->kernels_failed)
        br_error_at(w->diagnostics, lone, "this '%s' has no partner", text_of(w, lone));
    if (lone)
        return;
    respell_keywords(w);
    br_brookgpu_cut_octals(w);
    walk_file_scope(w);
    br_walk_report_short_copies(w);
}
