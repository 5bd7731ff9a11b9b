/* pool.h: device memory, kept for reuse and counted against the context's limit.
 * A device runs its work in order, so a buffer can be reused while work on it is still queued. */
#ifndef BR_DEVICE_POOL_H
#define BR_DEVICE_POOL_H

#include "device/device.h"

typedef struct br_buffer {
    void *memory;
    int64_t size;
    bool is_extra; /* taken past the limit, so it is not counted and not kept for reuse */
    struct br_buffer *next_idle;
} br_buffer;

enum { BR_POOL_BUCKETS = 256 };

/* A GPU needs memory for code and stacks too, and rounds allocations up. */
enum { BR_DRIVERS_SHARE = 64 << 20 };

/* Starts as {.device = device}. */
typedef struct br_pool {
    br_device *device;
    br_buffer *idle[BR_POOL_BUCKETS]; /* by a hash of the size */
    int64_t used, peak_used;
    int64_t held, peak_held; /* used and idle */
    int64_t unasked;         /* may be allocated before the device is asked what it has left */
    /* If set: the bytes in use that `evict` could have given back, counted until there are
     * `enough`; and having at least `bytes` of them given back, or all. */
    int64_t (*evictable)(void *owner, const struct br_pool *pool, int64_t enough);
    br_status (*evict)(void *owner, struct br_pool *pool, int64_t bytes);
    void *owner;
    bool overdraws; /* what the limit would refuse is taken from the host's memory all the same */
    int64_t wanted; /* at once by the work at hand, if that is known; for the message */
} br_pool;

br_status br_pool_take(br_pool *pool, int64_t size, br_buffer **buffer);

/* BR_ERROR_MEMORY, with the message for work that needs this much at once. */
br_status br_pool_refuse(const br_pool *pool, int64_t needed, int64_t available);

/* What a buffer of this size counts as. */
static inline int64_t br_pooled_size(int64_t size) {
    return br_round_up(size, 64);
}

/* Accepts NULL. */
void br_pool_give(br_pool *pool, br_buffer *buffer);

/* The buffer's memory becomes the caller's to release, and no longer counts. */
void br_pool_disown(br_pool *pool, br_buffer *buffer);

/* Returns idle buffers to the device until at most `bytes` are held, or none is idle. */
void br_pool_trim(br_pool *pool, int64_t bytes);

#endif
