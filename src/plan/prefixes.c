/* prefixes.c: running the groups whose blocks depend on all earlier ones: scans and filters. */
#include "plan/launcher.h"

#include "base/hash.h"
#include "plan/overflow.h"
#include "plan/steps.h"

/* Where blocks cannot wait for each other, they first leave their totals in the tree. */
static br_status build_tree(br_launcher *run, const br_piece *piece, int64_t blocks) {
    br_piece counting = *piece, level = {piece->box};
    counting.figures[BR_SCALAR_COUNTING] = 1;
    BR_TRY(br_launch_piece(run, BR_ENTRY_MAIN, &counting));
    int64_t *figures = level.figures;
    figures[BR_SCALAR_CHUNK] = BR_FAMILIES * BR_WARP;
    /* No block comes after the last, whose total may be of too few elements. */
    for (int64_t nodes = blocks, full = blocks - 1; full > 1; full /= BR_WARP) {
        nodes = br_ceil_div(nodes, BR_WARP);
        figures[BR_SCALAR_BEGIN] = figures[BR_SCALAR_PITCH];
        figures[BR_SCALAR_END] = full;
        figures[BR_SCALAR_PITCH] += nodes * BR_WARP;
        level.blocks = br_ceil_div(full, figures[BR_SCALAR_CHUNK]);
        BR_TRY(br_launch_piece(run, BR_ENTRY_FOLD, &level));
    }
    return BR_OK;
}

br_status br_launch_in_order(br_launcher *run, br_piece *piece) {
    const br_tiling *tiling = &run->plan->tiling;
    bool can_wait = !run->graph->here->device.target.is_portable;
    int64_t count = piece->figures[BR_SCALAR_END];
    piece->figures[BR_SCALAR_CHUNK] = br_chunk_for(tiling, BR_ENTRY_MAIN, count);
    int64_t blocks = br_ceil_div(count, piece->figures[BR_SCALAR_CHUNK]);
    /* A lone block neither publishes nor looks back. */
    BR_TRY(br_bind_scratch(run, 0, blocks > 1 ? br_status_nodes(blocks) * tiling->status_bytes : 0,
                           can_wait));
    if (blocks > 1 && !can_wait)
        BR_TRY(build_tree(run, piece, blocks));
    return br_launch_piece(run, BR_ENTRY_MAIN, piece);
}

br_status br_run_scan(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    br_piece piece = br_whole_piece(wiring);
    int wire = wiring->results[0];
    br_box whole = br_whole_box(wiring->values[wire]);
    BR_TRY(br_hold_inputs(run, &piece.box));
    br_wire_in_place(run->graph, wiring, BR_WIRE_RESULT);
    BR_TRY(br_hold_outputs(run, &piece.box));
    if (wiring->wires[wire].in_place)
        wiring->holdings[wire] = wiring->holdings[wiring->donors[wire]];
    else
        BR_TRY(
            br_value_allocate(run->graph, wiring->values[wire], &whole, &wiring->holdings[wire]));
    BR_TRY(br_prepare_launch(run, &piece.box, &piece.box));
    return br_launch_in_order(run, &piece);
}

/* A vout's size is known only afterwards, and room for the most that it could take would often be
 * far too much. So it gets a little more than it needed last time, and the filter runs again if
 * that was too little. */

/* Pushes for each element. Vouts that share an entry only guess worse. */
static double *yield_of(br_graph *graph, const br_wiring *wiring, int number) {
    uint64_t kernel = wiring->nodes[wiring->ending]->kernel->id;
    return &graph->yields[br_hash_word(kernel, (uint64_t)number) % BR_COUNTOF(graph->yields)];
}

int64_t br_guess_pushes(br_graph *graph, const br_wiring *wiring, int number, int64_t count) {
    const ir_param *vout = wiring->wires[wiring->results[number]].param;
    int64_t most = INT64_MAX / 4 / vout->type->size;
    int64_t each = wiring->calls[wiring->ending].summary->pushes_once ? 1 : vout->most_pushes;
    if (each > 0)
        most = br_min(most / count, each) * count;
    /* Running long work twice would cost more than the memory is worth. */
    for (int i = 0; i < wiring->group.call_count && each == 1; i++)
        if (wiring->calls[i].summary->has_loop)
            return most;
    double expected = *yield_of(graph, wiring, number) * (double)count;
    int64_t guess = expected < (double)most ? (int64_t)expected : most;
    guess += guess / 32 + br_min(br_memory_allowance(graph) / 4 / vout->type->size, 16 * count);
    /* Rounded, so that the pool has a buffer of that size next time. */
    return br_min(br_round_up(guess, br_power_at_most(guess / 32)), most);
}

