#include "device/pool.h"

#include "base/error.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

/* Idle buffers may raise the memory held by IDLE_ALLOWANCE over the most ever in use. */
enum { GRANULE = 64, IDLE_ALLOWANCE = 16 << 20 };

static br_buffer **bucket_of(br_pool *pool, int64_t size) {
    return &pool->idle[br_hash_word(0, (uint64_t)size) % BR_POOL_BUCKETS];
}

void br_pool_trim(br_pool *pool, int64_t bytes) {
    for (int i = 0; i < BR_POOL_BUCKETS; i++) {
        while (pool->held > bytes && pool->idle[i]) {
            br_buffer *buffer = pool->idle[i];
            pool->idle[i] = buffer->next_idle;
            pool->held -= buffer->size;
            pool->device->driver->release(pool->device, buffer->memory, buffer->size);
            free(buffer);
        }
    }
}

static br_status allocate(br_pool *pool, int64_t size, void **memory) {
    br_device *device = pool->device;
    int64_t limit = device->settings->memory_limit;
    if (limit && pool->used + size > limit)
        return BR_FAIL(BR_ERROR_MEMORY,
                       "out of memory on %s: %" PRId64 " bytes are needed beside the %" PRId64
                       " in use, and the memory limit (BROOK_MEMORY) is %" PRId64,
                       device->name, size, pool->used, limit);
    int64_t most = br_max(pool->peak_used, pool->used + size) + IDLE_ALLOWANCE;
    br_pool_trim(pool, (limit ? br_min(most, limit) : most) - size);

    br_status status = device->driver->allocate(device, size, memory);
    if (status == BR_ERROR_MEMORY && pool->held > pool->used) {
        br_pool_trim(pool, 0);
        status = device->driver->allocate(device, size, memory);
    }
    if (status == BR_ERROR_MEMORY)
        return BR_FAIL(status,
                       "out of memory on %s: %" PRId64 " bytes are needed beside the %" PRId64
                       " in use",
                       device->name, size, pool->used);
    return status;
}

br_status br_pool_take(br_pool *pool, int64_t size, br_buffer **buffer) {
    size = br_round_up(size, GRANULE);
    br_buffer **link = bucket_of(pool, size);
    while (*link && (*link)->size != size)
        link = &(*link)->next_idle;
    br_buffer *taken = *link;
    if (taken) {
        *link = taken->next_idle;
    } else {
        if (!(taken = calloc(1, sizeof *taken)))
            return BR_FAIL_MEMORY();
        br_status status = allocate(pool, size, &taken->memory);
        if (status != BR_OK) {
            free(taken);
            return status;
        }
        taken->size = size;
        pool->held += size;
        pool->peak_held = br_max(pool->peak_held, pool->held);
    }
    pool->used += size;
    pool->peak_used = br_max(pool->peak_used, pool->used);
    *buffer = taken;
    return BR_OK;
}

void br_pool_give(br_pool *pool, br_buffer *buffer) {
    if (!buffer)
        return;
    br_buffer **bucket = bucket_of(pool, buffer->size);
    buffer->next_idle = *bucket;
    *bucket = buffer;
    pool->used -= buffer->size;
}

void br_pool_disown(br_pool *pool, br_buffer *buffer) {
    pool->used -= buffer->size;
    pool->held -= buffer->size;
    free(buffer);
}
