#include "device/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "base/threads.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* An empty variable counts as unset. A privileged program ignores them all. */
static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static const char *choose(br_arena *arena, const char *given, const char *name) {
    const char *value = given && *given ? given : variable(name);
    return value ? br_arena_string(arena, value, strlen(value)) : NULL;
}

/* A whole number from 1 to `most`, or 0. */
static int parse_count(const char *text, int most) {
    char *end;
    long count = strtol(text, &end, 10);
    return *end || count < 1 || count > most ? 0 : (int)count;
}

static br_status read_switch(const char *name, bool fallback, bool *setting) {
    const char *value = variable(name);
    if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s is '%s'; it must be 0 or 1", name, value);
    *setting = value ? value[0] == '1' : fallback;
    return BR_OK;
}

static br_status read_threads(int share, int *threads) {
    const char *value = variable("BROOK_THREADS");
    if (*threads < 0 || *threads > BR_MAX_THREADS)
        return BR_FAIL(BR_ERROR_ARGUMENT, "threads is %d; it must be from 1 to %d", *threads,
                       BR_MAX_THREADS);
    if (*threads == 0)
        *threads = value ? parse_count(value, BR_MAX_THREADS) : share ? share : br_usable_cpus();
    if (*threads == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "BROOK_THREADS is '%s'; it must be a number from 1 to %d",
                       value, BR_MAX_THREADS);
    return BR_OK;
}

/* Bytes, as in "4096", "256M" or "2GiB", or 0. */
static int64_t parse_size(const char *text) {
    char *unit;
    errno = 0;
    int64_t size = strtoll(text, &unit, 10);
    const char *prefixes = "KkMmGgTt";
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    int shift = prefix ? 10 * (int)(1 + (prefix - prefixes) / 2) : 0;
    unit += prefix != NULL;
    bool known = !*unit || !strcasecmp(unit, "B") || (prefix && !strcasecmp(unit, "iB"));
    return errno || !known || size < 1 || size > INT64_MAX >> shift ? 0 : size << shift;
}

static br_status read_memory_limit(int64_t *limit) {
    const char *value = variable("BROOK_MEMORY");
    if (*limit < 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "memory_limit is negative");
    if (*limit == 0 && value && (*limit = parse_size(value)) == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "BROOK_MEMORY is '%s'; it must be a whole size such as 256M or 8G", value);
    return BR_OK;
}

static const char *find_cache_dir(br_arena *arena, const char *given) {
    const char *dir = choose(arena, given, "BROOK_CACHE_DIR");
    char here[PATH_MAX];
    if (dir) /* made absolute, since the program may change folder later */
        return dir[0] != '/' && getcwd(here, sizeof here) ? br_format(arena, "%s/%s", here, dir)
                                                          : dir;
    const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (caches && caches[0] == '/')
        return br_format(arena, "%s/brook", caches);
    return home && home[0] == '/' ? br_format(arena, "%s/.cache/brook", home) : NULL;
}

static bool read_debug_word(const char *word, br_debug_settings *debug) {
    const struct {
        const char *word;
        bool *flag;
    } flags[] = {{"schedule=gpu", &debug->gpu_schedule}, {"nvrtc=1", &debug->nvrtc},
                 {"order=mixed", &debug->mixed_order},   {"profile=1", &debug->profile},
                 {"portable=1", &debug->portable},       {"index=64", &debug->wide_index},
                 {"size=large", &debug->large},          {"general=1", &debug->general},
                 {"compiler=none", &debug->no_compiler}};
    for (size_t i = 0; i < BR_COUNTOF(flags); i++)
        if (strcmp(word, flags[i].word) == 0)
            return *flags[i].flag = true;
    for (br_simd simd = BR_SIMD_PORTABLE; simd <= BR_SIMD_AVX512; simd++)
        if (strncmp(word, "simd=", 5) == 0 && strcmp(word + 5, br_simd_name(simd)) == 0) {
            debug->simd = simd;
            return debug->limits_simd = true;
        }
    if (strcmp(word, "gpu=check") == 0 || strcmp(word, "gpu=gl") == 0 ||
        strcmp(word, "gpu=cuda") == 0) {
        debug->gpu = word + 4;
        debug->gpu_schedule |= strcmp(debug->gpu, "check") == 0;
        return true;
    }
    if (strncmp(word, "moves=", 6) == 0)
        return (debug->moves = parse_count(word + 6, 1 << 30)) != 0;
    if (strncmp(word, "host=", 5) == 0)
        return (debug->host_bytes = parse_size(word + 5)) != 0;
    if (strncmp(word, "storage=", 8) == 0)
        return (debug->block_bytes = parse_count(word + 8, 1 << 30)) >= 1024;
    return strncmp(word, "pieces=", 7) == 0 && (debug->pieces = parse_count(word + 7, 64)) != 0;
}

