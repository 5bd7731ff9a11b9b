#include "plan/allocations.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* How many start at or before `address`. */
static size_t count_up_to(const br_allocations *all, uintptr_t address) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)all->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

br_status br_allocations_add(br_allocations *all, const br_allocation *allocation) {
    if (all->count == all->capacity) {
        size_t capacity = 2 * all->capacity + 16;
        br_allocation *items = realloc(all->items, capacity * sizeof *items);
        if (!items)
            return BR_FAIL_MEMORY();
        all->items = items;
        all->capacity = capacity;
    }
    size_t at = count_up_to(all, (uintptr_t)allocation->start);
    memmove(all->items + at + 1, all->items + at, (all->count++ - at) * sizeof *all->items);
    all->items[at] = *allocation;
    return BR_OK;
}

void br_allocations_remove(br_allocations *all, br_allocation *allocation) {
    size_t after = --all->count - (size_t)(allocation - all->items);
    memmove(allocation, allocation + 1, after * sizeof *allocation);
}

void br_allocations_release(br_allocations *all) {
    free(all->items);
    *all = (br_allocations){0};
}

br_allocation *br_allocation_near(const br_allocations *all, const void *address, int64_t slack) {
    size_t next = count_up_to(all, (uintptr_t)address);
    if (next > 0) {
        br_allocation *below = &all->items[next - 1];
        if ((uint64_t)br_offset_in(below, address) < (uint64_t)(below->size + slack))
            return below;
    }
    if (next < all->count && br_offset_in(&all->items[next], address) >= -slack)
        return &all->items[next];
    return NULL;
}

bool br_allocations_overlap(const br_allocations *all, const void *start, size_t size) {
    return br_allocation_near(all, start, 0) ||
           count_up_to(all, (uintptr_t)start) != count_up_to(all, (uintptr_t)start + size - 1);
}
