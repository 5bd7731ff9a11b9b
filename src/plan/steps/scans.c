/* scans.c: scans in steps. A block's prefix is made of nodes of a fixed tree, so no single total
 * could be carried with the same bits. The status lasts from step to step instead, with a ring for
 * each level (lower/look_back.c). A scan of one step has the whole run's status and code. */
#include "plan/steps/stepper.h"

enum { STATUS, SEED }; /* the scratch buffers */

typedef struct ring {
    int bits;             /* of a child's number */
    int shift;            /* a node stands for 2 to this power blocks */
    int64_t first, nodes; /* in the status */
} ring;

static ring lowest_ring(const br_graph *graph, const br_course *course) {
    int bits = br_family_bits(&graph->here->device.target);
    return (ring){bits, .nodes = br_max(course->leaves_each, (int64_t)1 << bits)};
}

static ring ring_above(ring r) {
    return (ring){r.bits, r.shift + r.bits, r.first + r.nodes, br_ring_above(r.nodes, r.bits)};
}

static bool is_used(ring r, const br_course *course) {
    return course->folding.leaves >> r.shift > 0;
}

static int64_t node_bytes(const br_graph *graph, const br_wiring *wiring) {
    return br_scan_tiling(&graph->here->device.target, br_ending_of(wiring)->kernel).status_bytes;
}

static int64_t status_bytes(const br_graph *graph, const br_wiring *wiring,
                            const br_course *course) {
    ring r = lowest_ring(graph, course);
    while (is_used(r, course))
        r = ring_above(r);
    return (course->count == 1 ? br_status_nodes(course->folding.leaves) : r.first) *
           node_bytes(graph, wiring);
}

int64_t br_scan_scratch_bytes(const br_graph *graph, const br_wiring *wiring,
                              const br_course *course) {
    return status_bytes(graph, wiring, course) + br_result_size(wiring, 0);
}

br_status br_begin_scan(br_stepper *steps) {
    br_launcher *run = &steps->run;
    run->choices.is_step = steps->course.count > 1;
    if (!run->choices.is_step)
        return BR_OK;
    return br_pool_take(&run->graph->here->pool,
                        status_bytes(run->graph, run->wiring, &steps->course),
                        &run->scratch[STATUS]);
}

br_status br_seed_scan(br_stepper *steps, const void *element) {
    br_launcher *run = &steps->run;
    br_station *here = run->graph->here;
    int size = br_result_size(run->wiring, 0);
    BR_TRY(br_pool_take(&here->pool, size, &run->scratch[SEED]));
    run->choices.is_seeded = true;
    return here->device.driver->copy(&here->device, BR_TO_DEVICE, run->scratch[SEED]->memory,
                                     element, size);
}

/* The rings that wrap at a block are the lowest ones. */
static br_status empty_rings(br_stepper *steps, int64_t first_block) {
    br_launcher *run = &steps->run;
    br_device *device = &run->graph->here->device;
    ring r = lowest_ring(run->graph, &steps->course);
    while (is_used(r, &steps->course) && first_block % (r.nodes << r.shift) == 0)
        r = ring_above(r);
    return r.first == 0 ? BR_OK
                        : device->driver->zero(device, run->extra[STATUS].memory,
                                               r.first * run->plan->tiling.status_bytes);
}

/* Where blocks cannot wait for each other, they first leave their totals in the tree. */
static br_status extend_tree(br_stepper *steps, const br_piece *piece, int64_t first_block) {
    br_launcher *run = &steps->run;
    br_piece counting = *piece, level = {piece->box};
    counting.figures[BR_SCALAR_COUNTING] = 1;
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &counting));
    int64_t full_blocks = piece->figures[BR_SCALAR_END] / piece->figures[BR_SCALAR_CHUNK];
    int64_t *figures = level.figures;
    figures[BR_SCALAR_CHUNK] = BR_FAMILIES * BR_WARP;
    for (ring r = lowest_ring(run->graph, &steps->course);
         full_blocks >> r.shift > first_block >> r.shift; r = ring_above(r)) {
        ring parents = ring_above(r);
        int64_t earlier = first_block >> r.shift, kept = earlier % r.nodes;
        figures[BR_SCALAR_BEGIN] = r.first;
        figures[BR_SCALAR_END] = kept + (full_blocks >> r.shift) - earlier;
        figures[BR_SCALAR_MEMBERS] = br_max(kept - 1, 0);
        figures[BR_SCALAR_PITCH] = parents.first + (earlier >> r.bits) % parents.nodes;
        level.blocks = br_ceil_div(figures[BR_SCALAR_END], figures[BR_SCALAR_CHUNK]);
        BR_TRY(br_launch_piece(run, BR_ENTRY_FOLD, &level));
    }
    return BR_OK;
}

br_status br_run_scan_step(br_stepper *steps, int64_t number) {
    br_launcher *run = &steps->run;
    const br_course *course = &steps->course;
    br_part positions = br_step_at(course, number).positions;
    br_piece piece = {positions.box,
                      {[BR_SCALAR_BEGIN] = positions.begin,
                       [BR_SCALAR_END] = positions.end,
                       [BR_SCALAR_CHUNK] = course->folding.leaf,
                       [BR_SCALAR_LEAVES] = lowest_ring(run->graph, course).nodes}};
    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    if (run->choices.is_seeded)
        run->extra[SEED] = (br_binding){run->scratch[SEED]->memory, br_result_size(run->wiring, 0)};
    if (!run->choices.is_step)
        return br_launch_in_order(run, &piece);
    run->extra[STATUS] =
        (br_binding){run->scratch[STATUS]->memory, status_bytes(run->graph, run->wiring, course)};
    int64_t first_block = number * course->leaves_each;
    BR_TRY(run->graph->here->device.target.is_portable ? extend_tree(steps, &piece, first_block)
                                                       : empty_rings(steps, first_block));
    return br_launch_piece(run, BR_ENTRY_MAIN, &piece);
}
