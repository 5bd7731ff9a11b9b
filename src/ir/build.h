/* build.h: appending instructions to a function, exactly as asked; br_ir_simplify tidies later. */
#ifndef BR_IR_BUILD_H
#define BR_IR_BUILD_H

#include "ir/ir.h"

typedef struct ir_builder {
    br_arena *arena;
    ir_function *function;
    ir_list *list;           /* where instructions go */
    BR_LIST(ir_list *) open; /* the lists around it */
    ir_location location;    /* given to each new instruction */
} ir_builder;

ir_builder br_ir_builder(br_arena *arena, ir_function *function);

/* Empties a function so that it can be built anew, and returns it as it was. */
ir_function br_ir_restart(ir_function *function);

void br_ir_append(ir_list *list, ir_inst *inst);

/* Any instruction: a copy of `model`, with a new id and no nested lists. */
ir_inst *br_ir_emit(ir_builder *b, const ir_inst *model);

ir_inst *br_ir_bits(ir_builder *b, ir_type type, uint64_t bits);
ir_inst *br_ir_int(ir_builder *b, ir_type type, int64_t value); /* as any scalar type */
ir_inst *br_ir_real(ir_builder *b, ir_type type, double value);

/* Operations whose result type follows from their operands. */
ir_inst *br_ir_unary(ir_builder *b, ir_op op, ir_inst *x);
ir_inst *br_ir_binary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y);
ir_inst *br_ir_ternary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y, ir_inst *z);

/* x `op` a constant of x's type. */
ir_inst *br_ir_with_int(ir_builder *b, ir_op op, ir_inst *x, int64_t y);

/* Converts as the language does, to and from bool too. For a type that exists only in memory the
 * result is an i32 within that type's range: integers wrap, floats saturate. */
ir_inst *br_ir_convert(ir_builder *b, ir_type type, ir_inst *x);
ir_inst *br_ir_bitcast(ir_builder *b, ir_type type, ir_inst *x);

/* Clamps an index of any number type to 0 .. extent - 1, before narrowing it to the type of
 * `extent`, which is a positive i32 or i64. */
ir_inst *br_ir_clamp_index(ir_builder *b, ir_inst *index, ir_inst *extent);

/* An instruction that has no operands but a slot: POSITION, ARGUMENT, BUFFER, THREAD_ID, ... */
ir_inst *br_ir_leaf(ir_builder *b, ir_op op, ir_type type, int slot);

ir_inst *br_ir_var(ir_builder *b, const char *name, ir_inst *first);
ir_inst *br_ir_get(ir_builder *b, ir_inst *var);
void br_ir_set(ir_builder *b, ir_inst *var, ir_inst *value);

ir_inst *br_ir_array(ir_builder *b, const char *name, ir_array array);
ir_inst *br_ir_array_get(ir_builder *b, ir_inst *array, ir_inst *index);
void br_ir_array_set(ir_builder *b, ir_inst *array, ir_inst *index, ir_inst *value);

ir_inst *br_ir_load(ir_builder *b, ir_inst *memory, ir_inst *index, ir_access access);
void br_ir_store(ir_builder *b, ir_inst *memory, ir_inst *index, ir_inst *value, ir_access access);

/* pointer + index * stride + offset */
ir_inst *br_ir_offset(ir_builder *b, ir_inst *pointer, ir_inst *index, int stride, int offset);

/* Each of these opens a list, which br_ir_end closes. */
ir_inst *br_ir_if(ir_builder *b, ir_inst *condition);
ir_inst *br_ir_block(ir_builder *b);
ir_inst *br_ir_loop(ir_builder *b);
void br_ir_end(ir_builder *b);

/* Moves from the body of the innermost open IF to its other list. */
void br_ir_else(ir_builder *b, ir_inst *branch);

/* What is built after a break, until its list ends, is unreachable and left out. */
void br_ir_break(ir_builder *b, ir_inst *target);
void br_ir_break_if(ir_builder *b, ir_inst *condition, ir_inst *target);

/* for (counter = first; counter < end; counter += step), with `index` the counter's value. */
typedef struct ir_for {
    ir_inst *loop, *counter, *index;
} ir_for;

ir_for br_ir_for(ir_builder *b, const char *name, ir_inst *first, ir_inst *end);
void br_ir_end_for(ir_builder *b, ir_for loop, int64_t step);

#endif
