/* pool.h: device memory, kept for reuse and counted against the context's limit.
 * A device runs its work in order, so a buffer can be reused while work on it is still queued. */
#ifndef BR_DEVICE_POOL_H
#define BR_DEVICE_POOL_H

#include "device/device.h"

typedef struct br_buffer {
    void *memory;
    int64_t size;
    struct br_buffer *next_idle;
} br_buffer;

enum { BR_POOL_BUCKETS = 256 };

/* Starts as {.device = device}. */
typedef struct br_pool {
    br_device *device;
    br_buffer *idle[BR_POOL_BUCKETS]; /* by a hash of the size */
    int64_t used, peak_used;
    int64_t held, peak_held; /* used and idle */
} br_pool;

br_status br_pool_take(br_pool *pool, int64_t size, br_buffer **buffer);

/* Accepts NULL. */
void br_pool_give(br_pool *pool, br_buffer *buffer);

/* The buffer's memory becomes the caller's to release, and no longer counts. */
void br_pool_disown(br_pool *pool, br_buffer *buffer);

/* Returns idle buffers to the device until at most `bytes` are held, or none is idle. */
void br_pool_trim(br_pool *pool, int64_t bytes);

#endif
