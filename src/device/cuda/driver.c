/* driver.c: the `cuda` device. It works in the GPU's primary context and on its default stream,
 * so the caller's own CUDA memory is valid here and the caller's earlier work on it comes first. */
#include "device/cuda/driver.h"

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"
#include "device/nvrtc.h"
#include "device/precompiled.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local bool has_pushed;

br_status br_gpu_enter(const br_device *device) {
    if (br_cuda_is_forked())
        return br_cuda_start();
    void *wanted = br_gpu_context(device), *current = NULL;
    br_cuda.context_current(&current);
    has_pushed = current != wanted;
    return has_pushed ? br_cuda_status(br_cuda.context_push(wanted), "use the GPU") : BR_OK;
}

br_status br_gpu_leave(int result, const char *action) {
    void *context;
    if (has_pushed)
        br_cuda.context_pop(&context);
    return br_cuda_status(result, action);
}

void *br_gpu_context(const br_device *device) {
    return ((br_cuda_gpu *)device->state)->context;
}

br_staging *br_gpu_staging(const br_device *device) {
    return &((br_cuda_gpu *)device->state)->staging;
}

int br_gpu_handle(const br_device *device) {
    return ((br_cuda_gpu *)device->state)->handle;
}

int br_gpu_ordinal(const br_device *device) {
    return ((br_cuda_gpu *)device->state)->ordinal;
}

static int attribute(const br_cuda_gpu *state, int which) {
    int value = 0;
    br_cuda.device_attribute(&value, which, state->handle);
    return value;
}

static br_status find_compiler(void) {
    int driver = 0, compiler = 0;
    br_cuda.driver_version(&driver);
    if (br_nvrtc_open(driver / 1000) != BR_OK || br_nvrtc_version(&compiler) != BR_OK)
        return BR_ERROR_UNAVAILABLE;
    if (compiler / 1000 > driver / 1000)
        return BR_FAIL(BR_ERROR_UNAVAILABLE,
                       "cannot use NVRTC, which is from CUDA %d, since the driver runs only CUDA "
                       "%d; install that version's, or a newer driver",
                       compiler / 1000, driver / 1000);
    return BR_OK;
}

static br_status open_gpu(br_device *device, int index) {
    BR_TRY(br_cuda_start());
    int count = 0;
    br_cuda.device_count(&count);
    if (index >= count)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "the driver shows %d GPU%s, numbered from 0", count,
                       count == 1 ? "" : "s");
    br_note_compiler(device, find_compiler());

    br_cuda_gpu *state = calloc(1, sizeof *state);
    if (!state)
        return BR_FAIL_MEMORY();
    int result = br_cuda.device_get(&state->handle, index);
    if (result == 0)
        result = br_cuda.context_retain(&state->context, state->handle);
    if (br_cuda_status(result, "open the GPU") != BR_OK) {
        free(state);
        return BR_ERROR_UNAVAILABLE;
    }
    state->ordinal = index;
    state->staging.context = state->context;
    state->staging.most_threads = device->settings->threads;
    state->architecture = 10 * attribute(state, CUDA_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(state, CUDA_COMPUTE_CAPABILITY_MINOR);
    device->state = state;
    device->max_shared_bytes = attribute(state, CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    device->target = (br_target){.kind = BR_TARGET_GPU,
                                 .has_fma = true,
                                 .processors = attribute(state, CUDA_MULTIPROCESSOR_COUNT)};
    snprintf(device->name, sizeof device->name, "cuda:%d", index);
    snprintf(device->target_name, sizeof device->target_name, "sm_%d", state->architecture);
    return BR_OK;
}

static void close_gpu(br_device *device) {
    br_cuda_gpu *state = device->state;
    bool has_entered = !br_cuda_is_forked() && br_gpu_enter(device) == BR_OK;
    br_staging_release(&state->staging);
    if (has_entered) {
        br_gpu_end_blas(state);
        br_gpu_end_lanes(state);
        br_uploads_release(&state->uploads);
        if (state->last_mark)
            br_cuda.event_destroy(state->last_mark);
        br_gpu_leave(0, NULL);
    }
    if (!br_cuda_is_forked())
        br_cuda.context_release(state->handle);
    free(state);
}

static const char *version_text(br_arena *arena, int version) {
    return br_format(arena, "%d.%d", version / 1000, version % 1000 / 10);
}

static void describe(br_device *device, br_arena *arena, br_properties *properties) {
    const br_cuda_gpu *state = device->state;
    char model[256] = "";
    size_t memory = 0;
    int driver = 0, compiler = 0;
    br_cuda.device_name(model, sizeof model, state->handle);
    br_cuda.device_memory(&memory, state->handle);
    br_cuda.driver_version(&driver);
    if (!*device->missing)
        br_nvrtc_version(&compiler);
    br_add_text(arena, properties, "model", model);
    br_add_text(arena, properties, "architecture", br_format(arena, "sm_%d", state->architecture));
    br_add_number(arena, properties, "multiprocessors",
                  attribute(state, CUDA_MULTIPROCESSOR_COUNT));
    br_add_number(arena, properties, "multiprocessor_threads",
                  attribute(state, CUDA_MAX_THREADS_PER_MULTIPROCESSOR));
    br_add_number(arena, properties, "multiprocessor_registers",
                  attribute(state, CUDA_MAX_REGISTERS_PER_MULTIPROCESSOR));
    br_add_number(arena, properties, "block_threads", attribute(state, CUDA_MAX_THREADS_PER_BLOCK));
    br_add_number(arena, properties, "shared_bytes", device->max_shared_bytes);
    br_add_number(arena, properties, "memory_bytes", (int64_t)memory);
    br_add_number(arena, properties, "cache_bytes", attribute(state, CUDA_L2_CACHE_SIZE));
    br_add_text(arena, properties, "driver", version_text(arena, driver));
    br_add_text(arena, properties, "compiler",
                compiler ? br_format(arena, "NVRTC %s", version_text(arena, compiler)) : "none");
    br_precompiled_describe(device, arena, properties);
}

static br_status wait_for_gpu(br_device *device) {
    BR_TRY(br_gpu_enter(device));
    br_cuda_gpu *state = device->state;
    br_forget_uses(&state->uploads);
    return br_gpu_leave(state->has_used_queues ? br_cuda.context_wait() : br_cuda.wait(NULL),
                        "finish the GPU's work");
}

const br_driver br_cuda_driver = {
    .name = "cuda",
    .open = open_gpu,
    .close = close_gpu,
    .describe = describe,
    .allocate = br_gpu_allocate,
    .release = br_gpu_release,
    .zero = br_gpu_zero,
    .copy = br_gpu_copy,
    .compile = br_gpu_compile,
    .unload = br_gpu_unload,
    .launch = br_gpu_launch,
    .wait = wait_for_gpu,
    .resident_blocks = br_gpu_resident_blocks,
    .mark = br_gpu_mark,
    .read_mark = br_gpu_read_mark,
    .allocate_managed = br_gpu_allocate_managed,
    .free_bytes = br_gpu_free_bytes,
    .pin = br_gpu_pin,
    .unpin = br_gpu_unpin,
    .copy_beside = br_gpu_copy_beside,
    .join_copies = br_gpu_join_copies,
    .check_foreign = br_gpu_check_foreign,
    .product_library = br_gpu_product_library,
    .multiply = br_gpu_multiply,
};
