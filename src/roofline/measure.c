/* Other work on the machine only ever adds time. So each figure is the best of many short runs, and
 * the probes take turns, which spreads each one's runs over the whole measurement. */
#include "roofline/measure.h"

#include "api/handles.h"
#include "base/clock.h"
#include "base/file.h"
#include "roofline/identity.h"
#include "roofline/model.h"
#include "roofline/probes.h"
#include "roofline/startup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIB = 1 << 20,
    MOST_BYTES = 768 * MIB,
    MOST_HELD_BYTES = 1536 * MIB, /* by all probes together */
    USUAL_BYTES = 192 * MIB,      /* where neither the cache's nor the memory's size is known */
    MOST_LINK_BYTES = 128 * MIB,
    LEAST_THREAD_BYTES = 192 << 10, /* below this, waking the threads would be measured */
    TINY_BYTES = 768,
    GPU_ELEMENTS = 1 << 22,
    THREAD_ELEMENTS = 1 << 14,
    MOST_PASSES = 1 << 14, /* llvmpipe ends a loop at 65535 */
    LAUNCHES = 60,
    CALM_TURNS = 3,
    RUNGS = 8
};

static const double run_seconds = 2e-3, least_seconds = 0.5, most_seconds = 2;
static const double usual_gpu_hertz = 1.5e9;

/* Places in the list of probes. The rungs are saxpy on sizes that may fit a cache. */
enum {
    ONE_LAUNCH,
    MANY_LAUNCHES,
    SMALL_UP,
    SMALL_DOWN,
    UP,
    DOWN,
    MEMORY,
    FIRST_RUNG,
    FIRST_LOOP = FIRST_RUNG + RUNGS,
    PROBES = FIRST_LOOP + IR_PRECISIONS * BR_PROBE_LOOPS
};

typedef struct measuring {
    br_probe_kit kit;
    br_device *device;
    br_probe probes[PROBES]; /* those that the device has no use for have no `run` */
    double compile;
} measuring;

static double seconds_since(int64_t start) {
    return 1e-9 * (double)(br_clock_nanoseconds() - start);
}

static bool is_real_gpu(const br_device *device) {
    return !device->shares_host_memory && !device->is_emulated;
}

/* A container that passes its limit is ended, not refused. */
static int64_t container_memory(br_arena *arena) {
    br_bytes text;
    bool is_known = br_read_file(arena, "/sys/fs/cgroup/memory.max", 64, &text) == BR_OK;
    int64_t limit = is_known ? strtoll(text.data, NULL, 10) : 0;
    return limit > 0 ? limit : INT64_MAX;
}

/* Well past the cache, and a small part of the memory. */
static int64_t streaming_bytes(br_arena *arena, br_device *device) {
    int64_t cache = device->target.cache_bytes, memory = br_device_memory(arena, device);
    int64_t bytes = cache ? br_max(6 * cache, USUAL_BYTES / 2) : memory ? MOST_BYTES : USUAL_BYTES;
    bytes = br_min(br_min(bytes, MOST_BYTES), container_memory(arena) / 4);
    return memory ? br_min(bytes, memory / 16) : bytes;
}

/* A kernel's first run compiles it. The quickest of these is nearest to the cost of that alone. */
static br_status run_first(measuring *m, br_probe *probe) {
    BR_TRY(br_probe_time(probe));
    m->compile = m->compile > 0 ? fmin(m->compile, probe->seconds) : probe->seconds;
    return BR_OK;
}

static br_status lengthen(br_probe *probe) {
    for (;;) {
        probe->seconds = 0;
        BR_TRY(br_probe_time(probe));
        BR_TRY(br_probe_time(probe));
        if (probe->seconds >= run_seconds || probe->times >= MOST_PASSES)
            return BR_OK;
        probe->times *= probe->seconds < run_seconds / 4 && probe->times < MOST_PASSES / 4 ? 4 : 2;
    }
}

static br_status prepare_launches(measuring *m) {
    BR_TRY(br_probe_saxpy(&m->kit, TINY_BYTES, &m->probes[ONE_LAUNCH]));
    BR_TRY(br_probe_saxpy(&m->kit, TINY_BYTES, &m->probes[MANY_LAUNCHES]));
    m->probes[MANY_LAUNCHES].times = LAUNCHES;
    return run_first(m, &m->probes[ONE_LAUNCH]);
}

