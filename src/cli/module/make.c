/* make.c: compiles what a rehearsal has found, on all CPUs, and puts the file together. */
#include "cli/module/module.h"

#include "base/threads.h"
#include "device/cpu/compiler.h"
#include "device/nvrtc.h"
#include "plan/stored_module.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct batch {
    const br_ahead *ahead;
    const br_ahead_target *target;
    br_ahead_programs programs;
    struct task *tasks;
    atomic_size_t finished;
    atomic_bool has_failed;
    bool shows_progress;
} batch;

typedef struct task {
    batch *all;
    br_generated generated;
    br_status status;
    char *result; /* the image, or the failure's message; from malloc */
    size_t size;
} task;

static br_status compile(br_arena *arena, void *data) {
    task *t = data;
    const br_settings *settings = &t->all->ahead->settings;
    const br_ahead_target *target = t->all->target;
    br_bytes image;
    BR_TRY(target->architecture
               ? br_nvrtc_compile(arena, t->generated, target->architecture, settings->cache_dir,
                                  &(int64_t){0}, &image)
               : br_cpu_compile_ahead(arena, settings, &target->target, t->generated, &image));
    if (!(t->result = malloc(image.size + 1)))
        return BR_FAIL_MEMORY();
    memcpy(t->result, image.data, t->size = image.size);
    return BR_OK;
}

static void run_tasks(void *data, int64_t first, int64_t end, int worker) {
    (void)worker;
    batch *b = data;
    for (task *t = b->tasks + first; t < b->tasks + end && !b->has_failed; t++) {
        if ((t->status = br_with_arena(compile, t)) != BR_OK) {
            t->result = strdup(br_error_message());
            b->has_failed = true;
        }
        if (b->shows_progress)
            fprintf(stderr, "\rcompiling for %s: %zu of %zu", b->target->name, ++b->finished,
                    b->programs.count);
    }
}

static br_status collect(const batch *b, br_text *pack) {
    br_pack_begin(pack, b->target->name);
    for (size_t i = 0; i < b->programs.count; i++) {
        const task *t = &b->tasks[i];
        if (t->status != BR_OK)
            return BR_FAIL(t->status, "cannot compile for %s: %s", b->target->name,
                           t->result ? t->result : "out of host memory");
        if (!b->has_failed)
            br_pack_add(pack, &b->programs.items[i].key, (br_bytes){t->result, t->size});
    }
    return BR_OK;
}

static br_status make_pack(br_arena *arena, batch *b, br_module *module, br_bytes *made) {
    br_status status = br_rehearse(arena, b->ahead, b->target, module, &b->programs);
    if (status != BR_OK)
        return BR_FAIL(status, "cannot compile for %s: %s", b->target->name, br_error_message());
    b->tasks = BR_NEW(arena, task, b->programs.count);
    for (size_t i = 0; i < b->programs.count; i++)
        b->tasks[i] = (task){b, b->programs.items[i].generated};
    br_threads *threads = br_threads_create(b->ahead->settings.threads);
    if (!threads)
        return BR_FAIL_MEMORY();
    br_threads_run(threads, (int64_t)b->programs.count, 1, run_tasks, b);
    br_threads_destroy(threads);
    if (b->shows_progress)
        fputs("\r\033[K", stderr);
    br_text pack = {.arena = arena};
    status = collect(b, &pack);
    for (size_t i = 0; i < b->programs.count; i++)
        free(b->tasks[i].result);
    *made = (br_bytes){pack.data, pack.length};
    return status;
}

br_status br_make_module(br_arena *arena, const br_ahead *ahead, br_translation *translation,
                         bool fast_math, br_bytes *file) {
    br_unit *unit = &translation->device->unit;
    br_module_source source = {unit->is_cuda ? "cuda" : br_dialect_name(unit), fast_math,
                               br_unit_source(unit)};
    br_ahead wanted = *ahead;
    if (unit->is_cuda) /* it has no streams */
        wanted.operations = 0;
    br_bytes *packs = BR_NEW(arena, br_bytes, ahead->targets.count);
    br_module *module;
    BR_TRY(br_module_from_source(&source, &module));
    br_status status = BR_OK;
    for (size_t i = 0; i < ahead->targets.count && status == BR_OK; i++) {
        batch b = {&wanted, &ahead->targets.items[i], .shows_progress = isatty(STDERR_FILENO)};
        status = make_pack(arena, &b, module, &packs[i]);
    }
    br_module_drop(module);
    BR_TRY(status);
    *file = br_module_file_write(arena, &source, packs, ahead->targets.count);
    if (file->size > BR_MAX_MODULE_BYTES)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "the module would be larger than the limit of %d bytes; "
                       "name fewer targets or operations",
                       BR_MAX_MODULE_BYTES);
    return BR_OK;
}
