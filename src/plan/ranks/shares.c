#include "plan/ranks/shares.h"

#include "base/error.h"
#include "base/hash.h"
#include "plan/ranks/moves.h"
#include "plan/reach.h"
#include "plan/spill/fit.h"
#include "plan/storage.h"

#include <stdlib.h>

static bool may_meet_limit(const br_graph *graph, const br_wiring *wiring) {
    int64_t limit = graph->settings->memory_limit;
    double bytes = 0;
    for (int i = 0; limit && i < wiring->group.wire_count; i++)
        bytes += (double)br_value_bytes(wiring->values[i]);
    return bytes > (double)limit / 4;
}

br_status br_shares_open(br_graph *graph, br_wiring *wiring, br_shares *shares) {
    const br_shape *shape = br_group_shape(wiring);
    int count = br_rank_count(graph);
    *shares = (br_shares){graph, wiring, br_rank(graph), count, br_busy_ranks(graph, shape)};
    shares->may_meet_limit = may_meet_limit(graph, wiring);
    shares->key = br_ranks_begin_calls(graph, wiring->nodes, wiring->group.call_count);
    if (!(shares->positions = malloc(3 * (size_t)count * sizeof(br_box))))
        return BR_FAIL_MEMORY();
    shares->slabs = shares->positions + count;
    shares->boxes = shares->slabs + count;
    for (int rank = 0; rank < count; rank++)
        shares->positions[rank] = br_ranks_part(graph, shape, rank);
    return BR_OK;
}

void br_shares_close(br_shares *shares) {
    free(shares->positions);
}

void br_share_all(br_shares *shares) {
    shares->busy = shares->count;
    for (int rank = 0; rank < shares->count; rank++)
        shares->positions[rank] = br_group_box(shares->wiring);
    shares->key = ~shares->key;
    shares->reaches = NULL;
}

void br_share_by_result(br_shares *shares, const br_shape *folded) {
    int axis = br_cut_axis(folded);
    int64_t length = br_group_shape(shares->wiring)->extent[axis] / folded->extent[axis];
    shares->busy = br_busy_ranks(shares->graph, folded);
    for (int rank = 0; rank < shares->count; rank++) {
        br_box slab = br_ranks_part(shares->graph, folded, rank);
        shares->positions[rank].origin[axis] = slab.origin[axis] * length;
        shares->positions[rank].shape.extent[axis] = slab.shape.extent[axis] * length;
    }
    shares->key = br_hash_word(shares->key, (uint64_t)length);
}

const br_box *br_list_slabs(br_shares *shares, const br_shape *shape) {
    for (int rank = 0; rank < shares->count; rank++)
        shares->slabs[rank] = br_ranks_part(shares->graph, shape, rank);
    return shares->slabs;
}

const br_box *br_list_reaches(br_shares *shares, int wire) {
    size_t wires = (size_t)shares->wiring->group.wire_count;
    for (size_t rank = 0; rank < (size_t)shares->count; rank++)
        shares->boxes[rank] = shares->reaches[rank * wires + (size_t)wire];
    return shares->boxes;
}

static uint64_t survey_key(const br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    uint64_t key = br_hash_word(shares->key, br_hash_structure(wiring));
    for (int i = 0; i < wiring->group.wire_count; i++)
        key = br_hash_bytes(br_hash_word(key, wiring->wires[i].role), &wiring->values[i]->shape,
                            sizeof(br_shape));
    return key | 1;
}

/* The work grows with the number of ranks, and a loop asks the same again and again. */
br_status br_find_reaches(br_shares *shares) {
    if (shares->reaches)
        return BR_OK;
    uint64_t key = survey_key(shares);
    struct br_survey *survey = &shares->graph->ranks->surveys[key / 2 % BR_SURVEYS];
    if (survey->key != key) {
        size_t wires = (size_t)shares->wiring->group.wire_count;
        free(survey->reaches);
        *survey = (struct br_survey){0, calloc((size_t)shares->count * wires, sizeof(br_box))};
        if (!survey->reaches)
            return BR_FAIL_MEMORY();
        for (size_t rank = 0; rank < (size_t)shares->busy; rank++)
            BR_TRY(br_find_reach(shares->graph, shares->wiring, &shares->positions[rank],
                                 survey->reaches + rank * wires));
        survey->key = key;
    }
    shares->reaches = survey->reaches;
    return BR_OK;
}

/* A table of which all read the same large part is made whole, and so is not sent again. */
static br_status fetch(br_shares *shares, br_value *value, const br_box *wanted) {
    bool is_table = br_shape_count(&wanted->shape) > br_shape_count(&value->shape) / 2;
    for (int rank = 1; rank < shares->busy; rank++)
        is_table &=
            br_box_contains(wanted, &wanted[rank]) && br_box_contains(&wanted[rank], wanted);
    if (is_table)
        return br_make_whole(shares->graph, value);
    BR_TRY(br_move_boxes(shares->graph, value, br_list_slabs(shares, &value->shape), wanted));
    return br_has_share(shares) ? br_widen_slab(shares->graph, value, &wanted[shares->rank])
                                : BR_OK;
}

br_status br_fetch_operands(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_value *value = wiring->values[i];
        bool gathers = wiring->wires[i].role == BR_WIRE_GATHER;
        if (!gathers && wiring->wires[i].role != BR_WIRE_INPUT)
            continue;
        BR_TRY(br_defer_zeros(value));
        if (!value->is_cut)
            continue;
        if (gathers)
            BR_TRY(br_find_reaches(shares));
        BR_TRY(fetch(shares, value, gathers ? br_list_reaches(shares, i) : shares->positions));
    }
    return BR_OK;
}

br_status br_run_share(br_shares *shares, const void *seed) {
    if (!br_has_share(shares))
        return BR_OK;
    br_course course =
        br_plan_steps(shares->graph, shares->wiring, &shares->positions[shares->rank], INT64_MAX);
    return br_run_within_memory(shares->graph, shares->wiring, &course, seed);
}

/* Slabs and halos differ, so the limit that all have may be too low for only some. That is a fault
 * of the program, which all report, or have stencils run one by one for. */
br_status br_compare_outcomes(const br_shares *shares, br_status status, int busy) {
    br_status shortage = status == BR_ERROR_MEMORY ? status : BR_OK;
    if (!shares->may_meet_limit ||
        (shortage = br_ranks_share_failure(shares->graph, shortage)) == BR_OK)
        return br_ranks_follow_first(shares->graph, status, busy);
    shares->wiring->culprit = NULL;
    return shortage;
}

br_status br_deal_out(br_shares *shares, br_value *value, const br_box *held) {
    if (br_shape_count(&held[shares->rank].shape) == 0)
        br_value_clear(value);
    value->is_cut = true;
    BR_TRY(br_move_boxes(shares->graph, value, held, br_list_slabs(shares, &value->shape)));
    return br_keep_slab(shares->graph, value);
}
