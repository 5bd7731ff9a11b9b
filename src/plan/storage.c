#include "plan/storage.h"

#include "base/error.h"
#include "plan/spill/host.h"

#include <stdlib.h>

static void link_holding(br_value *value, br_holding *holding) {
    holding->value = value;
    holding->next = value->holdings;
    value->holdings = holding;
    if (holding->wrap)
        holding->wrap->occupant = value;
}

static void unlink_holding(br_value *value, br_holding *holding) {
    br_holding **link = &value->holdings;
    while (*link != holding)
        link = &(*link)->next;
    *link = holding->next;
    if (holding->wrap)
        holding->wrap->occupant = NULL;
}

/* Puts it in its station's list, after `older` or else first. */
static void enlist(br_holding *holding, br_holding *older) {
    br_station *station = holding->station;
    holding->older = older;
    holding->newer = older ? older->newer : station->oldest;
    *(older ? &older->newer : &station->oldest) = holding;
    *(holding->newer ? &holding->newer->older : &station->newest) = holding;
}

static void delist(const br_holding *holding) {
    br_station *station = holding->station;
    *(holding->older ? &holding->older->newer : &station->oldest) = holding->newer;
    *(holding->newer ? &holding->newer->older : &station->newest) = holding->older;
}

void br_holding_use(const br_graph *graph, br_holding *holding) {
    holding->used = graph->turn;
    if (!holding->buffer || !holding->newer)
        return;
    delist(holding);
    enlist(holding, holding->station->newest);
}

void br_holding_leave_pool(br_holding *holding) {
    delist(holding);
    holding->buffer = NULL;
    holding->station = NULL;
}

void br_holding_release(br_holding *holding) {
    unlink_holding(holding->value, holding);
    br_store_drop(holding->store);
    if (holding->buffer)
        delist(holding);
    if (holding->buffer && !br_is_shared(holding))
        br_pool_give(&holding->station->pool, holding->buffer);
    holding->previous_sharer->next_sharer = holding->next_sharer;
    holding->next_sharer->previous_sharer = holding->previous_sharer;
    free(holding);
}

br_status br_value_add_holding(br_graph *graph, br_value *value, const br_box *box, br_wrap *wrap,
                               br_holding **holding) {
    br_buffer *buffer = NULL;
    if (!wrap)
        BR_TRY(br_pool_take(&graph->here->pool, br_shape_count(&box->shape) * value->element_size,
                            &buffer));
    br_holding *added = malloc(sizeof *added);
    if (!added) {
        br_pool_give(&graph->here->pool, buffer);
        return BR_FAIL_MEMORY();
    }
    *added = (br_holding){.box = *box, .station = graph->here, .buffer = buffer, .wrap = wrap};
    added->used = graph->turn;
    if (buffer)
        enlist(added, graph->here->newest);
    added->next_sharer = added->previous_sharer = added;
    link_holding(value, added);
    *holding = added;
    return BR_OK;
}

br_status br_value_add_store(br_value *value, const br_box *box, br_store *store,
                             br_holding **holding) {
    br_holding *added = malloc(sizeof *added);
    if (!added)
        return BR_FAIL_MEMORY();
    *added = (br_holding){.box = *box, .store = store};
    added->next_sharer = added->previous_sharer = added;
    store->references++;
    link_holding(value, added);
    *holding = added;
    return BR_OK;
}

br_status br_value_add_on_host(br_graph *graph, br_value *value, const br_box *box,
                               br_holding **holding) {
    br_store *store;
    BR_TRY(br_spill_store_create(graph, graph->here, box, value->element_size, &store));
    br_status status = br_value_add_store(value, box, store, holding);
    br_store_drop(store);
    return status;
}

br_status br_value_allocate(br_graph *graph, br_value *value, const br_box *box,
                            br_holding **holding) {
    br_wrap *wrap = value->destination;
    bool is_free = wrap && br_reaches_wrap(graph->here, wrap) && !wrap->occupant &&
                   br_shape_equal(&box->shape, &value->shape);
    return br_value_add_holding(graph, value, box, is_free ? wrap : NULL, holding);
}

void br_value_take_holding(br_value *taker, br_value *giver, br_holding *holding) {
    unlink_holding(giver, holding);
    link_holding(taker, holding);
}

/* Does nothing if the holding is wrapped or not whole, or if the host is out of memory. */
static void share_holding(br_value *alias, br_holding *holding) {
    if (holding->wrap || !br_shape_equal(&holding->box.shape, &holding->value->shape))
        return;
    if (!br_holding_memory(holding)) {
        br_value_add_reshaped(alias, holding->store, &holding->box.shape);
        return;
    }
    br_holding *shared = malloc(sizeof *shared);
    if (!shared)
        return;
    *shared = *holding;
    shared->box = br_whole_box(alias);
    shared->previous_sharer = holding;
    holding->next_sharer->previous_sharer = shared;
    holding->next_sharer = shared;
    if (shared->store)
        shared->store->references++;
    if (shared->station)
        enlist(shared, holding);
    link_holding(alias, shared);
}

bool br_value_share(br_value *alias, const br_value *value) {
    for (br_holding *holding = value->holdings; holding; holding = holding->next)
        share_holding(alias, holding);
    alias->past = value->past;
    return alias->holdings || !value->holdings;
}

