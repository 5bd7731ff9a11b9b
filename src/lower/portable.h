/* portable.h: what a portable GPU can run. */
#ifndef BR_LOWER_PORTABLE_H
#define BR_LOWER_PORTABLE_H

#include "ir/summary.h"

/* Whether 32-bit atomics can fold one element of this type into another. A portable GPU has a
 * schedule for no other scatter-fold. `summary` is the operator's. */
static inline bool br_folds_by_words(const ir_layout *type, const ir_summary *summary) {
    if (type->scalar_count == 1)
        return br_ir_type_size(type->scalars->memory) <= 4;
    for (int i = 0; i < type->scalar_count; i++)
        if (br_ir_type_size(type->scalars[i].memory) != 4)
            return false;
    return summary->scalar_ops != NULL;
}

/* An internal error if one of Brook's own schedules or block kernels needs more than a portable GPU
 * has. `dynamic_bytes` is the shared memory that its launch adds. */
br_status br_check_portable(const ir_function *function, int64_t dynamic_bytes);

#endif
