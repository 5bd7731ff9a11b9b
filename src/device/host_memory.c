#include "device/host_memory.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Large buffers take huge pages. They start at staggered offsets, or element i of every stream
 * would compete for the same cache set. */
enum { HUGE_PAGE = 2 << 20, STAGGER = 4096 + 256, STAGGERS = 13, ALIGNMENT = 64 };

static size_t mapped_size(int64_t size) {
    return (size_t)br_round_up(size + STAGGER * STAGGERS, 64 << 10);
}

br_status br_host_allocate(br_device *device, int64_t size, void **memory) {
    (void)device;
    if (size < HUGE_PAGE) {
        *memory = aligned_alloc(ALIGNMENT, (size_t)br_round_up(br_max(size, 1), ALIGNMENT));
        return *memory ? BR_OK : BR_FAIL_MEMORY();
    }
    size_t kept = mapped_size(size);
    char *mapped =
        mmap(NULL, kept + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return BR_FAIL_MEMORY();
    size_t before = -(uintptr_t)mapped % HUGE_PAGE;
    char *start = mapped + before;
    if (before > 0)
        munmap(mapped, before);
    munmap(start + kept, HUGE_PAGE - before);
    madvise(start, kept, MADV_HUGEPAGE);
    *memory = start + (uintptr_t)start / HUGE_PAGE % STAGGERS * STAGGER;
    return BR_OK;
}

void br_host_release(br_device *device, void *memory, int64_t size) {
    (void)device;
    if (size < HUGE_PAGE)
        free(memory);
    else
        munmap((char *)memory - (uintptr_t)memory % HUGE_PAGE, mapped_size(size));
}

br_status br_host_zero(br_device *device, void *memory, int64_t size) {
    (void)device;
    memset(memory, 0, (size_t)size);
    return BR_OK;
}

br_status br_host_copy(br_device *device, br_direction direction, void *to, const void *from,
                       int64_t size) {
    (void)device, (void)direction;
    memcpy(to, from, (size_t)size);
    return BR_OK;
}
