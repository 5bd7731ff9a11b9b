#include "front/types.h"

#include "base/text.h"
#include "ir/eval.h"

#include <string.h>

const ast_type br_error_type = {.kind = TYPE_ERROR, .name = "<error>", .alignment = 1};
const ast_type br_void_type = {.kind = TYPE_VOID, .name = "void", .alignment = 1};

/* clang-format off */
#define NUMBER(spelling, type, bytes, width) \
    {.kind = TYPE_NUMBER, .name = (spelling), .scalar = (type), .count = (width), \
     .size = (bytes) * (width), .alignment = (bytes), .scalars = (width), .leaves = (width)}
#define WIDTHS(spelling, type, bytes) \
    [type] = {NUMBER(#spelling, type, bytes, 1), NUMBER(#spelling "2", type, bytes, 2), \
              NUMBER(#spelling "3", type, bytes, 3), NUMBER(#spelling "4", type, bytes, 4)}
#define FIXED(spelling, type, bytes, width) \
    {.kind = TYPE_NUMBER, .name = (spelling), .scalar = IR_F32, .stored = (type), \
     .count = (width), .size = (bytes) * (width), .alignment = (bytes), .scalars = (width), \
     .leaves = (width), .has_fixed = true}
/* clang-format on */

static const ast_type numbers[IR_TYPE_COUNT][4] = {
    WIDTHS(bool, IR_BOOL, 1), WIDTHS(char, IR_I8, 1),    WIDTHS(uchar, IR_U8, 1),
    WIDTHS(short, IR_I16, 2), WIDTHS(ushort, IR_U16, 2), WIDTHS(int, IR_I32, 4),
    WIDTHS(uint, IR_U32, 4),  WIDTHS(long, IR_I64, 8),   WIDTHS(ulong, IR_U64, 8),
    WIDTHS(float, IR_F32, 4), WIDTHS(double, IR_F64, 8),
};

static const ast_type fixed_types[] = {
    FIXED("fixed", IR_U8, 1, 1),        FIXED("fixed2", IR_U8, 1, 2),
    FIXED("fixed3", IR_U8, 1, 3),       FIXED("fixed4", IR_U8, 1, 4),
    FIXED("shortfixed", IR_U16, 2, 1),  FIXED("shortfixed2", IR_U16, 2, 2),
    FIXED("shortfixed3", IR_U16, 2, 3), FIXED("shortfixed4", IR_U16, 2, 4),
};

const ast_type *br_number_type(ir_type scalar, int width) {
    return &numbers[scalar][width - 1];
}

const ast_type *br_value_type(const ast_type *type) {
    return type->stored ? br_number_type(type->scalar, type->count) : type;
}

const ast_type *br_builtin_type(const char *name) {
    for (size_t i = 0; i < BR_COUNTOF(fixed_types); i++)
        if (strcmp(name, fixed_types[i].name) == 0)
            return &fixed_types[i];
    if (strcmp(name, "size_t") == 0)
        name = "ulong";
    if (strcmp(name, "ptrdiff_t") == 0)
        name = "long";
    if (strcmp(name, "dim3") == 0)
        name = "uint3";
    const char *longlong = name + (name[0] == 'u');
    if (strncmp(longlong, "longlong", 8) == 0 && longlong[8] >= '2' && longlong[8] <= '4' &&
        !longlong[9])
        return br_number_type(name[0] == 'u' ? IR_U64 : IR_I64, longlong[8] - '0');
    const ir_layout *layout = br_ir_builtin_layout(name);
    return layout ? br_number_type(layout->scalars[0].memory, layout->scalar_count) : NULL;
}

const ast_type *br_array_of_type(br_arena *arena, const ast_type *element, int count) {
    int base = (int)strcspn(element->name, "[");
    ast_type *type = BR_NEW(arena, ast_type, 1);
    *type = (ast_type){
        .kind = TYPE_ARRAY,
        .name = br_format(arena, "%.*s[%d]%s", base, element->name, count, element->name + base),
        .count = count,
        .size = element->size * count,
        .alignment = element->alignment,
        .scalars = element->scalars * count,
        .leaves = element->leaves,
        .depth = element->depth + 1,
        .has_array = true,
        .has_pointer = element->has_pointer,
        .has_fixed = element->has_fixed,
        .element = element};
    return type;
}

const ast_type *br_gather_type(br_arena *arena, const ast_type *element, int rank) {
    ast_type *type = BR_NEW(arena, ast_type, 1);
    *type = (ast_type){.kind = TYPE_GATHER,
                       .name = br_format(arena, "%s%.*s", element->name, 2 * rank, "[][][][]"),
                       .count = rank,
                       .element = element};
    return type;
}

const ast_type *br_pointer_type(br_arena *arena, const ast_type *pointee, unsigned qualifiers) {
    static const char *const words[] = {"", "const ", "volatile ", "const volatile "};
    qualifiers &= QUALIFIER_CONST | QUALIFIER_VOLATILE;
    const char *name = pointee->name, *word = words[qualifiers];
    int base = (int)strcspn(name, "[");
    ast_type *type = BR_NEW(arena, ast_type, 1);
    *type = (ast_type){.kind = TYPE_POINTER,
                       .name = type_is_pointer(pointee) ? br_format(arena, "%s%s*", name, word)
                               : name[base]
                                   ? br_format(arena, "%s%.*s (*)%s", word, base, name, name + base)
                                   : br_format(arena, "%s%s *", word, name),
                       .scalar = IR_PTR,
                       .count = 1,
                       .size = 8,
                       .alignment = 8,
                       .scalars = 1,
                       .leaves = 1,
                       .depth = pointee->depth + 1,
                       .has_pointer = true,
                       .has_fixed = pointee->has_fixed,
                       .element = pointee,
                       .qualifiers = qualifiers};
    return type;
}

int br_type_alignment(const ast_type *type, bool is_cuda) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    bool is_strict = is_cuda && type_is_vector(type) && type->count != 3;
    return is_strict ? (int)br_min(type->size, 16) : type->alignment;
}

void br_complete_struct(ast_type *type, ast_member *members, int count, int alignment) {
    type->count = count;
    type->members = members;
    type->alignment = (int)br_max(alignment, 1);
    for (ast_member *member = members; member < members + count; member++) {
        member->offset = (int)br_round_up(type->size, member->alignment);
        member->first_scalar = type->scalars;
        member->first_leaf = type->leaves;
        type->size = member->offset + member->type->size;
        type->scalars += member->type->scalars;
        type->leaves += member->type->leaves;
        type->alignment = (int)br_max(type->alignment, member->alignment);
        type->depth = (int)br_max(type->depth, member->type->depth + 1);
        type->has_array |= member->type->has_array;
        type->has_pointer |= member->type->has_pointer;
        type->has_fixed |= member->type->has_fixed;
    }
    type->size = (int)br_round_up(type->size, type->alignment);
}

bool br_same_type(const ast_type *a, const ast_type *b) {
    return a == b || (a->kind == b->kind && a->element && a->count == b->count &&
                      a->qualifiers == b->qualifiers && br_same_type(a->element, b->element));
}

/* The member that holds scalar, or leaf, number `index`. */
static const ast_member *member_with(const ast_type *type, int index, bool is_leaf) {
    int low = 0;
    for (int high = type->count - 1; low < high;) {
        int middle = (low + high + 1) / 2;
        const ast_member *member = &type->members[middle];
        if ((is_leaf ? member->first_leaf : member->first_scalar) <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return &type->members[low];
}

/* Also adds the way there to `path`, unless that is NULL. */
static scalar_site locate(const ast_type *type, int scalar, br_text *path, bool with_indices) {
    scalar_site site = {.length = 1};
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT) {
        if (type->kind == TYPE_ARRAY) {
            int index = scalar / type->element->scalars;
            if (with_indices)
                br_text_printf(path, "[%d]", index);
            site.index = site.index * type->count + index;
            site.length *= type->count;
            site.offset += index * type->element->size;
            type = type->element;
            scalar %= type->scalars;
        } else {
            const ast_member *member = member_with(type, scalar, false);
            if (path)
                br_text_printf(path, ".%s", member->name);
            site.leaf += member->first_leaf;
            site.offset += member->offset;
            type = member->type;
            scalar -= member->first_scalar;
        }
    }
    if (path && type->count > 1)
        br_text_printf(path, ".%c", "xyzw"[scalar]);
    site.type = type->scalar;
    site.stored = type->stored;
    site.leaf += scalar;
    site.offset += scalar * type->alignment;
    return site;
}

scalar_site br_locate_scalar(const ast_type *type, int scalar) {
    return locate(type, scalar, NULL, false);
}

const uint8_t *br_data_bytes(br_arena *arena, const ast_type *type, const uint64_t *scalars) {
    uint8_t *bytes = BR_NEW(arena, uint8_t, type->size);
    for (int i = 0; i < type->scalars; i++) {
        scalar_site site = br_locate_scalar(type, i);
        br_ir_write_scalar(site.type, bytes + site.offset, scalars[i]);
    }
    return bytes;
}

static int first_scalar_of(const ast_type *type, int leaf, bool *in_array) {
    if (type->kind == TYPE_NUMBER || type_is_pointer(type))
        return leaf;
    if (type->kind == TYPE_ARRAY) {
        *in_array = true;
        return first_scalar_of(type->element, leaf, in_array);
    }
    const ast_member *member = member_with(type, leaf, true);
    return member->first_scalar +
           first_scalar_of(member->type, leaf - member->first_leaf, in_array);
}

scalar_site br_locate_leaf(const ast_type *type, int leaf) {
    return br_locate_scalar(type, first_scalar_of(type, leaf, &(bool){false}));
}

bool br_leaf_is_array(const ast_type *type, int leaf) {
    bool in_array = false;
    first_scalar_of(type, leaf, &in_array);
    return in_array;
}

const char *br_leaf_name(br_arena *arena, const char *variable, const ast_type *type, int leaf) {
    if (!variable || type_is_scalar(type))
        return variable;
    br_text name = {.arena = arena};
    br_text_add(&name, variable);
    locate(type, first_scalar_of(type, leaf, &(bool){false}), &name, false);
    return name.data;
}

static void add_signature(br_text *out, const ast_type *type) {
    if (type->kind == TYPE_NUMBER || type_is_pointer(type)) {
        br_text_add(out, type->name);
    } else if (type->kind == TYPE_ARRAY) {
        br_text_printf(out, "[%d]", type->count);
        add_signature(out, type->element);
    } else {
        br_text_printf(out, "%s{", type->tag ? type->tag : "");
        for (int i = 0; i < type->count; i++) {
            br_text_printf(out, "%s@%d:", type->members[i].name, type->members[i].offset);
            add_signature(out, type->members[i].type);
            br_text_add(out, ";");
        }
        br_text_add(out, "}");
    }
}

const ir_layout *br_type_layout(br_arena *arena, const ast_type *type) {
    if (type->kind == TYPE_NUMBER)
        return br_ir_builtin_layout(type->name);
    ir_scalar *scalars = BR_NEW(arena, ir_scalar, type->scalars);
    for (int i = 0; i < type->scalars; i++) {
        br_text path = {.arena = arena};
        scalar_site site = locate(type, i, &path, true);
        scalars[i] =
            (ir_scalar){site.stored ? site.stored : site.type, site.offset, br_text_string(&path)};
    }
    br_text signature = {.arena = arena};
    add_signature(&signature, type);
    ir_layout *layout = BR_NEW(arena, ir_layout, 1);
    *layout = (ir_layout){type->name,      signature.data, type->size,
                          type->alignment, type->scalars,  scalars};
    return layout;
}
