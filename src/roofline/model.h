/* model.h: how long work takes on a device, in seconds, from counts and a calibration alone. */
#ifndef BR_ROOFLINE_MODEL_H
#define BR_ROOFLINE_MODEL_H

#include "roofline/calibration.h"

/* Of a whole launch. Operations are counted as ir/count.h says. */
typedef struct br_work {
    double bytes, flops, other_operations;
    bool is_guess;
    ir_effort effort;
    double elements; /* or threads, that share the effort; 0 stands for plenty */
} br_work;

double br_predict_memory(const br_calibration *device, double bytes);
double br_predict_arithmetic(const br_calibration *device, const br_work *work);

/* The longer of those two, and the cost of a launch. The data is on the device, and the kernel
 * compiled. */
double br_predict_launch(const br_calibration *device, const br_work *work);

/* One copy each. No bytes, or a device in the host's memory, take no time. */
double br_predict_upload(const br_calibration *device, double bytes);
double br_predict_download(const br_calibration *device, double bytes);

#endif
