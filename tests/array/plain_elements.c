/* plain_elements.c: what NumPy does to single elements. */
#include "plain.h"

#include <math.h>

const char *const type_names[TYPES] = {"bool", "char", "uchar", "short", "ushort", "int",
                                       "uint", "long", "ulong", "float", "double"};

/* numpy.result_type of each pair, as a hexadecimal digit. */
static const char *const promotions[TYPES] = {
    "0123456789a", "11335577a9a", "2323456789a", "33335577a9a", "4545456789a", "55555577aaa",
    "676767678aa", "77777777aaa", "8a8a8a8a8aa", "99999aaaa9a", "aaaaaaaaaaa"};

/* clang-format off */
#define EACH_TYPE(X)                                                                               \
    X(BOOL, bool) X(CHAR, int8_t) X(UCHAR, uint8_t) X(SHORT, int16_t) X(USHORT, uint16_t)          \
    X(INT, int32_t) X(UINT, uint32_t) X(LONG, int64_t) X(ULONG, uint64_t) X(FLOAT, float)          \
    X(DOUBLE, double)

#define LOAD(id, T) case id: return ((const T *)elements)[index];
#define STORE(id, T) case id: ((T *)elements)[index] = (T)x; break;
#define WRAP(id, T) case id: return (T)bits;
/* clang-format on */

long double load(const void *elements, type t, int64_t index) {
    switch (t) {
        EACH_TYPE(LOAD)
    default: return 0;
    }
}

void store(void *elements, type t, int64_t index, long double x) {
    switch (t) {
        EACH_TYPE(STORE)
    default: break;
    }
}

static long double wrap(uint64_t bits, type t) {
    switch (t) {
        EACH_TYPE(WRAP)
    default: return 0;
    }
}

static uint64_t bits_of(long double x) {
    return x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
}

long double convert(long double x, type from, type to) {
    if (to == BOOL || to >= FLOAT)
        return to == BOOL ? x != 0 : to == FLOAT ? (float)x : (double)x;
    if (from < FLOAT)
        return wrap(bits_of(x), to);
    long double span = ldexpl(1, 8 << (to - CHAR) / 2), least = to % 2 ? -span / 2 : 0;
    return isnan(x) ? 0 : wrap(bits_of(fminl(fmaxl(truncl(x), least), least + span - 1)), to);
}

type promoted(const plain *a, const plain *b) {
    if (a->is_weak)
        return promoted(b, a);
    if (b->is_weak && (a->type >= FLOAT || (a->type != BOOL && b->type == LONG)))
        return a->type;
    char digit = promotions[a->type][b->type];
    return digit == 'a' ? DOUBLE : (type)(digit - '0');
}

static long double extreme(bool is_least, long double x, long double y) {
    if (isnan(x) || isnan(y))
        return isnan(x) ? y : x;
    bool x_is_less = x == y ? signbit(x) : x < y;
    return x_is_less == is_least ? x : y;
}

/* Rounding a double's sum, product or quotient of floats gives the float's own. */
static double combine_reals(binary op, double x, double y) {
    return op == ADD ? x + y : op == SUB ? x - y : op == MUL ? x * y : x / y;
}

static long double combine_integers(binary op, type t, long double x, long double y) {
    uint64_t a = bits_of(x), b = bits_of(y);
    if (op <= MUL)
        return wrap(op == ADD ? a + b : op == SUB ? a - b : a * b, t);
    if (y == 0)
        return 0;
    long double rest = fmodl(x, y), quotient = (x - rest) / y;
    if (rest != 0 && (rest < 0) != (y < 0)) {
        rest += y;
        quotient--;
    }
    return wrap(bits_of(op == MOD ? rest : quotient), t);
}

/* FLOOR_DIV and MOD take integers. */
long double combine(binary op, type t, long double x, long double y) {
    switch (op) {
    case MINIMUM: return extreme(true, x, y);
    case MAXIMUM: return extreme(false, x, y);
    case EQ: return x == y;
    case NE: return x != y;
    case LT: return x < y;
    case LE: return x <= y;
    case GT: return x > y;
    case GE: return x >= y;
    case AND: return x != 0 && y != 0;
    case OR: return x != 0 || y != 0;
    case XOR: return (x != 0) != (y != 0);
    default:
        return t >= FLOAT ? convert(combine_reals(op, (double)x, (double)y), DOUBLE, t)
                          : combine_integers(op, t, x, y);
    }
}

void plain_binary(plain *result, binary op, const plain *a, const plain *b) {
    type t = promoted(a, b);
    if (op == DIV && t < FLOAT)
        t = DOUBLE;
    if ((op == FLOOR_DIV || op == MOD) && t == BOOL)
        t = CHAR;
    bool is_exact = op >= AND || (op >= EQ && a->type < FLOAT && b->type < FLOAT);
    *result = (plain){op >= EQ ? BOOL : t, broadcast(a->shape, b->shape)};
    for (int64_t i = 0; i < count_of(result->shape); i++) {
        long double x = spread(a, result->shape, i), y = spread(b, result->shape, i);
        result->at[i] = is_exact ? combine(op, t, x, y)
                                 : combine(op, t, convert(x, a->type, t), convert(y, b->type, t));
    }
}

static long double apply(unary op, type t, long double x) {
    long double negated = t >= FLOAT ? -x : wrap(-bits_of(x), t);
    switch (op) {
    case NEG: return negated;
    case ABS: return signbit(x) ? negated : x;
    case SIGN: return isnan(x) ? x : (x > 0) - (x < 0);
    case FLOOR: return floorl(x);
    case CEIL: return ceill(x);
    case TRUNC: return truncl(x);
    case ROUND: return roundl(x);
    case NOT: return x == 0;
    case IS_NAN: return isnan(x) != 0;
    default: return isinf(x) != 0;
    }
}

void plain_unary(plain *result, unary op, const plain *a) {
    *result = (plain){op >= NOT ? BOOL : a->type, a->shape};
    for (int64_t i = 0; i < count_of(a->shape); i++)
        result->at[i] = apply(op, a->type, a->at[i]);
}
