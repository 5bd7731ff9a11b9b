/* fixed.c: conversions to and from `fixed` and `shortfixed`, which are structs in host code.
 * An integer is the stored value itself, and a floating number is that value as a fraction. */
#include "host/walk.h"

#include <string.h>

/* The stored value that stands for 1, or 0 for any other type. */
static int scale_of(const c_type *type) {
    if (type->kind != C_RECORD || !type->layout || !br_layout_is_fixed(type->layout))
        return 0;
    return type->layout->scalars[0].memory == IR_U8 ? UINT8_MAX : UINT16_MAX;
}

/* The components of a number or a vector, or 0. */
static int width_of(const c_type *type) {
    return type->kind == C_NUMBER                   ? 1
           : type->kind == C_RECORD && type->layout ? type->layout->scalar_count
                                                    : 0;
}

/* Component `index` of `whole`, which has the type `from`, as it is stored in a `to`. */
static const char *component(walker *w, const char *whole, int index, const c_type *from,
                             const c_type *to) {
    const char *value =
        from->kind == C_RECORD ? br_format(w->arena, "%s.%c", whole, "xyzw"[index]) : whole;
    int had = scale_of(from), wanted = scale_of(to);
    if (had == wanted || (!wanted && !br_layout_is_real(to->layout)))
        return value;
    if (had)
        return wanted ? br_format(w->arena, "%s * %dL / %d", value, wanted, had)
                      : br_format(w->arena, "%s / %d.0f", value, had);
    return br_format(
        w->arena,
        "(unsigned %s)(__builtin_classify_type(%s) != __builtin_classify_type(0.0) ? (long)%s "
        ": %s >= 1 ? %d : %s > 0 ? (long)((float)%s * %d) : 0)",
        wanted == UINT8_MAX ? "char" : "short", value, value, value, wanted, value, value, wanted);
}

/* Puts `before`, the converted components and `after` in place of the value, which is evaluated
 * once. A constant is repeated instead, to suit a static initialiser. */
static void convert(walker *w, const c_value *value, const c_type *to, const char *before,
                    const char *after) {
    bool repeats = br_walk_is_constant(w, value->span);
    const char *whole =
        repeats ? br_format(w->arena, "(%s)", br_span_edited(&w->edits, value->span))
                : br_format(w->arena, "br_given_%zu_%zu", value->span.first, value->span.end);
    br_text text = {.arena = w->arena};
    br_text_add(&text, before);
    for (int i = 0; i < br_max(width_of(value->type), 1); i++)
        br_text_printf(&text, "%s%s", i ? ", " : "", component(w, whole, i, value->type, to));
    br_text_add(&text, after);
    if (repeats) {
        br_edit_replace_span(&w->edits, value->span, text.data);
        return;
    }
    w->runtime_uses++;
    br_edit_wrap(&w->edits, value->span,
                 br_format(w->arena, "(__extension__({ __auto_type %s = %s(", whole,
                           value->type->record ? "" : "+"),
                 br_format(w->arena, "); %s; }))", text.data));
}

bool br_walk_convert_fixed(walker *w, const c_value *value, const c_type *target) {
    const c_type *from = value->type;
    if (scale_of(from) == scale_of(target) || !target->layout || width_of(from) != width_of(target))
        return false;
    const char *name = br_layout_c_name(target->layout);
    br_scope_find_type(&w->scopes, target->kind == C_RECORD ? name : "int")->is_used = true;
    if (target->kind == C_RECORD)
        convert(w, value, target, br_format(w->arena, "(__extension__(%s){", name), "})");
    else
        convert(w, value, target, br_format(w->arena, "(%s)(", name), ")");
    return true;
}

bool br_walk_fixed_component(walker *w, const c_value *value, const c_type *vector) {
    bool is_scalar = width_of(value->type) == 1 || value->type->kind == C_UNKNOWN;
    if (!is_scalar || value->span.first == value->span.end || !vector->layout ||
        !(scale_of(vector) || scale_of(value->type)))
        return false;
    convert(w, value, vector, "(", ")");
    return true;
}

void br_walk_fit_fixed(walker *w, const c_value *list, const c_type *array) {
    const c_type *element = br_c_innermost(array);
    for (size_t i = 0; array->kind == C_ARRAY && scale_of(element) && i < list->list->items.count;
         i++) {
        const c_value *item = &list->list->items.items[i];
        if (item->list)
            br_walk_fit_fixed(w, item, array->target);
        else
            br_walk_convert_fixed(w, item, element);
    }
}
