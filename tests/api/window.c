/* window.c: calls that take several steps each, against the bound on pending ones. */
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
