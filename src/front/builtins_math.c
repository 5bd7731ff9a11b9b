/* builtins_math.c: C's math library. What has no operation in the IR is composed of those that do,
 * so it is the same on every device. */
#include "front/builtins.h"

#include <float.h>
#include <math.h>

static ir_inst *magnitude(ir_builder *b, ir_inst *x) {
    return br_ir_unary(b, IR_ABS, x);
}

static ir_inst *either(ir_builder *b, ir_inst *condition, ir_inst *x, ir_inst *y) {
    return br_ir_ternary(b, IR_SELECT, condition, x, y);
}

static ir_inst *bits_of(ir_builder *b, ir_inst *x) {
    return br_ir_bitcast(b, x->type == IR_F32 ? IR_I32 : IR_I64, x);
}

static ir_inst *is_nan(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_NE, x[0], x[0]);
}

static ir_inst *is_infinite(ir_builder *b, ir_inst **x) {
    return with_real(b, IR_EQ, magnitude(b, x[0]), INFINITY);
}

static ir_inst *is_finite(ir_builder *b, ir_inst **x) {
    return with_real(b, IR_LT, magnitude(b, x[0]), INFINITY);
}

static ir_inst *is_tiny(ir_builder *b, ir_inst *x) {
    return with_real(b, IR_LT, magnitude(b, x), x->type == IR_F32 ? FLT_MIN : DBL_MIN);
}

static ir_inst *is_normal(ir_builder *b, ir_inst **x) {
    ir_inst *finite = is_finite(b, x);
    return br_ir_binary(b, IR_AND, finite, br_ir_unary(b, IR_NOT, is_tiny(b, x[0])));
}

static ir_inst *sign_bit(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_LT, bits_of(b, x[0]), 0);
}

static ir_inst *is_greater(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_LT, x[1], x[0]);
}

static ir_inst *is_greater_or_equal(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_LE, x[1], x[0]);
}

static ir_inst *is_less_or_greater(ir_builder *b, ir_inst **x) {
    ir_inst *less = br_ir_binary(b, IR_LT, x[0], x[1]);
    return br_ir_binary(b, IR_OR, less, is_greater(b, x));
}

static ir_inst *is_unordered(ir_builder *b, ir_inst **x) {
    ir_inst *first = is_nan(b, x);
    return br_ir_binary(b, IR_OR, first, is_nan(b, x + 1));
}

/* The results for NaN, infinite, normal, subnormal and zero come before the number. */
static ir_inst *choose_by_class(ir_builder *b, ir_inst **x) {
    ir_inst *result = either(b, is_tiny(b, x[5]), x[3], x[2]);
    result = either(b, with_real(b, IR_EQ, x[5], 0), x[4], result);
    result = either(b, is_infinite(b, x + 5), x[1], result);
    return either(b, is_nan(b, x + 5), x[0], result);
}

static ir_inst *classify(ir_builder *b, ir_inst **x) {
    static const int classes[] = {FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO};
    ir_inst *choices[6] = {[5] = x[0]};
    for (int i = 0; i < 5; i++)
        choices[i] = br_ir_int(b, IR_I32, classes[i]);
    return choose_by_class(b, choices);
}

static ir_inst *positive_difference(ir_builder *b, ir_inst **x) {
    ir_inst *difference = br_ir_binary(b, IR_SUB, x[0], x[1]);
    ir_inst *zero = br_ir_real(b, x[0]->type, 0);
    return either(b, br_ir_binary(b, IR_LE, x[0], x[1]), zero, difference);
}

static ir_inst *split_whole(ir_builder *b, ir_inst **x) {
    x[1] = br_ir_unary(b, IR_TRUNC, x[0]);
    ir_inst *fraction = br_ir_binary(b, IR_SUB, x[0], x[1]);
    ir_inst *zero = br_ir_real(b, x[0]->type, 0);
    return br_ir_binary(b, IR_COPYSIGN, either(b, is_infinite(b, x), zero, fraction), x[0]);
}

