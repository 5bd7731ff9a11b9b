/* ir.h: Brook's one intermediate form, for stream kernels and for the schedules made from them.
 *
 * It is scalar: the front end takes vectors and structs apart, computes narrow integers as i32,
 * and expands helpers. It is structured: a function is a list of instructions, and IF, BLOCK and
 * LOOP hold further lists. An instruction is its own value, and is visible in the rest of its
 * list, nested lists included. Anything that leaves a list does so through a variable. */
#ifndef BR_IR_IR_H
#define BR_IR_IR_H

#include "base/arena.h"
#include "ir/ops.h"

typedef enum ir_type {
    IR_VOID,
    IR_BOOL, /* in memory, one byte that is true unless zero */
    IR_I32,
    IR_U32,
    IR_I64,
    IR_U64,
    IR_F32,
    IR_F64,
    IR_PTR,    /* not in stream kernels; compare and subtract pointers as u64 */
    IR_WORDS2, /* 8 and 16 bytes that one GPU access moves */
    IR_WORDS4,
    IR_I8, /* these four exist only in memory: loads give an i32, stores keep its low bits */
    IR_U8,
    IR_I16,
    IR_U16,
    IR_TYPE_COUNT
} ir_type;

const char *br_ir_type_name(ir_type type);
int br_ir_type_size(ir_type type);

static inline ir_type ir_value_type(ir_type memory) {
    return memory >= IR_I8 ? IR_I32 : memory;
}

static inline bool ir_is_float(ir_type type) {
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_integer(ir_type type) {
    return type >= IR_I32 && type <= IR_U64;
}

static inline bool ir_is_signed(ir_type type) {
    return type == IR_I32 || type == IR_I64 || type == IR_I8 || type == IR_I16;
}

#define IR_AS_ENUM(id, ...) IR_##id,
typedef enum ir_op { IR_OPS(IR_AS_ENUM) IR_OP_COUNT } ir_op;

typedef enum ir_class {
    IR_CLASS_EXACT,
    IR_CLASS_COMMUTES,
    IR_CLASS_LIBRARY,
    IR_CLASS_COMPARE,
    IR_CLASS_PURE,
    IR_CLASS_FIXED,
    IR_CLASS_READ,
    IR_CLASS_STORAGE,
    IR_CLASS_EFFECT
} ir_class;

typedef struct ir_op_info {
    const char *name;
    int arity;        /* -1 if it varies */
    unsigned accepts; /* a bit for each ir_type */
    ir_class kind;
    int cost;
} ir_op_info;

extern const ir_op_info br_ir_ops[IR_OP_COUNT];

/* Whether equal operands give an equal value wherever the instruction stands. */
static inline bool ir_is_pure(ir_op op) {
    return br_ir_ops[op].kind <= IR_CLASS_FIXED;
}

typedef struct ir_location {
    const char *file; /* NULL in code that Brook made */
    int line;
} ir_location;

typedef enum ir_space {
    IR_PRIVATE, /* one for each element or thread; zeroed whenever the declaration runs */
    IR_SHARED,  /* one for each block; starts unwritten */
    IR_TABLE,   /* read-only, from `data` */
    IR_DYNAMIC  /* the launch's `extern __shared__` bytes; raw, with a count of 1; one at most */
} ir_space;

/* An array may be raw: `count` bytes, aligned to 16, of element type u8. A block kernel's
 * shared arrays are all raw, and stand outside all control. */
typedef struct ir_array {
    ir_space space;
    ir_type element; /* a number type or a pointer */
    int count;
    const uint64_t *data; /* a table's elements, as constants' bits */
    bool is_unwritten;    /* private, but not zeroed */
} ir_array;

typedef enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_MIN, /* this and the rest take only integers */
    IR_ATOMIC_MAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_INC, /* u32, as CUDA's atomicInc and atomicDec */
    IR_ATOMIC_DEC,
    IR_ATOMIC_CAS
} ir_atomic;

typedef enum ir_scope { IR_SCOPE_DEVICE, IR_SCOPE_BLOCK, IR_SCOPE_SYSTEM } ir_scope;

