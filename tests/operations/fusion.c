/* fusion.c: a map feeds each operation without being stored, and reductions share a pass. */
#include "operators.h"

enum { ROWS = 40, COLUMNS = 500 };
static const shape grid = {{ROWS, COLUMNS}};

static br_stream *pending_ints(void) {
    FRESH_CONTEXT();
    return feed(&add_int, grid, MAPPED, make_elements(&add_int, count_of(grid), 0));
}

static void check_one_launch(br_stream *source, br_stream *result) {
    release(source);
    CHECK_OK(br_stream_sync(result));
    CHECK_EQUAL(stats().launches, 1);
}

TEST(a_map_feeds_a_scan) {
    br_stream *source = pending_ints(), *target = stream_of("int", grid, NULL);
    CHECK_OK(br_stream_scan_exclusive(target, source, USING("add_int"), &(int){0}, sizeof(int)));
    check_one_launch(source, target);
}

TEST(a_map_feeds_a_filter) {
    br_stream *source = pending_ints(), *kept = INTS(0);
    CALL("keep_below", br_arg_int(0), S(source), S(kept));
    check_one_launch(source, kept);
}

TEST(a_map_feeds_a_scatter) {
    br_stream *source = pending_ints(), *bins = INTS(0, 0, 0);
    CHECK_OK(br_stream_scatter(bins, stream_of("int", grid, NULL), source, BUILTIN(ADD)));
    check_one_launch(source, bins);
}

TEST(a_map_feeds_a_scatter_output) {
    br_stream *source = pending_ints(), *bins = INTS(0, 0, 0);
    CALL("put", S(source), S(source), S(bins));
    check_one_launch(source, bins);
}

TEST(reductions_of_one_input_share_a_pass) {
    static const shape targets[] = {{{ROWS, 1}}, {{1, COLUMNS}}, {{1, 1}}};
    for (size_t i = 0; i < BR_COUNTOF(targets); i++) {
        br_stream *source = pending_ints();
        br_stream *sums = stream_of("int", targets[i], NULL);
        br_stream *products = stream_of("int", targets[i], NULL);
        CALL("add_int", S(source), S(sums));
        CALL("multiply", S(source), S(products));
        check_one_launch(source, sums);
        check_one_launch(NULL, products);
    }
}
