/* wrap.c: streams in the caller's host memory, and when that memory is whose. */
#include "fixture.h"

TEST(results_land_at_a_sync_or_a_release) {
    FRESH_CONTEXT();
    float in[] = {1, 2, 3}, out[3] = {0};
    br_stream *x = wrap_host(SHAPED("float", 3), in), *y = wrap_host(SHAPED("float", 3), out);
    CALL("affine", R(2), R(0), S(x), S(y));
    CHECK_OK(br_stream_sync(y));
    CHECK_ARRAY(out, 2, 4, 6);
    CALL("affine", R(3), R(0), S(x), S(y));
    CHECK_OK(br_context_sync(context));
    CHECK_ARRAY(out, 3, 6, 9);
    CALL("affine", R(4), R(0), S(x), S(y));
    CHECK_OK(br_stream_release(y));
    CHECK_ARRAY(out, 4, 8, 12);
    CHECK_ARRAY(in, 1, 2, 3);
}

TEST(destroying_the_context_delivers_results) {
    FRESH_CONTEXT();
    float out[2] = {0};
    CALL("affine", R(2), R(0), S(FLOATS(1, 2)), S(wrap_host(SHAPED("float", 2), out)));
    FRESH_CONTEXT();
    CHECK_ARRAY(out, 2, 4);
}

TEST(the_callers_writes_count_from_the_next_call) {
    FRESH_CONTEXT();
    float *in = host_memory(2, sizeof(float));
    br_stream *x = wrap_host(SHAPED("float", 2), in);
    in[0] = 5;
    CHECK_EQUAL(sum(x), 5);
    CHECK_OK(br_stream_sync(x));
    in[1] = 6;
    CHECK_EQUAL(sum(x), 11);
}

TEST(nothing_reads_the_memory_after_its_sync) {
    for (int releases = 0; releases < 2; releases++) {
        FRESH_CONTEXT();
        float *in = ramp(3);
        br_stream *x = wrap_host(SHAPED("float", 3), in), *copy = zeros(1);
        br_stream *fused_away = affine(2, 0, x);
        CHECK_EQUAL(sum(fused_away), 6);
        br_stream *pending = affine(1, 1, affine(3, 0, x));
        CHECK_OK(br_stream_assign(copy, x));
        CHECK_OK(releases ? br_stream_release(x) : br_stream_sync(x));
        in[0] = in[1] = in[2] = -1;
        CHECK_STREAM(fused_away, 0, 2, 4);
        CHECK_STREAM(pending, 1, 4, 7);
        CHECK_STREAM(copy, 0, 1, 2);
    }
}

TEST(results_do_not_reach_earlier_readers_of_the_memory) {
    FRESH_CONTEXT();
    float *memory = ramp(9);
    br_stream *x = wrap_host(SHAPED("float", 3, 3), memory), *earlier = affine(1, 0, x);
    CALL("add_transpose", S(x), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(memory, 0, 4, 8, 4, 8, 12, 8, 12, 16);
    CHECK_LINE(earlier, 1, 0);
}

TEST(discard_upload_and_assign_reach_the_memory) {
    FRESH_CONTEXT();
    float *memory = ramp(3);
    br_stream *x = wrap_host(SHAPED("float", 3), memory);
    CALL("keep_positive", S(FLOATS(7, -1, 9)), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(memory, 7, 1, 9);
    CHECK_OK(br_stream_upload(x, (float[]){4, 5, 6}, 3 * sizeof(float)));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(memory, 4, 5, 6);
    CHECK_OK(br_stream_assign(x, affine(2, 0, x)));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(memory, 8, 10, 12);
    CHECK_ERROR(br_stream_assign(x, zeros(4)), BR_ERROR_SHAPE, "wrap");
}

TEST(a_swap_takes_the_memory_along) {
    FRESH_CONTEXT();
    float *memory = ramp(2);
    br_stream *a = wrap_host(SHAPED("float", 2), memory), *b = FLOATS(5, 6, 7);
    CHECK_OK(br_stream_swap(a, b));
    CALL("affine", R(1), R(10), S(b), S(b));
    CHECK_OK(br_stream_release(b));
    CHECK_ARRAY(memory, 10, 11);
    CHECK_STREAM(a, 5, 6, 7);
}

TEST(two_wrapped_streams_may_trade_values) {
    FRESH_CONTEXT();
    float *memory = ramp(4);
    br_stream *a = wrap_host(SHAPED("float", 2), memory), *held = zeros(2);
    br_stream *b = wrap_host(SHAPED("float", 2), memory + 2);
    CHECK_OK(br_stream_assign(held, a));
    CHECK_OK(br_stream_assign(a, b));
    CHECK_OK(br_stream_assign(b, held));
    CHECK_OK(br_context_sync(context));
    CHECK_ARRAY(memory, 2, 3, 0, 1);
}

TEST(any_element_boundary_will_do_and_the_neighbours_are_left_alone) {
    enum { COUNT = 1001, ROOM = COUNT + 16 };
    FRESH_CONTEXT();
    for (int first = 0; first < 9; first++) {
        float *memory = ramp(ROOM);
        br_stream *x = wrap_host(SHAPED("float", COUNT), memory + first);
        CALL("affine", R(-1), R(0), S(x), S(x));
        CHECK_OK(br_stream_release(x));
        for (int i = 0; i < ROOM; i++)
            CHECK_EQUAL(memory[i], i >= first && i < first + COUNT ? -i : i);
    }
}

TEST(live_wrapped_streams_must_not_overlap) {
    FRESH_CONTEXT();
    float *memory = ramp(8);
    br_stream *first = wrap_host(SHAPED("float", 4), memory + 2), *second = NULL;
    for (int start = 0; start < 6; start++)
        CHECK_ERROR(
            br_stream_wrap(context, SHAPED("float", 3), BR_MEMORY_HOST, memory + start, &second),
            BR_ERROR_ARGUMENT, "overlap");
    CHECK_OK(br_stream_release(first));
    CHECK_LINE(wrap_host(SHAPED("float", 3), memory + 3), 1, 3);
}

TEST(memory_that_cannot_be_wrapped_is_refused) {
    FRESH_CONTEXT();
    float memory[4] = {0};
    br_stream *x;
    const br_stream_desc *desc = SHAPED("float", 3);
    CHECK_ERROR(br_stream_wrap(context, desc, BR_MEMORY_HOST, NULL, &x), BR_ERROR_ARGUMENT, "NULL");
    CHECK_ERROR(br_stream_wrap(context, desc, BR_MEMORY_HOST, (char *)memory + 1, &x),
                BR_ERROR_ARGUMENT, "align");
    CHECK_ERROR(br_stream_wrap(context, desc, BR_MEMORY_CUDA, memory, &x), BR_ERROR_ARGUMENT,
                "CUDA");
    CHECK_ERROR(br_stream_wrap(context, desc, (br_memory)7, memory, &x), BR_ERROR_ARGUMENT, "kind");
    check_context_works();
}
