/* window.c: calls that are several nodes each, against the bound on pending ones. */
#include "fixture.h"

#include <stdio.h>

/* The window is full in the middle of this call. */
TEST(every_parameter_of_the_largest_kernel_may_need_an_adapter) {
    enum { INPUTS = 255 };
    FRESH_CONTEXT();
    char *source = host_memory(INPUTS + 2, 32), *end = source;
    end += sprintf(end, "kernel void f(");
    for (int i = 0; i < INPUTS; i++)
        end += sprintf(end, "float x%d<>, ", i);
    sprintf(end, "out float y<>) { y = x0 + x100 + x254; }");
    br_module *wide;
    br_kernel *kernel;
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &wide));
    CHECK_OK(br_module_kernel(wide, "f", &kernel));

    br_stream *x = COUNTING(INPUTS + 2), *y = zeros(2);
    br_arg args[INPUTS + 1];
    for (int i = 0; i < INPUTS; i++)
        args[i] = S(span(x, i, i + 2));
    args[INPUTS] = S(y);
    for (int i = 0; i < 100; i++)
        CALL("affine", R(1), R(1), S(y), S(y));
    br_stream *earlier = affine(1, 0, y);
    CHECK_OK(br_call(kernel, args, INPUTS + 1));
    br_module_release(wide);
    CHECK_STREAM(y, 354, 357);
    CHECK_STREAM(earlier, 100, 100);
}

TEST(a_loop_over_views_passes_the_window) {
    FRESH_CONTEXT();
    br_stream *x = zeros(400);
    for (int i = 0; i < 398; i += 2) {
        br_stream *from = span(x, i, i + 2), *to = span(x, i + 2, i + 4);
        CALL("affine", R(1), R(1), S(from), S(to));
        CHECK_OK(br_stream_release(from));
        CHECK_OK(br_stream_release(to));
    }
    const float *got = elements(x);
    for (int i = 0; i < 400; i++)
        CHECK_EQUAL(got[i], i >> 1);
}

/* Each round takes the mean from a stream, which leaves the first result as it is. */
static void centre(br_stream *x, br_stream *total, int rounds) {
    for (int i = 0; i < rounds; i++) {
        CALL("sum", S(x), S(total));
        CALL("affine", R(0.25), R(0), S(total), S(total));
        CALL("subtract", S(x), S(total), S(x));
    }
    CHECK_STREAM(x, -1.5f, -0.5f, 0.5f, 1.5f);
}

TEST(a_solvers_loop_stops_compiling) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(4), *total = zeros(1);
    centre(x, total, 500);
    int64_t compiles = stats().compiles;
    centre(x, total, 2000);
    CHECK_EQUAL(stats().compiles, compiles);
}

TEST(uploads_to_views_do_not_pile_up) {
    enum { ROWS = 64, COLUMNS = 4096, BYTES = ROWS * COLUMNS * sizeof(float) };
    open_context((br_context_desc){.memory_limit = BYTES + BYTES / 4});
    const float *data = ramp(ROWS * COLUMNS);
    br_stream *x = new_stream(SHAPED("float", ROWS, COLUMNS), NULL);
    for (int row = 0; row < ROWS; row++)
        CHECK_OK(br_stream_upload(window(x, row, 0, row + 1, COLUMNS), data + row * COLUMNS,
                                  COLUMNS * sizeof *data));
    CHECK_LINE(x, 1, 0);
}
