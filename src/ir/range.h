/* range.h: the values that an instruction may take, as a few intervals. A range errs only by being
 * too wide, on every device and with fast math. */
#ifndef BR_IR_RANGE_H
#define BR_IR_RANGE_H

#include "ir/ir.h"

/* Integers are followed exactly below this. A bound past it is no tighter than the type's. */
#define IR_EXACT_BOUND 0x1p52

enum { IR_MAX_INTERVALS = 4 };

typedef struct ir_interval {
    double least, most;
} ir_interval;

/* Intervals rise and lie apart. A bool is 0 or 1, and a u64 counts as the i64 with its bits.
 * All zeros is the empty range. */
typedef struct ir_range {
    int count;
    bool has_fractions, may_be_nan;
    ir_interval parts[IR_MAX_INTERVALS];
} ir_range;

static inline ir_range ir_between(double least, double most) {
    return (ir_range){least <= most, .parts = {{least, most}}};
}

/* Of a range that is not empty. */
static inline ir_interval ir_hull(const ir_range *range) {
    return (ir_interval){range->parts[0].least, range->parts[range->count - 1].most};
}

/* range.c */

/* Every value of a value type or a memory type. */
ir_range br_range_of_type(ir_type type);
ir_range br_range_of_bits(ir_type type, uint64_t bits);

/* If the intervals become too many, the nearest two merge. */
void br_range_add(ir_range *range, double least, double most);
void br_range_join(ir_range *range, const ir_range *more);

/* Adds whole numbers, each moved by a multiple of `period` to lie from `base` to base + period. */
void br_range_add_wrapped(ir_range *range, ir_interval values, double base, double period);

bool br_range_contains(const ir_range *outer, const ir_range *inner);

/* Drops the values outside the bounds, or moves them to the nearer one. */
void br_range_keep(ir_range *range, double least, double most);
void br_range_clamp(ir_range *range, double least, double most);

/* range_ops.c */

/* The numbers that the values stand for, which differ only for a u64. */
ir_range br_range_as_numbers(ir_type type, const ir_range *range);

/* An operation on operands of `type`: one of a class up to COMPARE, or SELECT. */
ir_range br_range_apply(ir_op op, ir_type type, const ir_range *const *args);

/* `to` may also be an integer's memory type. */
ir_range br_range_convert(ir_type to, ir_type from, const ir_range *range);

#endif
