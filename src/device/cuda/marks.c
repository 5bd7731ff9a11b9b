/* marks.c: when the GPU reached a point in its work. The driver tells only the time between two
 * events, as a float, so each is measured against the one before to keep that small. */
#include "base/clock.h"
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"

static void *record(void *queue) {
    void *event;
    if (br_cuda.event_create(&event, 0) != 0)
        return NULL;
    if (br_cuda.event_record(event, queue) == 0)
        return event;
    br_cuda.event_destroy(event);
    return NULL;
}

/* Ties the GPU's clock to the host's, on a queue that has nothing to wait for. */
static bool has_origin(br_cuda_gpu *gpu) {
    void *idle;
    if (!gpu->last_mark && br_cuda.stream_create(&idle, CUDA_STREAM_NON_BLOCKING, 0) == 0) {
        gpu->last_mark = record(idle);
        br_cuda.wait(idle);
        gpu->last_mark_time = br_clock_nanoseconds();
        br_cuda.stream_destroy(idle);
    }
    return gpu->last_mark != NULL;
}

br_mark br_gpu_mark(br_device *device, void *queue) {
    if (br_gpu_enter(device) != BR_OK)
        return (br_mark){0};
    br_mark mark = {.event = has_origin(device->state) ? record(queue) : NULL};
    br_gpu_leave(0, NULL);
    return mark;
}

static void measure(br_cuda_gpu *gpu, void *event, int64_t *time) {
    float milliseconds;
    if (br_cuda.event_elapsed(&milliseconds, gpu->last_mark, event) != 0) {
        br_cuda.event_destroy(event);
        return;
    }
    br_cuda.event_destroy(gpu->last_mark);
    gpu->last_mark = event;
    *time = gpu->last_mark_time += __builtin_llround(1e6 * milliseconds);
}

bool br_gpu_read_mark(br_device *device, br_mark mark, bool waits, int64_t *time) {
    if (br_gpu_enter(device) != BR_OK)
        return true;
    int result = waits ? br_cuda.event_wait(mark.event) : br_cuda.event_query(mark.event);
    if (result != CUDA_NOT_READY)
        measure(device->state, mark.event, time);
    br_gpu_leave(0, NULL);
    return result != CUDA_NOT_READY;
}
