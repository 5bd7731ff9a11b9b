/* planning.c: what arrays cost on each device, and how they meet streams and kernels. */
#include "support.h"

#include <math.h>

static const char source[] =
    "kernel void scale(float k, float x<>, out float y<>) { y = k * x; }\n"
    "kernel void both(int k, out double sum<>, double a<>, int b<>, float g[], out int r<>) {\n"
    "    sum = a + b + k;\n"
    "    r = g[b] + instance().y;\n"
    "}\n"
    "kernel void odd(float x<>, vout[1] float y<>) { y = x; if ((int)x % 2) push(y); }\n"
    "__global__ void poke(float *x) { x[0] = 9; }\n";

static br_kernel *kernel(const char *name) {
    static br_module *module;
    br_kernel *found;
    if (!module)
        CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &module));
    CHECK_OK(br_module_kernel(module, name, &found));
    return found;
}

static void scale(double k, br_stream *x, br_stream *y) {
    CHECK_OK(br_call(kernel("scale"),
                     (br_arg[]){br_arg_real(k), br_arg_stream(x), br_arg_stream(y)}, 3));
}

TEST(an_expression_is_one_launch_whatever_its_scalars) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(1000));
    br_stats first = {0};
    for (int k = 2; k < 5; k++) {
        int64_t launches = stats().launches;
        br_scope_begin();
        const double *y = elements(
            br_array_add(br_array_mul(br_array_sin(x), br_array_real(k)), br_array_int(k - 1)));
        for (int i = 0; i < 1000; i++)
            CHECK(fabs(y[i] - (sin(i) * k + k - 1)) < 4e-6);
        br_scope_end(NULL);
        first = k == 2 ? stats() : first;
        CHECK_EQUAL(stats().launches - launches, fuses() ? 1 : 3);
        CHECK_EQUAL(stats().compiles, first.compiles);
    }
    CHECK(!fuses() || stats().peak_bytes < 3 * br_array_bytes(x));
}

TEST(broadcasts_and_reshapes_fuse_into_a_reduction) {
    FRESH_CONTEXT();
    br_array *table = br_array_mul(ramp(SHAPE(40, 1)), ramp(SHAPE(50)));
    br_array *flat = br_array_add(br_array_reshape(table, SHAPE(-1)), ramp(SHAPE(2000)));
    CHECK_EQUAL(*elements(br_array_sum(flat, 0)), (39 * 20) * (49 * 25) + 1999 * 1000);
    CHECK_EQUAL(stats().launches, fuses() ? 1 : 3);
}

TEST(arrays_fuse_with_kernels_in_both_directions) {
    FRESH_CONTEXT();
    br_stream *s;
    CHECK_OK(br_stream_create(context, &(br_stream_desc){.shape = {2, 2}}, &s));
    scale(2, br_array_stream(br_array_add(ramp(SHAPE(2, 2)), br_array_int(1))), s);
    br_array *negated = br_array_neg(br_array_of(s));
    CHECK_OK(br_array_store(negated, s));
    scale(10, s, s);
    CHECK_ARRAY(br_array_of(s), "float<2, 2>: -20 -40 -60 -80");
    CHECK_EQUAL(stats().launches, fuses() ? 1 : 4);
    CHECK_ARRAY(negated, "float<2, 2>: -2 -4 -6 -8");
}

TEST(a_kernel_takes_broadcast_operands) {
    FRESH_CONTEXT();
    br_array *results[2], *k = br_array_int(100);
    CHECK_OK(br_array_call(kernel("both"),
                           OPERANDS(k, ramp(SHAPE(2, 1)), ramp(SHAPE(3)), ramp(SHAPE(2))), results,
                           2));
    CHECK_ARRAY(results[0], "double<2, 3>: 100 101 102 101 102 103");
    CHECK_ARRAY(results[1], "int<2, 3>: 0 1 1 1 2 2");
    CHECK_OK(br_array_call(kernel("both"), OPERANDS(k, br_array_real(0.5), ramp(SHAPE(2)), k),
                           results, 2));
    CHECK_ARRAY(results[0], "double<2>: 100.5 101.5");
    CHECK_ERROR(br_array_call(kernel("scale"), OPERANDS(results[0], k), results, 1), BR_ERROR_TYPE,
                "br_array_call: 'k' is a constant, which takes a scalar, not double<2>");
    CHECK_REFUSED(results[0], BR_ERROR_TYPE, "'k' is a constant");
    CHECK_ERROR(br_array_call(kernel("scale"), &k, 1, results, 1), BR_ERROR_ARGUMENT,
                "'scale' takes 2 operands and gives 1 results, not 1 and 1");
    CHECK_ERROR(br_array_call(kernel("odd"), &k, 1, results, 1), BR_ERROR_TYPE, "'y' of 'odd'");
}

