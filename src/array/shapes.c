/* shapes.c: reshaping, broadcasting and permuting. */
#include "array/map.h"

br_status br_array_along(br_array **a, int *axis) {
    BR_TRY(br_array_check_stream(*a));
    br_axes axes = br_array_axes(*a);
    if (*axis != BR_ALL_AXES)
        return br_read_axis(&axes, axis);
    *axis = 0;
    axes = br_flat_axes(br_axes_count(&axes));
    return br_array_check(*a = br_array_relabel(*a, &axes));
}

static br_array *reshape(br_array *a, int rank, const int64_t *shape) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes from = br_array_axes(a), given = {rank}, to;
    int open = -1;
    for (int axis = 0; shape && axis < rank && rank <= BR_MAX_RANK; axis++)
        if ((given.extent[axis] = shape[axis]) == -1 && open < 0)
            open = axis;
    br_axes known = given;
    if (open >= 0)
        known.extent[open] = 1;
    BR_ARRAY_TRY(br_read_axes(rank, shape ? known.extent : NULL, &to));
    int64_t count = br_axes_count(&from), rest = br_axes_count(&to);
    if (open >= 0 && rest > 0)
        to.extent[open] = count / rest;
    if (br_axes_count(&to) != count || (open >= 0 && rest == 0))
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE, "the elements of %s do not make the shape %s",
                             br_axes_phrase(&from).text, br_axes_phrase(&given).text);
    return br_array_relabel(a, &to);
}

br_array *br_array_reshape(br_array *a, int rank, const int64_t *shape) {
    return BR_OPERATION(reshape(a, rank, shape));
}

static br_array *expand(br_array *a, int axis) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes from = br_array_axes(a), to = {from.rank + 1};
    if (to.rank > BR_MAX_RANK)
        return BR_ARRAY_FAIL(BR_ERROR_LIMIT, "the shape %s has all the %d axes that an array may",
                             br_axes_phrase(&from).text, BR_MAX_RANK);
    if (axis < -to.rank || axis >= to.rank)
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE, "a new axis of the shape %s is from %d to %d, not %d",
                             br_axes_phrase(&from).text, -to.rank, from.rank, axis);
    axis += axis < 0 ? to.rank : 0;
    for (int i = 0; i < to.rank; i++)
        to.extent[i] = i == axis ? 1 : from.extent[i - (i > axis)];
    return br_array_relabel(a, &to);
}

br_array *br_array_expand(br_array *a, int axis) {
    return BR_OPERATION(expand(a, axis));
}

static br_array *broadcast(br_array *a, int rank, const int64_t *shape) {
    br_axes axes;
    BR_ARRAY_TRY(br_array_check_stream(a));
    BR_ARRAY_TRY(br_read_axes(rank, shape, &axes));
    return br_array_spread(a->stream->context, a, a->type, &axes);
}

br_array *br_array_broadcast(br_array *a, int rank, const int64_t *shape) {
    return BR_OPERATION(broadcast(a, rank, shape));
}

/* A permutation of as few axes as there can be. */
typedef struct shuffle {
    br_axes from;
    int place[BR_MAX_RANK]; /* of each axis in the result, though with gaps */
} shuffle;

/* Axes of extent 1 are left out, and neighbours that stay neighbours are joined. */
static shuffle simplify(const br_axes *axes, const int *order) {
    int place[BR_MAX_RANK] = {0}, previous = -2;
    for (int i = 0, next = 0; i < axes->rank; i++)
        if (axes->extent[order[i]] != 1)
            place[order[i]] = next++;
    shuffle s = {0};
    for (int axis = 0; axis < axes->rank; axis++) {
        if (axes->extent[axis] == 1)
            continue;
        if (place[axis] != previous + 1) {
            s.place[s.from.rank] = place[axis];
            s.from.extent[s.from.rank++] = 1;
        }
        s.from.extent[s.from.rank - 1] *= axes->extent[axis];
        previous = place[axis];
    }
    return s;
}

static br_array *gather_shuffled(br_array *a, const shuffle *s) {
    int place[BR_MAX_RANK] = {0};
    br_axes to = {s->from.rank};
    for (int axis = 0; axis < to.rank; axis++) {
        for (int other = 0; other < to.rank; other++)
            place[axis] += s->place[other] < s->place[axis];
        to.extent[place[axis]] = s->from.extent[axis];
    }
    br_line element = {"a"};
    for (int axis = 0; axis < to.rank; axis++)
        br_line_add(&element, "[%s]", br_place_phrase(&to, place[axis]).text);
    return br_array_map(
        &(br_map){BR_TERMS({"a", br_array_relabel(a, &s->from), .use = BR_GATHERED}),
                  .expression = element.text, .type = a->type, .axes = &to});
}

static br_array *permute(br_array *a, int rank, const int *order) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes from = br_array_axes(a), to = {rank};
    if (rank != from.rank)
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE, "the shape %s has %d axes, not %d",
                             br_axes_phrase(&from).text, from.rank, rank);
    if (rank > 0 && !order)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the axes are NULL");
    int read[BR_MAX_RANK] = {0};
    for (int i = 0, seen = 0; i < rank; seen |= 1 << read[i++]) {
        read[i] = order[i];
        BR_ARRAY_TRY(br_read_axis(&from, &read[i]));
        if (seen >> read[i] & 1)
            return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "axis %d is given twice", read[i]);
        to.extent[i] = from.extent[read[i]];
    }
    shuffle s = simplify(&from, read);
    return br_array_relabel(s.from.rank > 1 ? gather_shuffled(a, &s) : a, &to);
}

br_array *br_array_permute(br_array *a, int rank, const int *axes) {
    return BR_OPERATION(permute(a, rank, axes));
}

br_array *br_array_transpose(br_array *a) {
    static const int backwards[BR_MAX_RANK] = {-1, -2, -3, -4};
    return BR_OPERATION(permute(a, br_array_rank(a), backwards));
}

br_array *br_array_turn(br_array *a, br_segments segments) {
    br_axes axes = {3, {segments.outer, segments.length, segments.inner}};
    return permute(br_array_relabel(a, &axes), 3, (int[]){0, 2, 1});
}
