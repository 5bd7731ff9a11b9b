/* slices.c: reading and replacing evenly spaced parts, and joining arrays. */
#include "array/map.h"

/* The part of an array that slices name, and how a kernel reaches its elements. */
typedef struct window {
    br_axes whole, axes;
    br_line element;
    br_term terms[2 + 2 * BR_MAX_RANK];
    int count;
} window;

static int64_t bound(int64_t at, int64_t extent, bool goes_back) {
    if (at < 0)
        at += extent;
    return br_max(br_min(at, extent - goes_back), -(int64_t)goes_back);
}

/* Gives the slice a begin within the axis and a step that cannot overflow. Returns its length. */
static int64_t resolve(br_slice *slice, int64_t extent) {
    int64_t step = slice->step ? br_max(br_min(slice->step, extent + 1), -extent - 1) : 1;
    bool goes_back = step < 0;
    int64_t begin = bound(slice->begin, extent, goes_back);
    int64_t end = slice->end == BR_END && goes_back ? -1 : bound(slice->end, extent, goes_back);
    int64_t distance = br_max(goes_back ? begin - end : end - begin, 0);
    int64_t length = br_ceil_div(distance, goes_back ? -step : step);
    *slice = (br_slice){begin, end, length > 1 ? step : 1};
    return length;
}

/* Steps of 1 and -1 are in the text, so that they read whole vectors. */
static void add_subscript(window *w, int axis, br_slice slice) {
    static const char *const begins[] = {"begin0", "begin1", "begin2", "begin3"};
    static const char *const steps[] = {"step0", "step1", "step2", "step3"};
    int64_t extent = w->whole.extent[axis];
    br_phrase position = br_place_phrase(&w->axes, axis);
    if (slice.step == 1 && w->axes.extent[axis] == extent) {
        br_line_add(&w->element, "[%s]", position.text);
        return;
    }
    w->terms[w->count++] = (br_term){begins[axis], br_array_index(slice.begin, extent)};
    if (slice.step == 1 || slice.step == -1) {
        br_line_add(&w->element, "[%s %c %s]", begins[axis], slice.step > 0 ? '+' : '-',
                    position.text);
        return;
    }
    w->terms[w->count++] = (br_term){steps[axis], br_array_index(slice.step, extent)};
    br_line_add(&w->element, "[%s + %s * %s]", begins[axis], steps[axis], position.text);
}

/* The first term is the array. Axes of extent 1 at its end would leave a kernel rows of one. */
static br_status open_window(br_array *a, int count, const br_slice *slices, window *w,
                             br_axes *part) {
    BR_TRY(br_array_check_stream(a));
    *w = (window){.whole = br_array_axes(a), .element = {"a"}, .count = 1};
    if (count < 0 || count > w->whole.rank)
        return BR_FAIL(BR_ERROR_SHAPE, "there are %d slices for the shape %s", count,
                       br_axes_phrase(&w->whole).text);
    if (count > 0 && !slices)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the slices are NULL");
    br_slice resolved[BR_MAX_RANK] = {0};
    *part = w->whole;
    for (int axis = 0; axis < part->rank; axis++) {
        resolved[axis] = axis < count ? slices[axis] : (br_slice){0, BR_END};
        part->extent[axis] = resolve(&resolved[axis], w->whole.extent[axis]);
    }
    while (w->whole.rank > 0 && w->whole.extent[w->whole.rank - 1] == 1 && br_axes_count(part) > 0)
        w->whole.rank--;
    w->axes = *part;
    w->axes.rank = w->whole.rank;
    for (int axis = 0; axis < w->axes.rank; axis++)
        add_subscript(w, axis, resolved[axis]);
    w->terms[0] = (br_term){"a", br_array_relabel(a, &w->whole)};
    return BR_OK;
}

static br_array *read_slice(br_array *a, int count, const br_slice *slices) {
    window w;
    br_axes part;
    BR_ARRAY_TRY(open_window(a, count, slices, &w, &part));
    if (w.count == 1)
        return br_array_copy(a);
    w.terms[0].use = BR_GATHERED;
    br_map map = {w.terms, w.count, .expression = w.element.text, .type = a->type, .axes = &w.axes};
    return br_array_relabel(br_array_map(&map), &part);
}

static br_array *write_slice(br_array *a, int count, const br_slice *slices, br_array *values) {
    window w;
    br_axes part;
    BR_ARRAY_TRY(open_window(a, count, slices, &w, &part));
    values = br_array_spread(a->stream->context, values, a->type, &part);
    if (w.count == 1)
        return values;
    w.terms[0].use = BR_SCATTERED;
    w.terms[w.count++] = (br_term){"value", br_array_relabel(values, &w.axes)};
    br_line_add(&w.element, " = value;");
    br_map map = {w.terms, w.count, .statements = w.element.text, .axes = &w.axes};
    return br_array_relabel(br_array_map(&map), (br_axes[]){br_array_axes(a)});
}

br_array *br_array_slice(br_array *a, int count, const br_slice *slices) {
    return BR_OPERATION(read_slice(a, count, slices));
}

br_array *br_array_with_slice(br_array *a, int count, const br_slice *slices, br_array *values) {
    return BR_OPERATION(write_slice(a, count, slices, values));
}

static br_status joined_axes(br_array *const *parts, size_t count, int *axis, br_axes *joined) {
    if (!parts || count == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "there are no parts");
    for (size_t i = 0; i < count; i++)
        BR_TRY(br_array_check_stream(parts[i]));
    br_axes first = br_array_axes(parts[0]);
    BR_TRY(br_read_axis(&first, axis));
    *joined = first;
    for (size_t i = 1; i < count; i++) {
        br_axes own = br_array_axes(parts[i]), expected = first;
        expected.extent[*axis] = own.extent[*axis];
        if (!br_axes_equal(&own, &expected))
            return BR_FAIL(BR_ERROR_SHAPE, "the shapes %s and %s do not join along axis %d",
                           br_axes_phrase(&first).text, br_axes_phrase(&own).text, *axis);
        joined->extent[*axis] += own.extent[*axis];
        BR_TRY(br_read_axes(joined->rank, joined->extent, joined));
    }
    return BR_OK;
}

/* Each part is written in place, since the array before it is released at once. */
static br_array *concat(br_array *const *parts, size_t count, int axis) {
    br_axes axes;
    BR_ARRAY_TRY(joined_axes(parts, count, &axis, &axes));
    br_array *joined =
        br_array_create(parts[0]->stream->context, br_joint_type(parts, count), &axes);
    br_slice slices[BR_MAX_RANK] = {{0, BR_END}, {0, BR_END}, {0, BR_END}, {0, BR_END}};
    slices[axis].end = 0;
    for (size_t i = 0; i < count; i++) {
        slices[axis].begin = slices[axis].end;
        slices[axis].end += br_array_extent(parts[i], axis);
        br_array *before = joined;
        joined = br_array_with_slice(before, axes.rank, slices, parts[i]);
        br_array_release(before);
    }
    return joined;
}

br_array *br_array_concat(br_array *const *parts, size_t count, int axis) {
    return BR_OPERATION(concat(parts, count, axis));
}
