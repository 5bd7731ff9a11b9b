/* range_ops.c: the IR's operations on ranges. One without a rule here gives any value. */
#include "ir/range.h"

#include "ir/eval.h"

#include <math.h>

/* An inexact result is widened by more than any device errs: 4 ulp of a float, and a flush to zero.
 * Nothing is claimed of numbers near overflow. */
#define RELATIVE_ERROR 0x1p-21
#define ABSOLUTE_ERROR 1e-30
#define LARGEST_REAL 1e30

static double magnitude(ir_interval x) {
    return fmax(-x.least, x.most);
}

static bool is_point(ir_interval x) {
    return x.least == x.most;
}

static ir_interval negated(ir_interval x) {
    return (ir_interval){-x.most, -x.least};
}

static void add_all(ir_range *result, ir_type type) {
    *result = br_range_of_type(type);
}

/* Adds what the type makes of these true results: it wraps them, or rounds them. */
static void add_results(ir_range *result, ir_type type, ir_interval x) {
    double size = magnitude(x);
    if (!ir_is_float(type) && br_ir_type_size(type) < 8) {
        ir_interval all = br_range_of_type(type).parts[0];
        br_range_add_wrapped(result, x, all.least, all.most - all.least + 1);
    } else if (size >= (ir_is_float(type) ? LARGEST_REAL : IR_EXACT_BOUND)) {
        add_all(result, type);
    } else if (!result->has_fractions && size <= (type == IR_F32 ? 0x1p24 : IR_EXACT_BOUND)) {
        br_range_add(result, x.least, x.most);
    } else {
        x.least -= fabs(x.least) * RELATIVE_ERROR + ABSOLUTE_ERROR;
        x.most += fabs(x.most) * RELATIVE_ERROR + ABSOLUTE_ERROR;
        br_range_add(result, result->has_fractions ? x.least : ceil(x.least),
                     result->has_fractions ? x.most : floor(x.most));
    }
}

ir_range br_range_as_numbers(ir_type type, const ir_range *range) {
    ir_range numbers = *range;
    if (type == IR_U64 && range->count > 0 && range->parts[0].least < 0) {
        br_range_keep(&numbers, 0, INFINITY);
        br_range_add(&numbers, 0x1p63, 0x1p64);
    }
    return numbers;
}

/* Of products or quotients. */
static ir_interval corners(ir_op op, ir_interval x, ir_interval y) {
    ir_interval all = {INFINITY, -INFINITY};
    for (int i = 0; i < 4; i++) {
        double a = i & 1 ? x.most : x.least, b = i & 2 ? y.most : y.least;
        double value = op == IR_MUL ? a * b : a / b;
        all = (ir_interval){fmin(all.least, value), fmax(all.most, value)};
    }
    return all;
}

/* A factor of two values, as in y + n * (y < 0), gives two intervals and nothing between them. */
static void add_products(ir_range *result, ir_type type, ir_interval x, ir_interval y) {
    if (!result->has_fractions && x.most == x.least + 1 && is_point(y)) {
        add_results(result, type, corners(IR_MUL, (ir_interval){x.least, x.least}, y));
        x.least = x.most;
    }
    add_results(result, type, corners(IR_MUL, x, y));
}

static void add_quotients(ir_range *result, ir_type type, ir_interval x, ir_interval y) {
    bool is_near_zero = y.least < ABSOLUTE_ERROR && y.most > -ABSOLUTE_ERROR;
    if (is_near_zero || (!ir_is_float(type) && magnitude(x) >= IR_EXACT_BOUND)) {
        add_all(result, type);
        return;
    }
    ir_interval all = corners(IR_DIV, x, y);
    add_results(result, type,
                ir_is_float(type) ? all : (ir_interval){trunc(all.least), trunc(all.most)});
}

/* Of the dividends that are not negative, times `sign`. */
static void add_remainders(ir_range *result, ir_interval x, ir_interval y, int sign) {
    if (x.most < 0)
        return;
    x.least = fmax(x.least, 0);
    double period = magnitude(y), last = fmax(period - !result->has_fractions, 0);
    ir_interval parts[2] = {{0, fmin(x.most, last)}, {1, 0}};
    if (is_point(y) && x.most - x.least < period && x.most < IR_EXACT_BOUND) {
        parts[0] = (ir_interval){fmod(x.least, period), fmod(x.most, period)};
        if (parts[0].least > parts[0].most) {
            parts[1] = (ir_interval){0, parts[0].most};
            parts[0].most = last;
        }
    }
    for (int i = 0; i < 2; i++) {
        ir_interval part = sign < 0 ? negated(parts[i]) : parts[i];
        br_range_add(result, part.least, part.most);
    }
}