TEST(an_array_follows_what_kernels_do_to_its_stream) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(6)), *table = br_array_reshape(x, SHAPE(2, 3));
    br_arg own = br_arg_stream(br_array_stream(table));
    CHECK_EQUAL(br_stream_extent(br_array_stream(table), 1), 3);
    CHECK_OK(br_call(kernel("odd"), (br_arg[]){own, own}, 2));
    CHECK_ARRAY(table, "float<3>: 1 3 5");
    CHECK_ARRAY(x, "float<6>: 0 1 2 3 4 5");
}

TEST(a_reshape_takes_no_memory_and_no_write_shows_through_it) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(4)), *shaped[5];
    int64_t bytes = stats().bytes;
    br_stream *streams[BR_COUNTOF(shaped)];
    for (size_t i = 0; i < BR_COUNTOF(shaped); i++) {
        streams[i] = br_array_stream(shaped[i] = br_array_reshape(x, SHAPE(2, 2)));
        CHECK_OK(br_stream_sync(streams[i]));
    }
    CHECK_EQUAL(stats().bytes, bytes);

    scale(2, streams[0], streams[0]);
    CHECK_OK(br_stream_upload(streams[1], (float[]){4, 3, 2, 1}, 16));
    CHECK_OK(br_call_grid(context, kernel("poke"), &(br_grid_desc){0},
                          (br_arg[]){br_arg_stream(streams[2])}, 1));
    br_array *updated = br_array_with_slice(shaped[3], SLICES({0, 1}), br_array_int(7));
    br_array_release(shaped[3]);
    CHECK_ARRAY(shaped[0], "float<2, 2>: 0 2 4 6");
    CHECK_ARRAY(shaped[2], "float<2, 2>: 9 1 2 3");
    CHECK_ARRAY(updated, "float<2, 2>: 7 7 2 3");
    CHECK_ARRAY(x, "float<4>: 0 1 2 3");

    br_array *flat = br_array_reshape(shaped[1], SHAPE(4));
    CHECK_OK(br_stream_sort(br_array_stream(flat), NULL));
    CHECK_ARRAY(flat, "float<4>: 1 2 3 4");
    CHECK_ARRAY(shaped[1], "float<2, 2>: 4 3 2 1");
}

TEST(wrapped_memory_is_read_and_written) {
    FRESH_CONTEXT();
    static float memory[] = {1, 2, 3, 4, 5, 6};
    br_stream *s;
    CHECK_OK(br_stream_wrap(context, &(br_stream_desc){.shape = {6}}, BR_MEMORY_HOST, memory, &s));
    br_array *table = br_array_reshape(br_array_of(s), SHAPE(2, 3));
    CHECK_OK(br_array_store(br_array_reshape(br_array_transpose(table), SHAPE(6)), s));
    CHECK_OK(br_stream_release(s));
    CHECK(memory[1] == 4 && memory[4] == 3);
    CHECK_ARRAY(table, "float<2, 3>: 1 2 3 4 5 6");
}

TEST(a_loop_of_updates_works_in_place) {
    enum { COUNT = 10000 };
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(COUNT));
    for (int i = 0; i < 300; i++) {
        br_scope_begin();
        CHECK_OK(br_array_assign(x, br_array_with_slice(x, SLICES({i, i + 1}), br_array_int(-i))));
        br_scope_end(NULL);
    }
    const double *got = elements(x);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], i < 300 ? -i : i);
    /* The reference runs each update at once, while the old array is still held. */
    CHECK(stats().peak_bytes < (is_lazy() ? 2 : 3) * br_array_bytes(x));
}

TEST(random_numbers_are_the_same_as_the_interpreters) {
    enum { COUNT = 500 };
    static double got[2][3][COUNT];
    for (int is_reference = 0; is_reference < 2; is_reference++) {
        open_context(is_reference ? (br_context_desc){.device = "check", .debug = ""}
                                  : (br_context_desc){0});
        br_array *drawn[] = {
            br_array_random_normal(context, "float", SHAPE(COUNT), 1),
            br_array_random_normal(context, "double", SHAPE(COUNT), 2),
            br_array_random_integers(context, "long", SHAPE(COUNT), 3, -5, 1L << 40)};
        for (int i = 0; i < 3; i++)
            memcpy(got[is_reference][i], elements(drawn[i]), sizeof got[0][0]);
    }
    for (int i = 0; i < 3 * COUNT; i++)
        CHECK_EQUAL(got[0][i / COUNT][i % COUNT], got[1][i / COUNT][i % COUNT]);
}
