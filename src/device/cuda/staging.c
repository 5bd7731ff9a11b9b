#include "device/cuda/staging.h"

#include "base/threads.h"
#include "device/cuda/api.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#if defined(__SSE2__)
#include <emmintrin.h>
#endif

/* Smaller pieces leave the bus idle between them, and smaller copies gain less than waking the
 * threads costs. Pinning a byte takes as long as staging saves on PAYBACK of them. */
enum { PIECE = 2 << 20, LEAST_PIECE = 512 << 10, LEAST_COPY = 2 << 20, PAYBACK = 4, LINE = 64 };

/* Pieces shrink until each lane has this many, so that filling and sending overlap. */
enum { TURNS = 4 };

/* MADV_POPULATE_WRITE, which older headers lack and older kernels refuse. */
enum { POPULATE_WRITE = 23 };

static int lane_count(const br_staging *staging) {
    return (int)br_min(staging->most_threads, BR_MOST_LANES);
}

static int64_t pinned_bytes(const br_staging *staging) {
    return (int64_t)lane_count(staging) * 2 * PIECE;
}

void br_staging_release(br_staging *staging) {
    bool has_driver = !br_cuda_is_forked();
    for (int i = 0; i < 2 * BR_MOST_LANES; i++) {
        br_staging_slot *slot = &staging->slots[i / 2][i % 2];
        if (slot->event && has_driver) {
            br_cuda.event_wait(slot->event);
            br_cuda.event_destroy(slot->event);
        }
        *slot = (br_staging_slot){0};
    }
    if (staging->memory && has_driver)
        br_cuda.release_pinned(staging->memory);
    if (staging->threads && !has_driver)
        br_threads_forget(staging->threads);
    br_threads_destroy(staging->threads);
    staging->memory = NULL;
    staging->threads = NULL;
}

static bool acquire(br_staging *staging) {
    void *memory;
    if (br_cuda.allocate_pinned(&memory, (size_t)pinned_bytes(staging), 0) != 0)
        return false;
    staging->memory = memory;
    for (int i = 0; i < 2 * lane_count(staging); i++) {
        void *event;
        if (br_cuda.event_create(&event, CUDA_EVENT_DISABLE_TIMING) != 0)
            return false;
        staging->slots[i / 2][i % 2] = (br_staging_slot){staging->memory + i * PIECE, event};
    }
    return (staging->threads = br_threads_create(lane_count(staging))) != NULL;
}

/* Pinning is slow, so it waits until the driver's copies have lost as much time. After a failure
 * it waits as long again. */
static bool has_memory(br_staging *staging, int64_t size) {
    if (staging->memory)
        return true;
    if ((staging->forgone += size) < PAYBACK * pinned_bytes(staging))
        return false;
    staging->forgone = 0;
    if (!acquire(staging))
        br_staging_release(staging);
    return staging->memory != NULL;
}

static bool is_pageable(const void *host) {
    int type = 0, wanted = CUDA_POINTER_MEMORY_TYPE;
    void *result = &type;
    return br_cuda.pointer_attributes(1, &wanted, &result, host) == 0 && type == 0;
}

bool br_staging_claim(br_staging *staging, const void *host, int64_t size) {
    if (size < LEAST_COPY || lane_count(staging) < 2 || !is_pageable(host) ||
        atomic_exchange(&staging->is_claimed, true))
        return false;
    bool stages = has_memory(staging, size);
    staging->is_claimed = stages;
    return stages;
}

/* Stores that bypass the cache need not read the lines that they replace. */
static void copy_past_cache(char *to, const char *from, int64_t size) {
    int64_t done = 0;
#if defined(__SSE2__)
    done = br_min((int64_t)(-(uintptr_t)to % LINE), size);
    memcpy(to, from, (size_t)done);
    for (; done + LINE <= size; done += LINE)
        for (int i = 0; i < LINE; i += (int)sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + done + i),
                             _mm_loadu_si128((const __m128i *)(from + done + i)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, (size_t)(size - done));
}

