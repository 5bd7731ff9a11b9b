/* initialiser.c: the first value of a variable. Where C++ is followed, a constant's value is
 * remembered, for the places where C wants a literal, and one that is computed is set by code that
 * runs once. */
#include "host/cuda.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_CONSTANT = 1 << 16 }; /* each may repeat earlier ones */

static void skip_designators(walker *w) {
    if (token_at(w, w->at)->kind == TOKEN_NAME && is_at(w, w->at + 1, ":"))
        w->at += 2;
    for (;;) {
        if (next_is(w, "["))
            br_walk_list(w);
        else if (next_is(w, ".") && token_at(w, w->at + 1)->kind == TOKEN_NAME)
            w->at += 2;
        else
            break;
    }
    take(w, "=");
}

c_value br_walk_braces(walker *w) {
    size_t open = w->at++, close = w->partner[open];
    c_list *list = BR_NEW(w->arena, c_list, 1);
    while (w->at < close && br_walk_deeper(w)) {
        size_t start = w->at;
        skip_designators(w);
        list->is_designated |= w->at != start;
        c_value item = next_is(w, "{") ? br_walk_braces(w) : br_walk_assignment(w);
        w->depth--;
        BR_PUSH(w->arena, &list->items, item);
        if (!take(w, ",") && w->at == start)
            w->at = after(w, w->at);
    }
    w->at = close + 1;
    return (c_value){.type = &br_c_unknown, .span = {open, w->at}, .list = list};
}

/* The length of `T a[] = {...}`. Without their own braces, several items may make one element. */
static int64_t count_elements(const c_value *value, const c_type *element) {
    if (!value->list || value->list->is_designated)
        return C_COUNT_UNKNOWN;
    const c_values *items = &value->list->items;
    bool is_scalar = element->kind == C_NUMBER || element->kind == C_POINTER || is_dim3(element);
    for (size_t i = 0; i < items->count; i++) {
        const c_value *item = &items->items[i];
        if (!is_scalar && !item->list &&
            (!element->record || item->type->record != element->record))
            return C_COUNT_UNKNOWN;
    }
    /* char text[] = {"word"} */
    bool may_be_text =
        items->count == 1 && items->items[0].type->kind != C_NUMBER && element->kind == C_NUMBER;
    return may_be_text ? C_COUNT_UNKNOWN : (int64_t)items->count;
}

/* __auto_type takes only a bare name, so `const auto *p` loses its star and its const. */
static void deduce(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                   c_symbol *symbol, const c_value *value) {
    const c_type *pointee = br_c_pointee(value->type);
    symbol->type = value->type;
    if (declarator->type->referent && value->is_lvalue)
        return;
    symbol->c_name = NULL;
    if (pointee)
        symbol->type = br_c_derive(w->arena, C_POINTER, pointee);
    if (!w->is_cuda)
        return;
    bool is_pointer = declarator->type->kind == C_POINTER && !declarator->type->referent;
    for (size_t i = specifiers->span.first; i < declarator->place && is_pointer; i++)
        if (is_among(w, i, "* const __restrict__"))
            br_edit_replace(&w->edits, i, " ");
    c_type *type = BR_NEW(w->arena, c_type, 1);
    *type = *symbol->type;
    type->is_const = declarator->type->is_const;
    symbol->type = type;
}

static void note_mentions(walker *w, c_symbol *symbol, br_span value) {
    for (size_t i = value.first; i < value.end; i++) {
        const c_symbol *named = symbol_at(w, i);
        if (named && named->depth > DEPTH_PROVIDED && !named->constant)
            BR_PUSH(w->arena, &symbol->mentions, named);
        for (size_t k = 0; named && named != symbol && k < named->mentions.count; k++)
            BR_PUSH(w->arena, &symbol->mentions, named->mentions.items[k]);
    }
}

bool br_walk_can_spell(const walker *w, const c_symbol *symbol) {
    for (size_t i = 0; i < symbol->mentions.count; i++) {
        const c_symbol *meant = symbol->mentions.items[i];
        if (br_scope_find(&w->scopes, meant->name, meant->length, false, w->scopes.depth) != meant)
            return false;
    }
    return symbol->constant != NULL;
}

