#include "cudart/heap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* CUDA's memory is aligned to 256 bytes. Each guarded allocation costs every launch two system
 * calls, hence MAX_GUARDED. */
enum { ALIGNMENT = 256, MAX_CLEARED = 1 << 30, MAX_GUARDED = 128, MAX_KEPT_FREED = 1024 };

typedef struct br_backing {
    br_buffer *buffer; /* if it is from the pool */
    bool is_registered, is_guarded;
} br_backing;

/* On `check`, under the context's lock. */
static int64_t mapped_bytes;
static int guarded_count;
static char *kept_freed[MAX_KEPT_FREED];
static size_t freed_count;

int64_t br_heap_capacity(void) {
    int64_t limit = br_cudart.device->settings->memory_limit;
    int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return limit ? br_min(limit, physical) : physical;
}

int64_t br_heap_available(void) {
    return br_max(br_heap_capacity() - br_cudart.graph->here->pool.used - mapped_bytes, 0);
}

static void protect(const char *start, size_t size, bool is_open) {
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    mprotect((char *)start - before, before + size, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void br_heap_expose(const br_allocation *allocation, const void *start, size_t size, bool is_open) {
    if (allocation && allocation->backing && allocation->backing->is_guarded)
        protect(start, size, is_open);
}

void br_heap_expose_all(bool is_open) {
    const br_allocations *all = br_heap_list();
    for (size_t i = 0; i < all->count && guarded_count > 0; i++)
        br_heap_expose(&all->items[i], all->items[i].start, (size_t)all->items[i].size, is_open);
}

static size_t mapping_size(const br_allocation *allocation) {
    return (size_t)allocation->size + 2 * BR_CHECK_GAP;
}

static cudaError_t take_mapping(br_allocation *made) {
    bool is_device = made->kind == BR_ALLOCATION_DEVICE;
    bool is_guarded = is_device && guarded_count < MAX_GUARDED;
    if (is_device && !(made->written = calloc((size_t)made->size + 1, 1)))
        return cudaErrorMemoryAllocation;
    char *mapping = mmap(NULL, mapping_size(made), is_guarded ? PROT_NONE : PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        free(made->written);
        return cudaErrorMemoryAllocation;
    }
    made->start = mapping + BR_CHECK_GAP;
    made->backing->is_guarded = is_guarded;
    guarded_count += is_guarded;
    mapped_bytes += made->size;
    return cudaSuccess;
}

/* As on a GPU, new memory is zero in practice, and a small overrun harms nothing. Clearing it also
 * keeps page faults out of the first kernel's time. */
static cudaError_t take_from_pool(br_allocation *made) {
    int64_t margin = br_cudart.is_gpu ? 0 : ALIGNMENT;
    BR_CUDA_TRY(br_cudart_from_status(br_pool_take(
        &br_cudart.graph->here->pool, made->size + 4 * margin, &made->backing->buffer)));
    char *memory = made->backing->buffer->memory;
    made->start = memory + margin + -(uintptr_t)memory % ALIGNMENT;
    if (!br_cudart.is_gpu && made->size <= MAX_CLEARED)
        br_cudart.device->driver->zero(br_cudart.device, made->start, made->size);
    return cudaSuccess;
}

static cudaError_t take(br_allocation *made, unsigned flags) {
    size_t size = (size_t)made->size;
    if (made->backing->is_registered)
        return br_cudart_from_driver(br_cudart.is_gpu ? br_cuda.pin(made->start, size, flags) : 0);
    if (!br_cudart.is_gpu && made->size > br_heap_available())
        return cudaErrorMemoryAllocation;
    if (br_cudart.is_check)
        return take_mapping(made);
    if (!br_cudart.is_gpu || made->kind == BR_ALLOCATION_DEVICE)
        return take_from_pool(made);
    void *memory = NULL;
    int result = made->kind == BR_ALLOCATION_PINNED
                     ? br_cuda.allocate_pinned(&memory, size, flags)
                     : br_cuda.allocate_managed(&memory, size, flags);
    made->start = memory;
    return br_cudart_from_driver(result);
}

/* On `check` the addresses stay reserved. */
static void give_back(br_allocation *allocation) {
    br_backing *backing = allocation->backing;
    if (backing->buffer) {
        br_pool_give(&br_cudart.graph->here->pool, backing->buffer);
        if (br_cudart.is_gpu)
            br_pool_trim(&br_cudart.graph->here->pool, 0);
    } else if (br_cudart.is_gpu) {
        (backing->is_registered                     ? br_cuda.unpin
         : allocation->kind == BR_ALLOCATION_PINNED ? br_cuda.release_pinned
                                                    : br_cuda.release)(allocation->start);
    } else if (!backing->is_registered) {
        madvise(allocation->start - BR_CHECK_GAP, mapping_size(allocation), MADV_DONTNEED);
        protect(allocation->start - BR_CHECK_GAP, mapping_size(allocation), false);
        guarded_count -= backing->is_guarded;
        mapped_bytes -= allocation->size;
    }
    free(allocation->written);
    free(backing);
    allocation->written = NULL;
    allocation->backing = NULL;
}

static cudaError_t add(br_allocation *made, size_t size, unsigned flags, bool is_registered) {
    if (size > INT64_MAX / 2 || !(made->backing = calloc(1, sizeof(br_backing))))
        return cudaErrorMemoryAllocation;
    made->size = (int64_t)size;
    made->site = br_cudart_site();
    made->backing->is_registered = is_registered;
    cudaError_t error = take(made, flags);
    if (error != cudaSuccess) {
        free(made->backing);
        return error;
    }
    if (br_allocations_add(br_heap_list(), made) == BR_OK)
        return cudaSuccess;
    give_back(made);
    return cudaErrorMemoryAllocation;
}

cudaError_t br_heap_allocate(br_allocation_kind kind, size_t size, unsigned flags, void **memory) {
    br_allocation made = {.kind = kind};
    BR_CUDA_TRY(add(&made, size, flags, false));
    *memory = made.start;
    return cudaSuccess;
}

cudaError_t br_heap_register(void *memory, size_t size, unsigned flags) {
    return add(&(br_allocation){.start = memory, .kind = BR_ALLOCATION_PINNED}, size, flags, true);
}

bool br_heap_is_registered(const br_allocation *allocation) {
    return allocation->backing && allocation->backing->is_registered;
}

/* It takes the place of the oldest that is kept. */
static void keep_freed(br_allocation *allocation) {
    allocation->kind = BR_ALLOCATION_FREED;
    allocation->freed_site = br_cudart_site();
    char **slot = &kept_freed[freed_count++ % MAX_KEPT_FREED];
    br_allocation *oldest = *slot ? br_allocation_at(*slot) : NULL;
    *slot = allocation->start;
    if (oldest) {
        munmap(oldest->start - BR_CHECK_GAP, mapping_size(oldest));
        br_allocations_remove(br_heap_list(), oldest);
    }
}

void br_heap_free(br_allocation *allocation) {
    bool is_kept = br_cudart.is_check && !br_heap_is_registered(allocation);
    give_back(allocation);
    if (is_kept)
        keep_freed(allocation);
    else
        br_allocations_remove(br_heap_list(), allocation);
}

/* Freeing one removes at most one item, so going down the list misses none. */
void br_heap_free_all(void) {
    br_allocations *all = br_heap_list();
    for (size_t i = all->count; i-- > 0;)
        if (all->items[i].backing)
            br_heap_free(&all->items[i]);
}

static br_description describe_site(const char *verb, ir_location site) {
    br_description description = {""};
    if (site.file)
        snprintf(description.text, sizeof description.text, " %s at %s:%d", verb, site.file,
                 site.line);
    return description;
}

br_description br_describe_allocation(const br_allocation *allocation) {
    static const char *const kinds[] = {[BR_ALLOCATION_DEVICE] = " of device memory",
                                        [BR_ALLOCATION_PINNED] = " of pinned host memory",
                                        [BR_ALLOCATION_MANAGED] = " of managed memory",
                                        [BR_ALLOCATION_FREED] = ""};
    br_description description;
    if (allocation->name)
        snprintf(description.text, sizeof description.text,
                 "the %" PRId64 " bytes of the variable '%.200s'%.400s", allocation->size,
                 allocation->name, describe_site("declared", allocation->site).text);
    else
        snprintf(
            description.text, sizeof description.text, "the %" PRId64 " bytes%.40s%.400s%.400s",
            allocation->size, kinds[allocation->kind],
            describe_site("allocated", allocation->site).text,
            describe_site(allocation->site.file ? "and freed" : "freed", allocation->freed_site)
                .text);
    return description;
}
