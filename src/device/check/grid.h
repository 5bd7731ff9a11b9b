/* grid.h: running blocks of threads as a strict GPU would. What a real one might pass over, or
 * answer with garbage, is BR_ERROR_DEVICE here. */
#ifndef BR_DEVICE_CHECK_GRID_H
#define BR_DEVICE_CHECK_GRID_H

#include "device/check/code.h"
#include "device/check/findings.h"
#include "device/device.h"

br_status br_grid_check_limits(const br_code *code);

/* Runs a schedule, up to its first fault. It is held to more than CUDA asks, so that it suits any
 * GPU: every thread must come to a barrier, and 32 lanes to a shuffle. If `is_mixed`, some dozens
 * of blocks take turns from barrier to barrier, in a scrambled order. */
br_status br_grid_run(const br_code *code, const br_launch *launch, bool is_mixed);

/* Runs a block kernel, as br_driver's interpret_grid describes. */
br_status br_grid_interpret(br_device *device, br_findings *findings, const br_plain_grid *grid,
                            int *cuda_error);

#endif
