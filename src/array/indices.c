/* indices.c: the parts of an array that indices or masks name. */
#include "array/map.h"

static br_status check_indices(const br_array *indices) {
    BR_TRY(br_array_check(indices));
    if (!br_is_whole_type(indices->type))
        return BR_FAIL(BR_ERROR_TYPE, "indices must be integers, not '%s'%s",
                       br_element_name(indices->type),
                       indices->type == IR_BOOL ? "; br_array_mask takes a mask" : "");
    return BR_OK;
}

/* `axes` are the result's. Unless `a` has rank 1, its other axes are the result's too. */
static br_array *fetch(br_array *a, br_array *indices, int axis, const br_axes *axes) {
    BR_ARRAY_TRY(br_array_check(a));
    br_axes from = br_array_axes(a);
    int64_t length = from.extent[axis];
    if (length == 0 && br_axes_count(axes) > 0)
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE, "there is no element to take along an empty axis");
    br_line element = {"a"};
    for (int other = 0; other < from.rank; other++)
        br_line_add(&element, "[%s]",
                    other == axis ? "i < 0 ? i + length : i" : br_place_phrase(axes, other).text);
    return br_array_map(&(br_map){BR_TERMS({"a", a, .use = BR_GATHERED}, {"i", indices},
                                           {"length", br_array_index(length, length)}),
                                  .expression = element.text, .type = a->type, .axes = axes});
}

/* An array and its indices, with the axes on each side of the indexed one joined. */
typedef struct selection {
    br_axes part; /* as the user sees it */
    br_segments segments;
    br_axes whole, joined;
    int axis; /* of those two */
    br_array *indices;
} selection;

static br_status find_part(const br_axes *from, int axis, const br_axes *indices, br_axes *part) {
    br_axes axes = {0};
    if (from->rank - 1 + indices->rank > BR_MAX_RANK)
        return BR_FAIL(BR_ERROR_LIMIT, "indices of shape %s into %s give more than %d axes",
                       br_axes_phrase(indices).text, br_axes_phrase(from).text, BR_MAX_RANK);
    for (int i = 0; i < from->rank; i++)
        for (int j = 0; j < (i == axis ? indices->rank : 1); j++)
            axes.extent[axes.rank++] = i == axis ? indices->extent[j] : from->extent[i];
    return br_read_axes(axes.rank, axes.extent, part);
}

static br_status select_along(br_array **a, br_array *indices, int axis, selection *s) {
    BR_TRY(br_array_along(a, &axis));
    BR_TRY(check_indices(indices));
    br_axes from = br_array_axes(*a), given = br_array_axes(indices);
    *s = (selection){.segments = br_axes_segments(&from, axis), .indices = indices};
    BR_TRY(find_part(&from, axis, &given, &s->part));
    if (s->segments.outer != 1)
        s->whole.extent[s->whole.rank++] = s->segments.outer;
    s->whole.extent[s->axis = s->whole.rank++] = s->segments.length;
    if (s->segments.inner != 1)
        s->whole.extent[s->whole.rank++] = s->segments.inner;
    s->joined = s->whole;
    s->joined.extent[s->axis] = br_axes_count(&given);
    br_axes column = {s->whole.rank - s->axis, {br_axes_count(&given), 1}};
    if (indices->stream)
        s->indices = br_array_relabel(indices, &column);
    return BR_OK;
}

static br_array *take(br_array *a, br_array *indices, int axis) {
    selection s;
    BR_ARRAY_TRY(select_along(&a, indices, axis, &s));
    return br_array_relabel(fetch(br_array_relabel(a, &s.whole), s.indices, s.axis, &s.joined),
                            &s.part);
}

br_array *br_array_take(br_array *a, br_array *indices, int axis) {
    return BR_OPERATION(take(a, indices, axis));
}

static br_array *take_along(br_array *a, br_array *indices, int axis) {
    BR_ARRAY_TRY(br_array_along(&a, &axis));
    BR_ARRAY_TRY(check_indices(indices));
    br_axes from = br_array_axes(a), given = br_array_axes(indices), axes = from;
    axes.extent[axis] = 1;
    if (given.rank != from.rank || br_axes_broadcast(&axes, &given) != BR_OK)
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE,
                             "indices of shape %s do not fit %s on the axes other than %d",
                             br_axes_phrase(&given).text, br_axes_phrase(&from).text, axis);
    return fetch(a, indices, axis, &axes);
}

