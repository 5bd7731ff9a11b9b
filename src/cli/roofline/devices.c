/* devices.c: the calibrations of this machine's devices, as text and as JSON. */
#include "cli/roofline/roofs.h"

#include "cli/figures.h"
#include "device/device.h"
#include "roofline/identity.h"

#include <string.h>

br_status br_roofs_add(br_arena *arena, const br_settings *settings, const char *device, bool again,
                       br_roofs *roofs) {
    bool lacks_number = strcmp(device, "cuda") == 0 || strcmp(device, "gl") == 0;
    br_roof roof = {lacks_number ? br_format(arena, "%s:0", device) : device};
    for (size_t i = 0; i < roofs->count; i++)
        if (strcmp(roofs->items[i].name, roof.name) == 0)
            return BR_OK;
    BR_TRY(br_calibrate(settings, roof.name, again, &roof.calibration));
    BR_PUSH(arena, roofs, roof);
    return BR_OK;
}

/* A GPU that cannot be measured, as when it is full, does not hide the devices before it. */
static br_status add_numbered(br_arena *arena, const br_settings *settings, const char *driver,
                              int index, bool again, br_roofs *roofs) {
    br_status status =
        br_roofs_add(arena, settings, br_format(arena, "%s:%d", driver, index), again, roofs);
    if (status != BR_OK && status != BR_ERROR_UNAVAILABLE)
        fprintf(stderr, "brook: warning: %s\n", br_error_message());
    return status;
}

br_status br_roofs_add_gpus(br_arena *arena, const br_settings *settings, bool again,
                            br_roofs *roofs) {
    if (strcmp(settings->device, "check") == 0)
        return BR_OK;
    if (strcmp(settings->device, "auto") != 0 && strcmp(settings->device, "cpu") != 0 &&
        !settings->old_request)
        return br_roofs_add(arena, settings, settings->device, again, roofs);
    int index = 0;
    br_status status = BR_OK;
    while (index <= BR_MAX_DEVICE_INDEX && status == BR_OK)
        status = add_numbered(arena, settings, "cuda", index++, again, roofs);
    bool lacks_cuda = index == 1 && status == BR_ERROR_UNAVAILABLE;
    int count = lacks_cuda && br_device_may_exist("gl") ? br_gl_driver.count(true) : 0;
    for (index = 0; index < count; index++)
        add_numbered(arena, settings, "gl", index, again, roofs);
    return BR_OK;
}

static void print_precision(const char *name, const br_calibration *c, ir_precision precision) {
    printf("  %s: %s GFLOP/s, from %s flops per byte; %s divisions/s, %s sines/s\n", name,
           br_word_number(c->peak[precision] / BR_GIGA).text,
           br_word_number(c->peak[precision] / c->bandwidth).text,
           br_word_count(c->divisions[precision]).text, br_word_count(c->sines[precision]).text);
}

static void print_roof(const br_roof *roof) {
    const br_calibration *c = &roof->calibration;
    printf("%s\n", roof->name);
    print_precision("single", c, IR_SINGLE);
    print_precision("double", c, IR_DOUBLE);
    printf("  memory: %s GB/s", br_word_number(c->bandwidth / BR_GIGA).text);
    if (c->cache_bytes > 0)
        printf("; %s GB/s in a cache of about %s",
               br_word_number(c->cache_bandwidth / BR_GIGA).text,
               br_word_bytes(c->cache_bytes).text);
    if (c->upload > 0)
        printf("\n  link: %s GB/s to it, %s GB/s from it, and %s for each copy",
               br_word_number(c->upload / BR_GIGA).text, br_word_number(c->download / BR_GIGA).text,
               br_word_time(c->latency).text);
    printf("\n  costs: %s to launch, %s to compile, %s to start\n", br_word_time(c->launch).text,
           br_word_time(c->compile).text, br_word_time(c->startup).text);
}

void br_roofs_print(const br_roofs *roofs) {
    for (size_t i = 0; i < roofs->count; i++)
        print_roof(&roofs->items[i]);
}

static void add_as_json(br_text *out, const br_roof *roof) {
    const br_calibration *c = &roof->calibration;
    const struct {
        const char *key;
        double value;
    } figures[] = {{"single_peak", c->peak[IR_SINGLE]},
                   {"single_divisions", c->divisions[IR_SINGLE]},
                   {"single_sines", c->sines[IR_SINGLE]},
                   {"double_peak", c->peak[IR_DOUBLE]},
                   {"double_divisions", c->divisions[IR_DOUBLE]},
                   {"double_sines", c->sines[IR_DOUBLE]},
                   {"bandwidth", c->bandwidth},
                   {"cache_bandwidth", c->cache_bandwidth},
                   {"cache_bytes", c->cache_bytes},
                   {"upload", c->upload},
                   {"download", c->download},
                   {"latency", c->latency},
                   {"launch", c->launch},
                   {"compile", c->compile},
                   {"startup", c->startup}};
    br_text_add(out, "  {\"name\": ");
    br_text_json_literal(out, roof->name);
    for (size_t i = 0; i < BR_COUNTOF(figures); i++)
        br_text_printf(out, ", \"%s\": %.4g", figures[i].key, figures[i].value);
    br_text_add(out, "}");
}

void br_roofs_print_json(br_arena *arena, const br_roofs *roofs) {
    br_text out = {.arena = arena};
    for (size_t i = 0; i < roofs->count; i++) {
        br_text_add(&out, i ? ",\n" : "");
        add_as_json(&out, &roofs->items[i]);
    }
    printf("{\"devices\": [\n%s\n]}\n", br_text_string(&out));
}
