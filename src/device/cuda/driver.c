/* driver.c: the `cuda` device. It works in the GPU's primary context and on its default stream,
 * so the caller's own CUDA memory is valid here and the caller's earlier work on it comes first. */
#include "base/error.h"
#include "base/text.h"
#include "device/cuda/api.h"
#include "device/device.h"
#include "device/nvrtc.h"
#include "emit/emit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct gpu {
    int ordinal, handle, architecture;
    void *context;
} gpu;

typedef struct gpu_code {
    void *module;
    void *functions[IR_MAX_ENTRIES];
    int threads[IR_MAX_ENTRIES];
    size_t buffer_count, slot_count;
    void *table;       /* in device memory, when the slots are too many to be parameters */
    void **parameters; /* each points to a slot, or the first to `table` */
    uint64_t slots[];  /* buffers' addresses, then scalars */
} gpu_code;

/* Every use of the driver lies between these two, which leave the caller's context as it was. */
static br_status enter(const br_device *device) {
    if (br_cuda_is_forked())
        return br_cuda_start();
    return br_cuda_status(br_cuda.context_push(((gpu *)device->state)->context), "use the GPU");
}

static br_status leave(int result, const char *action) {
    void *context;
    br_cuda.context_pop(&context);
    return br_cuda_status(result, action);
}

static int attribute(const gpu *state, int which) {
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
                       "NVRTC is from CUDA %d, but the driver runs only CUDA %d", compiler / 1000,
                       driver / 1000);
    return BR_OK;
}

static br_status open_gpu(br_device *device, int index) {
    BR_TRY(br_cuda_start());
    int count = 0;
    br_cuda.device_count(&count);
    if (index >= count)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "the driver shows %d GPU%s, numbered from 0", count,
                       count == 1 ? "" : "s");
    BR_TRY(find_compiler());

    gpu *state = calloc(1, sizeof *state);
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
    state->architecture = 10 * attribute(state, CUDA_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(state, CUDA_COMPUTE_CAPABILITY_MINOR);
    device->state = state;
    device->target = (br_target){.kind = BR_TARGET_GPU, .has_fma = true};
    snprintf(device->name, sizeof device->name, "cuda:%d", index);
    return BR_OK;
}

static void close_gpu(br_device *device) {
    gpu *state = device->state;
    if (!br_cuda_is_forked())
        br_cuda.context_release(state->handle);
    free(state);
}

static const char *version_text(br_arena *arena, int version) {
    return br_format(arena, "%d.%d", version / 1000, version % 1000 / 10);
}

static void describe(br_device *device, br_arena *arena, br_properties *properties) {
    const gpu *state = device->state;
    char model[256] = "";
    size_t memory = 0;
    int driver = 0, compiler = 0;
    br_cuda.device_name(model, sizeof model, state->handle);
    br_cuda.device_memory(&memory, state->handle);
    br_cuda.driver_version(&driver);
    br_nvrtc_version(&compiler);
    br_add_text(arena, properties, "model", model);
    br_add_text(arena, properties, "architecture", br_format(arena, "sm_%d", state->architecture));
    br_add_number(arena, properties, "multiprocessors",
                  attribute(state, CUDA_MULTIPROCESSOR_COUNT));
    br_add_number(arena, properties, "memory_bytes", (int64_t)memory);
    br_add_number(arena, properties, "cache_bytes", attribute(state, CUDA_L2_CACHE_SIZE));
    br_add_text(arena, properties, "driver", version_text(arena, driver));
    br_add_text(arena, properties, "compiler",
                br_format(arena, "NVRTC %s", version_text(arena, compiler)));
}

static br_status allocate(br_device *device, int64_t size, void **memory) {
    BR_TRY(enter(device));
    return leave(br_cuda.allocate(memory, (size_t)size), "allocate GPU memory");
}

static void release(br_device *device, void *memory, int64_t size) {
    (void)size;
    if (br_cuda_is_forked() || enter(device) != BR_OK)
        return;
    br_cuda.wait(NULL);
    br_cuda.release(memory);
    leave(0, NULL);
}

static br_status zero(br_device *device, void *memory, int64_t size) {
    BR_TRY(enter(device));
    return leave(br_cuda.fill(memory, 0, (size_t)size, NULL), "clear GPU memory");
}

static br_status copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size) {
    BR_TRY(enter(device));
    if (direction == BR_TO_DEVICE)
        return leave(br_cuda.copy_to_device(to, from, (size_t)size), "copy to the GPU");
    if (direction == BR_TO_HOST)
        return leave(br_cuda.copy_to_host(to, from, (size_t)size), "copy from the GPU");
    return leave(br_cuda.copy_within(to, from, (size_t)size, NULL), "copy within the GPU");
}

