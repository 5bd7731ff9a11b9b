/* order.c: however calls are deferred and fused, each acts as if it ran at once. */
#include "fixture.h"

TEST(an_output_may_be_the_gather_too) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("float", 3, 3), ramp(9));
    CALL("add_transpose", S(x), S(x), S(x));
    CHECK_STREAM(x, 0, 4, 8, 4, 8, 12, 8, 12, 16);

    enum { SIDE = 300 }; /* enough for several threads and blocks */
    x = new_stream(SHAPED("float", SIDE, SIDE), ramp(SIDE * SIDE));
    CALL("add_transpose", S(x), S(x), S(x));
    const float *got = elements(x);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            CHECK_EQUAL(got[row * SIDE + column], (SIDE + 1) * (row + column));
}

TEST(two_outputs_may_replace_their_two_inputs) {
    FRESH_CONTEXT();
    br_stream *a = FLOATS(5, 7), *b = FLOATS(1, 2);
    CALL("sum_and_difference", S(a), S(b), S(b), S(a));
    CHECK_STREAM(b, 6, 9);
    CHECK_STREAM(a, 4, 5);
}

TEST(outputs_start_at_zero_and_discard_keeps_them) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, -2, 3), *y = FLOATS(7, 8, 9), *before = zeros(3), *unused = zeros(3);
    CHECK_OK(br_stream_assign(before, y));
    CALL("keep_positive", S(x), S(y));
    CALL("keep_positive", S(x), S(unused));
    CALL("accumulate", S(x), S(x));
    CHECK_STREAM(y, 1, 8, 3);
    CHECK_STREAM(unused, 1, 0, 3);
    CHECK_STREAM(before, 7, 8, 9);
    CHECK_STREAM(x, 1, -2, 3);
}

TEST(an_upload_does_not_reach_earlier_calls) {
    FRESH_CONTEXT();
    br_stream *b = FLOATS(1, 2), *a = affine(1, 1, b);
    float sevens[] = {7, 7};
    CHECK_OK(br_stream_upload(b, sevens, sizeof sevens));
    sevens[0] = 0;
    CHECK_STREAM(a, 2, 3);
    CHECK_STREAM(b, 7, 7);
}

TEST(an_upload_does_not_reach_a_stream_that_was_fused_away) {
    FRESH_CONTEXT();
    br_stream *b = FLOATS(1, 2), *a = affine(1, 1, b);
    CHECK_EQUAL(sum(a), 5);
    CHECK_OK(br_stream_upload(b, (float[]){7, 7}, 2 * sizeof(float)));
    CHECK_STREAM(a, 2, 3);
}

TEST(an_input_may_be_released_before_the_work_runs) {
    FRESH_CONTEXT();
    br_stream *a = FLOATS(1, 2), *b = affine(2, 0, a);
    CHECK_OK(br_stream_release(a));
    FLOATS(9, 9); /* would reuse a's memory */
    CHECK_STREAM(b, 2, 4);
}

TEST(a_module_may_be_released_before_the_work_runs) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2), *y = zeros(2);
    /* The second module is likely to get the first one's address, and must not get its code. */
    const char *sources[] = {"kernel void f(float x<>, out float y<>) { y = x + 10; }",
                             "kernel void f(float x<>, out float y<>) { y = x + 20; }"};
    for (int i = 0; i < 2; i++) {
        br_module *own;
        br_kernel *f;
        CHECK_OK(br_module_load(&(br_module_desc){.source = sources[i]}, &own));
        CHECK_OK(br_module_kernel(own, "f", &f));
        CHECK_OK(br_call(f, (br_arg[]){S(x), S(y)}, 2));
        br_module_release(own);
        CHECK_LINE(y, 1, 11 + 10 * i);
    }
}

TEST(the_same_kernels_wired_differently_are_different_work) {
    FRESH_CONTEXT();
    br_stream *d = FLOATS(7), *e = FLOATS(3), *r = zeros(1);
    CALL("multiply", S(d), S(e), S(r));
    CALL("subtract", S(r), S(e), S(r));
    CHECK_STREAM(r, 18);
    CALL("multiply", S(d), S(e), S(r));
    CALL("subtract", S(r), S(d), S(r));
    CHECK_STREAM(r, 14);
    CALL("multiply", S(d), S(d), S(r));
    CALL("subtract", S(r), S(d), S(r));
    CHECK_STREAM(r, 42);
}

TEST(swap_and_assign_carry_pending_values_and_shapes) {
    FRESH_CONTEXT();
    br_stream *a = affine(1, 1, FLOATS(1, 2, 3)), *b = new_stream(SHAPED("float", 2, 2), ramp(4));
    CHECK_OK(br_stream_swap(a, b));
    CHECK_OK(br_stream_swap(a, a));
    CHECK(br_stream_rank(a) == 2 && br_stream_rank(b) == 1);
    CHECK_STREAM(a, 0, 1, 2, 3);
    CHECK_OK(br_stream_assign(a, b));
    CHECK_OK(br_stream_assign(a, a));
    CALL("affine", R(10), R(0), S(b), S(b));
    CHECK_STREAM(b, 20, 30, 40);
    CHECK_STREAM(a, 2, 3, 4);
}

static void count_up(br_stream *u, br_stream *v, int rounds) {
    for (int i = 0; i < rounds; i++) {
        CALL("affine", R(1), R(1), S(u), S(u));
        CALL("add", S(v), S(u), S(v));
    }
}

TEST(a_long_loop_needs_few_compiles_and_constant_memory) {
    FRESH_CONTEXT();
    br_stream *u = zeros(100), *v = zeros(100);
    count_up(u, v, 1000);
    br_stats halfway = stats();
    count_up(u, v, 1000);
    CHECK(halfway.launches > 0);
    CHECK_EQUAL(stats().peak_bytes, halfway.peak_bytes);
    CHECK_LINE(u, 0, 2000);
    CHECK_LINE(v, 0, 2001000);
    CHECK(stats().compiles <= 10);
    CHECK_EQUAL(stats().calls, 4000);
}

TEST(a_long_loop_of_gathers_ping_pongs) {
    FRESH_CONTEXT();
    br_stream *a = new_stream(SHAPED("float", 400), ramp(400)), *b = zeros(400);
    for (int i = 0; i < 301; i++) {
        CALL("shift", br_arg_int(1), S(a), S(b));
        CHECK_OK(br_stream_swap(a, b));
    }
    const float *last = elements(a), *before = elements(b);
    for (int i = 0; i < 400; i++)
        CHECK(last[i] == br_min(i + 301, 399) && before[i] == br_min(i + 300, 399));
    CHECK(stats().compiles <= 10);
}

TEST(five_thousand_streams_add_up) {
    FRESH_CONTEXT();
    br_stream *total = zeros(3);
    for (int i = 0; i < 5000; i++)
        CALL("add", S(total), S(FLOATS(1, 1, 1)), S(total));
    CHECK_STREAM(total, 5000, 5000, 5000);
    CHECK(stats().compiles <= 10);
}
