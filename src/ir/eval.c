#include "ir/eval.h"

#include <assert.h>
#include <math.h>

static uint64_t wrap(ir_type type, uint64_t bits) {
    return type == IR_BOOL ? bits & 1 : type == IR_I32 || type == IR_U32 ? (uint32_t)bits : bits;
}

static bool is_less(ir_type type, uint64_t x, uint64_t y) {
    return ir_is_signed(type) ? ir_to_int(type, x) < ir_to_int(type, y) : x < y;
}

static uint64_t quotient(ir_type type, uint64_t x, uint64_t y) {
    if (y == 0)
        return 0;
    if (!ir_is_signed(type))
        return x / y;
    return ir_to_int(type, y) == -1 ? -x : (uint64_t)(ir_to_int(type, x) / ir_to_int(type, y));
}

static uint64_t eval_integer(ir_op op, ir_type type, uint64_t x, uint64_t y) {
    unsigned width = type == IR_I64 || type == IR_U64 ? 64 : 32;
    unsigned shift = (unsigned)y & (width - 1);
    switch (op) {
    case IR_ADD: return x + y;
    case IR_SUB: return x - y;
    case IR_MUL: return x * y;
    case IR_DIV: return quotient(type, x, y);
    case IR_REM: return y == 0 ? 0 : x - quotient(type, x, y) * y;
    case IR_NEG: return -x;
    case IR_ABS: return is_less(type, x, 0) ? -x : x;
    case IR_MIN: return is_less(type, x, y) ? x : y;
    case IR_MAX: return is_less(type, x, y) ? y : x;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_NOT: return ~x;
    case IR_SHL: return x << shift;
    case IR_SHR: return ir_is_signed(type) ? (uint64_t)(ir_to_int(type, x) >> shift) : x >> shift;
    case IR_POPCOUNT: return (uint64_t)__builtin_popcountll(x);
    case IR_CLZ: return x ? (unsigned)__builtin_clzll(x) - (64 - width) : width;
    case IR_CTZ: return x ? (unsigned)__builtin_ctzll(x) : width;
    case IR_EQ: return x == y;
    case IR_NE: return x != y;
    case IR_LT: return is_less(type, x, y);
    case IR_LE: return !is_less(type, y, x);
    default: assert(!"not an integer operation"); return 0;
    }
}

/* Whether min should give x rather than y. */
static bool is_lower(double x, double y) {
    return x < y || isnan(y) || (x == y && signbit(x));
}

