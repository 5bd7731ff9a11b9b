#include "ir/ir.h"

#include <string.h>

static const struct {
    const char *name;
    int size;
} types[IR_TYPE_COUNT] = {
    [IR_VOID] = {"void", 0},     [IR_PTR] = {"ptr", 8},        [IR_BOOL] = {"bool", 1},
    [IR_I32] = {"i32", 4},       [IR_U32] = {"u32", 4},        [IR_I64] = {"i64", 8},
    [IR_U64] = {"u64", 8},       [IR_F32] = {"f32", 4},        [IR_F64] = {"f64", 8},
    [IR_WORDS2] = {"words2", 8}, [IR_WORDS4] = {"words4", 16}, [IR_I8] = {"i8", 1},
    [IR_U8] = {"u8", 1},         [IR_I16] = {"i16", 2},        [IR_U16] = {"u16", 2},
};

const char *br_ir_type_name(ir_type type) {
    return types[type].name;
}

int br_ir_type_size(ir_type type) {
    return types[type].size;
}

enum {
    ACCEPTS_NONE = 1 << IR_VOID,
    ACCEPTS_INTEGER = 1 << IR_I32 | 1 << IR_U32 | 1 << IR_I64 | 1 << IR_U64,
    ACCEPTS_FLOAT = 1 << IR_F32 | 1 << IR_F64,
    ACCEPTS_NUMBER = ACCEPTS_INTEGER | ACCEPTS_FLOAT,
    ACCEPTS_BITS = ACCEPTS_INTEGER | 1 << IR_BOOL,
    ACCEPTS_WORDS = 1 << IR_WORDS2 | 1 << IR_WORDS4,
    ACCEPTS_POINTER = 1 << IR_PTR,
    ACCEPTS_ANY = ACCEPTS_NUMBER | ACCEPTS_BITS | ACCEPTS_WORDS | ACCEPTS_POINTER,
};

#define AS_INFO(id, name, arity, accepts, kind, cost)                                              \
    {name, arity, ACCEPTS_##accepts, IR_CLASS_##kind, cost},
const ir_op_info br_ir_ops[IR_OP_COUNT] = {IR_OPS(AS_INFO)};

/* NOLINTBEGIN(bugprone-macro-parentheses): names are joined as literals */
/* clang-format off */
#define SCALAR(name, type, size) {name, name, size, size, 1, (const ir_scalar[]){{type, 0, ""}}}
#define VECTOR(name, type, size, width) \
    {name #width, name #width, (size) * (width), size, width, (const ir_scalar[]){ \
        {type, 0, ".x"}, {type, size, ".y"}, {type, 2 * (size), ".z"}, {type, 3 * (size), ".w"}}}
#define FAMILY(name, type, size) \
    SCALAR(name, type, size), VECTOR(name, type, size, 2), VECTOR(name, type, size, 3), \
    VECTOR(name, type, size, 4)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

static const ir_layout builtin_layouts[] = {
    FAMILY("float", IR_F32, 4),      FAMILY("double", IR_F64, 8), FAMILY("int", IR_I32, 4),
    FAMILY("uint", IR_U32, 4),       FAMILY("long", IR_I64, 8),   FAMILY("ulong", IR_U64, 8),
    FAMILY("char", IR_I8, 1),        FAMILY("uchar", IR_U8, 1),   FAMILY("short", IR_I16, 2),
    FAMILY("ushort", IR_U16, 2),     FAMILY("bool", IR_BOOL, 1),  FAMILY("fixed", IR_U8, 1),
    FAMILY("shortfixed", IR_U16, 2),
};

static const char *const c_spellings[][2] = {
    {"unsigned", "uint"},         {"unsigned int", "uint"},
    {"unsigned char", "uchar"},   {"signed char", "char"},
    {"unsigned short", "ushort"}, {"unsigned long", "ulong"},
    {"long long", "long"},        {"unsigned long long", "ulong"},
    {"int8_t", "char"},           {"uint8_t", "uchar"},
    {"int16_t", "short"},         {"uint16_t", "ushort"},
    {"int32_t", "int"},           {"uint32_t", "uint"},
    {"int64_t", "long"},          {"uint64_t", "ulong"},
};

const ir_layout *br_ir_builtin_layout(const char *name) {
    for (size_t i = 0; i < BR_COUNTOF(c_spellings); i++)
        if (strcmp(name, c_spellings[i][0]) == 0)
            name = c_spellings[i][1];
    for (size_t i = 0; i < BR_COUNTOF(builtin_layouts); i++)
        if (*name == *builtin_layouts[i].name && strcmp(name, builtin_layouts[i].name) == 0)
            return &builtin_layouts[i];
    return NULL;
}
