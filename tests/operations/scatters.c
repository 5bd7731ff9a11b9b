/* scatters.c: br_stream_scatter, and kernels with scatter outputs. */
#include "operators.h"

#include <limits.h>
#include <math.h>

typedef enum aim { ANYWHERE, ONE_BIN, PARTLY_OUTSIDE } aim;

static int *make_indices(aim a, int64_t count, int bins) {
    const int outside[] = {-1, bins, INT_MIN, INT_MAX, bins + 256};
    int *indices = host_memory(count, sizeof *indices);
    for (int64_t i = 0; i < count; i++) {
        uint32_t random = scramble(~i);
        indices[i] = a == ONE_BIN ? bins / 2 : (int)(random % (uint32_t)bins);
        if (a == PARTLY_OUTSIDE && i % 3 == 0)
            indices[i] = outside[random % BR_COUNTOF(outside)];
    }
    return indices;
}

/* `builtin` is 0 for the fold's own kernel. */
static void check_scatter(const fold *f, br_builtin_op builtin, feeding how, shape s, int bins,
                          aim a) {
    int64_t count = count_of(s);
    const int *indices = make_indices(a, count, bins);
    char *data = make_elements(f, count, 1), *expected = make_elements(f, bins, 2);
    br_stream *target = stream_of(f->type, (shape){{bins}}, expected);
    for (int64_t i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= bins)
            continue;
        if (builtin == BR_OP_ASSIGN)
            memcpy(expected + indices[i] * f->size, data + i * f->size, f->size);
        else
            f->combine(expected + indices[i] * f->size, data + i * f->size);
    }
    br_stream *index = feed(&add_int, s, how, indices), *source = feed(f, s, how, data);
    CHECK_OK(br_stream_scatter(target, index, source,
                               builtin ? &(br_op_desc){.builtin = builtin} : USING(f->kernel)));
    release(index), release(source);
    expect(target, expected, bins, "%s (builtin %d) of %lld into %d bins, aim %d, feeding %d",
           f->kernel, builtin, (long long)count, bins, a, how);
}

static void check_bins(const fold *f, br_builtin_op builtin, feeding how) {
    static const int bin_counts[] = {1, 7, 256, 5000, 1 << 20};
    for (size_t b = 0; b < BR_COUNTOF(bin_counts); b++) {
        FRESH_CONTEXT();
        int bins = is_fast() ? bin_counts[b] : (int)br_min(bin_counts[b], 20000);
        int64_t count = is_fast() ? 200003 : 2003;
        check_scatter(f, builtin, how, (shape){{count}}, bins, PARTLY_OUTSIDE);
        if (bins > 1)
            check_scatter(f, builtin, how, (shape){{count / 4}}, bins, ONE_BIN);
    }
}

TEST(sums_and_products_go_into_any_number_of_bins) {
    check_bins(&add_int, BR_OP_ADD, STORED);
    check_bins(&add_float, BR_OP_ADD, MAPPED);
    check_bins(&add_uchar, 0, STORED);
    check_bins(&multiply, BR_OP_MUL, STORED);
}

TEST(min_and_max_skip_nan_and_keep_subnormals) {
    check_bins(&least, BR_OP_MIN, STORED);
    check_bins(&greatest, 0, STORED);
}

TEST(any_operator_that_commutes_will_do) {
    check_bins(&compound, 0, STORED);
    check_bins(&best, 0, MAPPED);
}

/* A portable GPU sorts these. */
TEST(elements_may_be_too_wide_for_atomics) {
    check_bins(&add_double, BR_OP_ADD, STORED);
    check_bins(&add_long, 0, MAPPED);
}

TEST(wide_elements_go_into_a_target_of_any_rank) {
    enum { PLANES = 2, ROWS = 3, COLUMNS = 50, COUNT = 7000 };
    static int indices[COUNT][3];
    static uint8_t data[COUNT][4], expected[PLANES][ROWS][COLUMNS][4];
    FRESH_CONTEXT();
    memset(expected, 7, sizeof expected);
    br_stream *target = stream_of("uchar4", (shape){{PLANES, ROWS, COLUMNS}}, expected);
    for (int i = 0; i < COUNT; i++) {
        uint32_t random = scramble(i);
        int x = (int)(random % (COLUMNS + 2)) - 1, y = i % (ROWS + 1), z = i % 7 % (PLANES + 1);
        indices[i][0] = x, indices[i][1] = y, indices[i][2] = z;
        memcpy(data[i], &random, sizeof random);
        for (int k = 0; k < 4 && x >= 0 && x < COLUMNS && y < ROWS && z < PLANES; k++)
            expected[z][y][x][k] += data[i][k];
    }
    br_stream *index = stream_of("int3", (shape){{70, 100}}, indices);
    br_stream *source = stream_of("uchar4", (shape){{70, 100}}, data);
    CHECK_OK(br_stream_scatter(target, index, source, BUILTIN(ADD)));
    expect(target, expected, PLANES * ROWS * COLUMNS, "the target");
    CHECK_EQUAL(stats().calls, 1);
    CHECK_EQUAL(stats().launches, 1);
    expect(index, indices, COUNT, "the index");
    expect(source, data, COUNT, "the source");
}

