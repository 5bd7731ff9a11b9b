/* patterns.c: other loops over gathers, and transposed reads, against plain C. */
#include "support.h"

#include <float.h>
#include <math.h>

static float least_of(float a, float b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static void check_min_plus(int rows, int columns, int depth, float *a_values, float *b_values) {
    matrix a = matrix_of(rows, depth, a_values), b = matrix_of(depth, columns, b_values);
    matrix expected = blank_matrix(rows, columns);
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            float least = INFINITY;
            for (int k = 0; k < depth; k++)
                least = least_of(least, *at(a, y, k) + *at(b, k, x));
            *at(expected, y, x) = least;
        }
    }
    br_stream *c = new_stream(SHAPED("float", rows, columns), NULL);
    CALL("min_plus", I(depth), S(a.stream), S(b.stream), S(c));
    CHECK_MATCHES(c, expected.values);
}

/* Mostly positive, so that zeros of either sign are often the least. */
static float *special_floats(int count) {
    static const float special[] = {0, -0.0F, -0.0F, NAN, -NAN, INFINITY, 1, 2, 3, 0.5F};
    float *values = random_floats(count);
    for (int i = 0; i < count; i++)
        values[i] = values[i] < -0.99F ? -INFINITY : special[(int)((values[i] + 1) * 4.99F)];
    return values;
}

TEST(min_plus_skips_nans_and_orders_zeros) {
    start_case();
    int rows = sized(19, 83), columns = sized(37, 131), depth = sized(21, 613);
    check_min_plus(rows, columns, depth, random_floats(rows * depth),
                   random_floats(depth * columns));
    for (depth = 2; depth < 20; depth += 13)
        check_min_plus(rows, columns, depth, special_floats(rows * depth),
                       special_floats(depth * columns));
}

TEST(pairwise_distances_with_a_branch) {
    start_case();
    int rows = sized(19, 83), columns = sized(37, 131), axes = sized(11, 601);
    matrix p = random_matrix(rows, axes), q = random_matrix(columns, axes);
    matrix expected = blank_matrix(rows, columns);
    int *expected_widest = host_memory(rows * columns, sizeof(int));
    for (int i = 0; i < rows * columns; i++) {
        float total = 0, most = -1;
        for (int k = 0; k < axes; k++) {
            float d = *at(p, i / columns, k) - *at(q, i % columns, k);
            total = muladd(d, d, total);
            expected_widest[i] = fabsf(d) > most ? k : expected_widest[i];
            most = fmaxf(most, fabsf(d));
        }
        expected.values[i] = sqrtf(total);
    }
    br_stream *distance = new_stream(SHAPED("float", rows, columns), NULL);
    br_stream *widest = new_stream(SHAPED("int", rows, columns), NULL);
    CALL("distances", I(axes), S(p.stream), S(q.stream), S(distance), S(widest));
    CHECK_MATCHES(distance, expected.values);
    CHECK_BYTES(widest, expected_widest, (size_t)(rows * columns) * sizeof(int));
}

TEST(n_body) {
    start_case();
    int count = sized(67, 1031), sources = count + 2;
    matrix bodies = {count, 4, random_floats(4 * count)}, expected = blank_matrix(count, 3);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < sources; j++) {
            float d[3], square = 0.01F;
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = *at(bodies, j, axis) - *at(bodies, i, axis);
                square = fmaf(d[axis], d[axis], square);
            }
            float inverse = 1 / sqrtf(square);
            float strength = *at(bodies, j, 3) * inverse * inverse * inverse;
            for (int axis = 0; axis < 3; axis++)
                *at(expected, i, axis) = muladd(d[axis], strength, *at(expected, i, axis));
        }
    }
    br_stream *all = new_stream(SHAPED("float4", count), bodies.values);
    br_stream *pull = new_stream(SHAPED("float3", count), NULL);
    CALL("attract", I(sources), S(all), S(all), S(pull));
    CHECK_MATCHES(pull, expected.values);
}

TEST(matrix_times_vector_from_either_side) {
    start_case();
    int count = sized(67, 531), depth = sized(41, 1109);
    matrix a = random_matrix(count - 2, depth - 3), b = random_matrix(depth - 3, count - 2);
    matrix v = {1, depth, random_floats(depth)}, expected = blank_matrix(2, count);
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < depth; k++) {
            *at(expected, 0, i) = muladd(*at(a, i, k), v.values[k], *at(expected, 0, i));
            *at(expected, 1, i) = muladd(*at(b, k, i), v.values[k], *at(expected, 1, i));
        }
    }
    br_stream *vector = new_stream(SHAPED("float", depth), v.values), *r = zeros(count);
    CALL("matrix_vector", I(depth), S(a.stream), S(vector), S(r));
    CHECK_MATCHES(r, at(expected, 0, 0));
    CALL("vector_matrix", I(depth), S(b.stream), S(vector), S(r));
    CHECK_MATCHES(r, at(expected, 1, 0));
}

