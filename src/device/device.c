/* device.c: finding a device by its name. */
#include "device/device.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "device/cuda/api.h"
#include "device/output.h"
#include "device/precompiled.h"
#include "device/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order that "auto" tries them. The CPU always opens. */
static const struct {
    const br_driver *driver;
    bool is_numbered;
} drivers[] = {{&br_cuda_driver, true},
               {&br_gl_driver, true},
               {&br_cpu_driver, false},
               {&br_check_driver, false}};

enum { CUDA, GL, CPU };

bool br_has_cuda_runtime;

static br_status open_with(br_device *device, size_t which, int index,
                           const br_settings *settings) {
    *device = (br_device){.driver = drivers[which].driver,
                          .settings = settings,
                          .max_shared_bytes = BR_MAX_DYNAMIC_SHARED};
    br_status status = device->driver->open(device, index);
    if (status != BR_OK)
        device->driver = NULL;
    return status;
}

void br_note_compiler(br_device *device, br_status status) {
    if (status != BR_OK || device->settings->debug.no_compiler)
        snprintf(device->missing, sizeof device->missing, "%s",
                 status != BR_OK ? br_error_message()
                                 : "cannot use a compiler while BROOK_DEBUG has compiler=none");
}

static bool can_run_kernels(const br_device *device) {
    return !*device->missing || br_precompiled_packs_for(device->target_name) > 0;
}

/* A GPU that was asked for by name waits for modules to be loaded. Any other is passed over. */
static br_status pass_over_if_idle(br_device *device, br_status opened) {
    if (opened != BR_OK || can_run_kernels(device))
        return opened;
    br_device_close(device);
    return BR_FAIL(BR_ERROR_UNAVAILABLE, "%s", device->missing);
}

/* The GPU of one that names no number. The ranks on a machine take its GPUs in turn. */
static int dealt_index(size_t which, const br_settings *settings) {
    int place = settings->share.place, count = 0;
    if (place > 0 && which == CUDA && br_cuda_start() == BR_OK)
        br_cuda.device_count(&count);
    else if (place > 0 && which == GL)
        count = br_gl_driver.count(true);
    return count > 0 ? place % count : 0;
}

/* The N of "name:N", the process's own for "name", and otherwise -1. */
static int index_in(const char *given, size_t which, const br_settings *settings) {
    size_t length = strlen(drivers[which].driver->name);
    if (strncmp(given, drivers[which].driver->name, length) != 0)
        return -1;
    const char *rest = given + length;
    if (!*rest)
        return dealt_index(which, settings);
    if (!drivers[which].is_numbered || rest[0] != ':' || rest[1] < '0' || rest[1] > '9')
        return -1;
    char *end;
    long index = strtol(rest + 1, &end, 10);
    return *end || index > BR_MAX_DEVICE_INDEX ? -1 : (int)index;
}

/* Opens the first OpenGL device with a number from `first` to `last` that is real hardware. */
static bool open_hardware_gl(br_device *device, int first, int last, const br_settings *settings) {
    int count = br_has_cuda_runtime ? 0 : br_gl_driver.count(true);
    for (int index = first; index <= last && index < count; index++) {
        if (open_with(device, GL, index, settings) != BR_OK)
            continue;
        if (!device->is_emulated)
            return true;
        br_device_close(device);
    }
    return false;
}

br_status br_device_open_gpu(br_device *device, const br_settings *settings) {
    if (settings->debug.gpu)
        return br_device_open(device, settings->debug.gpu, settings);
    br_status status =
        pass_over_if_idle(device, open_with(device, CUDA, dealt_index(CUDA, settings), settings));
    /* The same GPU's OpenGL has parts of that driver, which stayed behind at the fork. */
    if (status != BR_ERROR_UNAVAILABLE || br_cuda_is_forked())
        return status;
    int first = dealt_index(GL, settings);
    return open_hardware_gl(device, first, BR_MAX_DEVICE_INDEX, settings) ? BR_OK : status;
}

static br_status open_auto(br_device *device, const br_settings *settings) {
    br_status status = br_device_open_gpu(device, settings);
    return status == BR_ERROR_UNAVAILABLE ? open_with(device, CPU, 0, settings) : status;
}

