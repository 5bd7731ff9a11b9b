/* offsets.h: whether an index keeps near the element's own position, and what it does at the edges.
 */
#ifndef BR_IR_OFFSETS_H
#define BR_IR_OFFSETS_H

#include "ir/piecewise.h"

enum { IR_MAX_RADIUS = 16 };

/* What lies beyond a stream's ends on an axis. A set has a bit for each. */
typedef enum ir_edge { IR_EDGE_CLAMPED = 1, IR_EDGE_WRAPPED = 2, IR_EDGE_ANY = 3 } ir_edge;

typedef struct ir_offsets {
    /* Bit IR_MAX_RADIUS + d is set if the index is ever the position plus d. If it is the only one,
     * the sum is taken past the edges. */
    uint64_t taken;
    ir_edge edges; /* those under which that reads the right elements; 0 if the index is not near */
} ir_offsets;

/* `runs` is true at the positions on the axis that matter. */
ir_offsets br_ir_offsets(br_arena *arena, const ir_piecewise *index, const ir_piecewise *runs,
                         int axis, int64_t extent);

#endif