static bool has_reals(const walker *w, br_span value) {
    for (size_t i = value.first; i < value.end; i++) {
        const c_symbol *named = symbol_at(w, i);
        const ir_layout *layout = named ? named->type->layout : NULL;
        if (token_at(w, i)->kind == TOKEN_NUMBER ? strpbrk(text_at(w, i), ".eE") != NULL
                                                 : layout && br_layout_is_real(layout))
            return true;
    }
    return false;
}

static void remember_constant(walker *w, c_symbol *symbol, const c_value *value) {
    const ir_layout *layout = symbol->type->layout;
    const char *text = br_span_edited(&w->edits, value->span);
    symbol->has_value =
        value->has_value && (!layout || (layout->size >= 4 && !br_layout_is_real(layout) &&
                                         (value->value >= 0 || layout->name[0] != 'u')));
    symbol->value = value->value;
    if (symbol->has_value && layout)
        text = br_format(w->arena, "%" PRId64, value->value);
    else if (strlen(text) <= LONGEST_CONSTANT)
        note_mentions(w, symbol, value->span);
    else
        return;
    /* C has no floating operations in an array's bound, but compilers fold this form first. */
    if (layout && !br_layout_is_real(layout) && has_reals(w, value->span))
        text = br_format(w->arena, "__builtin_constant_p((long)(%s)) ? (%s)(%s) : 0", text,
                         br_layout_c_name(layout), text);
    symbol->constant = layout ? br_format(w->arena, "((%s)(%s))", br_layout_c_name(layout), text)
                              : br_format(w->arena, "(%s)", text);
}

/* Takes `const` off the variable itself, so that it is not put in read-only memory. */
static bool make_writable(walker *w, const c_specifiers *specifiers,
                          const c_declarator *declarator) {
    const c_type *type = br_c_innermost(declarator->type);
    br_span words = specifiers->span;
    for (size_t i = declarator->span.first; i < declarator->place; i++)
        if (is_at(w, i, "*"))
            words = (br_span){i, declarator->place};
    bool is_writable = !type->is_const;
    for (size_t i = words.first; i < words.end; i = after(w, i)) {
        if (is_at(w, i, "const")) {
            br_edit_replace(&w->edits, i, "");
            is_writable = true;
        }
    }
    return is_writable;
}

/* `span` is the initialiser with its `=`. */
static const char *initialise_later(walker *w, const c_specifiers *specifiers,
                                    const c_declarator *declarator, const c_symbol *symbol,
                                    br_span span) {
    bool is_unsized = declarator->type->count == C_COUNT_MISSING;
    if (specifiers->is_auto_type || specifiers->is_thread_local || declarator->type->referent ||
        (is_unsized && symbol->type->count < 0) || !make_writable(w, specifiers, declarator))
        return "";
    if (is_unsized)
        br_edit_after(&w->edits, declarator->place + 1,
                      br_format(w->arena, "%" PRId64, symbol->type->count));
    const char *name = c_name_at(w, declarator->place);
    const char *code = br_format(w->arena,
                                 "__typeof__(%s) br_first %s; __builtin_memcpy((void *)&%s, "
                                 "(void *)&br_first, sizeof br_first);",
                                 name, br_span_edited(&w->edits, span), name);
    br_edit_erase(&w->edits, span);
    if (w->scopes.depth > DEPTH_FILE)
        return br_format(
            w->arena, " { static _Bool br_is_set; if (!br_is_set) { %s br_is_set = 1; } }", code);
    if (!w->is_cuda)
        return br_format(w->arena, " %s { %s }", br_walk_startup_heading(w), code);
    br_text_printf(&w->startup, "    br_initialise_%zu();\n", span.first);
    return br_format(w->arena, " static void br_initialise_%zu(void) { %s }", span.first, code);
}