typedef enum ir_shuffle {
    IR_FROM_LANE,
    IR_FROM_BELOW,
    IR_FROM_ABOVE,
    IR_FROM_XOR
} ir_shuffle; /* shfl, _up, _down, _xor */

typedef enum ir_grid_value {
    IR_THREAD_IDX = 0,
    IR_BLOCK_IDX = 3,
    IR_BLOCK_DIM = 6,
    IR_GRID_DIM = 9
} ir_grid_value;

/* The bytes at `ref` + index * stride + offset. Arrays that are not raw are accessed by whole
 * elements, and on a CPU also as pairs of them. */
typedef struct ir_access {
    ir_type memory; /* never bool */
    int stride, offset;
    int lane_step;   /* vectorised, with a uniform index: each lane is this many elements further */
    bool speculable; /* the index is in range even in threads that do not run the access */
    bool streaming;  /* a store that should bypass the cache */
    /* CPU: a store to an array, at a uniform index, of the running lanes one after another. It may
     * spoil the rest of a gang's worth of elements. */
    bool is_packed;
    bool is_clustered; /* CPU: the lanes' indices are likely to lie just above the first's */
    bool is_mutable;   /* a load from a buffer that this launch may have written before it */
    bool is_volatile;
    bool is_exclusive; /* an atomic on memory that no other processor is using */
    uint8_t
        alignment; /* of ref + index * stride, if more than the scalar's: 16 for CUDA's float4 */
    /* CPU: the lanes load adjacent scalars, from this many beside the start of a cache line. The
     * lines that they touch lie wholly within the array. */
    int8_t skew;
    ir_atomic atomic;
} ir_access;

typedef struct ir_field {
    int param, scalar;
} ir_field;

typedef struct ir_inst ir_inst;

typedef struct ir_list {
    ir_inst *first, *last;
} ir_list;

#define IR_EACH(inst, list)                                                                        \
    for (ir_inst *inst = (list)->first; inst; (inst) = (inst)->next) /* NOLINT */

enum { IR_MAX_OPERANDS = 4 };

struct ir_inst {
    ir_op op;
    ir_type type;
    int id;       /* below the function's id_count, to index a pass's own tables */
    bool varying; /* vectorised: it has a value for each lane */
    int arg_count;
    ir_inst *args[IR_MAX_OPERANDS];
    ir_inst *ref; /* the VAR, ARRAY, BUFFER, pointer, BLOCK or LOOP that it names */
    union {
        uint64_t bits; /* 32-bit values are zero-extended, bools are 0 or 1 */
        int slot;
        int unroll; /* LOOP: how far to unroll it, -1 for wholly, or 0 */
        const char *format;
        ir_field field;
        ir_array array;
        ir_access access;
    };
    ir_list body, otherwise;
    ir_inst *next;
    const char *name; /* the user's name for it ("v.x"), or NULL */
    ir_location location;
};

typedef struct ir_function {
    const char *name;
    ir_list body;
    int id_count;
    int threads;  /* in a schedule: the threads or lanes of a block */
    int resident; /* GPU: if not 0, the blocks that should fit a processor's registers at once */
    int gangs;    /* for a block kernel on a CPU: how many times `threads` lanes make a block */
    bool fills_registers; /* CPU: its inner loops are sized to take nearly all of them */
} ir_function;

/* Stream kernels */

typedef struct ir_scalar {
    ir_type memory;
    int offset;
    const char *path; /* what follows a variable's name to reach it: "", ".x", ".m[2].y" */
} ir_scalar;

/* An element or constant type, flattened to its scalars in address order. */
typedef struct ir_layout {
    const char *name;      /* for messages: "float3", "Particle" */
    const char *signature; /* equal exactly when the types are, also across modules */
    int size, alignment;
    int scalar_count;
    const ir_scalar *scalars;
} ir_layout;

/* The layout of "float", "uchar4", "unsigned int" and so on, or NULL. It lasts forever. */
const ir_layout *br_ir_builtin_layout(const char *name);

typedef enum ir_param_kind {
    IR_PARAM_CONSTANT,
    IR_PARAM_INPUT,
    IR_PARAM_OUTPUT,
    IR_PARAM_GATHER,
    IR_PARAM_ACCUMULATOR,
    IR_PARAM_SCATTER, /* out T s[]: it keeps the elements that are not written */
    IR_PARAM_VOUT
} ir_param_kind;

