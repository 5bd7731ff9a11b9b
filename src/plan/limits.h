/* limits.h: what a launch may use, and what calls need of it. A br_limits serves for both. */
#ifndef BR_PLAN_LIMITS_H
#define BR_PLAN_LIMITS_H

#include "device/device.h"
#include "plan/module.h"

/* In the limits that the functions here give and take, this stands for none. */
enum { BR_NO_LIMIT = INT32_MAX };

/* In `a` and `b`, so does 0. */
br_limits br_tighter_limits(const br_limits *a, const br_limits *b);

/* The tighter of the device's limits and the user's. */
br_limits br_launch_limits(const br_device *device);

/* The same, and no more registers than the device has before it spills. */
br_limits br_fusion_limits(const br_device *device);

static inline bool br_is_within(const br_limits *needs, const br_limits *limits) {
    return needs->inputs <= limits->inputs && needs->outputs <= limits->outputs &&
           needs->instructions <= limits->instructions && needs->registers <= limits->registers &&
           needs->buffers <= limits->buffers;
}

static inline bool br_has_limits(const br_limits *limits) {
    return !br_is_within(
        &(br_limits){BR_NO_LIMIT, BR_NO_LIMIT, BR_NO_LIMIT, BR_NO_LIMIT, BR_NO_LIMIT}, limits);
}

/* BR_ERROR_LIMIT, for needs that are not within the limits: "file:line: <what> needs 90
 * instructions in one pass, but the limit is instructions=64". */
br_status br_refuse_needs(const br_limits *needs, const br_limits *limits, ir_location location,
                          const char *what);

/* Whether a launch of the kernel reads the parameter's stream. */
bool br_reads_stream(const br_kernel *kernel, int param);

/* The buffers that a parameter takes if its stream is read or stored, with those that the schedule
 * adds for it. The stream has `elements`, and the call runs `positions`. */
int br_buffers_for(const br_limits *limits, const ir_param *param, int64_t elements,
                   int64_t positions);

/* For a kernel that cannot be cut, whose streams do not count. */
br_status br_check_block_kernel(const br_limits *limits, const br_kernel *kernel);

#endif
