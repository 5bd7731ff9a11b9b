/* streams.c: streams and events. On a GPU they are the driver's. Elsewhere all work is done when
 * its call returns, so a stream is only a name, and an event is a reading of the clock. */
#include "cudart/runtime.h"

#include "base/clock.h"

#include <stdlib.h>

typedef enum role { UNUSED, STREAM, EVENT } role;

/* A handle is a slot's generation above its index, so a stale one never names a new object. */
typedef struct slot {
    role role;
    uint32_t generation, next_unused;
    unsigned flags;
    void *native;
    bool is_recorded;
    int64_t nanoseconds;
    ir_location destroyed; /* the last object that was here */
} slot;

/* Under the context's lock. */
static slot *slots;
static uint32_t slot_count, slot_capacity, first_unused;

static cudaError_t ensure_unused_slot(void) {
    if (first_unused < slot_count)
        return cudaSuccess;
    if (slot_count == slot_capacity) {
        uint32_t capacity = 2 * slot_capacity + 16;
        slot *grown = capacity > slot_capacity ? realloc(slots, capacity * sizeof *slots) : NULL;
        if (!grown)
            return cudaErrorMemoryAllocation;
        slots = grown;
        slot_capacity = capacity;
    }
    slots[slot_count] = (slot){.generation = 1, .next_unused = slot_count + 1};
    slot_count++;
    return cudaSuccess;
}

static cudaError_t create(role kind, void *handle, unsigned flags, int priority) {
    BR_CUDA_REQUIRE(handle);
    if (flags > (kind == STREAM ? cudaStreamNonBlocking
                                : (unsigned)(cudaEventBlockingSync | cudaEventDisableTiming)))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "0x%x is not a valid set of flags", flags);
    BR_CUDA_TRY(ensure_unused_slot());
    slot *made = &slots[first_unused];
    if (br_cudart.is_gpu)
        BR_CUDA_TRY(br_cudart_from_driver(
            kind == STREAM ? br_cuda.stream_create(&made->native, flags, priority)
                           : br_cuda.event_create(&made->native, flags)));
    made->role = kind;
    made->flags = flags;
    made->is_recorded = false;
    uint64_t number = (uint64_t)made->generation << 32 | first_unused;
    memcpy(handle, &number, sizeof number);
    first_unused = made->next_unused;
    return cudaSuccess;
}

static cudaError_t find(role kind, const void *handle, slot **found) {
    uint32_t index = (uint32_t)(uintptr_t)handle, generation = (uint32_t)((uintptr_t)handle >> 32);
    slot *at = *found = index < slot_count ? &slots[index] : NULL;
    if (at && at->generation == generation && at->role == kind)
        return cudaSuccess;
    const char *noun = kind == STREAM ? "stream" : "event";
    if (at && at->generation == generation + 1 && at->destroyed.file)
        return BR_CUDA_REFUSE(cudaErrorInvalidResourceHandle, "the %s was destroyed at %s:%d", noun,
                              at->destroyed.file, at->destroyed.line);
    return BR_CUDA_REFUSE(cudaErrorInvalidResourceHandle,
                          "the %s was never created, or has been destroyed", noun);
}

static cudaError_t vacate(slot *used) {
    int result = 0;
    if (br_cudart.is_gpu)
        result =
            (used->role == STREAM ? br_cuda.stream_destroy : br_cuda.event_destroy)(used->native);
    *used = (slot){.generation = used->generation % UINT32_MAX + 1,
                   .next_unused = first_unused,
                   .destroyed = br_cudart_site()};
    first_unused = (uint32_t)(used - slots);
    return br_cudart_from_driver(result);
}

static cudaError_t destroy(role kind, const void *handle) {
    slot *found;
    BR_CUDA_TRY(find(kind, handle, &found));
    return vacate(found);
}

void br_cudart_destroy_handles(void) {
    for (uint32_t i = 0; i < slot_count; i++)
        if (slots[i].role != UNUSED)
            vacate(&slots[i]);
}

/* NULL, cudaStreamLegacy or cudaStreamPerThread, which the driver knows by the same numbers. */
static bool is_built_in(cudaStream_t stream) {
    return (uintptr_t)stream <= 2;
}

