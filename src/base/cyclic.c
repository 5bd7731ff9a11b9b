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
