#include "device/cpu/compiler.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "device/cache.h"
#include "device/cpu/features.h"
#include "device/precompiled.h"
#include "emit/emit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char common_flags[] =
    "-shared -fPIC -nostdlib -pipe -w -s -fwrapv -fno-strict-aliasing "
    "-fno-math-errno -fno-trapping-math -fno-stack-protector";

/* Past this, -O2 takes many times longer than it could save. */
enum { HUGE_SOURCE = 200 << 10 };

typedef struct build {
    br_device *device;
    br_bytes key;
    br_command command;
    br_bytes source, image;
    void *library;
} build;

static br_status compile_in(br_arena *arena, const char *folder, void *data) {
    build *job = data;
    const char *compiler = job->command.words.items[0];
    const char *output = br_format(arena, "%s/kernel.so", folder);
    br_command_add_words(&job->command, "-x c - -x none -lm -o");
    br_command_add(&job->command, output);
    br_process_result result;
    BR_TRY(br_command_run(&job->command, job->source, &result));
    if (result.exit_status != 0)
        return BR_FAIL(BR_ERROR_COMPILER, "the C compiler '%s' failed with status %d%s%.4000s",
                       compiler, result.exit_status, result.errors.size ? ":\n" : "",
                       result.errors.data);
    br_status status = br_read_file(arena, output, BR_CACHE_MAX_BYTES, &job->image);
    if (status == BR_OK || status == BR_ERROR_MEMORY)
        return status;
    return BR_FAIL(BR_ERROR_COMPILER, "the C compiler '%s' made no library%s%.4000s", compiler,
                   result.errors.size ? ":\n" : "", result.errors.data);
}

