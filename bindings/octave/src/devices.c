/* devices.c: the devices that gpuArray may use, and the one context on the chosen one.
 * A gpuArray is a request for the GPU, so "auto" here means CUDA if present, and else the CPU. */
#include "package.h"

#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static br_context *context;

static const char *named_device(void) {
    const char *name = getenv("BROOK_DEVICE");
    return name && *name && strcmp(name, "auto") != 0 ? name : NULL;
}

static br_status open_device(const char *name, br_context **opened) {
    return br_context_create(&(br_context_desc){.device = name}, opened);
}

br_context *current_context(void) {
    if (context)
        return context;
    const char *name = named_device();
    br_status status = open_device(name ? name : "cuda", &context);
    must(status == BR_ERROR_UNAVAILABLE && !name ? open_device("cpu", &context) : status);
    return context;
}

void close_device(void) {
    release_all_handles();
    br_context_destroy(context);
    context = NULL;
}

static void set_field(mxArray *record, const char *key, mxArray *content) {
    mxAddField(record, key);
    mxSetField(record, 0, key, content);
}

static br_status describe(br_arena *arena, const char *name, mxArray **record) {
    br_settings settings = {0};
    br_device device;
    br_properties properties = {0};
    BR_TRY(br_settings_resolve(arena, &settings, false, false, NULL));
    BR_TRY(br_device_open(&device, name, &settings));
    *record = mxCreateStructMatrix(1, 1, 0, NULL);
    set_field(*record, "name", mxCreateString(device.name));
    device.driver->describe(&device, arena, &properties);
    br_device_close(&device);
    for (size_t i = 0; i < properties.list.count; i++) {
        const br_property *p = &properties.list.items[i];
        set_field(*record, p->key,
                  p->text ? mxCreateString(p->text) : mxCreateDoubleScalar((double)p->number));
    }
    return BR_OK;
}

typedef struct survey {
    mxArray *records[BR_MAX_DEVICE_INDEX + 1];
    int count;
} survey;

static br_status find_devices(br_arena *arena, void *data) {
    survey *found = data;
    const char *name = named_device(), *why = "";
    for (; !name && found->count <= BR_MAX_DEVICE_INDEX; found->count++) {
        char gpu[24];
        snprintf(gpu, sizeof gpu, "cuda:%d", found->count);
        if (describe(arena, gpu, &found->records[found->count]) != BR_OK) {
            why = br_arena_string(arena, br_last_error(), strlen(br_last_error()));
            break;
        }
    }
    if (found->count > 0)
        return BR_OK;
    BR_TRY(describe(arena, name ? name : "cpu", &found->records[found->count++]));
    set_field(found->records[0], "reason", mxCreateString(name ? "BROOK_DEVICE names it" : why));
    return BR_OK;
}

/* records = devices(): a struct of properties for each. */
void devices_command(const request *r) {
    survey found = {0};
    must(br_with_arena(find_devices, &found));
    r->results[0] = mxCreateCellMatrix(1, found.count);
    for (int i = 0; i < found.count; i++)
        mxSetCell(r->results[0], i, found.records[i]);
}

/* state = device(): the name and counters of the device in use. */
void device_command(const request *r) {
    br_stats stats;
    must(br_context_stats(current_context(), &stats));
    r->results[0] = mxCreateStructMatrix(1, 1, 0, NULL);
    set_field(r->results[0], "name", mxCreateString(br_context_device(context)));
    set_field(r->results[0], "bytes", mxCreateDoubleScalar((double)stats.bytes));
    set_field(r->results[0], "launches", mxCreateDoubleScalar((double)stats.launches));
}

/* select([name]) ends every gpuArray, unless the device cannot be opened. */
void select_command(const request *r) {
    br_context *opened = NULL;
    if (r->count > 0)
        must(open_device(text_argument(r, 0), &opened));
    close_device();
    context = opened;
}

/* wait() */
void wait_command(const request *r) {
    (void)r;
    if (context)
        must(br_context_sync(context));
}
