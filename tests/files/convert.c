/* convert TYPE FROM TO...: for each three arguments, loads a stream of that type of types.br and
 * saves it. The type "array" stands for an array. Prints "ok" or the error, a line for each. */
#include "brook/array.h"

#include <stdio.h>
#include <string.h>

static br_status convert_array(br_context *context, const char *from, const char *to) {
    br_array *a = br_array_load(context, from);
    br_status status = br_array_save(a, to);
    br_array_release(a);
    return status;
}

static br_status convert_stream(br_context *context, const br_stream_desc *desc, const char *from,
                                const char *to) {
    br_stream *stream;
    br_status status = br_stream_create(context, desc, &stream);
    if (status == BR_OK)
        status = br_stream_load(stream, from, NULL);
    if (status == BR_OK)
        status = br_stream_save(stream, to, NULL);
    br_stream_release(stream);
    return status;
}

int main(int argc, char **argv) {
    br_context *context;
    br_module *module;
    if (br_context_create(NULL, &context) != BR_OK ||
        br_module_load(&(br_module_desc){.path = TYPES_PATH}, &module) != BR_OK) {
        fprintf(stderr, "%s\n", br_last_error());
        return 2;
    }
    bool has_failed = false;
    for (int i = 1; i + 2 < argc; i += 3) {
        br_stream_desc desc = {.type = argv[i], .module = module};
        br_status status = strcmp(desc.type, "array") == 0
                               ? convert_array(context, argv[i + 1], argv[i + 2])
                               : convert_stream(context, &desc, argv[i + 1], argv[i + 2]);
        puts(status == BR_OK ? "ok" : br_last_error());
        has_failed |= status != BR_OK;
    }
    br_module_release(module);
    br_context_destroy(context);
    return has_failed;
}
