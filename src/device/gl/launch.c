/* launch.c: one launch as as many dispatches as the driver's limits ask for.
 * A buffer that is larger than a storage block gets a window that slides along with the blocks, if
 * each of them keeps to a part of it. Otherwise it takes several storage blocks, its banks. */
#include "base/error.h"
#include "device/gl/gpu.h"

#include <inttypes.h>
#include <string.h>

enum { FLUSHED_BLOCKS = 1024 /* a launch this large is worth starting at once */ };

/* The part of an object that a buffer's windows may cover. */
typedef struct reach {
    unsigned name;
    uint64_t base;      /* the object's address; the rest count bytes from there */
    int64_t begin, end; /* equal if there is nothing */
    int64_t origin;
    int64_t first, per_block; /* the second is 0 unless the window slides */
} reach;

typedef struct launch {
    br_device *device;
    br_gl_gpu *gpu;
    br_gl_entry *entry;
    const br_gl_program *program;
    br_glsl_dispatch dispatch;
    int64_t step[3]; /* the most blocks of one dispatch */
    reach reaches[BR_GL_MOST_BLOCKS];
    br_glsl_window windows[BR_GL_MOST_BLOCKS];
    uint8_t banks[BR_GL_MOST_BLOCKS];
} launch;

static reach find_reach(const br_gl_gpu *gpu, const br_glsl_buffer *buffer, const br_launch *work) {
    const br_binding *binding = buffer->is_pointer ? NULL : &work->buffers[buffer->slot];
    uint64_t address = binding ? (uintptr_t)binding->memory : work->scalars[buffer->slot];
    int64_t offset;
    const br_gl_object *object = br_gl_object_at(gpu, address, &offset);
    if (!object)
        return (reach){0};
    reach found = {object->name, address - (uint64_t)offset, 0, object->size};
    if (!binding)
        return found;
    found.begin = offset - offset % gpu->features.alignment;
    found.end = br_min(br_round_up(offset + binding->size, 16), object->size);
    found.origin = offset + binding->offset;
    found.first = found.origin + binding->first;
    if (found.end - found.begin > gpu->features.bank_bytes)
        found.per_block = binding->per_block;
    return found;
}

static br_status refuse_banks(const launch *job, int largest, int64_t needed) {
    const reach *of = &job->reaches[largest];
    return BR_FAIL(BR_ERROR_LIMIT,
                   "it needs %" PRId64 " storage blocks of %" PRId64 " bytes at once, but %s has "
                   "%d; the largest of its streams is '%s', with %" PRId64 " bytes",
                   needed, job->gpu->features.bank_bytes, job->device->name,
                   br_gl_blocks_for_buffers(job->gpu, job->entry->shader),
                   job->entry->shader->buffers[largest].name, of->end - of->begin);
}

/* A sliding window starts at an aligned offset, up to `slack` bytes before its first block's. */
static br_status plan_windows(launch *job, const br_launch *work) {
    const br_glsl_shader *shader = job->entry->shader;
    int64_t bank = job->gpu->features.bank_bytes, slack = job->gpu->features.alignment;
    for (int i = 0; i < shader->buffer_count; i++) {
        job->reaches[i] = find_reach(job->gpu, &shader->buffers[i], work);
        int64_t per_block = job->reaches[i].per_block;
        if (per_block > 0)
            job->step[0] = br_min(job->step[0], br_max((bank - slack) / per_block, 1));
    }
    int64_t needed = 0, most = 0;
    int largest = 0;
    for (int i = 0; i < shader->buffer_count; i++) {
        const reach *of = &job->reaches[i];
        int64_t bytes = of->end - of->begin;
        if (of->per_block > 0)
            bytes = br_min(bytes, job->step[0] * of->per_block + slack);
        int64_t banks = br_max(br_ceil_div(bytes, bank), 1);
        job->banks[i] = (uint8_t)banks;
        needed += banks;
        largest = banks > most ? i : largest;
        most = br_max(most, banks);
    }
    return needed > br_gl_blocks_for_buffers(job->gpu, shader) ? refuse_banks(job, largest, needed)
                                                               : BR_OK;
}

/* Binds a buffer's window for `count` blocks, from the binding point `point` on. */
static void bind_window(launch *job, int buffer, int64_t count, unsigned point) {
    const br_gl_features *features = &job->gpu->features;
    const reach *of = &job->reaches[buffer];
    int64_t begin = of->begin, end = of->end;
    if (of->per_block > 0) {
        int64_t from = of->first + job->dispatch.first_block[0] * of->per_block;
        begin = br_min(br_max(from, begin), end - 16) / features->alignment * features->alignment;
        end = br_min(br_round_up(br_max(from + count * of->per_block, begin + 16), 16), end);
    }
    job->windows[buffer] =
        (br_glsl_window){of->base + (uint64_t)begin, end - begin, of->base + (uint64_t)of->origin};
    for (int bank = 0; bank < job->banks[buffer]; bank++, begin += features->bank_bytes) {
        if (begin < end)
            br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, point + bank, of->name, begin,
                             br_min(end - begin, features->bank_bytes));
        else
            br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, point + bank, job->gpu->nothing, 0, 16);
    }
}

