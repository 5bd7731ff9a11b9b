/* gpu_tiles.c: which launches a GPU tiles, as the trace tells, and their results against plain C.
 */
#include "scratch.h"
#include "support.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

static path trace_path;

/* Contexts add to a trace, so each case has its own. */
static void start_tracing(br_context_desc desc) {
    static int cases;
    char name[32];
    start_case();
    snprintf(name, sizeof name, "trace%d.json", ++cases);
    trace_path = scratch(name);
    desc.trace = trace_path.text;
    open_context(desc);
}

/* It ends the context. */
static const char *trace(void) {
    static char text[1 << 18];
    FRESH_CONTEXT();
    FILE *file = fopen(trace_path.text, "r");
    CHECK(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

#define CHECK_TILED() CHECK(strstr(trace(), "\"tiles of "))
#define CHECK_PLAIN() CHECK(!strstr(trace(), "\"tiles of "))

static br_stream *result(matrix like) {
    return new_stream(SHAPED("float", like.rows, like.columns), NULL);
}

/* Adds to `c`. */
static matrix product(matrix c, matrix a, matrix b, int depth, int shift) {
    for (int y = 0; y < c.rows; y++)
        for (int x = 0; x < c.columns; x++)
            for (int k = 0; k < depth; k++)
                *at(c, y, x) = muladd(*at(a, y, k + shift), *at(b, k, x + shift), *at(c, y, x));
    return c;
}

static void check_shifted(int rows, int columns, int depth, int shift, int spare) {
    matrix a = random_matrix(rows, depth + spare), b = random_matrix(depth, columns + spare);
    matrix c = product(blank_matrix(rows, columns), a, b, depth, shift);
    br_stream *got = result(c);
    CALL("shifted_product", I(depth), I(shift), S(a.stream), S(b.stream), S(got));
    CHECK_MATCHES(got, c.values);
}

TEST(loads_are_wide_only_if_aligned_and_unclamped) {
    start_tracing((br_context_desc){0});
    for (int shift = -4; shift <= 8; shift++)
        check_shifted(12, 28, 20, shift, 4);
    CHECK_TILED();
}

TEST(large_shapes_take_the_largest_tiles) {
    start_tracing(
        (br_context_desc){.debug = device_is("check") ? "schedule=gpu,size=large" : "size=large"});
    check_shifted(252, 124, 37, 0, 0);
    CHECK(strstr(trace(), "8x8 a thread"));
}

TEST(without_fusion_there_are_no_tiles) {
    start_tracing((br_context_desc){.fuse = BR_OFF});
    check_shifted(12, 28, 20, 0, 0);
    CHECK_PLAIN();
}

TEST(limits_count_all_of_a_threads_elements) {
    start_tracing((br_context_desc){.limits = "instructions=10"});
    check_shifted(32, 64, 9, 0, 0);
    CHECK(strstr(trace(), "1x1 a thread"));
}

TEST(two_products_share_a_launch) {
    start_tracing((br_context_desc){0});
    matrix a = random_matrix(13, 21), b = random_matrix(21, 30);
    matrix one = product(blank_matrix(13, 30), a, b, 21, 0);
    matrix other = product(blank_matrix(13, 30), a, b, 9, 2);
    br_stream *first = result(one), *second = result(one);
    CALL("shifted_product", I(21), I(0), S(a.stream), S(b.stream), S(first));
    CALL("shifted_product", I(9), I(2), S(a.stream), S(b.stream), S(second));
    CALL("add", S(first), S(second), S(first));
    for (int i = 0; i < 13 * 30; i++)
        one.values[i] += other.values[i];
    CHECK_MATCHES(first, one.values);
    CHECK_EQUAL(stats().launches, 1);
    CHECK_TILED();
}

TEST(a_long_product_keeps_its_tiles_before_a_filter) {
    enum { SIDE = 256, DEPTH = 64 };
    start_tracing((br_context_desc){0});
    matrix a = random_matrix(SIDE, DEPTH), b = random_matrix(DEPTH, SIDE);
    matrix c = product(blank_matrix(SIDE, SIDE), a, b, DEPTH, 0);
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        if (c.values[i] > 0)
            c.values[count++] = c.values[i];
    br_stream *all = result(c), *kept = zeros(1);
    CALL("shifted_product", I(DEPTH), I(0), S(a.stream), S(b.stream), S(all));
    CALL("keep_positive", S(all), S(kept));
    CHECK_BYTES(kept, c.values, (size_t)count * sizeof(float));
    CHECK_TILED();
}

TEST(a_flat_output_is_cut_into_its_rows) {
    enum { ROWS = 14, COLUMNS = 27, DEPTH = 10 };
    start_tracing((br_context_desc){0});
    matrix a = random_matrix(ROWS, DEPTH), b = random_matrix(DEPTH, COLUMNS);
    matrix c = product((matrix){ROWS, COLUMNS, ramp(ROWS * COLUMNS)}, a, b, DEPTH, 0);
    for (int missing = 0; missing < 2; missing++) {
        br_stream *got = zeros(ROWS * COLUMNS - missing);
        CALL("product_of_lines", I(DEPTH), I(COLUMNS),
             S(new_stream(SHAPED("float", ROWS * DEPTH), a.values)),
             S(new_stream(SHAPED("float", DEPTH * COLUMNS), b.values)), S(got));
        CHECK_MATCHES(got, c.values);
    }
    CHECK_TILED();
}

TEST(floats_may_count) {
    start_tracing((br_context_desc){0});
    matrix a = random_matrix(12, 24), b = random_matrix(24, 28);
    matrix c = product(blank_matrix(12, 28), a, b, 22, 0);
    br_stream *got = result(c);
    CALL("product_with_floats", R(21.5), S(a.stream), S(b.stream), S(got));
    CHECK_MATCHES(got, c.values);
    CHECK_TILED();
}

TEST(a_counter_that_wraps_keeps_the_plain_map) {
    start_tracing((br_context_desc){0});
    matrix a = random_matrix(12, 9), b = random_matrix(9, 28);
    matrix c = product(blank_matrix(12, 28), a, b, 9, 0);
    br_stream *got = result(c);
    CALL("product_to_a_wrap", I(UINT_MAX - 8), I(1), S(a.stream), S(b.stream), S(got));
    CHECK_MATCHES(got, c.values);
    CHECK_PLAIN();
}

TEST(no_loop_runs_on_what_lies_past_the_output) {
    start_case();
    matrix a = random_matrix(8, 2), b = random_matrix(2, 20), c = blank_matrix(5, 17);
    for (int k = 0; k < 2; k++) {
        for (int y = 0; y < c.rows; y++)
            *at(a, y, k) = (float)(y + k);
        for (int x = 0; x < c.columns; x++)
            *at(b, k, x) = (float)x;
    }
    br_stream *got = result(c);
    CALL("product_nn", I(2), S(matrix_of(8, 2, a.values).stream),
         S(matrix_of(2, 20, b.values).stream), S(got));
    CALL("count_down", S(got), S(got));
    CHECK_MATCHES(got, product(c, a, b, 2, 0).values);
}

TEST(halos_on_the_low_side) {
    start_tracing((br_context_desc){0});
    matrix image = random_matrix(sized(21, 203), sized(45, 301));
    for (int size = 7; size <= 9; size += 2) {
        matrix taps = random_matrix(size, size), r = blank_matrix(image.rows, image.columns);
        for (int i = 0; i < r.rows * r.columns; i++)
            for (int t = 0; t < size * size; t++)
                r.values[i] = muladd(*at(image, i / r.columns - t / size, i % r.columns - t % size),
                                     taps.values[t], r.values[i]);
        br_stream *got = result(r);
        CALL("convolve_backwards", I(size), S(image.stream), S(taps.stream), S(got));
        CHECK_MATCHES(got, r.values);
    }
    CHECK_TILED();
}

TEST(a_tile_may_go_down_any_axis) {
    enum { X = 36, Y = 3, Z = 20 };
    start_tracing((br_context_desc){0});
    float *expected = host_memory(X * Y * Z, sizeof(float));
    for (int i = 0; i < X * Y * Z; i++) {
        int source = (i % X * Y + i / X % Y) * Z + i / X / Y;
        expected[i] = (float)source;
    }
    br_stream *got = new_stream(SHAPED("float", Z, Y, X), NULL);
    CALL("reverse_axes", S(COUNTING(X, Y, Z)), S(got));
    CHECK_MATCHES(got, expected);
    CHECK_TILED();
}

/* CUDA tries every float. */
TEST(short_forms_of_roots_keep_every_bit) {
    start_case();
    int64_t count = sized(1 << 10, 1 << 26), step = sized((1 << 22) - 1, 1);
    br_stream *x = zeros(count), *errors = zeros(count);
    for (int64_t first = 0; first + (count - 1) * step <= UINT_MAX; first += count * step) {
        float most;
        CALL("bit_patterns", I(first), I(step), S(x));
        CHECK_OK(br_stream_sync(x));
        CALL("compare_roots", I(first), I(step), R(1), S(x), S(errors));
        CALL("greatest", S(errors), INTO(most));
        CHECK(most == 0);
    }
}
