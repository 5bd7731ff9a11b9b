/* workgroup.h: a stream kernel with a GroupSize, as a block kernel with one block for each group.
 *
 * A group is a run of positions in row-major order. The last one is filled up with extra threads,
 * since the others may count on their share of the work. Their inputs are zero, and their scatters
 * are dropped. */
#ifndef BR_IR_WORKGROUP_H
#define BR_IR_WORKGROUP_H

#include "base/box.h"
#include "ir/ir.h"

/* The argument of a parameter that was a stream. */
typedef struct ir_workgroup_stream {
    void *elements;
    br_shape shape;
} ir_workgroup_stream;

/* The argument of one more parameter, after the kernel's own. */
typedef struct ir_workgroup_range {
    int64_t count;
    br_shape shape;
} ir_workgroup_range;

ir_workgroup_range br_ir_workgroup_range(const br_shape *shape);

/* The result keeps its `group_size`, which tells it from a __global__ function. */
const ir_kernel *br_ir_workgroup_as_block(br_arena *arena, const ir_kernel *kernel);

#endif
