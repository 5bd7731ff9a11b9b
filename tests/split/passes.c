/* passes.c: what calls under limits compute, how many launches they take, and what is refused. */
#include "support.h"

static void limit(const char *limits) {
    open_limited("kernels.br", limits);
}

static br_stream *ints(int64_t count) {
    return new_stream(SHAPED("int", count), NULL);
}

static int64_t launches(void) {
    CHECK_OK(br_context_sync(context));
    return stats().launches;
}

static void run_wide(void) {
    enum { INPUTS = 40, OUTPUTS = 24, COUNT = 37 };
    uint32_t x[INPUTS][COUNT], hash[COUNT] = {0};
    br_stream *y[OUTPUTS];
    br_arg args[INPUTS + OUTPUTS + 1] = {[INPUTS + OUTPUTS] = br_arg_int(5)};
    for (uint32_t k = 0; k < INPUTS; k++) {
        for (uint32_t i = 0; i < COUNT; i++)
            hash[i] = hash[i] * 31 + (x[k][i] = (k * COUNT + i) * 2654435761U);
        args[k] = S(new_stream(SHAPED("uint", COUNT), x[k]));
    }
    for (int k = 0; k < OUTPUTS; k++)
        args[INPUTS + k] = S(y[k] = new_stream(SHAPED("uint", COUNT), NULL));
    CHECK_OK(br_call(kernel_named("wide"), args, BR_COUNTOF(args)));
    CHECK_OK(br_context_sync(context));
    for (uint32_t k = 0; k < OUTPUTS; k++) {
        const uint32_t *got = elements(y[k]), *extra = k == 0 ? x[39] : k == 23 ? x[30] : NULL;
        for (int i = 0; i < COUNT; i++)
            CHECK_EQUAL(got[i], (hash[i] ^ x[k][i]) * (k + 10) + 5 + (extra ? extra[i] : 0));
    }
    CHECK_EQUAL(stats().calls, 1);
}

TEST(forty_inputs_and_24_outputs_run_within_the_devices_own_limits) {
    limit("");
    run_wide();
    CHECK(stats().launches <= check_passes("wide"));
    CHECK(device_is("gl") || stats().launches == 1);
}

TEST(forty_inputs_and_24_outputs_run_within_tighter_limits) {
    limit("inputs=16,outputs=8");
    run_wide();
    CHECK(stats().launches >= 4 && stats().launches <= check_passes("wide"));
    limit(TIGHT);
    CHECK(check_passes("wide") <= 24 + 13);
}

TEST(a_cheap_shared_value_is_recomputed_and_a_costly_one_stored) {
    limit("outputs=1");
    CHECK_EQUAL(check_passes("shares_little"), 3);
    CHECK_EQUAL(check_passes("shares_much"), 4);
}

TEST(a_loop_of_split_calls_compiles_once_and_does_not_grow) {
    limit("outputs=1,instructions=1");
    br_stream *x = FLOATS(0, 1, 2), *a = zeros(3), *b = zeros(3), *c = zeros(3);
    br_stats first = {0};
    for (int round = 0; round < 5; round++) {
        CALL("shares_little", S(x), S(a), S(b), S(c));
        CHECK_EQUAL(launches(), 4 * (round + 1));
        first = round == 1 ? stats() : first;
    }
    CHECK_EQUAL(stats().compiles, first.compiles);
    CHECK_EQUAL(stats().peak_bytes, first.peak_bytes);
    CHECK_STREAM(c, 4, 8, 12);
}

TEST(outputs_may_be_inputs_and_gathers) {
    limit("outputs=1");
    br_stream *a = FLOATS(10, 20, 30), *g = FLOATS(1, 2, 3);
    CALL("swap_and_shift", S(a), S(g), S(a), S(g));
    CHECK_STREAM(a, 2, 3, 3);
    CHECK_STREAM(g, 11, 21, 32);
}

TEST(discard_keeps_every_output) {
    limit("inputs=2,outputs=1");
    br_stream *x = INTS(1, 2, 3, 4), *b = INTS(5, 6, 7, 8);
    CALL("keep_odd", S(x), S(x), S(b));
    CHECK_HOLDS(x, int, 1, 102, 3, 104);
    CHECK_HOLDS(b, int, 5, 202, 7, 204);
}

TEST(scatters_keep_their_order_and_gathers_see_the_old_elements) {
    limit("outputs=1,instructions=4");
    br_stream *s = INTS(5, 6, 7, 8, 9), *y = ints(4);
    CALL("scatter_twice", S(INTS(1, 2, 3, 4)), S(s), S(s), S(y));
    CHECK_HOLDS(s, int, 1, 2, 23, 45, 9);
    CHECK_HOLDS(y, int, 8, 7, 6, 5);
    check_passes("scatter_twice");
}

TEST(vouts_get_a_pass_each_and_an_overflow_fails_all_outputs) {
    limit("outputs=1");
    br_stream *low = ints(1), *high = ints(1), *y = ints(3);
    CALL("push_both", S(INTS(2, 0, 1)), S(low), S(high), S(y));
    CHECK_HOLDS(low, int, 20, 21, 10);
    CHECK_HOLDS(high, int, 4, 0);
    CHECK_HOLDS(y, int, -2, 0, -1);
    CHECK_EQUAL(launches(), 3);
    CALL("push_both", S(INTS(2, 3, 1)), S(low), S(high), S(y));
    CHECK(br_stream_sync(low) != BR_OK && br_stream_sync(high) != BR_OK);
    CHECK(br_stream_sync(y) != BR_OK);
    CHECK_CONTAINS(br_last_error(), "in the call of 'push_both'");
}

