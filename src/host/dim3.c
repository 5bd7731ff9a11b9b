/* dim3.c: dim3 as a class of C++ would behave: what is left out is 1, and a number converts to it.
 * Lists in braces are here too, since they may hold a dim3 at any depth. */
#include "host/cuda.h"

#include <inttypes.h>

static const char *member_defaults(walker *w, const c_record *record, size_t first) {
    br_text text = {.arena = w->arena};
    for (size_t i = first; i < record->members.count; i++) {
        const c_field *member = &record->members.items[i];
        const char *value = member->name ? br_default_value(w, member->type) : NULL;
        if (value)
            br_text_printf(&text, ", .%s = %s", text_of(w, member->name), value);
    }
    return br_text_string(&text);
}

/* The designated items, each after a comma, for what follows the first `given` parts. */
static const char *later_defaults(walker *w, const c_type *type, size_t given) {
    if (type->kind == C_RECORD)
        return member_defaults(w, type->record, given);
    const char *each = br_default_value(w, type->target);
    if (!each || type->count <= (int64_t)given)
        return "";
    return br_format(w->arena, ", [%zu ... %" PRId64 "] = %s", given, type->count - 1, each);
}

const char *br_default_value(walker *w, const c_type *type) {
    if (is_dim3(type))
        return "{1, 1, 1}";
    if (!holds_dim3(type) || !br_walk_deeper(w))
        return NULL;
    const char *items = later_defaults(w, type, 0);
    w->depth--;
    return *items ? br_format(w->arena, "{%s}", items + 2) : NULL;
}

static void pad(walker *w, const c_values *items, size_t open) {
    if (items->count > 3)
        WALK_ERROR(w, open, "a dim3 has 3 extents, not %zu", items->count);
    for (size_t i = 0; i < items->count; i++)
        if (items->items[i].type->kind != C_NUMBER && items->items[i].type->kind != C_UNKNOWN)
            WALK_ERROR(w, items->items[i].span.first,
                       "an extent of a dim3 must be a number, not %s",
                       br_c_describe(w->arena, items->items[i].type));
    if (items->count == 0)
        br_edit_after(&w->edits, open, "1, 1, 1");
    else if (items->count < 3)
        br_edit_after(&w->edits, items->items[items->count - 1].span.end - 1,
                      items->count == 1 ? ", 1, 1" : ", 1");
}

static void fit_items(walker *w, const c_values *items, const c_type *type) {
    for (size_t i = 0; i < items->count; i++) {
        if (type->record && i == type->record->members.count)
            return;
        const c_type *part = type->record ? type->record->members.items[i].type : type->target;
        const c_value *item = &items->items[i];
        if (item->list)
            br_fit_list(w, item, part);
        else if (is_dim3(part))
            br_fit_value(w, item, part);
        else if ((part->record || part->kind == C_ARRAY) && item->type->kind == C_NUMBER)
            return; /* its braces are left out, so positions no longer tell types */
    }
    br_edit_after(&w->edits, items->items[items->count - 1].span.end - 1,
                  later_defaults(w, type, items->count));
}

void br_fit_list(walker *w, const c_value *list, const c_type *type) {
    const c_values *items = &list->list->items;
    size_t open = list->span.first, close = list->span.end - 1;
    if (items->count == 0 && (is_cpp(w, open) || holds_dim3(type))) {
        const char *usual = br_default_value(w, type);
        br_edit_replace(&w->edits, open, usual ? usual : "{0}");
        br_edit_replace(&w->edits, close, "");
    } else if (list->list->is_designated || !holds_dim3(type)) {
        return;
    } else if (!is_dim3(type)) {
        fit_items(w, items, type);
    } else if (items->count == 1 && is_dim3(items->items[0].type)) {
        br_edit_replace(&w->edits, open, "");
        br_edit_replace(&w->edits, close, "");
    } else {
        pad(w, items, open);
    }
}

static void convert_to_dim3(walker *w, const c_value *value, const char *dim3) {
    const c_type *type = value->type;
    const char *start = "__extension__({ __auto_type br_extents = (";
    if (type->kind == C_NUMBER) {
        br_edit_wrap(&w->edits, value->span, br_format(w->arena, "(__extension__(%s){", dim3),
                     ", 1, 1})");
    } else if (type->kind == C_RECORD && type->record->members.count == 3) {
        br_edit_wrap(
            &w->edits, value->span, start,
            br_format(w->arena, "); (%s){br_extents.x, br_extents.y, br_extents.z}; })", dim3));
    } else if (type->kind == C_UNKNOWN) {
        w->runtime_uses++;
        br_edit_wrap(&w->edits, value->span, start,
                     br_format(w->arena,
                               "); _Generic(br_extents, %s: br_extents, default: (%s){_Generic("
                               "br_extents, %s: 0, default: br_extents), 1, 1}); })",
                               dim3, dim3, dim3));
    } else {
        WALK_ERROR(w, value->span.first, "'%s' is %s, where a number or a dim3 is needed",
                   written(w, value), br_c_describe(w->arena, type));
    }
}

void br_fit_value(walker *w, const c_value *value, const c_type *target) {
    if (target->kind != C_RECORD || !target->record->name || value->span.first == value->span.end)
        return;
    if (value->list) {
        br_fit_list(w, value, target);
        br_edit_wrap(&w->edits, value->span,
                     br_format(w->arena, "(__extension__(%s)", target->record->name), ")");
    } else if (is_dim3(target) && !is_dim3(value->type)) {
        convert_to_dim3(w, value, target->record->name);
    }
}

c_value br_walk_dim3(walker *w) {
    size_t open = w->at;
    c_values items = br_walk_list(w);
    if (items.count == 1) {
        br_fit_value(w, &items.items[0], w->dim3);
    } else {
        pad(w, &items, open);
        br_edit_replace(&w->edits, open,
                        br_format(w->arena, "(__extension__(%s){", w->dim3->record->name));
        br_edit_replace(&w->edits, w->at - 1, "})");
    }
    return (c_value){.type = w->dim3, .span = {open, w->at}};
}
