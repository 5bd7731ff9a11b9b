/* unroll.h: copying a kernel with its loops unrolled, while following which integers are known
 * functions of the position. */
#ifndef BR_IR_UNROLL_H
#define BR_IR_UNROLL_H

#include "ir/piecewise.h"
#include "ir/walk.h"

/* `basis` is the caller's to define: a bit for each fact that the value was derived from. */
typedef struct ir_known {
    const ir_piecewise *value;
    uint64_t basis;
} ir_known;

/* For the bits of an integer or a bool. */
ir_known br_ir_known_constant(br_arena *arena, ir_type type, uint64_t bits, uint64_t basis);

typedef struct ir_unroller ir_unroller;

/* Builds the copy of an instruction from PARAM to RESULT, whose operands are mapped, and may say
 * what is known of it. */
typedef ir_inst *ir_unroll_binder(ir_unroller *u, const ir_inst *model, const ir_known *args,
                                  ir_known *result);

struct ir_unroller {
    ir_builder b;
    ir_unroll_binder *bind;
    void *data;
    uint64_t steady;      /* a truth that rests on these facts alone becomes a constant */
    const ir_known *runs; /* while binding, by axis: true at least where the instruction runs */
    BR_LIST(int32_t) decisions; /* all that shaped the copy; `bind` may add its own */
    uint64_t basis;             /* of those */
};

/* Returns false if a loop does not end within `most_instructions`. */
bool br_ir_unroll(ir_unroller *u, const ir_function *function, int most_instructions);

#endif
