/* measure.h: times a device with Brook's own kernels. */
#ifndef BR_ROOFLINE_MEASURE_H
#define BR_ROOFLINE_MEASURE_H

#include "roofline/calibration.h"

/* `calibration` starts as the best that is known. Its start-up is not lowered if this process has
 * paid for some of it already. */
br_status br_measure_device(const br_settings *settings, const char *device,
                            br_calibration *calibration);

#endif
