/* whole_indices.h: float indices, computed in integers where that picks the same elements. */
#ifndef BR_IR_WHOLE_INDICES_H
#define BR_IR_WHOLE_INDICES_H

#include "base/box.h"
#include "ir/ir.h"

enum { IR_SHORT_AXIS = 1 << 22 };

static inline bool ir_has_long_axis(const br_shape *shape) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (shape->extent[axis] > IR_SHORT_AXIS)
            return true;
    return false;
}

/* For a simplified kernel that runs where no axis, of its shape or of a stream that it indexes, is
 * longer than IR_SHORT_AXIS. It leaves dead code, and the old instructions as they were. */
void br_ir_whole_indices(br_arena *arena, ir_function *function);

#endif
