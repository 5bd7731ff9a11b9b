/* devices.c: `brook devices`. */
#include "cli/cli.h"

#include "device/device.h"

#include <inttypes.h>
#include <stdio.h>

static void add_as_text(br_text *out, const br_device_report *device) {
    if (device->problem) {
        br_text_printf(out, "%s: unavailable: %s\n", device->name, device->problem);
        return;
    }
    br_text_printf(out, "%s%s\n", device->name, device->is_auto ? " (auto)" : "");
    for (size_t i = 0; i < device->properties.list.count; i++) {
        const br_property *property = &device->properties.list.items[i];
        if (property->text)
            br_text_printf(out, "  %s: %s\n", property->key, property->text);
        else
            br_text_printf(out, "  %s: %" PRId64 "\n", property->key, property->number);
    }
}

static void add_as_json(br_text *out, const br_device_report *device) {
    br_text_add(out, "  {\"name\": ");
    br_text_json_literal(out, device->name);
    br_text_printf(out, ", \"available\": %s, \"auto\": %s, \"reason\": ",
                   device->problem ? "false" : "true", device->is_auto ? "true" : "false");
    if (device->problem)
        br_text_json_literal(out, device->problem);
    else
        br_text_add(out, "null");
    br_text_add(out, ", \"properties\": {");
    for (size_t i = 0; i < device->properties.list.count; i++) {
        const br_property *property = &device->properties.list.items[i];
        br_text_add(out, i ? ", " : "");
        br_text_json_literal(out, property->key);
        br_text_add(out, ": ");
        if (property->text)
            br_text_json_literal(out, property->text);
        else
            br_text_printf(out, "%" PRId64, property->number);
    }
    br_text_add(out, "}}");
}

static br_status devices(br_arena *arena, br_invocation *invocation) {
    if (invocation->operands.count > 0)
        return BR_MISUSE(invocation, "unexpected '%s'", invocation->operands.items[0]);
    br_settings settings = {0};
    BR_TRY(br_settings_resolve(arena, &settings, false, false, NULL));
    size_t count = 0;
    const br_device_report *reports = br_device_survey(arena, &settings, &count);

    br_text out = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        if (invocation->json) {
            br_text_add(&out, i ? ",\n" : "");
            add_as_json(&out, &reports[i]);
        } else {
            add_as_text(&out, &reports[i]);
        }
    }
    printf(invocation->json ? "{\"devices\": [\n%s\n]}\n" : "%s", br_text_string(&out));
    return BR_OK;
}

const br_subcommand br_cli_devices = {
    .name = "devices",
    .summary = "list the devices",
    .help = "usage: brook devices [--json]\n\n"
            "Lists each device with its properties, or with the reason why it is unavailable.\n"
            "The names are those that BROOK_DEVICE takes.\n\n"
            "  --json           print JSON\n",
    .takes = TAKES_JSON,
    .run = devices,
};