/* Reads the value, and converts it. */
static c_value first_value(walker *w, const c_specifiers *specifiers, const c_type *type,
                           bool is_direct) {
    if (next_is(w, "{")) {
        c_value list = br_walk_braces(w);
        bool is_scalar = type->kind == C_NUMBER || (specifiers->is_auto_type && is_direct);
        if (!w->is_cuda || !is_scalar || list.list->items.count != 1) {
            br_walk_fit_fixed(w, &list, type);
            br_fit_list(w, &list, type);
            return list;
        }
        br_edit_replace(&w->edits, list.span.first, "");
        br_edit_erase(&w->edits, (br_span){list.list->items.items[0].span.end, w->at});
        return list.list->items.items[0];
    }
    if (is_direct && is_dim3(type))
        return br_walk_dim3(w);
    size_t open = w->at;
    if (is_direct && !w->is_cuda && type->layout && br_walk_has_comma(w, open)) {
        br_walk_list(w);
        br_edit_replace(&w->edits, open, "{");
        br_edit_replace(&w->edits, w->at - 1, "}");
        return (c_value){.type = type, .span = {open, w->at}};
    }
    if (is_direct && br_walk_has_comma(w, open))
        br_cpp_outside(w, open, "constructors of types other than dim3 are");
    c_value value = is_direct ? br_walk_primary(w) : br_walk_assignment(w);
    if (type->referent && (value.is_lvalue || !specifiers->is_auto_type))
        br_cpp_bind(w, &value, type);
    else if (type->kind != C_STREAM && !(specifiers->is_auto_type && value.type->kind != C_STREAM))
        br_walk_convert(w, &value, type);
    return value;
}

/* g++ lets an array of computed length start as zeros. */
static bool is_zero_list(const walker *w) {
    for (size_t i = w->at; next_is(w, "{") && i < after(w, w->at); i++)
        if (!is_among(w, i, "{ } 0 0.0 0.0f 0.f false"))
            return false;
    return next_is(w, "{");
}

const char *br_walk_initialiser(walker *w, const c_specifiers *specifiers,
                                const c_declarator *declarator, c_symbol *symbol) {
    const c_type *type = declarator->type;
    size_t first = w->at;
    bool is_direct = (is_cpp(w, first) || is_dim3(type)) && is_among(w, first, "( {");
    if (!is_direct && !take(w, "=")) {
        const char *usual = br_default_value(w, type);
        if (usual && !specifiers->is_extern && !specifiers->is_typedef && !br_c_holds_streams(type))
            br_edit_after(&w->edits, first - 1, br_format(w->arena, " = %s", usual));
        return "";
    }
    if (is_cpp(w, first) && type->is_variable && is_zero_list(w)) {
        const char *name = text_of(w, declarator->name);
        w->at = after(w, w->at);
        br_edit_erase(&w->edits, (br_span){first, w->at});
        return br_format(w->arena, " __builtin_memset(%s, 0, sizeof %s);", name, name);
    }
    bool is_lasting = specifiers->is_static || w->scopes.depth == DEPTH_FILE;
    int wants_constant = is_lasting || type->is_const;
    size_t runtime_uses = w->runtime_uses;
    w->wants_constant += wants_constant;
    c_value value = first_value(w, specifiers, type, is_direct);
    w->wants_constant -= wants_constant;

    if (specifiers->is_auto_type && value.type->kind != C_STREAM)
        deduce(w, specifiers, declarator, symbol, &value);
    if (type->kind == C_ARRAY && type->count == C_COUNT_MISSING) {
        c_type *array = br_c_derive(w->arena, C_ARRAY, type->target);
        array->count = count_elements(&value, type->target);
        symbol->type = array;
    }
    bool is_constant = w->runtime_uses == runtime_uses;
    if (is_cpp(w, first) && is_constant && symbol->type->is_const && !type->referent &&
        symbol->type->kind == C_NUMBER && !value.list && !w->in_device_variables) {
        remember_constant(w, symbol, &value);
        br_edit_after(&w->edits, first - 1, " __attribute__((unused))");
    }
    if (is_direct)
        br_edit_before(&w->edits, first, " = ");
    if (!is_cpp(w, first) || is_constant || !is_lasting)
        return "";
    return initialise_later(w, specifiers, declarator, symbol, (br_span){first, w->at});
}
