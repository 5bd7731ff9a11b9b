/* course.c: where the steps of a group begin and end.
 *
 * Maps, filters and scatters can stop anywhere, and take boxes. A reduction or a scan keeps to the
 * leaves of the tree that it has when it runs whole. Where a leaf is too large because rows are
 * wide, its columns are taken in bands, which have nothing to do with each other. */
#include "plan/steps/stepper.h"

enum {
    LEAST_CPU_FILTER_BLOCK = 64,
    LEAST_GPU_FILTER_BLOCK = 256,
    MOST_COUNT_BYTES = 16 /* in the status, for each vout */
};

static bool keeps_to_leaves(br_group_kind kind) {
    return kind == BR_GROUP_REDUCE || kind == BR_GROUP_SEGMENTS || kind == BR_GROUP_SCAN;
}

static int64_t count_on_axes(const br_box *box, int axes) {
    int64_t count = 1;
    for (int axis = 0; axis < axes; axis++)
        count *= box->shape.extent[axis];
    return count;
}

static void lay_out_one_segment(br_course *course, const br_tiling *tiling) {
    int64_t count = br_shape_count(&course->box.shape);
    int64_t leaf = br_chunk_for(tiling, BR_ENTRY_MAIN, count), leaves = br_ceil_div(count, leaf);
    course->segments = (br_segments){1, count, 1};
    course->folding =
        (br_folding){.leaf = leaf, .leaves = leaves, .members = 1, .rest = {1, leaves, 1}};
    course->bands = br_cut_into_runs(&course->box, 0, 1);
}

static int64_t longest_leaf(const br_course *course) {
    return br_min(course->folding.leaf + course->folding.members - 1, course->segments.length);
}

static void lay_out_segments(br_course *course, const br_target *target, const br_wiring *wiring,
                             int64_t most) {
    const br_shape *from = br_group_shape(wiring), *to = &br_result_of(wiring, 0)->shape;
    const br_box *box = &course->box;
    int column_axes = 0;
    while (column_axes < BR_MAX_RANK && from->extent[column_axes] == to->extent[column_axes])
        column_axes++;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t factor = from->extent[axis] / to->extent[axis];
        course->result_box.origin[axis] = box->origin[axis] / factor;
        course->result_box.shape.extent[axis] = br_ceil_div(box->shape.extent[axis], factor);
    }
    int64_t inner = count_on_axes(box, column_axes),
            results = br_shape_count(&course->result_box.shape);
    course->segments = (br_segments){inner, br_shape_count(&box->shape) / results, results / inner};
    const br_group_call *ending = br_ending_of(wiring);
    course->folding = br_plan_folding(target, br_operand_type(ending->kernel),
                                      ending->summary->commutes, BR_ENTRY_MAIN, course->segments);
    /* Only narrow rows are dealt to several members. */
    course->bands = br_cut_into_runs(
        box, column_axes, course->folding.members > 1 ? inner : most / longest_leaf(course));
}

static int64_t steps_in_segment(const br_course *course) {
    return br_ceil_div(course->folding.leaves, course->leaves_each);
}

static int64_t steps_in_band(const br_course *course) {
    return br_ceil_div(course->segments.outer, course->segments_each) * steps_in_segment(course);
}

static void share_out_leaves(br_course *course, int64_t most) {
    const br_folding *folding = &course->folding;
    br_box widest = br_cutting_at(&course->bands, 0);
    int64_t inner = count_on_axes(&widest, course->bands.axes), length = course->segments.length;
    int64_t rows = most / inner, left_over = folding->members - 1;
    course->segments_each = br_max(br_min(rows / length, course->segments.outer), 1);
    course->leaves_each =
        rows >= length ? folding->leaves : br_power_at_most((rows - left_over) / folding->leaf);
    course->count = course->bands.count * steps_in_band(course);
    course->most_positions = course->segments_each * inner *
                             br_min(course->leaves_each * folding->leaf + left_over, length);
    course->most_results =
        course->kind == BR_GROUP_SCAN ? course->most_positions : course->segments_each * inner;
}

static int64_t fold_scratch_bytes(const br_graph *graph, const br_wiring *wiring,
                                  const br_course *course) {
    br_level levels[BR_MAX_LEVELS];
    int64_t elements = 0;
    for (int i = br_plan_levels(graph, wiring, course, levels); i-- > 0;)
        elements += br_level_elements(course, &levels[i]);
    return elements * wiring->result_count * br_result_size(wiring, 0);
}

