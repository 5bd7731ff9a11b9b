/* operators.c: scans, scatters and gathers, against plain loops. */
#include "fixture.h"

#include <math.h>

enum { COUNT = 3000, BINS = 37 };

/* From -2 to BINS + 1, with many repeats. */
static int *scattered_indices(void) {
    int *indices = host_memory(COUNT, sizeof *indices);
    for (uint32_t i = 0; i < COUNT; i++)
        indices[i] = (int)((i * i * 2654435761U >> 12) % (BINS + 4)) - 2;
    return indices;
}

static int clamped(int index) {
    return (int)br_max(0, br_min(index, BINS - 1));
}

TEST(scans_keep_the_order_of_an_operator_that_does_not_commute) {
    FRESH_CONTEXT();
    uint32_t(*maps)[2] = host_memory(COUNT + 1, sizeof *maps);
    uint32_t(*folds)[2] = host_memory(COUNT + 1, sizeof *folds), f[] = {1, 0};
    for (uint32_t i = 0; i <= COUNT; i++) {
        maps[i][0] = 2 * i + 3, maps[i][1] = i * i + 1;
        folds[i][0] = f[0] *= maps[i][0];
        folds[i][1] = f[1] = f[1] * maps[i][0] + maps[i][1];
    }
    br_stream *x = new_stream(SHAPED("uint2", COUNT), maps);
    CHECK_OK(br_stream_scan(x, x, USING("compose")));
    CHECK_BYTES(x, folds, COUNT * sizeof f);
    br_stream *rest = new_stream(SHAPED("uint2", COUNT), maps + 1);
    CHECK_OK(br_stream_scan_exclusive(rest, rest, USING("compose"), maps, sizeof f));
    CHECK_BYTES(rest, folds, COUNT * sizeof f);
}

TEST(a_scans_target_keeps_its_own_shape) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float", 3, 2), NULL);
    CHECK_OK(br_stream_scan(y, COUNTING(2, 3), BUILTIN(ADD)));
    CHECK_EQUAL(br_stream_extent(y, 0), 3);
    CHECK_STREAM(y, 0, 1, 3, 6, 10, 15);
}

TEST(empty_streams_change_nothing) {
    FRESH_CONTEXT();
    br_stream *none = zeros(0), *index = new_stream(SHAPED("int", 0), NULL), *y = FLOATS(1, 2);
    CHECK_OK(br_stream_scan(none, none, BUILTIN(ADD)));
    CHECK_OK(br_stream_scatter(y, index, none, BUILTIN(ASSIGN)));
    CHECK_OK(br_stream_scatter(none, INTS(0, 1), y, BUILTIN(ADD)));
    CHECK_OK(br_stream_gather(none, index, y, BUILTIN(INC)));
    CHECK_OK(br_context_sync(context));
    CHECK_STREAM(y, 1, 2);
    CHECK(stats().calls == 4 && stats().launches == 0);
}

TEST(a_scatter_folds_into_the_target_and_drops_what_is_outside) {
    FRESH_CONTEXT();
    const int *indices = scattered_indices();
    float *expected = ramp(BINS);
    for (int p = 0; p < COUNT; p++)
        if (indices[p] == clamped(indices[p]))
            expected[indices[p]] += (float)p + 1;
    br_stream *bins = COUNTING(BINS), *index = new_stream(SHAPED("int", COUNT), indices);
    CHECK_OK(br_stream_scatter(bins, index, COUNTING(COUNT), USING("sum_backwards")));
    CHECK_OK(br_stream_scatter(bins, index, FLOATS(1), BUILTIN(ADD)));
    CHECK_BYTES(bins, expected, BINS * sizeof *expected);
    CHECK(stats().calls == 2 && stats().launches == 2);
}

TEST(float_indices_are_rounded_and_checked_on_each_axis) {
    FRESH_CONTEXT();
    const float at[][2] = {{1.9999f, 0.6f}, {-0.4f, 0}, {3, 0},     {-0.6f, 1},
                           {NAN, 0},        {0, 1.5f},  {0, 1e30f}, {1.2f, 0.49f}};
    br_stream *y = new_stream(SHAPED("float", 2, 3), (float[]){-9, -9, -9, -9, -9, -9});
    br_stream *x = FLOATS(-5, -2, 7, 7, 7, 7, 7, -10);
    CHECK_OK(br_stream_scatter(y, new_stream(SHAPED("float2", 8), at), x, BUILTIN(MAX)));
    CHECK_STREAM(y, -2, -9, -9, -9, -9, -5);
}

