#include "plan/ranks/moves.h"

#include "base/cyclic.h"
#include "base/error.h"
#include "plan/spill/host.h"
#include "plan/storage.h"

#include <inttypes.h>
#include <stdlib.h>

/* What this rank sends or receives. It is counted first, and then listed. */
typedef struct traffic {
    int count;
    br_message *messages;
    br_box *boxes;
} traffic;

br_status br_add_for_message(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding) {
    int64_t size = br_shape_count(&box->shape) * value->element_size;
    br_store *store = br_spill_memory(graph, size);
    if (!store)
        return BR_FAIL(BR_ERROR_MEMORY,
                       "out of host memory: %" PRId64 " bytes are needed to pass between ranks",
                       size);
    br_status status = br_value_add_store(value, box, store, holding);
    br_store_drop(store);
    return status;
}

static bool is_empty(const br_box *box) {
    return br_shape_count(&box->shape) == 0;
}

static void add_common(traffic *list, const br_value *value, int rank, const br_box *held,
                       const br_box *wanted) {
    if (is_empty(held) || is_empty(wanted))
        return;
    br_box_run runs[BR_MAX_RUNS];
    for (int i = 0, count = br_box_runs(wanted, &value->shape, runs); i < count; i++) {
        br_box common;
        if (!br_box_intersect(&runs[i].elements, held, &common))
            continue;
        if (list->messages) {
            list->boxes[list->count] = common;
            list->messages[list->count] =
                (br_message){rank, NULL, br_shape_count(&common.shape) * value->element_size};
        }
        list->count++;
    }
}

static void find_traffic(const br_graph *graph, const br_value *value, const br_box *held,
                         const br_box *wanted, traffic *sends, traffic *receives) {
    sends->count = receives->count = 0;
    for (int rank = 0, own = br_rank(graph); rank < br_rank_count(graph); rank++) {
        if (rank == own)
            continue;
        add_common(sends, value, rank, &held[own], &wanted[rank]);
        add_common(receives, value, rank, &held[rank], &wanted[own]);
    }
}

/* Where the host can read the box packed, or NULL. */
static char *find_packed(const br_value *value, const br_box *box) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next) {
        bool is_on_host = holding->store  ? holding->store->memory != NULL
                          : holding->wrap ? !holding->wrap->owner
                                          : holding->station->device.shares_host_memory;
        if (is_on_host && br_box_contains(&holding->box, box) &&
            br_box_run_length(&holding->box, box) == br_shape_count(&box->shape))
            return (char *)br_holding_memory(holding) +
                   br_box_index(&holding->box, box->origin) * value->element_size;
    }
    return NULL;
}

/* `packed` and `arrived` only own the memory of the messages. */
static br_status exchange(br_graph *graph, br_value *value, traffic *sends, traffic *receives,
                          br_value *packed, br_value *arrived) {
    br_holding *holding;
    for (int i = 0; i < receives->count; i++) {
        BR_TRY(br_add_for_message(graph, arrived, &receives->boxes[i], &holding));
        receives->messages[i].data = br_holding_memory(holding);
    }
    for (int i = 0; i < sends->count; i++) {
        if ((sends->messages[i].data = find_packed(value, &sends->boxes[i])))
            continue;
        BR_TRY(br_add_for_message(graph, packed, &sends->boxes[i], &holding));
        BR_TRY(br_holding_fill(graph, holding, value));
        sends->messages[i].data = br_holding_memory(holding);
    }
    return br_ranks_exchange(graph, sends->messages, sends->count, receives->messages,
                             receives->count);
}

static br_status deliver(br_graph *graph, br_value *value, br_value *arrived) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        for (const br_holding *piece = arrived->holdings; piece; piece = piece->next)
            BR_TRY(br_holding_copy(graph, holding, piece));
    while (arrived->holdings)
        br_value_take_holding(value, arrived, arrived->holdings);
    return BR_OK;
}

static bool has_any_traffic(const br_graph *graph, const br_box *held, const br_box *wanted) {
    for (int rank = 0; rank < br_rank_count(graph); rank++)
        if (!is_empty(&wanted[rank]) && !br_box_contains(&held[rank], &wanted[rank]))
            return true;
    return false;
}

br_status br_move_boxes(br_graph *graph, br_value *value, const br_box *held,
                        const br_box *wanted) {
    if (!has_any_traffic(graph, held, wanted))
        return BR_OK;
    traffic sends = {0}, receives = {0};
    find_traffic(graph, value, held, wanted, &sends, &receives);
    size_t count = (size_t)sends.count + (size_t)receives.count;
    if (!(sends.boxes = malloc((count + 1) * (sizeof(br_box) + sizeof(br_message)))))
        return BR_FAIL_MEMORY();
    sends.messages = (br_message *)(sends.boxes + count);
    receives = (traffic){0, sends.messages + sends.count, sends.boxes + sends.count};
    find_traffic(graph, value, held, wanted, &sends, &receives);

    br_value packed = {.shape = value->shape, .element_size = value->element_size};
    br_value arrived = packed;
    br_status status = exchange(graph, value, &sends, &receives, &packed, &arrived);
    br_value_clear(&packed);
    if (status == BR_OK)
        status = deliver(graph, value, &arrived);
    br_value_clear(&arrived);
    free(sends.boxes);
    return status;
}
