/* driver.c: the `cuda` device. It works in the GPU's primary context and on its default stream,
 * so the caller's own CUDA memory is valid here and the caller's earlier work on it comes first. */
#include "device/cuda/driver.h"

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"
#include "device/nvrtc.h"
#include "device/precompiled.h"
#include "emit/emit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A block kernel's own copy of a __constant__ variable. */
typedef struct constant_copy {
    int symbol;
    void *memory;
    size_t size;
    uint64_t version;
} constant_copy;

typedef struct constant_copies {
    constant_copy *items;
    size_t count;
    void *refreshed; /* an event after the last refresh, which launches on other queues wait for */
    void *queue;     /* of that refresh */
    bool is_refreshing;
} constant_copies;

typedef struct gpu_code {
    void *module;
    void *functions[IR_MAX_ENTRIES];
    int threads[IR_MAX_ENTRIES];
    int resident_blocks; /* on one multiprocessor, once that was asked */
    size_t buffer_count, slot_count;
    constant_copies constants;
    int64_t shared_bytes_allowed; /* dynamic */
    void *table;       /* in device memory, when the slots are too many to be parameters */
    void **parameters; /* each points to a slot, or the first to `table` */
    uint64_t slots[];  /* buffers' addresses, then scalars */
} gpu_code;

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

static void unload(br_device *device, void *compiled) {
    gpu_code *code = compiled;
    if (!br_cuda_is_forked() && br_gpu_enter(device) == BR_OK) {
        br_cuda.wait(NULL);
        if (code->module)
            br_cuda.module_unload(code->module);
        if (code->table)
            br_cuda.release(code->table);
        if (code->constants.refreshed)
            br_cuda.event_destroy(code->constants.refreshed);
        br_gpu_leave(0, NULL);
    }
    free(code->constants.items);
    free(code);
}

static int find_constants(const ir_program *program, gpu_code *code) {
    constant_copies *copies = &code->constants;
    if (!(copies->items = calloc(program->constants.count, sizeof *copies->items)))
        return CUDA_OUT_OF_MEMORY;
    int result = br_cuda.event_create(&copies->refreshed, CUDA_EVENT_DISABLE_TIMING);
    for (; copies->count < program->constants.count && result == 0; copies->count++) {
        constant_copy *own = &copies->items[copies->count];
        char name[32];
        own->symbol = program->constants.items[copies->count];
        snprintf(name, sizeof name, "brook_constant_%d", own->symbol);
        result = br_cuda.module_global(&own->memory, &own->size, code->module, name);
        own->size =
            (size_t)br_min((int64_t)own->size, program->block_kernel->symbols[own->symbol].size);
    }
    return result;
}

