/* declaration.c: declarations of variables, types, functions and members.
 * A stream has another base type in C than its neighbours, so `float s<n>, x;` is cut in two. */
#include "host/brookgpu.h"
#include "host/cuda.h"

/* One declaration, as its declarators go by. */
typedef struct declaration {
    c_specifiers specifiers;
    const char *written; /* the specifiers, for a declarator that must start afresh */
    bool needs_restart;  /* the specifiers no longer hold for the next declarator */
    bool was_cut;
} declaration;

static c_symbol *declare(walker *w, const c_specifiers *specifiers,
                         const c_declarator *declarator) {
    size_t name = (size_t)(declarator->name - w->tokens->items);
    c_symbol *earlier = symbol_at(w, name);
    /* A header for C files may declare a kernel once more, as the function that it is to them. */
    if (earlier && earlier->kind == SYMBOL_KERNEL && earlier->kernel->kernel &&
        declarator->type->kind == C_FUNCTION)
        return earlier;

    c_symbol *symbol = br_walk_declare(w, specifiers->is_typedef ? SYMBOL_TYPEDEF : SYMBOL_OBJECT,
                                       declarator->name, declarator->type);
    symbol->storage = specifiers->storage;
    symbol->is_iterator = specifiers->is_iterator;
    symbol->has_value = declarator->rank > 0 && declarator->count >= 0;
    symbol->value = declarator->count;
    symbol->may_change =
        specifiers->is_extern || (w->scopes.depth == DEPTH_FILE && !specifiers->is_static);
    c_record *record = declarator->type->record;
    if (specifiers->is_typedef && record && !record->name) {
        record->name = text_of(w, declarator->name);
        record->spelling = (br_span){name, name + 1};
    }
    br_brookgpu_name_apart(w, specifiers, name, symbol, earlier);
    if (is_cpp(w, name))
        br_cpp_declared(w, specifiers, declarator, symbol, earlier);
    return symbol;
}

/* The specifiers again, without defining a struct twice. */
static const char *repeat_specifiers(walker *w, const c_specifiers *specifiers) {
    br_span head = specifiers->span, tail = {head.end, head.end};
    for (size_t i = head.first; i < head.end && specifiers->has_body; i = after(w, i)) {
        if (is_at(w, i, "{")) {
            tail.first = after(w, i);
            head.end = i;
        }
    }
    return br_format(w->arena, "%s %s", br_span_edited(&w->edits, head),
                     br_span_edited(&w->edits, tail));
}

static void separate(walker *w, declaration *whole, const c_declarator *declarator) {
    bool is_first = declarator->span.first == whole->specifiers.span.end;
    if (w->is_cuda && whole->specifiers.is_auto_type && !is_first) {
        const char *again = br_span_edited(&w->edits, whole->specifiers.span);
        br_edit_replace(&w->edits, declarator->span.first - 1, br_format(w->arena, "; %s ", again));
        whole->was_cut = true;
    } else if (declarator->open || whole->needs_restart) {
        if (!whole->written)
            whole->written = repeat_specifiers(w, &whole->specifiers);
        br_walk_respecify(w, &whole->specifiers, declarator, whole->written);
        whole->was_cut |= !is_first;
    }
    whole->needs_restart = declarator->open != 0;
}

static bool starts_definition(const walker *w, const c_declarator *declarator) {
    const c_type *type = declarator->type;
    if (type->kind != C_FUNCTION)
        return false;
    bool has_bare_names = type->params.count > 0 && type->params.items[0].type == &br_c_unknown;
    return next_is(w, "{") || (has_bare_names && br_walk_starts_declaration(w));
}

static void give_type(const c_type *function, const c_declarator *declarator, const c_type *type) {
    for (size_t i = 0; i < function->params.count && declarator->name; i++) {
        c_field *parameter = &function->params.items[i];
        if (parameter->name && br_tokens_alike(parameter->name, declarator->name))
            parameter->type = type;
    }
}

