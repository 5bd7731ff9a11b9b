/* filters.c: filters on several ranks. Each filters its slab, and what they have pushed is then
 * moved so that the result's slabs are even. */
#include "plan/ranks/shares.h"

#include "base/error.h"
#include "plan/storage.h"

#include <stdlib.h>

/* A file whose elements have moved to later positions. */
typedef struct shifted {
    br_store store;
    br_store *file;
    int64_t by;
} shifted;

static br_status read_shifted(br_store *store, const br_box *box, void *data) {
    const shifted *s = (shifted *)store;
    br_box before = *box;
    before.origin[0] -= s->by;
    return s->file->kind->read(s->file, &before, data);
}

static void destroy_shifted(br_store *store) {
    br_store_drop(((shifted *)store)->file);
    free(store);
}

static br_status shift(br_holding *holding, int64_t by) {
    static const br_store_kind kind = {.read = read_shifted, .destroy = destroy_shifted};
    holding->box.origin[0] += by;
    if (!holding->store || holding->store->memory)
        return BR_OK;
    shifted *made = malloc(sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (shifted){{&kind, 1}, holding->store, by};
    holding->store = &made->store;
    return BR_OK;
}

/* `counts` has a row for each rank, with a column for each vout and then its status. */
static br_status even_out(br_shares *shares, int number, const int64_t *counts) {
    const br_wiring *wiring = shares->wiring;
    br_value *value = br_result_of(wiring, number);
    int64_t total = 0;
    for (int rank = 0; rank < shares->count; rank++) {
        int64_t count = counts[rank * (wiring->result_count + 1) + number];
        shares->boxes[rank] = (br_box){{total}, {{count, 1, 1, 1}}};
        total += count;
    }
    value->shape = (br_shape){{total, 1, 1, 1}};
    for (br_holding *holding = value->holdings; holding; holding = holding->next)
        BR_TRY(shift(holding, shares->boxes[shares->rank].origin[0]));
    return total > 0 ? br_deal_out(shares, value, shares->boxes) : BR_OK;
}

/* An element that pushes too often is a fault of the program, not of its rank. So all report the
 * first, as one process would. */
static br_status filter_and_count(br_shares *shares, int64_t *counts) {
    br_wiring *wiring = shares->wiring;
    int vouts = wiring->result_count, width = vouts + 1;
    int64_t *own = counts + (int64_t)shares->rank * width;
    br_status status = br_run_share(shares, NULL);
    BR_TRY(br_compare_outcomes(shares, wiring->culprit ? BR_OK : status, shares->busy));
    own[vouts] = status;
    for (int i = 0; i < vouts && br_has_share(shares); i++)
        own[i] = br_result_of(wiring, i)->shape.extent[0];
    BR_TRY(
        br_ranks_gather_each(shares->graph, counts, width * (int64_t)sizeof *counts, shares->busy));
    for (int rank = 0; rank < shares->busy; rank++) {
        if ((status = (br_status)counts[rank * width + vouts]) == BR_OK)
            continue;
        BR_TRY(br_ranks_share_error(shares->graph, rank));
        wiring->culprit = wiring->nodes[wiring->ending];
        return status;
    }
    return BR_OK;
}

br_status br_filter_on_ranks(br_shares *shares) {
    const br_wiring *wiring = shares->wiring;
    int vouts = wiring->result_count;
    BR_TRY(br_fetch_operands(shares));
    int64_t *counts = calloc((size_t)shares->count * (size_t)(vouts + 1), sizeof *counts);
    if (!counts)
        return BR_FAIL_MEMORY();
    br_shape shapes[IR_MAX_PARAMS];
    for (int i = 0; i < vouts; i++)
        shapes[i] = br_result_of(wiring, i)->shape;
    br_status status = filter_and_count(shares, counts);
    for (int i = 0; i < vouts && status == BR_OK; i++)
        status = even_out(shares, i, counts);
    for (int i = 0; i < vouts && status != BR_OK; i++)
        br_result_of(wiring, i)->shape = shapes[i];
    free(counts);
    return status;
}