TEST(a_guarded_division_stays_guarded) {
    limit("outputs=1");
    br_stream *q = ints(2), *r = ints(2);
    CALL("divide", S(INTS(9, 9)), S(INTS(2, 0)), S(q), S(r));
    CHECK_HOLDS(q, int, 4, -1);
    CHECK_HOLDS(r, int, 1, -1);
}

TEST(a_loop_runs_again_for_more_results_and_a_struct_is_put_together) {
    limit("inputs=2,outputs=1,instructions=8");
    br_stream *m = new_stream(SHAPED("Many", 1), NULL);
    CALL("powers", S(INTS(2)), S(INTS(3)), S(m));
    CHECK_HOLDS(m, int, 4, 6, 8, 10, 12, 14, 6, 12, 20, 30, 42, 56);
    check_passes("powers");
}

TEST(a_local_array_stays_whole_or_is_taken_apart) {
    const char *const limits[] = {"outputs=1", "outputs=1,instructions=10"};
    for (size_t i = 0; i < BR_COUNTOF(limits); i++) {
        limit(limits[i]);
        br_stream *most = ints(3), *sevens = ints(3);
        CALL("count_digits", S(INTS(7172, 555507, 0)), S(most), S(sevens));
        CHECK_HOLDS(most, int, 2, 4, 0);
        CHECK_HOLDS(sevens, int, 2, 1, 0);
        check_passes("count_digits");
    }
}

/* Adds up five streams in four calls. */
static int64_t launches_of_additions(const char *limits) {
    limit(limits);
    br_stream *total = FLOATS(1, 2);
    for (int i = 0; i < 4; i++)
        CALL("add", S(total), S(FLOATS(10, 20)), S(total));
    CHECK_STREAM(total, 41, 82);
    return stats().launches;
}

/* Doubles a stream three times, and keeps each step in a stream that is or is not read. */
static int64_t launches_of_doublings(const char *limits, bool reads_all) {
    limit(limits);
    br_stream *steps[] = {FLOATS(1, 2), zeros(2), zeros(2), zeros(2)};
    for (int i = 0; i < 3; i++)
        CALL("twice", S(steps[i]), S(steps[i + 1]));
    if (reads_all)
        CHECK_OK(br_context_sync(context));
    CHECK_STREAM(steps[3], 8, 16);
    return stats().launches;
}

TEST(fusion_stops_at_each_limit) {
    SKIP_CASE_IF(launches_of_additions("") != 1, "this configuration does not fuse");
    CHECK_EQUAL(launches_of_additions("inputs=5,outputs=1,instructions=4,registers=2"), 1);
    CHECK_EQUAL(launches_of_additions("inputs=3"), 2);
    CHECK_EQUAL(launches_of_additions("instructions=1"), 4);
    CHECK_EQUAL(launches_of_additions("registers=1"), 2);
    CHECK_EQUAL(launches_of_doublings("outputs=1", false), 1);
    CHECK_EQUAL(launches_of_doublings("outputs=1", true), 3);
    CHECK_EQUAL(launches_of_doublings("outputs=2", true), 2);
}

TEST(what_cannot_be_cut_is_refused_with_its_line_and_limit) {
    limit("instructions=4");
    br_stream *x = INTS(1, 2, 3), *y = INTS(4, 5, 6);
    CHECK_ERROR(TRY_CALL("long_loop", S(x), S(y)), BR_ERROR_LIMIT,
                "kernels.br:95: this loop needs 9 instructions in one pass, but the limit is "
                "instructions=4; it cannot be cut, since its trip count is not a small constant");
    CHECK_CONTAINS(br_last_error(), "in the call of 'long_loop'");
    int folded;
    CHECK_ERROR(TRY_CALL("long_operator", S(x), INTO(folded)), BR_ERROR_LIMIT,
                "kernels.br:99: a reduction's operator cannot be cut, and this one needs 6 ");
    CHECK_ERROR(br_stream_scan(y, x, USING("long_operator")), BR_ERROR_LIMIT, "instructions=4");
    CHECK_ERROR(br_call_grid(context, kernel_named("long_block"), &(br_grid_desc){0}, ARGS(S(y))),
                BR_ERROR_LIMIT, "kernels.br:101: a block kernel cannot be cut");
    CHECK_HOLDS(y, int, 4, 5, 6);
    limit("inputs=1");
    CHECK_ERROR(TRY_CALL("add", S(zeros(1)), S(zeros(1)), S(zeros(1))), BR_ERROR_LIMIT,
                "kernels.br:18: the operation 'add' needs 2 inputs in one pass, but the limit is "
                "inputs=1");
}

TEST(bad_limits_are_refused) {
    const char *const cases[][2] = {{"inputs", "write inputs=N"},
                                    {"outputs=0", "from 1 to"},
                                    {"registers=-3", "'registers=-3'"},
                                    {"inputs=4x,outputs=1", "'inputs=4x'"},
                                    {"instructions=99999999999999999999", "from 1 to"},
                                    {"inputs=4;outputs=1", "write inputs=N"},
                                    {"textures=4", "the limits are inputs, outputs,"},
                                    {"inputs=4,inputs=5", "gives inputs twice"}};
    br_context *made;
    for (size_t i = 0; i < BR_COUNTOF(cases); i++)
        CHECK_ERROR(br_context_create(&(br_context_desc){.limits = cases[i][0]}, &made),
                    BR_ERROR_ARGUMENT, cases[i][1]);
    limit(" inputs = 4, outputs=1,");
}
