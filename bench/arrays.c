/* arrays.c: times array operations on square matrices of floats that are on the device already, and
 * one hand-written kernel beside them. Usage: bench_arrays [SIDE] */
#include "base/clock.h"
#include "base/util.h"
#include "brook/array.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 7 };

static br_context *context;
static br_kernel *wave;

static void must(br_status status) {
    if (status != BR_OK) {
        fprintf(stderr, "%s\n", br_last_error());
        exit(1);
    }
}

static br_array *by_kernel(br_array *x) {
    br_array *y;
    must(br_array_call(wave, &x, 1, &y, 1));
    return y;
}

static void finish(br_array *result) {
    must(br_array_sync(br_scope_end(result)));
    br_array_release(result);
}

/* The first run compiles, and the best is shown. */
#define TIME(name, result)                                                                         \
    do {                                                                                           \
        int64_t best = INT64_MAX;                                                                  \
        for (int run = 0; run < RUNS; run++) {                                                     \
            int64_t start = br_clock_nanoseconds();                                                \
            br_scope_begin();                                                                      \
            finish(result);                                                                        \
            best = br_min(best, br_clock_nanoseconds() - start);                                   \
        }                                                                                          \
        printf("%-28s %10.3f ms\n", name, (double)best * 1e-6);                                    \
    } while (0)

static void time_maps(br_array *x, br_array *row) {
    TIME("-x", br_array_neg(x));
    TIME("sin(x) * 2 + 1, as a kernel", by_kernel(x));
    TIME("sin(x) * 2 + 1",
         br_array_add(br_array_mul(br_array_sin(x), br_array_int(2)), br_array_int(1)));
    TIME("x + row", br_array_add(x, row));
    TIME("x + column", br_array_add(x, br_array_expand(row, 1)));
    TIME("transpose", br_array_transpose(x));
    TIME("x[1:-1, 1:-1]", br_array_slice(x, 2, (br_slice[]){{1, -1}, {1, -1}}));
}

static void time_lines(br_array *x) {
    TIME("sum of columns", br_array_sum(x, 0));
    TIME("sum of rows", br_array_sum(x, 1));
    TIME("argmax", br_array_argmax(x, BR_ALL_AXES));
    TIME("cumsum of columns", br_array_cumsum(x, 0));
    TIME("cumsum of rows", br_array_cumsum(x, 1));
    TIME("sort of all", br_array_sort(x, BR_ALL_AXES, BR_ASCENDING));
    TIME("sort of rows", br_array_sort(x, 1, BR_ASCENDING));
    TIME("x[x > 0]", br_array_mask(x, br_array_gt(x, br_array_int(0))));
}

int main(int argc, char **argv) {
    int64_t side = argc > 1 ? strtoll(argv[1], NULL, 10) : 2000, shape[] = {side, side};
    br_module_desc source = {"kernel void wave(float x<>, out float y<>) { y = sin(x) * 2 + 1; }"};
    br_module *module;
    must(br_context_create(NULL, &context));
    must(br_module_load(&source, &module));
    must(br_module_kernel(module, "wave", &wave));
    br_scope_begin();
    br_array *x = br_array_random_normal(context, "float", 2, shape, 1);
    br_array *row = br_array_random_normal(context, "float", 1, shape, 2);
    must(br_array_sync(x));
    must(br_array_sync(row));
    printf("%s, %ld x %ld floats\n", br_context_device(context), (long)side, (long)side);
    time_maps(x, row);
    time_lines(x);
    TIME("normal numbers", br_array_random_normal(context, "float", 2, shape, 3));
    br_scope_end(NULL);
    br_module_release(module);
    br_context_destroy(context);
    return 0;
}
