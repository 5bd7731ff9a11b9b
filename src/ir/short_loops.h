/* short_loops.h: unrolling the innermost loops of a kernel that keeps local arrays in memory.
 *
 * A trip of such a loop is mostly clamping and addressing, and what it gathers by its counter alone
 * is the same in each trip of the loops around it. Unrolled, the first folds and the second can be
 * hoisted. */
#ifndef BR_IR_SHORT_LOOPS_H
#define BR_IR_SHORT_LOOPS_H

#include "ir/summary.h"

/* For a simplified kernel and its summary. Replaces both, and leaves the old instructions as they
 * were, if a few trips of fixed number can be written out while the code stays small. */
bool br_ir_unroll_short_loops(br_arena *arena, ir_kernel *kernel, ir_summary *summary);

#endif
