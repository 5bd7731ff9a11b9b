/* huge.c: more elements than 32 bits can count. Their maps are fused, so they take no memory. */
#include "operators.h"

static const int64_t HALF = INT64_C(1) << 31;

static br_stream *made_by(const char *kernel, const char *type, shape s) {
    br_stream *stream = stream_of(type, s, NULL);
    CALL(kernel, S(stream));
    return stream;
}

TEST(rows_reach_the_last_of_four_billion_elements) {
    FRESH_CONTEXT();
    int64_t n = HALF + 3;
    br_stream *bits = made_by("top_bits", "int", (shape){{2, n}});
    br_stream *sums = stream_of("int", (shape){{2, 1}}, NULL);
    CALL("add_int", S(bits), S(sums));
    release(bits);
    expect(sums, (uint32_t[]){3, (uint32_t)(n + 6)}, 2, "the rows");
}

TEST(a_filter_reaches_it) {
    FRESH_CONTEXT();
    br_stream *numbers = made_by("number", "long", (shape){{2 * HALF + 2}}),
              *kept = stream_of("long", (shape){{1}}, NULL);
    CALL("keep_from", br_arg_int(2 * HALF - 1), S(numbers), S(kept));
    release(numbers);
    expect(kept, (int64_t[]){2 * HALF - 1, 2 * HALF, 2 * HALF + 1}, 3, "the last three");
}

TEST(on_a_gpu_a_scatter_and_a_scan_do_too) {
    FRESH_CONTEXT();
    SKIP_CASE_IF(!device_is("cuda"), "it would take a CPU too long, or too much memory");
    shape s = {{2 * HALF + 5}};
    br_stream *bits = made_by("top_bits", "int", s), *bins = INTS(0, 0, 0);
    CHECK_OK(br_stream_scatter(bins, bits, bits, BUILTIN(ADD)));
    release(bits);
    expect(bins, (uint32_t[]){0, (uint32_t)HALF, 10}, 3, "the bins");

    br_stream *marks = stream_of("uchar", s, NULL), *ending;
    CALL("mark", br_arg_int(HALF + 2), S(marks));
    CHECK_OK(br_stream_scan(marks, marks, USING("add_uchar")));
    CHECK_OK(br_stream_domain(marks, 1, &(int64_t){2 * HALF + 2}, s.extents, &ending));
    expect(ending, (uint8_t[]){1, 2, 2}, 3, "the scan's end");
}
