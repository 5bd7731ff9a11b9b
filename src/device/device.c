/* device.c: finding a device by its name. */
#include "device/device.h"

#include "base/error.h"
#include "base/text.h"
#include "device/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order that "auto" tries them. The CPU always opens. */
static const struct {
    const br_driver *driver;
    bool is_numbered;
} drivers[] = {{&br_cuda_driver, true}, {&br_cpu_driver, false}, {&br_check_driver, false}};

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

/* The N of "name:N", 0 for "name", and otherwise -1. */
static int index_in(const char *given, size_t which) {
    size_t length = strlen(drivers[which].driver->name);
    if (strncmp(given, drivers[which].driver->name, length) != 0)
        return -1;
    const char *rest = given + length;
    if (!*rest)
        return 0;
    if (!drivers[which].is_numbered || rest[0] != ':' || rest[1] < '0' || rest[1] > '9')
        return -1;
    char *end;
    long index = strtol(rest + 1, &end, 10);
    return *end || index > BR_MAX_DEVICE_INDEX ? -1 : (int)index;
}

br_status br_device_open(br_device *device, const char *name, const br_settings *settings) {
    bool is_auto = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < BR_COUNTOF(drivers); i++) {
        int index = is_auto ? 0 : index_in(name, i);
        if (index < 0)
            continue;
        br_status status = open_with(device, i, index, settings);
        if (status != BR_ERROR_UNAVAILABLE)
            return status;
        if (settings->old_request) {
            fprintf(stderr,
                    "brook: note: %s asks for a GPU, but '%s' is unavailable: %s; using the CPU\n",
                    settings->old_request, name, br_error_message());
            return br_device_open(device, "cpu", settings);
        }
        if (!is_auto)
            return BR_FAIL(status, "device '%s' is unavailable: %s", name, br_error_message());
    }
    if (strcmp(name, "gl") == 0 || strncmp(name, "gl:", 3) == 0)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "device '%s' is unavailable: OpenGL is not supported",
                       name);
    return BR_FAIL(BR_ERROR_ARGUMENT,
                   "unknown device '%s'; BROOK_DEVICE takes auto, cpu, cuda, cuda:N or check",
                   name);
}

void br_device_close(br_device *device) {
    br_device_flush_output(device);
    if (device->driver)
        device->driver->close(device);
    device->driver = NULL;
}

br_status br_device_wait(br_device *device) {
    br_device_flush_output(device);
    return device->driver->wait ? device->driver->wait(device) : BR_OK;
}

void br_add_text(br_arena *arena, br_properties *properties, const char *key, const char *text) {
    BR_PUSH(arena, &properties->list,
            (br_property){.key = key, .text = br_arena_string(arena, text, strlen(text))});
}

void br_add_number(br_arena *arena, br_properties *properties, const char *key, int64_t number) {
    BR_PUSH(arena, &properties->list, (br_property){.key = key, .number = number});
}

const br_device_report *br_device_survey(br_arena *arena, const br_settings *settings,
                                         size_t *count) {
    BR_LIST(br_device_report) reports = {0};
    bool found_auto = false;
    for (size_t i = 0; i < BR_COUNTOF(drivers); i++) {
        for (int index = 0; index <= (drivers[i].is_numbered ? BR_MAX_DEVICE_INDEX : 0); index++) {
            br_device device;
            br_device_report report = {.name = drivers[i].driver->name};
            if (open_with(&device, i, index, settings) != BR_OK) {
                report.problem = br_format(arena, "%s", br_error_message());
                if (index == 0)
                    BR_PUSH(arena, &reports, report);
                break;
            }
            report.name = br_format(arena, "%s", device.name);
            report.is_auto = !found_auto;
            found_auto = true;
            device.driver->describe(&device, arena, &report.properties);
            br_device_close(&device);
            BR_PUSH(arena, &reports, report);
        }
    }
    *count = reports.count;
    return reports.items;
}
