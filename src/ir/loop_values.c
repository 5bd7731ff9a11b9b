/* loop_values.c: how closed values change from place to place, and what they are in a call. */
#include "ir/loops.h"

#include "ir/eval.h"

#include <math.h>
#include <stdlib.h>

enum { LAST_EXACT = 1 << 24, STEEPEST = 1 << 20, FAR = 16 };

static bool is_number(int slope) {
    return slope != IR_STEADY && slope != IR_UNSTEADY;
}

static int as_slope(int64_t slope) {
    return slope >= -STEEPEST && slope <= STEEPEST ? (int)slope : IR_STEADY;
}

static int slope_sum(int x, int y) {
    if (x == IR_UNSTEADY || y == IR_UNSTEADY)
        return IR_UNSTEADY;
    return is_number(x) && is_number(y) ? as_slope(x + y) : IR_STEADY;
}

static int slope_times(int slope, int64_t factor) {
    return is_number(slope) ? is_number(as_slope(factor)) ? as_slope(slope * factor) : IR_STEADY
                            : slope;
}

static int slope_product(const ir_loops *loops, int slope, const ir_inst *factor) {
    if (slope == 0 || slope == IR_UNSTEADY)
        return slope;
    if (factor->op == IR_CONST)
        return slope_times(slope,
                           ir_to_int(factor->type == IR_U32 ? IR_I32 : factor->type, factor->bits));
    return loops->depends[factor->id] == 0 ? IR_STEADY : IR_UNSTEADY;
}

/* Whether a 32-bit value is known not to wrap, so that it keeps its slope in 64 bits. */
static bool stays_in_range(const ir_loops *loops, const ir_inst *value) {
    for (size_t i = 0; i < loops->loops.count; i++)
        if (loops->loops.items[i]->counter == loops->counter_of[value->id])
            return true;
    return value->op == IR_CONVERT && value->args[0]->op == IR_POSITION;
}

static int counter_slope(const ir_loops *loops, const ir_counter *counter, int direction) {
    if (direction == IR_AXES + counter->depth)
        return slope_product(loops, counter->op == IR_ADD ? 1 : -1, counter->step);
    return loops->depends[counter->step->id] >> direction & 1
               ? IR_UNSTEADY
               : br_ir_slope(loops, counter->first, direction);
}

int br_ir_slope(const ir_loops *loops, const ir_inst *value, int direction) {
    if (!(loops->depends[value->id] >> direction & 1))
        return 0;
    if (!ir_is_integer(value->type))
        return IR_UNSTEADY;
    const ir_inst *x = value->args[0], *y = value->args[1];
    switch (value->op) {
    case IR_POSITION: return 1;
    case IR_GET: return counter_slope(loops, loops->counter_of[value->id], direction);
    case IR_NEG: return slope_times(br_ir_slope(loops, x, direction), -1);
    case IR_ADD:
    case IR_SUB:
        return slope_sum(
            br_ir_slope(loops, x, direction),
            slope_times(br_ir_slope(loops, y, direction), value->op == IR_ADD ? 1 : -1));
    case IR_MUL:
        return slope_sum(slope_product(loops, br_ir_slope(loops, x, direction), y),
                         slope_product(loops, br_ir_slope(loops, y, direction), x));
    case IR_SHL:
        return y->op == IR_CONST && y->bits < 31
                   ? slope_times(br_ir_slope(loops, x, direction), (int64_t)1 << y->bits)
                   : IR_UNSTEADY;
    case IR_CONVERT:
        return br_ir_type_size(value->type) <= br_ir_type_size(x->type) || stays_in_range(loops, x)
                   ? br_ir_slope(loops, x, direction)
                   : IR_UNSTEADY;
    default: return IR_UNSTEADY;
    }
}

int br_ir_turned_axis(const ir_read *read) {
    int along_x = read->slopes[0][0];
    if (!(read->depends & 1) || along_x == IR_UNSTEADY || (along_x != 0 && abs(along_x) < FAR))
        return 0;
    for (int axis = 1; axis < IR_AXES; axis++)
        if (read->slopes[0][axis] == 1 || read->slopes[0][axis] == -1)
            return axis;
    return 0;
}

