/* devices.c: `brook devices`. */
#include "cli/cli.h"

#include "device/device.h"
#include "plan/stored_module.h"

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

static br_status load_module(br_arena *arena, br_invocation *invocation, const char *path) {
    br_bytes bytes;
    br_module *module;
    if (!br_is_module_path(path))
        return BR_MISUSE(invocation, "unexpected '%s', which is not a module file", path);
    BR_TRY(br_read_file(arena, path, BR_MAX_MODULE_BYTES, &bytes));
    BR_TRY(br_module_from_file(path, bytes, &module));
    br_module_drop(module);
    return BR_OK;
}

static br_status devices(br_arena *arena, br_invocation *invocation) {
    for (size_t i = 0; i < invocation->operands.count; i++)
        BR_TRY(load_module(arena, invocation, invocation->operands.items[i]));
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
    .help = "usage: brook devices [--json] [MODULE...]\n\n"
            "Lists each device with its properties, or with the reason why it is unavailable.\n"
            "The names are those that BROOK_DEVICE takes. A device without a compiler says\n"
            "what is missing, and whether the module files have code for it.\n\n"
            "  --json           print JSON\n",
    .takes = TAKES_JSON,
    .run = devices,
};