/* A filter's blocks are known only once it is compiled, so its figure is a bound. */
static int64_t scratch_bytes(const br_graph *graph, const br_wiring *wiring,
                             const br_course *course) {
    if (course->kind == BR_GROUP_SCAN)
        return br_scan_scratch_bytes(graph, wiring, course);
    if (keeps_to_leaves(course->kind))
        return fold_scratch_bytes(graph, wiring, course);
    if (course->kind == BR_GROUP_SCATTER) {
        br_binning binning = br_choose_binning(graph, wiring, course->most_positions);
        return binning.mark_bytes + binning.copy_bytes;
    }
    if (course->kind != BR_GROUP_FILTER)
        return 0;
    int64_t block = graph->here->device.target.kind == BR_TARGET_GPU ? LEAST_GPU_FILTER_BLOCK
                                                                     : LEAST_CPU_FILTER_BLOCK;
    int64_t nodes = br_status_nodes(br_ceil_div(course->most_positions, block));
    return (nodes * MOST_COUNT_BYTES + (int64_t)sizeof(br_push_report)) * wiring->result_count;
}

static br_course plan_as(br_group_kind kind, const br_graph *graph, const br_wiring *wiring,
                         const br_box *box, int64_t most) {
    const br_target *target = &graph->here->device.target;
    br_course course = {.kind = kind, .box = *box, .result_box.shape = {{1, 1, 1, 1}}};
    if (kind == BR_GROUP_SEGMENTS) {
        lay_out_segments(&course, target, wiring, most);
    } else if (keeps_to_leaves(kind)) {
        br_tiling tiling = (kind == BR_GROUP_SCAN ? br_scan_tiling : br_reduction_tiling)(
            target, br_ending_of(wiring)->kernel);
        lay_out_one_segment(&course, &tiling);
    } else {
        course.bands = br_cut_into_runs(box, BR_MAX_RANK, most);
        br_box first = br_cutting_at(&course.bands, 0);
        course.count = course.bands.count;
        course.most_positions = br_shape_count(&first.shape);
    }
    if (kind == BR_GROUP_SCAN)
        course.result_box = br_shape_equal(&box->shape, br_group_shape(wiring))
                                ? br_whole_box(br_result_of(wiring, 0))
                                : *box;
    if (keeps_to_leaves(kind))
        share_out_leaves(&course, most);
    course.scratch_bytes = scratch_bytes(graph, wiring, &course);
    return course;
}

br_course br_plan_steps(const br_graph *graph, const br_wiring *wiring, const br_box *box,
                        int64_t most) {
    return plan_as(wiring->kind, graph, wiring, box, most);
}

br_course br_plan_total(const br_graph *graph, const br_wiring *wiring, const br_box *box,
                        int64_t most) {
    return plan_as(BR_GROUP_REDUCE, graph, wiring, box, most);
}

br_course br_recut_course(const br_graph *graph, const br_wiring *wiring, const br_course *course,
                          int64_t most) {
    return plan_as(course->kind, graph, wiring, &course->box, most);
}

br_stretch br_stretch_at(const br_course *course, int64_t number) {
    int64_t in_band = number % steps_in_band(course);
    br_stretch at = {br_cutting_at(&course->bands, number / steps_in_band(course)),
                     .first_segment = in_band / steps_in_segment(course) * course->segments_each,
                     .first_leaf = in_band % steps_in_segment(course) * course->leaves_each};
    at.inner = count_on_axes(&at.band, course->bands.axes);
    at.segment_count = br_min(course->segments_each, course->segments.outer - at.first_segment);
    at.leaf_count = br_min(course->leaves_each, course->folding.leaves - at.first_leaf);
    at.ends_segments = at.first_leaf + at.leaf_count == course->folding.leaves;
    return at;
}

br_step_parts br_step_at(const br_course *course, int64_t number) {
    if (!keeps_to_leaves(course->kind)) {
        br_box box = br_cutting_at(&course->bands, number);
        return (br_step_parts){br_part_of_box(&box), {course->result_box}};
    }
    br_stretch at = br_stretch_at(course, number);
    int64_t length = course->segments.length, leaf = course->folding.leaf;
    int64_t last_segment = at.first_segment + at.segment_count;
    int64_t first_row = at.first_segment * length + at.first_leaf * leaf;
    int64_t last_row = at.ends_segments ? last_segment * length : first_row + at.leaf_count * leaf;
    br_step_parts step = {{at.band, first_row * at.inner, last_row * at.inner},
                          {course->result_box}};
    if (course->kind == BR_GROUP_SCAN) {
        step.results.begin = first_row;
        step.results.end = last_row;
    } else if (at.ends_segments) {
        step.results.begin = at.first_segment * at.inner;
        step.results.end = last_segment * at.inner;
    }
    for (int axis = 0; axis < course->bands.axes; axis++) {
        step.results.box.origin[axis] = at.band.origin[axis];
        step.results.box.shape.extent[axis] = at.band.shape.extent[axis];
    }
    return step;
}