static br_status wait_for_gpu(br_device *device) {
    BR_TRY(enter(device));
    return leave(br_cuda.wait(NULL), "finish the GPU's work");
}

static br_status check_foreign(br_device *device, const void *memory, int64_t size) {
    BR_TRY(enter(device));
    int ordinal = 0;
    uintptr_t start = 0;
    size_t length = 0;
    bool is_known = br_cuda.pointer_attribute(&ordinal, CUDA_POINTER_DEVICE_ORDINAL, memory) == 0;
    bool has_range =
        br_cuda.pointer_attribute(&start, CUDA_POINTER_RANGE_START_ADDR, memory) == 0 &&
        br_cuda.pointer_attribute(&length, CUDA_POINTER_RANGE_SIZE, memory) == 0;
    leave(0, NULL);
    if (!is_known)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "%p is not CUDA memory; wrap host memory as BR_MEMORY_HOST", memory);
    if (ordinal != ((gpu *)device->state)->ordinal)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%p is memory of cuda:%d, not of %s", memory, ordinal,
                       device->name);
    int64_t room = (int64_t)(start + length - (uintptr_t)memory);
    if (has_range && size > room)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream has %" PRId64
                       " bytes, but the CUDA allocation ends after %" PRId64,
                       size, room);
    return BR_OK;
}

static void unload(br_device *device, void *compiled) {
    gpu_code *code = compiled;
    if (!br_cuda_is_forked() && enter(device) == BR_OK) {
        br_cuda.wait(NULL);
        if (code->module)
            br_cuda.module_unload(code->module);
        if (code->table)
            br_cuda.release(code->table);
        leave(0, NULL);
    }
    free(code);
}

static br_status load(br_device *device, const ir_program *program, const void *image,
                      gpu_code *code) {
    BR_TRY(enter(device));
    int result = br_cuda.module_load(&code->module, image);
    for (int i = 0; i < program->entry_count && result == 0; i++) {
        result =
            br_cuda.module_function(&code->functions[i], code->module, program->entries[i].name);
        code->threads[i] = program->entries[i].threads;
    }
    for (size_t i = 0; i < code->slot_count; i++)
        code->parameters[i] = &code->slots[i];
    if (result == 0 && br_cuda_takes_table(program)) {
        result = br_cuda.allocate(&code->table, code->slot_count * sizeof(uint64_t));
        code->parameters[0] = &code->table;
    }
    return leave(result, "load the compiled kernel");
}

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **compiled) {
    br_bytes image;
    BR_TRY(br_nvrtc_build(arena, program, ((gpu *)device->state)->architecture,
                          device->settings->cache_dir, &device->compiles, &image));
    size_t slot_count = program->buffers.count + program->scalars.count;
    gpu_code *code = calloc(1, sizeof *code + slot_count * (sizeof(uint64_t) + sizeof(void *)));
    if (!code)
        return BR_FAIL_MEMORY();
    code->buffer_count = program->buffers.count;
    code->slot_count = slot_count;
    code->parameters = (void **)(code->slots + slot_count);
    br_status status = load(device, program, image.data, code);
    if (status == BR_OK)
        *compiled = code;
    else
        unload(device, code);
    return status;
}

static br_status launch(br_device *device, void *compiled, const br_launch *work) {
    gpu_code *code = compiled;
    for (size_t i = 0; i < code->buffer_count; i++)
        code->slots[i] = (uintptr_t)work->buffers[i].memory + (uint64_t)work->buffers[i].offset;
    memcpy(code->slots + code->buffer_count, work->scalars,
           (code->slot_count - code->buffer_count) * sizeof(uint64_t));
    BR_TRY(enter(device));
    int result = code->table ? br_cuda.copy_to_device(code->table, code->slots,
                                                      code->slot_count * sizeof(uint64_t))
                             : 0;
    if (result == 0)
        result = br_cuda.launch(code->functions[work->entry], (unsigned)work->blocks, 1, 1,
                                (unsigned)code->threads[work->entry], 1, 1, 0, NULL,
                                code->parameters, NULL);
    return leave(result, "launch the kernel");
}

const br_driver br_cuda_driver = {
    .name = "cuda",
    .open = open_gpu,
    .close = close_gpu,
    .describe = describe,
    .allocate = allocate,
    .release = release,
    .zero = zero,
    .copy = copy,
    .compile = compile,
    .unload = unload,
    .launch = launch,
    .wait = wait_for_gpu,
    .check_foreign = check_foreign,
};
