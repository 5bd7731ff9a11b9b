#include "base/box.h"

int br_shape_rank(const br_shape *shape) {
    int rank = BR_MAX_RANK;
    while (rank > 1 && shape->extent[rank - 1] == 1)
        rank--;
    return rank;
}

static int64_t end_of(const br_box *box, int axis) {
    return box->origin[axis] + box->shape.extent[axis];
}

bool br_box_contains(const br_box *outer, const br_box *inner) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (inner->origin[axis] < outer->origin[axis] || end_of(inner, axis) > end_of(outer, axis))
            return false;
    return true;
}

bool br_box_intersect(const br_box *a, const br_box *b, br_box *common) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        common->origin[axis] = br_max(a->origin[axis], b->origin[axis]);
        common->shape.extent[axis] =
            br_min(end_of(a, axis), end_of(b, axis)) - common->origin[axis];
        if (common->shape.extent[axis] <= 0)
            return false;
    }
    return true;
}

int64_t br_box_index(const br_box *box, const int64_t position[BR_MAX_RANK]) {
    int64_t index = 0;
    for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--)
        index = index * box->shape.extent[axis] + position[axis] - box->origin[axis];
    return index;
}

void br_box_position(const br_box *box, int64_t index, int64_t position[BR_MAX_RANK]) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        position[axis] = box->origin[axis] + index % box->shape.extent[axis];
        index /= box->shape.extent[axis];
    }
}

int64_t br_box_run_length(const br_box *outer, const br_box *inner) {
    int64_t length = 1;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        length *= inner->shape.extent[axis];
        if (inner->shape.extent[axis] != outer->shape.extent[axis])
            break;
    }
    return length;
}

br_shape br_first_fold(const br_shape *from, const br_shape *to, br_segments *segments) {
    br_shape after = *from;
    *segments = (br_segments){1, 1, 1};
    int axis = 0;
    for (; axis < BR_MAX_RANK && from->extent[axis] == to->extent[axis]; axis++)
        segments->inner *= from->extent[axis];
    for (bool is_even = true; axis < BR_MAX_RANK && is_even; axis++) {
        segments->length *= from->extent[axis] / to->extent[axis];
        after.extent[axis] = to->extent[axis];
        is_even = to->extent[axis] == 1;
    }
    segments->outer = br_shape_count(&after) / segments->inner;
    return after;
}
