/* operations.c: each kind of operation on streams of several times the limit, against plain C. */
#include "brook/array.h"
#include "scratch.h"
#include "support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static float *floats(int64_t count) {
    return host_memory(count, sizeof(float));
}

static br_stream *matrix(const float *data) {
    return new_stream(SHAPED("float", ROWS, COLUMNS), data);
}

static br_stream *vector(const float *data) {
    return new_stream(SHAPED("float", COUNT), data);
}

static float clamped(const float *m, int row, int column) {
    return m[br_min(br_max(row, 0), ROWS - 1) * COLUMNS + br_min(br_max(column, 0), COLUMNS - 1)];
}

TEST(maps_flow) {
    OPEN_CAPPED();
    br_stream *x = COUNTING(COUNT), *y = affine(2, 1, x), *sum = zeros(COUNT), *less = zeros(COUNT);
    CHECK_LINE(y, 2, 1);
    CALL("sum_and_difference", S(y), S(x), S(sum), S(less));
    CHECK_OK(br_context_sync(context));
    for (int i = 0; i < 3; i++) {
        CALL("affine", R(1), R(1), S(x), S(x));
        CHECK_OK(br_stream_sync(x));
    }
    CHECK_LINE(x, 1, 3);
    CHECK_LINE(sum, 3, 1);
    CHECK_LINE(less, 1, 1);
    CHECK_LINE(affine(5, 2, zeros(COUNT)), 0, 2);
    CHECK_CAP();
}

static float fold_thirds(br_stream **scanned) {
    float *data = floats(COUNT);
    for (int i = 0; i < COUNT; i++)
        data[i] = 1 / (float)(i % 1000 + 3);
    br_stream *x = vector(data);
    CHECK_OK(br_stream_scan(*scanned = zeros(COUNT), x, USING("sum")));
    return sum(x);
}

TEST(inexact_sums_have_the_bits_that_they_have_without_a_limit) {
    br_stream *scanned;
    FRESH_CONTEXT();
    float total = fold_thirds(&scanned), *expected = malloc(BYTES);
    CHECK_OK(br_stream_download(scanned, expected, BYTES));
    OPEN_CAPPED();
    CHECK_EQUAL(fold_thirds(&scanned), total);
    CHECK_BYTES(scanned, expected, BYTES);
    free(expected);
    CHECK_CAP();
}

TEST(reductions_into_streams_flow) {
    OPEN_CAPPED();
    const float *data = small_numbers(COUNT);
    float *rows = floats(ROWS), *columns = floats(COLUMNS);
    for (int i = 0; i < COUNT; i++) {
        rows[i / COLUMNS] += data[i];
        columns[i % COLUMNS] += data[i];
    }
    br_stream *x = matrix(data), *across = new_stream(SHAPED("float", ROWS, 1), NULL),
              *down = new_stream(SHAPED("float", 1, COLUMNS), NULL);
    CALL("sum", S(x), S(across));
    CHECK_BYTES(across, rows, ROWS * sizeof(float));
    CALL("sum", S(x), S(down));
    CHECK_BYTES(down, columns, COLUMNS * sizeof(float));
    CHECK_CAP();
}

TEST(a_scan_flows) {
    OPEN_CAPPED();
    float *data = small_numbers(COUNT);
    br_stream *x = vector(data);
    for (int i = 1; i < COUNT; i++)
        data[i] += data[i - 1];
    CHECK_OK(br_stream_scan(x, x, USING("sum")));
    CHECK_BYTES(x, data, BYTES);
    CHECK_CAP();
}

TEST(a_filter_flows_and_may_push_more_than_it_reads) {
    OPEN_CAPPED();
    float *times = floats(COUNT), *expected = floats(2 * COUNT);
    int count = 0;
    for (int i = 0; i < COUNT; i++) {
        times[i] = (float)(i < COUNT / 3 ? i % 97 == 0 : 2);
        for (int k = 0; k < (int)times[i]; k++)
            expected[count++] = (float)i;
    }
    br_stream *x = COUNTING(COUNT), *copies = zeros(1), *twice = zeros(COUNT);
    CALL("repeat", S(x), S(vector(times)), S(copies), S(twice));
    CHECK_BYTES(copies, expected, (size_t)count * sizeof(float));
    CHECK_LINE(twice, 2, 0);
    for (int i = 0; i < count; i++)
        expected[i] *= 2;
    CHECK_BYTES(affine(2, 0, copies), expected, (size_t)count * sizeof(float));

    times[COUNT / 2] = 3;
    br_status status = TRY_CALL("repeat", S(x), S(vector(times)), S(copies), S(twice));
    CHECK_ERROR(status ? status : br_stream_sync(copies), BR_ERROR_LIMIT, "32388");
    CHECK_LINE(x, 1, 0);
    CHECK_CAP();
}