/* For memory that was never touched, one call is cheaper than a fault for each page. It leaves the
 * pages in the cache, where plain stores are the quicker. */
static void deliver(char *to, const char *from, int64_t size) {
    int64_t page = sysconf(_SC_PAGESIZE), before = (int64_t)(-(uintptr_t)to % (uint64_t)page);
    unsigned char is_mapped;
    if (size < before + page || mincore(to + before, 1, &is_mapped) != 0 || is_mapped & 1) {
        copy_past_cache(to, from, size);
        return;
    }
    madvise(to + before, (size_t)((size - before) / page * page), POPULATE_WRITE);
    memcpy(to, from, (size_t)size);
}

typedef struct transfer {
    br_staging *staging;
    br_direction direction;
    char *to;
    const char *from;
    int64_t size, piece;
    void *queue;
    _Atomic int64_t next;
    atomic_int failure;
} transfer;

typedef struct piece {
    int64_t offset, size; /* none is left if the size is not positive */
} piece;

static piece take_piece(transfer *job) {
    int64_t offset = atomic_fetch_add(&job->next, job->piece);
    return (piece){offset, job->failure ? 0 : br_min(job->piece, job->size - offset)};
}

static int send(const transfer *job, const br_staging_slot *slot, void *to, const void *from,
                int64_t size) {
    int result = br_cuda.copy_async(to, from, (size_t)size, job->queue);
    return result ? result : br_cuda.event_record(slot->event, job->queue);
}

static int upload(transfer *job, const br_staging_slot slots[2]) {
    for (int turn = 0;; turn ^= 1) {
        piece part = take_piece(job);
        const br_staging_slot *slot = &slots[turn];
        int result = part.size > 0 ? br_cuda.event_wait(slot->event) : 0;
        if (result != 0 || part.size <= 0)
            return result;
        memcpy(slot->memory, job->from + part.offset, (size_t)part.size);
        if ((result = send(job, slot, job->to + part.offset, slot->memory, part.size)) != 0)
            return result;
    }
}

static int request(transfer *job, const br_staging_slot *slot, piece *part) {
    *part = take_piece(job);
    return part->size > 0 ? send(job, slot, slot->memory, job->from + part->offset, part->size) : 0;
}

static int download(transfer *job, const br_staging_slot slots[2]) {
    piece parts[2];
    int result = request(job, &slots[0], &parts[0]);
    for (int turn = 0; result == 0 && parts[turn].size > 0; turn ^= 1) {
        result = request(job, &slots[!turn], &parts[!turn]);
        if (result == 0 && (result = br_cuda.event_wait(slots[turn].event)) == 0)
            deliver(job->to + parts[turn].offset, slots[turn].memory, parts[turn].size);
    }
    return result;
}

static void run_lanes(void *data, int64_t first, int64_t end, int worker) {
    transfer *job = data;
    int result = worker > 0 ? br_cuda.context_set(job->staging->context) : 0;
    for (int64_t lane = first; lane < end && result == 0; lane++)
        result =
            (job->direction == BR_TO_DEVICE ? upload : download)(job, job->staging->slots[lane]);
    if (result != 0)
        job->failure = result;
}

int br_staging_copy(br_staging *staging, br_direction direction, void *to, const void *from,
                    int64_t size, void *queue) {
    int64_t share = br_power_at_most(size / TURNS / lane_count(staging));
    transfer job = {staging, direction, to, from, size, br_min(br_max(share, LEAST_PIECE), PIECE),
                    queue};
    /* One thread waits for the kernels, and not all of them. */
    job.failure = direction == BR_TO_HOST ? br_cuda.wait(queue) : 0;
    br_threads_run(staging->threads, br_min(lane_count(staging), br_ceil_div(size, job.piece)), 1,
                   run_lanes, &job);
    staging->is_claimed = false;
    return job.failure;
}