static br_status pass_words(const launch *job, unsigned point) {
    br_gl_gpu *gpu = job->gpu;
    const br_glsl_shader *shader = job->entry->shader;
    br_glsl_words(shader, &job->dispatch, job->entry->words);
    if (!br_glsl_words_in_storage(shader)) {
        br_gl.set_uniforms(job->program->words_location, shader->word_count / 4, job->entry->words);
        return BR_OK;
    }
    int64_t size = shader->word_count * (int64_t)sizeof(uint32_t);
    if (gpu->word_bytes < size) {
        br_gl.delete_buffers(1, &gpu->words);
        gpu->word_bytes = 0;
        BR_TRY(br_gl_create_buffer(gpu, size, &gpu->words));
        gpu->word_bytes = size;
    }
    br_gl_write(gpu, gpu->words, 0, size, job->entry->words);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, point, gpu->words, 0, size);
    return BR_OK;
}

/* Runs as many blocks as it can from dispatch.first_block on. */
static br_status dispatch(launch *job) {
    unsigned counts[3], point = 0;
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = (unsigned)br_min(
            job->dispatch.blocks[axis] - job->dispatch.first_block[axis], job->step[axis]);
    for (int i = 0; i < job->entry->shader->buffer_count; point += job->banks[i++])
        bind_window(job, i, counts[0], point);
    BR_TRY(pass_words(job, point));
    br_gl.dispatch(counts[0], counts[1], counts[2]);
    return BR_OK;
}

/* Moves first_block on, and says whether any block is left. */
static bool advance(launch *job) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t next = job->dispatch.first_block[axis] + job->step[axis];
        job->dispatch.first_block[axis] = next < job->dispatch.blocks[axis] ? (uint32_t)next : 0;
        if (job->dispatch.first_block[axis] > 0)
            return true;
    }
    return false;
}

static br_status check_faults(const launch *job) {
    uint32_t counts[BR_GLSL_FAULT_COUNT] = {0};
    BR_TRY(br_gl_read(job->gpu, job->gpu->faults, 0, sizeof counts, counts));
    if (!counts[BR_GLSL_LOOP_ENDED_EARLY] && !counts[BR_GLSL_STRAY_POINTER])
        return BR_OK;
    br_gl_clear(job->gpu, job->gpu->faults, 0, sizeof counts);
    if (counts[BR_GLSL_LOOP_ENDED_EARLY])
        return BR_FAIL(BR_ERROR_LIMIT,
                       "%s ended a loop early: llvmpipe allows a thread %d loop iterations in all; "
                       "use the cpu device, or a GPU",
                       job->device->name, BR_GL_LOOP_LIMIT);
    return BR_FAIL(BR_ERROR_DEVICE,
                   "it used a pointer to memory outside its arguments and variables, which %s "
                   "cannot reach",
                   job->device->name);
}

static br_status launch_task(void *data) {
    launch *job = data;
    br_gl.use(job->program->name);
    br_status status;
    do
        status = dispatch(job);
    while (status == BR_OK && advance(job));
    br_gl.barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT |
                  GL_ATOMIC_COUNTER_BARRIER_BIT);
    BR_TRY(status);
    if (job->dispatch.blocks[0] >= FLUSHED_BLOCKS || job->dispatch.blocks[1] > 1)
        br_gl.flush();
    BR_TRY(br_gl_status("launch the kernel"));
    bool may_fault = job->program->variant.guards_loops || job->entry->shader->may_stray;
    return may_fault ? check_faults(job) : BR_OK;
}

br_status br_gl_launch(br_device *device, void *code, const br_launch *work) {
    launch job = {device, device->state, ((br_gl_code *)code)->entries[work->entry]};
    job.dispatch = (br_glsl_dispatch){
        .blocks = {(uint32_t)work->blocks, 1, 1}, .windows = job.windows, .scalars = work->scalars};
    if (work->dims)
        memcpy(job.dispatch.blocks, work->dims->blocks, sizeof job.dispatch.blocks);
    for (int axis = 0; axis < 3; axis++)
        job.step[axis] = job.gpu->features.most_groups[axis];
    BR_TRY(plan_windows(&job, work));
    BR_TRY(br_gl_program_for(device, code, work->entry, job.banks, work->dims, &job.program));
    return br_gl_thread_run(job.gpu->thread, launch_task, &job);
}