TEST(a_scatter_that_fails_names_its_operator) {
    enum { COUNT = 1000 };
    FRESH_CONTEXT();
    br_stream *index = stream_of("int", (shape){{COUNT}}, make_indices(ANYWHERE, COUNT, COUNT));
    br_stream *source = stream_of("double", (shape){{COUNT}}, make_elements(&add_double, COUNT, 1));
    br_stream *target = new_stream(SHAPED("double", INT64_C(1) << 45), NULL);
    CHECK_OK(br_stream_scatter(target, index, source, USING("add_double")));
    CHECK_ERROR(br_stream_sync(target), BR_ERROR_MEMORY, "'add_double': out of memory");
}

TEST(the_last_assignment_wins) {
    check_bins(&add_float3, BR_OP_ASSIGN, STORED);
}

TEST(a_few_assignments_go_into_a_large_target) {
    enum { BINS = 1 << 19 };
    FRESH_CONTEXT();
    check_scatter(&add_int, BR_OP_ASSIGN, STORED, (shape){{7, 9}}, BINS, PARTLY_OUTSIDE);
    check_scatter(&add_int, BR_OP_ASSIGN, STORED, (shape){{50}}, BINS, ONE_BIN);
    CHECK_EQUAL(stats().launches, 2);
    if (device_is("cpu"))
        CHECK(stats().peak_bytes < 2 * BINS * (int64_t)sizeof(int));
}

TEST(sources_may_be_short_wide_or_of_any_rank) {
    FRESH_CONTEXT();
    for (int count = 0; count <= 33; count += 11)
        check_scatter(&add_int, BR_OP_ADD, STORED, (shape){{count}}, 7, ANYWHERE);
    check_scatter(&add_int, BR_OP_ADD, PLACED, (shape){{37, 101}}, 256, ANYWHERE);
    check_scatter(&add_int, BR_OP_ASSIGN, PLACED, (shape){{3, 5, 7, 11}}, 256, ANYWHERE);
    check_scatter(&add_double, BR_OP_ADD, STORED, (shape){{3001}}, 256, ANYWHERE);
    check_scatter(&add_float3, BR_OP_ADD, STORED, (shape){{3001}}, 256, ANYWHERE);
}

TEST(a_histogram_counts_a_constant) {
    static const int bin_counts[] = {256, 20000};
    FRESH_CONTEXT();
    shape s = {{is_fast() ? 200003 : 5003}};
    for (size_t b = 0; b < BR_COUNTOF(bin_counts); b++) {
        int bins = bin_counts[b], *expected = host_memory(bins, sizeof *expected);
        const int *indices = make_indices(PARTLY_OUTSIDE, count_of(s), bins);
        for (int64_t i = 0; i < count_of(s); i++)
            if (indices[i] >= 0 && indices[i] < bins)
                expected[indices[i]] += 3;
        br_stream *threes = stream_of("int", s, NULL),
                  *counts = stream_of("int", (shape){{bins}}, NULL);
        CALL("fill_int", br_arg_int(3), S(threes));
        CHECK_OK(br_stream_scatter(counts, stream_of("int", s, indices), threes, BUILTIN(ADD)));
        release(threes);
        expect(counts, expected, bins, "%d bins", bins);
    }
}

TEST(a_narrow_maximum_invents_no_identity) {
    enum { COUNT = 5000 };
    FRESH_CONTEXT();
    int16_t *values = host_memory(COUNT, sizeof *values);
    for (int i = 0; i < COUNT; i++)
        values[i] = (int16_t)(-7 - i);
    br_stream *target = stream_of("short", (shape){{2}}, (int16_t[]){INT16_MIN, INT16_MIN});
    CHECK_OK(br_stream_scatter(target, stream_of("int", (shape){{COUNT}}, NULL),
                               stream_of("short", (shape){{COUNT}}, values), BUILTIN(MAX)));
    expect(target, (int16_t[]){-7, INT16_MIN}, 2, "the maxima");
}

