/* outputs.c: scatter outputs, vouts, and reductions into streams. */
#include "fixture.h"

#include <math.h>

TEST(a_scatter_output_keeps_what_is_not_written) {
    FRESH_CONTEXT();
    br_stream *y = COUNTING(5), *before = zeros(1);
    CHECK_OK(br_stream_assign(before, y));
    CALL("place", S(INTS(3, 0)), S(FLOATS(30, 40)), S(y));
    CHECK_STREAM(y, 40, 1, 2, 30, 4);
    CHECK_LINE(before, 1, 0);
    CALL("place", S(INTS(4, 3, 2, 1, 0)), S(y), S(y));
    CHECK_STREAM(y, 4, 30, 2, 1, 40);
}

TEST(an_empty_scatter_output_drops_everything) {
    FRESH_CONTEXT();
    br_stream *y = zeros(0);
    CALL("place", S(INTS(0, 1)), S(FLOATS(30, 40)), S(y));
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(br_stream_count(y), 0);
}

TEST(with_only_scatter_outputs_the_inputs_are_broadcast_together) {
    FRESH_CONTEXT();
    br_stream *y = zeros(4);
    CALL("place", S(INTS(3, 0, 1)), S(FLOATS(9)), S(y));
    CHECK_STREAM(y, 9, 9, 0, 9);
}

TEST(a_range_says_which_positions_run) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float", 3, 3), NULL), *z = zeros(5);
    br_call_desc range = {.offset = {1, 2}, .size = {2}};
    CHECK_OK(br_call_with(kernel_named("mark"), &range, ARGS(S(y))));
    CHECK_STREAM(y, 0, 0, 0, 0, 0, 0, 0, 21, 22);
    CHECK_OK(br_call_with(kernel_named("mark"), NULL, ARGS(S(y))));
    CHECK_STREAM(y, 0, 1, 2, 10, 11, 12, 20, 21, 22);

    range = (br_call_desc){.offset = {2}, .size = {2}};
    CHECK_OK(br_call_with(kernel_named("negate_at"), &range, ARGS(S(COUNTING(5)), S(z))));
    CHECK_STREAM(z, 0, 0, -2, -3, 0);
}

TEST(a_vout_takes_the_shape_of_what_was_pushed) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("float", 2, 3), (float[]){1, -2, 3, -4, INFINITY, 6});
    CALL("positives", S(x), S(x));
    CHECK_EQUAL(br_stream_rank(x), 1);
    CHECK_STREAM(x, 1, 3, INFINITY, 6);
    CALL("positives", S(FLOATS(-1, -2)), S(x));
    CHECK_EQUAL(br_stream_count(x), 0);

    br_stream *y = COUNTING(2, 2);
    CALL("positives", S(x), S(y));
    CHECK(br_stream_count(y) == 0 && br_stream_rank(y) == 1);
}

TEST(an_old_vout_of_rank_two_keeps_the_row_length) {
    FRESH_CONTEXT();
    br_stream *y = zeros(1);
    CALL_OLD("positives", S(new_stream(SHAPED("float", 3, 2), (float[]){1, -2, 3, 0, 0, 6})), S(y));
    CHECK(br_stream_rank(y) == 2 && br_stream_extent(y, 0) == 2 && br_stream_extent(y, 1) == 2);
    CHECK_STREAM(y, 1, 3, 6, INFINITY);
    CALL_OLD("positives", S(new_stream(SHAPED("float", 3, 2), NULL)), S(y));
    CHECK(br_stream_rank(y) == 2 && br_stream_extent(y, 0) == 0 && br_stream_extent(y, 1) == 2);
}

TEST(a_vout_that_overflows_holds_the_failure_until_it_is_overwritten) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(5, 6, 7), *copies = zeros(2), *twice = zeros(3), *y = zeros(5);
    CHECK_OK(CALL_AT("job.br", 9, "repeat", S(x), S(FLOATS(1, 3, 1)), S(copies), S(twice)));
    br_status status = br_stream_status(copies);
    CHECK(status != BR_OK);
    CHECK_CONTAINS(br_last_error(), "job.br:9: in the call of 'repeat'");
    CHECK_ERROR(br_stream_download(copies, host_memory(5, 4), 20), status, "job.br:9: ");
    CHECK_ERROR(TRY_CALL("affine", R(1), R(0), S(copies), S(y)), status, "job.br:9: ");
    CHECK_ERROR(br_stream_scan(y, copies, BUILTIN(ADD)), status, "job.br:9: ");
    CHECK_OK(br_stream_status(y));

    CALL("repeat", S(x), S(FLOATS(2, 0, 1)), S(copies), S(twice));
    CHECK_OK(br_stream_status(copies));
    CHECK_STREAM(copies, 5, 5, 7);
    CHECK_STREAM(twice, 10, 12, 14);
}

/* `compose` does not commute, so this also shows that each block folds in row-major order. */
static void check_blocks(const int from[3], const int to[3]) {
    uint32_t(*maps)[2] = host_memory(from[0] * from[1] * from[2], sizeof *maps);
    uint32_t(*expected)[2] = host_memory(to[0] * to[1] * to[2], sizeof *expected);
    for (int i = 0; i < to[0] * to[1] * to[2]; i++)
        expected[i][0] = 1;
    for (int i = 0; i < from[0] * from[1] * from[2]; i++) {
        int z = i / from[2] / from[1] / (from[0] / to[0]);
        int y = i / from[2] % from[1] / (from[1] / to[1]), x = i % from[2] / (from[2] / to[2]);
        uint32_t *f = expected[(z * to[1] + y) * to[2] + x];
        maps[i][0] = 2 * i + 3, maps[i][1] = i * i;
        f[0] *= maps[i][0], f[1] = f[1] * maps[i][0] + maps[i][1];
    }
    br_stream *target = new_stream(SHAPED("uint2", to[0], to[1], to[2]), maps);
    CALL("compose", S(target), S(new_stream(SHAPED("uint2", from[0], from[1], from[2]), maps)));
    CHECK_BYTES(target, expected, to[0] * to[1] * to[2] * sizeof *expected);
}

TEST(a_reduction_folds_rows_columns_and_blocks_into_a_stream) {
    static const int from[] = {4, 6, 10};
    static const int targets[][3] = {{1, 1, 1}, {4, 6, 1}, {1, 1, 10}, {2, 3, 5}, {4, 6, 10}};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(targets); i++)
        check_blocks(from, targets[i]);
    CHECK_EQUAL(stats().calls, 5);
    CHECK_EQUAL(stats().launches, 4); /* the last is a copy */
}

TEST(a_target_of_lower_rank_pairs_from_the_slowest_axis_only_in_the_old_dialect) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(3, 3), *y = zeros(3);
    CALL("sum", S(x), S(y));
    CHECK_STREAM(y, 9, 12, 15);
    CALL_OLD("sum", S(x), S(y));
    CHECK_STREAM(y, 3, 12, 21);
}

TEST(an_empty_target_folds_nothing) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float", 0, 1), NULL);
    CALL("sum", S(new_stream(SHAPED("float", 0, 3), NULL)), S(y));
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(stats().launches, 0);
}