br_array *br_array_take_along(br_array *a, br_array *indices, int axis) {
    return BR_OPERATION(take_along(a, indices, axis));
}

/* The row-major index of each element of the part, or -1 if that is outside. */
static br_array *flat_indices(const selection *s, br_context *context) {
    int64_t count = br_axes_count(&s->whole);
    br_line flat = {"at < 0 || at >= length ? (T)-1 : ((T)at"};
    if (s->axis > 0)
        br_line_add(&flat, " + %s * length", br_place_phrase(&s->joined, 0).text);
    br_line_add(&flat, ")");
    if (s->axis + 1 < s->whole.rank)
        br_line_add(&flat, " * inner + %s", br_place_phrase(&s->joined, s->axis + 1).text);
    ir_type type = br_index_type(count);
    return br_array_map(
        &(br_map){BR_TERMS({"i", s->indices}, {"length", br_array_index(s->segments.length, count)},
                           {"inner", br_array_index(s->segments.inner, count)}),
                  .common = type, .statements = "long at = i < 0 ? (long)i + length : (long)i;",
                  .expression = flat.text, .type = type, .context = context, .axes = &s->joined});
}

static br_array *put(br_array *a, br_array *indices, int axis, br_array *values) {
    selection s;
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a);
    br_context *context = a->stream->context;
    BR_ARRAY_TRY(select_along(&a, indices, axis, &s));
    values = br_array_spread(context, values, a->type, &s.part);
    br_array *flat = flat_indices(&s, context);
    BR_ARRAY_TRY(br_array_check(flat));
    values = br_array_arrange(values, (br_axes[]){br_array_stream_axes(flat, &(bool){false})});
    br_array *target = br_array_arrange(a, (br_axes[]){br_flat_axes(br_axes_count(&axes))});
    BR_ARRAY_TRY(br_array_check(values));
    BR_ARRAY_TRY(br_array_check(target));
    BR_ARRAY_TRY(br_stream_scatter(target->stream, flat->stream, values->stream,
                                   &(br_op_desc){.builtin = BR_OP_ASSIGN}));
    target->axes = axes;
    return target;
}

br_array *br_array_with_indices(br_array *a, br_array *indices, int axis, br_array *values) {
    return BR_OPERATION(put(a, indices, axis, values));
}

/* Masks */

static br_array *nonzero(br_array *a) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    a = br_array_relabel(a, (br_axes[]){br_array_stream_axes(a, &(bool){false})});
    return br_array_map(&(br_map){BR_TERMS({"a", a}), .expression = "instance_index()",
                                  .filter = "a != 0", .type = IR_I64});
}

br_array *br_array_nonzero(br_array *a) {
    return BR_OPERATION(nonzero(a));
}

static br_array *keep_masked(br_array *a, br_array *mask) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a);
    return br_array_map(&(br_map){BR_TERMS({"a", a}, {"mask", mask, IR_BOOL}), .expression = "a",
                                  .filter = "mask", .type = a->type, .axes = &axes});
}

br_array *br_array_mask(br_array *a, br_array *mask) {
    return BR_OPERATION(keep_masked(a, mask));
}

static br_array *replace_masked(br_array *a, br_array *mask, br_array *values) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a);
    if (br_array_count(values) != 1) {
        mask = br_array_spread(a->stream->context, mask, IR_BOOL, &axes);
        return put(a, nonzero(mask), BR_ALL_AXES, values);
    }
    return br_array_map(
        &(br_map){BR_TERMS({"a", a}, {"mask", mask, IR_BOOL}, {"value", values, a->type}),
                  .expression = "mask ? value : a", .type = a->type, .axes = &axes});
}

br_array *br_array_with_mask(br_array *a, br_array *mask, br_array *values) {
    return BR_OPERATION(replace_masked(a, mask, values));
}
