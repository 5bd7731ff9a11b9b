/* record.h: recording a step as its passes. */
#ifndef BR_PLAN_SPLIT_RECORD_H
#define BR_PLAN_SPLIT_RECORD_H

#include "plan/adapters/steps.h"
#include "plan/split/passes.h"

/* As br_add_step, with the slots of the kernel that was split. */
br_status br_add_passes(br_steps *steps, br_step_role role, const ir_kernel *kernel,
                        const br_passes *passes, const br_shape *shape, br_slot *slots);

#endif
