#include "plan/part.h"

#include "plan/storage.h"

/* Long runs within a row keep to multiples of this, so that they start aligned. */
enum { ALIGNED_RUN = 256 };

/* The largest box that starts the part. */
static br_box first_box(const br_part *part) {
    br_box box = {.shape = {{1, 1, 1, 1}}};
    br_box_position(&part->box, part->begin, box.origin);
    int64_t slices = br_part_count(part);
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t extent = part->box.shape.extent[axis];
        box.shape.extent[axis] = br_min(slices, part->box.origin[axis] + extent - box.origin[axis]);
        if (box.shape.extent[axis] < extent)
            break;
        slices /= extent;
    }
    return box;
}

int br_part_boxes(const br_part *part, br_box boxes[BR_MAX_PART_BOXES]) {
    int count = 0;
    for (br_part rest = *part; rest.begin < rest.end; count++) {
        boxes[count] = first_box(&rest);
        rest.begin += br_shape_count(&boxes[count].shape);
    }
    return count;
}

br_box br_part_bounds(const br_part *part) {
    int64_t first[BR_MAX_RANK], last[BR_MAX_RANK];
    br_box_position(&part->box, part->begin, first);
    br_box_position(&part->box, part->end - 1, last);
    br_box bounds = part->box;
    for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--) {
        bounds.origin[axis] = first[axis];
        bounds.shape.extent[axis] = last[axis] - first[axis] + 1;
        if (last[axis] != first[axis])
            break;
    }
    return bounds;
}

bool br_bind_part(const br_holding *holding, const br_part *part, br_binding *binding) {
    br_box bounds = br_part_bounds(part);
    if (!br_box_contains(&holding->box, &bounds) ||
        br_box_run_length(&holding->box, &bounds) != br_shape_count(&bounds.shape))
        return false;
    int64_t first[BR_MAX_RANK], size = holding->value->element_size;
    br_box_position(&part->box, part->begin, first);
    *binding = (br_binding){br_holding_memory(holding), br_shape_count(&holding->box.shape) * size,
                            br_box_index(&holding->box, first) * size};
    return true;
}

br_status br_copy_part(br_graph *graph, br_value *value, const br_part *part,
                       const br_buffer *buffer, const br_holding *home, bool overlaps) {
    br_buffer rest = *buffer;
    br_box boxes[BR_MAX_PART_BOXES];
    for (int i = 0, count = br_part_boxes(part, boxes); i < count; i++) {
        br_holding piece = {boxes[i], graph->here, &rest, .value = value};
        BR_TRY(home ? (overlaps ? br_holding_start_copy : br_holding_copy)(graph, home, &piece)
                    : (overlaps ? br_holding_start_fill : br_holding_fill)(graph, &piece, value));
        rest.memory = (char *)rest.memory + br_shape_count(&boxes[i].shape) * value->element_size;
    }
    return BR_OK;
}

/* A box past the old shape's end would count as cyclic. */
br_status br_copy_pushes(br_graph *graph, const br_holding *to, const br_holding *from) {
    br_value *vout = to->value;
    br_shape old = vout->shape;
    vout->shape = (br_shape){{INT64_MAX, 1, 1, 1}};
    br_status status = br_holding_copy(graph, to, from);
    vout->shape = old;
    return status;
}

br_cutting br_cut_into_runs(const br_box *box, int axes, int64_t most) {
    br_cutting cutting = {*box, .axes = axes, .width = br_max(most, 1)};
    const int64_t *extent = box->shape.extent;
    if (axes == 0)
        return (br_cutting){*box, .count = 1};
    while (cutting.axis < axes - 1 && cutting.width >= extent[cutting.axis])
        cutting.width /= extent[cutting.axis++];
    if (cutting.width >= extent[cutting.axis])
        cutting.width = extent[cutting.axis];
    else if (cutting.axis == 0 && cutting.width > 16 * ALIGNED_RUN)
        cutting.width -= cutting.width % ALIGNED_RUN;
    cutting.count = br_ceil_div(extent[cutting.axis], cutting.width);
    for (int axis = cutting.axis + 1; axis < axes; axis++)
        cutting.count *= extent[axis];
    return cutting;
}

br_box br_cutting_at(const br_cutting *cutting, int64_t number) {
    br_box box = cutting->box;
    for (int axis = cutting->axis; axis < cutting->axes; axis++) {
        int64_t extent = box.shape.extent[axis], width = axis == cutting->axis ? cutting->width : 1;
        int64_t across = br_ceil_div(extent, width), skipped = number % across * width;
        box.origin[axis] += skipped;
        box.shape.extent[axis] = br_min(width, extent - skipped);
        number /= across;
    }
    return box;
}
