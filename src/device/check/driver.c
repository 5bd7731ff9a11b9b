/* driver.c: the `check` device. It is the reference, or with schedule=gpu a stand-in for a GPU. */
#include "base/error.h"
#include "device/check/grid.h"
#include "device/check/reference.h"
#include "device/host_memory.h"
#include "device/nvrtc.h"
#include "device/precompiled.h"
#include "device/sort.h"
#include "lower/portable.h"

#include <stdio.h>
#include <stdlib.h>

enum { NVRTC_ARCHITECTURE = 90, RUBBISH = 0xcd, MAX_RUBBISH_BYTES = 4 << 20 };

typedef struct loaded_program {
    br_arena arena;
    br_code entries[IR_MAX_ENTRIES];
} loaded_program;

static br_status check_open(br_device *device, int index) {
    (void)index;
    const br_debug_settings *debug = &device->settings->debug;
    int version;
    if (debug->gpu_schedule && debug->nvrtc && br_nvrtc_version(&version) != BR_OK)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "check with nvrtc=1 needs NVRTC: %s",
                       br_error_message());
    device->state = calloc(1, sizeof(br_findings));
    if (!device->state)
        return BR_FAIL_MEMORY();

    snprintf(device->name, sizeof device->name, "%s", br_check_driver.name);
    device->target = (br_target){.kind = debug->gpu_schedule ? BR_TARGET_GPU : BR_TARGET_CPU,
                                 .is_portable = debug->gpu_schedule && debug->portable,
                                 .processors = BR_ASSUMED_PROCESSORS,
                                 .has_fma = !debug->limits_simd || debug->simd != BR_SIMD_SSE2};
    device->is_reference = !debug->gpu_schedule;
    if (debug->gpu_schedule && !debug->portable) {
        snprintf(device->target_name, sizeof device->target_name, "sm_%d", NVRTC_ARCHITECTURE);
        br_note_compiler(device, BR_OK);
    }
    /* As a GPU it keeps to its own memory, so that the copies are tested too. */
    device->shares_host_memory = device->is_reference;
    return BR_OK;
}

static void check_close(br_device *device) {
    br_findings_release(device->state);
    free(device->state);
}

static void check_describe(br_device *device, br_arena *arena, br_properties *properties) {
    br_add_text(arena, properties, "model",
                device->is_reference ? "reference interpreter" : "interpreter of GPU schedules");
}

/* A schedule must not count on new memory being zero. */
static br_status check_allocate(br_device *device, int64_t size, void **memory) {
    BR_TRY(br_host_allocate(device, size, memory));
    if (!device->is_reference)
        memset(*memory, RUBBISH, (size_t)br_min(size, MAX_RUBBISH_BYTES));
    return BR_OK;
}

static br_status check_interpret(br_device *device, const br_plain_call *call) {
    br_findings *findings = device->state;
    return br_reference_call(call, device->target.has_fma, &findings->warned);
}

static br_status check_interpret_grid(br_device *device, const br_plain_grid *grid,
                                      int *cuda_error) {
    return br_grid_interpret(device, device->state, grid, cuda_error);
}

static void check_report(br_device *device) {
    br_findings *findings = device->state;
    if (device->settings->debug.profile && findings->profile.kernels.count == 0)
        fputs("brook: note: no block kernel ran, so there is no profile; "
              "'brook explain' shows what stream kernels cost\n",
              stderr);
    br_findings_print(findings, stderr);
}

typedef struct loading {
    const ir_program *program;
    bool has_fma;
    loaded_program *loaded;
} loading;

static br_status translate_entries(br_arena *arena, void *data) {
    const loading *job = data;
    for (int i = 0; i < job->program->entry_count; i++) {
        br_code *code = &job->loaded->entries[i];
        BR_TRY(
            br_code_translate(arena, &job->program->entries[i], job->program, job->has_fma, code));
        BR_TRY(br_grid_check_limits(code));
    }
    return BR_OK;
}

static void check_unload(br_device *device, void *code) {
    (void)device;
    loaded_program *loaded = code;
    br_arena_release(&loaded->arena);
    free(loaded);
}

static br_status check_compile(br_device *device, br_arena *arena, const ir_program *program,
                               void **code) {
    if (*device->missing) {
        BR_TRY(
            br_precompiled_find(device, arena, br_nvrtc_generate(arena, program), &(br_bytes){0}));
    } else if (device->settings->debug.nvrtc) {
        int64_t cache_misses = 0;
        br_bytes image;
        BR_TRY(br_nvrtc_build(arena, program, NVRTC_ARCHITECTURE, device->settings->cache_dir,
                              &cache_misses, &image));
    }
    for (int i = 0; i < program->entry_count && device->target.is_portable; i++)
        BR_TRY(br_check_portable(&program->entries[i], 0));
    loading job = {program, device->target.has_fma, calloc(1, sizeof(loaded_program))};
    if (!job.loaded)
        return BR_FAIL_MEMORY();
    br_status status = br_arena_run(&job.loaded->arena, translate_entries, &job);
    if (status != BR_OK) {
        check_unload(device, job.loaded);
        return status;
    }
    device->compiles += !*device->missing;
    *code = job.loaded;
    return BR_OK;
}

static br_status check_launch(br_device *device, void *code, const br_launch *launch) {
    const loaded_program *loaded = code;
    return br_grid_run(&loaded->entries[launch->entry], launch,
                       device->settings->debug.mixed_order);
}

const br_driver br_check_driver = {
    .name = "check",
    .open = check_open,
    .close = check_close,
    .describe = check_describe,
    .allocate = check_allocate,
    .release = br_host_release,
    .zero = br_host_zero,
    .copy = br_host_copy,
    .compile = check_compile,
    .unload = check_unload,
    .launch = check_launch,
    .interpret = check_interpret,
    .interpret_grid = check_interpret_grid,
    .sort = br_reference_sort,
    .report = check_report,
};
