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

/* Only what was uploaded and `results` more bytes were ever stored, in this many launches. */
#define CHECK_FUSED(uploaded, results, expected_launches)                                          \
    do {                                                                                           \
        CHECK_OK(br_context_sync(context));                                                        \
        CHECK_EQUAL(stats().launches, expected_launches);                                          \
        CHECK(stats().peak_bytes < (uploaded) + (results) + BYTES / 2);                            \
    } while (0)

TEST(broadcasts_and_iterators_are_never_stored_even_without_fusion) {
    open_context((br_context_desc){.fuse = BR_OFF});
    br_stream *x, *y = zeros(COUNT);
    CHECK_OK(br_stream_iterator(context, SHAPED("float", COUNT), &(float){0}, &(float){COUNT},
                                sizeof(float), &x));
    CALL("add", S(x), S(FLOATS(3)), S(y));
    CHECK_FUSED(0, BYTES, 1);
    CHECK_LINE(y, 1, 3);
}

TEST(a_view_is_read_and_written_where_it_lies) {
    FRESH_CONTEXT();
    br_stream *x = ramp_stream(), *y = ramp_stream();
    CALL("affine", R(2), R(0), S(span(x, 0, COUNT - 1)), S(span(y, 1, COUNT)));
    CHECK_FUSED(2 * BYTES, 0, 1);
    CHECK_LINE(span(y, 1, COUNT), 2, 0);
}

/* Gives 1 for each element of a stored stream. Only the pending call can compute it. */
static br_stream *pending_ones(void) {
    return affine(0, 1, ramp_stream());
}

TEST(a_map_feeds_a_scan) {
    FRESH_CONTEXT();
    br_stream *ones = pending_ones(), *y = zeros(COUNT);
    CHECK_OK(br_stream_scan(y, ones, BUILTIN(ADD)));
    CHECK_OK(br_stream_release(ones));
    CHECK_FUSED(BYTES, BYTES, 1);
    CHECK_LINE(y, 1, 1);
}

TEST(a_map_feeds_a_scatter_as_its_index_and_its_source) {
    FRESH_CONTEXT();
    br_stream *ones = pending_ones(), *bins = zeros(3);
    CHECK_OK(br_stream_scatter(bins, ones, ones, BUILTIN(ADD)));
    CHECK_OK(br_stream_release(ones));
    CHECK_FUSED(BYTES, 0, 1);
    CHECK_STREAM(bins, 0, COUNT, 0);
}

TEST(a_map_feeds_an_assignment) {
    FRESH_CONTEXT();
    br_stream *index = new_stream(SHAPED("int", COUNT), host_memory(COUNT, sizeof(int)));
    br_stream *values = affine(2, 0, ramp_stream()), *y = zeros(2);
    CHECK_OK(br_stream_scatter(y, index, values, BUILTIN(ASSIGN)));
    CHECK_OK(br_stream_release(values));
    CHECK_FUSED(2 * BYTES, 0, 1);
    CHECK_STREAM(y, 2 * (COUNT - 1), 0);
}

TEST(a_map_feeds_a_reduction_into_a_stream) {
    FRESH_CONTEXT();
    br_stream *ones = pending_ones(), *y = zeros(2);
    CALL("sum", S(ones), S(y));
    CHECK_OK(br_stream_release(ones));
    CHECK_FUSED(BYTES, 0, 1);
    CHECK_LINE(y, 0, COUNT >> 1);
}

TEST(a_loop_with_adapters_needs_no_new_code) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(64), *y = zeros(32);
    int64_t compiles = 0;
    for (int i = 0; i < 20; i++) {
        CALL("add", S(span(x, i, i + 32)), S(FLOATS(5)), S(y));
        CHECK_LINE(y, 1, i + 5);
        if (i == 0)
            compiles = stats().compiles;
    }
    CHECK_EQUAL(stats().compiles, compiles);
}

#define CALL_SPENDING(bits, name, ...)                                                             \
    br_call_with(kernel_named(name), &(br_call_desc){.spent = (bits)}, ARGS(__VA_ARGS__))

/* The first sum makes `x` a recipe, and a second would store it. */
TEST(a_spent_stream_is_not_stored_and_then_holds_zeros) {
    FRESH_CONTEXT();
    br_stream *x = zeros(COUNT);
    float total;
    CALL("fill", R(2), S(x));
    CHECK_EQUAL(sum(x), 2 * COUNT);
    CHECK_OK(CALL_SPENDING(1, "sum", S(x), INTO(total)));
    CHECK_EQUAL(total, 2 * COUNT);
    CHECK(stats().peak_bytes < BYTES);
    CHECK_LINE(x, 0, 0);
}

TEST(spending_keeps_what_the_call_writes_and_takes_only_plain_streams) {
    FRESH_CONTEXT();
    br_stream *a = FLOATS(1, 2), *b = FLOATS(10, 20);
    CHECK_OK(CALL_SPENDING(3, "add", S(a), S(b), S(a)));
    CHECK_STREAM(a, 11, 22);
    CHECK_STREAM(b, 0, 0);
    br_stream *wrapped = wrap_host(SHAPED("float", 2), ramp(2));
    CHECK_EQUAL(CALL_SPENDING(1, "add", S(span(a, 0, 2)), S(a), S(b)), BR_ERROR_ARGUMENT);
    CHECK_EQUAL(CALL_SPENDING(3, "add", S(a), S(wrapped), S(b)), BR_ERROR_ARGUMENT);
    CHECK_EQUAL(CALL_SPENDING(1, "fill", R(1), S(a)), BR_ERROR_ARGUMENT);
    CHECK_EQUAL(CALL_SPENDING(4, "fill", R(1), S(a)), BR_ERROR_ARGUMENT);
    CHECK_STREAM(a, 11, 22);
}
