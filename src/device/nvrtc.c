#include "device/nvrtc.h"

#include "base/error.h"
#include "base/library.h"
#include "base/text.h"
#include "device/cache.h"
#include "emit/emit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* As nvrtc.h declares them; every result is an nvrtcResult, where 0 is success. */
static struct {
    int (*version)(int *major, int *minor);
    const char *(*error_string)(int result);
    int (*create)(void **program, const char *source, const char *name, int headers,
                  const char *const *contents, const char *const *names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    int (*cubin_size)(void *program, size_t *size);
    int (*cubin)(void *program, char *cubin);
    int (*destroy)(void **program);
} nvrtc;

static const br_symbol symbols[] = {
    {"nvrtcVersion", &nvrtc.version},
    {"nvrtcGetErrorString", &nvrtc.error_string},
    {"nvrtcCreateProgram", &nvrtc.create},
    {"nvrtcCompileProgram", &nvrtc.compile},
    {"nvrtcGetProgramLogSize", &nvrtc.log_size},
    {"nvrtcGetProgramLog", &nvrtc.log},
    {"nvrtcGetCUBINSize", &nvrtc.cubin_size},
    {"nvrtcGetCUBIN", &nvrtc.cubin},
    {"nvrtcDestroyProgram", &nvrtc.destroy},
};

enum { NEWEST_KNOWN_MAJOR = 13, OLDEST_MAJOR = 11, FIRST_WITH_MINIMAL = 12040 };

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static atomic_int preferred_major;
static int loaded_version;

bool br_open_toolkit_library(const char *file, bool (*accept)(void *library)) {
    const char *roots[] = {"", secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                           "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; i < BR_COUNTOF(roots); i++) {
        char path[PATH_MAX];
        if (!roots[i] || snprintf(path, sizeof path, "%s%s%s", roots[i], *roots[i] ? "/lib64/" : "",
                                  file) >= PATH_MAX)
            continue;
        void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
        if (library && accept(library))
            return true;
    }
    return false;
}

static bool bind(void *library) {
    int major = 0, minor = 0;
    if (br_bind_symbols(library, symbols, BR_COUNTOF(symbols)) ||
        nvrtc.version(&major, &minor) != 0)
        return false;
    loaded_version = major * 1000 + minor * 10;
    return true;
}

static void load(void) {
    for (int major = preferred_major; major >= OLDEST_MAJOR; major--) {
        char file[32];
        snprintf(file, sizeof file, "libnvrtc.so.%d%s", major, major == 11 ? ".2" : "");
        if (br_open_toolkit_library(file, bind))
            return;
    }
    br_open_toolkit_library("libnvrtc.so", bind);
}

br_status br_nvrtc_open(int driver_major) {
    preferred_major = driver_major;
    pthread_once(&load_once, load);
    if (!loaded_version)
        return BR_FAIL(
            BR_ERROR_COMPILER,
            "cannot find NVRTC (libnvrtc.so.%d); install it or the CUDA toolkit, and set "
            "CUDA_HOME or LD_LIBRARY_PATH if it is in an unusual place",
            driver_major);
    return BR_OK;
}

br_status br_nvrtc_version(int *version) {
    BR_TRY(br_nvrtc_open(NEWEST_KNOWN_MAJOR));
    *version = loaded_version;
    return BR_OK;
}

typedef struct compilation {
    void *program;
    const char *options[4];
    int option_count;
    br_bytes image;
} compilation;

static br_status compile(br_arena *arena, void *data) {
    compilation *job = data;
    size_t size = 0;
    int result = nvrtc.compile(job->program, job->option_count, job->options);
    if (result == 0 && (result = nvrtc.cubin_size(job->program, &size)) == 0) {
        char *image = BR_NEW(arena, char, size + 1);
        job->image = (br_bytes){image, size};
        if ((result = nvrtc.cubin(job->program, image)) == 0)
            return BR_OK;
    }
    nvrtc.log_size(job->program, &size);
    char *log = BR_NEW(arena, char, size + 1);
    nvrtc.log(job->program, log);
    return BR_FAIL(BR_ERROR_COMPILER, "NVRTC failed with %s:\n%.4000s", nvrtc.error_string(result),
                   log);
}

br_generated br_nvrtc_generate(br_arena *arena, const ir_program *program) {
    const char *contraction = ir_is_cuda_c(program) ? "--fmad=true" : "--fmad=false";
    br_text text = {.arena = arena};
    br_emit_cuda(&text, &program, 1);
    return (br_generated){{text.data, text.length},
                          program->fast_math ? "--use_fast_math" : contraction};
}

br_status br_nvrtc_build(br_arena *arena, const ir_program *program, int architecture,
                         const char *cache_dir, int64_t *compiles, br_bytes *image) {
    return br_nvrtc_compile(arena, br_nvrtc_generate(arena, program), architecture, cache_dir,
                            compiles, image);
}

br_status br_nvrtc_compile(br_arena *arena, br_generated generated, int architecture,
                           const char *cache_dir, int64_t *compiles, br_bytes *image) {
    int version;
    BR_TRY(br_nvrtc_version(&version));
    compilation job = {.options = {br_format(arena, "--gpu-architecture=sm_%d", architecture),
                                   generated.math_flags, "-w", "--minimal"},
                       .option_count = version >= FIRST_WITH_MINIMAL ? 4 : 3};
    br_text text = {.arena = arena};
    br_text_printf(&text, "// NVRTC %d %s %s\n", version, job.options[0], job.options[1]);
    br_text_append(&text, generated.source.data, generated.source.size);
    br_bytes key = {text.data, text.length};
    if (br_cache_load(arena, cache_dir, key, image))
        return BR_OK;

    int result = nvrtc.create(&job.program, text.data, "brook.cu", 0, NULL, NULL);
    if (result != 0)
        return BR_FAIL(BR_ERROR_COMPILER, "NVRTC failed with %s", nvrtc.error_string(result));
    br_status status = br_arena_run(arena, compile, &job);
    nvrtc.destroy(&job.program);
    BR_TRY(status);
    ++*compiles;
    br_cache_store(arena, cache_dir, key, job.image);
    *image = job.image;
    return BR_OK;
}