TEST(the_last_assignment_wins) {
    FRESH_CONTEXT();
    const int *indices = scattered_indices();
    float *expected = ramp(BINS + 5);
    for (int p = 0; p < COUNT; p++)
        if (indices[p] >= 0)
            expected[indices[p]] = (float)p;
    br_stream *y = COUNTING(BINS + 5), *index = new_stream(SHAPED("int", COUNT), indices);
    CHECK_OK(br_stream_scatter(y, index, COUNTING(COUNT), BUILTIN(ASSIGN)));
    CHECK_BYTES(y, expected, (BINS + 5) * sizeof *expected);
    CHECK(stats().calls == 1 && stats().launches == 1);
}

TEST(a_map_of_the_target_may_be_assigned_into_it) {
    FRESH_CONTEXT();
    br_stream *s = FLOATS(1, 2, 3);
    CHECK_OK(br_stream_scatter(s, INTS(2, 1, 0), affine(1, 10, s), BUILTIN(ASSIGN)));
    CHECK_STREAM(s, 13, 12, 11);
}

TEST(an_old_scatter_with_a_function_gathers) {
    FRESH_CONTEXT();
    br_stream *y = FLOATS(100, 200, 300);
    br_op_desc op = {.kernel = old_kernel_named("sum")};
    CHECK_OK(br_stream_scatter(y, FLOATS(3, 0, 2.9f), FLOATS(1, 2, 3, 4), &op));
    CHECK_STREAM(y, 104, 201, 304);
}

TEST(a_fetch_clamps_and_leaves_the_source) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(5, 6, 7, 8);
    CHECK_OK(br_stream_gather(x, FLOATS(2.6f, -3, 9, 1.4f), x, BUILTIN(FETCH)));
    CHECK_STREAM(x, 8, 5, 8, 6);
}

TEST(increments_are_seen_in_order) {
    FRESH_CONTEXT();
    const int *indices = scattered_indices();
    int counters[BINS] = {7, -3, INT32_MAX - 5}, *expected = host_memory(COUNT, sizeof *expected);
    br_stream *source = new_stream(SHAPED("int", BINS), counters);
    for (int p = 0; p < COUNT; p++) {
        expected[p] = counters[clamped(indices[p])];
        counters[clamped(indices[p])] = (int)((uint32_t)expected[p] + 1);
    }
    br_stream *y = new_stream(SHAPED("int", COUNT), indices);
    CHECK_OK(br_stream_gather(y, y, source, BUILTIN(INC)));
    CHECK_BYTES(y, expected, COUNT * sizeof *expected);
    CHECK_BYTES(source, counters, sizeof counters);
    CHECK(stats().calls == 1 && stats().launches == 1);
}

static void check_float_updates(const br_op_desc *op, float factor, float step) {
    const int *indices = scattered_indices();
    float values[BINS] = {0.1f,    -0.0f,       0x1p24f - 9,    -0x1p24f, -0x1p24f - 2,
                          0x1p25f, -30.5f,      0x1p23f - 4.5f, 1e-30f,   INFINITY,
                          -7,      0x1p24f + 2, -0.3f};
    float *expected = host_memory(COUNT, sizeof *expected);
    br_stream *source = new_stream(SHAPED("float", BINS), values), *y = zeros(COUNT);
    for (int p = 0; p < COUNT; p++) {
        float *value = &values[clamped(indices[p])];
        expected[p] = *value;
        *value = step ? *value + step : *value * factor;
    }
    CHECK_OK(br_stream_gather(y, new_stream(SHAPED("int", COUNT), indices), source, op));
    CHECK_BYTES(y, expected, COUNT * sizeof *expected);
    CHECK_BYTES(source, values, sizeof values);
}

TEST(float_increments_round_at_every_step) {
    FRESH_CONTEXT();
    check_float_updates(BUILTIN(INC), 1, 1);
}

TEST(a_gathers_function_gets_the_old_value_twice) {
    FRESH_CONTEXT();
    check_float_updates(USING("sum"), 2, 0);
}
