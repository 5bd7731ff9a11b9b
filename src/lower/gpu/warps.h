/* warps.h: warp operations for a GPU that has none, as exchanges through shared memory.
 * All threads of the block must reach each of them together, and name all lanes. */
#ifndef BR_LOWER_GPU_WARPS_H
#define BR_LOWER_GPU_WARPS_H

#include "ir/ir.h"

/* What the exchanges may take, at most. */
enum { BR_EXCHANGE_BYTES = 6 << 10 };

void br_emulate_warps(br_arena *arena, ir_function *function);

#endif
