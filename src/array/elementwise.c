/* elementwise.c: the operations on each element, as a table of expressions over `a` and `b`. */
#include "array/map.h"

/* How the operands' common type gives the one that they are converted to, T. */
typedef enum rule {
    SAME,
    NUMBER,   /* the same, but not bool */
    COUNTED,  /* bool becomes char */
    QUOTIENT, /* all but float become double */
    FLOATING, /* the smallest floating type that holds each operand */
    TEST,     /* the same, and the result is a bool */
    LOGIC     /* bool */
} rule;

typedef struct definition {
    rule rule;
    const char *expression;
    const char *for_integers; /* if that differs */
    const char *helpers;
} definition;

/* Quotients round down and remainders have the divisor's sign, as in Python. */
static const char float_division[] =
    "kernel T floored_remainder(T a, T b) {\n"
    "    T r = fmod(a, b);\n"
    "    return r == 0 ? copysign((T)0, b) : (r < 0) != (b < 0) ? r + b : r;\n"
    "}\n"
    "kernel T floored_quotient(T a, T b) {\n"
    "    T r = fmod(a, b), q = (a - r) / b - (r != 0 && (r < 0) != (b < 0));\n"
    "    return b == 0 ? a / b : q == 0 ? copysign((T)0, a / b) : floor(q) + (q - floor(q) > "
    "0.5);\n"
    "}";

static const char integer_power[] = "kernel T power(T a, T b) {\n"
                                    "    T product = 1;\n"
                                    "    if (b < 0)\n"
                                    "        return a != 1 && a != -1 ? 0 : b & 1 ? a : 1;\n"
                                    "    for (; b != 0; b >>= 1, a *= a)\n"
                                    "        product *= b & 1 ? a : 1;\n"
                                    "    return product;\n"
                                    "}";

#define ROUNDS_UP "(a % b != 0 && (a < 0) != (b < 0))"

#define BINARY(X)                                                                                  \
    X(add, SAME, "a + b")                                                                          \
    X(sub, NUMBER, "a - b")                                                                        \
    X(mul, SAME, "a * b")                                                                          \
    X(div, QUOTIENT, "a / b")                                                                      \
    X(floor_div, COUNTED, "floored_quotient(a, b)", "a / b - " ROUNDS_UP, float_division)          \
    X(mod, COUNTED, "floored_remainder(a, b)", "a % b + (" ROUNDS_UP " ? b : 0)", float_division)  \
    X(pow, COUNTED, "b == 2 ? a * a : pow(a, b)", "power(a, b)", integer_power)                    \
    X(minimum, SAME, "min(a, b)")                                                                  \
    X(maximum, SAME, "max(a, b)")                                                                  \
    X(atan2, FLOATING, "atan2(a, b)")                                                              \
    X(hypot, FLOATING, "hypot(a, b)")                                                              \
    X(and, LOGIC, "a & b")                                                                         \
    X(or, LOGIC, "a | b")                                                                          \
    X(xor, LOGIC, "a != b")

#define UNARY(X)                                                                                   \
    X(neg, NUMBER, "-a")                                                                           \
    X(abs, SAME, "abs(a)")                                                                         \
    X(sign, NUMBER, "isnan(a) ? a : sign(a)", "(a > 0) - (a < 0)")                                 \
    X(floor, SAME, "floor(a)", "a")                                                                \
    X(ceil, SAME, "ceil(a)", "a")                                                                  \
    X(trunc, SAME, "trunc(a)", "a")                                                                \
    X(round, SAME, "round(a)", "a")                                                                \
    X(not, LOGIC, "!a")                                                                            \
    X(isnan, TEST, "isnan(a)", "false")                                                            \
    X(isinf, TEST, "isinf(a)", "false")                                                            \
    X(isfinite, TEST, "isfinite(a)", "true")

/* clang-format off */
#define LIBRARY(X)                                                                                 \
    X(sqrt) X(cbrt) X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan)  \
    X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) \
    X(rint)

#define COMPARISONS(X) X(eq, ==) X(ne, !=) X(lt, <) X(le, <=) X(gt, >) X(ge, >=)
/* clang-format on */

static ir_type working_type(rule kind, br_array *a, br_array *b) {
    ir_type common = br_joint_type((br_array *[]){a, b}, 2);
    if (kind == FLOATING && (a->is_weak || b->is_weak))
        return br_promote(common, IR_F32);
    if (kind == FLOATING)
        return br_joint_type((br_array *[]){a, b, &(br_array){.type = IR_F32}}, 3);
    if (kind == QUOTIENT && !ir_is_float(common))
        return IR_F64;
    return kind == LOGIC ? IR_BOOL : kind == COUNTED && common == IR_BOOL ? IR_I8 : common;
}

