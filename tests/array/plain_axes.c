/* plain_axes.c: what NumPy does along axes, one element at a time. */
#include "plain.h"

#include <math.h>

int64_t count_of(shape s) {
    int64_t count = 1;
    for (int axis = 0; axis < s.rank; axis++)
        count *= s.extent[axis];
    return count;
}

place place_of(shape s, int64_t index) {
    place p = {0};
    for (int axis = s.rank - 1; axis >= 0; axis--) {
        p.on[axis] = index % s.extent[axis];
        index /= s.extent[axis];
    }
    return p;
}

int64_t index_of(shape s, place p) {
    int64_t index = 0;
    for (int axis = 0; axis < s.rank; axis++)
        index = index * s.extent[axis] + p.on[axis];
    return index;
}

shape broadcast(shape a, shape b) {
    if (a.rank < b.rank)
        return broadcast(b, a);
    for (int axis = 0; axis < b.rank; axis++)
        if (b.extent[axis] != 1)
            a.extent[axis + a.rank - b.rank] = b.extent[axis];
    return a;
}

long double spread(const plain *a, shape s, int64_t index) {
    place p = place_of(s, index), own = {0};
    for (int axis = 0; axis < a->shape.rank; axis++)
        own.on[axis] = a->shape.extent[axis] == 1 ? 0 : p.on[axis + s.rank - a->shape.rank];
    return a->at[index_of(a->shape, own)];
}

/* Lines */

static long double along(const plain *a, place p, int axis, int64_t at) {
    p.on[axis] = at;
    return a->at[index_of(a->shape, p)];
}

static type fold_type(binary op, type t) {
    if (op == AND || op == OR)
        return BOOL;
    return op > MUL || t >= FLOAT ? t : t == BOOL || t % 2 ? LONG : ULONG;
}

static long double fold(binary op, const plain *a, place p, int axis, int64_t length) {
    type t = fold_type(op, a->type);
    long double total = length ? convert(along(a, p, axis, 0), a->type, t) : op == MUL || op == AND;
    for (int64_t at = 1; at < length; at++)
        total = combine(op, t, total, along(a, p, axis, at));
    return total;
}

static shape with_extent(shape s, int axis, int64_t extent) {
    s.extent[axis] = extent;
    return s;
}

static shape without(shape s, int axis) {
    for (s.rank--; axis < s.rank; axis++)
        s.extent[axis] = s.extent[axis + 1];
    return s;
}

void plain_reduce(plain *result, binary op, const plain *a, int axis) {
    *result = (plain){fold_type(op, a->type), without(a->shape, axis)};
    for (int64_t i = 0; i < count_of(result->shape); i++)
        result->at[i] =
            fold(op, a, place_of(with_extent(a->shape, axis, 1), i), axis, a->shape.extent[axis]);
}

void plain_scan(plain *result, binary op, const plain *a, int axis) {
    *result = (plain){fold_type(op, a->type), a->shape};
    for (int64_t i = 0; i < count_of(a->shape); i++) {
        place p = place_of(a->shape, i);
        result->at[i] = p.on[axis] == 0 ? a->at[i]
                                        : combine(op, result->type,
                                                  along(result, p, axis, p.on[axis] - 1), a->at[i]);
    }
}

void plain_find(plain *result, binary op, const plain *a, int axis) {
    *result = (plain){LONG, without(a->shape, axis)};
    for (int64_t i = 0; i < count_of(result->shape); i++) {
        place p = place_of(with_extent(a->shape, axis, 1), i);
        int64_t best = 0;
        for (int64_t at = 1; at < a->shape.extent[axis]; at++) {
            long double x = along(a, p, axis, at), y = along(a, p, axis, best);
            if ((isnan(y) && !isnan(x)) || (op == MINIMUM ? x < y : x > y))
                best = at;
        }
        result->at[i] = best;
    }
}

static bool is_below(long double x, long double y) {
    return x < y || (isnan(y) && !isnan(x));
}