static br_status read_debug(br_arena *arena, const char *words, br_debug_settings *debug) {
    while (words && *(words += strspn(words, ","))) {
        const char *word = br_arena_string(arena, words, strcspn(words, ","));
        if (!read_debug_word(word, debug))
            return BR_FAIL(BR_ERROR_ARGUMENT, "BROOK_DEBUG has the unknown word '%s'", word);
        words += strlen(word);
    }
    return BR_OK;
}

enum { MAX_LIMIT = 1000000000 };

/* `item` is `length` bytes of the text that `origin` names. */
static br_status read_limit(const char *origin, const char *item, int length, br_limits *limits) {
    const struct {
        const char *name;
        int *limit;
    } known[] = {{"inputs", &limits->inputs},
                 {"outputs", &limits->outputs},
                 {"instructions", &limits->instructions},
                 {"registers", &limits->registers}};
    char name[16] = "", number[16] = "";
    int end = 0;
    sscanf(item, " %15[a-z] = %15[0-9] %n", name, number, &end);
    for (size_t i = 0; i < BR_COUNTOF(known); i++) {
        if (strcmp(name, known[i].name) != 0)
            continue;
        if (*known[i].limit)
            return BR_FAIL(BR_ERROR_ARGUMENT, "%s gives %s twice", origin, name);
        if (end != length || (*known[i].limit = parse_count(number, MAX_LIMIT)) == 0)
            return BR_FAIL(BR_ERROR_ARGUMENT, "%s has '%.*s'; write %s=N, with N from 1 to %d",
                           origin, length, item, name, MAX_LIMIT);
        return BR_OK;
    }
    return BR_FAIL(BR_ERROR_ARGUMENT,
                   "%s has '%.*s'; the limits are inputs, outputs, instructions and registers, as "
                   "in inputs=4,outputs=1",
                   origin, length, item);
}

br_status br_read_limits(const char *text, br_limits *limits) {
    const char *origin = text ? "limits" : "BROOK_LIMITS";
    for (text = text ? text : variable(origin); text && *(text += strspn(text, ", "));) {
        int length = (int)strcspn(text, ",");
        BR_TRY(read_limit(origin, text, length, limits));
        text += length;
    }
    return BR_OK;
}

static bool names_old_gpu(const char *runtime) {
    static const char *const names[] = {"ogl", "dx9", "ctm", "gles", "cal"};
    for (size_t i = 0; i < BR_COUNTOF(names); i++)
        if (strcasecmp(runtime, names[i]) == 0)
            return true;
    return false;
}

/* The variables of the earlier Brooks, whose programs ran whatever these said. */
static br_status read_old_runtime(br_arena *arena, br_settings *settings) {
    const char *runtime = variable("BRT_RUNTIME"), *adapter = variable("BRT_ADAPTER");
    settings->device = runtime ? "cpu" : "auto";
    if (runtime ? strcasecmp(runtime, "cpu") == 0 : !adapter)
        return BR_OK;
    if (runtime && !names_old_gpu(runtime)) {
        fprintf(stderr,
                "brook: warning: BRT_RUNTIME is '%s', and not cpu, ogl, dx9, ctm, gles or cal; "
                "using the CPU\n",
                runtime);
        return BR_OK;
    }
    if (adapter && strcmp(adapter, "0") != 0 && parse_count(adapter, BR_MAX_DEVICE_INDEX) == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "BRT_ADAPTER is '%s'; it must be a number from 0 to %d",
                       adapter, BR_MAX_DEVICE_INDEX);
    settings->device =
        br_format(arena, "cuda:%d", adapter ? parse_count(adapter, BR_MAX_DEVICE_INDEX) : 0);
    settings->old_request = runtime ? "BRT_RUNTIME" : "BRT_ADAPTER";
    return BR_OK;
}

br_status br_settings_resolve(br_arena *arena, br_settings *settings, bool fuse_given,
                              bool stats_given, const char *debug) {
    settings->device = choose(arena, settings->device, "BROOK_DEVICE");
    if (!settings->device)
        BR_TRY(read_old_runtime(arena, settings));
    settings->compiler = choose(arena, settings->compiler, "BROOK_CC");
    settings->trace = choose(arena, settings->trace, "BROOK_TRACE");
    settings->cache_dir = find_cache_dir(arena, settings->cache_dir);
    BR_TRY(read_threads(settings->share.threads, &settings->threads));
    BR_TRY(read_memory_limit(&settings->memory_limit));
    if (!fuse_given)
        BR_TRY(read_switch("BROOK_FUSE", true, &settings->fuse));
    if (!stats_given)
        BR_TRY(read_switch("BROOK_STATS", false, &settings->stats));
    return read_debug(arena, debug ? debug : variable("BROOK_DEBUG"), &settings->debug);
}
