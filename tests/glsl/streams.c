/* streams.c: the kernels of streams.br against plain C. */
#include "../language/harness.h"

#include <math.h>

enum { COUNT = 100, SAMPLES = 1 << 15 };

#define S(stream) br_arg_stream(stream)
#define I(value) br_arg_int(value)

static br_module *kernels(void) {
    static br_module *module;
    return module ? module : (module = load_file(FOLDER "/streams.br"));
}

static br_stream *multiples_of(int step) {
    int values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = step * i;
    return STREAM("int", values, COUNT);
}

TEST(names_may_be_glsls_words) {
    br_stream *output = STREAM("int", NULL, COUNT);
    int got[COUNT];
    CALL(kernels(), "names", S(multiples_of(1)), I(2), I(3), I(4), I(5), I(6), I(7), I(8), I(9),
         S(output));
    download(output, got);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], 3 * (i % 2 ? 2 : i) + 6 * 7 + 4 + 5 + 8 - 9);
}

static int search(int limit) {
    int found = 0;
    for (int i = 0; i < 9; i++) {
        for (int k = 0; k < 9; k++) {
            int kind = (i + k + limit) % 4;
            if (kind == 1 && i * k > limit)
                return 1000 + found;
            found += kind > 1;
            if (kind != 0 && k > limit % 7)
                break;
            found += kind != 0 ? 2 : 0;
        }
    }
    return found;
}

TEST(a_break_leaves_several_levels) {
    br_stream *found = STREAM("int", NULL, COUNT);
    int got[COUNT];
    CALL(kernels(), "leave", S(multiples_of(1)), S(found));
    download(found, got);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], search(i));
}

TEST(a_thread_keeps_what_it_left_a_loop_with) {
    br_stream *found = STREAM("int2", NULL, COUNT);
    int got[COUNT][2];
    CALL(kernels(), "first_above", S(multiples_of(1)), S(multiples_of(2)), S(found));
    download(found, got);
    for (int limit = 0; limit < COUNT; limit++) {
        int value = 0, total = 0;
        for (int i = 0; i <= (limit % 5 + 1) / 2; i++)
            total += value = (limit + i + 1) / 2 * 2;
        CHECK_EQUAL(got[limit][0], value);
        CHECK_EQUAL(got[limit][1], total);
    }
}

TEST(a_widened_int_compares_with_a_constant) {
    br_stream *order = STREAM("int", NULL, COUNT);
    int got[COUNT];
    CALL(kernels(), "order_as_long", S(multiples_of(1)), S(order));
    download(order, got);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(got[i], (i < 57) + 2 * (i >= 45) + 4 * (i <= 57) + 8 * (i > 9));
}

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

/* Fractions with long runs of equal bits are the hardest to round. */
static double sample(int digits, int most_exponent) {
    uint64_t kind = random_bits(), run = UINT64_MAX >> random_bits() % digits;
    uint64_t fraction = (const uint64_t[]){random_bits(), random_bits() | run, random_bits() & ~run,
                                           UINT64_MAX}[kind % 4] >>
                        (65 - digits);
    int exponent = (int)(random_bits() % (2 * most_exponent + 1)) - most_exponent;
    return ldexp((kind & 4 ? 1 : -1) * (1 + ldexp((double)fraction, 1 - digits)), exponent);
}

static void check_same(const char *what, double got, double expected, double x, double y,
                       double z) {
    if (!same_double(got, expected))
        FAIL("%s gives %a, not %a, with x = %a, y = %a, z = %a", what, got, expected, x, y, z);
}

/* A GPU's fma() may flush subnormal floats, so half of the samples keep clear of them. */
TEST(floats_divide_root_and_fuse_with_one_rounding) {
    static float in[SAMPLES][3], got[SAMPLES][3];
    for (int i = 0; i < SAMPLES; i++) {
        float *v = in[i];
        for (int k = 0; k < 3; k++)
            v[k] = (float)sample(24, i % 2 ? 150 : 12);
        v[2] = i % 8 == 0 ? -v[0] * v[1] : v[2];
    }
    br_stream *results = STREAM("float3", NULL, SAMPLES);
    CALL(kernels(), "singles", S(STREAM("float3", in, SAMPLES)), S(results));
    download(results, got);
    for (int i = 0; i < SAMPLES; i++) {
        float x = in[i][0], y = in[i][1], z = in[i][2];
        check_same("x / y", got[i][0], x / y, x, y, z);
        check_same("sqrt(x)", got[i][1], sqrtf(x), x, y, z);
        if (i % 2 == 0)
            check_same("fma", got[i][2], fmaf(x, y, z), x, y, z);
    }
}

/* A subnormal quotient or fused sum may be rounded twice. */
static double forgiven(double got, double expected) {
    return fabs(expected) <= 0x1p-1022 && fabs(got - expected) == 0x1p-1074 ? expected : got;
}

TEST(so_do_doubles) {
    static double in[SAMPLES][3], got[SAMPLES][3];
    for (int i = 0; i < SAMPLES; i++) {
        double *v = in[i];
        for (int k = 0; k < 3; k++)
            v[k] = sample(53, i % 2 ? 1080 : 40);
        v[2] = i % 8 < 2 ? -v[0] * v[1] : v[2];
    }
    br_stream *results = STREAM("double3", NULL, SAMPLES);
    CALL(kernels(), "doubles", S(STREAM("double3", in, SAMPLES)), S(results));
    download(results, got);
    for (int i = 0; i < SAMPLES; i++) {
        double x = in[i][0], y = in[i][1], z = in[i][2];
        check_same("x / y", forgiven(got[i][0], x / y), x / y, x, y, z);
        check_same("sqrt(x)", got[i][1], sqrt(x), x, y, z);
        check_same("fma", forgiven(got[i][2], fma(x, y, z)), fma(x, y, z), x, y, z);
    }
}

TEST(identities_of_real_numbers_are_not_applied) {
    enum { VALUES = 7 };
    static const float in[VALUES] = {0, -0.0F, 1, -3, INFINITY, -INFINITY, NAN};
    br_stream *a = STREAM("float4", NULL, VALUES), *b = STREAM("float4", NULL, VALUES);
    br_stream *c = STREAM("int", NULL, VALUES);
    float got[2][VALUES][4];
    int tests[VALUES];
    CALL(kernels(), "identities", S(STREAM("float", in, VALUES)), S(a), S(b), S(c));
    download(a, got[0]);
    download(b, got[1]);
    download(c, tests);
    for (int i = 0; i < VALUES; i++) {
        float x = in[i], twin = in[i];
        float expected[] = {x * 0, x + 0,     x - twin,  x / twin,
                            0 - x, x * -0.0F, x + -0.0F, x * INFINITY};
        for (int k = 0; k < 8; k++)
            if (!same_double(got[k / 4][i][k % 4], expected[k]))
                FAIL("number %d is %a, not %a, for %a", k, got[k / 4][i][k % 4], expected[k], x);
        CHECK_EQUAL(tests[i], (x != twin) + 2 * !(x < 1) + 4 * !(x >= 1) + 8 * (x <= INFINITY) +
                                  16 * (x > 0));
    }
}
