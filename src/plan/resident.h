/* resident.h: what a context keeps of a module for its block kernels: the storage of its variables
 * and the compiled code. That lasts while anything else holds the module. */
#ifndef BR_PLAN_RESIDENT_H
#define BR_PLAN_RESIDENT_H

#include "lower/lower.h"
#include "plan/graph.h"

/* A block kernel, ready to launch. */
typedef struct br_grid_plan {
    struct br_grid_plan *next;
    uint64_t kernel;     /* its id */
    uint32_t threads[3]; /* the shape of block that it is for, on a CPU */
    void *code;          /* NULL where kernels are interpreted */
    int64_t grain;
    size_t scalar_count;
    const br_scalar_source *sources;
    uint64_t scalars[]; /* room for a launch's */
} br_grid_plan;

typedef struct br_resident {
    struct br_resident *next;
    br_module *module;
    br_grid_plan **plans; /* lists that kernels are spread over by id, last used first */
    /* For each symbol: */
    void **addresses;
    br_constant *constants;
    br_buffer **buffers; /* NULL for a GPU's managed memory */
} br_resident;

/* Makes it on first use. */
br_status br_resident_for(br_graph *graph, br_module *module, br_resident **resident);

/* Compiles the kernel on first use. `threads` matters only on a CPU. */
br_status br_grid_plan_for(br_graph *graph, br_resident *resident, const br_kernel *kernel,
                           const uint32_t threads[3], br_grid_plan **plan);

/* Call when the memory of the symbol that starts at `address` is written from outside kernels. */
void br_symbol_changed(br_graph *graph, const void *address);

/* Gives every symbol its first value again. */
br_status br_residents_reset(br_graph *graph);

void br_residents_release(br_graph *graph);

#endif
