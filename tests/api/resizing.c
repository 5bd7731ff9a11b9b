/* resizing.c: inputs of another shape than the output's, and iterators. */
#include "fixture.h"

static br_stream *floats_of(const int64_t n[3]) {
    return new_stream(SHAPED("float", n[0], n[1], n[2]), NULL);
}

/* Each axis maps as position * from / to. */
static void check_resized(br_kernel *affine_kernel, const int64_t from[3], const int64_t to[3]) {
    br_stream *x = COUNTING(from[0], from[1], from[2]), *y = floats_of(to);
    CHECK_OK(br_call(affine_kernel, ARGS(R(1), R(0), S(x), S(y))));
    const float *got = elements(y);
    for (int64_t i = 0; i < br_stream_count(y); i++) {
        int64_t z = i / to[2] / to[1] * from[0] / to[0], row = i / to[2] % to[1] * from[1] / to[1];
        int64_t column = i % to[2] * from[2] / to[2];
        CHECK_EQUAL(got[i], (z * from[1] + row) * from[2] + column);
    }
}

TEST(each_axis_is_kept_broadcast_repeated_or_skipped) {
    static const int64_t cases[][2][3] = {{{1, 1, 1}, {2, 3, 37}},
                                          {{1, 1, 37}, {1, 5, 37}},
                                          {{1, 5, 1}, {1, 5, 37}},
                                          {{1, 6, 7}, {1, 2, 35}},
                                          {{2, 4, 60}, {8, 1, 20}}};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(cases); i++)
        check_resized(kernel_named("affine"), cases[i][0], cases[i][1]);
}

TEST(the_old_dialect_takes_any_ratio) {
    FRESH_CONTEXT();
    check_resized(old_kernel_named("affine"), (int64_t[]){1, 7, 10}, (int64_t[]){1, 3, 33});
    /* Here position * from passes 32 bits. */
    check_resized(old_kernel_named("affine"), (int64_t[]){1, 1, 70001}, (int64_t[]){1, 1, 40000});
}

TEST(ranks_align_from_the_fastest_axis) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float", 2, 3), NULL);
    CALL("affine", R(10), R(1), S(FLOATS(1, 2, 3)), S(y));
    CHECK_STREAM(y, 11, 21, 31, 11, 21, 31);
}

TEST(indexof_a_resized_input_is_the_position_in_that_input) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float4", 2, 6), NULL);
    CALL("where_from", S(COUNTING(4, 2)), S(y));
    const float(*got)[4] = elements(y);
    for (int i = 0; i < 12; i++) {
        int column = i % 6 / 3, row = i / 6 * 2;
        CHECK_ARRAY(got[i], column, row, i % 6, 2 * row + column);
    }
}

static br_stream *iterator(const br_stream_desc *desc, const void *low, const void *high,
                           size_t size) {
    br_stream *stream;
    CHECK_OK(br_stream_iterator(context, desc, low, high, size, &stream));
    return stream;
}

static br_stream *from_to(int64_t count, float low, float high) {
    return iterator(SHAPED("float", count), &low, &high, sizeof low);
}

TEST(an_iterator_stops_short_of_its_upper_bound) {
    FRESH_CONTEXT();
    CHECK_STREAM(from_to(5, 1, 2), 1, 1.2f, 1.4f, 1.6f, 1.8f);
    CHECK_STREAM(from_to(4, 1, -1), 1, 0.5f, 0, -0.5f);
    CHECK_LINE(from_to(9999, 0, 9999), 1, 0);
    CHECK_OK(br_stream_download(from_to(0, 0, 1), NULL, 0));
}

TEST(an_iterators_components_follow_the_axes) {
    FRESH_CONTEXT();
    const double low[] = {0, 10}, high[] = {3, 20};
    CHECK_HOLDS(iterator(SHAPED("double2", 2), low, high, sizeof low), double, 0, 10, 1.5, 15);
    CHECK_HOLDS(iterator(SHAPED("double2", 2, 3), low, high, sizeof low), double, 0, 10, 1, 10, 2,
                10, 0, 15, 1, 15, 2, 15);
}

TEST(an_iterator_can_be_reduced_viewed_and_assigned) {
    FRESH_CONTEXT();
    br_stream *x = from_to(8, 0, 16), *copy = zeros(1);
    CHECK_EQUAL(sum(x), 56);
    CHECK_STREAM(span(x, 5, 7), 10, 12);
    CHECK_OK(br_stream_assign(copy, x));
    CHECK_OK(br_stream_release(x));
    CHECK_LINE(copy, 2, 0);
}
