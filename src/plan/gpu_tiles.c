/* gpu_tiles.c: whether a GPU's map may run in tiles, and the facts of a launch that choose them. */
#include "base/hash.h"
#include "lower/gpu/tiles/choose.h"
#include "plan/launcher.h"

/* Elements past the box compute on values that belong to no element, so no loop may depend on one.
 */
static bool can_jam(const br_group *group) {
    for (int call = 0; call < group->call_count; call++) {
        const ir_summary *summary = group->calls[call].summary;
        const ir_loops *loops = br_loops_of(group, call);
        if (summary->has_scatter || (summary->has_loop && (!loops || loops->has_own_loop)))
            return false;
    }
    return true;
}

/* A window that slides over a long buffer follows blocks in the order of their elements. */
static bool needs_windows(const br_launcher *run) {
    const br_wiring *wiring = run->wiring;
    int64_t most = run->graph->here->limits.buffer_bytes;
    for (int wire = 0; wire < wiring->group.wire_count && most > 0; wire++)
        if (br_is_elementwise(&wiring->wires[wire]) && br_value_bytes(wiring->values[wire]) > most)
            return true;
    return false;
}

/* Limits count for all of a thread's elements together. */
static int64_t most_elements(const br_launcher *run) {
    const br_limits *limits = &run->graph->here->limits;
    int64_t instructions = 1, registers = 1;
    for (int call = 0; call < run->wiring->group.call_count; call++) {
        const ir_demand *demand = &run->wiring->nodes[call]->kernel->demand;
        instructions += demand->instructions;
        registers += demand->registers;
    }
    return br_max(br_min(limits->instructions / instructions, limits->registers / registers), 1);
}

static bool count_trips(const br_wiring *wiring, br_tile_job *job) {
    for (int call = 0; call < wiring->group.call_count; call++) {
        const ir_loops *loops = br_loops_of(&wiring->group, call);
        ir_point point = br_call_point(wiring, call);
        for (int i = 0, first = job->loop_count; loops && i < (int)loops->loops.count; i++) {
            const ir_loop *loop = loops->loops.items[i];
            int64_t trips = br_ir_trips(loops, loop, &point);
            if (trips < 0 || job->loop_count == BR_MAX_TILED_LOOPS)
                return false;
            double around = loop->outer ? job->loops[first + loop->outer->number].runs : 1;
            job->loops[job->loop_count++] =
                (br_loop_facts){call, loop, trips, around * (double)trips};
        }
    }
    return true;
}

/* The only direction in which the read steps through a row and nothing else moves, or -1. */
static int row_direction(const ir_read *read) {
    int found = -1;
    for (int direction = 0; direction < IR_DIRECTIONS; direction++) {
        if (read->slopes[0][direction] != 1)
            continue;
        for (int i = 1; i < read->gather->arg_count; i++)
            if (read->slopes[i][direction] != 0)
                return -1;
        if (found >= 0)
            return -1;
        found = direction;
    }
    return found;
}

/* Whether runs of the read are aligned, and stay within their rows. */
static bool is_wide(const br_launcher *run, const br_box *box, const br_tile_job *job, int call,
                    const ir_read *read) {
    const br_wiring *wiring = run->wiring;
    int wire = br_wire_of_read(job->group, call, read), along = row_direction(read);
    int width = br_read_width(job->group, call, read);
    int64_t extent = wiring->values[wire]->shape.extent[0], counts[IR_DIRECTIONS];
    if (along < 0 || width == 1 || extent % width != 0 || !wiring->holdings[wire] ||
        wiring->wires[wire].cut_axes & 1 ||
        (uintptr_t)br_holding_memory(wiring->holdings[wire]) % BR_WIDEST_ACCESS != 0)
        return false;
    ir_point origin = br_call_point(wiring, call);
    for (int direction = 0; direction < IR_DIRECTIONS; direction++) {
        origin.at[direction] = direction < IR_AXES ? box->origin[direction] : 0;
        counts[direction] = direction < IR_AXES ? box->shape.extent[direction] : 1;
    }
    for (const ir_loop *loop = read->loop; loop; loop = loop->outer)
        counts[IR_AXES + loop->depth] = br_max(br_facts_of(job, call, loop)->trips, 1);
    ir_span span;
    if (!br_ir_span(br_loops_of(job->group, call), read, 0, &origin, counts, &span))
        return false;
    for (int direction = 0; direction < IR_DIRECTIONS; direction++)
        if (direction != along && span.slopes[direction] % width != 0)
            return false;
    return span.first % width == 0 && span.least >= 0 && span.most < extent;
}

static uint64_t hash_job(const br_wiring *wiring, const br_tile_job *job) {
    uint64_t hash = br_hash_word(job->wide, job->group->shapes.aligned);
    for (int call = 0; call < job->group->call_count; call++)
        hash = br_hash_word(hash, wiring->nodes[call]->kernel->id);
    for (int i = 0; i < job->loop_count; i++)
        hash = br_hash_word(hash, (uint64_t)job->loops[i].trips);
    return br_hash_bytes(hash, &job->shape, sizeof job->shape);
}

/* Trying all forms takes longer than a small launch. Any form is right, so a hash will do. */
static br_gpu_tile choose(br_launcher *run, const br_tile_job *job) {
    br_graph *graph = run->graph;
    uint64_t hash = hash_job(run->wiring, job);
    size_t slot = hash % BR_COUNTOF(graph->here->tile_choices);
    if (graph->here->tile_choices[slot].job != hash)
        graph->here->tile_choices[slot].form = BR_ANY_FORM;
    graph->here->tile_choices[slot].job = hash;
    return br_choose_gpu_tile(job, &graph->here->tile_choices[slot].form);
}

bool br_try_gpu_tiles(br_launcher *run, const br_box *box) {
    const br_device *device = &run->graph->here->device;
    br_group *group = &run->wiring->group;
    /* A software renderer has no quicker memory to gain from. */
    if (device->is_emulated && !device->settings->debug.large)
        return false;
    br_candidates candidates = br_panel_candidates(group);
    if (candidates.count == 0 || !can_jam(group) || needs_windows(run))
        return false;
    br_tile_job job = {&device->target,
                       group,
                       candidates,
                       box->shape,
                       .most_elements = most_elements(run),
                       .is_forced = device->settings->debug.large};
    if (!count_trips(run->wiring, &job))
        return false;
    for (int i = 0; i < candidates.count; i++)
        job.wide |= is_wide(run, box, &job, candidates.items[i].call, candidates.items[i].read)
                    << i;
    group->shapes.gpu_tile = choose(run, &job);
    return br_has_gpu_tile(&group->shapes);
}

void br_cut_gpu_tiles(const br_launcher *run, br_piece *piece) {
    const br_shape_class *shapes = &run->wiring->group.shapes;
    if (!br_has_gpu_tile(shapes))
        return;
    piece->box = run->tiled_box;
    piece->blocks = br_tile_count(&shapes->gpu_tile, &piece->box.shape);
}
