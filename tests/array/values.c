/* values.c: results that random expressions cannot check bit for bit, or seldom reach. */
#include "support.h"

#include <math.h>

TEST(math_functions_are_those_of_c) {
#define BOTH(name)                                                                                 \
    { br_array_##name, name }
    static const struct {
        br_array *(*on_arrays)(br_array *);
        double (*in_c)(double);
    } functions[] = {BOTH(sqrt),  BOTH(cbrt),  BOTH(exp),   BOTH(exp2), BOTH(expm1), BOTH(log),
                     BOTH(log2),  BOTH(log10), BOTH(log1p), BOTH(sin),  BOTH(cos),   BOTH(tan),
                     BOTH(asin),  BOTH(acos),  BOTH(atan),  BOTH(sinh), BOTH(cosh),  BOTH(tanh),
                     BOTH(asinh), BOTH(acosh), BOTH(atanh), BOTH(erf),  BOTH(erfc),  BOTH(rint)};
    static const double at[] = {0.375, 2.5};
    FRESH_CONTEXT();
    br_array *x = br_array_upload(context, "double", SHAPE(2), at);
    for (size_t f = 0; f < BR_COUNTOF(functions); f++) {
        const double *got = elements(functions[f].on_arrays(x));
        for (int i = 0; i < 2; i++) {
            double expected = functions[f].in_c(at[i]);
            CHECK(isnan(expected) ? isnan(got[i])
                                  : fabs(got[i] - expected) <= 2e-15 * fabs(expected));
        }
    }
    CHECK(fabs(*elements(br_array_atan2(x, br_array_int(2))) - atan2(0.375, 2)) < 1e-15);
    CHECK(fabs(*elements(br_array_hypot(x, br_array_real(0.5))) - 0.625) < 1e-15);
    CHECK(fabs(*elements(br_array_pow(x, br_array_real(1.5))) - pow(0.375, 1.5)) < 1e-15);
    CHECK_ARRAY(br_array_isfinite(VECTOR("float", 1, NAN, INFINITY)), "bool<3>: 1 0 0");
}

TEST(floating_functions_of_integers_take_a_type_that_holds_them) {
    FRESH_CONTEXT();
    CHECK_ARRAY(br_array_sqrt(VECTOR("short", 4, 9)), "float<2>: 2 3");
    CHECK_ARRAY(br_array_sqrt(VECTOR("int", 4, 9)), "double<2>: 2 3");
    CHECK_ARRAY(br_array_mean(VECTOR("uchar", 255, 254), 0), "double<>: 254.5");
    CHECK_ARRAY(br_array_mean(ramp(SHAPE(2, 3)), 1), "float<2>: 1 4");
    CHECK_ARRAY(br_array_mean(ramp(SHAPE(2, 0)), 1), "float<2>: nan nan");
}

TEST(powers_and_floored_division_follow_python) {
    FRESH_CONTEXT();
    br_array *a = VECTOR("double", 7, -7, 7, -7, 1, 1), *b = VECTOR("double", 2, 2, -2, -2, 0.1, 0);
    CHECK_ARRAY(br_array_floor_div(a, b), "double<6>: 3 -4 -4 3 9 inf");
    CHECK_ARRAY(br_array_mod(a, b), "double<6>: 1 1 -1 -1 0.1 nan");
    CHECK_ARRAY(br_array_pow(a, br_array_int(2)), "double<6>: 49 49 49 49 1 1");
    CHECK_ARRAY(
        br_array_pow(VECTOR("char", 3, -2, 3, 2, -1, 0), VECTOR("char", 4, 7, 5, -1, -3, 0)),
        "char<6>: 81 -128 -13 0 -1 1");
}

TEST(integers_compare_exactly) {
    FRESH_CONTEXT();
    br_array *big = br_array_upload(context, "ulong", SHAPE(3), (uint64_t[]){-1, INT64_MAX, 0});
    br_array *most = br_array_upload(context, "long", SHAPE(3), (int64_t[]){-1, INT64_MAX - 1, 0});
    CHECK_ARRAY(br_array_gt(big, most), "bool<3>: 1 1 0");
    CHECK_ARRAY(br_array_lt(VECTOR("uchar", 0, 255), br_array_int(300)), "bool<2>: 1 1");
    CHECK_ARRAY(br_array_eq(br_array_int(-1), VECTOR("uchar", 0, 255)), "bool<2>: 0 0");
}

TEST(scalars_are_cast_as_elements_are) {
    static const char *const types[] = {"bool", "char", "uchar", "short", "ushort",
                                        "int",  "uint", "long",  "ulong", "float"};
    static const double values[] = {-70000.5, -1.5, -0.0, 0.5, 200.9, 1e10, 1e30, NAN};
    FRESH_CONTEXT();
    br_array *all = br_array_upload(context, "double", SHAPE(BR_COUNTOF(values)), values);
    for (size_t t = 0; t < BR_COUNTOF(types); t++) {
        const double *expected = elements(br_array_cast(all, types[t]));
        for (size_t i = 0; i < BR_COUNTOF(values); i++) {
            double got;
            CHECK_OK(br_array_to_real(br_array_cast(br_array_real(values[i]), types[t]), &got));
            CHECK(got == expected[i] || (isnan(got) && isnan(expected[i])));
        }
    }
    CHECK_ARRAY(br_array_cast(br_array_int(300), "uchar"), "uchar<>: 44");
    CHECK_ARRAY(br_array_add(VECTOR("uchar", 255), br_array_scalar("short", &(short){1})),
                "short<1>: 256");
}

TEST(ranges_and_linspace_have_their_ends) {
    FRESH_CONTEXT();
    CHECK_ARRAY(br_array_range(context, "int", 5, -3, -3), "int<3>: 5 2 -1");
    CHECK_ARRAY(br_array_range(context, NULL, 5, 5, 1), "float<0>:");
    CHECK_ARRAY(br_array_range(context, "int", INT32_MIN, INT32_MAX, 3000000000),
                "int<2>: -2147483648 852516352");
    CHECK_ARRAY(br_array_range(context, "long", INT64_MIN, INT64_MAX, INT64_MAX),
                "long<3>: -9.223372037e+18 -1 9.223372037e+18");
    CHECK_ARRAY(br_array_linspace(context, "double", 1, 0, 5), "double<5>: 1 0.75 0.5 0.25 0");
    CHECK_ARRAY(br_array_linspace(context, "double", 3, 4, 1), "double<1>: 3");
    CHECK_ARRAY(br_array_linspace(context, "double", -1e308, 1e308, 3),
                "double<3>: -1e+308 0 1e+308");
    CHECK_EQUAL(elements(br_array_linspace(context, "double", 0.1, 0.7, 50))[49], 0.7);
    CHECK_ARRAY(br_array_full(context, "int", SHAPE(2, 2), VECTOR("float", 1.5, 2)),
                "int<2, 2>: 1 2 1 2");
}

TEST(shapes_change_as_in_numpy) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(2, 3));
    CHECK_ARRAY(br_array_transpose(x), "float<3, 2>: 0 3 1 4 2 5");
    CHECK_ARRAY(br_array_reshape(x, SHAPE(3, -1)), "float<3, 2>: 0 1 2 3 4 5");
    CHECK_ARRAY(br_array_sub(x, br_array_expand(br_array_min(x, 1), -1)),
                "float<2, 3>: 0 1 2 0 1 2");
    CHECK_ARRAY(br_array_broadcast(ramp(SHAPE(2, 1)), SHAPE(1, 2, 2)), "float<1, 2, 2>: 0 0 1 1");
    CHECK_ARRAY(br_array_take(x, br_array_int(-1), 1), "float<2>: 2 5");
    CHECK_ARRAY(br_array_with_indices(x, br_array_int(0), 0, br_array_int(9)),
                "float<2, 3>: 9 9 9 3 4 5");
    CHECK_ARRAY(br_array_take_along(x, br_array_expand(VECTOR("int", 2, 0), 0), 1),
                "float<2, 2>: 2 0 5 3");
    CHECK_ARRAY(
        br_array_slice(x, SLICES({INT64_MIN, BR_END, INT64_MAX}, {BR_END, INT64_MIN, INT64_MIN})),
        "float<1, 1>: 2");
}

