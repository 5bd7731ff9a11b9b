/* sort.c: sorting along an axis. All elements are sorted at once, then stably by their line. */
#include "array/map.h"

static br_array *reversed_rows(br_array *rows) {
    return br_array_slice(rows, 2, (br_slice[]){{0, BR_END}, {-1, BR_END, -1}});
}

/* Both are arrays of the operation's own, and are changed. `values` may be NULL. */
static br_status sort_by(br_array *keys, br_array *values) {
    BR_TRY(br_array_check(keys));
    return br_stream_sort(keys->stream, &(br_sort_desc){.values = values ? values->stream : NULL});
}

/* A radix sort takes a pass for each byte of its keys. */
static ir_type row_type(int64_t rows) {
    return rows <= 1 << 8 ? IR_U8 : rows <= 1 << 16 ? IR_U16 : br_index_type(rows);
}

/* The row-major indices of the elements, row by row, in ascending order of the elements. */
static br_array *order_of(br_array *rows) {
    BR_ARRAY_TRY(br_array_check(rows));
    br_axes axes = br_array_axes(rows);
    int64_t count = br_axes_count(&axes);
    br_array *order =
        br_array_range(rows->stream->context, br_element_name(br_index_type(count)), 0, count, 1);
    BR_ARRAY_TRY(br_array_check(order));
    br_array *keys = br_array_copy(rows);
    BR_ARRAY_TRY(sort_by(keys, order));
    br_array_release(keys);
    if (axes.extent[0] > 1) {
        keys = br_array_map(
            &(br_map){BR_TERMS({"i", order}, {"length", br_array_index(axes.extent[1], count)}),
                      .expression = "i / length", .type = row_type(axes.extent[0])});
        BR_ARRAY_TRY(sort_by(keys, order));
    }
    order->axes = axes;
    return order;
}

static br_array *sorted_rows(br_array *rows) {
    if (br_array_extent(rows, 0) != 1)
        return br_array_take(rows, order_of(rows), BR_ALL_AXES);
    br_array *sorted = br_array_copy(rows);
    BR_ARRAY_TRY(sort_by(sorted, NULL));
    return sorted;
}

static br_array *places_in_rows(br_array *rows, bool is_reversed) {
    br_array *length = br_array_index(br_array_extent(rows, 1), br_array_count(rows));
    return br_array_map(&(br_map){
        BR_TERMS({"i", order_of(rows)}, {"length", length}),
        .expression = is_reversed ? "length - 1 - i % length" : "i % length", .type = IR_I64});
}

/* Reversing before and after keeps equal elements in their order. */
static br_array *sort(br_array *a, int axis, br_sort_order order, bool gives_indices) {
    BR_ARRAY_TRY(br_array_along(&a, &axis));
    if (order != BR_ASCENDING && order != BR_DESCENDING)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the order must be BR_ASCENDING or BR_DESCENDING");
    br_axes axes = br_array_axes(a);
    br_segments s = br_axes_segments(&axes, axis);
    if (s.length == 1 || br_axes_count(&axes) == 0)
        return gives_indices ? br_array_create(a->stream->context, IR_I64, &axes)
                             : br_array_copy(a);
    br_array *rows =
        br_array_relabel(br_array_turn(a, s), &(br_axes){2, {s.outer * s.inner, s.length}});
    bool descends = order == BR_DESCENDING;
    rows = descends ? reversed_rows(rows) : rows;
    rows = gives_indices ? places_in_rows(rows, descends) : sorted_rows(rows);
    rows = descends ? reversed_rows(rows) : rows;
    return br_array_relabel(br_array_turn(rows, (br_segments){s.length, s.inner, s.outer}), &axes);
}

br_array *br_array_sort(br_array *a, int axis, br_sort_order order) {
    return BR_OPERATION(sort(a, axis, order, false));
}

br_array *br_array_argsort(br_array *a, int axis, br_sort_order order) {
    return BR_OPERATION(sort(a, axis, order, true));
}
