/* uploads.h: staged uploads on a queue of their own, beside the kernels of the default queue. One
 * waits only for the work that has used its memory, and all later work waits for it.
 *
 * An event after each launch would slow launches down. So a launch only notes its memory under the
 * current era, and an upload ends the era with an event. */
#ifndef BR_DEVICE_CUDA_UPLOADS_H
#define BR_DEVICE_CUDA_UPLOADS_H

#include "device/cuda/staging.h"

enum { BR_NOTED_USES = 32, BR_ERA_EVENTS = 4 };

typedef struct br_memory_use {
    uintptr_t start, end;
    int64_t era;
} br_memory_use;

/* Starts as {0}. Eras count from 1. */
typedef struct br_uploads {
    br_memory_use uses[BR_NOTED_USES];
    int use_count;
    int64_t ended_eras;
    int64_t unnoted_era;   /* the last in which work may have used any memory, or 0 */
    bool has_foreign_work; /* the caller's own work on the default queue may use our targets */
    void *queue, *arrival;
    void *era_ends[BR_ERA_EVENTS]; /* an old era's event comes to stand for a later one */
} br_uploads;

/* Work on the default queue uses this memory, or any. */
void br_note_use(br_uploads *uploads, const void *memory, int64_t size);
void br_note_any_use(br_uploads *uploads);

/* The default queue has finished its work. */
void br_forget_uses(br_uploads *uploads);

/* In place of br_staging_copy, after a claim. */
int br_upload(br_uploads *uploads, br_staging *staging, void *to, const void *from, int64_t size);

void br_uploads_release(br_uploads *uploads);

#endif
