/* fusion.c: what fusing saves, as br_context_stats shows it. */
#include "fixture.h"

enum { COUNT = 100000, BYTES = COUNT * sizeof(float) };

static br_stream *ramp_stream(void) {
    br_stream *x = new_stream(SHAPED("float", COUNT), ramp(COUNT));
    CHECK_OK(br_stream_sync(x));
    return x;
}

static void run_chain(int launches) {
    br_stream *x = ramp_stream();
    for (int i = 0; i < 4; i++)
        CALL("affine", R(2), R(1), S(x), S(x));
    CHECK_LINE(x, 16, 15);
    CHECK_EQUAL(stats().calls, 4);
    CHECK_EQUAL(stats().launches, launches);
}

TEST(a_chain_of_maps_is_one_launch) {
    FRESH_CONTEXT();
    run_chain(1);
}

TEST(without_fusion_each_call_is_a_launch) {
    open_context((br_context_desc){.fuse = BR_OFF});
    run_chain(4);
}

TEST(a_stream_that_is_fused_away_takes_no_memory_and_can_still_be_read) {
    FRESH_CONTEXT();
    br_stream *a = ramp_stream(), *b = new_stream(SHAPED("float", COUNT), ramp(COUNT + 2) + 2);
    br_stream *difference = zeros(COUNT), *square = zeros(COUNT);
    int64_t inputs = stats().bytes;
    CALL("subtract", S(a), S(b), S(difference));
    CALL("multiply", S(difference), S(difference), S(square));
    CHECK_EQUAL(stats().launches, 0);
    CHECK_EQUAL(sum(square), 4 * COUNT);
    CHECK_EQUAL(stats().launches, 1);
    CHECK(stats().peak_bytes < inputs + BYTES / 2);
    CHECK_LINE(difference, 0, -2);
    CHECK_LINE(square, 0, 4);
}

TEST(a_stream_that_was_read_is_not_computed_again) {
    FRESH_CONTEXT();
    br_stream *y = affine(2, 1, ramp_stream());
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(stats().launches, 1);
    CHECK_LINE(y, 2, 1);
    CHECK_LINE(y, 2, 1);
    CHECK_EQUAL(stats().launches, 1);
}

TEST(a_call_whose_outputs_nobody_can_read_never_runs) {
    FRESH_CONTEXT();
    br_stream *x = ramp_stream(), *overwritten = affine(3, 0, x);
    CHECK_OK(br_stream_release(affine(2, 0, x)));
    CHECK_OK(br_stream_upload(overwritten, ramp(COUNT), BYTES));
    CHECK_OK(br_context_sync(context));
    CHECK_EQUAL(stats().calls, 2);
    CHECK_EQUAL(stats().launches, 0);
}

TEST(new_constants_and_similar_sizes_need_no_new_code) {
    FRESH_CONTEXT();
    int64_t compiles = 0;
    for (int i = 0; i < 20; i++) {
        int count = 1000 + 4 * i;
        CHECK_LINE(affine((float)i, 1, new_stream(SHAPED("float", count), ramp(count))), i, 1);
        if (i == 0)
            compiles = stats().compiles;
    }
    CHECK_EQUAL(stats().compiles, compiles);
}

TEST(a_long_chain_takes_far_fewer_launches_than_calls) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("float", 100), ramp(100));
    for (int i = 0; i < 1000; i++)
        CALL("affine", R(1), R(1), S(x), S(x));
    CHECK_LINE(x, 1, 1000);
    CHECK(stats().launches <= 100);
}