static br_status load(br_device *device, const ir_program *program, const void *image,
                      gpu_code *code) {
    BR_TRY(br_gpu_enter(device));
    int result = br_cuda.module_load(&code->module, image);
    for (int i = 0; i < program->entry_count && result == 0; i++) {
        result =
            br_cuda.module_function(&code->functions[i], code->module, program->entries[i].name);
        code->threads[i] = program->entries[i].threads;
    }
    if (result == 0 && program->constants.count > 0)
        result = find_constants(program, code);
    if (program->block_kernel)
        code->shared_bytes_allowed = BR_DEFAULT_SHARED_LIMIT - program->block_kernel->shared_bytes;
    for (size_t i = 0; i < code->slot_count; i++)
        code->parameters[i] = &code->slots[i];
    if (result == 0 && br_cuda_takes_table(program)) {
        result = br_cuda.allocate(&code->table, code->slot_count * sizeof(uint64_t));
        code->parameters[0] = &code->table;
    }
    return br_gpu_leave(result, "load the compiled kernel");
}

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **compiled) {
    br_bytes image;
    br_generated generated = br_nvrtc_generate(arena, program);
    BR_TRY(*device->missing
               ? br_precompiled_find(device, arena, generated, &image)
               : br_nvrtc_compile(arena, generated, ((br_cuda_gpu *)device->state)->architecture,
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
    if (status == BR_ERROR_DEVICE && *device->missing)
        return BR_FAIL(
            BR_ERROR_COMPILER,
            "%s; it was compiled ahead for %s, perhaps by an NVRTC that is newer than the driver",
            br_error_message(), device->target_name);
    return status;
}

static int refresh_constants(constant_copies *copies, const br_launch *work) {
    int result = 0;
    if (copies->is_refreshing && copies->queue != work->queue) {
        copies->is_refreshing = br_cuda.event_query(copies->refreshed) != 0;
        if (copies->is_refreshing)
            result = br_cuda.stream_wait_event(work->queue, copies->refreshed, 0);
    }
    bool has_copied = false;
    for (size_t i = 0; i < copies->count && result == 0; i++) {
        constant_copy *own = &copies->items[i];
        const br_constant *master = &work->constants[own->symbol];
        if (own->version == master->version)
            continue;
        result = br_cuda.copy_within(own->memory, master->memory, own->size, work->queue);
        own->version = result == 0 ? master->version : 0;
        has_copied = true;
    }
    if (result != 0 || !has_copied)
        return result;
    copies->is_refreshing = true;
    copies->queue = work->queue;
    return br_cuda.event_record(copies->refreshed, work->queue);
}

int br_gpu_function(void *compiled, int64_t shared_bytes, void **function) {
    gpu_code *code = compiled;
    *function = code->functions[0];
    if (shared_bytes <= code->shared_bytes_allowed)
        return 0;
    int result =
        br_cuda.function_set(*function, CUDA_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared_bytes);
    if (result == 0)
        code->shared_bytes_allowed = shared_bytes;
    return result;
}

static int launch_grid(gpu_code *code, const br_launch *work) {
    const br_dims *dims = work->dims;
    void *function;
    int result = br_gpu_function(code, dims->shared_bytes, &function);
    if (result == 0)
        result = refresh_constants(&code->constants, work);
    if (result != 0)
        return result;
    return br_cuda.launch(function, dims->blocks[0], dims->blocks[1], dims->blocks[2],
                          dims->threads[0], dims->threads[1], dims->threads[2],
                          (unsigned)dims->shared_bytes, work->queue, code->parameters, NULL);
}

/* Only the default queue keeps the table's uses in order by itself. */
static int fill_table(const br_cuda_gpu *state, gpu_code *code, void *queue) {
    int result = state->has_used_queues ? br_cuda.context_wait() : 0;
    if (result != 0)
        return result;
    result = br_cuda.copy_to_device(code->table, code->slots, code->slot_count * sizeof(uint64_t));
    return result == 0 && queue ? br_cuda.wait(NULL) : result;
}

static void note_uses(br_uploads *uploads, const gpu_code *code, const br_launch *work) {
    for (size_t i = 0; i < code->buffer_count; i++)
        br_note_use(uploads, work->buffers[i].memory, work->buffers[i].size);
    if (work->reachable_count > BR_NOTED_USES) {
        br_note_any_use(uploads);
        return;
    }
    for (size_t i = 0; i < work->reachable_count; i++)
        br_note_use(uploads, work->reachable[i].start, work->reachable[i].size);
}

static br_status launch(br_device *device, void *compiled, const br_launch *work) {
    gpu_code *code = compiled;
    for (size_t i = 0; i < code->buffer_count; i++)
        code->slots[i] = (uintptr_t)work->buffers[i].memory + (uint64_t)work->buffers[i].offset;
    memcpy(code->slots + code->buffer_count, work->scalars,
           (code->slot_count - code->buffer_count) * sizeof(uint64_t));
    BR_TRY(br_gpu_enter(device));
    br_cuda_gpu *state = device->state;
    state->has_used_queues |= work->queue != NULL;
    note_uses(&state->uploads, code, work);
    int result = code->table ? fill_table(state, code, work->queue) : 0;
    if (result == 0 && work->dims)
        result = launch_grid(code, work);
    else if (result == 0)
        result = br_cuda.launch(code->functions[work->entry], (unsigned)work->blocks, 1, 1,
                                (unsigned)code->threads[work->entry], 1, 1, 0, NULL,
                                code->parameters, NULL);
    return br_gpu_leave(result, "launch the kernel");
}

static int64_t resident_blocks(br_device *device, void *compiled) {
    gpu_code *code = compiled;
    if (code->resident_blocks == 0 && br_gpu_enter(device) == BR_OK)
        br_gpu_leave(
            br_cuda.active_blocks(&code->resident_blocks, code->functions[0], code->threads[0], 0),
            "ask how many blocks fit");
    return br_max(code->resident_blocks, 1) * device->target.processors;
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
    .compile = compile,
    .unload = unload,
    .launch = launch,
    .wait = wait_for_gpu,
    .resident_blocks = resident_blocks,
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
