/* flat.h: a map as straight code, in which any value may be the place of a cut.
 *
 * Branches become selects and variables become values. What must keep its control or its storage
 * is a part: a loop, the life of a local array, a scatter or a push. In the flat function a part is
 * an empty BLOCK whose `slot` is its number, and what it yields are GETs of that BLOCK. */
#ifndef BR_PLAN_SPLIT_FLAT_H
#define BR_PLAN_SPLIT_FLAT_H

#include "plan/split/dag.h"

typedef struct br_flat_part {
    /* ARGUMENT k is operands[k]. A RESULT's `field.scalar` is the `slot` of the GET that has it. */
    ir_function function;
    BR_LIST(ir_inst *) operands; /* NULL where unused */
    int effect;                  /* the scatter output or vout that it writes, or BR_NONE */
    ir_demand demand;
    ir_summary summary;
    ir_location location;
} br_flat_part;

typedef struct br_flat {
    ir_function function;
    BR_LIST(br_flat_part) parts;
} br_flat;

/* What is to be split. */
typedef struct br_split_job {
    const br_kernel *kernel;
    br_limits limits;
    const int *buffers; /* that each parameter takes */
} br_split_job;

/* It takes apart the loops and arrays that do not fit a pass; BR_ERROR_LIMIT if it cannot. */
br_status br_flatten_kernel(br_arena *arena, const br_split_job *job, br_flat *flat);

#endif
