/* simplify.h: the passes that keep a function's meaning, to the bit. */
#ifndef BR_IR_SIMPLIFY_H
#define BR_IR_SIMPLIFY_H

#include "ir/ir.h"

/* Forwards variables, folds, turns small branches into selects and small arrays into variables,
 * and removes dead code. It builds new instructions and leaves the old ones as they were. */
void br_ir_simplify(br_arena *arena, ir_function *function);

/* Moves what does not change in a loop to before it. Operations are total, so this is safe even
 * from under a condition. */
void br_ir_hoist(br_arena *arena, ir_function *function);

/* Moves index arithmetic that is outside all control to where it is first needed, so that it takes
 * no registers during the loops before that. */
void br_ir_sink(br_arena *arena, ir_function *function);

/* Whether a LOAD reads memory that nothing writes before it. An output may share an input's
 * memory, but each element is loaded before it is stored. */
static inline bool ir_loads_constant_memory(const ir_inst *inst) {
    return inst->op == IR_LOAD && !inst->access.is_mutable &&
           (inst->ref->op == IR_BUFFER ||
            (inst->ref->op == IR_ARRAY && inst->ref->array.space == IR_TABLE));
}

#endif
