/* folds.c: reductions in steps.
 *
 * A whole run folds each level of the tree into the next. Here a level holds only one step's rows,
 * or one family if that is more, and is folded whenever it is full and when its segments end. Both
 * sizes are powers of two, so the families are those of the whole run. */
#include "plan/spill/evict.h"
#include "plan/steps/stepper.h"

#include <string.h>

static int64_t rows_of_leaf(const br_course *course) {
    return course->folding.rest.length / course->folding.leaves;
}

static br_folding plan_fold(const br_graph *graph, const br_wiring *wiring, br_segments segments) {
    return br_plan_folding(&graph->here->device.target,
                           br_operand_type(br_ending_of(wiring)->kernel), false, BR_ENTRY_FOLD,
                           segments);
}

int br_plan_levels(const br_graph *graph, const br_wiring *wiring, const br_course *course,
                   br_level *levels) {
    br_tiling tiling =
        br_reduction_tiling(&graph->here->device.target, br_ending_of(wiring)->kernel);
    int64_t arriving = course->leaves_each * rows_of_leaf(course);
    int count = 0;
    for (int64_t rows = course->folding.rest.length; rows > 1; count++) {
        int64_t family = course->kind == BR_GROUP_REDUCE
                             ? br_chunk_for(&tiling, BR_ENTRY_FOLD, rows)
                             : plan_fold(graph, wiring, (br_segments){1, rows, 1}).leaf;
        levels[count] = (br_level){family, br_min(br_max(arriving, family), rows)};
        arriving = br_ceil_div(levels[count].capacity, family);
        rows = br_ceil_div(rows, family);
    }
    return count;
}

int64_t br_level_elements(const br_course *course, const br_level *level) {
    return level->capacity * course->most_results;
}

br_status br_begin_folds(br_stepper *steps) {
    br_launcher *run = &steps->run;
    const br_course *course = &steps->course;
    if (course->kind == BR_GROUP_SEGMENTS) {
        br_choose_folding(run, &course->segments, &course->folding);
        /* The other methods find their place from BEGIN anyway. */
        run->choices.is_step = course->count > 1 && course->folding.method == BR_FOLD_COLUMNS;
    }
    steps->level_count = br_plan_levels(run->graph, run->wiring, course, steps->levels);
    for (br_level *level = steps->levels; level < steps->levels + steps->level_count; level++)
        for (int i = 0; i < run->wiring->result_count; i++)
            BR_TRY(br_pool_take(&run->graph->here->pool,
                                br_level_elements(course, level) * br_result_size(run->wiring, i),
                                &level->buffers[i]));
    return BR_OK;
}

/* A level's buffer for one result, from `row` on. */
static br_binding bind_level(const br_stepper *steps, int height, int result, int64_t row,
                             int64_t inner) {
    const br_level *level = &steps->levels[height];
    int size = br_result_size(steps->run.wiring, result);
    return (br_binding){level->buffers[result]->memory,
                        br_level_elements(&steps->course, level) * size, row * inner * size};
}

/* Where the rows go that arrive at a level. Above the last are the results, by their number. */
static br_binding bind_arrivals(const br_stepper *steps, int height, int result, int64_t inner,
                                const br_binding *results) {
    return height == steps->level_count
               ? results[result]
               : bind_level(steps, height, result, steps->levels[height].waiting, inner);
}

static void bind_result(br_stepper *steps, int result, br_binding binding) {
    br_stand_in_for(steps, steps->run.wiring->results[result], &steps->course.result_box, binding);
}

static br_status fold_level(br_stepper *steps, int height, const br_stretch *at,
                            const br_binding *results) {
    br_launcher *run = &steps->run;
    br_level *level = &steps->levels[height];
    for (int i = 0; i < run->wiring->result_count; i++) {
        bind_result(steps, i, bind_level(steps, height, i, 0, at->inner));
        run->extra[i] = bind_arrivals(steps, height + 1, i, at->inner, results);
    }
    br_piece piece = {at->band,
                      {[BR_SCALAR_END] = level->waiting, [BR_SCALAR_CHUNK] = level->family}};
    if (steps->course.kind == BR_GROUP_SEGMENTS) {
        br_segments segments = {at->inner, level->waiting, at->segment_count};
        br_folding folding = plan_fold(run->graph, run->wiring, segments);
        piece = br_folding_piece(&at->band, &segments, &folding);
    }
    if (height + 1 < steps->level_count)
        level[1].waiting += br_ceil_div(level->waiting, level->family);
    level->waiting = 0;
    return br_launch_piece(run, BR_ENTRY_FOLD, &piece);
}

static br_status fold_levels(br_stepper *steps, const br_stretch *at, const br_binding *results) {
    steps->levels[0].waiting += at->leaf_count * rows_of_leaf(&steps->course);
    for (int height = 0; height < steps->level_count; height++)
        if (at->ends_segments || steps->levels[height].waiting == steps->levels[height].capacity)
            BR_TRY(fold_level(steps, height, at, results));
    return BR_OK;
}

/* Items are numbered throughout the band. */
static br_piece segments_piece(const br_course *course, const br_stretch *at) {
    const br_folding *folding = &course->folding;
    br_piece piece = br_folding_piece(&at->band, &course->segments, folding);
    int64_t items = br_ceil_div(folding->members * at->inner, folding->item_width);
    int64_t first_leaf = at->first_segment * folding->leaves + at->first_leaf;
    piece.figures[BR_SCALAR_INNER] = at->inner;
    piece.figures[BR_SCALAR_BEGIN] = first_leaf * items;
    piece.figures[BR_SCALAR_END] = (first_leaf + at->segment_count * at->leaf_count) * items;
    return piece;
}