typedef struct ir_param {
    const char *name;
    ir_param_kind kind;
    const ir_layout *type;
    int rank;            /* of a gather or a scatter output */
    int most_pushes;     /* of a vout, for each element; 0 if there is no bound */
    bool is_iterator;    /* an input declared `iter` */
    bool reads_previous; /* an output that `discard` may leave as it was */
    /* A block kernel's parameters are all constants, whose scalars may be pointers. If one is just
     * a pointer: */
    const ir_layout *pointee; /* NULL for void, and for what no stream can hold */
    bool points_to_const, is_restrict;
} ir_param;

/* A __device__ or __constant__ variable. Each context has its own copy. */
typedef struct ir_symbol {
    const char *name;
    ir_location location;
    int64_t size;
    bool is_constant, is_managed;
    const void *initial; /* `size` bytes, or NULL for zeros */
} ir_symbol;

enum {
    IR_MAX_PARAMS = 256,
    IR_MAX_SCALARS = 1024,            /* in one layout */
    IR_MAX_PRIVATE_BYTES = 256 << 10, /* of local arrays in one kernel */
    IR_MAX_DEPTH = 1024,              /* of nested lists in one kernel */
    IR_MAX_INSTRUCTIONS = 500000      /* in one kernel */
};

/* What is done with a reduction's operator. The front end makes only the first; the others are
 * derived from it, and have its input and its accumulator as their first two parameters. */
typedef enum ir_pattern {
    IR_REDUCE, /* into a shape whose extents divide the input's */
    IR_SCAN,
    IR_SCAN_EXCLUSIVE, /* a third parameter is the constant that comes first */
    /* The accumulator `reads_previous`. A third parameter is an input of int or long: the row-major
     * index of the element to fold into. One outside the accumulator is dropped. */
    IR_SCATTER_FOLD
} ir_pattern;

/* A map has one or more outputs, scatter outputs or vouts. A reduction has one input and one
 * accumulator of the same type, and its function combines the accumulator (the earlier operand)
 * with the input (the later). */
typedef struct ir_kernel {
    const char *name;
    ir_location location;
    bool is_reduction;
    ir_pattern pattern; /* of a reduction */
    bool is_brookgpu;   /* it was written in the old dialect, whose rules its calls follow */
    /* From Attribute[GroupSize], or 0. Such a map may also have BARRIER, GRID for threadIdx.x and
     * raw shared arrays, and runs as a block kernel. */
    int group_size;
    int param_count;
    const ir_param *params;
    ir_function function;

    /* A __global__ function, which is neither a map nor a reduction. Its function is one thread's.
     */
    bool is_block;
    int max_threads, min_blocks; /* from __launch_bounds__, or 0 */
    int shared_bytes;            /* static */
    const ir_symbol *symbols;    /* all of its module's */
    int symbol_count;
} ir_kernel;

/* Schedules */

typedef struct ir_buffer_slot {
    const char *name;
    bool writable;
    bool may_alias; /* another slot may be the same memory, written through one of the two */
} ir_buffer_slot;

typedef struct ir_scalar_slot {
    const char *name;
    ir_type type;
    bool is_restrict;
} ir_scalar_slot;

enum { IR_MAX_ENTRIES = 2 };

/* What a device compiles as one unit. All entries take the same buffers and scalars. */
typedef struct ir_program {
    BR_LIST(ir_buffer_slot) buffers;
    BR_LIST(ir_scalar_slot) scalars;
    ir_function entries[IR_MAX_ENTRIES];
    int entry_count;
    bool fast_math;
    const ir_kernel *block_kernel; /* if it is one; it then has no buffers */
    BR_LIST(int)
    constants; /* GPU: the symbols that it reads from its own copy, brook_constant_<number> */
} ir_program;

/* Whether its arithmetic is CUDA C's, and may contract freely. */
static inline bool ir_is_cuda_c(const ir_program *program) {
    return program->block_kernel && program->block_kernel->group_size == 0;
}

#endif
