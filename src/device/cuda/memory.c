/* memory.c: the `cuda` device's memory, and copies of it. */
#include "base/error.h"
#include "device/cuda/api.h"
#include "device/cuda/driver.h"
#include "device/cuda/gpu.h"

#include <inttypes.h>

br_status br_gpu_allocate(br_device *device, int64_t size, void **memory) {
    BR_TRY(br_gpu_enter(device));
    return br_gpu_leave(br_cuda.allocate(memory, (size_t)size), "allocate GPU memory");
}

br_status br_gpu_allocate_managed(br_device *device, int64_t size, void **memory) {
    BR_TRY(br_gpu_enter(device));
    return br_gpu_leave(br_cuda.allocate_managed(memory, (size_t)size, CUDA_MEM_ATTACH_GLOBAL),
                        "allocate managed memory");
}

void br_gpu_release(br_device *device, void *memory, int64_t size) {
    (void)size;
    if (br_cuda_is_forked() || br_gpu_enter(device) != BR_OK)
        return;
    br_cuda.wait(NULL);
    br_cuda.release(memory);
    br_gpu_leave(0, NULL);
}

int64_t br_gpu_free_bytes(br_device *device) {
    size_t unused, total;
    if (br_gpu_enter(device) != BR_OK)
        return -1;
    int result = br_cuda.memory_info(&unused, &total);
    br_gpu_leave(0, NULL);
    return result == 0 ? (int64_t)unused : -1;
}

br_status br_gpu_zero(br_device *device, void *memory, int64_t size) {
    BR_TRY(br_gpu_enter(device));
    br_note_use(&((br_cuda_gpu *)device->state)->uploads, memory, size);
    return br_gpu_leave(br_cuda.fill(memory, 0, (size_t)size, NULL), "clear GPU memory");
}

static int upload(br_cuda_gpu *gpu, void *to, const void *from, int64_t size) {
    if (br_staging_claim(&gpu->staging, from, size))
        return br_upload(&gpu->uploads, &gpu->staging, to, from, size);
    br_note_use(&gpu->uploads, to, size);
    return br_cuda.copy_to_device(to, from, (size_t)size);
}

static int download(br_cuda_gpu *gpu, void *to, const void *from, int64_t size) {
    br_forget_uses(&gpu->uploads);
    return br_staging_claim(&gpu->staging, to, size)
               ? br_staging_copy(&gpu->staging, BR_TO_HOST, to, from, size, NULL)
               : br_cuda.copy_to_host(to, from, (size_t)size);
}

br_status br_gpu_copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size) {
    BR_TRY(br_gpu_enter(device));
    br_cuda_gpu *gpu = device->state;
    if (direction == BR_TO_DEVICE)
        return br_gpu_leave(upload(gpu, to, from, size), "copy to the GPU");
    if (direction == BR_TO_HOST)
        return br_gpu_leave(download(gpu, to, from, size), "copy from the GPU");
    br_note_use(&gpu->uploads, to, size);
    br_note_use(&gpu->uploads, from, size);
    return br_gpu_leave(br_cuda.copy_within(to, from, (size_t)size, NULL), "copy within the GPU");
}

br_status br_gpu_check_foreign(br_device *device, const void *memory, int64_t size) {
    BR_TRY(br_gpu_enter(device));
    br_cuda_gpu *gpu = device->state;
    gpu->uploads.has_foreign_work = true;
    int type = 0, ordinal = 0;
    uintptr_t start = 0;
    size_t length = 0;
    /* Unlike its singular, this function succeeds for any pointer, and leaves the type 0. */
    int wanted[] = {CUDA_POINTER_MEMORY_TYPE, CUDA_POINTER_DEVICE_ORDINAL,
                    CUDA_POINTER_RANGE_START_ADDR, CUDA_POINTER_RANGE_SIZE};
    void *results[] = {&type, &ordinal, &start, &length};
    BR_TRY(br_gpu_leave(br_cuda.pointer_attributes(BR_COUNTOF(wanted), wanted, results, memory),
                        "inspect the memory"));
    if (type == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "%p is not CUDA memory; wrap host memory as BR_MEMORY_HOST", memory);
    if (ordinal != gpu->ordinal)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%p is memory of cuda:%d, not of %s", memory, ordinal,
                       device->name);
    int64_t room = (int64_t)(start + length - (uintptr_t)memory);
    if (length > 0 && size > room)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream has %" PRId64
                       " bytes, but the CUDA allocation ends after %" PRId64,
                       size, room);
    return BR_OK;
}

br_status br_gpu_begin_lease(br_device *device, br_gpu_lease *lease) {
    br_cuda_gpu *gpu = device->state;
    void *context;
    BR_TRY(br_cuda_start());
    BR_TRY(br_cuda_status(br_cuda.context_retain(&context, gpu->handle), "hold on to the GPU"));
    gpu->uploads.has_foreign_work = true;
    *lease = (br_gpu_lease){gpu->handle, context};
    return BR_OK;
}

void br_gpu_end_lease(const br_gpu_lease *lease, void *memory) {
    void *context;
    if (br_cuda_is_forked())
        return;
    if (memory && br_cuda.context_push(lease->context) == 0) {
        br_cuda.context_wait();
        br_cuda.release(memory);
        br_cuda.context_pop(&context);
    }
    br_cuda.context_release(lease->handle);
}