/* The second operand is a mask. It leaves the high bits as they are, or else the low ones. */
static void add_masked(ir_range *result, ir_op op, ir_type type, ir_interval x, ir_interval y) {
    if (!is_point(y) || magnitude(x) >= IR_EXACT_BOUND) {
        if (op == IR_AND && y.least >= 0)
            br_range_add(result, 0, y.most);
        else
            add_all(result, type);
        return;
    }
    int64_t mask = type == IR_U32 ? (int32_t)(uint32_t)y.least : (int64_t)y.least;
    int64_t changed = op == IR_AND ? ~mask : mask;
    if (changed >= 0) {
        int64_t low = changed ? 2 * br_power_at_most(changed) - 1 : 0;
        add_results(
            result, type,
            (ir_interval){(double)((int64_t)x.least & ~low), (double)((int64_t)x.most | low)});
    } else if (op != IR_AND) {
        add_all(result, type);
    } else if (mask & (mask + 1)) {
        br_range_add(result, 0, y.least);
    } else {
        br_range_add_wrapped(result, x, 0, y.least + 1);
    }
}

static void add_shifted(ir_range *result, ir_op op, ir_type type, ir_interval x, ir_interval y) {
    if (!is_point(y)) {
        add_all(result, type);
        return;
    }
    int places = (int)((int64_t)y.least & (8 * br_ir_type_size(type) - 1));
    places = op == IR_SHL ? places : -places;
    add_results(result, type,
                (ir_interval){floor(ldexp(x.least, places)), floor(ldexp(x.most, places))});
}

static void add_binary(ir_range *result, ir_op op, ir_type type, ir_interval x, ir_interval y) {
    switch (op) {
    case IR_SUB: add_binary(result, IR_ADD, type, x, negated(y)); return;
    case IR_ADD:
        if (!ir_is_float(type) && fmax(magnitude(x), magnitude(y)) >= IR_EXACT_BOUND)
            add_all(result, type);
        else
            add_results(result, type, (ir_interval){x.least + y.least, x.most + y.most});
        return;
    case IR_MUL: add_products(result, type, x, y); return;
    case IR_DIV: add_quotients(result, type, x, y); return;
    case IR_REM:
    case IR_FMOD:
        add_remainders(result, x, y, 1);
        add_remainders(result, negated(x), y, -1);
        return;
    case IR_MIN: br_range_add(result, fmin(x.least, y.least), fmin(x.most, y.most)); return;
    case IR_MAX: br_range_add(result, fmax(x.least, y.least), fmax(x.most, y.most)); return;
    case IR_AND:
    case IR_OR:
    case IR_XOR: add_masked(result, op, type, x, y); return;
    case IR_SHL:
    case IR_SHR: add_shifted(result, op, type, x, y); return;
    default: add_all(result, type);
    }
}

static bool is_moderate(const ir_range *x) {
    return !x->may_be_nan && magnitude(ir_hull(x)) < LARGEST_REAL;
}

static bool is_followed(ir_op op, const ir_range *x, const ir_range *y) {
    if (op == IR_FMOD && ir_hull(y).least < ABSOLUTE_ERROR)
        return false;
    return op == IR_MIN || op == IR_MAX || (is_moderate(x) && is_moderate(y));
}

static ir_range binary(ir_op op, ir_type type, const ir_range *first, const ir_range *second) {
    if (ir_is_float(type) && !is_followed(op, first, second))
        return br_range_of_type(type);
    bool is_swapped = br_ir_ops[op].kind == IR_CLASS_COMMUTES && is_point(ir_hull(first));
    bool minds_sign = op == IR_DIV || op == IR_REM || op == IR_MIN || op == IR_MAX || op == IR_SHR;
    ir_range x = br_range_as_numbers(minds_sign ? type : IR_I64, is_swapped ? second : first);
    ir_range y = br_range_as_numbers(minds_sign ? type : IR_I64, is_swapped ? first : second);
    ir_range result = {.has_fractions = x.has_fractions || y.has_fractions ||
                                        (op == IR_DIV && ir_is_float(type)),
                       .may_be_nan = x.may_be_nan && y.may_be_nan};
    for (int i = 0; i < x.count; i++)
        for (int j = 0; j < y.count; j++)
            add_binary(&result, op, type, x.parts[i], y.parts[j]);
    for (int i = 0; i < 2; i++) { /* min and max skip a NaN */
        ir_range other = i ? x : y;
        other.may_be_nan = false;
        if ((i ? y : x).may_be_nan)
            br_range_join(&result, &other);
    }
    return type == IR_U64 && ir_hull(&result).most > 0x1p63 ? br_range_of_type(type) : result;
}

static double rounded(ir_op op, double value) {
    return ir_to_f64(br_ir_eval(op, IR_F64, ir_from_f64(value), 0, 0));
}