static br_array *apply(const definition *op, int count, br_array *a, br_array *b) {
    BR_ARRAY_TRY(br_array_check(a));
    BR_ARRAY_TRY(br_array_check(b));
    ir_type type = working_type(op->rule, a, b);
    if (op->rule == NUMBER && type == IR_BOOL)
        return BR_ARRAY_FAIL(BR_ERROR_TYPE, "it takes numbers, not 'bool'; cast that first");
    const char *expression =
        op->for_integers && !ir_is_float(type) ? op->for_integers : op->expression;
    /* Each set of helpers suits one kind of type. */
    bool has_helpers = (op->helpers == float_division) == ir_is_float(type);
    return br_array_map(&(br_map){.terms = (br_term[]){{"a", a, type}, {"b", b, type}},
                                  .count = count,
                                  .common = type,
                                  .helpers = has_helpers ? op->helpers : NULL,
                                  .expression = expression,
                                  .type = op->rule == TEST ? IR_BOOL : type});
}

/* Integers compare exactly, even those that have no common type. */
static br_array *compare(const char *plain, const char *mixed, br_array *a, br_array *b) {
    BR_ARRAY_TRY(br_array_check(a));
    BR_ARRAY_TRY(br_array_check(b));
    ir_type type = br_joint_type((br_array *[]){a, b}, 2);
    bool is_mixed = !ir_is_float(a->type) && !ir_is_float(b->type) &&
                    (ir_is_float(type) || br_check_scalar_fits(a, type) != BR_OK ||
                     br_check_scalar_fits(b, type) != BR_OK);
    return br_array_map(&(br_map){BR_TERMS({"a", a, is_mixed ? br_sum_type(a->type) : type},
                                           {"b", b, is_mixed ? br_sum_type(b->type) : type}),
                                  .expression = is_mixed ? mixed : plain, .type = IR_BOOL});
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_BINARY(name, ...)                                                                   \
    br_array *br_array_##name(br_array *a, br_array *b) {                                          \
        return BR_OPERATION(apply(&(definition){__VA_ARGS__}, 2, a, b));                           \
    }

#define DEFINE_UNARY(name, ...)                                                                    \
    br_array *br_array_##name(br_array *a) {                                                       \
        return BR_OPERATION(apply(&(definition){__VA_ARGS__}, 1, a, a));                           \
    }

#define DEFINE_LIBRARY(name) DEFINE_UNARY(name, FLOATING, #name "(a)")

#define DEFINE_COMPARISON(name, op)                                                                \
    br_array *br_array_##name(br_array *a, br_array *b) {                                          \
        return BR_OPERATION(compare(                                                               \
            "a " #op " b", "(a < 0) != (b < 0) ? (b < 0) " #op " (a < 0) : a " #op " b", a, b));   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

BINARY(DEFINE_BINARY)
UNARY(DEFINE_UNARY)
LIBRARY(DEFINE_LIBRARY)
COMPARISONS(DEFINE_COMPARISON)

static br_array *choose(br_array *condition, br_array *a, br_array *b) {
    BR_ARRAY_TRY(br_array_check(condition));
    BR_ARRAY_TRY(br_array_check(a));
    BR_ARRAY_TRY(br_array_check(b));
    ir_type type = br_joint_type((br_array *[]){a, b}, 2);
    return br_array_map(
        &(br_map){BR_TERMS({"condition", condition, IR_BOOL}, {"a", a, type}, {"b", b, type}),
                  .expression = "condition ? a : b", .type = type});
}

br_array *br_array_select(br_array *condition, br_array *a, br_array *b) {
    return BR_OPERATION(choose(condition, a, b));
}

br_array *br_array_convert(br_array *a, ir_type type) {
    BR_ARRAY_TRY(br_array_check(a));
    if (!a->stream)
        return br_array_from_bits(type, br_scalar_bits(a, type));
    if (a->type == type)
        return br_array_copy(a);
    return br_array_map(&(br_map){BR_TERMS({"a", a}), .expression = "a", .type = type});
}

static br_array *cast(br_array *a, const char *name) {
    ir_type type;
    BR_ARRAY_TRY(br_array_check(a));
    BR_ARRAY_TRY(br_read_element(name, &type));
    return br_array_convert(a, type);
}

br_array *br_array_cast(br_array *a, const char *type) {
    return BR_OPERATION(cast(a, type));
}
