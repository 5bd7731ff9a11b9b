#include "ir/range.h"

#include "ir/eval.h"

#include <float.h>
#include <math.h>

ir_range br_range_of_type(ir_type type) {
    if (type == IR_BOOL)
        return ir_between(0, 1);
    if (!ir_is_integer(ir_value_type(type)))
        return (ir_range){1, true, true, {{-INFINITY, INFINITY}}};
    int size = br_ir_type_size(type);
    double half = (double)(UINT64_C(1) << (8 * size - 1));
    return ir_is_signed(type) || size == 8 ? ir_between(-half, half - 1)
                                           : ir_between(0, 2 * half - 1);
}

ir_range br_range_of_bits(ir_type type, uint64_t bits) {
    if (!ir_is_float(type)) {
        double value = (double)ir_to_int(type, bits);
        return fabs(value) < IR_EXACT_BOUND ? ir_between(value, value)
               : value < 0                  ? ir_between(-0x1p63, -IR_EXACT_BOUND)
                                            : ir_between(IR_EXACT_BOUND, 0x1p63);
    }
    double value = type == IR_F32 ? (double)ir_to_f32(bits) : ir_to_f64(bits);
    if (isnan(value))
        return br_range_of_type(type);
    /* A device may take a subnormal for zero. */
    ir_range range = fabs(value) < (double)FLT_MIN ? ir_between(fmin(value, 0), fmax(value, 0))
                                                   : ir_between(value, value);
    range.has_fractions = value != floor(value);
    return range;
}

static int narrowest_gap(const ir_interval *parts, int count) {
    int best = 0;
    for (int i = 1; i < count - 1; i++)
        if (parts[i + 1].least - parts[i].most < parts[best + 1].least - parts[best].most)
            best = i;
    return best;
}

void br_range_add(ir_range *range, double least, double most) {
    if (least > most)
        return;
    ir_interval parts[IR_MAX_INTERVALS + 1];
    int count = 0, i = 0;
    for (; i < range->count && range->parts[i].most + 1 < least; i++)
        parts[count++] = range->parts[i];
    for (; i < range->count && range->parts[i].least <= most + 1; i++) {
        least = fmin(least, range->parts[i].least);
        most = fmax(most, range->parts[i].most);
    }
    parts[count++] = (ir_interval){least, most};
    for (; i < range->count; i++)
        parts[count++] = range->parts[i];
    int merged = count > IR_MAX_INTERVALS ? narrowest_gap(parts, count) : count;
    range->count = 0;
    for (i = 0; i < count; i++) {
        if (i == merged + 1)
            range->parts[merged].most = parts[i].most;
        else
            range->parts[range->count++] = parts[i];
    }
}

void br_range_join(ir_range *range, const ir_range *more) {
    range->has_fractions |= more->has_fractions;
    range->may_be_nan |= more->may_be_nan;
    for (int i = 0; i < more->count; i++)
        br_range_add(range, more->parts[i].least, more->parts[i].most);
}

void br_range_add_wrapped(ir_range *range, ir_interval values, double base, double period) {
    double last = base + period - 1, length = values.most - values.least;
    if (length >= period || values.least <= -IR_EXACT_BOUND || values.most >= IR_EXACT_BOUND) {
        br_range_add(range, base, last);
        return;
    }
    double first = values.least;
    if (first < base || first > last) {
        double rest = fmod(first - base, period);
        first = base + (rest < 0 ? rest + period : rest);
    }
    br_range_add(range, first, fmin(first + length, last));
    br_range_add(range, base, first + length - period);
}

bool br_range_contains(const ir_range *outer, const ir_range *inner) {
    if (inner->has_fractions > outer->has_fractions || inner->may_be_nan > outer->may_be_nan)
        return false;
    for (int i = 0, around = 0; i < inner->count; i++) {
        while (around < outer->count && outer->parts[around].most < inner->parts[i].most)
            around++;
        if (around == outer->count || outer->parts[around].least > inner->parts[i].least)
            return false;
    }
    return true;
}

void br_range_keep(ir_range *range, double least, double most) {
    ir_range all = *range;
    range->count = 0;
    for (int i = 0; i < all.count; i++)
        br_range_add(range, fmax(all.parts[i].least, least), fmin(all.parts[i].most, most));
}

void br_range_clamp(ir_range *range, double least, double most) {
    ir_range all = *range;
    range->count = 0;
    for (int i = 0; i < all.count; i++)
        br_range_add(range, fmin(fmax(all.parts[i].least, least), most),
                     fmin(fmax(all.parts[i].most, least), most));
}
