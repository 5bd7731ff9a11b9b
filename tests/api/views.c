/* views.c: a domain stands for a part of whatever its parent holds. */
#include "fixture.h"

TEST(a_view_has_its_own_shape_and_packs_its_own_data) {
    FRESH_CONTEXT();
    br_stream *parent = COUNTING(3, 4), *view = window(parent, 1, 1, 3, 4);
    CHECK(br_stream_rank(view) == 2 && br_stream_count(view) == 6 && br_stream_bytes(view) == 24);
    CHECK(br_stream_extent(view, 0) == 2 && br_stream_extent(view, 1) == 3);
    CHECK_STREAM(view, 5, 6, 7, 9, 10, 11);
    CHECK_OK(br_stream_upload(view, (float[]){-1, -2, -3, -4, -5, -6}, 24));
    CHECK_STREAM(parent, 0, 1, 2, 3, 4, -1, -2, -3, 8, -4, -5, -6);
    CHECK_STREAM(window(view, 0, 1, 2, 3), -2, -3, -5, -6);
    CHECK_EQUAL(stats().calls, 0);
}

TEST(a_view_of_four_axes_is_read_and_written) {
    FRESH_CONTEXT();
    br_stream *parent = COUNTING(3, 3, 3, 3), *view;
    CHECK_OK(br_stream_domain(parent, 4, (int64_t[]){1, 0, 1, 1}, (int64_t[]){3, 2, 3, 3}, &view));
    CALL("affine", R(-1), R(0), S(view), S(view));
    const float *got = elements(parent);
    for (int i = 0; i < 81; i++)
        CHECK_EQUAL(got[i], i / 27 >= 1 && i / 9 % 3 < 2 && i / 3 % 3 >= 1 && i % 3 >= 1 ? -i : i);
}

TEST(a_call_reads_all_of_a_view_before_it_writes_one_that_overlaps) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(100), *before = zeros(1);
    CHECK_OK(br_stream_assign(before, x));
    CALL("affine", R(1), R(0), S(span(x, 0, 99)), S(span(x, 1, 100)));
    CHECK_LINE(span(x, 1, 100), 1, 0);
    CHECK_STREAM(span(x, 0, 2), 0, 0);
    CHECK_LINE(before, 1, 0);
}

TEST(two_views_of_one_parent_may_be_two_outputs) {
    FRESH_CONTEXT();
    br_stream *y = COUNTING(5);
    CALL("sum_and_difference", S(FLOATS(10, 20)), S(FLOATS(1, 2)), S(span(y, 3, 5)),
         S(span(y, 0, 2)));
    CHECK_STREAM(y, 9, 18, 2, 11, 22);
}

TEST(discard_gathers_and_scatters_are_relative_to_the_view) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(6), *middle = span(x, 1, 4), *y = zeros(3);
    CALL("shift", br_arg_int(1), S(middle), S(y));
    CHECK_STREAM(y, 2, 3, 3);
    CALL("keep_positive", S(FLOATS(7, -1, 9)), S(middle));
    CHECK_STREAM(x, 0, 7, 2, 9, 4, 5);
    CALL("place", S(INTS(1, 3)), S(FLOATS(50, 60)), S(middle));
    CHECK_STREAM(x, 0, 7, 50, 9, 4, 5);
}

TEST(a_view_is_reduced_and_takes_a_result) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(6);
    CALL("sum", S(span(x, 2, 6)), S(span(x, 0, 1)));
    CHECK_STREAM(x, 14, 1, 2, 3, 4, 5);
}

TEST(a_view_follows_its_parent_and_outlives_its_handle) {
    FRESH_CONTEXT();
    br_stream *parent = COUNTING(4), *view = span(parent, 1, 3), *inner = span(view, 0, 2);
    CHECK_OK(br_stream_swap(parent, FLOATS(5, 6, 7)));
    CHECK_STREAM(view, 6, 7);
    CHECK_OK(br_stream_release(parent));
    CHECK_OK(br_stream_assign(view, FLOATS(8, 9)));
    CHECK_OK(br_stream_release(view));
    CHECK_STREAM(inner, 8, 9);
}

TEST(an_assigned_view_is_a_copy) {
    FRESH_CONTEXT();
    br_stream *parent = COUNTING(3, 4), *copy = zeros(1);
    CHECK_OK(br_stream_assign(copy, window(parent, 0, 2, 2, 4)));
    CALL("fill", R(0), S(parent));
    CHECK_EQUAL(br_stream_rank(copy), 2);
    CHECK_STREAM(copy, 2, 3, 6, 7);
}

TEST(empty_and_whole_views_work) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(3), *none = span(x, 3, 3), *all = span(x, 0, 3);
    CALL("fill", R(7), S(none));
    CHECK_OK(br_stream_download(none, NULL, 0));
    CHECK_OK(br_stream_assign(none, zeros(0)));
    CALL("affine", R(2), R(1), S(all), S(all));
    CHECK_STREAM(x, 1, 3, 5);
}

TEST(writes_to_a_view_land_in_wrapped_memory) {
    FRESH_CONTEXT();
    float memory[] = {1, 2, 3, 4};
    br_stream *parent = wrap_host(SHAPED("float", 4), memory), *view = span(parent, 1, 3);
    CALL("affine", R(10), R(0), S(view), S(view));
    CHECK_OK(br_stream_sync(view));
    CHECK_ARRAY(memory, 1, 20, 30, 4);
    memory[1] = 5;
    CALL("affine", R(10), R(0), S(view), S(view));
    CHECK_OK(br_stream_release(parent));
    CHECK_ARRAY(memory, 1, 50, 300, 4);

    memory[1] = 6;
    CALL("affine", R(10), R(0), S(view), S(view));
    CHECK_STREAM(view, 500, 3000);
    CHECK_ARRAY(memory, 1, 6, 300, 4);
}

TEST(a_block_kernel_gets_a_pointer_into_the_parent) {
    FRESH_CONTEXT();
    br_module *blocks;
    br_kernel *kernel;
    br_module_desc desc = {.source = "__global__ void f(float *v) { v[threadIdx.x] = -1; }"};
    CHECK_OK(br_module_load(&desc, &blocks));
    CHECK_OK(br_module_kernel(blocks, "f", &kernel));
    br_stream *x = COUNTING(3, 2);
    br_grid_desc grid = {.threads = {2}};
    CHECK_OK(br_call_grid(context, kernel, &grid, ARGS(S(window(x, 1, 0, 2, 2)))));
    CHECK_ERROR(br_call_grid(context, kernel, &grid, ARGS(S(window(x, 0, 0, 2, 1)))),
                BR_ERROR_SHAPE, "not adjacent");
    CHECK_STREAM(x, 0, 1, -1, -1, 4, 5);
    br_module_release(blocks);
}
