/* overflow.h: the failure of a call that pushes too often, which is the same on every device. */
#ifndef BR_PLAN_OVERFLOW_H
#define BR_PLAN_OVERFLOW_H

#include "base/error.h"
#include "base/position.h"
#include "ir/ir.h"

/* `index` is the row-major index, in the call's shape, of the first element that did. */
static inline br_status br_fail_overflow(const ir_param *vout, const br_shape *shape,
                                         int64_t index) {
    return BR_FAIL(BR_ERROR_LIMIT, "'%s' is vout[%d], but the element at %s pushes more often",
                   vout->name, vout->most_pushes, br_position_phrase(shape, index).text);
}

#endif