br_status br_run_fold_step(br_stepper *steps, int64_t number, const br_binding *parts) {
    br_launcher *run = &steps->run;
    const br_course *course = &steps->course;
    br_stretch at = br_stretch_at(course, number);
    br_part positions = br_step_at(course, number).positions;
    br_piece piece = {at.band,
                      {[BR_SCALAR_BEGIN] = positions.begin,
                       [BR_SCALAR_END] = positions.end,
                       [BR_SCALAR_CHUNK] = course->folding.leaf}};
    int64_t earlier_results = 0; /* by which the schedule counts on */
    if (course->kind == BR_GROUP_SEGMENTS) {
        piece = segments_piece(course, &at);
        earlier_results = (at.first_segment * course->folding.leaves + at.first_leaf) *
                          rows_of_leaf(course) * at.inner;
    }
    br_binding results[BR_MAX_SIBLINGS] = {0};
    for (int i = 0; i < run->wiring->result_count; i++) {
        results[i] = parts[run->wiring->results[i]];
        br_binding arrivals = bind_arrivals(steps, 0, i, at.inner, results);
        arrivals.offset -= earlier_results * br_result_size(run->wiring, i);
        bind_result(steps, i, arrivals);
    }
    BR_TRY(br_prepare_launch(run, &at.band, &at.band));
    for (int i = 0; i < run->wiring->result_count; i++)
        run->extra[i] = (br_binding){0};
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &piece));
    return fold_levels(steps, &at, results);
}

/* The arguments of br_fold_slabs, and the first column that is yet to be folded. */
typedef struct slab_results {
    const void *const *slabs;
    void *const *folded;
    int64_t width, first;
} slab_results;

static br_status upload_band(br_stepper *steps, const slab_results *all, int number) {
    br_device *device = &steps->run.graph->here->device;
    int64_t size = br_result_size(steps->run.wiring, number), count = steps->course.leaves_each;
    int64_t band = steps->course.most_results, together = band == all->width ? count : 1;
    char *to = steps->levels[0].buffers[number]->memory;
    const char *from = (const char *)all->slabs[number] + all->first * size;
    for (int64_t slab = 0; slab < count; slab += together)
        BR_TRY(device->driver->copy(device, BR_TO_DEVICE, to + slab * band * size,
                                    from + slab * all->width * size, together * band * size));
    return BR_OK;
}

/* The slabs' results arrive at the lowest level as the leaves of one step, and the last level is
 * folded into `outcomes`. */
static br_status fold_uploaded(br_stepper *steps, const slab_results *all, br_buffer **outcomes) {
    br_launcher *run = &steps->run;
    br_wiring *wiring = run->wiring;
    br_device *device = &run->graph->here->device;
    br_stretch at = {steps->course.box, .inner = steps->course.most_results, .segment_count = 1,
                     .leaf_count = steps->course.leaves_each, .ends_segments = true};
    br_binding results[BR_MAX_SIBLINGS] = {0};
    for (int i = 0; i < wiring->result_count; i++) {
        int64_t size = at.inner * br_result_size(wiring, i);
        BR_TRY(br_pool_take(&run->graph->here->pool, size, &outcomes[i]));
        results[i] = (br_binding){outcomes[i]->memory, size};
        BR_TRY(upload_band(steps, all, i));
    }
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_box whole = br_whole_box(wiring->values[i]);
        br_stand_in_for(steps, i, &whole, (br_binding){0});
    }
    BR_TRY(br_prepare_launch(run, &at.band, &at.band));
    BR_TRY(fold_levels(steps, &at, results));
    for (int i = 0; i < wiring->result_count; i++)
        BR_TRY(device->driver->copy(device, BR_TO_HOST,
                                    (char *)all->folded[i] + all->first * br_result_size(wiring, i),
                                    results[i].memory, results[i].size));
    return BR_OK;
}

static br_status fold_band(br_graph *graph, br_wiring *wiring, const br_course *course,
                           const slab_results *all) {
    br_stepper *steps;
    br_buffer *outcomes[BR_MAX_SIBLINGS] = {0};
    br_status status = br_open_steps(graph, wiring, course, &steps);
    if (status == BR_OK) {
        status = fold_uploaded(steps, all, outcomes);
        br_restore_holdings(steps);
    }
    for (int i = 0; i < BR_MAX_SIBLINGS; i++)
        br_pool_give(&graph->here->pool, outcomes[i]);
    br_close_steps(steps);
    return status;
}

br_status br_fold_slabs(br_graph *graph, br_wiring *wiring, const void *const *slabs, int64_t count,
                        int64_t width, void *const *folded) {
    if (count == 1) {
        for (int i = 0; i < wiring->result_count; i++)
            memmove(folded[i], slabs[i], (size_t)(width * br_result_size(wiring, i)));
        return BR_OK;
    }
    /* The group's own course, whose plan is likely to be compiled, with the slabs as its leaves. */
    br_box whole = br_group_box(wiring);
    br_course course = (wiring->kind == BR_GROUP_SCAN ? br_plan_total : br_plan_steps)(
        graph, wiring, &whole, INT64_MAX);
    course.folding.leaves = course.folding.rest.length = course.leaves_each = count;

    /* Bands of columns narrow until the device has room for one. */
    br_begin_turn(graph);
    slab_results all = {slabs, folded, width};
    for (int64_t band = width; all.first < width;) {
        course.most_results = br_min(band, width - all.first);
        br_status status = fold_band(graph, wiring, &course, &all);
        if (status == BR_OK)
            all.first += course.most_results;
        else if (status != BR_ERROR_MEMORY || (band /= 2) == 0)
            return status;
    }
    return BR_OK;
}
