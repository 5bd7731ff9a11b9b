/* generate.h: checked kernels to IR. Vectors and structs are taken apart into scalars, and helpers
 * are expanded where they are called. Nothing is optimised here. */
#ifndef BR_FRONT_GENERATE_H
#define BR_FRONT_GENERATE_H

#include "front/ast.h"
#include "ir/build.h"

/* Fills the function of `kernel`, or reports the limit that it passes and returns false. `budget`
 * is how many more instructions the unit may have. */
bool br_generate(br_arena *arena, br_diagnostics *diagnostics, const ast_function *function,
                 bool is_cuda, ir_kernel *kernel, ir_param *params, int64_t *budget);

enum { MAX_UNIT_INSTRUCTIONS = 4 * IR_MAX_INSTRUCTIONS };

/* The rest is shared by the generate_*.c files. A value is an array of its scalars. */

/* base + index * stride + offset, kept apart so that back ends see how threads' accesses relate. */
typedef struct address {
    ir_inst *base, *index; /* the index may be NULL */
    int stride, offset;
    int alignment; /* of base + index * stride, or 0 */
    bool is_volatile;
} address;

/* A variable or a part of one. It has a cell for each leaf of its type: a VAR, an ARRAY, or, in
 * what is never written, a plain value. `index` counts whole objects of the type in the ARRAYs.
 * In a block kernel it may instead lie in memory, and then has an address and no cells. */
typedef struct place {
    const ast_type *type;
    ir_inst **cells;
    ir_inst *index; /* NULL for 0 */
    address at;
    const uint8_t *components; /* of a swizzle in memory, or NULL */
} place;

struct binding {
    place place;              /* it has no type for a gather or a scatter output of the kernel */
    const ir_param *param;    /* the kernel's parameter that it is or was made from, or NULL */
    const ir_kernel *made_in; /* of constant data, and what is not local */
};

/* The expansion of one function. */
typedef struct frame {
    ir_inst *exit; /* the BLOCK that an early return leaves, or NULL */
    place result;  /* what such a return writes */
    ir_inst **last_value;
    ir_inst *break_target, *continue_target;
} frame;

/* An operand that has been evaluated ahead of its place. */
typedef struct early_value {
    const ast_expr *expr;
    ir_inst **value;
} early_value;

enum { MOST_EARLY_VALUES = 2 };

typedef struct generator {
    br_arena *arena;
    br_diagnostics *diagnostics;
    ir_kernel *kernel;
    bool is_cuda;
    const br_token *kernel_name, *at;
    ir_builder b;
    ir_list prologue; /* constants and tables, visible everywhere */
    ir_inst *zeros[IR_TYPE_COUNT];
    frame *frame;
    ir_inst *discarded, *kernel_exit;
    ir_inst *dynamic_shared, *barrier_count; /* their addresses, once they are needed */
    ir_inst **current;                       /* the value of EXPR_CURRENT */
    early_value early[MOST_EARLY_VALUES];
    BR_LIST(const ast_expr *) chain;
    int depth;
    int64_t steps, budget, private_bytes;
    bool failed; /* a limit was passed; what is generated from then on is not used */
} generator;

/* Gives the token's line to the instructions that follow. */
void br_gen_locate(generator *g, const br_token *at);

/* Counts a step of work, and says whether all limits still hold. */
bool br_gen_step(generator *g);

/* Storage (generate_storage.c) */

ir_inst *br_gen_in_prologue(generator *g, const ir_inst *model);

/* Declares a private array, within the kernel's limit. */
ir_inst *br_gen_private(generator *g, const char *name, ir_array array);

ir_inst **br_gen_zeros(generator *g, const ast_type *type);

/* A new variable that holds `value`, or zeros if that is NULL. `name` may be NULL. */
place br_gen_variable(generator *g, const char *name, const ast_type *type, ir_inst **value);

/* The same for a local variable or a parameter, which lies in memory if its address is taken. */
place br_gen_local(generator *g, const ast_symbol *symbol, ir_inst **value, bool is_unwritten);

/* A value as something that can be indexed but not written. */
place br_gen_temporary(generator *g, const ast_type *type, ir_inst **value);

void br_gen_bind(generator *g, ast_symbol *symbol, struct binding binding);
bool br_is_constant_data(const ast_symbol *symbol);
place br_gen_symbol(generator *g, ast_symbol *symbol);

/* An element of an array; the index is rounded and clamped, if that is asked for. */
place br_gen_element(generator *g, place array, ir_inst *index, bool is_clamped);
ir_inst *br_gen_whole_index(generator *g, ir_inst *index);

ir_inst **br_gen_load(generator *g, place from);

/* Writes `count` scalars, from scalar `first` of the place on. */
void br_gen_store(generator *g, place to, int first, int count, ir_inst **value);

/* The kernel's parameters (generate_stream.c) */

void br_gen_parameter(generator *g, ast_symbol *symbol, const ir_param *param);
void br_gen_results(generator *g, ast_symbol *symbol, const ir_param *param);

/* EXPR_GATHER, and EXPR_POSITION to EXPR_SYNC_GROUP. */
ir_inst **br_gen_stream_value(generator *g, const ast_expr *expr);

/* Memory, in block kernels and groups (generate_memory.c) */

/* A new variable in a raw private array. */
place br_gen_in_memory(generator *g, const char *name, const ast_type *type, ir_inst **value,
                       bool is_unwritten);

/* A variable that is not local, or constant data, as the whole kernel sees it. */
place br_gen_lasting(generator *g, const ast_symbol *symbol);

/* The address of a new shared array. */
ir_inst *br_gen_shared(generator *g, const char *name, const ast_type *type);

address br_gen_address(generator *g, const ast_expr *pointer);
address br_gen_indexed(generator *g, address at, ir_inst *index, int stride);
ir_inst *br_gen_pointer(generator *g, address at);
place br_gen_dereference(generator *g, const ast_expr *expr);

/* A LOAD, STORE or ATOMIC of the scalar `offset` bytes further on; `values` follow its index. */
ir_inst *br_gen_access(generator *g, ir_op op, address at, scalar_site site, ir_inst *const *values,
                       int count);

/* EXPR_ADDRESS and the kinds after it (generate_block.c). */
ir_inst **br_gen_block_value(generator *g, const ast_expr *expr);

/* Expressions (generate_expression.c) and calls (generate_call.c) */

ir_inst **br_gen_value(generator *g, const ast_expr *expr);
place br_gen_place(generator *g, const ast_expr *expr);
ir_inst **br_gen_call(generator *g, const ast_expr *call);
ir_inst **br_gen_builtin(generator *g, const ast_expr *call);

/* Statements (generate_statement.c) */

/* Expands a function whose parameters are bound, and gives its result. */
ir_inst **br_gen_body(generator *g, const ast_function *function);

#endif
