/* steps.h: recording the several nodes that one call of a user's may need.
 *
 * Every value that the steps make is held until br_steps_end. Unless a stream has taken it by then,
 * or a step that is still needed reads it, it vanishes with its node. So a call that is given up
 * halfway leaves nothing behind. */
#ifndef BR_PLAN_ADAPTERS_STEPS_H
#define BR_PLAN_ADAPTERS_STEPS_H

#include "plan/derived.h"
#include "plan/sort.h"

/* A parameter needs at most three: what it reads, what it writes, and the update of a view. */
enum { BR_MAX_HELD = 4 * IR_MAX_PARAMS };

typedef struct br_steps {
    br_graph *graph;
    br_derived **derived;
    const char *name; /* of the user's call */
    ir_location site;
    bool fast_math;    /* as the user's kernel has it, or its adapters could not fuse with it */
    uint64_t first_id; /* of the first step's kernel, or 0 */
    int held_count;
    br_value *held[BR_MAX_HELD];
} br_steps;

/* One argument of a step. */
typedef struct br_slot {
    br_value *read;        /* as in br_operand */
    const void *constant;  /* as the bytes of the parameter's type */
    const br_shape *shape; /* of `written`, if it is neither that of `read` nor the step's */
    br_value *written;     /* set by the step */
} br_slot;

/* One step of a call is its main one, which counts as a launch. */
typedef enum br_step_role { BR_MAIN_STEP, BR_ADAPTER } br_step_role;

/* Takes over a hold on the value, until the end. */
br_status br_steps_hold(br_steps *steps, br_value *value);

/* Zeros, held until the end. */
br_status br_steps_value(br_steps *steps, const br_shape *shape, int element_size,
                         br_value **value);

/* Records a node, with a slot for each parameter. Its shape must not be empty. No later step may
 * read the previous value of what it writes. */
br_status br_add_whole_step(br_steps *steps, br_step_role role, br_kernel *kernel,
                            const br_shape *shape, br_slot *slots);

/* The same, but as several nodes if the kernel exceeds the limits. */
br_status br_add_step(br_steps *steps, br_step_role role, br_kernel *kernel, const br_shape *shape,
                      br_slot *slots);

/* br_derive, with the fast_math of the steps, and their name unless the kernel has a parent's. */
br_status br_steps_derive(br_steps *steps, br_blueprint blueprint, br_kernel **kernel);

/* The two together. */
br_status br_add_derived(br_steps *steps, br_step_role role, const br_blueprint *blueprint,
                         const br_shape *shape, br_slot *slots);

/* Sorts values by keys, at once. It gives the call its name, its site and outputs of rank 1. */
br_status br_add_sort(br_steps *steps, br_sort_call *call);

/* Lets go of the values. More steps may follow. */
void br_steps_end(br_steps *steps);

#endif
