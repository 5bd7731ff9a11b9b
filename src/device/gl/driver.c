/* driver.c: the `gl` device: OpenGL 4.3 compute shaders, in a context of its own. */
#include "base/error.h"
#include "base/threads.h"
#include "device/gl/gpu.h"

#include <stdio.h>
#include <stdlib.h>

/* Waking a thread costs more than a launch, but a software renderer needs the CPUs itself. */
enum { HARDWARE_POLL_NANOSECONDS = 2000000, SOFTWARE_POLL_NANOSECONDS = 20000 };

typedef struct opening {
    br_gl_gpu *gpu;
    int index;
    int64_t block_bytes;
} opening;

/* The driver's own words for an error then wait in its log. */
static void log_errors(void) {
    br_gl.choose_messages(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, false);
    br_gl.choose_messages(GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, GL_DONT_CARE, 0, NULL, true);
    br_gl.enable(GL_DEBUG_OUTPUT);
}

static br_status open_task(void *data) {
    const opening *job = data;
    br_gl_gpu *gpu = job->gpu;
    BR_TRY(br_gl_create_context(job->index, &gpu->context));
    log_errors();
    br_gl_read_features(gpu, job->block_bytes);
    BR_TRY(br_gl_status("read the device's limits"));
    BR_TRY(br_gl_create_outbox(gpu));
    BR_TRY(br_gl_create_buffer(gpu, 16, &gpu->nothing));
    BR_TRY(br_gl_create_buffer(gpu, 16, &gpu->faults));
    br_gl.bind_range(GL_ATOMIC_COUNTER_BUFFER, 0, gpu->faults, 0, 16);
    return br_gl_probe_fma(gpu, job->index);
}

static br_status close_task(void *gpu) {
    br_gl_destroy_context(&((br_gl_gpu *)gpu)->context);
    return BR_OK;
}

static void close_gpu(br_device *device) {
    br_gl_gpu *gpu = device->state;
    if (gpu->thread && br_gl_stage == BR_GL_USABLE)
        br_gl_thread_run(gpu->thread, close_task, gpu);
    if (gpu->thread)
        br_gl_thread_stop(gpu->thread);
    free(gpu->objects);
    free(gpu);
}

static br_status open_gpu(br_device *device, int index) {
    BR_TRY(br_gl_check_process());
    br_gl_gpu *gpu = device->state = calloc(1, sizeof *gpu);
    if (!gpu)
        return BR_FAIL_MEMORY();
    opening job = {gpu, index, device->settings->debug.block_bytes};
    if (br_gl_thread_start(&gpu->thread) != BR_OK ||
        br_gl_thread_run(gpu->thread, open_task, &job) != BR_OK) {
        close_gpu(device);
        return BR_ERROR_UNAVAILABLE;
    }
    br_gl_watch_exit();
    const br_gl_features *features = &gpu->features;
    if (br_usable_cpus() > 1)
        br_gl_thread_poll_for(gpu->thread, features->is_software ? SOFTWARE_POLL_NANOSECONDS
                                                                 : HARDWARE_POLL_NANOSECONDS);
    snprintf(device->name, sizeof device->name, "gl:%d", index);
    device->target = (br_target){.kind = BR_TARGET_GPU,
                                 .has_fma = features->has_fma,
                                 .is_portable = true,
                                 .processors = BR_ASSUMED_PROCESSORS};
    /* One block is kept for the words of a shader with many constants. */
    device->limits.buffers = features->storage_blocks - 1;
    device->limits.buffer_bytes = features->bank_bytes;
    device->max_shared_bytes = features->shared_bytes;
    device->is_emulated = features->is_software;
    return BR_OK;
}

typedef struct census {
    bool only_hardware;
    int count;
} census;

static br_status count_task(void *data) {
    census *job = data;
    br_status status = br_gl_count_devices(job->only_hardware, &job->count);
    br_gl_destroy_context(&(br_gl_context){0});
    return status;
}

static int count_gpus(bool only_hardware) {
    census job = {only_hardware};
    br_gl_thread *thread;
    if ((only_hardware && !br_gl_may_have_hardware()) || br_gl_check_process() != BR_OK ||
        br_gl_thread_start(&thread) != BR_OK)
        return 0;
    br_gl_thread_run(thread, count_task, &job);
    br_gl_thread_stop(thread);
    return job.count;
}

static br_status wait_task(void *gpu) {
    return br_gl_finish(gpu);
}

static br_status wait_for_gpu(br_device *device) {
    br_gl_gpu *gpu = device->state;
    return br_gl_thread_run(gpu->thread, wait_task, gpu);
}

const br_driver br_gl_driver = {
    .name = "gl",
    .compiles_at_launch = true,
    .open = open_gpu,
    .close = close_gpu,
    .describe = br_gl_describe,
    .allocate = br_gl_allocate,
    .release = br_gl_release,
    .zero = br_gl_zero,
    .copy = br_gl_copy,
    .compile = br_gl_compile,
    .unload = br_gl_unload,
    .launch = br_gl_launch,
    .count = count_gpus,
    .wait = wait_for_gpu,
    .mark = br_gl_mark,
    .read_mark = br_gl_read_mark,
};
