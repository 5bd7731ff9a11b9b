/* record.h: recording a node as its passes. */
#ifndef BR_PLAN_SPLIT_RECORD_H
#define BR_PLAN_SPLIT_RECORD_H

#include "plan/adapters/recording.h"
#include "plan/split/passes.h"

/* As br_add_node, with the slots of the kernel that was split. */
br_status br_add_passes(br_recording *recording, br_node_role role, const ir_kernel *kernel,
                        const br_passes *passes, const br_shape *shape, br_slot *slots);

#endif
