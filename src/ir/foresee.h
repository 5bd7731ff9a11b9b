/* foresee.h: the values and loop lengths of a kernel that follow from a call's constants. */
#ifndef BR_IR_FORESEE_H
#define BR_IR_FORESEE_H

#include "ir/count.h"

/* A typical value is that of the middle element or thread, or of the middle of a loop. */
typedef enum ir_certainty { IR_UNKNOWN, IR_TYPICAL, IR_CERTAIN } ir_certainty;

typedef struct ir_foreseen {
    ir_certainty certainty;
    uint64_t bits;
} ir_foreseen;

typedef struct ir_foresight {
    br_arena *arena;
    const ir_kernel *kernel;
    const ir_call_facts *facts;
    ir_foreseen *values; /* by id, where a variable has what it holds now; all start unknown */
} ir_foresight;

static inline bool ir_is_arithmetic(ir_op op) {
    return br_ir_ops[op].kind <= IR_CLASS_COMPARE || op == IR_SELECT || op == IR_CONVERT;
}

/* Takes in an instruction that is not a region. */
void br_ir_foresee(ir_foresight *sight, const ir_inst *inst);

/* Makes unknown the variables that a region sets. */
void br_ir_forget(ir_foresight *sight, const ir_inst *region);

typedef struct ir_trips {
    int64_t count;       /* of whole passes through the body */
    const ir_inst *exit; /* the `if` in the body at which one more ends; NULL if none is foreseen */
    bool is_certain;     /* other exits aside */
} ir_trips;

/* For a loop that is about to start. It leaves the variables as they are in a typical pass. */
ir_trips br_ir_foresee_trips(ir_foresight *sight, const ir_inst *loop);

#endif