void br_value_visit_aliases(const br_value *value, void (*visit)(br_value *alias, void *data),
                            void *data) {
    for (const br_holding *own = value->holdings; own; own = own->next)
        for (br_holding *other = own->next_sharer; other != own; other = other->next_sharer)
            visit(other->value, data);
}

void br_value_clear(br_value *value) {
    br_value_keep_only(value, NULL);
}

void br_value_keep_only(br_value *value, const br_holding *kept) {
    for (br_holding *holding = value->holdings, *next; holding; holding = next) {
        next = holding->next;
        if (holding != kept)
            br_holding_release(holding);
    }
}

/* Adds a copy of `box`, in the pool or on the host. */
static br_status add_copy(br_graph *graph, br_value *value, const br_box *box, bool is_on_host,
                          br_holding **holding) {
    BR_TRY(is_on_host ? br_value_add_on_host(graph, value, box, holding)
                      : br_value_add_holding(graph, value, box, NULL, holding));
    br_status status = br_holding_fill(graph, *holding, value);
    if (status != BR_OK)
        br_holding_release(*holding);
    return status;
}

/* A reshape often ends with the call that reads it, and the next would have to copy again. */
static void offer_copy(br_value *alias, void *data) {
    br_holding *copy = data;
    for (const br_holding *own = alias->holdings; own; own = own->next)
        if (br_reaches(copy->station, own) && br_shape_equal(&own->box.shape, &alias->shape))
            return;
    share_holding(alias, copy);
}

br_holding *br_value_find(const br_graph *graph, const br_value *value, const br_box *box) {
    for (br_holding *holding = value->holdings; holding; holding = holding->next) {
        if (br_reaches(graph->here, holding) && br_box_contains(&holding->box, box)) {
            br_holding_use(graph, holding);
            return holding;
        }
    }
    return NULL;
}

br_status br_value_on_device(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding) {
    if ((*holding = br_value_find(graph, value, box)))
        return BR_OK;
    /* Holdings must cover the value, so zeros are made whole. */
    br_box whole = br_whole_box(value);
    BR_TRY(add_copy(graph, value, value->holdings ? box : &whole, false, holding));
    br_value_visit_aliases(value, offer_copy, *holding);
    return BR_OK;
}

br_status br_value_duplicate(br_graph *graph, br_value *copy, const br_value *original) {
    br_box whole = br_whole_box(copy);
    br_holding *holding;
    BR_TRY(br_value_allocate(graph, copy, &whole, &holding));
    return br_holding_fill(graph, holding, original);
}

/* Linux would let the CPU take memory that the host does not have. */
static bool host_lacks_room(const br_graph *graph, const br_value *value) {
    const br_pool *pool = &graph->here->pool;
    int64_t bytes = br_value_bytes(value);
    return graph->here->device.shares_host_memory && bytes > br_surely_fitting_bytes(graph) &&
           !value->destination && bytes > pool->held - pool->used &&
           bytes - (pool->held - pool->used) > br_room_on_host(graph);
}

static br_status find_room(br_graph *graph, br_value *value, br_holding **holding) {
    br_box whole = br_whole_box(value);
    if ((*holding = br_value_find(graph, value, &whole)))
        return BR_OK;
    br_status status = host_lacks_room(graph, value)
                           ? BR_ERROR_MEMORY
                           : br_value_allocate(graph, value, &whole, holding);
    if (status != BR_ERROR_MEMORY)
        return status;
    for (*holding = value->holdings; *holding; *holding = (*holding)->next)
        if (((*holding)->wrap || ((*holding)->store && br_can_write_over(*holding))) &&
            br_box_contains(&(*holding)->box, &whole))
            return BR_OK;
    br_wrap *wrap = value->destination;
    return wrap && !wrap->occupant ? br_value_add_holding(graph, value, &whole, wrap, holding)
                                   : br_value_add_on_host(graph, value, &whole, holding);
}

br_status br_value_upload(br_graph *graph, br_value *value, const void *data) {
    br_box box = br_whole_box(value);
    br_holding *whole;
    BR_TRY(find_room(graph, value, &whole));
    br_status status = br_holding_write_box(graph, whole, &box, data);
    br_value_keep_only(value, whole);
    return status;
}

br_status br_wrap_vacate(br_graph *graph, br_wrap *wrap) {
    br_value *value = wrap->occupant;
    if (!value)
        return BR_OK;
    br_holding *wrapped = NULL, *pooled = NULL;
    br_box whole = br_whole_box(value);
    for (br_holding *holding = value->holdings; holding; holding = holding->next) {
        if (holding->wrap == wrap)
            wrapped = holding;
        else if (!holding->wrap && br_box_contains(&holding->box, &whole))
            pooled = holding;
    }
    br_station *here = graph->here;
    graph->here = wrap->owner ? wrap->owner : graph->stations;
    br_status status = pooled ? BR_OK : add_copy(graph, value, &whole, false, &pooled);
    graph->here = here;
    if (status == BR_ERROR_MEMORY)
        status = add_copy(graph, value, &whole, true, &pooled);
    BR_TRY(status);
    if (wrapped)
        br_holding_release(wrapped);
    return BR_OK;
}
