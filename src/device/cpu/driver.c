/* driver.c: the `cpu` device. A launch is a call of compiled SIMD code for each block, spread
 * over a pool of threads, and is finished when it returns. */
#include "base/error.h"
#include "base/float_mode.h"
#include "base/library.h"
#include "base/process.h"
#include "base/threads.h"
#include "device/cpu/blas.h"
#include "device/cpu/compiler.h"
#include "device/cpu/faults.h"
#include "device/cpu/features.h"
#include "device/cpu/sort.h"
#include "device/host_memory.h"
#include "device/precompiled.h"
#include "emit/emit.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_PIECE = 1 << 20 };

typedef struct cpu {
    br_threads *threads;
    char *scratch; /* for arrays too large for a thread's stack; an equal part for each thread */
    int64_t scratch_bytes;
} cpu;

typedef struct cpu_code {
    void *library;
    br_cpu_entry *entries[IR_MAX_ENTRIES];
    int64_t scratch_bytes;
    size_t buffer_count;
    uintptr_t buffers[];
} cpu_code;

static br_status find_compiler(br_arena *arena, void *device) {
    return br_compiler_command(arena, ((br_device *)device)->settings->compiler, &(br_command){0});
}

static br_status open_cpu(br_device *device, int index) {
    (void)index;
    const br_settings *settings = device->settings;
    br_status found = br_with_arena(find_compiler, device);
    if (found == BR_ERROR_MEMORY)
        return found;
    br_note_compiler(device, found);
    cpu *state = calloc(1, sizeof *state);
    if (!state || !(state->threads = br_threads_create(settings->threads))) {
        free(state);
        return BR_FAIL_MEMORY();
    }
    device->state = state;
    br_cpu_choose_target(device);
    device->shares_host_memory = true;
    snprintf(device->name, sizeof device->name, "cpu");
    return BR_OK;
}

static void release_scratch(br_device *device) {
    cpu *state = device->state;
    br_host_release(device, state->scratch, state->scratch_bytes);
    state->scratch = NULL;
    state->scratch_bytes = 0;
}

static void close_cpu(br_device *device) {
    cpu *state = device->state;
    br_threads_destroy(state->threads);
    release_scratch(device);
    free(state);
}

static void forked(br_device *device) {
    br_threads_forget(((cpu *)device->state)->threads);
}

static void describe(br_device *device, br_arena *arena, br_properties *properties) {
    const br_target *target = &device->target;
    br_command compiler;
    bool has_compiler = !*device->missing &&
                        br_compiler_command(arena, device->settings->compiler, &compiler) == BR_OK;
    bool has_libmvec = target->has_vector_math && target->has_vector_math("_ZGVbN4v_sinf");
    br_add_text(arena, properties, "model", br_cpu_model(arena));
    br_add_text(arena, properties, "simd", br_simd_name(target->simd));
    br_add_number(arena, properties, "threads", device->settings->threads);
    br_add_number(arena, properties, "memory_bytes",
                  sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    br_add_number(arena, properties, "cache_bytes", target->cache_bytes);
    br_add_text(arena, properties, "compiler", has_compiler ? compiler.words.items[0] : "none");
    br_add_text(arena, properties, "math",
                has_libmvec ? "libmvec" : "libm, a lane at a time, for want of libmvec");
    br_precompiled_describe(device, arena, properties);
}

/* Large copies are spread too: one thread reaches a fraction of the memory's bandwidth. */
typedef struct transfer {
    char *to;
    const char *from; /* NULL for zeros */
    int64_t size;
} transfer;

static void transfer_pieces(void *data, int64_t first, int64_t end, int worker) {
    (void)worker;
    const transfer *job = data;
    int64_t start = first * COPY_PIECE;
    size_t size = (size_t)(br_min(end * COPY_PIECE, job->size) - start);
    if (job->from)
        memcpy(job->to + start, job->from + start, size);
    else
        memset(job->to + start, 0, size);
}

static br_status copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size) {
    (void)direction;
    br_threads_run(((cpu *)device->state)->threads, br_ceil_div(size, COPY_PIECE), 1,
                   transfer_pieces, &(transfer){to, from, size});
    return BR_OK;
}

static br_status zero(br_device *device, void *memory, int64_t size) {
    return copy(device, BR_WITHIN_DEVICE, memory, NULL, size);
}

