/* code.c: compiling, loading and launching code on the `cuda` device. */
#include "base/error.h"
#include "device/cuda/api.h"
#include "device/cuda/driver.h"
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

void br_gpu_unload(br_device *device, void *compiled) {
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

br_status br_gpu_compile(br_device *device, br_arena *arena, const ir_program *program,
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
        br_gpu_unload(device, code);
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

br_status br_gpu_launch(br_device *device, void *compiled, const br_launch *work) {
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

int64_t br_gpu_resident_blocks(br_device *device, void *compiled) {
    gpu_code *code = compiled;
    if (code->resident_blocks == 0 && br_gpu_enter(device) == BR_OK)
        br_gpu_leave(
            br_cuda.active_blocks(&code->resident_blocks, code->functions[0], code->threads[0], 0),
            "ask how many blocks fit");
    return br_max(code->resident_blocks, 1) * device->target.processors;
}
