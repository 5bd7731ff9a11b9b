/* cpp_declaration.c: where a declaration in a .cu file means more than it would in C: references,
 * default arguments, linkage, and functions that share a name with the C library's. */
#include "host/cuda.h"

#include <string.h>

bool br_cpp_starts_initialiser(const walker *w, const c_specifiers *specifiers,
                               const c_declarator *declarator) {
    size_t inside = w->at + 1;
    if (!(is_cpp(w, w->at) || is_dim3(specifiers->type)) || specifiers->is_typedef ||
        !declarator->name || declarator->name != token_at(w, w->at - 1))
        return false;
    /* The old dialect has definitions such as `f(a, b) int a, b; {`. */
    if (w->is_brookgpu && !is_among(w, after(w, w->at), ", ;"))
        return false;
    bool is_undeclared = token_at(w, inside)->kind == TOKEN_NAME && !symbol_at(w, inside) &&
                         !is_among(w, inside, "new sizeof") &&
                         (w->is_brookgpu || token_at(w, inside + 1)->kind == TOKEN_NAME ||
                          is_among(w, inside + 1, "* &"));
    return !is_among(w, inside, ") ...") && !br_walk_starts_type(w, inside) && !is_undeclared &&
           !is_at(w, after(w, w->at), "{");
}

const c_type *br_cpp_reference(walker *w, const c_specifiers *specifiers, const c_type *type) {
    size_t sign = w->at++, stars = sign;
    if (is_at(w, sign, "&&"))
        br_cpp_outside(w, sign, "references with '&&' are");
    while (stars > specifiers->span.end && !is_among(w, stars - 1, ", ("))
        stars--;
    c_type *reference = br_c_derive(w->arena, C_POINTER, type);
    reference->referent = br_format(w->arena, "%s %s", br_span_edited(&w->edits, specifiers->span),
                                    br_span_edited(&w->edits, (br_span){stars, sign}));
    br_edit_replace(&w->edits, sign, specifiers->is_auto_type ? " " : "*");
    return reference;
}

void br_cpp_default_argument(walker *w, c_field *parameter) {
    size_t sign = w->at - 1;
    w->wants_constant++;
    c_value value = br_walk_assignment(w);
    w->wants_constant--;
    if (parameter->type->referent)
        br_cpp_bind(w, &value, parameter->type);
    else
        br_walk_convert(w, &value, parameter->type);
    parameter->default_value = br_span_edited(&w->edits, value.span);
    parameter->default_span = value.span;
    br_edit_erase(&w->edits, (br_span){sign, w->at});
}

static bool same_type(const c_type *a, const c_type *b) {
    for (; br_c_pointee(a) && br_c_pointee(b); a = a->target)
        b = b->target;
    bool same_layout = a->layout == b->layout ||
                       (a->layout && b->layout && br_layouts_equal(a->layout, b->layout));
    return a->kind == C_UNKNOWN || b->kind == C_UNKNOWN ||
           (a->kind == b->kind && same_layout && a->record == b->record);
}

static bool same_parameters(const c_type *a, const c_type *b) {
    bool same = a->params.count == b->params.count;
    for (size_t i = 0; same && i < a->params.count; i++)
        same = same_type(a->params.items[i].type, b->params.items[i].type);
    return same;
}

static bool has_word(const walker *w, br_span span, const char *words) {
    for (size_t i = span.first; i < span.end; i++)
        if (is_among(w, i, words))
            return true;
    return false;
}

/* In C++ any file may define an inline function. A copy for each file does the same, unless there
 * is a static variable to share, or a prototype has promised an external function. */
static void link_inline(walker *w, const c_specifiers *specifiers, bool is_redeclared) {
    bool shares = next_is(w, "{") && has_word(w, (br_span){w->at, after(w, w->at)}, "static");
    bool is_weak = !specifiers->is_static && (is_redeclared || shares || specifiers->is_extern);
    const char *instead = is_weak                 ? "__attribute__((weak))"
                          : specifiers->is_static ? "__attribute__((unused)) inline"
                                                  : "static __attribute__((unused)) inline";
    for (size_t i = specifiers->span.first; i < specifiers->span.end; i++) {
        if (is_among(w, i, "inline __inline __inline__ __forceinline__")) {
            br_edit_replace(&w->edits, i, instead);
            instead = "";
        }
    }
}

