/* filters.c: kernels that push. */
#include "operators.h"

#include <math.h>

static const int sizes[] = {0, 1, 31, 33, 1024, 1025, 8193, 16385};
enum { LARGEST = 16385 };

static int *below(int limit, int64_t count) {
    int *values = host_memory(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (int)(scramble(i) % (uint32_t)limit);
    return values;
}

static br_stream *unsized(const char *type) {
    return stream_of(type, (shape){{5, 2}}, NULL);
}

static void check_kept(feeding how, shape s, const int *values, int limit) {
    int64_t count = 0;
    int *expected = host_memory(count_of(s), sizeof *expected);
    for (int64_t i = 0; i < count_of(s); i++)
        if (values[i] < limit)
            expected[count++] = values[i];
    br_stream *source = feed(&add_int, s, how, values), *kept = unsized("int");
    CALL("keep_below", br_arg_int(limit), S(source), S(kept));
    release(source);
    CHECK_EQUAL(br_stream_rank(kept), 1);
    expect(kept, expected, count, "those below %d of %lld, feeding %d", limit,
           (long long)count_of(s), how);
}

TEST(none_half_or_all_are_kept_in_order) {
    FRESH_CONTEXT();
    const int *values = below(1000, LARGEST);
    for (size_t i = 0; i < BR_COUNTOF(sizes); i++)
        for (int limit = 0; limit <= 1000; limit += 500)
            check_kept(i % 2 ? STORED : MAPPED, (shape){{sizes[i]}}, values, limit);
    check_kept(PLACED, (shape){{37, 301}}, values, 500);
    check_kept(PLACED, (shape){{3, 5, 7, 11}}, values, 500);
}

TEST(the_share_that_is_kept_may_change_from_call_to_call) {
    static const int limits[] = {1, 1000, 0, 500, 999};
    FRESH_CONTEXT();
    int64_t count = is_fast() ? 3000017 : 30011;
    const int *values = below(1000, count);
    for (size_t i = 0; i < BR_COUNTOF(limits); i++)
        check_kept(STORED, (shape){{count}}, values, limits[i]);
}

TEST(tiles_look_back_over_dozens_and_thousands_of_others) {
    FRESH_CONTEXT();
    int64_t count = (is_fast() ? 1030 : 18) * 16384 + 5;
    check_kept(STORED, (shape){{count}}, below(1000, count), 100);
}

TEST(any_value_may_be_pushed) {
    FRESH_CONTEXT();
    const float values[] = {INFINITY, NAN, -0.0f, 0x1p-149f, -INFINITY};
    br_stream *x = stream_of("float", (shape){{BR_COUNTOF(values)}}, values);
    CALL("keep_floats", S(x), S(x));
    expect(x, values, BR_COUNTOF(values), "special floats");
}

static void check_sorting_out(feeding how, int rows, int columns) {
    shape s = {{rows, columns}};
    int count = rows * columns, small_count = 0, place_count = 0;
    int *values = below(1000, count), *twice = host_memory(count, sizeof *twice);
    uint8_t *small = host_memory(count, 1);
    float(*places)[3] = host_memory(2 * count, sizeof *places);
    for (int i = 0; i < count; i++) {
        int x = values[i], row = i / columns;
        twice[i] = 2 * x;
        if (x % 3 == 0)
            small[small_count++] = (uint8_t)x;
        for (int bit = 1; bit <= 2; bit++)
            if (x & bit)
                memcpy(places[place_count++],
                       (float[]){(float)(i % columns), (float)row, bit == 1 ? (float)x : -1},
                       sizeof *places);
    }
    br_stream *source = feed(&add_int, s, how, values);
    br_stream *got[] = {unsized("uchar"), unsized("float3"), stream_of("int", s, NULL)};
    CALL("sort_out", S(source), S(got[0]), S(got[1]), S(got[2]));
    release(source);
    expect(got[0], small, small_count, "the first vout of %dx%d", rows, columns);
    expect(got[1], places, place_count, "the second vout of %dx%d", rows, columns);
    expect(got[2], twice, count, "the output of %dx%d", rows, columns);
}

TEST(a_kernel_may_have_several_vouts_and_an_output) {
    FRESH_CONTEXT();
    check_sorting_out(STORED, 2, 3);
    check_sorting_out(STORED, 70, 131);
    check_sorting_out(MAPPED, 3001, 3);
}

static void check_repeats(const char *kernel, feeding how, const int *times, int64_t count) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += times[i];
    int64_t *expected = host_memory(total, sizeof *expected), *next = expected;
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < times[i]; k++)
            *next++ = i << 32 | k;
    br_stream *source = feed(&add_int, (shape){{count}}, how, times), *copies = unsized("long");
    CALL(kernel, S(source), S(copies));
    release(source);
    expect(copies, expected, total, "%s of %lld", kernel, (long long)count);
}

TEST(results_are_ordered_by_element_and_then_by_push) {
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(sizes) - 1; i++) {
        check_repeats("repeat_thrice", STORED, below(4, sizes[i]), sizes[i]);
        check_repeats("repeat", i % 2 ? STORED : MAPPED, below(7, sizes[i]), sizes[i]);
    }
}

TEST(the_result_may_be_far_larger_than_the_input) {
    FRESH_CONTEXT();
    int many = is_fast() && !device_is("gl") ? 1000000 : 5000; /* llvmpipe ends long loops */
    check_repeats("repeat", STORED, (int[]){many, 0, 3, many + 1}, 4);
}

TEST(a_result_takes_only_the_memory_that_it_needs) {
    enum { COUNT = 100000, LIMIT = 1 << 20 };
    open_context((br_context_desc){.memory_limit = LIMIT});
    int *times = host_memory(COUNT, sizeof *times);
    times[COUNT / 2] = 3;
    check_repeats("repeat_thrice", STORED, times, COUNT);

    for (int i = 0; i < COUNT; i++)
        times[i] = 3;
    check_repeats("repeat", STORED, times, COUNT);
    CHECK(stats().peak_bytes <= LIMIT);
}

/* The call may be refused, or its result may hold the failure. */
static br_status push_too_often(br_stream *times, br_stream *copies) {
    br_status status = TRY_CALL("repeat_thrice", S(times), S(copies));
    return status != BR_OK ? status : br_stream_sync(copies);
}

TEST(too_many_pushes_name_the_first_element) {
    enum { ROWS = 40, COLUMNS = 500 };
    FRESH_CONTEXT();
    int *times = below(4, ROWS * COLUMNS);
    times[3 * COLUMNS + 5] = 4, times[3 * COLUMNS + 6] = 1000, times[ROWS * COLUMNS - 1] = 5;
    br_stream *source = stream_of("int", (shape){{ROWS, COLUMNS}}, times);
    br_stream *copies = unsized("long");
    CHECK_ERROR(push_too_often(source, copies), BR_ERROR_LIMIT,
                "'copies' is vout[3], but the element at [3][5] pushes more often");
    CHECK_CONTAINS(br_last_error(), "filters.c");
    expect(source, times, ROWS * COLUMNS, "the input");
    CALL("repeat_thrice", S(INTS(0, 2)), S(copies));
    expect(copies, (int64_t[]){INT64_C(1) << 32, INT64_C(1) << 32 | 1}, 2, "the next call");
}
