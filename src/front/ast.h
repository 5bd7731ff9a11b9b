/* ast.h: kernels after checking. Every expression has a type, every conversion is a node, and the
 * choice of what is a fused multiply-add has been made. */
#ifndef BR_FRONT_AST_H
#define BR_FRONT_AST_H

#include "front/front.h"
#include "front/types.h"

typedef struct ast_expr ast_expr;
typedef struct ast_stmt ast_stmt;
typedef struct ast_function ast_function;

typedef enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_PARAMETER,
    SYMBOL_ENUMERATOR,
    SYMBOL_TYPEDEF,
    SYMBOL_TAG
} symbol_kind;

typedef enum symbol_storage {
    STORAGE_LOCAL, /* and `const` data at file scope */
    STORAGE_SHARED,
    STORAGE_DYNAMIC, /* extern __shared__ */
    STORAGE_DEVICE,
    STORAGE_CONSTANT
} symbol_storage;

typedef struct ast_symbol {
    symbol_kind kind;
    const char *name;
    const br_token *at;
    const ast_type *type;
    ir_param_kind role; /* of a parameter */
    int most_pushes;    /* as in ir_param */
    bool is_iterator;
    bool is_const, is_used, is_assigned;
    const uint64_t *data;    /* the scalars of its first value, if that is constant */
    struct binding *binding; /* what the generator has made of it */

    symbol_storage storage;

    /* Only in block kernels. */
    int slot;    /* among the unit's __device__ and __constant__ variables */
    int escapes; /* how often its address is taken */
    bool is_volatile, is_restrict;
    bool is_reference; /* it is a pointer, which every use follows */
    ast_expr *default_value;
} ast_symbol;

/* Operands are listed in the order in which they are evaluated. Those of an operation have its
 * scalar type, and either its width or width 1; in the old dialect they may also be wider. */
typedef enum expr_kind {
    EXPR_CONSTANT,
    EXPR_VARIABLE,
    EXPR_CURRENT,   /* what the target of the enclosing assignment holds */
    EXPR_AGGREGATE, /* zeros, with each operand written from scalar offsets[i] on */
    EXPR_MEMBER,
    EXPR_SWIZZLE,
    EXPR_ELEMENT, /* array, index */
    EXPR_GATHER, /* gather or scatter output, then one vector or an index for each axis, the slowest
                    first */
    EXPR_CONVERT,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_MULADD,  /* x op a*b as (x, a, b), or if `is_reversed` a*b op x as (a, b, x) */
    EXPR_LOGICAL, /* scalar && and || */
    EXPR_COMMA,
    EXPR_CONDITIONAL,
    EXPR_ASSIGN,
    EXPR_CALL,
    EXPR_BUILTIN,
    EXPR_POSITION, /* instance(), or indexof `symbol` */
    EXPR_ORDINAL,
    EXPR_SCATTER, /* an element of a scatter output or a part of one, value */
    EXPR_PUSH,    /* vout */
    EXPR_PLACE_IN_GROUP,
    EXPR_SYNC_GROUP,

    /* Only in block kernels. */
    EXPR_DEREFERENCE,
    EXPR_ADDRESS,      /* of a variable or a part of one; of any other value, that of a copy */
    EXPR_OFFSET,       /* pointer `op` integer */
    EXPR_GRID,         /* threadIdx and its kin */
    EXPR_ATOMIC,       /* pointer, then values; `op` is IR_SUB for atomicSub */
    EXPR_FILL,         /* memcpy and memset: target, source or byte, size; `bits` bytes a step */
    EXPR_PRINT,        /* the arguments that `format` takes */
    EXPR_BARRIER_COUNT /* a barrier that counts the threads whose operand is true */
} expr_kind;

struct ast_expr {
    expr_kind kind;
    ir_op op;
    const ast_type *type;
    const br_token *at;
    bool is_constant; /* a scalar whose value is `bits` */
    bool is_flexible; /* a double that becomes whichever floating type it meets */
    bool is_numeral;  /* an integer that may yet be computed as a float; see check_numeral.c */
    bool is_reversed; /* `op` takes the operands the other way round */
    bool is_update, gives_old; /* of an assignment: it has an EXPR_CURRENT; it is x++ or x-- */
    bool is_value_first;       /* of an assignment: its right side is evaluated first, as in C++ */
    bool is_clamped;           /* of an element: its index is, as in all stream kernels */
    bool is_target;            /* of an element of a scatter output: it stands left of a '=' */
    uint8_t qualifiers;        /* of what can be assigned to or pointed at */
    int count;
    uint64_t bits;
    double real; /* of a constant numeral: its value as a floating expression */
    union {
        ast_symbol *symbol;
        const ast_member *member;
        uint8_t components[4];
        const int *offsets;
        ast_function *function;
        const struct builtin *builtin;
        ir_grid_value grid;
        ir_atomic atomic;
        const char *format;
    };
    ast_expr *operands[];
};

typedef enum stmt_kind {
    STMT_EXPRESSION,
    STMT_DECLARE, /* `symbol`, from `value` if there is one */
    STMT_BLOCK,
    STMT_IF,      /* `body` lists the arms: blocks with a condition in `value`, or none for else */
    STMT_LOOP,    /* while `value` (if any) holds, `body` and then `step` */
    STMT_SWITCH,  /* `body` lists the sections */
    STMT_SECTION, /* the statements after a run of labels */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
    STMT_DISCARD
} stmt_kind;

typedef struct ast_list {
    ast_stmt *first, *last;
} ast_list;

struct ast_stmt {
    stmt_kind kind;
    const br_token *at;
    ast_stmt *next;
    ast_expr *value, *step;
    ast_list body;
    ast_symbol *symbol;
    BR_LIST(ast_expr *) labels;
    bool is_default;
    bool tests_last, has_continue; /* of a loop */
    bool reads_itself;             /* of a declaration: `value` uses `symbol` */
    bool is_unwritten;             /* of a declaration: its arrays need not start as zeros */
    int unroll;                    /* of a loop, as in the IR */
};

typedef enum visit_state { VISIT_NEW, VISIT_OPEN, VISIT_DONE } visit_state;

struct ast_function {
    const char *name;
    const br_token *at;
    const ast_type *result;
    BR_LIST(ast_symbol *) params;
    bool is_reduction, is_static;
    bool reduces_into_out; /* a `reducekernel`, whose accumulator may be declared `out` */
    bool has_bad_signature;
    int group_size;              /* from Attribute[GroupSize], or 0 */
    bool is_block, is_global;    /* __device__ or __global__; the latter */
    int max_threads, min_blocks; /* from __launch_bounds__ */
    ast_function *overload;      /* the next __device__ function of this name */
    size_t body_at;              /* the token that opens the body, or 0 for a prototype */
    ast_list body;
    bool returns_early;
    BR_LIST(const ast_expr *) calls;

    /* The first of each in the body; after br_check_calls, also in what it calls. */
    const br_token *discard, *position, *group_word;
    visit_state visit;
};

#endif
