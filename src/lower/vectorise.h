/* vectorise.h: a block of threads as one thread of vector code.
 * Afterwards every branch is uniform, and which lanes are running is an ordinary varying bool. */
#ifndef BR_LOWER_VECTORISE_H
#define BR_LOWER_VECTORISE_H

#include "ir/ir.h"

void br_vectorise(br_arena *arena, ir_function *function);

#endif