/* The declarations between `f(a, b)` and the body, in C's oldest style. */
static void old_style_parameters(walker *w, const c_type *function) {
    while (br_walk_starts_declaration(w)) {
        declaration whole = {.specifiers = br_walk_specifiers(w)};
        do {
            c_declarator declarator = br_walk_declarator(w, &whole.specifiers);
            br_walk_drop_extents(w, &declarator);
            separate(w, &whole, &declarator);
            const c_type *type = declarator.type;
            give_type(function, &declarator,
                      type->kind == C_ARRAY ? br_c_derive(w->arena, C_POINTER, type->target)
                                            : type);
        } while (take(w, ","));
        if (!take(w, ";"))
            return;
    }
}

static void definition(walker *w, const c_declarator *declarator, const c_symbol *symbol) {
    if (!w->first_function && !declarator->name->in_system_header)
        w->first_function = declarator->name;
    if (w->kernel) {
        br_cuda_stub(w, symbol);
        return;
    }
    old_style_parameters(w, declarator->type);
    br_walk_function_body(w, declarator->type);
}

/* declaration = specifiers (declarator ("=" initialiser)? ("," ...)*)? ";"
 *             | specifiers declarator block */
bool br_walk_declaration(walker *w) {
    if (take(w, "_Static_assert")) {
        w->wants_constant++;
        br_walk_expression(w);
        w->wants_constant--;
        return false;
    }
    if (w->is_cuda && next_is(w, "main")) /* nvcc takes it with no type */
        br_edit_before(&w->edits, w->at, "int ");
    declaration whole = {.specifiers = br_walk_specifiers(w)};
    br_text later = {.arena = w->arena};
    do {
        c_declarator declarator = br_walk_declarator(w, &whole.specifiers);
        if (!declarator.name)
            break;
        if (br_brookgpu_drop_prototype(w, &whole.specifiers, &declarator)) {
            separate(w, &whole, &declarator);
            continue;
        }
        br_brookgpu_fix_main(w, &whole.specifiers, &declarator);
        c_symbol *symbol = declare(w, &whole.specifiers, &declarator);
        if (starts_definition(w, &declarator)) {
            definition(w, &declarator, symbol);
            return false;
        }
        separate(w, &whole, &declarator);
        if (br_walk_stream_variable(w, &whole.specifiers, &declarator, next_is(w, "=")))
            whole.needs_restart = whole.was_cut = true;
        const char *code = br_walk_initialiser(w, &whole.specifiers, &declarator, symbol);
        if (*code)
            br_text_add(&later, code);
    } while (take(w, ","));
    if (take(w, ";") && later.length > 0)
        br_edit_after(&w->edits, w->at - 1, later.data);
    return whole.was_cut;
}

static void add_member(walker *w, c_record *record, const br_token *name, const c_type *type) {
    BR_PUSH(w->arena, &record->members, (c_field){.name = name, .type = type});
    record->holds_dim3 |= holds_dim3(type);
    record->holds_streams |= br_c_holds_streams(type);
}

void br_walk_members(walker *w, c_record *record) {
    declaration whole = {.specifiers = br_walk_specifiers(w)};
    const c_type *base = whole.specifiers.type;
    if (next_is(w, ";") && base->kind == C_RECORD && base->record->is_defined)
        add_member(w, record, NULL, base);
    do {
        c_declarator declarator = br_walk_declarator(w, &whole.specifiers);
        if (declarator.rank > 0) {
            WALK_ERROR(w, declarator.open, "a member cannot have extents");
            br_hint(w->diagnostics, "declare it with '<>', and give it a shape with streamCreate");
        }
        if (declarator.type->referent)
            br_cpp_outside(w, declarator.place, "references as members are");
        br_walk_drop_extents(w, &declarator);
        separate(w, &whole, &declarator);
        if (declarator.name)
            add_member(w, record, declarator.name, declarator.type);
        if (take(w, ":"))
            br_walk_constant(w);
        br_walk_attributes(w);
    } while (take(w, ","));
    take(w, ";");
}
