/* reductions.c: a reduction has no identity, keeps its order, stays accurate, and repeats itself
 * bit for bit. */
#include "fixture.h"

#include <math.h>

/* Around a vector, a warp, a block and a leaf, and past several leaves. */
static const int lengths[] = {1, 2, 3, 31, 33, 64, 257, 4095, 4096, 4097, 12289, 70001};
enum { LONGEST = 70001 };

static void check_bounds(const float *values, int count, float lowest, float highest) {
    float(*pairs)[2] = host_memory(count, sizeof *pairs), got[2];
    for (int i = 0; i < count; i++)
        pairs[i][0] = pairs[i][1] = values[i];
    CALL("bounds", S(new_stream(SHAPED("float2", count), pairs)), INTO(got));
    if (isnan(lowest)) {
        CHECK(isnan(got[0]) && isnan(got[1]));
        return;
    }
    CHECK_ARRAY(got, lowest, highest);
    CHECK(!signbit(got[0]) == !signbit(lowest) && !signbit(got[1]) == !signbit(highest));
}

TEST(min_and_max_skip_nan_and_invent_no_identity) {
    FRESH_CONTEXT();
    check_bounds((float[]){4, NAN, 0.5f}, 3, 0.5f, 4);
    check_bounds((float[]){NAN, 4, 0.5f}, 3, 0.5f, 4);
    check_bounds((float[]){NAN, NAN}, 2, NAN, NAN);
    check_bounds((float[]){-3, -1, -2}, 3, -3, -1);
    check_bounds((float[]){-INFINITY}, 1, -INFINITY, -INFINITY);
    check_bounds((float[]){INFINITY}, 1, INFINITY, INFINITY);
    check_bounds((float[]){0.0f, -0.0f, 0.0f}, 3, -0.0f, 0.0f);
    float *values = ramp(LONGEST + 1);
    for (size_t i = 0; i < BR_COUNTOF(lengths); i++)
        check_bounds(values + 1, lengths[i], 1, (float)lengths[i]);
}

TEST(a_sum_of_negative_zeros_is_negative_zero) {
    FRESH_CONTEXT();
    CHECK(signbit(sum(FLOATS(-0.0f, -0.0f, -0.0f))));
}

TEST(the_body_runs_once_less_than_there_are_elements) {
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(lengths); i++) {
        int total = 99;
        CALL("sum_with_fee", br_arg_int(3), S(new_stream(SHAPED("int", lengths[i]), NULL)),
             INTO(total));
        CHECK_EQUAL(total, 3 * (lengths[i] - 1));
    }
}

typedef struct matrix {
    uint32_t a, b, c, d;
} matrix;

static void check_product(const br_stream_desc *desc, const matrix *factors) {
    br_stream *chain = new_stream(desc, factors);
    matrix l = factors[0], got;
    for (const matrix *m = factors + 1; m < factors + br_stream_count(chain); m++)
        l = (matrix){l.a * m->a + l.b * m->c, l.a * m->b + l.b * m->d, l.c * m->a + l.d * m->c,
                     l.c * m->b + l.d * m->d};
    CALL("product", S(chain), INTO(got));
    CHECK(got.a == l.a && got.b == l.b && got.c == l.c && got.d == l.d);
}

TEST(matrices_multiply_from_left_to_right) {
    FRESH_CONTEXT();
    matrix *factors = host_memory(LONGEST, sizeof *factors);
    for (uint32_t i = 0; i < LONGEST; i++) { /* determinant 1, so the product never dies away */
        uint32_t p = i * 2654435761u >> 7, q = i * i + 3;
        factors[i] = (matrix){1 + p * q, p, q, 1};
    }
    for (size_t i = 0; i < BR_COUNTOF(lengths); i++)
        check_product(SHAPED("Matrix", lengths[i]), factors);
    check_product(SHAPED("Matrix", 7, 301, 5), factors);
}

TEST(a_float_sum_does_not_drift) {
    FRESH_CONTEXT();
    /* Either sum is exact when taken pairwise, and not when taken one term at a time. The
     * interpreter gets the shorter one. */
    int count = device_is("check") ? 1 << 20 : 1 << 25;
    double term = device_is("check") ? 1 + 0x1p-8 : 1;
    br_stream *terms = zeros(count);
    CALL("fill", R(term), S(terms));
    CHECK_EQUAL(sum(terms), count * term);
}

TEST(a_sum_has_the_same_bits_with_any_threads_and_without_fusion) {
    enum { COUNT = 300000 };
    const br_context_desc variants[] = {
        {.threads = 1}, {.threads = 2}, {.threads = 7}, {.fuse = BR_OFF}};
    float first = 0;
    for (size_t i = 0; i < BR_COUNTOF(variants); i++) {
        open_context(variants[i]);
        br_stream *terms = affine(0.1f, 0, new_stream(SHAPED("float", COUNT), ramp(COUNT)));
        if (i == 0)
            first = sum(terms);
        CHECK_EQUAL(sum(terms), first);
    }
    double exact = 0.1f * (COUNT * (COUNT - 1.0) / 2);
    CHECK(fabs(first - exact) < 1e-6 * exact);
}
