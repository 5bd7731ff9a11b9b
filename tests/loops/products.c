/* products.c: the matrix product in its many forms, against plain C. */
#include "support.h"

#include <math.h>

typedef struct sizes {
    int rows, columns, depth;
} sizes;

static sizes usual_sizes(void) {
    return (sizes){sized(19, 157), sized(37, 301), sized(21, 45)};
}

static matrix operand(int rows, int columns, bool is_transposed) {
    return random_matrix(is_transposed ? columns : rows, is_transposed ? rows : columns);
}

static float *expected_product(sizes size, matrix a, matrix b, const char *form) {
    matrix c = blank_matrix(size.rows, size.columns);
    for (int y = 0; y < size.rows; y++)
        for (int x = 0; x < size.columns; x++)
            for (int k = 0; k < size.depth; k++)
                *at(c, y, x) = muladd(form[0] == 't' ? *at(a, k, y) : *at(a, y, k),
                                      form[1] == 't' ? *at(b, x, k) : *at(b, k, x), *at(c, y, x));
    return c.values;
}

/* The operands have the sizes `stored`, and the kernel's name ends in their transpositions. */
static void check_product(const char *kernel, sizes size, sizes stored) {
    const char *form = strchr(kernel, '_') + 1;
    matrix a = operand(stored.rows, stored.depth, form[0] == 't');
    matrix b = operand(stored.depth, stored.columns, form[1] == 't');
    br_stream *c = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    CALL(kernel, I(size.depth), S(a.stream), S(b.stream), S(c));
    CHECK_MATCHES(c, expected_product(size, a, b, form));
}

static const char *const transpositions[] = {"product_nn", "product_tt", "product_nt",
                                             "product_tn"};

TEST(transpositions_agree_with_c) {
    start_case();
    for (size_t i = 0; i < BR_COUNTOF(transpositions); i++)
        check_product(transpositions[i], usual_sizes(), usual_sizes());
}

TEST(long_loops_keep_their_order) {
    start_case();
    sizes size = {sized(3, 41), sized(17, 83), sized(131, 2111)};
    check_product("product_nn", size, size);
    check_product("product_tt", size, size);
}

TEST(gathers_clamp_on_every_axis) {
    start_case();
    sizes size = usual_sizes(), stored = {size.rows - 7, size.columns - 19, size.depth - 5};
    check_product("product_nn", size, stored);
    check_product("product_tt", size, stored);
}

TEST(a_loop_may_run_once_or_not_at_all) {
    start_case();
    sizes size = usual_sizes();
    for (size.depth = -1; size.depth <= 1; size.depth++)
        check_product("product_nn", size, usual_sizes());
}

TEST(skinny_shapes) {
    start_case();
    int length = sized(131, 1031);
    const sizes shapes[] = {{2, length, 9}, {length, 17, 9}, {length, 3, 9}, {1, length, 9}};
    for (size_t i = 0; i < BR_COUNTOF(shapes); i++)
        check_product("product_nn", shapes[i], shapes[i]);
}

TEST(flat_storage_clamps_only_at_its_end) {
    start_case();
    sizes size = usual_sizes();
    matrix a = random_matrix(1, size.rows * size.depth - 3);
    matrix b = random_matrix(1, size.depth * size.columns - 50);
    matrix expected = blank_matrix(size.rows, size.columns);
    for (int y = 0; y < size.rows; y++)
        for (int x = 0; x < size.columns; x++)
            for (int k = 0; k < size.depth; k++)
                *at(expected, y, x) = muladd(*at(a, 0, y * size.depth + k),
                                             *at(b, 0, k * size.columns + x), *at(expected, y, x));
    br_stream *flat_a = new_stream(SHAPED("float", a.columns), a.values);
    br_stream *flat_b = new_stream(SHAPED("float", b.columns), b.values);
    br_stream *c = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    CALL("flat_product", I(size.depth), I(size.columns), S(flat_a), S(flat_b), S(c));
    CHECK_MATCHES(c, expected.values);
    c = zeros(size.rows * size.columns);
    CALL("flat_result", I(size.depth), I(size.columns), S(flat_a), S(flat_b), S(c));
    CHECK_MATCHES(c, expected.values);
}

TEST(batches_do_not_mix) {
    start_case();
    enum { BATCHES = 3 };
    sizes size = {sized(7, 67), sized(19, 99), 23};
    int a_count = size.rows * size.depth, b_count = size.depth * size.columns;
    int c_count = size.rows * size.columns;
    float *a = random_floats(BATCHES * a_count), *b = random_floats(BATCHES * b_count);
    matrix expected = blank_matrix(BATCHES, c_count);
    for (int i = 0; i < BATCHES; i++)
        memcpy(at(expected, i, 0),
               expected_product(size, (matrix){size.rows, size.depth, a + i * a_count},
                                (matrix){size.depth, size.columns, b + i * b_count}, "nn"),
               (size_t)c_count * sizeof(float));
    br_stream *c = new_stream(SHAPED("float", BATCHES, size.rows, size.columns), NULL);
    CALL("batched_product", I(size.depth),
         S(new_stream(SHAPED("float", BATCHES, size.rows, size.depth), a)),
         S(new_stream(SHAPED("float", BATCHES, size.depth, size.columns), b)), S(c));
    CHECK_MATCHES(c, expected.values);
}