/* An element's place is the number of those that go before it. */
void plain_argsort(plain *result, const plain *a, int axis, br_sort_order order) {
    *result = (plain){LONG, a->shape};
    for (int64_t i = 0; i < count_of(a->shape); i++) {
        place p = place_of(a->shape, i);
        int64_t own = p.on[axis], before = 0;
        for (int64_t at = 0; at < a->shape.extent[axis]; at++) {
            long double x = along(a, p, axis, at), y = a->at[i];
            bool is_tie = !is_below(x, y) && !is_below(y, x);
            before += is_tie ? at < own : is_below(x, y) == (order == BR_ASCENDING);
        }
        p.on[axis] = before;
        result->at[index_of(a->shape, p)] = own;
    }
}

/* Parts */

/* Walks the whole axis, so it needs no clamping but of the start. */
static int64_t list_slice(br_slice s, int64_t extent, int64_t *chosen) {
    int64_t step = s.step ? s.step : 1, count = 0;
    int64_t begin = s.begin < 0 ? s.begin + extent : s.begin;
    int64_t end = s.end == BR_END && step < 0 ? -1 : s.end < 0 ? s.end + extent : s.end;
    if (step > 0 ? begin < 0 : begin >= extent)
        begin = step > 0 ? 0 : extent - 1;
    for (int64_t at = begin; at >= 0 && at < extent && (step > 0 ? at < end : at > end); at += step)
        chosen[count++] = at;
    return count;
}

void plain_slice(plain *part, shape s, const br_slice *slices) {
    static int64_t chosen[BR_MAX_RANK][MOST_ELEMENTS];
    *part = (plain){LONG, s};
    for (int axis = 0; axis < s.rank; axis++)
        part->shape.extent[axis] = list_slice(slices[axis], s.extent[axis], chosen[axis]);
    for (int64_t i = 0; i < count_of(part->shape); i++) {
        place p = place_of(part->shape, i);
        for (int axis = 0; axis < s.rank; axis++)
            p.on[axis] = chosen[axis][p.on[axis]];
        part->at[i] = index_of(s, p);
    }
}

void plain_permute(plain *part, shape s, const int *axes) {
    *part = (plain){LONG, s};
    for (int axis = 0; axis < s.rank; axis++)
        part->shape.extent[axis] = s.extent[axes[axis]];
    for (int64_t i = 0; i < count_of(s); i++) {
        place p = place_of(part->shape, i), from = {0};
        for (int axis = 0; axis < s.rank; axis++)
            from.on[axes[axis]] = p.on[axis];
        part->at[i] = index_of(s, from);
    }
}

static int64_t reach(shape s, place p, int axis, long double index, bool clamps) {
    long double at = index < 0 ? index + s.extent[axis] : index;
    p.on[axis] = (int64_t)fmaxl(fminl(at, s.extent[axis] - 1), 0);
    return clamps || (at >= 0 && at < s.extent[axis]) ? index_of(s, p) : -1;
}

void plain_take(plain *part, shape s, const plain *indices, int axis, bool clamps) {
    shape joined = with_extent(s, axis, count_of(indices->shape));
    *part = (plain){LONG};
    for (int i = 0; i < s.rank; i++)
        for (int j = 0; j < (i == axis ? indices->shape.rank : 1); j++)
            part->shape.extent[part->shape.rank++] =
                i == axis ? indices->shape.extent[j] : s.extent[i];
    for (int64_t i = 0; i < count_of(joined); i++) {
        place p = place_of(joined, i);
        part->at[i] = reach(s, p, axis, indices->at[p.on[axis]], clamps);
    }
}

void plain_take_along(plain *part, shape s, const plain *indices, int axis) {
    *part = (plain){LONG, indices->shape};
    for (int64_t i = 0; i < count_of(part->shape); i++)
        part->at[i] = reach(s, place_of(part->shape, i), axis, indices->at[i], true);
}

void plain_nonzero(plain *part, shape s, const plain *mask) {
    *part = (plain){LONG, {1}};
    for (int64_t i = 0; i < count_of(s); i++)
        if (spread(mask, s, i) != 0)
            part->at[part->shape.extent[0]++] = i;
}