/* One body for both precisions, so that they cannot drift apart. */
#define DEFINE_EVAL_REAL(name, real, f, to_real, from_real)                                        \
    static uint64_t name(ir_op op, uint64_t x_bits, uint64_t y_bits, uint64_t z_bits) {            \
        real x = to_real(x_bits), y = to_real(y_bits), z = to_real(z_bits), r = 0;                 \
        int sign;                                                                                  \
        switch (op) {                                                                              \
        case IR_EQ: return x == y;                                                                 \
        case IR_NE: return x != y;                                                                 \
        case IR_LT: return x < y;                                                                  \
        case IR_LE: return x <= y;                                                                 \
        case IR_MIN: return is_lower(x, y) ? x_bits : y_bits;                                      \
        case IR_MAX: return is_lower(-x, -y) ? x_bits : y_bits;                                    \
        case IR_ADD: r = x + y; break;                                                             \
        case IR_SUB: r = x - y; break;                                                             \
        case IR_MUL: r = x * y; break;                                                             \
        case IR_DIV: r = x / y; break;                                                             \
        case IR_NEG: r = -x; break;                                                                \
        case IR_ABS: r = fabs##f(x); break;                                                        \
        case IR_FMA:                                                                               \
        case IR_MULADD: r = fma##f(x, y, z); break;                                                \
        case IR_SQRT: r = sqrt##f(x); break;                                                       \
        case IR_FLOOR: r = floor##f(x); break;                                                     \
        case IR_CEIL: r = ceil##f(x); break;                                                       \
        case IR_TRUNC: r = trunc##f(x); break;                                                     \
        case IR_RINT: r = rint##f(x); break;                                                       \
        case IR_ROUND: r = round##f(x); break;                                                     \
        case IR_COPYSIGN: r = copysign##f(x, y); break;                                            \
        case IR_RSQRT: r = (real)(1 / sqrt((double)x)); break;                                     \
        case IR_SIN: r = sin##f(x); break;                                                         \
        case IR_COS: r = cos##f(x); break;                                                         \
        case IR_TAN: r = tan##f(x); break;                                                         \
        case IR_ASIN: r = asin##f(x); break;                                                       \
        case IR_ACOS: r = acos##f(x); break;                                                       \
        case IR_ATAN: r = atan##f(x); break;                                                       \
        case IR_ATAN2: r = atan2##f(x, y); break;                                                  \
        case IR_SINH: r = sinh##f(x); break;                                                       \
        case IR_COSH: r = cosh##f(x); break;                                                       \
        case IR_TANH: r = tanh##f(x); break;                                                       \
        case IR_ASINH: r = asinh##f(x); break;                                                     \
        case IR_ACOSH: r = acosh##f(x); break;                                                     \
        case IR_ATANH: r = atanh##f(x); break;                                                     \
        case IR_EXP: r = exp##f(x); break;                                                         \
        case IR_EXP2: r = exp2##f(x); break;                                                       \
        case IR_EXP10: r = exp10##f(x); break;                                                     \
        case IR_EXPM1: r = expm1##f(x); break;                                                     \
        case IR_LOG: r = log##f(x); break;                                                         \
        case IR_LOG2: r = log2##f(x); break;                                                       \
        case IR_LOG10: r = log10##f(x); break;                                                     \
        case IR_LOG1P: r = log1p##f(x); break;                                                     \
        case IR_POW: r = pow##f(x, y); break;                                                      \
        case IR_CBRT: r = cbrt##f(x); break;                                                       \
        case IR_HYPOT: r = hypot##f(x, y); break;                                                  \
        case IR_ERF: r = erf##f(x); break;                                                         \
        case IR_ERFC: r = erfc##f(x); break;                                                       \
        case IR_LGAMMA: r = lgamma##f##_r(x, &sign); break;                                        \
        case IR_TGAMMA: r = tgamma##f(x); break;                                                   \
        case IR_FMOD: r = fmod##f(x, y); break;                                                    \
        case IR_REMAINDER: r = remainder##f(x, y); break;                                          \
        case IR_NEXTAFTER: r = nextafter##f(x, y); break;                                          \
        case IR_LOGB: r = logb##f(x); break;                                                       \
        case IR_LDEXP: r = ldexp##f(x, (int)y); break;                                             \
        default: assert(!"not a floating operation");                                              \
        }                                                                                          \
        return from_real(r);                                                                       \
    }

DEFINE_EVAL_REAL(eval_f32, float, f, ir_to_f32, ir_from_f32)
DEFINE_EVAL_REAL(eval_f64, double, , ir_to_f64, ir_from_f64)

uint64_t br_ir_eval(ir_op op, ir_type type, uint64_t x, uint64_t y, uint64_t z) {
    if (type == IR_F32)
        return eval_f32(op, x, y, z);
    if (type == IR_F64)
        return eval_f64(op, x, y, z);
    return wrap(type, eval_integer(op, type, x, y));
}

static uint64_t saturate(ir_type to, double x) {
    if (isnan(x))
        return 0;
    switch (to) {
    case IR_I32: return (uint32_t)(x >= 0x1p31 ? INT32_MAX : x <= -0x1p31 ? INT32_MIN : (int32_t)x);
    case IR_U32: return x >= 0x1p32 ? UINT32_MAX : x <= 0 ? 0 : (uint32_t)x;
    case IR_I64: return (uint64_t)(x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x);
    default: return x >= 0x1p64 ? UINT64_MAX : x <= 0 ? 0 : (uint64_t)x;
    }
}

uint64_t br_ir_eval_convert(ir_type to, ir_type from, uint64_t x) {
    if (ir_is_float(from)) {
        double real = from == IR_F32 ? ir_to_f32(x) : ir_to_f64(x);
        if (ir_is_float(to))
            return to == IR_F32 ? ir_from_f32((float)real) : ir_from_f64(real);
        return saturate(to, real);
    }
    int64_t whole = ir_to_int(from, x);
    if (to == IR_F32)
        return ir_from_f32(from == IR_U64 ? (float)x : (float)whole);
    if (to == IR_F64)
        return ir_from_f64(from == IR_U64 ? (double)x : (double)whole);
    return wrap(to, (uint64_t)whole);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a value's low bytes must come first");

uint64_t br_ir_read_scalar(ir_type memory, const void *address) {
    uint64_t bits = 0;
    memcpy(&bits, address, (size_t)br_ir_type_size(memory));
    switch (memory) {
    case IR_BOOL: return bits != 0;
    case IR_I8: return (uint32_t)(int8_t)bits;
    case IR_I16: return (uint32_t)(int16_t)bits;
    default: return bits;
    }
}

void br_ir_write_scalar(ir_type memory, void *address, uint64_t bits) {
    memcpy(address, &bits, (size_t)br_ir_type_size(memory));
}
