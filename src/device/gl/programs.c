/* programs.c: a compiled program's shaders, and the variants of each that launches have needed. */
#include "base/clock.h"
#include "base/error.h"
#include "device/gl/gpu.h"
#include "device/trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIANTS = 64 };

static br_status delete_task(void *data) {
    br_gl.use(0);
    for (const br_gl_program *program = data; program; program = program->next)
        br_gl.delete_program(program->name);
    return BR_OK;
}

static void release_programs(const br_device *device, br_gl_program *program) {
    if (program && br_gl_stage == BR_GL_USABLE)
        br_gl_thread_run(((const br_gl_gpu *)device->state)->thread, delete_task, program);
    for (br_gl_program *next; program; program = next) {
        next = program->next;
        free(program);
    }
}

static br_status check_block(const br_device *device, const br_glsl_shader *shader,
                             const br_glsl_variant *variant) {
    const br_gl_features *features = &((const br_gl_gpu *)device->state)->features;
    int64_t threads = 1, shared_bytes = shader->shared_bytes + variant->shared_bytes;
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = variant->threads[axis];
        if (shader->threads > 0)
            extent = axis == 0 ? shader->threads : 1;
        if (extent > features->most_extent[axis])
            return BR_FAIL(BR_ERROR_LIMIT,
                           "a block has %" PRId64 " threads in %c, but %s allows %d", extent,
                           'x' + axis, device->name, features->most_extent[axis]);
        threads *= extent;
    }
    if (threads > features->most_threads)
        return BR_FAIL(BR_ERROR_LIMIT, "a block has %" PRId64 " threads, but %s allows %d", threads,
                       device->name, features->most_threads);
    if (shared_bytes > features->shared_bytes)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "a block needs %" PRId64 " bytes of shared memory, but %s has %" PRId64,
                       shared_bytes, device->name, features->shared_bytes);
    return BR_OK;
}

typedef struct request {
    br_device *device;
    const br_glsl_shader *shader;
    br_gl_program *program;
} request;

static br_status build(br_arena *arena, void *data) {
    const request *job = data;
    br_text source = {.arena = arena};
    BR_TRY(check_block(job->device, job->shader, &job->program->variant));
    br_glsl_source(&source, job->shader, &job->program->variant);
    return br_gl_build(job->device, arena, br_text_string(&source), job->program);
}

static br_status create_program(br_device *device, const br_glsl_shader *shader,
                                const br_gl_program *wanted, br_gl_program **made) {
    const br_gl_features *features = &((const br_gl_gpu *)device->state)->features;
    br_gl_program *program = malloc(sizeof *program);
    if (!program)
        return BR_FAIL_MEMORY();
    *program = *wanted;
    program->variant.banks = program->banks;
    program->variant.bank_shift = __builtin_ctzll((uint64_t)features->bank_bytes);
    program->variant.most_blocks = features->storage_blocks;
    program->variant.guards_loops = features->ends_long_loops && shader->has_loop;
    program->variant.has_fma = features->has_fma;
    br_status status = br_with_arena(build, &(request){device, shader, program});
    if (status == BR_OK)
        *made = program;
    else
        free(program);
    return status;
}

static bool is_same_variant(const br_gl_program *a, const br_gl_program *b) {
    return memcmp(a->banks, b->banks, sizeof a->banks) == 0 &&
           memcmp(a->variant.threads, b->variant.threads, sizeof a->variant.threads) == 0 &&
           a->variant.shared_bytes == b->variant.shared_bytes;
}

/* Takes the variant out of the list. If there is none, makes room for one. */
static br_gl_program *take_program(const br_device *device, br_gl_program **link,
                                   const br_gl_program *wanted) {
    for (int seen = 1; *link; link = &(*link)->next, seen++) {
        br_gl_program *program = *link;
        if (is_same_variant(program, wanted)) {
            *link = program->next;
            return program;
        }
        if (seen == MOST_VARIANTS) {
            *link = NULL;
            release_programs(device, program);
            break;
        }
    }
    return NULL;
}

br_status br_gl_program_for(br_device *device, br_gl_code *code, int entry, const uint8_t *banks,
                            const br_dims *dims, const br_gl_program **program) {
    const br_glsl_shader *shader = code->entries[entry]->shader;
    br_gl_program **list = &code->entries[entry]->programs;
    br_gl_program wanted = {0};
    memcpy(wanted.banks, banks, (size_t)shader->buffer_count);
    if (dims) {
        memcpy(wanted.variant.threads, dims->threads, sizeof dims->threads);
        wanted.variant.shared_bytes = shader->has_dynamic_shared ? dims->shared_bytes : 0;
    }
    br_gl_program *found = take_program(device, list, &wanted);
    if (!found) {
        int64_t start = br_clock_nanoseconds();
        BR_TRY(create_program(device, shader, &wanted, &found));
        br_trace_compile(device, "shader", start, found->was_cached);
    }
    if (!found->was_cached && !code->is_counted) {
        code->is_counted = true;
        device->compiles++;
    }
    found->next = *list;
    *program = *list = found;
    return BR_OK;
}

static br_status check_needs(const br_device *device, const br_glsl_shader *shader) {
    const br_gl_gpu *gpu = device->state;
    if (shader->needs_int64 && !gpu->features.has_int64)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "it needs 64-bit integers, but %s lacks GL_ARB_gpu_shader_int64",
                       device->name);
    if (shader->buffer_count > br_gl_blocks_for_buffers(gpu, shader))
        return BR_FAIL(BR_ERROR_LIMIT, "it needs %d storage blocks for its streams, but %s has %d",
                       shader->buffer_count, device->name, br_gl_blocks_for_buffers(gpu, shader));
    return BR_OK;
}

typedef struct compilation {
    br_device *device;
    const ir_program *program;
    br_gl_code *code;
} compilation;

static br_status add_entry(br_arena *arena, const compilation *job, int index) {
    br_glsl_shader *shader;
    BR_TRY(br_glsl_print(arena, job->program, index, &shader));
    br_gl_entry *entry = calloc(1, sizeof *entry + (size_t)shader->word_count * sizeof(uint32_t));
    if (!entry) {
        free(shader);
        return BR_FAIL_MEMORY();
    }
    entry->shader = shader;
    job->code->entries[index] = entry;
    return check_needs(job->device, shader);
}

/* The usual variant of a schedule's first entry is built now, while the planner is timing it. */
static br_status compile(br_arena *arena, void *data) {
    const compilation *job = data;
    for (int i = 0; i < job->program->entry_count; i++)
        BR_TRY(add_entry(arena, job, i));
    if (job->program->block_kernel || !job->code->entries[0])
        return BR_OK;
    uint8_t banks[BR_GL_MOST_BLOCKS];
    const br_gl_program *usual;
    memset(banks, 1, sizeof banks);
    return br_gl_program_for(job->device, job->code, 0, banks, NULL, &usual);
}

br_status br_gl_compile(br_device *device, br_arena *arena, const ir_program *program,
                        void **code) {
    compilation job = {device, program, calloc(1, sizeof(br_gl_code))};
    if (!job.code)
        return BR_FAIL_MEMORY();
    br_status status = br_arena_run(arena, compile, &job);
    if (status == BR_OK)
        *code = job.code;
    else
        br_gl_unload(device, job.code);
    return status;
}

void br_gl_unload(br_device *device, void *code) {
    br_gl_entry **entries = ((br_gl_code *)code)->entries;
    for (int i = 0; i < IR_MAX_ENTRIES && entries[i]; i++) {
        release_programs(device, entries[i]->programs);
        free(entries[i]->shader);
        free(entries[i]);
    }
    free(code);
}