TEST(formulas_are_the_kernel_language) {
    FRESH_CONTEXT();
    br_array *x = VECTOR("uchar", 100, 200), *column = ramp(SHAPE(2, 1));
    CHECK_ARRAY(
        br_array_formula("a * r + T // note", "a, r T", OPERANDS(br_array_real(0.5), x, column)),
        "float<2, 2>: 50 100 51 101");
    br_formula_desc saturating = {"capped(x + x)", "x", "uchar",
                                  "kernel int capped(int v) { return min(v, 255); }"};
    CHECK_ARRAY(br_array_formula_with(&saturating, &x, 1), "uchar<2>: 200 255");
    br_formula_desc row = {"instance().y + 0 * x", "x", "int"};
    CHECK_ARRAY(
        br_array_formula_with(&row, OPERANDS(br_array_reshape(ramp(SHAPE(4)), SHAPE(2, 2)))),
        "int<2, 2>: 0 0 1 1");
}

/* Random numbers */

TEST(uniform_numbers_are_those_of_kernels) {
    FRESH_CONTEXT();
    br_array *drawn = br_array_random_uniform(context, "double", SHAPE(3, 5), 7);
    br_array *same =
        br_array_formula("x == random_double(i, 7)", "x, i", OPERANDS(drawn, ramp(SHAPE(3, 5))));
    CHECK_ARRAY(br_array_all(same, BR_ALL_AXES), "bool<>: 1");
}