static br_status prepare_loops(measuring *m) {
    int64_t elements = is_real_gpu(m->device)
                           ? GPU_ELEMENTS
                           : (int64_t)THREAD_ELEMENTS * m->device->settings->threads;
    for (int i = 0; i < IR_PRECISIONS * BR_PROBE_LOOPS; i++) {
        br_probe *probe = &m->probes[FIRST_LOOP + i];
        BR_TRY(
            br_probe_arithmetic(&m->kit, i / BR_PROBE_LOOPS, i % BR_PROBE_LOOPS, elements, probe));
        if (i % BR_PROBE_LOOPS == 0)
            BR_TRY(run_first(m, probe));
        BR_TRY(lengthen(probe));
    }
    return BR_OK;
}

/* A rung is called often enough for its data to settle in the cache. */
static br_status prepare_rungs(measuring *m, int64_t all_bytes) {
    int64_t bytes = (int64_t)LEAST_THREAD_BYTES * m->device->settings->threads;
    for (int i = 0; i < RUNGS && bytes <= all_bytes / 4; i++, bytes *= 3) {
        br_probe *rung = &m->probes[FIRST_RUNG + i];
        BR_TRY(br_probe_saxpy(&m->kit, bytes, rung));
        rung->times = (int)br_max(3, br_min(all_bytes / 4 / bytes, LAUNCHES));
    }
    return BR_OK;
}

static br_status prepare_link(br_arena *arena, measuring *m, int64_t bytes) {
    void *host = br_arena_alloc(arena, (size_t)bytes, 1);
    memset(host, 1, (size_t)bytes); /* untouched pages would all be one */
    BR_TRY(br_probe_link(&m->kit, host, TINY_BYTES, &m->probes[SMALL_UP], &m->probes[SMALL_DOWN]));
    return br_probe_link(&m->kit, host, bytes, &m->probes[UP], &m->probes[DOWN]);
}

/* `has_improved` is set if a probe was clearly quicker than ever before. */
static br_status take_turn(measuring *m, bool *has_improved) {
    for (br_probe *probe = m->probes; probe < m->probes + PROBES; probe++) {
        double best = probe->seconds;
        /* Twice, since the probe before it has emptied the cache. */
        for (int i = 0; i < 2 && probe->run; i++)
            BR_TRY(br_probe_time(probe));
        *has_improved |= probe->seconds < 0.9 * best;
    }
    return BR_OK;
}

/* Until the figures have settled, which takes longer on a busy machine. */
static br_status take_turns(measuring *m) {
    int64_t start = br_clock_nanoseconds();
    for (int turns = 1, calm = 0;; turns++) {
        bool has_improved = turns == 1;
        BR_TRY(take_turn(m, &has_improved));
        calm = has_improved ? 0 : calm + 1;
        double enough = calm >= CALM_TURNS ? least_seconds : most_seconds;
        if (turns > 1 && seconds_since(start) >= enough)
            return BR_OK;
    }
}

static br_status run_probes(br_arena *arena, void *data) {
    measuring *m = data;
    int64_t bytes = streaming_bytes(arena, m->device);
    BR_TRY(br_probe_load(arena, &m->kit.module));
    BR_TRY(prepare_launches(m));
    BR_TRY(prepare_loops(m));
    BR_TRY(br_probe_saxpy(&m->kit, bytes, &m->probes[MEMORY]));
    BR_TRY(m->device->shares_host_memory
               ? prepare_rungs(m, bytes)
               : prepare_link(arena, m, br_min(bytes / 3, MOST_LINK_BYTES)));
    /* Until each stream has been written, its pages may be one page of zeros. */
    for (int i = 0; i < PROBES; i++)
        for (int warming = 0; warming < 3 && m->probes[i].run; warming++)
            BR_TRY(m->probes[i].run(&m->probes[i]));
    return take_turns(m);
}

/* Noise in `overhead` must not make a figure absurd. */
static double rate_of(const br_probe *probe, double overhead) {
    return probe->amount * probe->times / fmax(probe->seconds - overhead, probe->seconds / 2);
}

/* The model has one cache, where a processor has several: it gets the size and speed of the rung
 * that explains them all best. */