TEST(maps_fuse_before_and_after_in_place) {
    start_case();
    sizes size = {sized(19, 61), sized(37, 107), sized(21, 1100)};
    matrix a = random_matrix(size.rows, size.depth), b = random_matrix(size.depth, size.columns);
    matrix c = random_matrix(size.rows, size.columns);
    CALL("affine", R(3), R(0.25), S(c.stream), S(c.stream));
    CALL("update", I(-2), I(size.depth - 1), S(a.stream), S(b.stream), S(c.stream), S(c.stream));
    CALL("affine", R(-0.5), R(7), S(c.stream), S(c.stream));
    for (int y = 0; y < size.rows; y++) {
        for (int x = 0; x < size.columns; x++) {
            float start = muladd(3, *at(c, y, x), 0.25F), total = start;
            for (int k = -2; k < size.depth - 1; k++)
                total = muladd(*at(a, y, k), *at(b, k, x) - start, total);
            *at(c, y, x) = muladd(-0.5F, total - start, 7);
        }
    }
    CHECK_MATCHES(c.stream, c.values);
}

TEST(a_matrix_may_be_squared_in_place) {
    start_case();
    int side = sized(21, 131);
    matrix a = random_matrix(side, side);
    CALL("product_nn", I(side), S(a.stream), S(a.stream), S(a.stream));
    CHECK_MATCHES(a.stream, expected_product((sizes){side, side, side}, a, a, "nn"));
}

TEST(bounds_may_differ_among_rows) {
    start_case();
    sizes size = usual_sizes();
    matrix a = random_matrix(size.rows, size.rows), b = random_matrix(size.rows, size.columns);
    matrix expected = blank_matrix(size.rows, size.columns);
    for (int y = 0; y < size.rows; y++)
        for (int x = 0; x < size.columns; x++)
            for (int k = 0; k <= y; k++)
                *at(expected, y, x) = muladd(*at(a, y, k), *at(b, k, x), *at(expected, y, x));
    br_stream *c = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    CALL("triangular_product", S(a.stream), S(b.stream), S(c));
    CHECK_MATCHES(c, expected.values);
}

static double *random_doubles(int count) {
    double *values = host_memory(count, sizeof(double));
    const float *floats = random_floats(count);
    for (int i = 0; i < count; i++)
        values[i] = floats[i] / 3.0;
    return values;
}

TEST(doubles) {
    start_case();
    sizes size = usual_sizes();
    double *a = random_doubles(size.rows * size.depth);
    double *b = random_doubles(size.depth * size.columns);
    br_stream *c = new_stream(SHAPED("double", size.rows, size.columns), NULL);
    CALL("product_of_doubles", I(size.depth),
         S(new_stream(SHAPED("double", size.rows, size.depth), a)),
         S(new_stream(SHAPED("double", size.depth, size.columns), b)), S(c));
    const double *got = elements(c);
    for (int i = 0; i < size.rows * size.columns; i++) {
        double total = 0;
        for (int k = 0; k < size.depth; k++)
            total = muladd_doubles(a[i / size.columns * size.depth + k],
                                   b[k * size.columns + i % size.columns], total);
        if (!device_is("gl") || !(fabs(got[i] - total) < 1e-12))
            CHECK_EQUAL(got[i], total);
    }
}

TEST(integers_wrap) {
    start_case();
    sizes size = usual_sizes();
    const uint32_t *a = (const void *)random_floats(size.rows * size.depth);
    const uint32_t *b = (const void *)random_floats(size.columns * size.depth);
    br_stream *c = new_stream(SHAPED("int", size.rows, size.columns), NULL);
    CALL("product_of_ints", I(size.depth), S(new_stream(SHAPED("int", size.rows, size.depth), a)),
         S(new_stream(SHAPED("int", size.columns, size.depth), b)), S(c));
    const uint32_t *got = elements(c);
    for (int i = 0; i < size.rows * size.columns; i++) {
        uint32_t total = 0;
        for (int k = 0; k < size.depth; k++)
            total += a[i / size.columns * size.depth + k] * b[i % size.columns * size.depth + k];
        CHECK_EQUAL(got[i], total);
    }
}

TEST(two_products_may_share_a_group) {
    start_case();
    sizes size = usual_sizes(), deeper = {size.rows, size.columns, sized(22, 300)};
    matrix a = random_matrix(size.rows, deeper.depth),
           b = random_matrix(deeper.depth, size.columns);
    br_stream *c = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    br_stream *d = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    CALL("product_nn", I(size.depth), S(a.stream), S(b.stream), S(c));
    CALL("product_nn", I(deeper.depth), S(a.stream), S(b.stream), S(d));
    CALL("add", S(c), S(d), S(c));
    float *first = expected_product(size, a, b, "nn"),
          *second = expected_product(deeper, a, b, "nn");
    for (int i = 0; i < size.rows * size.columns; i++)
        first[i] += second[i];
    CHECK_MATCHES(c, first);
    CHECK_MATCHES(d, second);
}

TEST(a_second_loop_may_use_the_product_and_gathered_indices) {
    start_case();
    sizes size = usual_sizes();
    matrix a = random_matrix(size.rows, size.depth), b = random_matrix(size.depth, size.columns);
    int *order = host_memory(size.depth, sizeof(int));
    for (int k = 0; k < size.depth; k++)
        order[k] = k * 7 % (size.depth + 4) - 2;
    float *expected = expected_product(size, a, b, "nn");
    for (int i = 0; i < size.rows * size.columns; i++) {
        float most = -0.0F;
        for (int k = size.depth - 1; k >= 0; k -= 2) {
            float excess = *at(b, order[k], i % size.columns) - expected[i];
            most = excess >= most ? excess : most;
        }
        expected[i] = most;
    }
    br_stream *r = new_stream(SHAPED("float", size.rows, size.columns), NULL);
    CALL("largest_excess", I(size.depth), S(a.stream), S(b.stream),
         S(new_stream(SHAPED("int", size.depth), order)), S(r));
    CHECK_MATCHES(r, expected);
}