TEST(floats_are_not_compared_as_bits) {
    FRESH_CONTEXT();
    br_stream *target = FLOATS(-9, -0.0f);
    CHECK_OK(br_stream_scatter(target, INTS(0, 0), FLOATS(-5, -2), USING("greatest")));
    expect(target, (float[]){-2, -0.0f}, 2, "the maximum");
}

TEST(a_float_sum_keeps_subnormals_and_the_bins_that_it_misses) {
    static const int bin_counts[] = {4, 20000};
    FRESH_CONTEXT();
    float tiny = test_flushes_subnormals(context) ? 0x1p-126f : 0x1p-149f;
    for (size_t b = 0; b < BR_COUNTOF(bin_counts); b++) {
        float *bins = host_memory(bin_counts[b], sizeof *bins);
        bins[0] = tiny, bins[1] = bins[2] = -0.0f, bins[3] = 0x1p-140f;
        br_stream *target = stream_of("float", (shape){{bin_counts[b]}}, bins);
        CHECK_OK(
            br_stream_scatter(target, INTS(0, 0, 2), FLOATS(tiny, 2 * tiny, -0.0f), BUILTIN(ADD)));
        bins[0] = 4 * tiny;
        expect(target, bins, bin_counts[b], "%d bins", bin_counts[b]);
    }
}

TEST(a_long_index_is_not_narrowed) {
    FRESH_CONTEXT();
    const int64_t indices[] = {(INT64_C(1) << 32) + 1, 2, INT64_MIN, -(INT64_C(1) << 32)};
    br_stream *target = INTS(1, 2, 3);
    CHECK_OK(br_stream_scatter(target, stream_of("long", (shape){{4}}, indices),
                               INTS(10, 20, 30, 40), BUILTIN(ADD)));
    EXPECT_INTS(target, 1, 2, 23);
}

TEST(a_scatter_reads_its_inputs_before_it_writes) {
    FRESH_CONTEXT();
    br_stream *s = INTS(1, 2, 3), *more = INTS(0, 0, 0);
    CALL("plus", br_arg_int(10), S(s), S(more));
    CHECK_OK(br_stream_scatter(s, INTS(2, 1, 0), more, BUILTIN(ASSIGN)));
    release(more);
    EXPECT_INTS(s, 13, 12, 11);

    s = INTS(1, 2, 0);
    CHECK_OK(br_stream_scatter(s, s, s, BUILTIN(ADD)));
    EXPECT_INTS(s, 1, 3, 2);

    s = INTS(1, 2, 3, 4);
    CALL("rotate", S(s), S(s));
    EXPECT_INTS(s, 1, 1, 2, 3);
}

TEST(a_scatter_leaves_other_holders_of_the_old_elements_alone) {
    FRESH_CONTEXT();
    br_stream *s = INTS(1, 2, 3), *copy = INTS(0), *pending = INTS(0, 0, 0);
    CHECK_OK(br_stream_assign(copy, s));
    CALL("put", S(INTS(0)), S(INTS(7)), S(s));
    CALL("plus", br_arg_int(10), S(s), S(pending));
    CHECK_OK(br_stream_scatter(s, INTS(2), INTS(5), BUILTIN(ADD)));
    EXPECT_INTS(s, 7, 2, 8);
    EXPECT_INTS(pending, 17, 12, 13);
    EXPECT_INTS(copy, 1, 2, 3);
}

/* Scatter outputs */

TEST(a_scatter_output_keeps_what_is_not_written_and_drops_what_is_outside) {
    static const int counts[] = {0, 1, 33, 5000};
    enum { BINS = 7919 };
    FRESH_CONTEXT();
    for (feeding how = STORED; how <= PLACED; how++) {
        for (size_t c = 0; c < BR_COUNTOF(counts); c++) {
            shape s = {{counts[c]}};
            int *indices = make_indices(PARTLY_OUTSIDE, counts[c], BINS);
            int *data = (int *)make_elements(&add_int, counts[c], 1);
            int *expected = (int *)make_elements(&add_int, BINS, 2);
            br_stream *target = stream_of("int", (shape){{BINS}}, expected);
            for (int i = 0; i < counts[c]; i++)
                if (i % 3 != 0)
                    expected[indices[i] = i * 1009 % BINS] = data[i];
            br_stream *index = feed(&add_int, s, how, indices), *x = feed(&add_int, s, how, data);
            CALL("put", S(index), S(x), S(target));
            release(index), release(x);
            expect(target, expected, BINS, "%d writes, feeding %d", counts[c], how);
        }
    }
}

