/* module.c: loading kernel source, and finding kernels in it. */
#include "api/handles.h"
#include "base/process.h"
#include "base/text.h"
#include "plan/stored_module.h"

#include <string.h>

enum { MAX_NAMES_SHOWN = 20 };

typedef struct loading {
    const br_module_desc *desc;
    br_module **module;
} loading;

static br_status add_options(br_command *options, const char *flag, const char *const *values) {
    for (; values && *values; values++) {
        if (!**values)
            return BR_FAIL(BR_ERROR_ARGUMENT,
                           "br_module_desc has an empty define or include folder");
        br_command_add(options, br_format(options->arena, "%s%s", flag, *values));
    }
    return BR_OK;
}

static br_status load_stored(br_arena *arena, const br_module_desc *desc, br_module **module) {
    const char *name = desc->path ? desc->path : "<data>";
    const char *fixed = desc->source                      ? "source"
                        : desc->defines && *desc->defines ? "defines"
                        : desc->fast_math                 ? "fast_math"
                        : desc->std                       ? "std"
                                                          : NULL;
    br_bytes bytes = {desc->data, desc->size};
    if (fixed)
        return BR_FAIL(
            BR_ERROR_ARGUMENT,
            "br_module_desc has '%s', but the module '%s' got its own from 'brook compile'", fixed,
            name);
    if (!desc->data)
        BR_TRY(br_read_file(arena, name, BR_MAX_MODULE_BYTES, &bytes));
    return br_module_from_file(name, bytes, module);
}

static br_status load(br_arena *arena, void *data) {
    const br_module_desc *desc = ((loading *)data)->desc;
    if (desc->data || (!desc->source && br_is_module_path(desc->path)))
        return load_stored(arena, desc, ((loading *)data)->module);
    br_command options = {.arena = arena};
    BR_TRY(add_options(&options, "-D", desc->defines));
    BR_TRY(add_options(&options, "-I", desc->include_dirs));
    if (options.words.count > 0)
        br_command_add(&options, NULL);
    br_source source = {.path = desc->path ? desc->path : "<source>",
                        .text = desc->source,
                        .compiler = desc->compiler,
                        .options = options.words.items};
    bool is_brookgpu = desc->std && strcmp(desc->std, "brookgpu") == 0;
    if (desc->std && !is_brookgpu && strcmp(desc->std, "brook") != 0)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the dialect '%s' is unknown; it must be 'brook' or 'brookgpu'", desc->std);
    return br_module_compile(&source, desc->fast_math, is_brookgpu, ((loading *)data)->module);
}

br_status br_module_load(const br_module_desc *desc, br_module **module) {
    BR_REQUIRE(module);
    *module = NULL;
    BR_REQUIRE(desc);
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_module_desc"));
    if (desc->size && !desc->data)
        return BR_FAIL(BR_ERROR_ARGUMENT, "br_module_desc has a size but no data");
    if (!desc->source && !desc->path && !desc->data)
        return BR_FAIL(BR_ERROR_ARGUMENT, "br_module_desc has neither a source nor a path");
    return br_with_arena(load, &(loading){desc, module});
}

void br_module_release(br_module *module) {
    br_module_drop(module);
}

const char *br_module_kernel_name(const br_module *module, size_t index) {
    return module && index < module->kernels.count ? module->kernels.items[index].source->name
                                                   : NULL;
}

static br_status explain_missing(const br_module *module, const char *name) {
    for (size_t i = 0; i < module->helpers.count; i++)
        if (strcmp(module->helpers.items[i], name) == 0)
            return BR_FAIL(BR_ERROR_ARGUMENT, "'%s' is a helper, which only kernels can call",
                           name);
    size_t count = module->kernels.count;
    br_set_error("the module has no kernel '%s'; it has%s", name, count ? "" : " none");
    for (size_t i = 0; i < count && i <= MAX_NAMES_SHOWN; i++)
        br_set_error("%s%s %s", br_error_message(), i ? "," : "",
                     i < MAX_NAMES_SHOWN ? module->kernels.items[i].source->name : "...");
    return BR_ERROR_ARGUMENT;
}

br_status br_module_kernel(br_module *module, const char *name, br_kernel **kernel) {
    BR_REQUIRE(kernel);
    *kernel = NULL;
    BR_REQUIRE(module);
    BR_REQUIRE(name);
    for (size_t i = 0; i < module->kernels.count; i++) {
        if (strcmp(module->kernels.items[i].source->name, name) == 0) {
            *kernel = &module->kernels.items[i];
            return BR_OK;
        }
    }
    return explain_missing(module, name);
}