static void check_line_convolution(int count, int radius) {
    matrix signal = {1, count, random_floats(count)}, expected = blank_matrix(1, count);
    float *taps = random_floats(2 * radius + 1);
    for (int x = 0; x < count; x++)
        for (int k = -radius; k <= radius; k++)
            expected.values[x] =
                muladd(*at(signal, 0, x + k), taps[k + radius], expected.values[x]);
    br_stream *r = zeros(count);
    CALL("convolve_line", I(radius), S(new_stream(SHAPED("float", count), signal.values)),
         S(new_stream(SHAPED("float", 2 * radius + 1), taps)), S(r));
    CHECK_MATCHES(r, expected.values);
}

TEST(convolution_of_a_line) {
    start_case();
    check_line_convolution(sized(301, 20011), 0);
    check_line_convolution(sized(301, 20011), 13);
    check_line_convolution(sized(53, 1201), sized(70, 1300));
}

static void check_image_convolution(int rows, int columns, int radius) {
    matrix image = random_matrix(rows, columns), expected = blank_matrix(rows, columns);
    matrix taps = random_matrix(2 * radius + 1, 2 * radius + 1);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            for (int i = 0; i < taps.rows; i++)
                for (int j = 0; j < taps.columns; j++)
                    *at(expected, y, x) = muladd(*at(image, y + i - radius, x + j - radius),
                                                 *at(taps, i, j), *at(expected, y, x));
    br_stream *r = new_stream(SHAPED("float", rows, columns), NULL);
    CALL("convolve_image", I(radius), S(image.stream), S(taps.stream), S(r));
    CHECK_MATCHES(r, expected.values);
}

TEST(convolution_of_an_image) {
    start_case();
    check_image_convolution(sized(11, 67), sized(37, 301), sized(2, 5));
    check_image_convolution(sized(3, 19), sized(17, 71), sized(4, 21));
}

static void check_transpose(int rows, int columns, int missing) {
    matrix a = random_matrix(columns - missing, rows - missing);
    matrix expected = blank_matrix(rows, columns);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            *at(expected, y, x) = *at(a, x, y);
    br_stream *t = new_stream(SHAPED("float", rows, columns), NULL);
    CALL("transpose", S(a.stream), S(t));
    CHECK_BYTES(t, expected.values, (size_t)(rows * columns) * sizeof(float));
}

TEST(transposes) {
    start_case();
    check_transpose(sized(67, 531), sized(45, 301), 0);
    check_transpose(sized(67, 531), sized(45, 301), 19);
    check_transpose(3, sized(131, 4099), 0);
}

TEST(transposed_reads_of_other_sizes_at_offsets) {
    start_case();
    int rows = sized(35, 211), columns = sized(67, 149), count = rows * columns, down = 5;
    const uint8_t *a = (const void *)random_floats(count);
    double *b = host_memory(count, sizeof(double)), *c = host_memory(count, sizeof(double));
    double *expected = host_memory(count, sizeof(double));
    for (int i = 0; i < count; i++) {
        b[i] = 1000.0 * i;
        c[i] = 0.5 * i;
    }
    for (int y = 0, i = 0; y < rows; y++)
        for (int x = 0; x < columns; x++, i++)
            expected[i] = a[clamped(x + down, columns) * rows + y] +
                          b[x * rows + clamped(y - 1, rows)] + c[i];
    br_stream *r = new_stream(SHAPED("double", rows, columns), c);
    CALL("add_transposed", I(down), S(new_stream(SHAPED("uchar", columns, rows), a)),
         S(new_stream(SHAPED("double", columns, rows), b)), S(r), S(r));
    CHECK_BYTES(r, expected, (size_t)count * sizeof(double));
}

TEST(a_read_may_run_backwards_along_the_slowest_axis) {
    start_case();
    int planes = sized(35, 141), rows = 3, columns = sized(37, 171);
    float *a = random_floats(planes * rows * columns);
    float *expected = host_memory(planes * rows * columns, sizeof(float));
    for (int i = 0; i < planes * rows * columns; i++)
        expected[i] = a[(i % columns * rows + i / columns % rows) * planes +
                        clamped(planes - 3 - i / columns / rows, planes)];
    br_stream *r = new_stream(SHAPED("float", planes, rows, columns), NULL);
    CALL("rotate", I(planes - 3), S(new_stream(SHAPED("float", columns, rows, planes), a)), S(r));
    CHECK_MATCHES(r, expected);
}

/* The floats from 1 to 4 give every root there is but for its exponent. */
TEST(an_inverse_root_is_rounded_twice) {
    start_case();
    static const float special[] = {0,  -0.0F,   INFINITY, -INFINITY, NAN,
                                    -1, FLT_MIN, FLT_MAX,  1e-45F};
    int count = sized(1 << 10, 1 << 24), specials = (int)BR_COUNTOF(special) - device_is("gl");
    float *x = host_memory(count + specials, sizeof(float));
    for (int i = 0; i < count; i++)
        memcpy(&x[i], &(int32_t){0x407fffff - i}, sizeof(float));
    memcpy(x + count, special, (size_t)specials * sizeof(float));
    br_stream *r = new_stream(SHAPED("float", count + specials), x);
    CALL("inverse_root", S(r), S(r));
    for (int i = 0; i < count + specials; i++)
        x[i] = 1 / sqrtf(x[i]);
    CHECK_MATCHES(r, x);
}