/* C++ keeps a program's `select` or `random` apart from the library's by its parameters. */
static void name_apart(walker *w, const c_specifiers *specifiers, c_symbol *symbol,
                       c_symbol *library) {
    const char *name = name_of(w, symbol);
    bool is_declared = library && library->type->kind == C_FUNCTION;
    if (!w->kernel && (specifiers->is_extern || strcmp(name, "main") == 0 ||
                       (is_declared && same_parameters(library->type, symbol->type))))
        return;
    if (library || br_is_c_library_name(name))
        symbol->c_name = br_format(w->arena, "brook_own_%s", name);
    symbol->hidden = library;
}

static void redeclare(walker *w, size_t name, c_symbol *symbol, const c_symbol *earlier) {
    bool may_be_unstated =
        w->is_brookgpu && (!symbol->type->params.count || !earlier->type->params.count);
    if (!may_be_unstated && !same_parameters(symbol->type, earlier->type)) {
        br_cpp_outside(w, name,
                       br_format(w->arena, "overloaded functions, such as the two named '%s', are",
                                 text_at(w, name)));
        return;
    }
    symbol->c_name = earlier->c_name;
    symbol->hidden = earlier->hidden;
    symbol->is_internal = earlier->is_internal;
    for (size_t i = 0; i < symbol->type->params.count && !may_be_unstated; i++) {
        const c_field *before = &earlier->type->params.items[i];
        if (before->default_value) {
            symbol->type->params.items[i].default_value = before->default_value;
            symbol->type->params.items[i].default_span = before->default_span;
        }
    }
}

static void declared_function(walker *w, const c_specifiers *specifiers, size_t name,
                              c_symbol *symbol, c_symbol *earlier) {
    bool is_function = earlier && earlier->kind == SYMBOL_OBJECT &&
                       (earlier->type->kind == C_FUNCTION || earlier->depth == DEPTH_PROVIDED);
    bool is_library = is_function && is_from_system(w, earlier);
    if (symbol->type->target->referent)
        br_cpp_outside(w, name, "functions that return a reference are");
    else if (specifiers->is_auto_type)
        br_cpp_outside(w, name, "functions that return 'auto' are");
    if (is_function && !is_library)
        redeclare(w, name, symbol, earlier);
    else if (w->is_cuda)
        name_apart(w, specifiers, symbol, is_library ? earlier : NULL);
    if (symbol->c_name)
        br_edit_replace(&w->edits, name, symbol->c_name);
    symbol->kernel = w->kernel;

    c_specifiers linked = *specifiers;
    if (symbol->is_internal && !specifiers->is_static && !specifiers->is_extern) {
        br_edit_before(&w->edits, specifiers->span.first, "static ");
        linked.is_static = true;
    }
    bool is_redeclared = is_function && !is_library;
    link_inline(w, &linked, is_redeclared);
    symbol->is_internal =
        linked.is_static || (!is_redeclared && !specifiers->is_extern && !next_is(w, "{") &&
                             has_word(w, specifiers->span, "inline __forceinline__"));
}

/* Constants and the device's variables belong to their file. */
static void link_variable(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                          const c_symbol *earlier) {
    bool is_private = br_c_innermost(declarator->type)->is_const || w->in_device_variables;
    bool is_promised = earlier && earlier->kind == SYMBOL_OBJECT && earlier->depth == DEPTH_FILE;
    if (declarator->span.first != specifiers->span.end)
        return;
    for (size_t i = specifiers->span.first; i < specifiers->span.end; i++)
        if (is_at(w, i, "inline"))
            br_edit_replace(&w->edits, i, is_private ? "" : "__attribute__((weak))");
    if (is_private && !specifiers->is_extern && !is_promised)
        br_edit_before(&w->edits, specifiers->span.first,
                       specifiers->is_static ? "__attribute__((unused)) "
                                             : "static __attribute__((unused)) ");
}

void br_cpp_declared(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                     c_symbol *symbol, c_symbol *earlier) {
    if (specifiers->is_typedef)
        return;
    if (declarator->type->kind == C_FUNCTION)
        declared_function(w, specifiers, declarator->place, symbol, earlier);
    else if (w->scopes.depth == DEPTH_FILE)
        link_variable(w, specifiers, declarator, earlier);
}
