/* size_limit.h: the bound on a stream's bytes, and on a call's positions. */
#ifndef BR_PLAN_SIZE_LIMIT_H
#define BR_PLAN_SIZE_LIMIT_H

#include "base/util.h"

/* Far beyond any memory, and low enough that sums of sizes cannot overflow. */
#define BR_MAX_BYTES ((int64_t)1 << 50)

/* Multiplies by an extent, and returns whether the size is still within the bound. An extent of 0
 * counts as 1, so that the other axes of an empty shape are bounded too. */
static inline bool br_extend_size(int64_t *size, int64_t extent) {
    return !__builtin_mul_overflow(*size, br_max(extent, 1), size) && *size <= BR_MAX_BYTES;
}

#endif