static ir_range unary(ir_op op, ir_type type, const ir_range *x) {
    bool rounds =
        op == IR_FLOOR || op == IR_CEIL || op == IR_TRUNC || op == IR_RINT || op == IR_ROUND;
    if (op == IR_NEG || op == IR_NOT) {
        ir_range from = op == IR_NEG ? ir_between(0, 0) : ir_between(-1, -1);
        return binary(IR_SUB, type, &from, x);
    }
    if (op == IR_ABS && (type == IR_U32 || type == IR_U64))
        return *x;
    if (op != IR_ABS && !rounds)
        return br_range_of_type(type);
    ir_range result = {.has_fractions = x->has_fractions && !rounds, .may_be_nan = x->may_be_nan};
    for (int i = 0; i < x->count; i++) {
        ir_interval part = x->parts[i];
        part = rounds ? (ir_interval){rounded(op, part.least), rounded(op, part.most)}
                      : (ir_interval){fmax(fmax(part.least, -part.most), 0), magnitude(part)};
        if (ir_is_float(type))
            br_range_add(&result, part.least, part.most);
        else
            add_results(&result, type, part);
    }
    return result;
}

static ir_range compare(ir_op op, ir_type type, const ir_range *first, const ir_range *second) {
    if (first->may_be_nan || second->may_be_nan)
        return br_range_of_type(IR_BOOL);
    ir_range numbers[2] = {br_range_as_numbers(type, first), br_range_as_numbers(type, second)};
    ir_interval x = ir_hull(&numbers[0]), y = ir_hull(&numbers[1]);
    if (op == IR_LT)
        return ir_between(x.most < y.least, x.least < y.most);
    if (op == IR_LE)
        return ir_between(x.most <= y.least, x.least <= y.most);
    bool must_meet = is_point(x) && is_point(y) && x.least == y.least;
    bool may_meet = x.least <= y.most && y.least <= x.most;
    return op == IR_EQ ? ir_between(must_meet, may_meet) : ir_between(!may_meet, !must_meet);
}

static ir_range logic(ir_op op, const ir_range *const *args) {
    ir_interval x = ir_hull(args[0]), y = ir_hull(args[br_ir_ops[op].arity - 1]);
    ir_range result = {0};
    for (int i = 0; i < 4; i++) {
        uint64_t a = (uint64_t)(i & 1 ? x.most : x.least), b = (uint64_t)(i & 2 ? y.most : y.least);
        double value = (double)(br_ir_eval(op, IR_BOOL, a, b, 0) & 1);
        br_range_add(&result, value, value);
    }
    return result;
}

static bool fold(ir_op op, ir_type type, const ir_range *const *args, ir_range *result) {
    uint64_t bits[2] = {0};
    for (int i = 0; i < br_ir_ops[op].arity; i++) {
        if (!is_point(ir_hull(args[i])))
            return false;
        bits[i] = (uint64_t)(int64_t)args[i]->parts[0].least;
        bits[i] = br_ir_type_size(type) == 8 ? bits[i] : (uint32_t)bits[i];
    }
    *result = br_range_of_bits(type, br_ir_eval(op, type, bits[0], bits[1], 0));
    return true;
}

ir_range br_range_apply(ir_op op, ir_type type, const ir_range *const *args) {
    ir_range result = {0};
    if (op == IR_SELECT) {
        if (ir_hull(args[0]).most > 0)
            result = *args[1];
        if (ir_hull(args[0]).least == 0)
            br_range_join(&result, args[2]);
        return result;
    }
    if (br_ir_ops[op].kind == IR_CLASS_COMPARE)
        return compare(op, type, args[0], args[1]);
    if (type == IR_BOOL)
        return logic(op, args);
    if (op == IR_FMA || op == IR_MULADD) { /* a fused product lies in the rounded one's range */
        result = binary(IR_MUL, type, args[0], args[1]);
        return binary(IR_ADD, type, &result, args[2]);
    }
    if (ir_is_integer(type) && fold(op, type, args, &result))
        return result;
    return br_ir_ops[op].arity == 1 ? unary(op, type, args[0]) : binary(op, type, args[0], args[1]);
}

ir_range br_range_convert(ir_type to, ir_type from, const ir_range *range) {
    ir_range x = br_range_as_numbers(ir_is_float(to) ? from : IR_I64, range);
    if (ir_is_float(from) && !ir_is_float(to)) {
        ir_interval all = br_range_of_type(to).parts[0];
        x = unary(IR_TRUNC, from, &x);
        br_range_clamp(&x, to == IR_U64 ? 0 : all.least, all.most);
        if (x.may_be_nan)
            br_range_add(&x, 0, 0);
        x.may_be_nan = false;
    }
    ir_range result = {.has_fractions = x.has_fractions, .may_be_nan = x.may_be_nan};
    for (int i = 0; i < x.count; i++)
        add_results(&result, to, x.parts[i]);
    return result;
}
