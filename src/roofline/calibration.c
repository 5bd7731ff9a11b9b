/* An entry of the cache holds the struct's figures, under a key of the device's identity. */
#include "roofline/calibration.h"

#include "base/float_mode.h"
#include "base/text.h"
#include "device/cache.h"
#include "roofline/identity.h"
#include "roofline/measure.h"

#include <math.h>
#include <string.h>

/* Changes with the struct, and with the way of measuring. */
enum { FORMAT = 2 };

enum { FIGURE_BYTES = offsetof(br_calibration, is_measured) };

bool (*br_calibration_supplier)(const char *device, br_calibration *calibration);

/* Threads with AVX2 at 3 GHz. Memory serves only so many of them. */
static br_calibration usual_cpu(int threads) {
    double n = threads > 0 ? threads : 1;
    return (br_calibration){.peak = {64e9 * n, 32e9 * n},
                            .divisions = {4e9 * n, 1.5e9 * n},
                            .sines = {1e9 * n, 0.4e9 * n},
                            .width = 8 * n,
                            .bandwidth = fmin(12e9 * n, 25e9 * sqrt(n)),
                            .cache_bandwidth = 35e9 * n,
                            .cache_bytes = 1e6 * n,
                            .launch = 1e-6,
                            .compile = 0.1};
}

/* Between a desktop's card and a server's, so that work which would pay on either has it
 * measured. */
static const br_calibration usual_gpu = {.peak = {30e12, 5e12},
                                         .divisions = {1.5e12, 0.2e12},
                                         .sines = {0.7e12, 0.1e12},
                                         .width = 16384,
                                         .bandwidth = 1e12,
                                         .upload = 20e9,
                                         .download = 20e9,
                                         .latency = 10e-6,
                                         .launch = 4e-6,
                                         .compile = 0.05,
                                         .startup = 0.3};

typedef struct entry {
    const br_settings *settings;
    const char *device;
    br_calibration calibration;
    bool again;
} entry;

static br_bytes key_of(br_arena *arena, const entry *e) {
    const char *key = br_format(arena, "calibration %d of Brook %s\n%s", FORMAT, BR_VERSION,
                                br_device_identity(arena, e->settings, e->device));
    return (br_bytes){key, strlen(key)};
}

static bool is_sound(const br_calibration *calibration) {
    double figures[FIGURE_BYTES / sizeof(double)];
    memcpy(figures, calibration, sizeof figures);
    for (size_t i = 0; i < BR_COUNTOF(figures); i++)
        if (!isfinite(figures[i]) || figures[i] < 0)
            return false;
    return calibration->peak[IR_SINGLE] > 0 && calibration->bandwidth > 0;
}

static br_status load(br_arena *arena, void *data) {
    entry *e = data;
    br_bytes found;
    if (br_cache_load(arena, e->settings->cache_dir, key_of(arena, e), &found) &&
        found.size == FIGURE_BYTES) {
        memcpy(&e->calibration, found.data, FIGURE_BYTES);
        e->calibration.is_measured = is_sound(&e->calibration);
    }
    return BR_OK;
}

static br_status store(br_arena *arena, void *data) {
    const entry *e = data;
    br_cache_store(arena, e->settings->cache_dir, key_of(arena, e),
                   (br_bytes){(const char *)&e->calibration, FIGURE_BYTES});
    return BR_OK;
}

br_calibration br_calibration_find(const br_settings *settings, const char *device) {
    entry e = {settings, device};
    if (br_calibration_supplier && br_calibration_supplier(device, &e.calibration))
        return e.calibration;
    if (settings->cache_dir)
        br_with_arena(load, &e);
    if (e.calibration.is_measured)
        return e.calibration;
    bool is_gpu = br_device_is(device, "cuda") || br_device_is(device, "gl");
    return is_gpu ? usual_gpu : usual_cpu(settings->threads);
}

void br_calibration_store(const br_settings *settings, const char *device,
                          const br_calibration *calibration) {
    br_with_arena(store, &(entry){settings, device, *calibration});
}

static br_status check_cache(br_arena *arena, void *data) {
    const entry *e = data;
    return br_cache_summarise(arena, e->settings->cache_dir).problem ? BR_ERROR_FILE : BR_OK;
}

bool br_calibration_would_last(const br_settings *settings) {
    return br_with_arena(check_cache, &(entry){settings}) == BR_OK;
}

static br_status measure_in_turn(br_arena *arena, void *data) {
    entry *e = data;
    int lock = br_cache_lock(arena, e->settings->cache_dir);
    e->calibration = br_calibration_find(e->settings, e->device);
    br_status status = BR_OK;
    if (e->again || !e->calibration.is_measured) {
        status = br_measure_device(e->settings, e->device, &e->calibration);
        if (status == BR_OK)
            br_calibration_store(e->settings, e->device, &e->calibration);
    }
    br_cache_unlock(lock);
    return status;
}

br_status br_calibrate(const br_settings *settings, const char *device, bool again,
                       br_calibration *calibration) {
    if (br_calibration_supplier && br_calibration_supplier(device, calibration))
        return BR_OK;
    entry e = {settings, device, br_calibration_find(settings, device), again};
    br_status status = BR_OK;
    if (again || !e.calibration.is_measured) {
        br_float_mode hosts = br_enter_ieee_mode();
        status = br_with_arena(measure_in_turn, &e);
        br_leave_ieee_mode(&hosts);
    }
    *calibration = e.calibration;
    return status;
}
