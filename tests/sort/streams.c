/* streams.c: sorts among other calls, on each kind of stream, and what they refuse. */
#include "oracle.h"

#include <math.h>

#define SORT(keys, with)                                                                           \
    br_stream_sort(keys, &(br_sort_desc){.values = (with), .file = "user.br", .line = 7})

TEST(floats_are_compared_as_numbers) {
    FRESH_CONTEXT();
    br_stream *keys = FLOATS(2, -1, -3);
    CHECK_OK(br_stream_sort(keys, NULL));
    CHECK_STREAM(keys, -3, -1, 2);
}

TEST(zeros_are_equal_and_nans_come_last) {
    FRESH_CONTEXT();
    br_stream *keys = FLOATS(-NAN, 0, INFINITY, -0.0f, NAN, 0, -INFINITY);
    br_stream *values = FLOATS(0, 1, 2, 3, 4, 5, 6);
    CHECK_OK(SORT(keys, values));
    CHECK_STREAM(values, 6, 1, 3, 5, 2, 0, 4);
    const float *got = elements(keys);
    CHECK(!signbit(got[1]) && signbit(got[2]) && !signbit(got[3]));
    CHECK(isnan(got[5]) && signbit(got[5]) && isnan(got[6]) && !signbit(got[6]));
}

TEST(any_rank_sorts_in_row_major_order_and_keeps_its_shape) {
    FRESH_CONTEXT();
    br_stream *keys = new_stream(SHAPED("float", 2, 3), (float[]){6, 2, 4, 1, 5, 3});
    br_stream *values = new_stream(SHAPED("float", 3, 1, 2), ramp(6));
    CHECK_OK(SORT(keys, values));
    CHECK_STREAM(keys, 1, 2, 3, 4, 5, 6);
    CHECK_STREAM(values, 3, 1, 5, 2, 4, 0);
    CHECK(br_stream_rank(keys) == 2 && br_stream_extent(keys, 0) == 2);
    CHECK(br_stream_rank(values) == 3 && br_stream_extent(values, 0) == 3);
}

TEST(a_sort_takes_its_place_among_pending_calls) {
    FRESH_CONTEXT();
    br_stream *keys = affine(-1, 0, FLOATS(1, 3, 2, 4)), *before = affine(10, 0, keys);
    CHECK_OK(SORT(keys, NULL));
    CHECK_STREAM(affine(2, 0, keys), -8, -6, -4, -2);
    CHECK_STREAM(before, -10, -30, -20, -40);
}

TEST(new_streams_and_shared_elements_sort) {
    FRESH_CONTEXT();
    br_stream *keys = zeros(3), *values = FLOATS(3, 1, 2);
    CHECK_OK(SORT(keys, values));
    CHECK_STREAM(keys, 0, 0, 0);
    CHECK_STREAM(values, 3, 1, 2);
    CHECK_OK(br_stream_assign(keys, values));
    CHECK_OK(SORT(keys, values));
    CHECK_STREAM(keys, 1, 2, 3);
    CHECK_STREAM(values, 1, 2, 3);
}

TEST(a_sort_is_one_call_and_one_launch_and_takes_one_spare_copy) {
    enum { COUNT = 20000, BYTES = COUNT * sizeof(float) };
    FRESH_CONTEXT();
    br_stream *keys = new_stream(SHAPED("float", COUNT), ramp(COUNT));
    CHECK_OK(SORT(keys, NULL));
    CHECK_LINE(keys, 1, 0);
    CHECK_EQUAL(stats().calls, 1);
    CHECK_EQUAL(stats().launches, 1);
    CHECK(stats().peak_bytes < 3 * BYTES);
}

TEST(wrapped_memory_gets_the_result) {
    FRESH_CONTEXT();
    float keys[] = {3, 1, 2}, values[] = {30, 10, 20};
    br_stream *key_stream = wrap_host(SHAPED("float", 3), keys);
    br_stream *value_stream = wrap_host(SHAPED("float", 3), values);
    br_stream *before = affine(2, 0, key_stream);
    CHECK_OK(SORT(key_stream, value_stream));
    CHECK_OK(br_stream_release(key_stream));
    CHECK_OK(br_stream_release(value_stream));
    CHECK_ARRAY(keys, 1, 2, 3);
    CHECK_ARRAY(values, 10, 20, 30);
    CHECK_STREAM(before, 6, 2, 4);
}

TEST(a_copy_of_a_wrapped_stream_leaves_its_memory_alone) {
    FRESH_CONTEXT();
    float memory[] = {3, 1, 2};
    br_stream *wrapped = wrap_host(SHAPED("float", 3), memory), *copy = zeros(3);
    CHECK_OK(br_stream_assign(copy, wrapped));
    CHECK_OK(SORT(copy, NULL));
    CHECK_OK(br_stream_release(wrapped));
    CHECK_ARRAY(memory, 3, 1, 2);
    CHECK_STREAM(copy, 1, 2, 3);
}

