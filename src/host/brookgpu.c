#include "host/brookgpu.h"

#include "host/translate.h"

#include <string.h>

bool br_brookgpu_refuse_classes(walker *w) {
    for (size_t at = 0; at < w->tokens->count; at++) {
        bool qualifies = is_at(w, at + 1, ":") && is_at(w, at + 2, ":");
        if (is_at(w, at, "brook") && (qualifies || is_at(w, at - 1, "namespace"))) {
            WALK_ERROR(w, at, BR_NO_CLASSES);
            br_hint(w->diagnostics, BR_NO_CLASSES_HINT);
            return true;
        }
    }
    return false;
}

void br_brookgpu_cut_octals(walker *w) {
    for (size_t at = 0; at < w->tokens->count; at++) {
        if (token_at(w, at)->kind != TOKEN_NUMBER || *token_at(w, at)->text != '0' ||
            !is_old(w, at))
            continue;
        const char *text = text_at(w, at), *suffix = text + strspn(text, "0123456789");
        int good = (int)strspn(text, "01234567");
        if (text + good < suffix && !suffix[strspn(suffix, "uUlL")])
            br_edit_replace(&w->edits, at, br_format(w->arena, "%.*s%s", good, text, suffix));
    }
}

static bool is_from_library(const walker *w, const c_symbol *symbol) {
    return symbol && symbol->depth == DEPTH_FILE &&
           token_at(w, symbol->declaration)->in_system_header;
}

/* Whether a body follows the parameters at `open`, perhaps after their types in C's oldest style.
 */
static bool has_body(const walker *w, size_t open) {
    size_t next = after(w, open);
    const c_symbol *word = symbol_at(w, next);
    return is_at(w, next, "{") ||
           (word && word->kind != SYMBOL_ATTRIBUTE && br_walk_starts_type(w, next));
}

static bool is_defined_here(const walker *w, const char *name) {
    for (size_t at = 0; at < w->tokens->count; at = after(w, at))
        if (is_at(w, at, name) && is_old(w, at) && is_at(w, at + 1, "(") && has_body(w, at + 1))
            return true;
    return false;
}

static bool is_real(const c_type *type) {
    return type->layout && br_layout_is_real(type->layout);
}

/* Near enough for a prototype that was written from memory. */
static bool is_similar(const c_type *a, const c_type *b) {
    return a->kind == C_UNKNOWN || b->kind == C_UNKNOWN ||
           (a->kind == b->kind && is_real(a) == is_real(b));
}

static bool is_same(const c_type *a, const c_type *b) {
    if (a->kind == C_POINTER && b->kind == C_POINTER)
        return a->target->is_const == b->target->is_const && is_same(a->target, b->target);
    return a->kind == b->kind && a->layout == b->layout && a->record == b->record;
}

static bool params_match(const c_type *a, const c_type *b,
                         bool (*match)(const c_type *, const c_type *)) {
    bool matches = a->params.count == b->params.count;
    for (size_t i = 0; matches && i < a->params.count; i++)
        matches = match(a->params.items[i].type, b->params.items[i].type);
    return matches;
}

static bool resembles(const c_type *loose, const c_type *function) {
    return function->kind == C_FUNCTION &&
           (loose->target->kind == C_VOID || is_similar(loose->target, function->target)) &&
           (loose->params.count == 0 || params_match(loose, function, is_similar));
}

bool br_brookgpu_drop_prototype(walker *w, const c_specifiers *specifiers,
                                const c_declarator *declarator) {
    size_t at = declarator->place;
    if (!is_old(w, at) || declarator->type->kind != C_FUNCTION || specifiers->is_typedef ||
        specifiers->is_static || !is_among(w, w->at, ", ;"))
        return false;
    const c_symbol *earlier = symbol_at(w, at);
    const char *name = text_of(w, declarator->name);
    const br_kernel_decl *kernel = br_walk_find_kernel(w, name);
    bool is_declared = (earlier && earlier->kind == SYMBOL_OPERATION) ||
                       (is_from_library(w, earlier) && resembles(declarator->type, earlier->type));
    if (!(kernel && kernel->kernel) && (!is_declared || is_defined_here(w, name)))
        return false;
    br_edit_replace(&w->edits, at, br_format(w->arena, "br_dropped_%zu", at));
    return true;
}

