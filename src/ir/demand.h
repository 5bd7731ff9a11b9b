/* demand.h: the instructions and registers that a function needs, as limits count them. */
#ifndef BR_IR_DEMAND_H
#define BR_IR_DEMAND_H

#include "ir/ir.h"

typedef struct ir_demand {
    int instructions; /* a loop's count once */
    int registers;    /* the most values that are live at once, in the order as it stands */
} ir_demand;

/* Whether it is a gather at constant indices, which counts as a plain load. */
bool br_ir_is_fixed_gather(const ir_inst *inst);

/* Whether it computes something. Moves, stores and control do not. */
bool br_ir_does_work(const ir_inst *inst);

ir_demand br_ir_demand(br_arena *arena, const ir_function *function);

#endif
