/* waiting.h: loops in which a thread of a block kernel waits for another. */
#ifndef BR_LOWER_WAITING_H
#define BR_LOWER_WAITING_H

#include "ir/ir.h"

/* Ends each round of such a loop with a YIELD, in a copy of the body. Returns whether there is one.
 */
bool br_yield_while_waiting(br_arena *arena, ir_function *function);

#endif
