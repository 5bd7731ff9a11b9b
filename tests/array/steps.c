/* steps.c: each kind of operation, with random arguments, on an array and on its twin. */
#include "pairs.h"

typedef br_array *axis_function(br_array *a, int axis);

static pair *cast_to(pair *a, type t) {
    pair *r = new_pair();
    *r = (pair){br_array_cast(a->array, type_names[t]), {t, a->twin.shape}};
    for (int64_t i = 0; i < count_of(a->twin.shape); i++)
        r->twin.at[i] = convert(a->twin.at[i], a->twin.type, t);
    return r;
}

static pair *cast(pair *a) {
    return cast_to(a, (type)roll(TYPES));
}

static pair *renew(pair *a) {
    return random_pair(a->twin.type, random_shape());
}

/* An array that broadcasts to the shape, or a weak scalar that fits any type. */
static pair *operand(shape s) {
    if (roll(4) > 0)
        return fitting_pair(s);
    pair *r = new_pair();
    int64_t n = roll(8);
    *r = roll(2) ? (pair){br_array_int(n), {LONG, {0}, true, {n}}}
                 : (pair){br_array_real(0.3 * (double)n), {DOUBLE, {0}, true, {0.3 * (double)n}}};
    return r;
}

static pair *binary_step(pair *a) {
    static br_array *(*const functions[BINARIES])(br_array *, br_array *) = {
        br_array_add, br_array_sub,     br_array_mul,     br_array_div, br_array_floor_div,
        br_array_mod, br_array_minimum, br_array_maximum, br_array_eq,  br_array_ne,
        br_array_lt,  br_array_le,      br_array_gt,      br_array_ge,  br_array_and,
        br_array_or,  br_array_xor};
    binary op = (binary)roll(roll(2) ? BINARIES : EQ);
    pair *b = operand(a->twin.shape), *r = new_pair(), *both[] = {a, b};
    type t = promoted(&a->twin, &b->twin);
    if ((op == SUB && t == BOOL) || ((op == FLOOR_DIV || op == MOD) && t >= FLOAT))
        return NULL;
    int64_t first = roll(2);
    r->array = functions[op](both[first]->array, both[!first]->array);
    plain_binary(&r->twin, op, &both[first]->twin, &both[!first]->twin);
    return r;
}

static pair *unary_step(pair *a) {
    static br_array *(*const functions[UNARIES])(br_array *) = {
        br_array_neg,   br_array_abs,   br_array_sign, br_array_floor, br_array_ceil,
        br_array_trunc, br_array_round, br_array_not,  br_array_isnan, br_array_isinf};
    unary op = (unary)roll(UNARIES);
    if (a->twin.type == BOOL && (op == NEG || op == SIGN))
        return NULL;
    pair *r = new_pair();
    r->array = functions[op](a->array);
    plain_unary(&r->twin, op, &a->twin);
    return r;
}

static pair *choose(pair *a) {
    shape s = a->twin.shape;
    pair *condition = fitting_pair(s), *b = operand(s), *r = new_pair();
    type t = promoted(&a->twin, &b->twin);
    *r = (pair){br_array_select(condition->array, a->array, b->array), {t, s}};
    for (int64_t i = 0; i < count_of(s); i++) {
        const plain *chosen = spread(&condition->twin, s, i) != 0 ? &a->twin : &b->twin;
        r->twin.at[i] = convert(spread(chosen, s, i), chosen->type, t);
    }
    return r;
}

/* Along an axis */

/* The twin is flat for BR_ALL_AXES. */
typedef struct line {
    br_array *array;
    const plain *twin;
    int given, axis;
} line;

static line random_line(pair *a) {
    int rank = a->twin.shape.rank;
    if (rank > 0 && roll(4) > 0) {
        int axis = (int)roll(rank);
        return (line){a->array, &a->twin, roll(2) ? axis : axis - rank, axis};
    }
    plain *flat = &new_pair()->twin;
    *flat = a->twin;
    flat->shape = (shape){1, {count_of(a->twin.shape)}};
    return (line){a->array, flat, BR_ALL_AXES, 0};
}

/* Floating sums and products are made exact, so that their order does not matter. */
static pair *foldable(pair *a, binary op) {
    if (op > MUL || a->twin.type < FLOAT)
        return a;
    return cast_to(cast_to(a, op == ADD ? CHAR : BOOL), a->twin.type);
}

