#include "ir/piecewise.h"

#include <stdlib.h>
#include <string.h>

/* Within these, sums and products cannot overflow before they are checked. */
#define MAX_MAGNITUDE (INT64_C(1) << 44)
enum { MAX_FACTOR = 1 << 16 };

/* An `end` of 0 marks a result that is not linear. */
static const ir_piece unknown;

static const ir_piecewise *make(br_arena *arena, int axis, const ir_piece *pieces, int count) {
    ir_piecewise *f = br_arena_alloc(arena, 1, sizeof *f + (size_t)count * sizeof *pieces);
    *f = (ir_piecewise){axis, count};
    memcpy(f->pieces, pieces, (size_t)count * sizeof *pieces);
    if (count == 1 && (pieces->slope == 0 || pieces->end == 1)) {
        f->axis = IR_NO_AXIS;
        f->pieces[0] = (ir_piece){MAX_MAGNITUDE, pieces->base};
    }
    return f;
}

const ir_piecewise *br_piecewise_constant(br_arena *arena, int64_t value) {
    return value >= -MAX_MAGNITUDE && value <= MAX_MAGNITUDE
               ? make(arena, IR_NO_AXIS, &(ir_piece){.base = value}, 1)
               : NULL;
}

const ir_piecewise *br_piecewise_position(br_arena *arena, int axis, int64_t extent) {
    return extent < MAX_MAGNITUDE ? make(arena, axis, &(ir_piece){extent, 0, 1}, 1) : NULL;
}

/* Where the piece, going on from `start`, first lies outside `least` to `most`. */
static int64_t end_within(ir_piece x, int64_t start, int64_t least, int64_t most) {
    int64_t room = x.slope > 0 ? most - ir_piece_at(&x, start) : ir_piece_at(&x, start) - least;
    return x.slope == 0 ? x.end : br_min(x.end, start + room / llabs(x.slope) + 1);
}

/* The sign of x - y, for as long as it stays the same. */
static ir_piece compare(ir_piece x, ir_piece y, int64_t start) {
    ir_piece gap = {x.end, x.base - y.base, x.slope - y.slope};
    int64_t value = ir_piece_at(&gap, start), sign = (value > 0) - (value < 0);
    int64_t far = 4 * MAX_MAGNITUDE;
    return (ir_piece){end_within(gap, start, sign < 0 ? -far : sign, sign > 0 ? far : sign), sign};
}

/* Adds the multiple of `period` that brings x to `least` or just above. */
static ir_piece wrap(ir_piece x, int64_t start, int64_t least, int64_t period) {
    int64_t above = ir_piece_at(&x, start) - least;
    x.base -= above - (above % period + period) % period;
    x.end = end_within(x, start, least, least + period - 1);
    return x;
}

static ir_piece remainder_of(ir_piece x, int64_t start, int64_t divisor) {
    bool is_negative = ir_piece_at(&x, start) < 0;
    x.end =
        end_within(x, start, is_negative ? -MAX_MAGNITUDE : 0, is_negative ? -1 : MAX_MAGNITUDE);
    return divisor > 0 ? wrap(x, start, is_negative ? 1 - divisor : 0, divisor) : unknown;
}

static ir_piece scaled(ir_piece x, int64_t factor) {
    bool fits = llabs(factor) <= MAX_FACTOR || (llabs(x.base) <= MAX_FACTOR && llabs(x.slope) <= 1);
    return fits ? (ir_piece){x.end, x.base * factor, x.slope * factor} : unknown;
}

static ir_piece masked(ir_piece x, int64_t start, int64_t mask) {
    if (x.slope == 0)
        return (ir_piece){x.end, x.base & mask};
    return mask >= 0 && (mask & (mask + 1)) == 0 ? wrap(x, start, 0, mask + 1) : unknown;
}

static ir_piece until(ir_piece x, ir_piece limit) {
    x.end = limit.end;
    return x;
}

static ir_piece by_order(ir_op op, ir_piece x, ir_piece y, int64_t start) {
    ir_piece order = compare(x, y, start);
    switch (op) {
    case IR_MIN: return until(order.base < 0 ? x : y, order);
    case IR_MAX: return until(order.base > 0 ? x : y, order);
    case IR_EQ: return (ir_piece){order.end, order.base == 0};
    case IR_NE: return (ir_piece){order.end, order.base != 0};
    case IR_LT: return (ir_piece){order.end, order.base < 0};
    case IR_LE: return (ir_piece){order.end, order.base <= 0};
    default: return unknown;
    }
}

static ir_piece of_constants(ir_op op, ir_piece x, int64_t y) {
    switch (op) {
    case IR_OR: return (ir_piece){x.end, x.base | y};
    case IR_XOR: return (ir_piece){x.end, x.base ^ y};
    case IR_DIV: return (ir_piece){x.end, y ? x.base / y : 0};
    default: return y >= 0 && y < 32 ? (ir_piece){x.end, x.base >> y} : unknown;
    }
}

