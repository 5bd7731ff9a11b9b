/* steps.c: beginning, binding and ending steps. A filter's or a scatter's is like a whole run. */
#include "plan/steps/stepper.h"

#include "base/error.h"
#include "plan/watch.h"

#include <stdlib.h>

static bool folds(br_group_kind kind) {
    return kind == BR_GROUP_REDUCE || kind == BR_GROUP_SEGMENTS;
}

br_status br_open_steps(br_graph *graph, br_wiring *wiring, const br_course *course,
                        br_stepper **steps) {
    size_t wires = (size_t)wiring->group.wire_count;
    br_stepper *made = *steps =
        calloc(1, sizeof *made + wires * (sizeof(br_stand_in) + sizeof(br_holding *)));
    if (!made)
        return BR_FAIL_MEMORY();
    made->run = (br_launcher){graph, wiring, .pieces = 1, .stand_ins = made->stand_ins};
    made->holdings = (br_holding **)(made->stand_ins + wires);
    made->course = *course;
    made->own_kind = wiring->kind;
    wiring->kind = course->kind;
    if (course->kind == BR_GROUP_SCATTER)
        return br_admit_scatter(&made->run);
    if (course->kind == BR_GROUP_SCAN)
        return br_begin_scan(made);
    return folds(course->kind) ? br_begin_folds(made) : BR_OK;
}

void br_close_steps(br_stepper *steps) {
    if (!steps)
        return;
    for (int level = 0; level < steps->level_count; level++)
        for (int i = 0; i < BR_MAX_SIBLINGS; i++)
            br_pool_give(&steps->run.graph->here->pool, steps->levels[level].buffers[i]);
    steps->run.wiring->kind = steps->own_kind;
    free(steps);
}

br_status br_begin_steps(br_graph *graph, br_wiring *wiring, const br_course *course,
                         br_stepper **steps) {
    br_status status = br_open_steps(graph, wiring, course, steps);
    if (!*steps)
        return status;
    br_watch_calls(graph, wiring->nodes, wiring->group.call_count);
    if (status == BR_OK)
        status = br_hold_targets(&(*steps)->run);
    return status == BR_OK ? BR_OK : br_end_steps(*steps, status);
}

void br_stand_in_for(br_stepper *steps, int wire, const br_box *box, br_binding binding) {
    br_wiring *wiring = steps->run.wiring;
    br_stand_in *stand_in = &steps->stand_ins[wire];
    if (wiring->holdings[wire] != &stand_in->holding)
        steps->holdings[wire] = wiring->holdings[wire];
    *stand_in = (br_stand_in){{.box = *box, .value = wiring->values[wire]}, binding};
    wiring->holdings[wire] = &stand_in->holding;
}

void br_restore_holdings(br_stepper *steps) {
    br_wiring *wiring = steps->run.wiring;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->holdings[i] == &steps->stand_ins[i].holding)
            wiring->holdings[i] = steps->holdings[i];
}

static void bind_parts(br_stepper *steps, const br_part *positions, const br_binding *parts) {
    const br_wiring *wiring = steps->run.wiring;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire_role role = wiring->wires[i].role;
        bool is_scanned = role == BR_WIRE_RESULT && wiring->kind == BR_GROUP_SCAN;
        int size = wiring->values[i]->element_size;
        if (br_is_elementwise(&wiring->wires[i]) || is_scanned) {
            br_binding binding = parts[i];
            binding.offset -= positions->begin * size;
            br_stand_in_for(steps, i, &positions->box, binding);
        } else if (role == BR_WIRE_RESULT && wiring->kind == BR_GROUP_FILTER) {
            br_box room = {.shape = {{(parts[i].size - parts[i].offset) / size, 1, 1, 1}}};
            br_stand_in_for(steps, i, &room, parts[i]);
        }
    }
}

static br_status launch_step(br_stepper *steps, int64_t number, const br_box *box,
                             const br_binding *parts) {
    switch (steps->course.kind) {
    case BR_GROUP_REDUCE:
    case BR_GROUP_SEGMENTS: return br_run_fold_step(steps, number, parts);
    case BR_GROUP_SCAN: return br_run_scan_step(steps, number);
    case BR_GROUP_FILTER: return br_launch_filter(&steps->run, box);
    case BR_GROUP_SCATTER: return br_launch_scatter(&steps->run, box);
    default: return br_launch_maps(&steps->run, box);
    }
}

br_status br_run_step(br_stepper *steps, int64_t number, const br_binding *parts) {
    br_part positions = br_step_at(&steps->course, number).positions;
    if (!steps->has_excess)
        steps->pushing_box = positions.box;
    bind_parts(steps, &positions, parts);
    br_status status = launch_step(steps, number, &positions.box, parts);
    br_restore_holdings(steps);
    return status;
}

br_status br_count_pushed(br_stepper *steps, int64_t *counts) {
    int count = steps->run.wiring->result_count;
    if (!steps->has_excess)
        BR_TRY(br_read_pushes(&steps->run, &steps->pushing_box, steps->reports));
    for (int i = 0; i < count; i++)
        steps->has_excess |= steps->reports[i].excess != 0;
    for (int i = 0; i < count; i++)
        counts[i] = steps->has_excess ? 0 : steps->reports[i].count;
    return BR_OK;
}

br_status br_end_steps(br_stepper *steps, br_status status) {
    br_launcher *run = &steps->run;
    if (status == BR_OK && steps->has_excess)
        status = br_check_pushes(run->wiring, &steps->pushing_box, steps->reports);
    status = br_close_launcher(run, status);
    br_close_steps(steps);
    return status;
}
