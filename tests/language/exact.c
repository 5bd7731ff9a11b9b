/* exact.c: every exact operation, on every type, for all pairs of awkward values. Integers are
 * compared with 128-bit arithmetic and floats with the C library, bit for bit. */
#include "harness.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef __int128 wide;

typedef struct integer_type {
    const char *name;
    int bits;
    bool is_signed;
} integer_type;

static const integer_type integer_types[] = {
    {"bool", 1, false},  {"char", 8, true},     {"uchar", 8, false},
    {"short", 16, true}, {"ushort", 16, false}, {"int", 32, true},
    {"uint", 32, false}, {"long", 64, true},    {"ulong", 64, false}};

static wide wrapped(integer_type type, wide x) {
    if (type.bits == 1)
        return x != 0;
    wide low = x & (((wide)1 << type.bits) - 1);
    return type.is_signed && low >> (type.bits - 1) ? low - ((wide)1 << type.bits) : low;
}

static int count_bits(wide x, int first, int step, int width, bool zeros_only) {
    int count = 0;
    for (int i = first; i >= 0 && i < width && !(zeros_only && (x >> i & 1)); i += step)
        count += zeros_only || (x >> i & 1);
    return count;
}

/* The kernel's expression, and its value before it wraps to the promoted type. */
#define INTEGER_OPERATIONS(X)                                                                      \
    X("a + b", a + b)                                                                              \
    X("a - b", a - b)                                                                              \
    X("a * b", (wide)((uint64_t)a * (uint64_t)b))                                                  \
    X("a / b", b ? a / b : 0)                                                                      \
    X("a % b", b ? a % b : 0)                                                                      \
    X("(a & b) + 2 * (a | ~b) + 4 * (a ^ b)", (a & b) + 2 * (a | ~b) + 4 * (a ^ b))                \
    X("a << b", (wide)((uint64_t)a << (b & (width - 1))))                                          \
    X("a >> b", a >> (b & (width - 1)))                                                            \
    X("-a", -a)                                                                                    \
    X("abs(a)", a < 0 ? -a : a)                                                                    \
    X("min(a, b)", a < b ? a : b)                                                                  \
    X("max(a, b)", a < b ? b : a)                                                                  \
    X("(a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * !a",                                            \
      (a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * !a)                                              \
    X("popcount(a)", count_bits(a, 0, 1, width, false))                                            \
    X("clz(a) + 100 * ctz(b)",                                                                     \
      count_bits(a, width - 1, -1, width, true) + 100 * count_bits(b, 0, 1, width, true))          \
    X("a += b", wrapped(type, a + b))

#define AS_TEXT(text, value) text,
#define AS_VALUE(text, value) value,

static const char *const integer_operations[] = {INTEGER_OPERATIONS(AS_TEXT)};

static uint64_t integer_result(integer_type type, size_t operation, operands in) {
    wide a = wrapped(type, in.x), b = wrapped(type, in.y);
    if (operation >= BR_COUNTOF(integer_operations)) /* from a long double, so rounded once */
        return bits_of(operation == BR_COUNTOF(integer_operations) ? (float)(long double)a
                                                                   : (double)(long double)a);
    int width = type.bits == 64 ? 64 : 32;
    const wide values[] = {INTEGER_OPERATIONS(AS_VALUE)};
    return (uint64_t)wrapped((integer_type){"", width, type.is_signed || type.bits < 32},
                             values[operation]);
}

/* Every row gets all pairs of the values, and a third that varies. */
static operands *all_pairs(const uint64_t *values, size_t count, int rows) {
    operands *inputs = calloc((size_t)rows * count * count, sizeof *inputs);
    CHECK(inputs);
    for (size_t i = 0; i < (size_t)rows * count * count; i++) {
        size_t x = i % count, y = i / count % count;
        inputs[i] = (operands){values[x], values[y], values[(3 * x + 5 * y) % count]};
    }
    return inputs;
}

TEST(integer_operations_are_exact) {
    static const uint64_t values[] = {0,
                                      1,
                                      2,
                                      7,
                                      31,
                                      33,
                                      64,
                                      127,
                                      128,
                                      255,
                                      0x8000,
                                      0x1000001,
                                      INT32_MAX,
                                      0x80000000,
                                      UINT32_MAX,
                                      -1UL,
                                      -7UL,
                                      INT64_MAX,
                                      1UL << 63,
                                      0x8000008000000001,
                                      0x123456789ABCDEF};
    enum { COLUMNS = BR_COUNTOF(values) * BR_COUNTOF(values) };
    enum { OPERATIONS = BR_COUNTOF(integer_operations) + 2 };
    static table t;
    for (size_t i = 0; i < BR_COUNTOF(integer_types); i++) {
        const char *name = integer_types[i].name;
        for (size_t j = 0; j < BR_COUNTOF(integer_operations); j++)
            add_row(&t, "%s a = in.x, b = in.y; r = %s;", name, integer_operations[j]);
        add_row(&t, "r = as_ulong((double)(float)(%s)in.x);", name);
        add_row(&t, "r = as_ulong((double)(%s)in.x);", name);
    }
    operands *in = all_pairs(values, BR_COUNTOF(values), t.row_count);
    uint64_t *got = run_table(&t, in, COLUMNS);
    for (int i = 0; i < t.row_count * COLUMNS; i++) {
        int row = i / COLUMNS;
        uint64_t expected =
            integer_result(integer_types[row / OPERATIONS], row % OPERATIONS, in[i]);
        if (got[i] != expected)
            FAIL("%s with %#lx, %#lx gives %#lx, not %#lx", t.rows[row], in[i].x, in[i].y, got[i],
                 expected);
    }
    free(in);
    free(got);
}

static double lower(double a, double b) {
    return a == b && signbit(a) ? a : a == b ? b : fmin(a, b);
}

static double saturated(double x, long double low, long double high) {
    return isnan(x) ? 0 : (double)(fminl(fmaxl(truncl(x), low), high) + 0.0L);
}

static int exponent_of(double x) {
    int exponent = 0;
    frexp(x, &exponent);
    return isfinite(x) ? exponent : 0;
}

static int low_quotient_bits(double a, double b) {
    int quotient = 0;
    return isnan(remquo(a, b, &quotient)) ? 0 : quotient % 8;
}

/* In C, F(name) is the function for the type at hand. */
#define REAL_OPERATIONS(X, F)                                                                      \
    X("a + b", a + b)                                                                              \
    X("a - b", a - b)                                                                              \
    X("a * b", (a) * (b))                                                                          \
    X("a / b", a / b)                                                                              \
    X("-a", -a)                                                                                    \
    X("abs(a)", F(fabs)(a))                                                                        \
    X("sqrt(a)", F(sqrt)(a))                                                                       \
    X("fma(a, b, c)", F(fma)(a, b, c))                                                             \
    X("min(a, b)", lower(a, b))                                                                    \
    X("fmax(a, b)", -lower(-a, -b))                                                                \
    X("floor(a)", floor(a))                                                                        \
    X("ceil(a)", ceil(a))                                                                          \
    X("trunc(a)", trunc(a))                                                                        \
    X("round(a)", round(a))                                                                        \
    X("rint(a)", rint(a))                                                                          \
    X("frac(a)", a - F(floor)(a))                                                                  \
    X("isnan(b) ? 0 : copysign(a, b)", isnan(b) ? 0 : copysign(a, b))                              \
    X("fdim(a, b)", F(fdim)(a, b))                                                                 \
    X("fmod(a, b)", fmod(a, b))                                                                    \
    X("remainder(a, b)", remainder(a, b))                                                          \
    X("(remquo(a, b, e), e)", low_quotient_bits(a, b))                                             \
    X("nextafter(a, b) + 0", F(nextafter)(a, b) + 0)                                               \
    X("modf(a, c)", modf(a, &(double){0}))                                                         \
    X("frexp(a, e)", frexp(a, &(int){0}))                                                          \
    X("(frexp(a, e), e)", exponent_of(a))                                                          \
    X("ldexp(a, (long)b)", F(ldexp)(a, (int)saturated(b, INT_MIN, INT_MAX)))                       \
    X("logb(a)", logb(a))                                                                          \
    X("ilogb(a)", isnan(a) || a == 0 ? INT_MIN : ilogb(a))                                         \
    X("(a < b) + 2 * (a >= b) + 4 * (a != b) + 8 * !a",                                            \
      (a < b) + 2 * (a >= b) + 4 * (a != b) + 8 * !a)                                              \
    X("islessgreater(a, b) + 2 * isunordered(a, b)", islessgreater(a, b) + 2 * isunordered(a, b))  \
    X("fpclassify(a) + 8 * isnormal(a)", fpclassify(a) + 8 * !!isnormal(a))                        \
    X("lround(a)", saturated(round(a), LONG_MIN, LONG_MAX))                                        \
    X("(char)a", saturated(a, SCHAR_MIN, SCHAR_MAX))                                               \
    X("(ushort)a", saturated(a, 0, USHRT_MAX))                                                     \
    X("(int)a", saturated(a, INT_MIN, INT_MAX))                                                    \
    X("(uint)a", saturated(a, 0, UINT_MAX))                                                        \
    X("(long)a", saturated(a, LONG_MIN, LONG_MAX))                                                 \
    X("(ulong)a", saturated(a, 0, ULONG_MAX))

#define FOR_FLOAT(name) name##f
#define FOR_DOUBLE(name) name

static const char *const real_operations[] = {REAL_OPERATIONS(AS_TEXT, FOR_DOUBLE)};

/* NOLINTBEGIN(performance-type-promotion-in-math-fn): those results are exact in either type */
static double float_result(int operation, float a, float b, float c) {
    const double values[] = {REAL_OPERATIONS(AS_VALUE, FOR_FLOAT)};
    return values[operation];
}
/* NOLINTEND(performance-type-promotion-in-math-fn) */

static double double_result(int operation, double a, double b, double c) {
    const double values[] = {REAL_OPERATIONS(AS_VALUE, FOR_DOUBLE)};
    return values[operation];
}

static bool is_subnormal_float(double x) {
    return fpclassify((float)x) == FP_SUBNORMAL;
}

/* Whether the operation adds or multiplies. */
static bool does_arithmetic(const char *operation) {
    static const char *const parts[] = {"a + b", "a - b", "a * b",  "fma(",  "frac", "fdim",
                                        "+ 0",   "modf",  "remquo", "frexp", "ilogb"};
    for (size_t i = 0; i < BR_COUNTOF(parts); i++)
        if (strstr(operation, parts[i]))
            return true;
    return false;
}

/* On gl, these may be off by one in the last place of a subnormal double. */
static bool is_rounded_twice(const char *operation, double got, double expected) {
    return (strstr(operation, "a / b") || strstr(operation, "fma(")) && fabs(expected) <= DBL_MIN &&
           fabs(got - expected) == DBL_TRUE_MIN;
}

TEST(floating_operations_are_exact) {
    bool flushes = test_flushes_subnormals(context());
    static const double reals[] = {0,
                                   -0.0,
                                   1,
                                   -1,
                                   0.5,
                                   -0.3,
                                   0x1.fffffep-2,
                                   0x1.fffffffffffffp-2,
                                   2.5,
                                   -3.5,
                                   7,
                                   -140,
                                   300.7,
                                   0x1p23 + 1,
                                   0x1p31,
                                   -0x1p31,
                                   0x1p32,
                                   0x1p52 + 1,
                                   0x1p63,
                                   -0x1p64,
                                   0x1p-149,
                                   -0x1.8p-127,
                                   0x1p-1074,
                                   DBL_MIN,
                                   FLT_MAX,
                                   DBL_MAX,
                                   INFINITY,
                                   -INFINITY,
                                   NAN};
    enum { COLUMNS = BR_COUNTOF(reals) * BR_COUNTOF(reals) };
    enum { OPERATIONS = BR_COUNTOF(real_operations) };
    uint64_t values[BR_COUNTOF(reals)];
    for (size_t i = 0; i < BR_COUNTOF(reals); i++)
        values[i] = bits_of(reals[i]);
    static table t;
    for (int row = 0; row < 2 * OPERATIONS; row++)
        add_row(&t,
                "double3 v = as_double(in); %s a = v.x, b = v.y, c = v.z; int e;"
                " r = as_ulong(double(%s));",
                row < OPERATIONS ? "float" : "double", real_operations[row % OPERATIONS]);
    operands *in = all_pairs(values, BR_COUNTOF(values), t.row_count);
    uint64_t *got = run_table(&t, in, COLUMNS);
    int failures = 0;
    for (int i = 0; i < t.row_count * COLUMNS; i++) {
        int row = i / COLUMNS;
        double a = double_of(in[i].x), b = double_of(in[i].y), c = double_of(in[i].z);
        double expected = row < OPERATIONS ? float_result(row, (float)a, (float)b, (float)c)
                                           : double_result(row - OPERATIONS, a, b, c);
        if (flushes && row < OPERATIONS && does_arithmetic(real_operations[row]) &&
            (is_subnormal_float(a) || is_subnormal_float(b) || is_subnormal_float(c) ||
             is_subnormal_float(expected)))
            continue;
        if (flushes && is_rounded_twice(t.rows[row], double_of(got[i]), expected))
            continue;
        if (!same_double(double_of(got[i]), expected) && failures++ < 40)
            fprintf(stderr, "%s with %a, %a, %a gives %a, not %a\n", t.rows[row], a, b, c,
                    double_of(got[i]), expected);
    }
    CHECK(failures == 0);
    free(in);
    free(got);
}

/* GCC 12 takes the two conversions for trunc(), which keeps the sign. A constant is converted in a
 * scalar register, and a stream's element in a vector. */
TEST(a_negative_fraction_comes_back_from_an_integer_as_plus_zero) {
    br_module *module = load_text("kernel void there_and_back(float f, double d, double x<>,"
                                  "        out float4 floats<>, out double4 doubles<>) {"
                                  "    float y = x;"
                                  "    floats = float4((int)f, (long)f, (int)y, (long)y);"
                                  "    doubles = double4((int)d, (long)d, (int)x, (long)x);"
                                  "}");
    enum { COUNT = 33 };
    double x[COUNT], doubles[4 * COUNT];
    float floats[4 * COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = -0.5;
    br_stream *out_floats = STREAM("float4", NULL, COUNT),
              *out_doubles = STREAM("double4", NULL, COUNT);
    CALL(module, "there_and_back", br_arg_real(-0.5), br_arg_real(-0.5),
         br_arg_stream(STREAM("double", x, COUNT)), br_arg_stream(out_floats),
         br_arg_stream(out_doubles));
    download(out_floats, floats);
    download(out_doubles, doubles);
    for (int i = 0; i < 4 * COUNT; i++)
        CHECK(same_double(floats[i], 0) && same_double(doubles[i], 0));
}

/* NVIDIA's OpenGL compiler has trouble with local arrays of two widths in one kernel. */
TEST(local_arrays_of_different_widths_keep_their_elements) {
    br_module *module = load_text("kernel void mixed(int k<>, out double r<>) {"
                                  "    float f[2] = {1, 2};"
                                  "    double d[3] = {0.1, 1e40, -7};"
                                  "    long l[3] = {1L << 40, -5, 9};"
                                  "    f[k & 1] += k;"
                                  "    d[k % 3] -= f[k >> 1 & 1];"
                                  "    l[(k >> 2) % 3] += k;"
                                  "    r = d[(k >> 1) % 3] + l[(k >> 3) % 3];"
                                  "}");
    enum { COUNT = 100 };
    int keys[COUNT];
    double got[COUNT];
    for (int k = 0; k < COUNT; k++)
        keys[k] = k;
    br_stream *out = STREAM("double", NULL, COUNT);
    CALL(module, "mixed", br_arg_stream(STREAM("int", keys, COUNT)), br_arg_stream(out));
    download(out, got);
    for (int k = 0; k < COUNT; k++) {
        float f[2] = {1, 2};
        double d[3] = {0.1, 1e40, -7};
        long l[3] = {1L << 40, -5, 9};
        f[k & 1] += (float)k;
        d[k % 3] -= f[k >> 1 & 1];
        l[(k >> 2) % 3] += k;
        CHECK(same_double(got[k], d[(k >> 1) % 3] + (double)l[(k >> 3) % 3]));
    }
}
