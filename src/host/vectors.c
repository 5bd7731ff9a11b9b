/* vectors.c: the constructors and swizzles of vectors in host code. */
#include "host/walk.h"

#include <string.h>

enum { LONGEST_REPEATED = 1 << 14 };

bool br_walk_is_constant(const walker *w, br_span span) {
    for (size_t i = span.first; i < span.end && w->scopes.depth > DEPTH_FILE; i++) {
        const c_symbol *symbol = symbol_at(w, i);
        if (symbol && symbol->kind == SYMBOL_OBJECT)
            return false;
    }
    /* Each level of nesting multiplies the text. */
    return strlen(br_span_edited(&w->edits, span)) <= LONGEST_REPEATED;
}

/* float4(x) evaluates x once. A constant is repeated instead, to suit a static initialiser. */
static void spread(walker *w, br_span call, const char *type, const c_value *scalar, size_t width) {
    bool repeats = br_walk_is_constant(w, scalar->span);
    const char *each = repeats ? br_span_edited(&w->edits, scalar->span) : "br_each";
    br_text end = {.arena = w->arena};
    if (!repeats) {
        w->runtime_uses++;
        br_edit_replace(&w->edits, call.first, "(__extension__(");
        br_edit_after(&w->edits, call.first + 1, " __auto_type br_each = +(");
        br_text_printf(&end, "); (%s){br_each", type);
    }
    for (size_t i = 1; i < width; i++)
        br_text_printf(&end, ", %s", each);
    br_text_add(&end, repeats ? "})" : "}; }))");
    br_edit_replace(&w->edits, call.end - 1, end.data);
}

c_value br_walk_constructor(walker *w, const c_type *vector) {
    size_t name = w->at - 1, width = vector->record->members.count;
    const char *type = is_at(w, name - 1, "unsigned") ? vector->layout->name : text_at(w, name);
    type += strncmp(type, "make_", strlen("make_")) == 0 ? strlen("make_") : 0;
    c_values arguments = br_walk_list(w);
    bool are_scalars = true;
    for (size_t i = 0; i < arguments.count; i++) {
        c_kind kind = arguments.items[i].type->kind;
        are_scalars &= br_walk_fixed_component(w, &arguments.items[i], vector) ||
                       kind == C_NUMBER || kind == C_UNKNOWN;
    }
    if ((arguments.count != width && arguments.count != 1) || !are_scalars) {
        WALK_ERROR(w, name, "in host code '%s' takes %zu numbers, or one for all", type, width);
        br_hint(w->diagnostics, "write out each component");
    }
    br_edit_replace(&w->edits, name, br_format(w->arena, "(__extension__(%s)", type));
    br_edit_replace(&w->edits, name + 1, "{");
    br_edit_replace(&w->edits, w->at - 1, "})");
    if (arguments.count == 1)
        spread(w, (br_span){name, w->at}, type, &arguments.items[0], width);
    return (c_value){.type = vector};
}

/* The vector with the scalars of `vector` and that many of them, or NULL. */
static c_symbol *resized(walker *w, const ir_layout *vector, int width) {
    c_symbol *symbol = br_scope_find_type(
        &w->scopes,
        br_format(w->arena, "%.*s%d", (int)strcspn(vector->name, "234"), vector->name, width));
    if (!symbol || symbol->kind != SYMBOL_TYPEDEF)
        return NULL;
    symbol->is_used = true;
    return symbol;
}

/* The rest of `v.zx = value`. A scalar goes to each component. */
static void assign_swizzle(walker *w, const char *letters, size_t at, const c_symbol *type) {
    size_t sign = w->at++;
    c_value value = br_walk_assignment(w);
    bool is_scalar = value.type->kind == C_NUMBER;
    br_text end = {.arena = w->arena};
    br_text_add(&end, ");");
    for (int i = 0; letters[i]; i++) {
        if (strchr(letters + i + 1, letters[i]))
            WALK_ERROR(w, at, "this assigns to '%c' twice", letters[i]);
        br_text_printf(&end, " br_whole_%zu->%c %s br_part_%zu%.*s%.*s;", at, letters[i],
                       text_at(w, sign), at, !is_scalar, ".", !is_scalar, &"xyzw"[i]);
    }
    br_text_add(&end, " (void)0; }))");
    br_edit_replace(&w->edits, sign,
                    br_format(w->arena, "%s br_part_%zu = (",
                              is_scalar ? "__auto_type" : name_of(w, type), at));
    br_edit_after(&w->edits, w->at - 1, end.data);
}

const c_type *br_walk_swizzle(walker *w, const c_value *owner) {
    size_t at = w->at - 1;
    const ir_layout *layout = owner->type->kind == C_RECORD ? owner->type->layout : NULL;
    const char *letters = text_at(w, at);
    int width = (int)strlen(letters);
    if (!layout || width < 2 || width > 4 || letters[strspn(letters, "xyzw")])
        return NULL;
    const c_symbol *type = resized(w, layout, width);
    if (!type)
        return NULL;
    for (int i = 0; i < width; i++)
        if (!memchr("xyzw", letters[i], (size_t)layout->scalar_count))
            WALK_ERROR(w, at, "'%s' has no component '%c'", layout->name, letters[i]);

    bool is_assigned = sees_assignment(w);
    br_edit_before(&w->edits, owner->span.first,
                   br_format(w->arena, "(__extension__({ __auto_type br_whole_%zu = %s%s(", at,
                             is_assigned ? "&" : "", is_at(w, at - 1, "->") ? "*" : ""));
    br_edit_replace(&w->edits, at - 1, "); ");
    if (is_assigned) {
        br_edit_replace(&w->edits, at, "");
        assign_swizzle(w, letters, at, type);
        return &br_c_void;
    }
    br_text made = {.arena = w->arena};
    br_text_printf(&made, "(%s){", name_of(w, type));
    for (int i = 0; i < width; i++)
        br_text_printf(&made, "br_whole_%zu.%c, ", at, letters[i]);
    br_text_add(&made, "}; }))");
    br_edit_replace(&w->edits, at, made.data);
    return type->type;
}