uint64_t br_ir_value_at(const ir_loops *loops, const ir_inst *value, const ir_point *point) {
    const ir_counter *counter = loops->counter_of[value->id];
    ir_type type = value->type;
    if (counter) {
        uint64_t trip = (uint64_t)point->at[IR_AXES + counter->depth];
        uint64_t moved = br_ir_eval(IR_MUL, type, br_ir_eval_convert(type, IR_I64, trip),
                                    br_ir_value_at(loops, counter->step, point), 0);
        return br_ir_eval(counter->op, type, br_ir_value_at(loops, counter->first, point), moved,
                          0);
    }
    uint64_t bits[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < value->arg_count; i++)
        bits[i] = br_ir_value_at(loops, value->args[i], point);
    switch (value->op) {
    case IR_CONST: return value->bits;
    case IR_PARAM: return point->constant(point->data, value->field);
    case IR_POSITION: return (uint64_t)point->at[value->slot];
    case IR_SELECT: return bits[0] ? bits[1] : bits[2];
    case IR_BITCAST: return bits[0];
    case IR_CONVERT: return br_ir_eval_convert(type, value->args[0]->type, bits[0]);
    default: return br_ir_eval(value->op, value->args[0]->type, bits[0], bits[1], bits[2]);
    }
}

static double number_at(const ir_loops *loops, const ir_inst *value, ir_type type,
                        const ir_point *point) {
    return ir_to_f64(br_ir_eval_convert(IR_F64, type, br_ir_value_at(loops, value, point)));
}

/* The trips that the tested counter can take while it is a whole number that its type holds. */
static int64_t exact_trips(const ir_loops *loops, const ir_counter *counter,
                           const ir_point *point) {
    ir_type type = counter->first->type;
    double first = number_at(loops, counter->first, type, point);
    double step = number_at(loops, counter->step, type == IR_U32 ? IR_I32 : type, point) *
                  (counter->op == IR_ADD ? 1 : -1);
    /* A float's first and last value are that small for the sake of the distance between them. */
    double most = ir_is_float(type)            ? LAST_EXACT / 2.0
                  : br_ir_type_size(type) == 4 ? INT32_MAX
                                               : 0x1p52;
    double least = type == IR_U32 || type == IR_U64 ? 0 : -most;
    if (first != floor(first) || step != floor(step) || step == 0 || first < least ||
        first > most || (first == 0 && signbit(first)))
        return 0;
    return (int64_t)fmin(((step > 0 ? most : least) - first) / step, IR_MOST_TRIPS);
}

static bool has_ended(const ir_loops *loops, const ir_loop *loop, ir_point *point, int64_t trip) {
    point->at[IR_AXES + loop->depth] = trip;
    return br_ir_value_at(loops, loop->exit->args[0], point);
}

/* The test changes at most once while the counter is exact, so a search finds where. */
int64_t br_ir_trips(const ir_loops *loops, const ir_loop *loop, const ir_point *point) {
    if (loop->fixed_trips >= 0)
        return loop->fixed_trips;
    ir_point moving = *point;
    int64_t most = br_min(loop->most_trips, exact_trips(loops, loop->counter, point));
    int64_t running = -1, ended = br_min(1, most);
    if (most == 0)
        return -1;
    if (has_ended(loops, loop, &moving, 0))
        return 0;
    for (; !has_ended(loops, loop, &moving, ended); ended = br_min(ended * 16, most)) {
        if (ended == most)
            return -1;
        running = ended;
    }
    while (ended - running > 1) {
        int64_t middle = (running + ended) / 2;
        *(has_ended(loops, loop, &moving, middle) ? &ended : &running) = middle;
    }
    return ended;
}

bool br_ir_span(const ir_loops *loops, const ir_read *read, int index, const ir_point *origin,
                const int64_t counts[IR_DIRECTIONS], ir_span *span) {
    const ir_inst *value = read->gather->args[index];
    if (!ir_is_integer(value->type) || loops->depends[value->id] & IR_ON_DEVICE)
        return false;
    ir_type type = br_ir_type_size(value->type) == 4 ? IR_I32 : IR_I64;
    uint64_t first = br_ir_value_at(loops, value, origin);
    *span = (ir_span){ir_to_int(type, first), ir_to_int(type, first), ir_to_int(type, first)};
    for (int direction = 0; direction < IR_DIRECTIONS; direction++) {
        int64_t slope = counts[direction] > 1 ? read->slopes[index][direction] : 0, reach;
        if (slope == IR_UNSTEADY)
            return false;
        if (slope == IR_STEADY) {
            ir_point next = *origin;
            next.at[direction]++;
            slope = ir_to_int(type, br_ir_value_at(loops, value, &next) - first);
        }
        int64_t *end = slope < 0 ? &span->least : &span->most;
        span->slopes[direction] = slope;
        if (__builtin_mul_overflow(slope, counts[direction] - 1, &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    return (ir_is_signed(value->type) || span->least >= 0) &&
           (type == IR_I64 || (span->least >= INT32_MIN && span->most <= INT32_MAX));
}
