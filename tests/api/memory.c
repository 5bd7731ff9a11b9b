/* memory.c: when memory is taken and given back, and what happens when there is none. */
#include "fixture.h"

enum { MIB = 1 << 20, FLOATS_IN_MIB = MIB / sizeof(float) };

TEST(a_stream_takes_no_memory_until_it_is_used) {
    FRESH_CONTEXT();
    br_stream *a = zeros(INT64_C(1) << 40), *b = zeros(1);
    CHECK_OK(br_stream_assign(b, a));
    CHECK_OK(br_stream_swap(a, b));
    CHECK_EQUAL(stats().peak_bytes, 0);
}

TEST(a_new_stream_is_zero_even_in_recycled_memory) {
    FRESH_CONTEXT();
    CHECK_OK(br_stream_release(new_stream(SHAPED("float", 1000), ramp(1000))));
    CHECK_LINE(zeros(1000), 0, 0);
    CHECK_LINE(affine(1, 2, zeros(1000)), 0, 2);
}

TEST(idle_buffers_make_way_under_the_limit) {
    open_context((br_context_desc){.memory_limit = 64 * MIB});
    const void *data = host_memory(56, MIB);
    CHECK_OK(br_stream_release(new_stream(SHAPED("uchar", 38 * MIB), data)));
    br_stream *larger = new_stream(SHAPED("uchar", 56 * MIB), data);
    CHECK_OK(br_stream_sync(larger));
    CHECK(stats().bytes >= 56 * MIB && stats().peak_bytes <= 64 * MIB);
}

TEST(a_loop_that_makes_and_releases_streams_stays_within_a_small_limit) {
    open_context((br_context_desc){.memory_limit = MIB});
    enum { COUNT = FLOATS_IN_MIB / 16 };
    const float *data = ramp(COUNT);
    br_stream *total = zeros(COUNT);
    for (int i = 0; i < 100; i++) {
        br_stream *term = new_stream(SHAPED("float", COUNT), data);
        CALL("add", S(total), S(term), S(total));
        CHECK_OK(br_stream_release(term));
    }
    CHECK_LINE(total, 100, 0);
    CHECK(stats().peak_bytes <= MIB);
}

TEST(more_memory_than_the_machine_has_is_an_error) {
    FRESH_CONTEXT();
    br_stream *vast = zeros(INT64_C(1) << 46);
    CALL("fill", R(1), S(vast));
    CHECK_ERROR(br_stream_sync(vast), BR_ERROR_MEMORY, "memory");
    CHECK_OK(br_stream_release(vast));
    check_context_works();
}

TEST(a_late_failure_marks_the_outputs_and_their_dependants_until_overwritten) {
    FRESH_CONTEXT();
    br_stream *big = zeros(INT64_C(1) << 46), *bystander = affine(2, 0, FLOATS(1, 2));
    CHECK_OK(CALL_AT("job.br", 12, "fill", R(1), S(big)));
    CHECK_ERROR(br_stream_sync(big), BR_ERROR_MEMORY, "job.br:12: ");

    br_stream *sample = zeros(2), *copy = zeros(2);
    CHECK_OK(CALL_AT("job.br", 13, "sum", S(big), S(sample)));
    br_stream *further = affine(1, 1, sample);
    CHECK_OK(br_stream_assign(copy, sample));
    float got[2] = {8, 9};
    CHECK_ERROR(br_stream_download(further, got, sizeof got), BR_ERROR_MEMORY, "job.br:12: ");
    CHECK_ERROR(TRY_CALL("sum", S(copy), INTO(got[0])), BR_ERROR_MEMORY, "job.br:12: ");
    CHECK_ERROR(br_context_sync(context), BR_ERROR_MEMORY, "job.br:12: ");
    CHECK_ARRAY(got, 8, 9);
    CHECK_STREAM(bystander, 2, 4);

    CHECK_OK(br_stream_upload(further, got, sizeof got));
    CALL("affine", R(1), R(0), S(further), S(sample));
    CHECK_OK(br_stream_assign(big, sample));
    CHECK_STREAM(big, 8, 9);
    CHECK_OK(br_stream_release(copy));
    CHECK_OK(br_context_sync(context));
}