TEST(stencils_flow_with_their_halos) {
    enum { STEPS = 4 };
    OPEN_CAPPED();
    float *now = small_numbers(COUNT);
    br_stream *x = matrix(now), *y = matrix(NULL);
    for (int step = 0; step < STEPS; step++) {
        float *next = floats(COUNT);
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                next[row * COLUMNS + column] =
                    clamped(now, row - 1, column) + clamped(now, row + 1, column) +
                    clamped(now, row, column - 1) + clamped(now, row, column + 1);
        now = next;
        CALL("cross_sum", S(x), S(y));
        CHECK_OK(br_stream_swap(x, y));
    }
    const float *got = elements(x);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], now[i]);
    CHECK_CAP();
}

TEST(a_transposed_read_flows_in_bands_of_columns) {
    OPEN_CAPPED();
    br_stream *y = new_stream(SHAPED("float", COLUMNS, ROWS), NULL);
    CALL("add_transpose", S(y), S(COUNTING(ROWS, COLUMNS)), S(y));
    const float *got = elements(y);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            CHECK_EQUAL(got[column * ROWS + row], row * COLUMNS + column);
    CHECK_CAP();
}

TEST(gathers_and_scatters_flow_past_a_table_that_fits) {
    enum { BINS = 1000 };
    OPEN_CAPPED();
    const float *data = small_numbers(COUNT);
    int *at = host_memory(COUNT, sizeof *at);
    float *bins = ramp(BINS), *fetched = floats(COUNT);
    br_stream *table = COUNTING(BINS), *y = zeros(COUNT);
    for (int i = 0; i < COUNT; i++)
        bins[at[i] = i * 7919 % BINS] += data[i];
    for (int i = 0; i < COUNT; i++)
        fetched[i] = bins[at[i]];
    br_stream *index = new_stream(SHAPED("int", COUNT), at);
    CHECK_OK(br_stream_scatter(table, index, vector(data), BUILTIN(ADD)));
    CHECK_OK(br_stream_gather(y, index, table, BUILTIN(FETCH)));
    const float *got = elements(y);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], fetched[i]);
    CHECK_CAP();
}

/* A leaf of the sum runs from one plane into the next, and no plane fits. */
TEST(a_broadcast_plane_flows_into_a_reduction) {
    enum { PLANE = ROWS / 2 * COLUMNS };
    OPEN_CAPPED();
    const float *data = small_numbers(2 * PLANE);
    float expected = 0;
    for (int i = 0; i < 2 * PLANE; i++)
        expected += data[i] - data[i % PLANE + 1];
    br_stream *x = new_stream(SHAPED("float", 2, ROWS / 2, COLUMNS), data);
    CALL("subtract", S(x), S(new_stream(SHAPED("float", 1, ROWS / 2, COLUMNS), data + 1)), S(x));
    CHECK_EQUAL(sum(x), expected);
    CHECK_CAP();
}

TEST(gathers_whose_tables_fit_only_one_at_a_time_are_not_fused) {
    enum { TABLE = CAP / 6 };
    OPEN_CAPPED();
    br_stream *at = INTS(5, TABLE - 1), *a = zeros(2), *b = zeros(2);
    CHECK_OK(br_stream_gather(a, at, COUNTING(TABLE), BUILTIN(FETCH)));
    CHECK_OK(br_stream_gather(b, at, COUNTING(TABLE), BUILTIN(FETCH)));
    CALL("add", S(a), S(b), S(a));
    CHECK_STREAM(a, 10, 2 * (TABLE - 1));
    CHECK_CAP();
}

