/* local_arrays.h: unrolling a kernel's loops where that turns its local arrays into variables. */
#ifndef BR_IR_LOCAL_ARRAYS_H
#define BR_IR_LOCAL_ARRAYS_H

#include "ir/summary.h"

/* For a simplified kernel and its summary. Replaces both, and leaves the old instructions as they
 * were, if all loops have fixed lengths, no local array is left, and the code stays small. */
bool br_ir_dissolve_arrays(br_arena *arena, ir_kernel *kernel, ir_summary *summary);

#endif
