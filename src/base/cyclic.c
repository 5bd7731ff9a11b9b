#include "base/cyclic.h"

bool br_box_covers(const br_box *outer, const br_box *inner, const br_shape *shape) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t extent = shape->extent[axis], held = outer->shape.extent[axis];
        if (held >= extent)
            continue;
        int64_t start = (inner->origin[axis] - outer->origin[axis] + 2 * extent) % extent;
        if (start + inner->shape.extent[axis] > held)
            return false;
    }
    return true;
}

/* From the start of `first`, going up and perhaps round the end. */
static int64_t length_over_both(const br_box *first, const br_box *second, int64_t extent,
                                int axis) {
    int64_t gap = (second->origin[axis] - first->origin[axis] + 2 * extent) % extent;
    return br_max(first->shape.extent[axis], gap + second->shape.extent[axis]);
}

br_box br_box_around_both(const br_box *a, const br_box *b, const br_shape *shape) {
    br_box around = {.shape = *shape};
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t extent = shape->extent[axis];
        if (extent == 0)
            continue;
        int64_t from_a = length_over_both(a, b, extent, axis),
                from_b = length_over_both(b, a, extent, axis);
        if (br_min(from_a, from_b) >= extent)
            continue;
        around.origin[axis] = ((from_a <= from_b ? a : b)->origin[axis] + extent) % extent;
        around.shape.extent[axis] = br_min(from_a, from_b);
    }
    return around;
}

static void clip(br_box_run *run, const br_shape *shape, int axis) {
    const br_box *frame = &run->frame;
    int64_t end = br_min(frame->origin[axis] + frame->shape.extent[axis], shape->extent[axis]);
    run->elements.origin[axis] = br_max(frame->origin[axis], 0);
    run->elements.shape.extent[axis] = end - run->elements.origin[axis];
}

int br_box_runs(const br_box *box, const br_shape *shape, br_box_run runs[BR_MAX_RUNS]) {
    int count = 1;
    runs[0] = (br_box_run){*box, *box};
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (!br_passes_end(box, shape, axis))
            continue;
        for (int i = 0; i < count; i++) {
            br_box_run *turned = &runs[count + i];
            *turned = runs[i];
            turned->frame.origin[axis] += (box->origin[axis] < 0 ? 1 : -1) * shape->extent[axis];
            clip(&runs[i], shape, axis);
            clip(turned, shape, axis);
        }
        count *= 2;
    }
    return count;
}
