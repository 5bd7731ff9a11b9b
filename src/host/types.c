#include "host/types.h"

#include "base/text.h"

#include <string.h>

const c_type br_c_unknown = {.kind = C_UNKNOWN};
const c_type br_c_void = {.kind = C_VOID};
const c_type br_c_number = {.kind = C_NUMBER};

const c_scalar_name br_c_scalars[C_SCALAR_COUNT] = {
    {"bool", "_Bool"},
    {"char", "signed char"},
    {"uchar", "unsigned char"},
    {"short", "short"},
    {"ushort", "unsigned short"},
    {"int", "int"},
    {"uint", "unsigned int"},
    {"long", "long"},
    {"ulong", "unsigned long"},
    {"float", "float"},
    {"double", "double"},
};

const c_scalar_name br_c_fixed[C_FIXED_COUNT] = {{"fixed", "unsigned char"},
                                                 {"shortfixed", "unsigned short"}};

c_type *br_c_derive(br_arena *arena, c_kind kind, const c_type *target) {
    c_type *type = BR_NEW(arena, c_type, 1);
    *type = (c_type){.kind = kind, .target = target, .count = C_COUNT_UNKNOWN};
    return type;
}

const c_type *br_c_const(br_arena *arena, const c_type *type) {
    c_type *copy = BR_NEW(arena, c_type, 1);
    *copy = *type;
    copy->is_const = true;
    return copy;
}

const c_type *br_c_builtin(br_arena *arena, const char *name) {
    static const br_token components[] = {
        {.kind = TOKEN_NAME, .length = 1, .text = "x"},
        {.kind = TOKEN_NAME, .length = 1, .text = "y"},
        {.kind = TOKEN_NAME, .length = 1, .text = "z"},
        {.kind = TOKEN_NAME, .length = 1, .text = "w"},
    };
    c_type *type = br_c_derive(arena, C_NUMBER, NULL);
    type->layout = br_ir_builtin_layout(name);
    bool is_fixed = br_layout_is_fixed(type->layout);
    if (type->layout->scalar_count == 1 && !is_fixed)
        return type;
    const char *stored = type->layout->scalars[0].memory == IR_U8 ? "uchar" : "ushort";
    const c_type *scalar =
        br_c_builtin(arena, is_fixed ? stored : br_arena_string(arena, name, strlen(name) - 1));
    type->kind = C_RECORD;
    type->record = BR_NEW(arena, c_record, 1);
    *type->record = (c_record){.name = name, .is_defined = true};
    for (int i = 0; i < type->layout->scalar_count; i++)
        BR_PUSH(arena, &type->record->members, (c_field){.name = &components[i], .type = scalar});
    return type;
}

const c_type *br_c_innermost(const c_type *type) {
    while (type->kind == C_ARRAY)
        type = type->target;
    return type;
}

const c_type *br_c_pointee(const c_type *type) {
    return type->kind == C_POINTER || type->kind == C_ARRAY ? type->target : NULL;
}

const c_type *br_c_member(const c_record *record, const br_token *name) {
    for (size_t i = 0; i < record->members.count; i++) {
        const c_field *member = &record->members.items[i];
        const c_type *found = NULL;
        if (!member->name)
            found = br_c_member(member->type->record, name);
        else if (br_tokens_alike(member->name, name))
            found = member->type;
        if (found)
            return found;
    }
    return NULL;
}

bool br_c_holds_streams(const c_type *type) {
    type = br_c_innermost(type);
    return type->kind == C_STREAM || (type->kind == C_RECORD && type->record->holds_streams);
}

bool br_c_may_be_stream(const c_type *type) {
    if (type->kind != C_POINTER)
        return type->kind == C_STREAM || type->kind == C_UNKNOWN;
    const c_type *target = type->target;
    if (target->kind == C_RECORD)
        return target->record->name && strcmp(target->record->name, "struct br_stream") == 0;
    return target->kind == C_VOID || target->kind == C_UNKNOWN;
}

static const char *describe_base(br_arena *arena, const c_type *type) {
    const char *name = type->layout ? type->layout->name : NULL;
    switch (type->kind) {
    case C_VOID: return "'void'";
    case C_NUMBER: return name ? br_format(arena, "'%s'", name) : "a number";
    case C_RECORD:
        return type->record->name ? br_format(arena, "'%s'", type->record->name) : "a struct";
    case C_FUNCTION: return "a function";
    case C_STREAM: return name ? br_format(arena, "a stream of '%s'", name) : "a stream";
    default: return "another type";
    }
}

const char *br_c_describe(br_arena *arena, const c_type *type) {
    br_text text = {.arena = arena};
    for (; br_c_pointee(type); type = br_c_innermost(type->target))
        br_text_add(&text, type->kind == C_POINTER ? "a pointer to " : "an array of ");
    br_text_add(&text, describe_base(arena, type));
    return text.data;
}

bool br_layout_is_builtin(const ir_layout *layout) {
    const ir_layout *builtin = br_ir_builtin_layout(layout->name);
    return builtin && br_layouts_equal(builtin, layout);
}

bool br_layout_is_fixed(const ir_layout *layout) {
    return strstr(layout->name, "fixed") && br_layout_is_builtin(layout);
}

bool br_layouts_equal(const ir_layout *a, const ir_layout *b) {
    return strcmp(a->signature, b->signature) == 0;
}

const char *br_layout_c_name(const ir_layout *layout) {
    for (size_t i = 0; i < C_SCALAR_COUNT; i++)
        if (strcmp(layout->name, br_c_scalars[i].brook) == 0)
            return br_c_scalars[i].c;
    return layout->name;
}