static int64_t capacity_of(const br_holding *holding) {
    return holding ? holding->box.shape.extent[0] : 0;
}

static br_status make_room(br_launcher *run, int number, int64_t needed) {
    int wire = run->wiring->results[number];
    br_value *value = run->wiring->values[wire];
    br_holding **holding = &run->wiring->holdings[wire];
    br_value_clear(value);
    *holding = NULL;
    int64_t guess = br_guess_pushes(run->graph, run->wiring, number,
                                    br_shape_count(br_group_shape(run->wiring)));
    br_box box = {.shape = {{br_max(guess, needed), 1, 1, 1}}};
    if (box.shape.extent[0] > 0 &&
        br_value_add_holding(run->graph, value, &box, NULL, holding) == BR_OK)
        return BR_OK;
    box.shape.extent[0] = needed;
    return needed > 0 ? br_value_add_holding(run->graph, value, &box, NULL, holding) : BR_OK;
}

br_status br_launch_filter(br_launcher *run, const br_box *box) {
    br_piece piece = {*box, {[BR_SCALAR_END] = br_shape_count(&box->shape)}};
    BR_TRY(br_prepare_launch(run, box, box));
    BR_TRY(
        br_bind_scratch(run, 1, run->wiring->result_count * (int64_t)sizeof(br_push_report), true));
    return br_launch_in_order(run, &piece);
}

br_status br_read_pushes(br_launcher *run, const br_box *box, br_push_report *reports) {
    br_device *device = &run->graph->here->device;
    int count = run->wiring->result_count;
    BR_TRY(device->driver->copy(device, BR_TO_HOST, reports, run->scratch[1]->memory,
                                count * (int64_t)sizeof *reports));
    for (int i = 0; i < count; i++)
        if (reports[i].excess == 0)
            *yield_of(run->graph, run->wiring, i) =
                (double)reports[i].count / (double)br_shape_count(&box->shape);
    return BR_OK;
}

static br_status try_filter(br_launcher *run, br_push_report *reports) {
    br_box whole = br_group_box(run->wiring);
    BR_TRY(br_launch_filter(run, &whole));
    return br_read_pushes(run, &whole, reports);
}

/* Of several, the one that the reference would meet first. */
br_status br_check_pushes(br_wiring *wiring, const br_box *box, const br_push_report *reports) {
    int worst = 0;
    for (int i = 1; i < wiring->result_count; i++)
        worst = reports[i].excess > reports[worst].excess ? i : worst;
    if (reports[worst].excess == 0)
        return BR_OK;
    wiring->culprit = wiring->nodes[wiring->ending];
    br_box whole = br_group_box(wiring);
    int64_t end = br_box_index(&whole, box->origin) + br_shape_count(&box->shape);
    return br_fail_overflow(wiring->wires[wiring->results[worst]].param, &whole.shape,
                            end - reports[worst].excess);
}

static void trim(br_graph *graph, br_value *value, int64_t count) {
    br_holding *holding = value->holdings;
    bool is_wasteful = count <= capacity_of(holding) / 4;
    value->shape = (br_shape){{count, 1, 1, 1}};
    if (!holding || count == 0) {
        br_value_clear(value);
        return;
    }
    holding->box.shape = value->shape;
    br_value smaller = {.shape = value->shape, .element_size = value->element_size};
    if (is_wasteful && br_value_duplicate(graph, &smaller, value) == BR_OK) {
        br_value_clear(value);
        br_value_take_holding(value, &smaller, smaller.holdings);
    }
    br_value_clear(&smaller);
}

br_status br_run_filter(br_launcher *run) {
    br_wiring *wiring = run->wiring;
    br_box whole = br_group_box(wiring);
    br_push_report reports[IR_MAX_PARAMS];
    BR_TRY(br_hold_inputs(run, &whole));
    BR_TRY(br_hold_outputs(run, &whole));
    for (int i = 0; i < wiring->result_count; i++)
        BR_TRY(make_room(run, i, 0));
    BR_TRY(try_filter(run, reports));
    BR_TRY(br_check_pushes(wiring, &whole, reports));
    bool fits = true;
    for (int i = 0; i < wiring->result_count; i++) {
        if (reports[i].count > capacity_of(wiring->holdings[wiring->results[i]])) {
            fits = false;
            BR_TRY(make_room(run, i, reports[i].count));
        }
    }
    if (!fits)
        BR_TRY(try_filter(run, reports));
    for (int i = 0; i < wiring->result_count; i++)
        trim(run->graph, br_result_of(wiring, i), reports[i].count);
    return BR_OK;
}