/* The earlier Brooks' variables name an adapter, which may be CUDA's or OpenGL's, or missing. */
static br_status open_instead_of(br_device *device, const char *name, int index,
                                 const br_settings *settings) {
    char reason[512];
    snprintf(reason, sizeof reason, "%s", br_error_message());
    if (open_hardware_gl(device, index, index, settings))
        return BR_OK;
    fprintf(stderr, "brook: note: %s asks for a GPU, but '%s' is unavailable: %s; using the CPU\n",
            settings->old_request, name, reason);
    return open_with(device, CPU, 0, settings);
}

br_status br_device_open(br_device *device, const char *name, const br_settings *settings) {
    if (strcmp(name, "auto") == 0)
        return open_auto(device, settings);
    for (size_t i = 0; i < BR_COUNTOF(drivers); i++) {
        int index = index_in(name, i, settings);
        if (index < 0)
            continue;
        br_status status = open_with(device, i, index, settings);
        if (settings->old_request)
            status = pass_over_if_idle(device, status);
        if (status != BR_ERROR_UNAVAILABLE)
            return status;
        if (settings->old_request)
            return open_instead_of(device, name, index, settings);
        return BR_FAIL(status, "device '%s' is unavailable: %s", name, br_error_message());
    }
    return BR_FAIL(
        BR_ERROR_ARGUMENT,
        "unknown device '%s'; BROOK_DEVICE takes auto, cpu, cuda, cuda:N, gl, gl:N or check", name);
}

void br_device_close(br_device *device) {
    br_device_flush_output(device);
    br_trace_close(device);
    if (device->driver)
        device->driver->close(device);
    device->driver = NULL;
}

br_status br_device_compile(br_device *device, br_arena *arena, const ir_program *program,
                            void **code) {
    int64_t start = br_clock_nanoseconds(), misses = device->compiles;
    BR_TRY(device->driver->compile(device, arena, program, code));
    if (!device->driver->compiles_at_launch)
        br_trace_compile(device, program->entries[0].name, start, device->compiles == misses);
    return BR_OK;
}

br_status br_device_wait(br_device *device) {
    br_device_flush_output(device);
    BR_TRY(device->driver->wait ? device->driver->wait(device) : BR_OK);
    br_trace_flush(device, false);
    return BR_OK;
}

void br_add_text(br_arena *arena, br_properties *properties, const char *key, const char *text) {
    BR_PUSH(arena, &properties->list,
            (br_property){.key = key, .text = br_arena_string(arena, text, strlen(text))});
}

void br_add_number(br_arena *arena, br_properties *properties, const char *key, int64_t number) {
    BR_PUSH(arena, &properties->list, (br_property){.key = key, .number = number});
}

int64_t br_device_memory(br_arena *arena, br_device *device) {
    br_properties all = {0};
    device->driver->describe(device, arena, &all);
    for (size_t i = 0; i < all.list.count; i++)
        if (strcmp(all.list.items[i].key, "memory_bytes") == 0)
            return all.list.items[i].number;
    return 0;
}

const br_device_report *br_device_survey(br_arena *arena, const br_settings *settings,
                                         size_t *count) {
    BR_LIST(br_device_report) reports = {0};
    bool found_auto = false;
    for (size_t i = 0; i < BR_COUNTOF(drivers); i++) {
        const br_driver *driver = drivers[i].driver;
        int listed = driver->count ? driver->count(false) : 0;
        int last = listed ? listed - 1 : drivers[i].is_numbered ? BR_MAX_DEVICE_INDEX : 0;
        for (int index = 0; index <= last; index++) {
            br_device device;
            br_device_report report = {
                .name = listed ? br_format(arena, "%s:%d", driver->name, index) : driver->name};
            if (open_with(&device, i, index, settings) != BR_OK) {
                report.problem = br_format(arena, "%s", br_error_message());
                if (index == 0 || listed)
                    BR_PUSH(arena, &reports, report);
                if (listed)
                    continue;
                break;
            }
            report.name = br_format(arena, "%s", device.name);
            report.is_auto =
                !found_auto && !device.is_emulated && (i == CPU || can_run_kernels(&device));
            found_auto |= report.is_auto;
            device.driver->describe(&device, arena, &report.properties);
            br_device_close(&device);
            BR_PUSH(arena, &reports, report);
        }
    }
    *count = reports.count;
    return reports.items;
}
