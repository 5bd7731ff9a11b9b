/* folds.h: the reference's reductions, scans and scatter-folds. */
#ifndef BR_DEVICE_CHECK_FOLDS_H
#define BR_DEVICE_CHECK_FOLDS_H

#include "device/check/element.h"

br_status br_run_fold(br_interpreter *in);

/* Tries the operator on neighbours within the input's segments, and warns if it plainly is not
 * associative or, for a scatter, does not commute. */
br_status br_try_operator(br_interpreter *in, const br_segments *segments);

#endif
