/* accuracy.c: each inexact math function, in float and in double, is within the bound that
 * docs/language.md gives of the C library's long double result. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static long double rsqrt_reference(long double x) {
    return 1 / sqrtl(x);
}

/* Near its zeros, which are below -2, only the absolute error of lgamma is small. */
static bool is_outside_bound(const char *name, double x) {
    return strcmp(name, "lgamma") == 0 && x < -2 && x > -11;
}

#define ONE(name, ulps)                                                                            \
    { #name, ulps, name##l, NULL }
#define TWO(name, ulps)                                                                            \
    { #name, ulps, NULL, name##l }

static const struct function {
    const char *name;
    int ulps;
    long double (*one)(long double);
    long double (*two)(long double, long double);
} functions[] = {
    ONE(sin, 4),
    ONE(cos, 4),
    ONE(tan, 4),
    ONE(asin, 4),
    ONE(acos, 4),
    ONE(atan, 4),
    TWO(atan2, 4),
    ONE(sinh, 4),
    ONE(cosh, 4),
    ONE(tanh, 4),
    ONE(asinh, 4),
    ONE(acosh, 4),
    ONE(atanh, 4),
    ONE(exp, 4),
    ONE(exp2, 4),
    ONE(exp10, 4),
    ONE(expm1, 4),
    ONE(log, 4),
    ONE(log2, 4),
    ONE(log10, 4),
    ONE(log1p, 4),
    ONE(cbrt, 4),
    TWO(hypot, 4),
    ONE(erf, 4),
    ONE(erfc, 8),
    TWO(pow, 8),
    ONE(lgamma, 8),
    ONE(tgamma, 12),
    {"rsqrt", 4, rsqrt_reference, NULL},
};

enum { FUNCTIONS = BR_COUNTOF(functions), COLUMNS = 2000 };

static const double special[] = {0,     -0.0,   1,   -1,   2,        -3,        0.5,
                                 1e-40, 1e-310, 100, 1e30, INFINITY, -INFINITY, NAN};

/* Where a step may overflow or lose its digits although the result does not. */
static const double hard[] = {
    /* Angles very near a multiple of pi/2. */
    M_PI, 252.89820861816406, 0x1.f37c8ap95,
    /* The ends of the types' ranges. */
    FLT_MAX, DBL_MAX, FLT_TRUE_MIN, -FLT_TRUE_MIN, DBL_TRUE_MIN, -DBL_TRUE_MIN,
    /* Results near those ends, for exp, cosh, erfc and tgamma. */
    88.7, 709.7, -100, -740, -103.9, -104.1, -745.1, -746.1, 89.4, 710.4, 9.5, 26.8, 35.03, 171.6,
    /* Next to 1. */
    1 + FLT_EPSILON, 1 + DBL_EPSILON, 1 - FLT_EPSILON / 2, 1 - DBL_EPSILON / 2};

/* All pairs of the special values, the hard ones, and then numbers of many sizes. */
static double sample(int column, bool is_second, bool single, unsigned short random[3]) {
    int count = BR_COUNTOF(special), rest = column - count * count;
    if (rest < 0)
        return special[is_second ? column / count : column % count];
    if (rest < (int)BR_COUNTOF(hard) && !is_second)
        return hard[rest];
    double x = 2 * erand48(random) - 1;
    if (column % 4 == 0) {
        int limit = single ? FLT_MAX_EXP : DBL_MAX_EXP;
        return ldexp(x, limit - (int)(nrand48(random) % (2 * limit + 20)));
    }
    static const double ranges[] = {1, 1, 4, 10, 80, 700, 1e6, 1e-4};
    return x * ranges[nrand48(random) % BR_COUNTOF(ranges)];
}

/* The distance from the correctly rounded result. */
static double ulps_from(double got, long double exact, bool single) {
    double rounded = single ? (float)exact : (double)exact;
    /* Infinity is the step after the largest number. */
    if (isinf(got) && fabs(rounded) == (single ? FLT_MAX : DBL_MAX) &&
        !signbit(got) == !signbit(rounded))
        return 1;
    if (!isfinite(rounded) || !isfinite(got) || (exact == 0 && got == 0))
        return same_double(got, rounded) ? 0 : INFINITY;
    int exponent = ilogb(fmax(fabs(rounded), single ? FLT_MIN : DBL_MIN));
    return fabs(got - rounded) / ldexp(1, exponent + 1 - (single ? FLT_MANT_DIG : DBL_MANT_DIG));
}

static bool row_is_accurate(int row, const operands *in, const uint64_t *got) {
    const struct function *f = &functions[row / 2];
    bool single = row % 2 == 0;
    for (int i = 0; i < COLUMNS; i++) {
        double x = double_of(in[i].x), y = double_of(in[i].y);
        long double exact = f->one ? f->one(x) : f->two(x, y);
        double error = ulps_from(double_of(got[i]), exact, single);
        if (error > f->ulps && !is_outside_bound(f->name, x)) {
            fprintf(stderr, "%s%s of %a, %a is %a, not %La: %g ulps\n", f->name, single ? "f" : "",
                    x, y, double_of(got[i]), exact, error);
            return false;
        }
    }
    return true;
}

TEST(math_functions_are_within_their_bounds) {
    static table t;
    static operands in[2 * FUNCTIONS][COLUMNS];
    unsigned short random[3] = {1, 2, 3};
    for (int row = 0; row < 2 * FUNCTIONS; row++) {
        const struct function *f = &functions[row / 2];
        bool single = row % 2 == 0;
        add_row(&t, "double3 v = as_double(in); r = as_ulong(double(%s%s(v.x%s)));", f->name,
                single ? "f" : "", f->two ? ", v.y" : "");
        for (int i = 0; i < COLUMNS; i++) {
            double x = sample(i, false, single, random), y = sample(i, true, single, random);
            in[row][i] =
                (operands){bits_of(single ? (float)x : x), bits_of(single ? (float)y : y), 0};
        }
    }
    uint64_t *got = run_table(&t, &in[0][0], COLUMNS);
    int failures = 0;
    for (int row = 0; row < 2 * FUNCTIONS; row++)
        failures += !row_is_accurate(row, in[row], got + row * COLUMNS);
    free(got);
    CHECK_EQUAL(failures, 0);
}
