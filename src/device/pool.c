#include "device/pool.h"

#include "base/error.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

/* Idle buffers may raise the memory held by IDLE_ALLOWANCE over the most ever in use. */
enum { IDLE_ALLOWANCE = 16 << 20 };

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

br_status br_pool_refuse(const br_pool *pool, int64_t needed, int64_t available) {
    int64_t limit = pool->device->settings->memory_limit;
    return BR_FAIL(BR_ERROR_MEMORY,
                   "out of memory on %s: at least %" PRId64
                   " bytes are needed at once, and %" PRId64 " are available%s",
                   pool->device->name, needed, available,
                   available == limit ? " under the memory limit (BROOK_MEMORY)" : "");
}

static int64_t evictable(const br_pool *pool, int64_t enough) {
    return pool->evictable ? pool->evictable(pool->owner, pool, enough) : 0;
}

/* Nothing is evicted for a buffer that would not fit anyway. */
static br_status evict_for(br_pool *pool, int64_t size, int64_t capacity) {
    int64_t needed = pool->used - evictable(pool, pool->used + size - capacity) + size;
    if (needed > capacity)
        return br_pool_refuse(pool, br_max(needed, pool->wanted), capacity);
    return pool->evict(pool->owner, pool, pool->used + size - capacity);
}

/* After the device has refused. Moving streams to the host is no help if it works there. */
static br_status free_some(br_pool *pool, int64_t size) {
    br_device *device = pool->device;
    if (pool->held > pool->used) {
        br_pool_trim(pool, 0);
        return BR_OK;
    }
    int64_t unused = device->driver->free_bytes ? device->driver->free_bytes(device) : -1;
    int64_t idle = device->shares_host_memory ? 0 : evictable(pool, size);
    int64_t needed = pool->used - idle + size;
    if (unused >= 0 && unused + idle < size)
        return br_pool_refuse(pool, br_max(needed, pool->wanted), pool->used + unused);
    if (idle == 0)
        return BR_FAIL(BR_ERROR_MEMORY,
                       "out of memory on %s: at least %" PRId64
                       " bytes are needed at once, and no more than %" PRId64 " could be had",
                       device->name, br_max(needed, pool->wanted), pool->used);
    BR_TRY(pool->evict(pool->owner, pool, unused >= 0 && unused < size ? size - unused : size));
    br_pool_trim(pool, 0);
    return BR_OK;
}

/* After an allocation. Idle streams could otherwise fill the device so far that the next kernel
 * cannot be loaded. What cannot be moved stays. */
static void leave_drivers_share(br_pool *pool, int64_t size) {
    br_device *device = pool->device;
    if (!device->driver->free_bytes || !pool->evict || (pool->unasked -= size) >= 0)
        return;
    int64_t unused = device->driver->free_bytes(device), idle = pool->held - pool->used;
    int64_t lacking = br_min(BR_DRIVERS_SHARE, (pool->held + size + unused) / 16) - unused;
    pool->unasked = br_max(-lacking / 2, 0);
    if (unused < 0 || lacking <= 0)
        return;
    if (idle < lacking)
        pool->evict(pool->owner, pool, lacking - idle);
    br_pool_trim(pool, pool->held - lacking);
}

static br_status allocate(br_pool *pool, int64_t size, void **memory) {
    br_device *device = pool->device;
    int64_t limit = device->settings->memory_limit;
    int64_t most = br_max(pool->peak_used, pool->used + size) + IDLE_ALLOWANCE;
    br_pool_trim(pool, (limit ? br_min(most, limit) : most) - size);
    br_status status;
    while ((status = device->driver->allocate(device, size, memory)) == BR_ERROR_MEMORY)
        BR_TRY(free_some(pool, size));
    if (status == BR_OK)
        leave_drivers_share(pool, size);
    return status;
}

static br_status create_buffer(br_pool *pool, int64_t size, bool is_extra, br_buffer **buffer) {
    br_buffer *made = malloc(sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (br_buffer){.size = size, .is_extra = is_extra};
    br_status status = is_extra ? pool->device->driver->allocate(pool->device, size, &made->memory)
                                : allocate(pool, size, &made->memory);
    if (status == BR_OK) {
        *buffer = made;
        return BR_OK;
    }
    free(made);
    return is_extra ? BR_FAIL(status, "out of memory: the host cannot give %" PRId64 " bytes", size)
                    : status;
}

br_status br_pool_take(br_pool *pool, int64_t size, br_buffer **buffer) {
    size = br_pooled_size(size);
    int64_t limit = pool->device->settings->memory_limit;
    if (limit && pool->used + size > limit) {
        if (pool->overdraws)
            return create_buffer(pool, size, true, buffer);
        BR_TRY(evict_for(pool, size, limit));
    }
    br_buffer **link = bucket_of(pool, size);
    while (*link && (*link)->size != size)
        link = &(*link)->next_idle;
    if (*link) {
        *buffer = *link;
        *link = (*link)->next_idle;
    } else {
        BR_TRY(create_buffer(pool, size, false, buffer));
        pool->held += size;
        pool->peak_held = br_max(pool->peak_held, pool->held);
    }
    pool->used += size;
    pool->peak_used = br_max(pool->peak_used, pool->used);
    return BR_OK;
}

void br_pool_give(br_pool *pool, br_buffer *buffer) {
    if (!buffer)
        return;
    if (buffer->is_extra) {
        pool->device->driver->release(pool->device, buffer->memory, buffer->size);
        free(buffer);
        return;
    }
    br_buffer **bucket = bucket_of(pool, buffer->size);
    buffer->next_idle = *bucket;
    *bucket = buffer;
    pool->used -= buffer->size;
}

void br_pool_disown(br_pool *pool, br_buffer *buffer) {
    if (!buffer->is_extra) {
        pool->used -= buffer->size;
        pool->held -= buffer->size;
    }
    free(buffer);
}
