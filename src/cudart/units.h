/* units.h: from the host addresses that stand for kernels and variables to the real ones. */
#ifndef BR_CUDART_UNITS_H
#define BR_CUDART_UNITS_H

#include "brook/cuda_generated.h"
#include "cudart/runtime.h"
#include "plan/resident.h"

typedef struct br_cudart_entry {
    struct br_cudart_entry *next;
    const void *key; /* the stub or the shadow */
    br_cudart_unit *unit;
    const char *name;
    bool is_kernel;

    /* Set on first use. */
    br_kernel *kernel;
    int64_t shared_bytes_allowed; /* dynamic */
    const ir_symbol *symbol;
    void *_Atomic address;
} br_cudart_entry;

/* NULL if the address stands for nothing. It needs no lock, and loads nothing. */
br_cudart_entry *br_cudart_entry_at(const void *key);

cudaError_t br_cudart_find_kernel(const void *stub, br_cudart_entry **entry);

/* The compiled kernel, on a GPU. */
br_status br_cudart_gpu_plan(const br_kernel *kernel, br_grid_plan **plan);

/* Also takes the real address of a __managed__ variable. */
cudaError_t br_cudart_find_symbol(const void *shadow, br_allocation *symbol);

/* Does now what first uses would, so that the program's timings do not include it. A failure is
 * left for that use to meet again. */
void br_cudart_load_units(void);

#endif
