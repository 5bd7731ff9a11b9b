/* steps.h: running a group a part of its positions at a time, with only that part of its inputs and
 * outputs on the device. The results have the bits of a whole run there, wherever those are fixed.
 *
 *     br_course course = br_plan_steps(graph, wiring, &box, most);
 *     br_begin_steps(graph, wiring, &course, &steps);
 *     for each number below course.count, in order:
 *         br_step_parts step = br_step_at(&course, number);
 *         bring step.positions of each INPUT; br_run_step; take away those of each OUTPUT, and
 *         step.results of each RESULT
 *     br_end_steps(steps, status);
 *
 * The caller finds the memory, and gives the outputs and results their holdings. */
#ifndef BR_PLAN_STEPS_H
#define BR_PLAN_STEPS_H

#include "plan/part.h"
#include "plan/wiring.h"

typedef struct br_step_parts {
    br_part positions; /* a whole box, except in reductions and scans */
    br_part results;   /* the elements of each RESULT that it completes, if any; none of a vout */
} br_step_parts;

/* How a box of a group's positions is cut into steps. */
typedef struct br_course {
    int64_t count;
    int64_t most_positions, most_results; /* of one step */
    int64_t scratch_bytes;                /* that the steps take from the pool, besides targets */
    br_box box, result_box;               /* all that the steps cover, and complete */

    /* The rest is for the kinds of group. */
    br_group_kind kind;
    br_cutting bands;     /* of the box; reductions to a stream cut only its columns */
    br_segments segments; /* of the box; a full reduction or a scan has one */
    br_folding folding;   /* a scan's leaves are its blocks */
    int64_t segments_each,
        leaves_each; /* in a step: whole segments, or a power of two of one's leaves */
} br_course;

/* Steps have up to `most` positions, or more if one leaf of a reduction or a scan has, which is at
 * most 2^17. This takes no memory and compiles nothing.
 *
 * `box` is not empty. It is the group's whole shape, or a slab of its slowest axis, which is then
 * reduced or scanned as if there were nothing else. In a reduction to a stream, a slab holds whole
 * segments or lies within one. In a scan, it needs the result to have the group's shape. */
br_course br_plan_steps(const br_graph *graph, const br_wiring *wiring, const br_box *box,
                        int64_t most);

/* The same work in steps of another size. */
br_course br_recut_course(const br_graph *graph, const br_wiring *wiring, const br_course *course,
                          int64_t most);

br_step_parts br_step_at(const br_course *course, int64_t number);

typedef struct br_stepper br_stepper;

/* Takes the scratch, and holds each TARGET whole unless wiring->holdings has it already. Such a
 * holding stays the caller's, who may change it between steps. Unless this fails, br_end_steps must
 * follow. */
br_status br_begin_steps(br_graph *graph, br_wiring *wiring, const br_course *course,
                         br_stepper **steps);

/* Launches a step, and does not wait for it. The GATHER wires must be held for
 * br_part_bounds(&step.positions). `parts` is by wire: for each INPUT, OUTPUT and RESULT, `memory`
 * and `size` are a buffer on the device, in which the part's elements lie packed from `offset` on.
 * A vout has room up to the buffer's end. */
br_status br_run_step(br_stepper *steps, int64_t number, const br_binding *parts);

/* The room worth giving the vout wiring->results[number], for `count` positions. */
int64_t br_guess_pushes(br_graph *graph, const br_wiring *wiring, int number, int64_t count);

/* Waits for a filter's latest step, and tells how many elements it pushed to each of
 * wiring->results. If one had too little room, run that step again with more. Once an element has
 * pushed more often than it may, the counts are 0. The other steps should still run, for the
 * outputs of the calls that are not to blame, and br_end_steps then fails. */
br_status br_count_pushed(br_stepper *steps, int64_t *counts);

/* Gives back the scratch, and gives targets and outputs in place their holdings. Returns `status`
 * if that is a failure. */
br_status br_end_steps(br_stepper *steps, br_status status);

/* All of that, for data that fits the device. Outputs get holdings for the course's box,
 * and results for its `result_box`, or for a vout's elements from 0 on. A single step may work in
 * place, and several get buffers of their own. `seed` is as for br_seed_scan, or NULL. */
br_status br_run_course(br_graph *graph, br_wiring *wiring, const br_course *course,
                        const void *seed);

/* The whole group, in about this many steps. */
br_status br_run_in_pieces(br_graph *graph, br_wiring *wiring, int pieces);

/* Slabs that run side by side */

/* For a scan: steps that only reduce the box, and leave one element as the RESULT. They store the
 * OUTPUT wires too, so none may be in place. */
br_course br_plan_total(const br_graph *graph, const br_wiring *wiring, const br_box *box,
                        int64_t most);

/* Folds the results of `count` slabs of a reduction, or the totals of a scan's, in order. Both
 * arrays are by wiring->results, and point to host memory. A slab's result is `width` elements, and
 * the next slab's follows it. It begins a turn, so no steps may be under way. */
br_status br_fold_slabs(br_graph *graph, br_wiring *wiring, const void *const *slabs, int64_t count,
                        int64_t width, void *const *folded);

/* Before a scan's first step: the fold of all that precedes its box, in host memory. */
br_status br_seed_scan(br_stepper *steps, const void *element);

#endif
