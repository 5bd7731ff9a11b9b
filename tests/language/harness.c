#include "harness.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static br_context *the_context;
static br_module *modules[64];
static size_t module_count;

static void release_all(void) {
    br_context_destroy(the_context);
    while (module_count > 0)
        br_module_release(modules[--module_count]);
}

br_context *context(void) {
    if (!the_context) {
        br_status status = br_context_create(NULL, &the_context);
        if (status == BR_ERROR_UNAVAILABLE)
            test_skip("%s", br_last_error());
        CHECK_OK(status);
        atexit(release_all);
    }
    return the_context;
}

br_module *load(br_module_desc desc) {
    context();
    CHECK(module_count < BR_COUNTOF(modules));
    CHECK_OK(br_module_load(&desc, &modules[module_count]));
    return modules[module_count++];
}

br_module *load_file(const char *path) {
    return load((br_module_desc){.path = path});
}

br_module *load_text(const char *source) {
    return load((br_module_desc){.source = source});
}

br_stream *new_stream(br_stream_desc desc, const void *data) {
    br_stream *stream = NULL;
    CHECK_OK(br_stream_create(context(), &desc, &stream));
    if (data)
        CHECK_OK(br_stream_upload(stream, data, br_stream_bytes(stream)));
    return stream;
}

void download(br_stream *stream, void *data) {
    CHECK_OK(br_stream_download(stream, data, br_stream_bytes(stream)));
}

void call_block(br_module *module, const char *name, br_grid_desc grid, const br_arg *args,
                size_t count) {
    br_kernel *kernel = NULL;
    CHECK_OK(br_module_kernel(module, name, &kernel));
    CHECK_OK(br_call_grid(context(), kernel, &grid, args, count));
}

void call_kernel(br_module *module, const char *name, const br_arg *args, size_t count) {
    br_kernel *kernel = NULL;
    CHECK_OK(br_module_kernel(module, name, &kernel));
    CHECK_OK(br_call(kernel, args, count));
}

void add_row(table *t, const char *format, ...) {
    CHECK(t->row_count < MOST_ROWS);
    va_list args;
    va_start(args, format);
    int length = vsnprintf(t->rows[t->row_count++], ROW_BYTES, format, args);
    va_end(args);
    CHECK(length < ROW_BYTES);
}

uint64_t *run_table(const table *t, const operands *inputs, int columns) {
    char *source = NULL;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    CHECK(text);
    fputs("kernel void rows(ulong3 in<>, out ulong r<>) { switch (instance().y) {\n", text);
    for (int row = 0; row < t->row_count; row++)
        fprintf(text, "case %d: { %s } break;\n", row, t->rows[row]);
    fputs("} }\n", text);
    CHECK(fclose(text) == 0);
    br_module *module = load_text(source);
    free(source);

    br_stream_desc desc = {.type = "ulong3", .shape = {t->row_count, columns}};
    br_stream *in = new_stream(desc, inputs);
    desc.type = "ulong";
    br_stream *out = new_stream(desc, NULL);
    CALL(module, "rows", br_arg_stream(in), br_arg_stream(out));
    uint64_t *results = malloc((size_t)br_stream_bytes(out));
    CHECK(results);
    download(out, results);
    return results;
}

uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool same_double(double a, double b) {
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}