TEST(normal_numbers_are_box_and_mullers) {
    enum { COUNT = 4000 };
    static double u[2 * COUNT];
    FRESH_CONTEXT();
    CHECK_OK(br_array_download(br_array_random_uniform(context, "double", SHAPE(2 * COUNT), 3), u,
                               sizeof u));
    const double *got = elements(br_array_random_normal(context, "double", SHAPE(COUNT), 3));
    for (size_t i = 0; i < COUNT; i++)
        CHECK(fabs(got[i] - sqrt(-2 * log(1 - u[2 * i])) * sin((u[2 * i + 1] - 0.5) * M_PI)) <
              1e-14);
}

/* Kolmogorov's distance passes this bound once in a million seeds. */
TEST(normal_floats_have_the_normal_distribution) {
    enum { COUNT = 20000 };
    FRESH_CONTEXT();
    const double *sorted = elements(
        br_array_sort(br_array_random_normal(context, "float", SHAPE(COUNT), 5), 0, BR_ASCENDING));
    for (int i = 0; i < COUNT; i++)
        CHECK(fabs(erfc(-sorted[i] / M_SQRT2) / 2 - (i + 0.5) / COUNT) < 2.7 / sqrt(COUNT));
}

TEST(random_integers_fill_their_range_evenly) {
    enum { COUNT = 6000 };
    static const int64_t ranges[][2] = {
        {-2, 3}, {INT64_MIN, INT64_MAX / 2}, {INT64_MIN, INT64_MAX}};
    FRESH_CONTEXT();
    for (size_t r = 0; r < BR_COUNTOF(ranges); r++) {
        double low = (double)ranges[r][0], span = (double)ranges[r][1] - low + 1;
        const double *got = elements(
            br_array_random_integers(context, "long", SHAPE(COUNT), r, ranges[r][0], ranges[r][1]));
        int sixths[6] = {0};
        for (int i = 0; i < COUNT; i++) {
            CHECK(got[i] >= low && got[i] < low + span);
            sixths[(int)((got[i] - low) * 6 / span)]++;
        }
        for (int i = 0; i < 6; i++)
            CHECK(fabs(sixths[i] - COUNT / 6.0) < 5 * sqrt(COUNT / 6.0));
    }
}
