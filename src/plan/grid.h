/* grid.h: launching a block kernel. It runs outside the graph of values, on real addresses. */
#ifndef BR_PLAN_GRID_H
#define BR_PLAN_GRID_H

#include "ir/grid_limits.h"
#include "plan/graph.h"

typedef struct br_grid_call {
    const br_kernel *kernel;
    br_dims dims;
    const void *const *arguments; /* each parameter's bytes */
    void *queue;                  /* as in br_launch */
    ir_location site;
    bool is_uncounted; /* a step of a call that has its own count of calls and launches */
} br_grid_call;

/* BR_ERROR_LIMIT for a grid or a block that CUDA does not allow. */
br_status br_check_dims(const br_dims *dims);

/* The same for what this kernel and this device allow. */
br_status br_check_resources(const br_device *device, const ir_kernel *kernel, const br_dims *dims);

/* Puts a value that is not empty on the device, and lists it among the allocations until
 * br_unbind_values. `name` may be NULL. */
br_status br_bind_value(br_graph *graph, br_value *value, const char *name, void **memory);
void br_unbind_values(br_graph *graph);

/* Takes a checked call. On `check`, BR_ERROR_DEVICE and `cuda_error` are as for interpret_grid. */
br_status br_launch_grid(br_graph *graph, const br_grid_call *call, int *cuda_error);

#endif
