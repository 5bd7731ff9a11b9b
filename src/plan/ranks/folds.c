/* folds.c: reductions and scans on several ranks. Each rank folds its slab, and those results are
 * folded in the order of the ranks. So the tree depends on their number, and on nothing else new.
 */
#include "plan/ranks/shares.h"

#include "base/error.h"
#include "plan/spill/fit.h"
#include "plan/storage.h"

#include <stdlib.h>

/* Host memory for each of a group's results: this rank's, those of the `givers` for `width` of its
 * elements, and their fold. */
typedef struct partials {
    int givers;
    int64_t width;
    char *memory;
    char *own[BR_MAX_SIBLINGS], *slabs[BR_MAX_SIBLINGS];
    void *folded[BR_MAX_SIBLINGS];
} partials;

/* Reductions that share a group have elements of one size. */
static br_status make_partials(const br_wiring *wiring, int64_t own_count, partials *p) {
    int64_t size = br_result_of(wiring, 0)->element_size;
    int64_t each = (own_count + (p->givers + 1) * p->width) * size;
    if (!(p->memory = calloc((size_t)wiring->result_count, (size_t)br_max(each, 1))))
        return BR_FAIL_MEMORY();
    for (int i = 0; i < wiring->result_count; i++) {
        p->slabs[i] = p->memory + i * each;
        p->folded[i] = p->slabs[i] + p->givers * p->width * size;
        p->own[i] = (char *)p->folded[i] + p->width * size;
    }
    return BR_OK;
}

static br_status fold_partials(br_shares *shares, const partials *p, int count) {
    return br_fold_slabs(shares->graph, shares->wiring, (const void *const *)p->slabs, count,
                         p->width, p->folded);
}

/* Takes the first element of each result of the givers, and gives them all to every rank. */
static br_status gather_elements(br_shares *shares, partials *p) {
    const br_wiring *wiring = shares->wiring;
    BR_TRY(make_partials(wiring, 0, p));
    for (int i = 0; i < wiring->result_count; i++) {
        br_value *result = br_result_of(wiring, i);
        int64_t size = result->element_size;
        if (shares->rank < p->givers)
            BR_TRY(br_value_read_box(shares->graph, result, &(br_box){.shape = {{1, 1, 1, 1}}},
                                     p->slabs[i] + shares->rank * size));
        br_value_clear(result);
        BR_TRY(br_ranks_gather_each(shares->graph, p->slabs[i], size, p->givers));
    }
    return BR_OK;
}

static br_status combine_elements(br_shares *shares, partials *p) {
    const br_wiring *wiring = shares->wiring;
    BR_TRY(gather_elements(shares, p));
    BR_TRY(fold_partials(shares, p, p->givers));
    for (int i = 0; i < wiring->result_count; i++)
        BR_TRY(shares->graph->ranks->have_same_bits
                   ? br_value_upload(shares->graph, br_result_of(wiring, i), p->folded[i])
                   : br_upload_slab(shares->graph, br_result_of(wiring, i), p->folded[i]));
    return BR_OK;
}

/* Each rank gets its slab of every giver's result. */
static br_status deal_columns(br_shares *shares, const partials *p, int number,
                              br_message *messages) {
    br_graph *graph = shares->graph;
    br_value *result = br_result_of(shares->wiring, number);
    int64_t size = p->width * result->element_size;
    br_message *receives = messages + shares->count;
    int send_count = 0, receive_count = 0;
    if (br_has_share(shares)) {
        br_box slab = br_own_part(graph, &result->shape);
        BR_TRY(br_value_download(graph, result, p->own[number]));
        BR_TRY(br_value_read_box(graph, result, &slab, p->slabs[number] + shares->rank * size));
    }
    br_value_clear(result);
    for (int rank = 0; rank < shares->count; rank++) {
        int64_t start = br_part_offset(graph, result, rank);
        int64_t end = br_part_offset(graph, result, rank + 1);
        if (rank != shares->rank && br_has_share(shares) && end > start)
            messages[send_count++] = (br_message){rank, p->own[number] + start, end - start};
        if (rank != shares->rank && rank < p->givers && size > 0)
            receives[receive_count++] = (br_message){rank, p->slabs[number] + rank * size, size};
    }
    return br_ranks_exchange(graph, messages, send_count, receives, receive_count);
}