TEST(a_write_to_one_component_keeps_the_others) {
    FRESH_CONTEXT();
    br_stream *target = stream_of("int2", (shape){{3}}, (int[]){1, 2, 3, 4, 5, 6});
    CALL("put_y", S(INTS(2, 3, 1)), S(target));
    expect(target, (int[]){1, 2, 3, -1, 5, -2}, 3, "the pairs");
}

TEST(a_float_index_is_rounded_as_a_gathers_is) {
    FRESH_CONTEXT();
    br_stream *target = INTS(0, 0, 0, 0);
    CALL("put_at_real", S(FLOATS(2.9999f, 1.5f, -0.5f, NAN, 3.75f, 1e30f)),
         S(INTS(1, 2, 3, 4, 5, 6)), S(target));
    EXPECT_INTS(target, 0, 2, 0, 1);
}

/* The target is narrower than the transpose, and a column past its end must not reach the next row.
 */
TEST(each_axis_of_a_scatter_output_has_its_own_bounds) {
    enum { ROWS = 37, COLUMNS = 50, WIDTH = 30, HEIGHT = 53 };
    FRESH_CONTEXT();
    const fold *f = &add_float3;
    char *data = make_elements(f, ROWS * COLUMNS, 1),
         *expected = host_memory(HEIGHT * WIDTH, f->size);
    for (int row = 0; row < WIDTH; row++)
        for (int column = 0; column < COLUMNS; column++)
            memcpy(expected + (column * WIDTH + row) * f->size,
                   data + (row * COLUMNS + column) * f->size, f->size);
    br_stream *target = stream_of("float3", (shape){{HEIGHT, WIDTH}}, NULL);
    CALL("transpose", S(stream_of("float3", (shape){{ROWS, COLUMNS}}, data)), S(target));
    expect(target, expected, HEIGHT * WIDTH, "the transpose");
}

TEST(an_element_may_scatter_often_and_its_last_write_stays) {
    enum { COUNT = 301 };
    FRESH_CONTEXT();
    int times[COUNT];
    uint8_t bytes[4 * COUNT];
    int64_t sums[COUNT];
    memset(bytes, 200, sizeof bytes);
    br_stream *target = stream_of("uchar", (shape){{4 * COUNT}}, bytes);
    for (int i = 0; i < COUNT; i++) {
        times[i] = (int)(scramble(i) % 5), sums[i] = times[i] * (times[i] - 1) / 2;
        for (int k = 0; k < times[i]; k++)
            bytes[4 * i + k] = (uint8_t)k;
    }
    br_stream *totals = stream_of("long", (shape){{COUNT}}, NULL);
    CALL("spread", S(stream_of("int", (shape){{COUNT}}, times)), S(target), S(totals));
    expect(totals, sums, COUNT, "the output");
    expect(target, bytes, 4 * COUNT, "the scatter output");
}

TEST(small_updates_of_a_large_stream_copy_nothing) {
    enum { COUNT = 1 << 20, UPDATES = 50 };
    FRESH_CONTEXT();
    int *expected = host_memory(COUNT, sizeof *expected);
    br_stream *target = stream_of("int", (shape){{COUNT}}, expected);
    for (int i = 0; i < UPDATES; i++) {
        CALL("put", S(INTS(1000 * i)), S(INTS(i)), S(target));
        CHECK_OK(br_stream_scatter(target, INTS(1000 * i), INTS(1), BUILTIN(ADD)));
        expected[1000 * i] = i + 1;
    }
    expect(target, expected, COUNT, "the updates");
    CHECK(stats().peak_bytes < 2 * COUNT * (int64_t)sizeof *expected);
}

TEST(nor_do_those_of_wide_elements) {
    enum { COUNT = 1 << 19, UPDATES = 5 };
    FRESH_CONTEXT();
    double *expected = host_memory(COUNT, sizeof *expected);
    br_stream *target = stream_of("double", (shape){{COUNT / 512, 512}}, expected);
    for (int i = 0; i < UPDATES; i++) {
        br_stream *index = stream_of("int2", (shape){{2}}, (int[]){3, i, 3, i});
        br_stream *source = stream_of("double", (shape){{2}}, (double[]){0.5, i});
        CHECK_OK(br_stream_scatter(target, index, source, BUILTIN(ADD)));
        expected[512 * i + 3] = i + 0.5;
    }
    expect(target, expected, COUNT, "the updates");
    CHECK(stats().peak_bytes < 2 * COUNT * (int64_t)sizeof *expected);
}
