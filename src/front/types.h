/* types.h: the types of kernel code, and how each comes apart into scalars. */
#ifndef BR_FRONT_TYPES_H
#define BR_FRONT_TYPES_H

#include "ir/ir.h"

enum {
    MAX_TYPE_DEPTH = 32,          /* of arrays and structs within each other */
    MAX_STRUCT_SCALARS = 1 << 16, /* in one struct */
    MAX_ARRAY_SCALARS = 1 << 20,  /* in one array that is a value */
    MAX_ARRAY_BYTES = 1 << 30     /* in one that a block kernel reaches in memory */
};

typedef enum type_kind {
    TYPE_ERROR, /* of something already reported; it fits anywhere, so that errors do not spread */
    TYPE_VOID,
    TYPE_NUMBER, /* a scalar or a vector, bool included */
    TYPE_STRUCT,
    TYPE_ARRAY,
    TYPE_GATHER, /* or a scatter output */
    TYPE_POINTER
} type_kind;

/* Qualifiers belong to variables, members and what pointers point to; types have none. */
enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

typedef struct ast_type ast_type;

typedef struct ast_member {
    const char *name;
    const ast_type *type;
    int offset, first_scalar, first_leaf;
    int alignment;
    unsigned qualifiers;
} ast_member;

/* A value is its `scalars`, in address order. A variable is its `leaves`: the same, but with each
 * array counted as one element, so `float2 a[8]` has the two leaves a.x and a.y. */
struct ast_type {
    type_kind kind;
    const char *name;
    ir_type scalar; /* of a number or a pointer, as in memory */
    ir_type stored; /* of a `fixed` type, whose `scalar` is float: the integer that streams hold */
    int count;      /* components, members, elements, or a gather's rank */
    int size, alignment;
    int scalars, leaves, depth;
    bool has_array, has_pointer, has_fixed;
    unsigned qualifiers;     /* of a pointer's `element` */
    const ast_type *element; /* or what a pointer points to */
    const ast_member *members;
    const ast_type *variants; /* of a union, which is a struct of raw words: its own members */
    const char *tag;          /* what identifies a struct across modules; NULL if it has no name */
};

extern const ast_type br_error_type, br_void_type;

const ast_type *br_number_type(ir_type scalar, int width);

/* The type of an expression that names something of this type: `fixed` becomes float. */
const ast_type *br_value_type(const ast_type *type);

/* The type that needs no declaration: "uint", "float4", "size_t". NULL if there is none. */
const ast_type *br_builtin_type(const char *name);

/* The caller keeps these within the limits above. */
const ast_type *br_array_of_type(br_arena *arena, const ast_type *element, int count);
const ast_type *br_gather_type(br_arena *arena, const ast_type *element, int rank);
const ast_type *br_pointer_type(br_arena *arena, const ast_type *pointee, unsigned qualifiers);

/* A struct has the size 0 until this places its members, as the host's C compiler does. */
void br_complete_struct(ast_type *type, ast_member *members, int count, int alignment);

/* CUDA aligns vectors of 2 and 4 more strictly than their scalars. */
int br_type_alignment(const ast_type *type, bool is_cuda);

bool br_same_type(const ast_type *a, const ast_type *b);

/* Where one scalar of a value lies in a variable: element `index` of `length` in a leaf. */
typedef struct scalar_site {
    ir_type type;
    ir_type stored; /* as in ast_type */
    int offset;
    int leaf, index, length;
} scalar_site;

scalar_site br_locate_scalar(const ast_type *type, int scalar);

/* The bytes in memory of a value with these scalars. */
const uint8_t *br_data_bytes(br_arena *arena, const ast_type *type, const uint64_t *scalars);

/* The site of a leaf's first element. */
scalar_site br_locate_leaf(const ast_type *type, int leaf);
bool br_leaf_is_array(const ast_type *type, int leaf);

/* `variable` and what follows it to reach the leaf: "v.x", "p.corners.y". */
const char *br_leaf_name(br_arena *arena, const char *variable, const ast_type *type, int leaf);

/* For a number, a pointer or a struct of at most IR_MAX_SCALARS scalars. */
const ir_layout *br_type_layout(br_arena *arena, const ast_type *type);

static inline bool type_is_scalar(const ast_type *type) {
    return type->kind == TYPE_NUMBER && type->count == 1;
}

static inline bool type_is_vector(const ast_type *type) {
    return type->kind == TYPE_NUMBER && type->count > 1;
}

static inline bool type_is_integer(const ast_type *type) {
    return type_is_scalar(type) && !ir_is_float(type->scalar);
}

static inline bool type_is_pointer(const ast_type *type) {
    return type->kind == TYPE_POINTER;
}

/* C's integer promotions. */
static inline ir_type promoted(ir_type scalar) {
    return scalar == IR_BOOL ? IR_I32 : ir_value_type(scalar);
}

#endif