/* The operands all end together. The result may end sooner. */
static ir_piece evaluate(ir_op op, ir_type type, const ir_piece *args, int64_t start) {
    bool swaps = br_ir_ops[op].kind == IR_CLASS_COMMUTES && args[0].slope == 0;
    ir_piece x = args[swaps], y = args[!swaps];
    switch (op) {
    case IR_CONVERT: return x;
    case IR_SELECT: return x.base ? y : args[2];
    case IR_ADD: return (ir_piece){x.end, x.base + y.base, x.slope + y.slope};
    case IR_SUB: return (ir_piece){x.end, x.base - y.base, x.slope - y.slope};
    case IR_NEG: return scaled(x, -1);
    case IR_NOT: return (ir_piece){x.end, (type == IR_BOOL ? 1 : -1) - x.base, -x.slope};
    case IR_ABS: return by_order(IR_MAX, x, scaled(x, -1), start);
    case IR_MUL: return y.slope == 0 ? scaled(x, y.base) : unknown;
    case IR_SHL:
        return y.slope == 0 && y.base >= 0 && y.base < 31 ? scaled(x, 1 << y.base) : unknown;
    case IR_AND: return y.slope == 0 ? masked(x, start, y.base) : unknown;
    case IR_REM: return y.slope == 0 ? remainder_of(x, start, y.base) : unknown;
    case IR_OR:
    case IR_XOR:
    case IR_DIV:
    case IR_SHR: return x.slope == 0 && y.slope == 0 ? of_constants(op, x, y.base) : unknown;
    default: return by_order(op, x, y, start);
    }
}

static ir_piece fit_to_type(ir_piece x, ir_type type, int64_t start) {
    if (x.end == 0 || llabs(x.slope) > MAX_FACTOR || llabs(x.base) > MAX_MAGNITUDE)
        return unknown;
    if (br_ir_type_size(type) == 4)
        x = wrap(x, start, type == IR_I32 ? INT32_MIN : 0, INT64_C(1) << 32);
    int64_t first = ir_piece_at(&x, start), last = ir_piece_at(&x, x.end - 1);
    bool fits = br_min(first, last) >= (type == IR_U64 ? 0 : -MAX_MAGNITUDE) &&
                br_max(first, last) <= MAX_MAGNITUDE && llabs(x.base) <= MAX_MAGNITUDE;
    return fits ? x : unknown;
}

/* Joins the piece to the last one if a single line passes through both. */
static int append(ir_piece *pieces, int count, ir_piece next) {
    ir_piece *last = count ? &pieces[count - 1] : NULL;
    int64_t before = count > 1 ? last[-1].end : 0, start = last ? last->end : 0;
    if (last && ir_piece_at(last, start) == ir_piece_at(&next, start) &&
        (last->slope == next.slope || next.end == start + 1)) {
        last->end = next.end;
    } else if (last && start == before + 1 &&
               ir_piece_at(last, before) == ir_piece_at(&next, before)) {
        *last = next;
    } else {
        pieces[count++] = next;
    }
    return count;
}

static const ir_piece *piece_over(const ir_piecewise *f, int64_t position) {
    const ir_piece *piece = f->pieces;
    while (piece->end <= position)
        piece++;
    return piece;
}

const ir_piecewise *br_piecewise_apply(br_arena *arena, ir_op op, ir_type type,
                                       const ir_piecewise *const *args, int count) {
    if (op == IR_SELECT && args[0] && args[0]->axis == IR_NO_AXIS)
        return args[ir_is_always(args[0], 0) ? 2 : 1];
    int axis = IR_NO_AXIS, made = 0;
    int64_t extent = 1;
    for (int i = 0; i < count; i++) {
        if (!args[i] ||
            (axis != IR_NO_AXIS && args[i]->axis != IR_NO_AXIS && args[i]->axis != axis))
            return NULL;
        if (args[i]->axis != IR_NO_AXIS) {
            axis = args[i]->axis;
            extent = args[i]->pieces[args[i]->count - 1].end;
        }
    }
    ir_piece pieces[IR_MAX_PIECES];
    int64_t start = 0;
    for (int step = 0; start < extent; step++) {
        ir_piece operands[IR_MAX_OPERANDS] = {0};
        int64_t end = extent;
        for (int i = 0; i < count; i++) {
            operands[i] = *piece_over(args[i], start);
            end = br_min(end, operands[i].end);
        }
        for (int i = 0; i < count; i++)
            operands[i].end = end;
        ir_piece next = fit_to_type(evaluate(op, type, operands, start), type, start);
        if (next.end == 0 || made == IR_MAX_PIECES || step == 4 * IR_MAX_PIECES)
            return NULL;
        made = append(pieces, made, next);
        start = next.end;
    }
    return make(arena, axis, pieces, made);
}

const ir_piecewise *br_piecewise_binary(br_arena *arena, ir_op op, const ir_piecewise *x,
                                        const ir_piecewise *y) {
    return br_piecewise_apply(arena, op, IR_I64, (const ir_piecewise *const[IR_MAX_OPERANDS]){x, y},
                              2);
}
