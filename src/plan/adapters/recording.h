/* recording.h: the several nodes that one call of a user's may need.
 *
 * Every value that they make is held until br_recording_end. Unless a stream has taken it by then,
 * or a node that is still needed reads it, it vanishes with its node. So a call that is given up
 * halfway leaves nothing behind. */
#ifndef BR_PLAN_ADAPTERS_RECORDING_H
#define BR_PLAN_ADAPTERS_RECORDING_H

#include "plan/derived.h"
#include "plan/sort.h"

/* A parameter needs at most three: what it reads, what it writes, and the update of a view. */
enum { BR_MAX_HELD = 4 * IR_MAX_PARAMS };

typedef struct br_recording {
    br_graph *graph;
    br_derived **derived;
    const char *name; /* of the user's call */
    ir_location site;
    bool fast_math;    /* as the user's kernel has it, or its adapters could not fuse with it */
    uint64_t first_id; /* of the first node's kernel, or 0 */
    int held_count;
    br_value *held[BR_MAX_HELD];
} br_recording;

/* One argument of a node. */
typedef struct br_slot {
    br_value *read;        /* as in br_operand */
    const void *constant;  /* as the bytes of the parameter's type */
    const br_shape *shape; /* of `written`, if it is neither that of `read` nor the node's */
    br_value *written;     /* set by the node */
} br_slot;

/* One node of a call is its main one, which counts as a launch. */
typedef enum br_node_role { BR_MAIN_NODE, BR_ADAPTER } br_node_role;

/* Takes over a hold on the value, until the end. */
br_status br_recording_hold(br_recording *recording, br_value *value);

/* Zeros, held until the end. */
br_status br_recording_value(br_recording *recording, const br_shape *shape, int element_size,
                             br_value **value);

/* Records a node, with a slot for each parameter. Its shape must not be empty. No later node may
 * read the previous value of what it writes. */
br_status br_add_whole_node(br_recording *recording, br_node_role role, br_kernel *kernel,
                            const br_shape *shape, br_slot *slots);

/* The same, but as several nodes if the kernel exceeds the limits. */
br_status br_add_node(br_recording *recording, br_node_role role, br_kernel *kernel,
                      const br_shape *shape, br_slot *slots);

/* br_derive, with the recording's fast_math, and its name unless the kernel has a parent's. */
br_status br_recording_derive(br_recording *recording, br_blueprint blueprint, br_kernel **kernel);

/* The two together. */
br_status br_add_derived(br_recording *recording, br_node_role role, const br_blueprint *blueprint,
                         const br_shape *shape, br_slot *slots);

/* Sorts values by keys, at once. It gives the call its name, its site and outputs of rank 1. */
br_status br_add_sort(br_recording *recording, br_sort_call *call);

/* Lets go of the values. More nodes may follow. */
void br_recording_end(br_recording *recording);

#endif
