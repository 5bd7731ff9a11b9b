/* random.c: random arrays. Devices differ in their logarithms and sines, and in whether products
 * fuse, so normal numbers are made of exact operations that are each rounded. */
#include "array/map.h"

#include <inttypes.h>

/* Box and Muller's method. `angle` is from -1 to 1, in right angles. */
static const char normal_helpers[] =
    "kernel T horner(T x, T inner, T c) { T product = x * inner; return product + c; }\n"
    "kernel T logarithm(T mantissa, int exponent) {\n"
    "    if (mantissa > (T)1.4142135623730951) { mantissa /= 2; exponent++; }\n"
    "    T s = (mantissa - 1) / (mantissa + 1), z = s * s, p = 0;\n"
    "    if (sizeof(T) == 8) {\n"
    "        p = horner(z, horner(z, 1.0 / 21, 1.0 / 19), 1.0 / 17);\n"
    "        p = horner(z, horner(z, horner(z, p, 1.0 / 15), 1.0 / 13), 1.0 / 11);\n"
    "    }\n"
    "    p = horner(z, horner(z, horner(z, p, 1.0 / 9), 1.0 / 7), 1.0 / 5);\n"
    "    p = horner(z, horner(z, p, 1.0 / 3), 1);\n"
    "    return horner(exponent, M_LN2, 2 * s * p);\n"
    "}\n"
    "kernel T sine(T x) {\n"
    "    T z = -x * x, p = 1;\n"
    "    if (sizeof(T) == 8) {\n"
    "        p = horner(z * (1.0 / 342), horner(z, 1.0 / 420, 1), 1);\n"
    "        p = horner(z * (1.0 / 210), horner(z * (1.0 / 272), p, 1), 1);\n"
    "    }\n"
    "    p = horner(z * (1.0 / 110), horner(z * (1.0 / 156), p, 1), 1);\n"
    "    p = horner(z * (1.0 / 42), horner(z * (1.0 / 72), p, 1), 1);\n"
    "    return x * horner(z * (1.0 / 6), horner(z * (1.0 / 20), p, 1), 1);\n"
    "}\n"
    "kernel T normal(T mantissa, int exponent, T angle) {\n"
    "    return sqrt(-2 * logarithm(mantissa, exponent)) * sine(angle * M_PI_2);\n"
    "}";

/* Each takes apart a `u` that is above 0 and at most 1. */
static const char normal_float[] =
    "ulong bits = random_bits(instance_index(), seed);\n"
    "int u = as_int(((float)(uint)(bits >> 32) + 0.5f) * 0x1p-32f), exponent = (u >> 23) - 127;\n"
    "float mantissa = as_float(u & 0x7fffff | 0x3f800000), angle = ((int)bits | 1) * 0x1p-31f;";

static const char normal_double[] =
    "long u = as_long(1 - random_double(2 * instance_index(), seed));\n"
    "int exponent = (u >> 52) - 1023;\n"
    "double mantissa = as_double(u & 0xfffffffffffff | 0x3ff0000000000000);\n"
    "double angle = 2 * random_double(2 * instance_index() + 1, seed) - 1 + 0x1p-53;";

/* The span times a fraction with 32 bits or more to spare, so no bias shows. A span of 0 is 2^64.
 */
static const char integer_helpers[] =
    "kernel ulong high_product(ulong a, ulong b) {\n"
    "    ulong a0 = (uint)a, a1 = a >> 32, b0 = (uint)b, b1 = b >> 32;\n"
    "    ulong middle = a1 * b0 + (a0 * b0 >> 32);\n"
    "    return a1 * b1 + (middle >> 32) + (a0 * b1 + (uint)middle >> 32);\n"
    "}\n"
    "kernel ulong below(ulong span, ulong counter, ulong seed) {\n"
    "    ulong bits = random_bits(counter, seed), whole = high_product(bits, span);\n"
    "    if (span >> 32)\n"
    "        whole += high_product(random_bits(~counter, seed), span) > ~(bits * span);\n"
    "    return span ? whole : bits;\n"
    "}";

static br_status check_floating(const br_array *blank) {
    BR_TRY(br_array_check(blank));
    if (!ir_is_float(blank->type))
        return BR_FAIL(BR_ERROR_TYPE, "it makes float or double, not '%s'",
                       br_element_name(blank->type));
    return BR_OK;
}

static br_array *draw(const br_array *blank, br_map map) {
    map.type = blank->type;
    map.context = blank->stream->context;
    map.axes = &blank->axes;
    return br_array_map(&map);
}

static br_array *uniform(const br_array *blank, uint64_t seed) {
    BR_ARRAY_TRY(check_floating(blank));
    return draw(blank, (br_map){BR_TERMS({"seed", br_array_from_bits(IR_U64, seed)}),
                                .expression = blank->type == IR_F32
                                                  ? "random_float(instance_index(), seed)"
                                                  : "random_double(instance_index(), seed)"});
}

static br_array *normal(const br_array *blank, uint64_t seed) {
    BR_ARRAY_TRY(check_floating(blank));
    return draw(blank, (br_map){BR_TERMS({"seed", br_array_from_bits(IR_U64, seed)}),
                                .common = blank->type, .helpers = normal_helpers,
                                .statements = blank->type == IR_F32 ? normal_float : normal_double,
                                .expression = "normal(mantissa, exponent, angle)"});
}

static br_array *integers(const br_array *blank, uint64_t seed, int64_t low, int64_t high) {
    BR_ARRAY_TRY(br_array_check(blank));
    if (low > high)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "there is no integer from %" PRId64 " to %" PRId64,
                             low, high);
    if (!br_type_holds(blank->type, low) || !br_type_holds(blank->type, high))
        return BR_ARRAY_FAIL(BR_ERROR_TYPE,
                             "the numbers from %" PRId64 " to %" PRId64 " do not fit '%s'", low,
                             high, br_element_name(blank->type));
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    return draw(blank, (br_map){BR_TERMS({"seed", br_array_from_bits(IR_U64, seed)},
                                         {"span", br_array_from_bits(IR_U64, span)},
                                         {"low", br_array_int(low)}),
                                .helpers = integer_helpers,
                                .expression = "low + (long)below(span, instance_index(), seed)"});
}

br_array *br_array_random_uniform(br_context *context, const char *type, int rank,
                                  const int64_t *shape, uint64_t seed) {
    return BR_OPERATION(uniform(br_array_zeros(context, type, rank, shape), seed));
}

br_array *br_array_random_normal(br_context *context, const char *type, int rank,
                                 const int64_t *shape, uint64_t seed) {
    return BR_OPERATION(normal(br_array_zeros(context, type, rank, shape), seed));
}

br_array *br_array_random_integers(br_context *context, const char *type, int rank,
                                   const int64_t *shape, uint64_t seed, int64_t low, int64_t high) {
    return BR_OPERATION(integers(br_array_zeros(context, type, rank, shape), seed, low, high));
}
