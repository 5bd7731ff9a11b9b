/* generate.h: checked kernels to IR. Vectors and structs are taken apart into scalars, and helpers
 * are expanded where they are called. Nothing is optimised here. */
#ifndef BR_FRONT_GENERATE_H
#define BR_FRONT_GENERATE_H

#include "front/ast.h"
#include "ir/build.h"

/* Fills the function of `kernel`, or reports the limit that it passes and returns false. `budget`
 * is how many more instructions the unit may have. */
bool br_generate(br_arena *arena, br_diagnostics *diagnostics, const ast_function *function,
                 ir_kernel *kernel, ir_param *params, int64_t *budget);

enum { MAX_UNIT_INSTRUCTIONS = 4 * IR_MAX_INSTRUCTIONS };

/* The rest is shared by the generate_*.c files. A value is an array of its scalars. */

/* A variable or a part of one. It has a cell for each leaf of its type: a VAR, an ARRAY, or, in
 * what is never written, a plain value. `index` counts whole objects of the type in the ARRAYs. */
typedef struct place {
    const ast_type *type;
    ir_inst **cells;
    ir_inst *index; /* NULL for 0 */
} place;

struct binding {
    place place;              /* it has no cells if the symbol is a gather of the kernel: */
    int gather;               /* that parameter's number */
    const ir_kernel *made_in; /* of constant data */
};

/* The expansion of one function. */
typedef struct frame {
    ir_inst *exit; /* the BLOCK that an early return leaves, or NULL */
    place result;  /* what such a return writes */
    ir_inst **last_value;
    ir_inst *break_target, *continue_target;
} frame;

typedef struct generator {
    br_arena *arena;
    br_diagnostics *diagnostics;
    const ir_kernel *kernel;
    const br_token *kernel_name, *at;
    ir_builder b;
    ir_list prologue; /* constants and tables, visible everywhere */
    ir_inst *zeros[IR_TYPE_COUNT];
    frame *frame;
    ir_inst *discarded, *kernel_exit;
    ir_inst **current; /* the value of EXPR_CURRENT */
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

ir_inst **br_gen_zeros(generator *g, const ast_type *type);

/* A new variable that holds `value`, or zeros if that is NULL. `name` may be NULL. */
place br_gen_variable(generator *g, const char *name, const ast_type *type, ir_inst **value);

/* A value as something that can be indexed but not written. */
place br_gen_temporary(generator *g, const ast_type *type, ir_inst **value);

void br_gen_bind(generator *g, ast_symbol *symbol, struct binding binding);
bool br_is_constant_data(const ast_symbol *symbol);
place br_gen_symbol(generator *g, ast_symbol *symbol);

/* An element of an array; the index is rounded and clamped. */
place br_gen_element(generator *g, place array, ir_inst *index);
ir_inst *br_gen_whole_index(generator *g, ir_inst *index);

ir_inst **br_gen_load(generator *g, place from);

/* Writes `count` scalars, from scalar `first` of the place on. */
void br_gen_store(generator *g, place to, int first, int count, ir_inst **value);

/* Expressions (generate_expression.c) and calls (generate_call.c) */

ir_inst **br_gen_value(generator *g, const ast_expr *expr);
place br_gen_place(generator *g, const ast_expr *expr);
ir_inst **br_gen_call(generator *g, const ast_expr *call);
ir_inst **br_gen_builtin(generator *g, const ast_expr *call);

/* Statements (generate_statement.c) */

/* Expands a function whose parameters are bound, and gives its result. */
ir_inst **br_gen_body(generator *g, const ast_function *function);

#endif