static const binary folds[] = {ADD, MUL, MINIMUM, MAXIMUM, OR, AND};

static pair *reduce(pair *a) {
    static axis_function *const functions[] = {br_array_sum,    br_array_prod,  br_array_min,
                                               br_array_max,    br_array_any,   br_array_all,
                                               br_array_argmin, br_array_argmax};
    int64_t which = roll(BR_COUNTOF(functions));
    bool finds = which >= (int64_t)BR_COUNTOF(folds);
    binary op = folds[finds ? which - 4 : which];
    line l = random_line(foldable(a, op));
    if (l.twin->shape.extent[l.axis] == 0 && (op == MINIMUM || op == MAXIMUM))
        return NULL;
    pair *r = new_pair();
    r->array = functions[which](l.array, l.given);
    (finds ? plain_find : plain_reduce)(&r->twin, op, l.twin, l.axis);
    return r;
}

static pair *scan(pair *a) {
    static axis_function *const functions[] = {br_array_cumsum, br_array_cumprod, br_array_cummin,
                                               br_array_cummax};
    int64_t which = roll(BR_COUNTOF(functions));
    line l = random_line(foldable(a, folds[which]));
    pair *r = new_pair();
    r->array = functions[which](l.array, l.given);
    plain_scan(&r->twin, folds[which], l.twin, l.axis);
    return r;
}

/* Parts */

/* Turns the indices that `r` has for a twin into the elements of `a`. */
static pair *picked(pair *r, const pair *a, br_array *array) {
    r->array = array;
    r->twin.type = a->twin.type;
    for (int64_t i = 0; i < count_of(r->twin.shape); i++)
        r->twin.at[i] = a->twin.at[(int64_t)r->twin.at[i]];
    return r;
}

static pair *replaced(const pair *a, const plain *part, const plain *values, br_array *array) {
    pair *r = new_pair();
    *r = (pair){array, a->twin};
    for (int64_t i = 0; i < count_of(part->shape); i++)
        if (part->at[i] >= 0)
            r->twin.at[(int64_t)part->at[i]] =
                convert(spread(values, part->shape, i), values->type, a->twin.type);
    return r;
}

static pair *sort(pair *a) {
    line l = random_line(a);
    br_sort_order order = roll(2) ? BR_ASCENDING : BR_DESCENDING;
    pair *places = new_pair(), *r = new_pair();
    plain_argsort(&places->twin, l.twin, l.axis, order);
    plain_take_along(&r->twin, l.twin->shape, &places->twin, l.axis);
    if (roll(2))
        return picked(r, a, br_array_sort(l.array, l.given, order));
    places->array = br_array_argsort(l.array, l.given, order);
    return roll(2) ? places : picked(r, a, br_array_take_along(l.array, places->array, l.given));
}

static br_slice random_slice(int64_t extent) {
    static const int64_t strides[] = {0, 1, 1, -1, 2, -3};
    int64_t stride = strides[roll(BR_COUNTOF(strides))], some = roll(extent / 2 + 1);
    if (roll(8) == 0) {
        int64_t begin = roll(2 * extent + 5) - extent - 2;
        return (br_slice){begin, roll(2 * extent + 5) - extent - 2, stride};
    }
    return (br_slice){stride < 0 ? -1 - some : some, roll(2) || stride < 0 ? BR_END : -1, stride};
}

static pair *slice(pair *a) {
    shape s = a->twin.shape;
    br_slice slices[BR_MAX_RANK];
    int count = roll(2) ? s.rank : (int)roll(s.rank + 1);
    for (int axis = 0; axis < s.rank; axis++)
        slices[axis] =
            axis < count && roll(3) ? random_slice(s.extent[axis]) : (br_slice){0, BR_END};
    pair *part = new_pair();
    plain_slice(&part->twin, s, slices);
    if (roll(2))
        return picked(part, a, br_array_slice(a->array, count, slices));
    pair *values = operand(part->twin.shape);
    return replaced(a, &part->twin, &values->twin,
                    br_array_with_slice(a->array, count, slices, values->array));
}

