/* beside.c: copies from and to pinned memory, on a queue for each direction, beside the kernels of
 * the default queue. The queues do not block, so only events order them. */
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"
#include "device/trace.h"

static int create_lane(br_copy_lane *lane) {
    int result = 0;
    void *made;
    if (!lane->event && (result = br_cuda.event_create(&made, CUDA_EVENT_DISABLE_TIMING)) == 0)
        lane->event = made;
    if (result == 0 && !lane->queue &&
        (result = br_cuda.stream_create(&made, CUDA_STREAM_NON_BLOCKING, 0)) == 0)
        lane->queue = made;
    return result;
}

/* Memory is pinned only if there are queues to copy it on. */
bool br_gpu_pin(br_device *device, void *memory, int64_t size) {
    if (br_gpu_enter(device) != BR_OK)
        return false;
    br_copy_lane *lanes = ((br_cuda_gpu *)device->state)->lanes;
    bool is_pinned = create_lane(&lanes[BR_TO_DEVICE]) == 0 &&
                     create_lane(&lanes[BR_TO_HOST]) == 0 &&
                     br_cuda.pin(memory, (size_t)size, 0) == 0;
    br_gpu_leave(0, NULL);
    return is_pinned;
}

void br_gpu_unpin(br_device *device, void *memory) {
    if (br_cuda_is_forked() || br_gpu_enter(device) != BR_OK)
        return;
    br_cuda.unpin(memory);
    br_gpu_leave(0, NULL);
}

/* A wait is for the event as it was last recorded, so one event serves any number of them. */
static int put_in_order(const br_copy_lane *lane, void *earlier, void *later) {
    int result = br_cuda.event_record(lane->event, earlier);
    return result ? result : br_cuda.stream_wait_event(later, lane->event, 0);
}

br_status br_gpu_copy_beside(br_device *device, br_direction direction, void *to, const void *from,
                             int64_t size) {
    const char *action = direction == BR_TO_DEVICE ? "copy to the GPU" : "copy from the GPU";
    br_copy_lane *lane = &((br_cuda_gpu *)device->state)->lanes[direction];
    BR_TRY(br_gpu_enter(device));
    BR_TRY(br_gpu_leave(put_in_order(lane, NULL, lane->queue), action));
    lane->is_busy = true;
    br_span *span = br_trace_begin_transfer(device, direction, false, lane->queue);
    br_status status = br_gpu_enter(device);
    if (status == BR_OK)
        status = br_gpu_leave(br_cuda.copy_async(to, from, (size_t)size, lane->queue), action);
    br_trace_end_transfer(device, span, size);
    return status;
}

br_status br_gpu_join_copies(br_device *device, bool waits) {
    BR_TRY(br_gpu_enter(device));
    br_cuda_gpu *gpu = device->state;
    int failure = 0;
    for (br_copy_lane *lane = gpu->lanes; lane < gpu->lanes + BR_COUNTOF(gpu->lanes); lane++) {
        int result = lane->is_busy ? put_in_order(lane, lane->queue, NULL) : 0;
        if (lane->is_busy)
            br_note_any_use(&gpu->uploads);
        if (lane->queue && (waits || result != 0)) {
            int waited = br_cuda.wait(lane->queue);
            result = result ? result : waited;
        }
        lane->is_busy = false;
        failure = failure ? failure : result;
    }
    return br_gpu_leave(failure, "finish the GPU's copies");
}

void br_gpu_end_lanes(br_cuda_gpu *gpu) {
    for (br_copy_lane *lane = gpu->lanes; lane < gpu->lanes + BR_COUNTOF(gpu->lanes); lane++) {
        if (lane->event)
            br_cuda.event_destroy(lane->event);
        if (lane->queue)
            br_cuda.stream_destroy(lane->queue);
    }
}
