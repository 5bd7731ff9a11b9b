/* axes.c: shapes as the users of arrays see them, and NumPy's broadcasting. */
#include "array/array.h"

#include <string.h>

int64_t br_axes_count(const br_axes *axes) {
    br_shape shape = br_axes_shape(axes);
    return br_shape_count(&shape);
}

br_shape br_axes_shape(const br_axes *axes) {
    br_shape shape = {{1, 1, 1, 1}};
    for (int axis = 0; axis < axes->rank; axis++)
        shape.extent[axis] = axes->extent[axes->rank - 1 - axis];
    return shape;
}

bool br_axes_equal(const br_axes *a, const br_axes *b) {
    return a->rank == b->rank &&
           memcmp(a->extent, b->extent, (size_t)a->rank * sizeof *a->extent) == 0;
}

br_phrase br_axes_phrase(const br_axes *axes) {
    br_shape shape = br_axes_shape(axes);
    return axes->rank ? br_extents_phrase(&shape, axes->rank) : (br_phrase){"<>"};
}

static br_status check_extents(const br_axes *axes) {
    int64_t count = 1;
    for (int axis = 0; axis < axes->rank; axis++) {
        if (axes->extent[axis] < 0)
            return BR_FAIL(BR_ERROR_SHAPE, "the shape %s has a negative extent",
                           br_axes_phrase(axes).text);
        if (!br_extend_size(&count, axes->extent[axis]))
            return BR_FAIL(BR_ERROR_LIMIT, "the shape %s passes the limit of 2^50 elements",
                           br_axes_phrase(axes).text);
    }
    return BR_OK;
}

br_status br_read_axes(int rank, const int64_t *shape, br_axes *axes) {
    if (rank < 0 || rank > BR_MAX_RANK)
        return BR_FAIL(BR_ERROR_SHAPE, "the rank is %d; it must be from 0 to %d", rank,
                       BR_MAX_RANK);
    if (rank > 0 && !shape)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the shape is NULL");
    br_axes read = {rank};
    for (int axis = 0; axis < rank; axis++)
        read.extent[axis] = shape[axis];
    *axes = read;
    return check_extents(axes);
}

br_status br_read_axis(const br_axes *axes, int *axis) {
    if (*axis == BR_ALL_AXES)
        return BR_FAIL(BR_ERROR_ARGUMENT, "it takes one axis, not BR_ALL_AXES");
    if (*axis < -axes->rank || *axis >= axes->rank)
        return BR_FAIL(BR_ERROR_SHAPE, "the shape %s has no axis %d", br_axes_phrase(axes).text,
                       *axis);
    if (*axis < 0)
        *axis += axes->rank;
    return BR_OK;
}

br_status br_axes_broadcast(br_axes *joint, const br_axes *other) {
    br_shape a = br_axes_shape(joint), b = br_axes_shape(other);
    br_axes both = {(int)br_max(joint->rank, other->rank)};
    for (int axis = 0; axis < both.rank; axis++) {
        int64_t x = a.extent[axis], y = b.extent[axis];
        if (x != y && x != 1 && y != 1)
            return BR_FAIL(BR_ERROR_SHAPE,
                           "the shapes %s and %s do not broadcast; counted from the last axis, "
                           "extents must be equal or 1",
                           br_axes_phrase(joint).text, br_axes_phrase(other).text);
        both.extent[both.rank - 1 - axis] = x == 1 ? y : x;
    }
    *joint = both;
    return check_extents(joint);
}

br_status br_axes_check_broadcast(const br_axes *from, const br_axes *to) {
    br_shape a = br_axes_shape(from), b = br_axes_shape(to);
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (a.extent[axis] != 1 && a.extent[axis] != b.extent[axis])
            return BR_FAIL(BR_ERROR_SHAPE, "the shape %s does not broadcast to %s",
                           br_axes_phrase(from).text, br_axes_phrase(to).text);
    return BR_OK;
}

br_segments br_axes_segments(const br_axes *axes, int axis) {
    br_segments segments = {1, axes->extent[axis], 1};
    for (int other = 0; other < axes->rank; other++)
        if (other != axis)
            *(other < axis ? &segments.outer : &segments.inner) *= axes->extent[other];
    return segments;
}
