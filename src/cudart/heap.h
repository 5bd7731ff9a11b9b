/* heap.h: the memory behind cudaMalloc and its kin, which is listed in the graph's allocations. */
#ifndef BR_CUDART_HEAP_H
#define BR_CUDART_HEAP_H

#include "cudart/runtime.h"

/* On `check`, so much on each side of an allocation belongs to nothing. */
enum { BR_CHECK_GAP = 64 << 10 };

/* `size` is not 0. `flags` are those of the driver's function for that kind. */
cudaError_t br_heap_allocate(br_allocation_kind kind, size_t size, unsigned flags, void **memory);

/* Lists the program's own memory as pinned. */
cudaError_t br_heap_register(void *memory, size_t size, unsigned flags);
bool br_heap_is_registered(const br_allocation *allocation);

/* Takes what those two made. The device must be idle. */
void br_heap_free(br_allocation *allocation);
void br_heap_free_all(void);

/* On devices that are not GPUs. */
int64_t br_heap_capacity(void);
int64_t br_heap_available(void);

/* `check` keeps the host out of device memory, except while a copy or a kernel needs it. The first
 * accepts NULL. */
void br_heap_expose(const br_allocation *allocation, const void *start, size_t size, bool is_open);
void br_heap_expose_all(bool is_open);

/* "the 400 bytes of device memory allocated at sum.cu:12" */
typedef struct br_description {
    char text[1024];
} br_description;

br_description br_describe_allocation(const br_allocation *allocation);

static inline br_allocations *br_heap_list(void) {
    return &br_cudart.graph->here->allocations;
}

static inline br_allocation *br_allocation_at(const void *address) {
    return br_allocation_near(br_heap_list(), address, 0);
}

/* Whether the host cannot use it directly. Accepts NULL. */
static inline bool br_is_device_only(const br_allocation *allocation) {
    return allocation &&
           (allocation->kind == BR_ALLOCATION_DEVICE || allocation->kind == BR_ALLOCATION_SYMBOL);
}

#endif
