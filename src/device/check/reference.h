/* reference.h: what a call means, worked out one element at a time from the kernel's own IR.
 * It shares nothing with src/lower, so that the two can be compared. */
#ifndef BR_DEVICE_CHECK_REFERENCE_H
#define BR_DEVICE_CHECK_REFERENCE_H

#include "device/check/warnings.h"
#include "device/device.h"

br_status br_reference_call(const br_plain_call *call, bool has_fma, br_warned_lines *warned);

#endif