static void fit_cache(const br_probe *rungs, br_calibration *c) {
    br_calibration trial = *c;
    double least_error = INFINITY;
    for (int i = 0; i < RUNGS && rungs[i].run; i++) {
        trial.cache_bandwidth =
            fmax(trial.cache_bandwidth, rate_of(&rungs[i], rungs[i].times * c->launch));
    }
    for (int i = 0; i < RUNGS && rungs[i].run && trial.cache_bandwidth > c->bandwidth; i++) {
        trial.cache_bytes = rungs[i].amount;
        double error = 0;
        for (int k = 0; k < RUNGS && rungs[k].run; k++) {
            double predicted = br_predict_launch(&trial, &(br_work){.bytes = rungs[k].amount});
            error += fabs(log(predicted * rungs[k].times / rungs[k].seconds));
        }
        if (error < least_error) {
            least_error = error;
            *c = trial;
        }
    }
}

/* OpenGL does not say how many lanes a GPU has, but its peak does. Each lane needs two threads to
 * hide an instruction's latency. */
static double width_of(const br_device *device, double peak) {
    if (is_real_gpu(device))
        return peak / usual_gpu_hertz;
    return (double)device->settings->threads * br_simd_lanes(device->target.simd);
}

static br_calibration conclude(const measuring *m) {
    const br_probe *p = m->probes;
    double one = p[ONE_LAUNCH].seconds;
    br_calibration c = {.bandwidth = rate_of(&p[MEMORY], one),
                        .launch = p[MANY_LAUNCHES].seconds / LAUNCHES,
                        .compile = m->compile,
                        .is_measured = true};
    for (int i = 0; i < IR_PRECISIONS; i++) {
        const br_probe *loops = &p[FIRST_LOOP + i * BR_PROBE_LOOPS];
        c.peak[i] = 2 * rate_of(&loops[BR_LOOP_MULTIPLY_ADDS], one);
        c.divisions[i] = rate_of(&loops[BR_LOOP_DIVISIONS], one);
        c.sines[i] = rate_of(&loops[BR_LOOP_SINES], one);
    }
    c.width = width_of(m->device, c.peak[IR_SINGLE]);
    fit_cache(&p[FIRST_RUNG], &c);
    if (p[UP].run) {
        c.latency = (p[SMALL_UP].seconds + p[SMALL_DOWN].seconds) / 2;
        c.upload = rate_of(&p[UP], c.latency);
        c.download = rate_of(&p[DOWN], c.latency);
    }
    return c;
}

br_status br_measure_device(const br_settings *settings, const char *device,
                            br_calibration *calibration) {
    if (!br_device_is(device, "cpu") && !br_device_is(device, "cuda") &&
        !br_device_is(device, "gl"))
        return BR_FAIL(BR_ERROR_ARGUMENT, "'%s' cannot be measured; only cpu, cuda and gl can",
                       device);
    if (settings->memory_limit > 0 && settings->memory_limit < MOST_HELD_BYTES)
        return BR_FAIL(BR_ERROR_MEMORY,
                       "measuring '%s' may take %d MiB, which is more than BROOK_MEMORY allows",
                       device, MOST_HELD_BYTES / MIB);
    /* No cache, so that compiles are real, and no limits on a launch. */
    br_settings plain = {
        .device = device,
        .compiler = settings->compiler,
        .threads = settings->threads,
        .debug = {.limits_simd = settings->debug.limits_simd, .simd = settings->debug.simd}};
    measuring m = {0};
    double least_startup = 0;
    if (br_driver_has_started(device))
        least_startup = calibration->startup;
    else
        br_rehearse_start(&plain, device);
    int64_t start = br_clock_nanoseconds();
    BR_TRY(br_context_create_private(&plain, &m.kit.context));
    double startup = seconds_since(start);
    m.device = &m.kit.context->graph.here->device;
    br_status status = *m.device->missing ? BR_FAIL(BR_ERROR_COMPILER, "%s", m.device->missing)
                                          : br_with_arena(run_probes, &m);
    if (status == BR_OK) {
        *calibration = conclude(&m);
        calibration->startup = fmax(startup, least_startup);
    } else {
        br_set_error("cannot measure '%s': %s", device, br_error_message());
    }
    br_context_destroy_private(m.kit.context);
    br_module_release(m.kit.module);
    return status;
}
