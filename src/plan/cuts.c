#include "plan/cuts.h"

#include "base/error.h"
#include "plan/launcher.h"

#include <stdlib.h>

static const br_holding *covering(const br_graph *graph, const br_value *value, const br_box *box) {
    const br_holding *holding = value->holdings;
    while (holding &&
           !(br_reaches(graph->here, holding) && br_box_covers(&holding->box, box, &value->shape)))
        holding = holding->next;
    return holding;
}

/* Most launches have or want whole values, and are spared the analysis. */
static bool takes_whole(const br_graph *graph, const br_wiring *wiring, const br_box *positions,
                        const br_value *value) {
    br_box whole = br_whole_box(value);
    return covering(graph, value, &whole) ||
           (br_shape_equal(&positions->shape, br_group_shape(wiring)) && !value->is_cut &&
            !br_has_part_here(graph, value));
}

static br_status hold_gather(br_graph *graph, br_wiring *wiring, int wire, const br_box *positions,
                             br_box **reach) {
    br_value *value = wiring->values[wire];
    br_box wanted = br_whole_box(value);
    if (!takes_whole(graph, wiring, positions, value)) {
        if (!*reach) {
            *reach = calloc((size_t)wiring->group.wire_count, sizeof(br_box));
            if (!*reach)
                return BR_FAIL_MEMORY();
            BR_TRY(br_find_reach(graph, wiring, positions, *reach));
        }
        const br_holding *found = covering(graph, value, &(*reach)[wire]);
        if (found || value->is_cut || !br_shape_equal(&positions->shape, br_group_shape(wiring)))
            wanted = found ? found->box : (*reach)[wire];
    }
    return br_value_on_device(graph, value, &wanted, &wiring->holdings[wire]);
}

br_status br_hold_gathers(br_graph *graph, br_wiring *wiring, const br_box *positions) {
    br_box *reach = NULL;
    br_status status = BR_OK;
    for (int i = 0; i < wiring->group.wire_count && status == BR_OK; i++)
        if (wiring->wires[i].role == BR_WIRE_GATHER)
            status = hold_gather(graph, wiring, i, positions, &reach);
    free(reach);
    return status;
}

int64_t br_note_cuts(br_wiring *wiring) {
    int64_t longest = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_wire *wire = &wiring->wires[i];
        wire->cut_axes = wire->cyclic_axes = 0;
        for (int axis = 0; br_is_indexed(wire) && wiring->holdings[i] && axis < BR_MAX_RANK;
             axis++) {
            const br_box *held = &wiring->holdings[i]->box;
            const br_shape *shape = &wiring->values[i]->shape;
            if (held->origin[axis] == 0 && held->shape.extent[axis] == shape->extent[axis])
                continue;
            wire->cut_axes |= (uint8_t)(1 << axis);
            wire->cyclic_axes |= (uint8_t)(br_passes_end(held, shape, axis) << axis);
            longest = br_max(longest, shape->extent[axis]);
        }
    }
    return longest;
}

int64_t br_cut_scalar(const br_wiring *wiring, const br_scalar_source *source) {
    if (!wiring->holdings[source->owner]) /* an empty stream, in a general form */
        return 0;
    const br_box *held = &wiring->holdings[source->owner]->box;
    int64_t first = held->origin[source->item];
    if (source->kind == BR_SCALAR_WIRE_HELD)
        return held->shape.extent[source->item];
    return first < 0 ? first + wiring->values[source->owner]->shape.extent[source->item] : first;
}

/* A wire's holding while a launch has a copy of its reach, which no value knows of. */
typedef struct loan {
    br_holding *lender;
    br_holding part;
} loan;

static br_status lend(br_graph *graph, br_holding **holding, const br_box *reach, loan *lent) {
    br_value *value = (*holding)->value;
    lent->part = (br_holding){.box = *reach, .station = graph->here, .value = value};
    BR_TRY(br_pool_take(&graph->here->pool, br_shape_count(&reach->shape) * value->element_size,
                        &lent->part.buffer));
    lent->lender = *holding;
    *holding = &lent->part;
    return br_holding_copy(graph, &lent->part, lent->lender);
}

br_status br_launch_on_reach(br_graph *graph, br_wiring *wiring, const br_box *positions,
                             br_status (*launch)(void *data, const br_box *positions), void *data) {
    if (graph->settings->debug.pieces <= 1)
        return launch(data, positions);
    int count = wiring->group.wire_count;
    br_box *reach = calloc((size_t)count + 1, sizeof *reach);
    loan *loans = calloc((size_t)count + 1, sizeof *loans);
    br_status status =
        reach && loans ? br_find_reach(graph, wiring, positions, reach) : BR_FAIL_MEMORY();
    for (int i = 0; i < count && status == BR_OK; i++)
        if (br_is_indexed(&wiring->wires[i]) && wiring->holdings[i] &&
            !br_shape_equal(&reach[i].shape, &wiring->holdings[i]->box.shape))
            status = lend(graph, &wiring->holdings[i], &reach[i], &loans[i]);
    if (status == BR_OK)
        status = launch(data, positions);
    for (int i = 0; loans && i < count; i++) {
        if (!loans[i].lender)
            continue;
        if (status == BR_OK && wiring->wires[i].role == BR_WIRE_TARGET)
            status = br_holding_copy(graph, loans[i].lender, &loans[i].part);
        wiring->holdings[i] = loans[i].lender;
        br_pool_give(&graph->here->pool, loans[i].part.buffer);
    }
    free(loans);
    free(reach);
    return status;
}