static void unload(br_device *device, void *compiled) {
    (void)device;
    dlclose(((cpu_code *)compiled)->library);
    free(compiled);
}

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **compiled) {
    int64_t scratch_bytes;
    void *library;
    BR_TRY(br_cpu_build(device, arena, program, &scratch_bytes, &library));
    cpu_code *code = calloc(1, sizeof *code + program->buffers.count * sizeof(uintptr_t));
    if (!code) {
        dlclose(library);
        return BR_FAIL_MEMORY();
    }
    code->library = library;
    code->scratch_bytes = scratch_bytes;
    code->buffer_count = program->buffers.count;
    for (int i = 0; i < program->entry_count; i++) {
        const char *name = program->entries[i].name;
        if (br_bind_symbols(library, &(br_symbol){name, &code->entries[i]}, 1)) {
            unload(device, code);
            return BR_FAIL(BR_ERROR_COMPILER, "the C compiler's output lacks the function '%s'",
                           name);
        }
    }
    *compiled = code;
    return BR_OK;
}

typedef struct running {
    const cpu_code *code;
    const br_launch *work;
    char *scratch;
    atomic_bool has_faulted;
    void *bad_address;
} running;

static void run_blocks(void *data, int64_t first, int64_t end, int worker) {
    const running *job = data;
    char *scratch = job->scratch ? job->scratch + worker * job->code->scratch_bytes : NULL;
    for (int64_t block = first; block < end; block++)
        job->code->entries[job->work->entry](job->code->buffers, job->work->scalars, (int)block,
                                             scratch);
#if defined(__x86_64__)
    __builtin_ia32_sfence(); /* stores that bypass the cache are not ordered otherwise */
#endif
}

typedef struct escape {
    sigjmp_buf place;
    running *job;
} escape;

static _Thread_local escape *way_out;

void br_cpu_abandon_kernel(void *address) {
    if (!way_out)
        return;
    if (!atomic_exchange(&way_out->job->has_faulted, true))
        way_out->job->bad_address = address;
    siglongjmp(way_out->place, 1);
}

/* Workers start with all signals blocked, and a fault that is blocked kills the process. */
static void admit_faults(void) {
    static _Thread_local bool is_done;
    if (is_done)
        return;
    is_done = true;
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static void run_grid_blocks(void *data, int64_t first, int64_t end, int worker) {
    escape here;
    here.job = data;
    if (worker > 0)
        admit_faults();
    if (sigsetjmp(here.place, 0) == 0 && !here.job->has_faulted) {
        way_out = &here;
        run_blocks(data, first, end, worker);
    }
    way_out = NULL;
}

static br_status launch(br_device *device, void *compiled, const br_launch *work) {
    cpu *state = device->state;
    cpu_code *code = compiled;
    int64_t scratch_bytes = code->scratch_bytes * device->settings->threads;
    if (scratch_bytes > state->scratch_bytes) {
        void *scratch;
        release_scratch(device);
        BR_TRY(br_host_allocate(device, scratch_bytes, &scratch));
        state->scratch = scratch;
        state->scratch_bytes = scratch_bytes;
    }
    for (size_t i = 0; i < code->buffer_count; i++)
        code->buffers[i] = (uintptr_t)work->buffers[i].memory + (uintptr_t)work->buffers[i].offset;
    running job = {code, work, state->scratch};
    br_float_mode hosts = br_enter_ieee_mode();
    if (work->in_order)
        br_threads_run_in_order(state->threads, work->blocks, run_blocks, &job);
    else
        br_threads_run(state->threads, work->blocks, work->grain,
                       work->dims ? run_grid_blocks : run_blocks, &job);
    br_leave_ieee_mode(&hosts);
    if (job.has_faulted)
        return BR_FAIL(BR_ERROR_DEVICE,
                       "illegal memory access at 0x%" PRIxPTR "; BROOK_DEVICE=check finds the line",
                       (uintptr_t)job.bad_address);
    return BR_OK;
}

static br_status sort(br_device *device, const br_sort_job *job) {
    return br_cpu_sort(device, ((cpu *)device->state)->threads, job);
}

static br_status multiply(br_device *device, const br_product_job *job) {
    br_blas_multiply(((cpu *)device->state)->threads, job);
    return BR_OK;
}

const br_driver br_cpu_driver = {
    .name = "cpu",
    .open = open_cpu,
    .close = close_cpu,
    .describe = describe,
    .allocate = br_host_allocate,
    .release = br_host_release,
    .zero = zero,
    .copy = copy,
    .compile = compile,
    .unload = unload,
    .launch = launch,
    .sort = sort,
    .product_library = br_blas_library,
    .multiply = multiply,
    .forked = forked,
};
