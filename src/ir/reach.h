/* reach.h: the ranges of a map's indices and results, over all the elements that a launch runs.
 *
 * Unlike foresee.h, which estimates one element, and piecewise.h, which is exact on one axis of
 * unrolled integer code, this bounds any kernel, and may be too wide. */
#ifndef BR_IR_REACH_H
#define BR_IR_REACH_H

#include "ir/range.h"

typedef struct ir_surroundings {
    /* The range of a PARAM, PREVIOUS, NEIGHBOUR, POSITION or ORDINAL; empty if nothing is known. */
    ir_range (*given)(void *data, const ir_inst *inst);
    /* Told of each GATHER, LOCATE and RESULT that may run, with its operands' ranges. */
    void (*note)(void *data, const ir_inst *inst, const ir_range *const *args);
    void *data;
} ir_surroundings;

/* Returns false if it gave up, as on a very large kernel; what it noted is then not all.
 * The floating-point mode must be IEEE. */
bool br_ir_reach(br_arena *arena, const ir_kernel *kernel, const ir_surroundings *around);

#endif
