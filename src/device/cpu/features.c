#include "device/cpu/features.h"

#include "base/file.h"
#include "device/precompiled.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_CACHE_BYTES = 16 << 20, CPUINFO_LIMIT = 16 << 20 };

static void *libmvec;
static pthread_once_t libmvec_once = PTHREAD_ONCE_INIT;

static void open_libmvec(void) {
    libmvec = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
}

static bool has_vector_math(const char *symbol) {
    pthread_once(&libmvec_once, open_libmvec);
    return libmvec && dlsym(libmvec, symbol);
}

static br_simd widest_simd(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return BR_SIMD_SSE2;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? BR_SIMD_AVX512 : BR_SIMD_AVX2;
#else
    return BR_SIMD_PORTABLE;
#endif
}

static bool has_fma(br_simd simd) {
#if defined(__x86_64__)
    return simd != BR_SIMD_SSE2 && widest_simd() >= BR_SIMD_AVX2;
#elif defined(__FP_FAST_FMAF) || defined(__aarch64__)
    (void)simd;
    return true;
#else
    (void)simd;
    return false;
#endif
}

static bool is_intel(void) {
#if defined(__x86_64__)
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

br_target br_cpu_target(br_simd widest) {
    br_simd simd = (br_simd)br_min(widest, widest_simd());
    int64_t cache = 0;
#ifdef _SC_LEVEL3_CACHE_SIZE
    cache = br_max(sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE));
#endif
    return (br_target){.kind = BR_TARGET_CPU,
                       .has_fma = has_fma(simd),
                       .simd = simd,
                       .has_slow_sqrt = simd == BR_SIMD_AVX512 && is_intel(),
                       .cache_bytes = cache > 0 ? cache : USUAL_CACHE_BYTES,
                       .has_vector_math = simd == BR_SIMD_PORTABLE ? NULL : has_vector_math};
}

bool br_cpu_target_ahead(br_simd simd, br_target *target) {
    *target = br_cpu_target(simd);
    target->simd = simd;
    target->has_fma |= simd >= BR_SIMD_AVX2;
    target->has_slow_sqrt = false;
    return (simd == BR_SIMD_PORTABLE) == (widest_simd() == BR_SIMD_PORTABLE);
}

void br_cpu_choose_target(br_device *device) {
    const br_settings *settings = device->settings;
    br_target *target = &device->target;
    *target = br_cpu_target(settings->debug.limits_simd ? settings->debug.simd : BR_SIMD_AVX512);
    for (int simd = (int)target->simd, most = 0; *device->missing && simd >= 0; simd--) {
        br_target ahead;
        int packs = br_precompiled_packs_for(br_simd_name((br_simd)simd));
        if (packs > most && br_cpu_target_ahead((br_simd)simd, &ahead)) {
            most = packs;
            *target = ahead;
        }
    }
    target->processors = settings->threads;
    snprintf(device->target_name, sizeof device->target_name, "%s", br_simd_name(target->simd));
}

const char *br_cpu_flags(const br_target *target) {
    if (target->simd == BR_SIMD_AVX512)
        return "-mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mprefer-vector-width=512";
    if (target->simd == BR_SIMD_AVX2)
        return "-mavx2 -mfma";
    return target->has_fma && widest_simd() != BR_SIMD_PORTABLE ? "-mfma" : "";
}

/* The first processor's value for `key`, or NULL. */
static const char *cpuinfo_value(br_arena *arena, const char *key) {
    br_bytes info;
    if (br_read_file(arena, "/proc/cpuinfo", CPUINFO_LIMIT, &info) != BR_OK)
        return NULL;
    const char *line = strstr(info.data, key);
    const char *value = line ? strstr(line, ": ") : NULL;
    return value ? br_arena_string(arena, value + 2, strcspn(value + 2, "\n")) : NULL;
}

const char *br_cpu_model(br_arena *arena) {
    const char *model = cpuinfo_value(arena, "model name");
    return model ? model : "unknown";
}

int br_cpu_kilohertz(br_arena *arena) {
    const char *megahertz = cpuinfo_value(arena, "cpu MHz");
    return megahertz ? (int)br_min(strtol(megahertz, NULL, 10), INT32_MAX / 1000) * 1000 : 0;
}