static br_status combine_columns(br_shares *shares, partials *p) {
    br_graph *graph = shares->graph;
    const br_wiring *wiring = shares->wiring;
    const br_shape *shape = &br_result_of(wiring, 0)->shape;
    br_box slab = br_own_part(graph, shape);
    p->width = br_shape_count(&slab.shape);
    BR_TRY(make_partials(wiring, br_shape_count(shape), p));
    br_message *messages = malloc(2 * (size_t)shares->count * sizeof *messages);
    br_status status = messages ? BR_OK : BR_FAIL_MEMORY();
    for (int i = 0; i < wiring->result_count && status == BR_OK; i++)
        status = deal_columns(shares, p, i, messages);
    free(messages);
    BR_TRY(status);
    status = p->width > 0 ? fold_partials(shares, p, p->givers) : BR_OK;
    BR_TRY(br_compare_outcomes(shares, status, br_busy_ranks(graph, shape)));
    for (int i = 0; i < wiring->result_count; i++)
        BR_TRY(br_upload_slab(graph, br_result_of(wiring, i), p->folded[i]));
    return BR_OK;
}

/* Where the result has several rows, a rank takes the positions that fold into its slab of that. */
static br_status reduce_whole_segments(br_shares *shares, const br_shape *folded, int axis) {
    const br_wiring *wiring = shares->wiring;
    bool are_slabs = folded->extent[axis] == br_group_shape(wiring)->extent[axis];
    br_share_by_result(shares, folded);
    BR_TRY(br_fetch_operands(shares));
    BR_TRY(br_compare_outcomes(shares, br_run_share(shares, NULL), shares->busy));
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role == BR_WIRE_RESULT)
            wiring->values[i]->is_cut = true;
        else if (wiring->wires[i].role == BR_WIRE_OUTPUT && !are_slabs)
            BR_TRY(br_deal_out(shares, wiring->values[i], shares->positions));
    }
    return BR_OK;
}

br_status br_reduce_on_ranks(br_shares *shares) {
    const br_shape *folded = &br_result_of(shares->wiring, 0)->shape;
    int axis = br_cut_axis(br_group_shape(shares->wiring));
    if (folded->extent[axis] > 1)
        return reduce_whole_segments(shares, folded, axis);
    BR_TRY(br_fetch_operands(shares));
    BR_TRY(br_compare_outcomes(shares, br_run_share(shares, NULL), shares->busy));
    partials p = {shares->busy, 1};
    br_status status =
        br_shape_count(folded) == 1 ? combine_elements(shares, &p) : combine_columns(shares, &p);
    free(p.memory);
    return status;
}

static br_status find_total(br_shares *shares) {
    br_wiring *wiring = shares->wiring;
    br_course course =
        br_plan_total(shares->graph, wiring, &shares->positions[shares->rank], INT64_MAX);
    br_status status = br_run_within_memory(shares->graph, wiring, &course, NULL);
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role == BR_WIRE_OUTPUT)
            br_value_clear(wiring->values[i]);
        wiring->holdings[i] = NULL;
    }
    return status;
}

static br_status scan_from_totals(br_shares *shares, partials *p) {
    br_status status = shares->rank < p->givers ? find_total(shares) : BR_OK;
    BR_TRY(br_compare_outcomes(shares, status, p->givers));
    BR_TRY(gather_elements(shares, p));
    bool is_seeded = shares->rank > 0 && br_has_share(shares);
    status = is_seeded ? fold_partials(shares, p, shares->rank) : BR_OK;
    if (status == BR_OK)
        status = br_run_share(shares, is_seeded ? p->folded[0] : NULL);
    BR_TRY(br_compare_outcomes(shares, status, shares->busy));
    br_result_of(shares->wiring, 0)->is_cut = true;
    return BR_OK;
}

/* Nothing follows the last slab, so that needs no total. */
br_status br_scan_on_ranks(br_shares *shares) {
    BR_TRY(br_fetch_operands(shares));
    partials p = {shares->busy - 1, 1};
    br_status status = scan_from_totals(shares, &p);
    free(p.memory);
    return status;
}
