/* uniformity.h: which values are the same in all threads of a block, and where threads part. */
#ifndef BR_IR_UNIFORMITY_H
#define BR_IR_UNIFORMITY_H

#include "ir/ir.h"

/* Each table is indexed by id. */
typedef struct ir_uniformity {
    /* A value, variable or private array that differs among threads; an IF, BLOCK or LOOP whose
     * lists only some of the entering threads may be running. */
    bool *varies;
    /* A SET or STORE that must spare the threads that are not running it, since they may read the
     * old value later; a BREAK that only some of its target's threads may take. */
    bool *is_partial;
} ir_uniformity;

ir_uniformity br_ir_uniformity(br_arena *arena, const ir_function *function);

#endif