TEST(views_of_a_large_stream_are_read_and_written) {
    OPEN_CAPPED();
    float *expected = ramp(COUNT);
    br_stream *x = matrix(expected), *before = matrix(NULL), *inner = window(x, 1, 2, 200, 300);
    CHECK_OK(br_stream_assign(before, x));
    CHECK_STREAM(window(x, 100, 5, 101, 7), 100 * COLUMNS + 5, 100 * COLUMNS + 6);
    CALL("affine", R(2), R(0), S(inner), S(inner));
    CHECK_OK(br_stream_sync(x));
    CHECK_OK(br_stream_upload(window(x, 210, 0, 211, 2), (float[]){-1, -2}, 8));
    for (int i = 0; i < COUNT; i++)
        if (i / COLUMNS >= 1 && i / COLUMNS < 200 && i % COLUMNS >= 2 && i % COLUMNS < 300)
            expected[i] *= 2;
    memcpy(expected + 210 * COLUMNS, (float[]){-1, -2}, 8);
    CHECK_BYTES(x, expected, BYTES);
    CHECK_LINE(before, 1, 0);
    CHECK_CAP();
}

TEST(wrapped_memory_larger_than_the_limit_is_read_and_written) {
    OPEN_CAPPED();
    float *a = ramp(COUNT), *b = floats(COUNT);
    br_stream *x = wrap_host(SHAPED("float", COUNT), a), *y = wrap_host(SHAPED("float", COUNT), b);
    br_stream *before = zeros(COUNT);
    CALL("affine", R(1), R(1), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_OK(br_stream_assign(before, x));
    CALL("affine", R(3), R(0), S(x), S(y));
    CALL("affine", R(2), R(0), S(x), S(x));
    CHECK_OK(br_context_sync(context));
    for (int i = 0; i < COUNT; i++)
        CHECK(a[i] == 2 * (float)(i + 1) && b[i] == 3 * (float)(i + 1));
    CHECK_LINE(before, 1, 1);
    CHECK_OK(br_stream_upload(y, ramp(COUNT), BYTES));
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(b[COUNT - 1], COUNT - 1);
    CHECK_CAP();
}

/* With little memory on the host too, the array lies in a scratch file. */
TEST(an_array_flows_in_the_shape_of_its_alias) {
    for (int is_in_file = 0; is_in_file < 2; is_in_file++) {
        open_cramped(CAP, is_in_file ? 2 * CAP : 100 * CAP);
        const float *data = small_numbers(COUNT);
        float *expected = floats(ROWS), *got = floats(ROWS);
        for (int i = 0; i < COUNT; i++)
            expected[i / COLUMNS] += data[i];
        br_scope_begin();
        br_array *flat = br_array_upload(context, "float", 1, (int64_t[]){COUNT}, data);
        br_array *rows = br_array_reshape(flat, 2, (int64_t[]){ROWS, COLUMNS});
        CHECK_OK(br_array_download(br_array_sum(rows, 1), got, ROWS * sizeof(float)));
        br_scope_end(NULL);
        for (int i = 0; i < ROWS; i++)
            CHECK_EQUAL(got[i], expected[i]);
        CHECK_CAP();
    }
}

TEST(streams_that_the_host_cannot_hold_flow_without_a_limit) {
    open_cramped(0, CAP);
    bool is_cpu = device_is("cpu");
    br_stream *x = COUNTING(COUNT), *y = affine(2, -100, x), *kept = zeros(1);
    CHECK_OK(br_stream_sync(y));
    CALL("positives", S(y), S(kept));
    CHECK_EQUAL(br_stream_count(kept), COUNT - 51);
    CHECK_LINE(kept, 2, 2);
    CHECK(!is_cpu || stats().peak_bytes <= CAP);
}

TEST(the_child_of_a_fork_does_not_write_over_a_scratch_file) {
    open_cramped(CAP, CAP);
    br_stream *x = COUNTING(COUNT);
    float *others = small_numbers(COUNT);
    pid_t child = fork();
    if (child == 0)
        _exit(br_stream_upload(x, others, BYTES) != BR_OK);
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    CHECK_LINE(x, 1, 0);
}

TEST(a_file_flows_into_another) {
    open_cramped(CAP, 2 * CAP);
    path first = scratch("first.npy"), second = scratch("second.raw");
    br_stream *x = zeros(COUNT), *y = zeros(COUNT);
    CHECK_OK(br_stream_save(COUNTING(COUNT), first.text, NULL));
    CHECK_OK(br_stream_load(x, first.text, NULL));
    CALL("affine", R(2), R(1), S(x), S(y));
    setenv("TMPDIR", "/no/such/folder", 1);
    CHECK_OK(br_stream_save(y, second.text, NULL));
    unsetenv("TMPDIR");
    CALL("affine", R(1), R(1), S(y), S(y));
    CHECK_LINE(y, 2, 2);
    CHECK_OK(br_stream_load(x, second.text, NULL));
    CHECK_LINE(x, 2, 1);
    CHECK_CAP();
}
