/* harness.h: runs kernels through the C API, on the device that the environment names. */
#ifndef TESTS_LANGUAGE_HARNESS_H
#define TESTS_LANGUAGE_HARNESS_H

#include "brook/brook.h"
#include "test.h"

br_context *context(void);

/* Modules and streams last until the program ends. If the device is missing the test is skipped. */
br_module *load(br_module_desc desc);
br_module *load_file(const char *path);
br_module *load_text(const char *source);

/* `data` may be NULL. */
br_stream *new_stream(br_stream_desc desc, const void *data);
#define STREAM(element, data, ...)                                                                 \
    new_stream((br_stream_desc){.type = (element), .shape = {__VA_ARGS__}}, data)
void download(br_stream *stream, void *data);

void call_kernel(br_module *module, const char *name, const br_arg *args, size_t count);
#define CALL(module, name, ...)                                                                    \
    call_kernel(module, name, (br_arg[]){__VA_ARGS__},                                             \
                sizeof((br_arg[]){__VA_ARGS__}) / sizeof(br_arg))

/* Launches a __global__ kernel. */
void call_block(br_module *module, const char *name, br_grid_desc grid, const br_arg *args,
                size_t count);

/* Many small computations in one kernel, which is compiled once. */

enum { MOST_ROWS = 400, ROW_BYTES = 160 };

typedef struct table {
    char rows[MOST_ROWS][ROW_BYTES];
    int row_count;
} table;

typedef struct operands {
    uint64_t x, y, z;
} operands;

/* A row is statements that set the `ulong r` from the `ulong3 in`. */
void add_row(table *t, const char *format, ...) BR_PRINTF(2, 3);

/* `inputs` has `columns` entries for each row, and so has the result, which the caller frees. */
uint64_t *run_table(const table *t, const operands *inputs, int columns);

uint64_t bits_of(double value);
double double_of(uint64_t bits);

/* Equal bits, or both NaN. */
bool same_double(double a, double b);

#endif