static ir_inst *split_exponent(ir_builder *b, ir_inst **x) {
    enum { SUBNORMAL_SHIFT = 64 };
    bool single = x[0]->type == IR_F32;
    int fraction_bits = (single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    int64_t field = single ? 0xFF : 0x7FF, half = field / 2 - 1; /* the exponent field of 0.5 */
    ir_inst *tiny = is_tiny(b, x[0]);
    ir_inst *scaled = with_real(b, IR_MUL, x[0], ldexp(1, SUBNORMAL_SHIFT));
    ir_inst *bits = bits_of(b, either(b, tiny, scaled, x[0]));

    ir_inst *stored =
        br_ir_with_int(b, IR_AND, br_ir_with_int(b, IR_SHR, bits, fraction_bits), field);
    ir_inst *exponent = br_ir_with_int(b, IR_SUB, br_ir_convert(b, IR_I32, stored), half);
    exponent = either(b, tiny, br_ir_with_int(b, IR_SUB, exponent, SUBNORMAL_SHIFT), exponent);
    bits = br_ir_with_int(b, IR_AND, bits, ~(field << fraction_bits));
    bits = br_ir_with_int(b, IR_OR, bits, half << fraction_bits);

    ir_inst *finite = is_finite(b, x);
    ir_inst *ordinary = br_ir_binary(b, IR_AND, finite, with_real(b, IR_NE, x[0], 0));
    x[1] = either(b, ordinary, exponent, br_ir_int(b, IR_I32, 0));
    return either(b, ordinary, br_ir_bitcast(b, x[0]->type, bits), x[0]);
}

static ir_inst *integer_exponent(ir_builder *b, ir_inst **x) {
    ir_inst *parts[2] = {x[0]};
    split_exponent(b, parts);
    ir_inst *exponent = br_ir_with_int(b, IR_SUB, parts[1], 1);
    ir_inst *lowest = br_ir_int(b, IR_I32, INT32_MIN), *highest = br_ir_int(b, IR_I32, INT32_MAX);
    return choose_by_class(b, (ir_inst *[]){lowest, highest, exponent, exponent, lowest, x[0]});
}

static ir_inst *scale(ir_builder *b, ir_inst **x) {
    enum { REACH = 100000 };
    ir_inst *exponent = br_ir_with_int(b, IR_MIN, br_ir_with_int(b, IR_MAX, x[1], -REACH), REACH);
    exponent = br_ir_convert(b, x[0]->type, br_ir_convert(b, IR_I32, exponent));
    return br_ir_binary(b, IR_LDEXP, x[0], exponent);
}

/* C asks for the quotient's sign and its lowest three bits. */
static ir_inst *remainder_and_quotient(ir_builder *b, ir_inst **x) {
    ir_inst *divisor = magnitude(b, x[1]), *dividend = magnitude(b, x[0]);
    ir_inst *reduced = br_ir_binary(b, IR_FMOD, dividend, with_real(b, IR_MUL, divisor, 8));
    ir_inst *rest = br_ir_binary(b, IR_REMAINDER, reduced, divisor);
    ir_inst *ratio = br_ir_binary(b, IR_DIV, reduced, divisor);
    ratio = br_ir_binary(b, IR_SUB, ratio, br_ir_binary(b, IR_DIV, rest, divisor));
    ir_inst *quotient = br_ir_convert(b, IR_I32, br_ir_unary(b, IR_RINT, ratio));
    quotient = br_ir_with_int(b, IR_AND, quotient, 7);
    ir_inst *negative = sign_bit(b, x);
    negative = br_ir_binary(b, IR_XOR, negative, sign_bit(b, x + 1));
    x[2] = either(b, negative, br_ir_unary(b, IR_NEG, quotient), quotient);
    return br_ir_binary(b, IR_REMAINDER, x[0], x[1]);
}

/* clang-format off */
#define ONE(name, operation) {name, "s:f", .op = IR_##operation}
#define TWO(name, operation) {name, "s:ff", .op = IR_##operation}

const builtin br_math_builtins[] = {
    ONE("fabs", ABS), ONE("sqrt", SQRT), ONE("rsqrt", RSQRT), ONE("cbrt", CBRT),
    ONE("floor", FLOOR), ONE("ceil", CEIL), ONE("trunc", TRUNC), ONE("round", ROUND),
    ONE("rint", RINT), ONE("nearbyint", RINT),
    ONE("sin", SIN), ONE("cos", COS), ONE("tan", TAN),
    ONE("asin", ASIN), ONE("acos", ACOS), ONE("atan", ATAN),
    ONE("sinh", SINH), ONE("cosh", COSH), ONE("tanh", TANH),
    ONE("asinh", ASINH), ONE("acosh", ACOSH), ONE("atanh", ATANH),
    ONE("exp", EXP), ONE("exp2", EXP2), ONE("exp10", EXP10), ONE("expm1", EXPM1),
    ONE("log", LOG), ONE("log2", LOG2), ONE("log10", LOG10), ONE("log1p", LOG1P), ONE("logb", LOGB),
    ONE("erf", ERF), ONE("erfc", ERFC), ONE("lgamma", LGAMMA), ONE("tgamma", TGAMMA),
    TWO("atan2", ATAN2), TWO("pow", POW), TWO("hypot", HYPOT), TWO("fmod", FMOD),
    TWO("remainder", REMAINDER), TWO("nextafter", NEXTAFTER), TWO("copysign", COPYSIGN),
    TWO("fmin", MIN), TWO("fmax", MAX),
    {"fma", "s:fff", .op = IR_FMA},
    {"lround", "l:f", .op = IR_ROUND},
    {"llround", "l:f", .op = IR_ROUND},
    {"lrint", "l:f", .op = IR_RINT},
    {"llrint", "l:f", .op = IR_RINT},
    {"fdim", "s:ff", .each = positive_difference},
    {"modf", "s:fo", .each = split_whole},
    {"frexp", "s:fo", .each = split_exponent},
    {"remquo", "s:ffo", .each = remainder_and_quotient},
    {"ilogb", "k:f", .each = integer_exponent},
    {"ldexp", "s:fl", .each = scale},
    {"scalbn", "s:fl", .each = scale},
    {"scalbln", "s:fl", .each = scale},
    {"isnan", "b:f", .each = is_nan},
    {"isinf", "b:f", .each = is_infinite},
    {"isfinite", "b:f", .each = is_finite},
    {"isnormal", "b:f", .each = is_normal},
    {"signbit", "b:f", .each = sign_bit},
    {"fpclassify", "k:f", .each = classify},
    {"isless", "b:ff", .op = IR_LT},
    {"islessequal", "b:ff", .op = IR_LE},
    {"isgreater", "b:ff", .each = is_greater},
    {"isgreaterequal", "b:ff", .each = is_greater_or_equal},
    {"islessgreater", "b:ff", .each = is_less_or_greater},
    {"isunordered", "b:ff", .each = is_unordered},
    {"__builtin_isinf_sign", "b:f", .each = is_infinite},
    {"__builtin_fpclassify", "k:kkkkkf", .each = choose_by_class},
    {0},
};
/* clang-format on */

bool br_is_math_builtin(const builtin *function) {
    const builtin *math = br_math_builtins;
    while (math->name && math != function)
        math++;
    return math == function;
}
