/* scans.c: inclusive and exclusive scans, around the sizes of a warp, a block and a tile. */
#include "operators.h"

#include <stdlib.h>

/* An exclusive scan is an inclusive one of the elements from `first` on, which precedes `data`. */
static void check_scan(const fold *f, feeding how, shape s, bool is_exclusive, const char *first) {
    int64_t count = count_of(s);
    const char *data = first + f->size, *terms = is_exclusive ? first : data;
    char *expected = calloc((size_t)count + 1, f->size);
    CHECK(expected);
    for (int64_t i = 0; i < count; i++) {
        char *result = expected + i * f->size;
        memcpy(result, i > 0 ? result - f->size : terms, f->size);
        if (i > 0)
            f->combine(result, terms + i * f->size);
    }
    br_stream *source = feed(f, s, how, data), *target = stream_of(f->type, s, NULL);
    CHECK_OK(is_exclusive
                 ? br_stream_scan_exclusive(target, source, USING(f->kernel), first, f->size)
                 : br_stream_scan(target, source, USING(f->kernel)));
    release(source);
    expect(target, expected, count, "%s scan by %s of %lld elements, feeding %d",
           is_exclusive ? "exclusive" : "inclusive", f->kernel, (long long)count, how);
    free(expected);
}

static void check_sizes(const fold *f, feeding how, bool is_exclusive, int64_t most) {
    static const int sizes[] = {0,    1,    2,    31,   32,    33,    1023,  1024,
                                1025, 8191, 8192, 8193, 16383, 16384, 16385, 70001};
    FRESH_CONTEXT();
    most = is_fast() ? sizes[BR_COUNTOF(sizes) - 1] : most;
    const char *data = make_elements(f, most + 1, 0);
    for (size_t i = 0; i < BR_COUNTOF(sizes) && sizes[i] <= most; i++)
        check_scan(f, how, (shape){{sizes[i]}}, is_exclusive, data);
}

TEST(sums_of_every_width) {
    check_sizes(&add_int, STORED, false, 16385);
    check_sizes(&add_int, MAPPED, true, 16385);
    check_sizes(&add_uchar, STORED, true, 16385);
    check_sizes(&add_float, STORED, false, 8193);
    check_sizes(&add_double, MAPPED, false, 8193);
    check_sizes(&add_float3, STORED, true, 8191);
}

TEST(order_is_kept) {
    check_sizes(&chain, STORED, false, 8193);
    check_sizes(&chain, PLACED, true, 8191);
    check_sizes(&append, MAPPED, false, 8191);
    check_sizes(&widen, STORED, true, 1025);
}

TEST(higher_ranks_are_scanned_in_row_major_order) {
    static const shape shapes[] = {{{37, 301}}, {{3000, 3}}, {{3, 5, 7, 11}}};
    FRESH_CONTEXT();
    const char *data = make_elements(&add_int, 37 * 301 + 1, 0);
    for (size_t i = 0; i < BR_COUNTOF(shapes); i++)
        check_scan(&add_int, PLACED, shapes[i], false, data);
}

/* A tile has at most 16384 elements, and fewer of a larger type. */
TEST(tiles_look_back_over_dozens_and_thousands_of_others) {
    FRESH_CONTEXT();
    int64_t matrices = is_fast() ? 1100 * 4096 : 70 * 2048;
    check_scan(&chain, STORED, (shape){{matrices}}, false, make_elements(&chain, matrices + 1, 0));
    if (!is_fast())
        return;
    int64_t ints = 1030 * 16384 + 5;
    check_scan(&add_int, STORED, (shape){{ints}}, false, make_elements(&add_int, ints + 1, 0));
}

TEST(a_stream_may_be_scanned_into_itself_while_a_call_still_reads_it) {
    FRESH_CONTEXT();
    br_stream *x = INTS(1, 2, 3, 4), *y = INTS(0, 0, 0, 0);
    CALL("plus", br_arg_int(10), S(x), S(y));
    CHECK_OK(br_stream_scan(x, x, USING("add_int")));
    CHECK_OK(br_stream_scan(x, x, USING("add_int")));
    EXPECT_INTS(x, 1, 4, 10, 20);
    EXPECT_INTS(y, 11, 12, 13, 14);
}
