/* main.c: plain C that calls the kernels of statistics.br as typed functions.
 *
 *     build/brook compile examples/compiled/statistics.br -o build/statistics
 *     cc -Iinclude -Ibuild examples/compiled/main.c build/statistics.c build/libbrook.a \
 *        -lm -pthread -o build/variance && build/variance
 */
#include "statistics.h"

#include <stdio.h>

enum { COUNT = 8 };

static br_status describe(br_context *context, const double values[COUNT]) {
    br_stream *stream;
    double total = 0, squares = 0;
    br_stream_desc desc = {.type = "double", .shape = {COUNT}};
    br_status status = br_stream_create(context, &desc, &stream);
    if (status == BR_OK)
        status = br_stream_upload(stream, values, COUNT * sizeof(double));
    if (status == BR_OK)
        status = add_up(stream, &total);
    if (status == BR_OK)
        status = squared_deviation(total / COUNT, stream, stream);
    if (status == BR_OK)
        status = add_up(stream, &squares);
    if (status == BR_OK)
        printf("mean %g, variance %g\n", total / COUNT, squares / COUNT);
    return status;
}

int main(void) {
    br_context *context = NULL;
    br_status status = br_context_create(NULL, &context);
    if (status == BR_OK)
        status = describe(context, (const double[COUNT]){2, 4, 4, 4, 5, 5, 7, 9});
    if (status != BR_OK)
        fprintf(stderr, "%s\n", br_last_error());
    br_context_destroy(context); /* This releases its streams too. */
    return status != BR_OK;
}