/* As in C++, the library's own declaration may be repeated, and its function replaced. */
static bool is_the_library_s(const c_specifiers *specifiers, const c_type *own,
                             const c_type *library) {
    if (!specifiers || specifiers->is_static || specifiers->is_typedef)
        return false;
    if (own->kind != C_FUNCTION || library->kind != C_FUNCTION)
        return specifiers->is_extern && own->kind == library->kind;
    return is_same(own->target, library->target) && params_match(own, library, is_same);
}

void br_brookgpu_name_apart(walker *w, const c_specifiers *specifiers, size_t name,
                            c_symbol *symbol, const c_symbol *earlier) {
    bool has_linkage = symbol->type->kind == C_FUNCTION || (specifiers && specifiers->is_extern);
    if (!is_old(w, name) || !earlier || (w->scopes.depth > DEPTH_FILE && !has_linkage))
        return;
    bool is_bare_tag = earlier->kind == SYMBOL_TYPEDEF && earlier->c_name;
    symbol->is_renamed =
        earlier->is_renamed || (is_from_library(w, earlier) && !is_bare_tag &&
                                !is_the_library_s(specifiers, symbol->type, earlier->type));
    if (!symbol->is_renamed)
        return;
    symbol->c_name = br_format(w->arena, "brook_own_%s", text_at(w, name));
    br_edit_replace(&w->edits, name, symbol->c_name);
}

void br_brookgpu_share_parameters(walker *w, size_t brace) {
    for (const c_symbol *each = w->scopes.latest; w->is_brookgpu && each->depth == w->scopes.depth;
         each = each->declared_before) {
        if (!each->is_parameter || !each->is_exchanged)
            continue;
        const char *name = name_of(w, each);
        br_edit_after(
            &w->edits, brace,
            br_format(w->arena,
                      " br_host_stream *br_shared_%s __attribute__((unused, "
                      "cleanup(br_host_leave_shared))) = br_host_share(%s, (br_host_stream *)&%s);",
                      name, br_walk_site(w, brace, NULL, NULL), name));
    }
}

void br_brookgpu_fix_main(walker *w, const c_specifiers *specifiers, c_declarator *declarator) {
    const c_type *type = declarator->type;
    if (!is_old(w, declarator->place) || !is_at(w, declarator->place, "main") ||
        type->kind != C_FUNCTION || type->target->kind != C_VOID ||
        specifiers->spelling.first == specifiers->spelling.end)
        return;
    br_edit_replace(&w->edits, specifiers->spelling.first, "int");
    c_type *fixed = br_c_derive(w->arena, C_FUNCTION, &br_c_number);
    fixed->params = type->params;
    declarator->type = fixed;
}

/* The sizes in the brackets after a parameter's name, each after a comma; or NULL. */
static const char *array_sizes(walker *w, size_t name, int rank) {
    br_text sizes = {.arena = w->arena};
    for (size_t open = name + !is_at(w, name, "["); rank-- > 0; open = after(w, open)) {
        br_span size = {open + 1, after(w, open) - 1};
        if (size.first >= size.end)
            return NULL;
        br_text_printf(&sizes, ", (%s)", br_span_written(&w->edits, size));
    }
    return sizes.data;
}

bool br_brookgpu_pass_constant_array(walker *w, const c_value *value, const br_kernel_decl *decl,
                                     size_t index) {
    const ir_param *param = &decl->kernel->params[index];
    const c_type *held = br_c_pointee(value->type);
    if (!w->is_brookgpu || param->kind != IR_PARAM_GATHER || !held ||
        !br_walk_is_type(w, br_c_innermost(held), param->type))
        return false;
    const char *sizes = array_sizes(w, decl->param_types[index].end, param->rank);
    if (!sizes)
        return false;
    size_t at = value->span.first;
    const char *available = br_walk_available_size(w, value);
    br_edit_wrap(&w->edits, value->span,
                 br_format(w->arena, "br_host_constant_array(%s, &br_view_%zu, %d%s%s, ",
                           br_walk_site(w, at, param->name, param->type), at, param->rank, sizes,
                           br_walk_padding(param->rank)),
                 br_format(w->arena, ", %s)", available));
    BR_PUSH(w->arena, &w->views, at);
    return true;
}