static pair *take(pair *a) {
    line l = random_line(a);
    shape s = l.twin->shape, given = {(int)roll(3), {0, 3}}, joined = s;
    given.extent[0] = roll(7);
    pair *indices = roll(3) ? random_pair((type)(CHAR + roll(FLOAT - CHAR)), given) : any_pair();
    joined.extent[l.axis] = count_of(indices->twin.shape);
    if (indices->twin.type == BOOL || indices->twin.type >= FLOAT ||
        s.rank - 1 + indices->twin.shape.rank > BR_MAX_RANK || count_of(joined) > MOST_ELEMENTS)
        return NULL;
    bool reads = roll(2) && s.extent[l.axis] > 0;
    pair *part = new_pair();
    plain_take(&part->twin, s, &indices->twin, l.axis, reads);
    if (reads)
        return picked(part, a, br_array_take(l.array, indices->array, l.given));
    pair *values = operand(part->twin.shape);
    return replaced(a, &part->twin, &values->twin,
                    br_array_with_indices(l.array, indices->array, l.given, values->array));
}

static pair *mask(pair *a) {
    int64_t kind = roll(3);
    pair *chooser = kind == 0 ? a : fitting_pair(a->twin.shape), *part = new_pair();
    plain_nonzero(&part->twin, a->twin.shape, &chooser->twin);
    if (kind == 0) {
        part->array = br_array_nonzero(a->array);
        return part;
    }
    if (kind == 1)
        return picked(part, a, br_array_mask(a->array, chooser->array));
    pair *values = operand(part->twin.shape);
    return replaced(a, &part->twin, &values->twin,
                    br_array_with_mask(a->array, chooser->array, values->array));
}

/* Shapes */

static pair *permute(pair *a) {
    int axes[BR_MAX_RANK] = {0}, rank = a->twin.shape.rank;
    for (int axis = 0; axis < rank; axis++) {
        int64_t other = roll(axis + 1);
        axes[axis] = axes[other];
        axes[other] = axis;
    }
    pair *part = new_pair();
    plain_permute(&part->twin, a->twin.shape, axes);
    return picked(part, a, br_array_permute(a->array, rank, axes));
}

static pair *reshape(pair *a) {
    int64_t left = count_of(a->twin.shape);
    shape s = any_pair()->twin.shape;
    if (count_of(s) != left || roll(3) == 0) {
        s.rank = 1 + (int)roll(BR_MAX_RANK);
        for (int axis = 0; axis < s.rank; left /= s.extent[axis++]) {
            s.extent[axis] = 1 + roll(20);
            while (left % s.extent[axis] != 0)
                s.extent[axis]--;
        }
        s.extent[roll(s.rank)] *= left;
    }
    pair *r = new_pair();
    *r = (pair){br_array_reshape(a->array, s.rank, s.extent), a->twin};
    r->twin.shape = s;
    return r;
}

static pair *concat(pair *a) {
    shape s = a->twin.shape, other = s;
    if (s.rank == 0)
        return NULL;
    int axis = (int)roll(s.rank);
    other.extent[axis] = roll(2) ? s.extent[axis] : roll(4);
    int64_t seam = s.extent[axis];
    s.extent[axis] += other.extent[axis];
    if (count_of(s) > MOST_ELEMENTS)
        return NULL;
    pair *b = random_pair((type)roll(TYPES), other), *r = new_pair();
    type t = promoted(&a->twin, &b->twin);
    *r = (pair){br_array_concat(OPERANDS(a->array, b->array), axis), {t, s}};
    for (int64_t i = 0; i < count_of(s); i++) {
        place p = place_of(s, i);
        const plain *part = p.on[axis] < seam ? &a->twin : &b->twin;
        p.on[axis] -= p.on[axis] < seam ? 0 : seam;
        r->twin.at[i] = convert(part->at[index_of(part->shape, p)], part->type, t);
    }
    return r;
}

#define STEP(name)                                                                                 \
    { #name, name }

const step steps[] = {STEP(binary_step), STEP(binary_step), STEP(binary_step), STEP(unary_step),
                      STEP(cast),        STEP(choose),      STEP(reduce),      STEP(scan),
                      STEP(sort),        STEP(slice),       STEP(take),        STEP(mask),
                      STEP(permute),     STEP(reshape),     STEP(concat),      STEP(renew)};
const int step_count = BR_COUNTOF(steps);
