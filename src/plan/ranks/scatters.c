/* scatters.c: the scatters for which no rank needs all of the positions. */
#include "plan/ranks/shares.h"

#include "base/cyclic.h"
#include "plan/ranks/moves.h"
#include "plan/storage.h"

#include <string.h>

static bool is_target(const br_wiring *wiring, int wire) {
    return wiring->wires[wire].role == BR_WIRE_TARGET && br_value_bytes(wiring->values[wire]) > 0;
}

static bool follow_each_other(const br_box *boxes, int count, int axis) {
    for (int i = 1; i < count; i++)
        if (boxes[i].origin[axis] < boxes[i - 1].origin[axis] + boxes[i - 1].shape.extent[axis])
            return false;
    return true;
}

static bool is_target_apart(br_shares *shares, int wire) {
    const br_box *reaches = br_list_reaches(shares, wire);
    bool are_apart = false;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        are_apart |= follow_each_other(reaches, shares->busy, axis);
        for (int rank = 0; rank < shares->busy; rank++)
            if (br_passes_end(&reaches[rank], &shares->wiring->values[wire]->shape, axis))
                return false;
    }
    return are_apart;
}

/* The most that any rank touches. */
static int64_t bytes_touched(br_shares *shares, int wire) {
    const br_box *reaches = br_list_reaches(shares, wire);
    int64_t most = 0;
    for (int rank = 0; rank < shares->busy; rank++)
        most = br_max(most, br_shape_count(&reaches[rank].shape));
    return most * shares->wiring->values[wire]->element_size;
}

/* Borrowed elements cannot flow in pieces, so they must be sure to fit the memory limit. */
bool br_are_targets_apart(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    int64_t bytes = 0, limit = shares->graph->settings->memory_limit;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (is_target(wiring, i) && !is_target_apart(shares, i))
            return false;
        if (limit && wiring->wires[i].role != BR_WIRE_FUSED)
            bytes += bytes_touched(shares, i);
    }
    return bytes <= limit / 4;
}

static bool can_take_slab(const br_wiring *wiring, int wire) {
    const br_value *previous = br_source_of(wiring, wire);
    for (const br_holding *holding = previous->holdings; holding; holding = holding->next)
        if (!br_holding_memory(holding) || br_is_shared(holding))
            return false;
    return previous->is_cut && br_source_ends(wiring, wire);
}

static br_status borrow_reach(br_shares *shares, int wire) {
    br_graph *graph = shares->graph;
    br_value *target = shares->wiring->values[wire], *previous = br_source_of(shares->wiring, wire);
    const br_box *reaches = br_list_reaches(shares, wire);
    if (br_has_share(shares))
        br_leave_room(graph, &target->shape, &reaches[shares->rank]);
    target->is_cut = true;
    if (can_take_slab(shares->wiring, wire))
        while (previous->holdings)
            br_value_take_holding(target, previous, previous->holdings);
    else
        BR_TRY(br_copy_slab(graph, target, previous));
    BR_TRY(br_move_boxes(graph, target, br_list_slabs(shares, &target->shape), reaches));
    return br_has_share(shares) ? br_value_on_device(graph, target, &reaches[shares->rank],
                                                     &shares->wiring->holdings[wire])
                                : BR_OK;
}

static br_status return_reach(br_shares *shares, int wire) {
    br_graph *graph = shares->graph;
    br_value *target = shares->wiring->values[wire];
    const br_holding *written = shares->wiring->holdings[wire];
    for (const br_holding *other = target->holdings; other && written; other = other->next)
        if (other != written)
            BR_TRY(br_holding_copy(graph, other, written));
    BR_TRY(br_move_boxes(graph, target, br_list_reaches(shares, wire),
                         br_list_slabs(shares, &target->shape)));
    return br_keep_slab(graph, target);
}

static br_status run_on_borrowed(br_shares *shares) {
    br_course course =
        br_plan_steps(shares->graph, shares->wiring, &shares->positions[shares->rank], INT64_MAX);
    return br_run_course(shares->graph, shares->wiring, &course, NULL);
}

/* As in writing a view. Each rank borrows the elements that it may write, and gives them back. */
br_status br_scatter_apart(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    BR_TRY(br_fetch_operands(shares));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (is_target(wiring, i))
            BR_TRY(borrow_reach(shares, i));
    br_status status = br_has_share(shares) ? run_on_borrowed(shares) : BR_OK;
    BR_TRY(br_compare_outcomes(shares, status, shares->busy));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (is_target(wiring, i))
            BR_TRY(return_reach(shares, i));
    return BR_OK;
}

bool br_has_small_bins(const br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role == BR_WIRE_TARGET && i != wiring->results[0])
            return false;
    int64_t bins = br_shape_count(&br_result_of(wiring, 0)->shape);
    return bins > 0 && bins <= br_shape_count(br_group_shape(wiring)) / shares->count;
}

static const br_box *whole_on_one_rank(const br_shares *shares, br_box *boxes, int rank,
                                       const br_value *value) {
    memset(boxes, 0, (size_t)shares->count * sizeof *boxes);
    boxes[rank] = br_whole_box(value);
    return boxes;
}

/* Runs the rank's share as if the bins that have arrived were the call's previous ones. */
static br_status fold_into_arrived(br_shares *shares, br_value *bins) {
    br_value arrived = {.shape = bins->shape, .element_size = bins->element_size, .readers = 1};
    br_operand *operand = br_operand_writing(bins);
    br_value *previous = operand->read;
    br_value_take_holding(&arrived, bins, bins->holdings);
    operand->read = &arrived;
    br_status status = br_run_share(shares, NULL);
    operand->read = previous;
    br_value_clear(&arrived);
    return status;
}

/* An operator need have no identity for a second copy of the bins to start from. So the one copy
 * goes from rank to rank, which takes as long as one process would, but no rank's memory. */
br_status br_scatter_in_turn(br_shares *shares) {
    br_graph *graph = shares->graph;
    br_wiring *wiring = shares->wiring;
    br_value *bins = br_result_of(wiring, 0);
    BR_TRY(br_fetch_operands(shares));
    BR_TRY(br_make_whole(graph, br_source_of(wiring, wiring->results[0])));
    BR_TRY(br_compare_outcomes(shares, shares->rank == 0 ? br_run_share(shares, NULL) : BR_OK, 1));
    for (int rank = 1; rank < shares->busy; rank++) {
        BR_TRY(br_move_boxes(graph, bins, whole_on_one_rank(shares, shares->slabs, rank - 1, bins),
                             whole_on_one_rank(shares, shares->boxes, rank, bins)));
        BR_TRY(br_compare_outcomes(
            shares, rank == shares->rank ? fold_into_arrived(shares, bins) : BR_OK, shares->count));
    }
    return br_deal_out(shares, bins,
                       whole_on_one_rank(shares, shares->boxes, shares->busy - 1, bins));
}
