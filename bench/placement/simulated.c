/* simulated.c: an H100 beside 16 Xeon threads, as drivers that only advance a clock. The linker
 * puts them under the real planner. Each kernel takes the time that docs/performance.md gives for
 * it, which the planner does not know. */
#include "machine.h"

#include "api/handles.h"
#include "plan/wiring.h"
#include "roofline/calibration.h"

#include <math.h>
#include <string.h>

enum { THREADS = 16, IN_CACHE = 1 << 22, PINNING_FROM = 192 << 20 };

/* Picoseconds for an element, or for a trip of its loop over a row. */
static const struct {
    const char *kernel;
    double cpu_in_cache, cpu, gpu;
    bool loops_over_row;
} speeds[] = {{"saxpy", 25, 93, 3.9},
              {"relax", 25, 93, 3.9},
              {"chain", 66, 99, 2.7},
              {"sum", 12, 37, 1.3},
              {"black_scholes", 213, 222, 4.4},
              {"heat", 37, 20, 0.41},
              {"mandelbrot", 1000, 1000, 25},
              {"attract", 23, 23, 0.5, true},
              {"product", 1.25, 1.25, 0.042, true}};

/* Guesses, where the figures above and the link's have nothing to say. */
static const double host_copy_rate = 40e9, first_touch_rate = 40e9, unpinned_rate = 8e9;

static const br_calibration xeon = {.peak = {2e12, 1e12},
                                    .divisions = {50e9, 20e9},
                                    .sines = {16e9, 7e9},
                                    .bandwidth = 100e9,
                                    .cache_bandwidth = 450e9,
                                    .cache_bytes = 32e6,
                                    .launch = 1e-6,
                                    .compile = 0.1,
                                    .is_measured = true};
static const br_calibration h100 = {.peak = {60e12, 30e12},
                                    .divisions = {2e12, 1e12},
                                    .sines = {1e12, 0.4e12},
                                    .bandwidth = 3e12,
                                    .upload = 40e9,
                                    .download = 40e9,
                                    .latency = 10e-6,
                                    .launch = 3.8e-6,
                                    .compile = 0.05,
                                    .startup = 0.25,
                                    .is_measured = true};

static double now, bytes_linked;

double machine_seconds(void) {
    return now;
}

void machine_fill(float *values, int64_t count) { /* NOLINT(readability-non-const-parameter) */
    (void)values, (void)count;
}

static bool is_gpu(const br_device *device) {
    return device->target.kind == BR_TARGET_GPU;
}

static br_status allocate(br_device *device, int64_t size, void **memory) {
    static uintptr_t next = (uintptr_t)1 << 60;
    now += is_gpu(device) ? 1e-4 : (double)size / first_touch_rate;
    *memory = (void *)next; /* NOLINT(performance-no-int-to-ptr) */
    next += (uintptr_t)br_round_up(size, 4096);
    return BR_OK;
}

static void release(br_device *device, void *memory, int64_t size) {
    (void)device, (void)memory, (void)size;
}

static br_status zero(br_device *device, void *memory, int64_t size) {
    (void)memory;
    now += (double)size / (is_gpu(device) ? h100 : xeon).bandwidth;
    return BR_OK;
}

static br_status copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size) {
    (void)from;
    if (!is_gpu(device))
        now += (double)size / host_copy_rate;
    else if (direction == BR_WITHIN_DEVICE)
        zero(device, to, 2 * size);
    else
        now += h100.latency +
               (double)size /
                   ((bytes_linked += (double)size) < PINNING_FROM ? unpinned_rate : h100.upload);
    return BR_OK;
}

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **code) {
    (void)arena, (void)program;
    now += 1e-3; /* from a warm cache */
    *code = device;
    return BR_OK;
}

static void unload(br_device *device, void *code) {
    (void)device, (void)code;
}

static double call_time(const br_device *device, const br_node *node) {
    int64_t count = br_shape_count(&node->shape);
    for (size_t i = 0; i < BR_COUNTOF(speeds); i++) {
        double each = is_gpu(device)     ? speeds[i].gpu
                      : count < IN_CACHE ? speeds[i].cpu_in_cache
                                         : speeds[i].cpu;
        if (strcmp(speeds[i].kernel, node->kernel->source->name) == 0)
            return 1e-12 * each * (double)count *
                   (speeds[i].loops_over_row ? (double)node->shape.extent[0] : 1);
    }
    return 0;
}

/* A fused group is as slow as its slowest call, unless they are steps of a stencil. */
static br_status launch(br_device *device, void *code, const br_launch *work) {
    (void)code;
    const br_context *context =
        (const br_context *)((const char *)device->settings - offsetof(br_context, settings));
    const br_wiring *wiring = context->graph.wiring;
    double time = 0;
    for (int i = 0; i < wiring->group.call_count && work->entry == BR_ENTRY_MAIN; i++) {
        double own = call_time(device, wiring->nodes[i]);
        time = wiring->kind == BR_GROUP_STENCILS ? time + own : fmax(time, own);
    }
    now += time + (is_gpu(device) ? h100 : xeon).launch;
    return BR_OK;
}

static void close_device(br_device *device) {
    (void)device;
}

static void describe(br_device *device, br_arena *arena, br_properties *properties) {
    (void)device;
    br_add_number(arena, properties, "memory_bytes", (int64_t)80e9);
}

static const br_driver driver = {.name = "simulated",
                                 .close = close_device,
                                 .describe = describe,
                                 .allocate = allocate,
                                 .release = release,
                                 .zero = zero,
                                 .copy = copy,
                                 .compile = compile,
                                 .unload = unload,
                                 .launch = launch};

br_status open_real(br_device *, const char *,
                    const br_settings *) __asm__("__real_br_device_open");
br_status open_named(br_device *, const char *,
                     const br_settings *) __asm__("__wrap_br_device_open");
br_status open_gpu(br_device *, const br_settings *) __asm__("__wrap_br_device_open_gpu");
bool may_exist(const char *) __asm__("__wrap_br_device_may_exist");
br_calibration find(const br_settings *, const char *) __asm__("__wrap_br_calibration_find");
br_calibration find_real(const br_settings *, const char *) __asm__("__real_br_calibration_find");

br_status open_gpu(br_device *device, const br_settings *settings) {
    now += h100.startup;
    *device = (br_device){&driver, settings, "cuda:0",
                          .target = {.kind = BR_TARGET_GPU, .has_fma = true, .processors = 132}};
    return BR_OK;
}

br_status open_named(br_device *device, const char *name, const br_settings *settings) {
    now += 1e-3;
    if (strcmp(name, "cpu") != 0)
        return open_gpu(device, settings);
    BR_TRY(open_real(device, name, settings));
    device->driver->close(device);
    device->driver = &driver;
    device->target.processors = THREADS;
    return BR_OK;
}

bool may_exist(const char *device) {
    (void)device;
    return true;
}

br_calibration find(const br_settings *settings, const char *device) {
    if (settings->cache_dir)
        return strcmp(device, "cpu") == 0 ? xeon : h100;
    return find_real(&(br_settings){.threads = THREADS}, device);
}
