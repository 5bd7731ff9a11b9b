/* fusion.c: a map feeds each operation without being stored, and reductions share a pass. */
#include "operators.h"

#include <string.h>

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

TEST(operators_share_a_pass_over_rows_whether_or_not_they_commute) {
    enum { HEIGHT = 9, LONGEST = 4200 };
    static const int lengths[] = {3, 20, 45, 100, LONGEST};
    static int data[HEIGHT * LONGEST];
    for (int i = 0; i < HEIGHT * LONGEST; i++)
        data[i] = i * 7 % 1001;
    for (size_t n = 0; n < BR_COUNTOF(lengths); n++) {
        FRESH_CONTEXT();
        int length = lengths[n], sums[HEIGHT] = {0}, lasts[HEIGHT], got[HEIGHT];
        for (int i = 0; i < HEIGHT * length; i++)
            sums[i / length] += lasts[i / length] = data[i];
        br_stream *source = stream_of("int", (shape){{HEIGHT, length}}, data);
        br_stream *sum = stream_of("int", (shape){{HEIGHT, 1}}, NULL);
        br_stream *last = stream_of("int", (shape){{HEIGHT, 1}}, NULL);
        CALL("add_int", S(source), S(sum));
        CALL("latest", S(source), S(last));
        check_one_launch(source, sum);
        check_one_launch(NULL, last);
        CHECK_OK(br_stream_download(sum, got, sizeof got));
        CHECK(memcmp(got, sums, sizeof got) == 0);
        CHECK_OK(br_stream_download(last, got, sizeof got));
        CHECK(memcmp(got, lasts, sizeof got) == 0);
    }
}

TEST(a_few_fetches_update_a_large_source_in_place) {
    enum { COUNT = 1 << 16, ROUNDS = 3 };
    FRESH_CONTEXT();
    br_stream *counters = new_stream(SHAPED("int", COUNT), host_memory(COUNT, sizeof(int)));
    br_stream *index = INTS(7, COUNT - 1, 7), *tickets = INTS(0, 0, 0);
    for (int round = 0; round < ROUNDS; round++)
        CHECK_OK(br_stream_gather(tickets, index, counters, BUILTIN(INC)));
    EXPECT_INTS(tickets, 2 * ROUNDS - 2, ROUNDS - 1, 2 * ROUNDS - 1);
    CHECK(stats().peak_bytes < 2 * br_stream_bytes(counters));
}