cudaError_t br_cudart_queue(cudaStream_t stream, void **queue) {
    *queue = br_cudart.is_gpu ? stream : NULL;
    if (is_built_in(stream))
        return cudaSuccess;
    slot *found;
    BR_CUDA_TRY(find(STREAM, stream, &found));
    *queue = found->native;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return BR_CUDA_CALL(create(STREAM, stream, cudaStreamDefault, 0));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return BR_CUDA_CALL(create(STREAM, stream, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return BR_CUDA_CALL(create(STREAM, stream, flags, priority));
}

static cudaError_t priority_range(int *least, int *greatest) {
    if (br_cudart.is_gpu)
        return br_cudart_from_driver(br_cuda.priority_range(least, greatest));
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return BR_CUDA_CALL(priority_range(least, greatest));
}

static cudaError_t stream_flags(cudaStream_t stream, unsigned *flags) {
    BR_CUDA_REQUIRE(flags);
    slot *found = NULL;
    if (!is_built_in(stream))
        BR_CUDA_TRY(find(STREAM, stream, &found));
    *flags = found ? found->flags : cudaStreamDefault;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return BR_CUDA_CALL(stream_flags(stream, flags));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return BR_CUDA_CALL(destroy(STREAM, stream));
}

/* Waits for a stream or an event, or asks after it, with the driver's function for that. */
static cudaError_t await(int (*ask)(void *), void *native) {
    if (br_cudart.is_gpu)
        BR_CUDA_TRY(BR_CUDA_WAIT(ask(native)));
    return br_cudart_catch_up();
}

static cudaError_t await_stream(int (*ask)(void *), cudaStream_t stream) {
    void *queue;
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    return await(ask, queue);
}

static cudaError_t await_event(int (*ask)(void *), cudaEvent_t event) {
    slot *found;
    BR_CUDA_TRY(find(EVENT, event, &found));
    return await(ask, found->native);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return BR_CUDA_CALL(await_stream(br_cuda.wait, stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return BR_CUDA_CALL(await_stream(br_cuda.stream_query, stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return BR_CUDA_CALL(await_event(br_cuda.event_wait, event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return BR_CUDA_CALL(await_event(br_cuda.event_query, event));
}

static cudaError_t wait_event(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    void *queue;
    slot *found;
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    BR_CUDA_TRY(find(EVENT, event, &found));
    if (flags != 0)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    return br_cudart_from_driver(
        br_cudart.is_gpu ? br_cuda.stream_wait_event(queue, found->native, 0) : 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return BR_CUDA_CALL(wait_event(stream, event, flags));
}

/* A host function runs on the caller's thread, once the stream's earlier work is done. */
static cudaError_t await_turn(cudaStream_t stream, bool is_valid) {
    if (!is_valid)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "the function is NULL, or the flags are not 0");
    return await_stream(br_cuda.wait, stream);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t error = BR_CUDA_CALL(await_turn(stream, function != NULL));
    if (error == cudaSuccess && function)
        function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    cudaError_t error = BR_CUDA_CALL(await_turn(stream, callback && flags == 0));
    if (callback && error != cudaErrorInvalidValue && error != cudaErrorInvalidResourceHandle)
        callback(stream, error, data);
    return error;
}

cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
    return BR_CUDA_CALL(create(EVENT, event, flags, 0));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return BR_CUDA_CALL(create(EVENT, event, flags, 0));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return BR_CUDA_CALL(destroy(EVENT, event));
}

/* The clock stands still while kernels are compiled, which nvcc would have done beforehand. */
static cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
    void *queue;
    slot *found;
    BR_CUDA_TRY(find(EVENT, event, &found));
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    if (br_cudart.is_gpu)
        BR_CUDA_TRY(br_cudart_from_driver(br_cuda.event_record(found->native, queue)));
    else
        found->nanoseconds = br_clock_nanoseconds() - br_cudart.graph->here->compile_nanoseconds;
    found->is_recorded = true;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return BR_CUDA_CALL(record(event, stream));
}

static cudaError_t find_timed(cudaEvent_t event, const char *which, slot **found) {
    BR_CUDA_TRY(find(EVENT, event, found));
    if ((*found)->flags & cudaEventDisableTiming)
        return BR_CUDA_REFUSE(cudaErrorInvalidResourceHandle,
                              "the %s event was created with cudaEventDisableTiming", which);
    if (!(*found)->is_recorded)
        return BR_CUDA_REFUSE(cudaErrorInvalidResourceHandle, "the %s event was never recorded",
                              which);
    return cudaSuccess;
}

static cudaError_t elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    BR_CUDA_REQUIRE(milliseconds);
    slot *first, *second;
    BR_CUDA_TRY(find_timed(start, "first", &first));
    BR_CUDA_TRY(find_timed(end, "second", &second));
    if (br_cudart.is_gpu)
        return br_cudart_from_driver(
            br_cuda.event_elapsed(milliseconds, first->native, second->native));
    *milliseconds = (float)((double)(second->nanoseconds - first->nanoseconds) / 1e6);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return BR_CUDA_CALL(elapsed(milliseconds, start, end));
}
