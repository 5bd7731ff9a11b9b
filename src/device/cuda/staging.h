/* staging.h: large copies between ordinary memory and a GPU. The driver moves those through pinned
 * memory on one thread, at a fraction of the bus's speed. Here several threads each fill or empty
 * one pinned piece while another of theirs is on the bus.
 *
 * The GPU's context must be current, and results are the driver's. */
#ifndef BR_DEVICE_CUDA_STAGING_H
#define BR_DEVICE_CUDA_STAGING_H

#include "device/device.h"

#include <stdatomic.h>

enum { BR_MOST_LANES = 12 }; /* a lane is a thread with two slots */

/* Pinned memory, and an event after the last copy that used it. */
typedef struct br_staging_slot {
    char *memory;
    void *event;
} br_staging_slot;

/* Starts with only its first two fields set. */
typedef struct br_staging {
    void *context;
    int most_threads;
    atomic_bool is_claimed;
    int64_t forgone; /* bytes that it could have moved while it had no memory */
    char *memory;
    struct br_threads *threads;
    br_staging_slot slots[BR_MOST_LANES][2];
} br_staging;

/* Whether to stage a copy with this host side. If so br_staging_copy must follow, and if not the
 * driver's own copy is the better or the only way. Any thread may ask at any time. */
bool br_staging_claim(br_staging *staging, const void *host, int64_t size);

/* Copies in the order of `queue`, and ends the claim. The host's side is done with when it returns,
 * but an upload may not have arrived. A download's queue must already wait for earlier uploads. */
int br_staging_copy(br_staging *staging, br_direction direction, void *to, const void *from,
                    int64_t size, void *queue);

/* Also in the child of a fork, where it leaves the driver alone. */
void br_staging_release(br_staging *staging);

#endif
