/* allocations.h: the memory that block kernels may reach, in order of address. */
#ifndef BR_PLAN_ALLOCATIONS_H
#define BR_PLAN_ALLOCATIONS_H

#include "device/device.h"

/* Starts as {0}. Adding and removing move the items. */
typedef struct br_allocations {
    br_allocation *items;
    size_t count, capacity;
} br_allocations;

br_status br_allocations_add(br_allocations *all, const br_allocation *allocation);
void br_allocations_remove(br_allocations *all, br_allocation *allocation);
void br_allocations_release(br_allocations *all);

/* The one that holds `address`, or else one that is at most `slack` bytes from it, or NULL. */
br_allocation *br_allocation_near(const br_allocations *all, const void *address, int64_t slack);

bool br_allocations_overlap(const br_allocations *all, const void *start, size_t size);

static inline int64_t br_offset_in(const br_allocation *allocation, const void *address) {
    return (int64_t)((uintptr_t)address - (uintptr_t)allocation->start);
}

#endif