/* Loads the very bytes that were checked, and works where folders are mounted noexec. */
static void *load_from_memory(br_bytes image) {
    char self[32] = "";
    int fd = memfd_create("brook-kernel", MFD_CLOEXEC);
    struct stat status;
    void *library = NULL;
    if (fd >= 0 && br_write_all(fd, image.data, image.size) && fstat(fd, &status) == 0 &&
        readlink("/proc/self", self, sizeof self - 1) > 0) {
        /* dlopen takes a path that it has seen for the same library, and descriptors are reused.
         * So the path spells the file's inode, in steps that lead nowhere. */
        char path[256];
        int length = snprintf(path, sizeof path, "/proc/%s/fd", self);
        for (ino_t bits = status.st_ino; bits; bits >>= 1)
            length += snprintf(path + length, 3, bits & 1 ? "/." : "//");
        snprintf(path + length, sizeof path - (size_t)length, "/%d", fd);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    if (fd >= 0)
        close(fd);
    return library;
}

static br_status load_from_file(br_arena *arena, const char *folder, void *data) {
    build *job = data;
    const char *path = br_format(arena, "%s/kernel.so", folder);
    BR_TRY(br_write_file(path, job->image.data, job->image.size));
    job->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return job->library
               ? BR_OK
               : BR_FAIL(BR_ERROR_COMPILER, "cannot load the compiled kernel: %s", dlerror());
}

static br_status load(br_arena *arena, build *job) {
    job->library = load_from_memory(job->image);
    return job->library ? BR_OK : br_with_temp_dir(arena, load_from_file, job);
}

/* A program's size and time stand for its version, which would cost a process to ask for. */
static br_bytes cache_key(br_arena *arena, const build *job) {
    br_text key = {.arena = arena};
    for (size_t i = 0; i < job->command.words.count; i++) {
        const char *word = job->command.words.items[i];
        struct stat status;
        br_text_printf(&key, "%s\n", word);
        if (word[0] != '-' && stat(word, &status) == 0)
            br_text_printf(&key, "%lld %lld.%ld\n", (long long)status.st_size,
                           (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    br_text_append(&key, job->source.data, job->source.size);
    return (br_bytes){key.data, key.length};
}

/* An entry from a machine with a newer glibc may not load here, and is then made again. */
static bool load_cached(br_arena *arena, build *job) {
    return br_cache_load(arena, job->device->settings->cache_dir, job->key, &job->image) &&
           load(arena, job) == BR_OK;
}

static br_status compile_anew(br_arena *arena, void *data) {
    build *job = data;
    BR_TRY(br_with_temp_dir(arena, compile_in, job));
    job->device->compiles++;
    br_cache_store(arena, job->device->settings->cache_dir, job->key, job->image);
    return load(arena, job);
}

static br_status load_or_compile(br_arena *arena, void *job) {
    return load_cached(arena, job) ? BR_OK : compile_anew(arena, job);
}

/* The ranks on a machine all miss the same entry at the same moment, and one compile will do. */
static br_status compile_in_turn(br_arena *arena, void *data) {
    build *job = data;
    int lock = br_cache_lock_entry(arena, job->device->settings->cache_dir, job->key);
    br_status status = br_arena_run(arena, load_or_compile, job);
    br_cache_unlock(lock);
    return status;
}

static br_status prepare(br_arena *arena, const br_settings *settings, const br_target *target,
                         br_generated generated, build *job) {
    job->source = generated.source;
    BR_TRY(br_compiler_command(arena, settings->compiler, &job->command));
    br_command_add(&job->command, job->source.size > HUGE_SOURCE ? "-O1" : "-O2");
    br_command_add_words(&job->command, common_flags);
    br_command_add_words(&job->command, generated.math_flags);
    br_command_add_words(&job->command, br_cpu_flags(target));
    job->key = cache_key(arena, job);
    return BR_OK;
}

br_generated br_cpu_generate(br_arena *arena, const br_target *target, const ir_program *program,
                             int64_t *scratch_bytes) {
    br_text source = {.arena = arena};
    *scratch_bytes = br_emit_cpu(&source, target, &program, 1);
    return (br_generated){{source.data, source.length},
                          program->fast_math ? "-ffp-contract=fast -freciprocal-math"
                                             : "-ffp-contract=off"};
}

br_generated br_cpu_generate_for_key(br_arena *arena, br_target target, const ir_program *program,
                                     int64_t *scratch_bytes) {
    target.has_vector_math = NULL;
    return br_cpu_generate(arena, &target, program, scratch_bytes);
}

static br_status load_precompiled(br_arena *arena, br_generated generated, build *job) {
    BR_TRY(br_precompiled_find(job->device, arena, generated, &job->image));
    br_status status = load(arena, job);
    if (status != BR_ERROR_COMPILER)
        return status;
    return BR_FAIL(status,
                   "%s; compile it ahead for %s on a system whose C library is no newer than this "
                   "one's, or install a C compiler",
                   br_error_message(), job->device->target_name);
}

br_status br_cpu_build(br_device *device, br_arena *arena, const ir_program *program,
                       int64_t *scratch_bytes, void **library) {
    build job = {.device = device};
    if (*device->missing) {
        BR_TRY(load_precompiled(
            arena, br_cpu_generate_for_key(arena, device->target, program, scratch_bytes), &job));
    } else {
        BR_TRY(prepare(arena, device->settings, &device->target,
                       br_cpu_generate(arena, &device->target, program, scratch_bytes), &job));
        if (!load_cached(arena, &job))
            BR_TRY(
                (device->settings->share.ranks > 1 ? compile_in_turn : compile_anew)(arena, &job));
    }
    *library = job.library;
    return BR_OK;
}

br_status br_cpu_compile_ahead(br_arena *arena, const br_settings *settings,
                               const br_target *target, br_generated generated, br_bytes *image) {
    build job = {0};
    BR_TRY(prepare(arena, settings, target, generated, &job));
    if (!br_cache_load(arena, settings->cache_dir, job.key, &job.image)) {
        BR_TRY(br_with_temp_dir(arena, compile_in, &job));
        br_cache_store(arena, settings->cache_dir, job.key, job.image);
    }
    *image = job.image;
    return BR_OK;
}