TEST(views_sort_within_their_parent) {
    FRESH_CONTEXT();
    br_stream *all = FLOATS(9, 3, 1, 2, 30, 10, 20, 0);
    CHECK_OK(SORT(span(all, 1, 4), span(all, 4, 7)));
    CHECK_STREAM(all, 9, 1, 2, 3, 10, 20, 30, 0);
    CHECK_OK(SORT(span(all, 2, 2), NULL));
    CHECK_OK(SORT(span(all, 0, 8), NULL));
    CHECK_STREAM(all, 0, 1, 2, 3, 9, 10, 20, 30);

    br_stream *grid = new_stream(SHAPED("float", 2, 3), (float[]){9, 4, 3, 8, 2, 1}), *columns;
    br_stream *values = FLOATS(0, 1, 2, 3);
    CHECK_OK(br_stream_domain(grid, 2, (int64_t[]){0, 1}, (int64_t[]){2, 3}, &columns));
    CHECK_OK(SORT(columns, values));
    CHECK_STREAM(grid, 9, 1, 2, 8, 3, 4);
    CHECK_STREAM(values, 3, 2, 1, 0);
}

TEST(bad_arguments_are_refused_and_change_nothing) {
    FRESH_CONTEXT();
    br_stream *keys = FLOATS(3, 1, 2), *counter;
    CHECK_ERROR(br_stream_sort(NULL, NULL), BR_ERROR_ARGUMENT, "'keys' is NULL");
    CHECK_ERROR(br_stream_sort(keys, &(br_sort_desc){.reserved = {1}}), BR_ERROR_ARGUMENT,
                "br_sort_desc");
    CHECK_ERROR(SORT(new_stream(SHAPED("float2", 3), NULL), NULL), BR_ERROR_TYPE,
                "user.br:7: in the call of 'streamSort': the stream holds 'float2', but keys must");
    CHECK_ERROR(SORT(new_stream(SHAPED("Matrix", 3), NULL), keys), BR_ERROR_TYPE, "'Matrix'");
    CHECK_ERROR(SORT(keys, zeros(4)), BR_ERROR_SHAPE,
                "for the keys is <3>, but the stream for the values is <4>");
    CHECK_ERROR(SORT(keys, keys), BR_ERROR_ARGUMENT, "both the keys and the values");
    CHECK_ERROR(SORT(span(keys, 0, 2), span(keys, 1, 3)), BR_ERROR_ARGUMENT, "overlapping");
    CHECK_OK(br_stream_iterator(context, SHAPED("float", 3), &(float){0}, &(float){3},
                                sizeof(float), &counter));
    CHECK_ERROR(SORT(counter, NULL), BR_ERROR_TYPE, "iterator");
    CHECK_ERROR(SORT(keys, counter), BR_ERROR_TYPE, "iterator");

    br_context *other;
    br_stream *foreign;
    CHECK_OK(br_context_create(&(br_context_desc){.device = "check"}, &other));
    CHECK_OK(br_stream_create(other, SHAPED("float", 3), &foreign));
    CHECK_ERROR(SORT(keys, foreign), BR_ERROR_ARGUMENT, "different contexts");
    br_context_destroy(other);
    CHECK_STREAM(keys, 3, 1, 2);
    CHECK_EQUAL(stats().calls, 0);
}

TEST(a_want_of_memory_leaves_both_streams_and_a_failed_input_marks_both) {
    enum { COUNT = 1000, BYTES = COUNT * sizeof(float) };
    open_context((br_context_desc){.memory_limit = 3 * BYTES + BYTES / 2});
    br_stream *keys = new_stream(SHAPED("float", COUNT), ramp(COUNT));
    br_stream *values = new_stream(SHAPED("float", COUNT), ramp(COUNT)), *later = zeros(COUNT);
    CHECK_ERROR(SORT(keys, values), BR_ERROR_MEMORY,
                "user.br:7: in the call of 'streamSortByKey': out of memory");
    CHECK_LINE(keys, 1, 0);
    CHECK_LINE(values, 1, 0);

    br_stream *vast = zeros(INT64_C(1) << 46);
    CALL("fill", R(1), S(vast));
    CHECK_OK(br_stream_gather(values, keys, vast, BUILTIN(FETCH)));
    CHECK_OK(br_stream_sort(later, &(br_sort_desc){.values = values}));
    CHECK_ERROR(br_stream_sync(later), BR_ERROR_MEMORY, "in the call of 'fill': out of memory");
    CHECK_OK(br_stream_upload(later, ramp(COUNT), BYTES));
    CHECK_OK(SORT(later, NULL));
    CHECK_LINE(later, 1, 0);
}
