/* walk.h: what passes share: visiting, copying and sweeping instructions. */
#ifndef BR_IR_WALK_H
#define BR_IR_WALK_H

#include "ir/build.h"

/* Visits each instruction before those nested in it. */
void br_ir_visit(const ir_list *list, void (*visit)(ir_inst *, void *), void *data);

/* `inst` with its operands and `ref` replaced by their entries in `map`, for br_ir_emit. */
ir_inst br_ir_mapped(ir_inst *const *map, const ir_inst *inst);

/* Builds the replacement of an instruction of a stream kernel's own (PARAM to RESULT), whose
 * operands are already mapped. Returns its value, if it has one. */
typedef ir_inst *ir_binder(ir_builder *b, const ir_inst *inst, void *data);

/* Appends a copy of a stream kernel's body. */
void br_ir_inline(ir_builder *b, const ir_function *function, ir_binder *bind, void *data);

/* The same, but `bind` builds every instruction that is not a region. */
void br_ir_rewrite(ir_builder *b, const ir_function *function, ir_binder *bind, void *data);

/* Removes what no result, store or control depends on. */
void br_ir_sweep(br_arena *arena, ir_function *function);

/* The CONST that a value is, in one lane or all of them, or NULL. */
static inline const ir_inst *ir_constant(const ir_inst *inst) {
    if (inst->op == IR_SPLAT)
        inst = inst->args[0];
    return inst->op == IR_CONST ? inst : NULL;
}

static inline bool ir_is_region(const ir_inst *inst) {
    return inst->op == IR_IF || inst->op == IR_BLOCK || inst->op == IR_LOOP;
}

/* Opens a region of the same kind as `model`, which has mapped operands. */
ir_inst *br_ir_open_like(ir_builder *b, const ir_inst *model);

#endif
