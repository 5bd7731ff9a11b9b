/* summary.h: the facts about a kernel that planning and lowering decide by. */
#ifndef BR_IR_SUMMARY_H
#define BR_IR_SUMMARY_H

#include "ir/ir.h"

enum { IR_GUESSED_TRIPS = 32 }; /* of a loop whose length is not known */

typedef struct ir_summary {
    int64_t size; /* of the code, in rough machine instructions */
    int64_t work; /* the same for one element, with a guess at how often loops repeat */
    int64_t private_bytes;
    int constants; /* scalars of constant parameters that it reads */
    int gathers;
    bool has_loop, uses_position;
    bool commutes;              /* a reduction whose operands can be exchanged, provably */
    bool has_scatter, has_vout; /* among its parameters */
    bool pushes_once;           /* no element can push to one vout twice */
    /* If a reduction is one commuting instruction on each pair of scalars, those; else NULL. */
    const ir_op *scalar_ops;
    uint64_t gathered[IR_MAX_PARAMS / 64]; /* a bit for each parameter that it gathers from */
    /* What ir/loops.h finds, without and with a long axis. Only a prepared kernel has it. */
    const struct ir_loops *loops[2];
} ir_summary;

static inline bool ir_gathers_from(const ir_summary *summary, int param) {
    return summary->gathered[param / 64] >> param % 64 & 1;
}

/* The kernel should be simplified, or fewer reductions are proved to commute. */
ir_summary br_ir_summarise(br_arena *arena, const ir_kernel *kernel);

#endif
