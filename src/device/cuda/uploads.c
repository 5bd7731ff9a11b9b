#include "device/cuda/uploads.h"

#include "device/cuda/api.h"

void br_note_use(br_uploads *uploads, const void *memory, int64_t size) {
    br_memory_use use = {(uintptr_t)memory, (uintptr_t)memory + (uintptr_t)size,
                         uploads->ended_eras + 1};
    br_memory_use *oldest = uploads->uses;
    for (br_memory_use *noted = uploads->uses; noted < uploads->uses + uploads->use_count;
         noted++) {
        if (noted->start == use.start && noted->end == use.end) {
            noted->era = use.era;
            return;
        }
        oldest = noted->era < oldest->era ? noted : oldest;
    }
    if (uploads->use_count < BR_NOTED_USES) {
        uploads->uses[uploads->use_count++] = use;
        return;
    }
    uploads->unnoted_era = br_max(uploads->unnoted_era, oldest->era);
    *oldest = use;
}

void br_note_any_use(br_uploads *uploads) {
    uploads->unnoted_era = uploads->ended_eras + 1;
}

void br_forget_uses(br_uploads *uploads) {
    uploads->use_count = 0;
    uploads->unnoted_era = 0;
}

static int64_t last_use(const br_uploads *uploads, uintptr_t start, uintptr_t end) {
    int64_t era = uploads->has_foreign_work ? uploads->ended_eras + 1 : uploads->unnoted_era;
    for (int i = 0; i < uploads->use_count; i++)
        if (uploads->uses[i].start < end && start < uploads->uses[i].end)
            era = br_max(era, uploads->uses[i].era);
    return era;
}

static bool has_event(void **event) {
    void *made;
    if (!*event && br_cuda.event_create(&made, CUDA_EVENT_DISABLE_TIMING) == 0)
        *event = made;
    return *event != NULL;
}

static bool has_queue(br_uploads *uploads) {
    void *made;
    for (int i = 0; i < BR_ERA_EVENTS; i++)
        if (!has_event(&uploads->era_ends[i]))
            return false;
    if (!uploads->queue && br_cuda.stream_create(&made, CUDA_STREAM_NON_BLOCKING, 0) == 0)
        uploads->queue = made;
    return uploads->queue && has_event(&uploads->arrival);
}

/* An era in which nothing ran goes on, so that a run of uploads does not use up the events. */
static int wait_for_users(br_uploads *uploads, const void *memory, int64_t size) {
    int64_t era = last_use(uploads, (uintptr_t)memory, (uintptr_t)memory + (uintptr_t)size);
    if (last_use(uploads, 0, UINTPTR_MAX) > uploads->ended_eras) {
        int result = br_cuda.event_record(
            uploads->era_ends[(uploads->ended_eras + 1) % BR_ERA_EVENTS], NULL);
        if (result != 0)
            return result;
        uploads->ended_eras++;
    }
    return era ? br_cuda.stream_wait_event(uploads->queue, uploads->era_ends[era % BR_ERA_EVENTS],
                                           0)
               : 0;
}

int br_upload(br_uploads *uploads, br_staging *staging, void *to, const void *from, int64_t size) {
    if (!has_queue(uploads) || wait_for_users(uploads, to, size) != 0) {
        br_note_use(uploads, to, size);
        return br_staging_copy(staging, BR_TO_DEVICE, to, from, size, NULL);
    }
    /* Even after a failure some pieces are under way, into memory that will be used again. */
    int copied = br_staging_copy(staging, BR_TO_DEVICE, to, from, size, uploads->queue);
    int result = br_cuda.event_record(uploads->arrival, uploads->queue);
    if (result == 0)
        result = br_cuda.stream_wait_event(NULL, uploads->arrival, 0);
    return copied ? copied : result;
}

void br_uploads_release(br_uploads *uploads) {
    for (int i = 0; i < BR_ERA_EVENTS; i++)
        if (uploads->era_ends[i])
            br_cuda.event_destroy(uploads->era_ends[i]);
    if (uploads->arrival)
        br_cuda.event_destroy(uploads->arrival);
    if (uploads->queue)
        br_cuda.stream_destroy(uploads->queue);
}
