#include "plan/stored_module.h"

#include "device/precompiled.h"

#include <string.h>

typedef struct loading {
    const char *name;
    br_bytes bytes;
    br_module **module;
} loading;

/* The text's line markers name the user's files, so the path only tells the language. */
br_status br_module_from_source(const br_module_source *source, br_module **module) {
    br_source text = {.path = strcmp(source->dialect, "cuda") == 0 ? "module.cu" : "module.br",
                      .text = source->text};
    return br_module_compile(&text, source->fast_math, strcmp(source->dialect, "brookgpu") == 0,
                             module);
}

static br_status load(br_arena *arena, void *data) {
    const loading *job = data;
    br_module_file file;
    BR_TRY(br_module_file_read(arena, job->name, job->bytes, &file));
    for (size_t i = 0; i < file.code.count; i++)
        BR_TRY(br_precompiled_add(file.code.items[i].pack, &file.code.items[i].checksum));
    return job->module ? br_module_from_source(&file.source, job->module) : BR_OK;
}

br_status br_module_from_file(const char *name, br_bytes bytes, br_module **module) {
    return br_with_arena(load, &(loading){name, bytes, module});
}
