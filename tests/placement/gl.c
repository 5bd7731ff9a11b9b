/* gl.c: "auto" where OpenGL is the only GPU. */
#include "support.h"

#include <dlfcn.h>
#include <stdio.h>

TEST(a_small_job_loads_no_driver) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(1000);
    for (int i = 0; i < 1000; i++)
        step(x);
    CHECK_LINE(x, 1, 1000);
    CHECK(!dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    CHECK(!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

TEST(a_call_with_too_many_streams_stays_on_the_cpu) {
    enum { INPUTS = 100 };
    char source[4096], *end = source + sprintf(source, "kernel void total(");
    for (int i = 0; i < INPUTS; i++)
        end += sprintf(end, "float x%d<>, ", i);
    end += sprintf(end, "out float y<>) {");
    for (int i = 0; i < INPUTS; i++)
        end += sprintf(end, "y += x%d;", i);
    sprintf(end, "}");
    open_auto(start_for_free, (br_context_desc){0});
    br_arg args[INPUTS + 1];
    br_stream *y = zeros(2);
    for (int i = 0; i < INPUTS; i++)
        args[i] = S(FLOATS(1, (float)i));
    args[INPUTS] = S(y);
    CHECK_OK(br_call(kernel_from(source), args, INPUTS + 1));
    CHECK_STREAM(y, 100, 4950);
    CHECK(has_started_gpu() && !is_on_gpu());
    step(y);
    CHECK(device_is("gl"));
    CHECK_STREAM(y, 101, 4951);
}

TEST(so_does_a_block_kernel_with_shuffles) {
    br_kernel *swap = kernel_from("__global__ void swap(float *x) {"
                                  "    x[threadIdx.x] = __shfl_xor_sync(3, x[threadIdx.x], 1);"
                                  "}");
    open_auto(start_for_free, (br_context_desc){0});
    br_stream *x = FLOATS(1, 2);
    for (int i = 0; i < 3; i++) {
        step(x);
        CHECK(device_is("gl"));
        CHECK_OK(br_call_grid(context, swap, &(br_grid_desc){.threads = {2}}, ARGS(S(x))));
        CHECK(!is_on_gpu());
    }
    CHECK_STREAM(x, 5, 4);
}

/* OpenGL has no atomics for an operator on two words. The call is recorded while the CPU runs. */
TEST(so_does_a_scatter_that_has_no_schedule) {
    br_kernel *least = kernel_from("reduce void least(int2 x<>, reduce int2 r) {"
                                   "    if (x.x < r.x) r = x;"
                                   "}");
    open_auto(start_for_free, (br_context_desc){0});
    br_stream *target = new_stream(SHAPED("int2", 2), (int[]){5, 50, 6, 60});
    br_stream *source = new_stream(SHAPED("int2", 3), (int[]){3, 30, 9, 90, 2, 20});
    CHECK_OK(br_stream_scatter(target, INTS(1, 0, 1), source, &(br_op_desc){.kernel = least}));
    CHECK_HOLDS(target, int, 5, 50, 2, 20);
    CHECK(has_started_gpu() && !is_on_gpu());
}
