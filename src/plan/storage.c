#include "plan/storage.h"

#include "base/error.h"
#include "device/trace.h"

#include <stdlib.h>
#include <string.h>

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

static void release_holding(br_value *value, br_holding *holding) {
    unlink_holding(value, holding);
    if (!br_is_shared(holding))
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
    added->next_sharer = added->previous_sharer = added;
    link_holding(value, added);
    *holding = added;
    return BR_OK;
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

/* Does nothing if the holding is not a whole buffer, or if the host is out of memory. */
static void share_holding(br_value *alias, br_holding *holding) {
    bool is_whole = holding->buffer && br_shape_equal(&holding->box.shape, &holding->value->shape);
    br_holding *shared = is_whole ? malloc(sizeof *shared) : NULL;
    if (!shared)
        return;
    *shared = *holding;
    shared->box = br_whole_box(alias);
    shared->previous_sharer = holding;
    holding->next_sharer = shared->next_sharer->previous_sharer = shared;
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
    while (value->holdings)
        release_holding(value, value->holdings);
}

void br_value_keep_only(br_value *value, const br_holding *kept) {
    for (br_holding *holding = value->holdings, *next; holding; holding = next) {
        next = holding->next;
        if (holding != kept)
            release_holding(value, holding);
    }
}

/* A box of elements that is not necessarily a holding. */
typedef struct place {
    char *memory;
    br_box box;
    br_station *station; /* the one that works on it; NULL for host memory that none reaches */
    bool is_hosts;       /* what the host gives or takes, even where a device can reach it */
} place;

static br_station *host_station(br_graph *graph) {
    return graph->stations->device.shares_host_memory ? graph->stations : NULL;
}

static br_station *station_of_wrap(br_graph *graph, const br_wrap *wrap) {
    return wrap->owner ? wrap->owner : host_station(graph);
}

static place place_of(br_graph *graph, const br_holding *holding) {
    br_station *station = holding->wrap ? station_of_wrap(graph, holding->wrap) : holding->station;
    return (place){br_holding_memory(holding), holding->box, station, !station};
}

/* Of two stations, the later is the GPU, whose driver copies between them. */
static br_station *copier_for(const place *to, const place *from) {
    return !to->station || (from->station && from->station > to->station) ? from->station
                                                                          : to->station;
}

static br_status copy_run(const place *to, const place *from, int64_t to_offset,
                          int64_t from_offset, int64_t size) {
    char *target = to->memory + to_offset;
    const char *source = from->memory + from_offset;
    br_station *copier = copier_for(to, from);
    if (!copier ||
        (copier->device.shares_host_memory && llabs((intptr_t)target - (intptr_t)source) < size)) {
        memmove(target, source, (size_t)size);
        return BR_OK;
    }
    br_direction direction = to->station != copier     ? BR_TO_HOST
                             : from->station != copier ? BR_TO_DEVICE
                                                       : BR_WITHIN_DEVICE;
    return copier->device.driver->copy(&copier->device, direction, target, source, size);
}

/* An upload may run beside earlier launches, so it has no place on the device's own line. */
static br_span *begin_transfer(br_station *copier, const place *to, const place *from) {
    if (!copier || (to->is_hosts && from->is_hosts))
        return NULL;
    br_direction direction = to->is_hosts || to->station != copier       ? BR_TO_HOST
                             : from->is_hosts || from->station != copier ? BR_TO_DEVICE
                                                                         : BR_WITHIN_DEVICE;
    return br_trace_begin_transfer(&copier->device, direction, direction == BR_TO_DEVICE, NULL);
}

static br_status copy_overlap(const place *to, const place *from, int element_size) {
    br_box common;
    if (!br_box_intersect(&to->box, &from->box, &common))
        return BR_OK;
    int64_t run =
        br_min(br_box_run_length(&to->box, &common), br_box_run_length(&from->box, &common));
    br_station *copier = copier_for(to, from);
    br_span *span = begin_transfer(copier, to, from);
    br_status status = BR_OK;
    int64_t count = br_shape_count(&common.shape);
    for (int64_t index = 0; index < count && status == BR_OK; index += run) {
        int64_t position[BR_MAX_RANK];
        br_box_position(&common, index, position);
        status = copy_run(to, from, br_box_index(&to->box, position) * element_size,
                          br_box_index(&from->box, position) * element_size, run * element_size);
    }
    if (span)
        br_trace_end_transfer(&copier->device, span, count * element_size);
    return status;
}

/* Fills `to` from a list of holdings, which cover the value unless it is all zeros. */
static br_status fill(br_graph *graph, const place *to, const br_holding *holdings,
                      int element_size) {
    int64_t size = br_shape_count(&to->box.shape) * element_size;
    if (size == 0)
        return BR_OK;
    if (!holdings && to->station)
        return to->station->device.driver->zero(&to->station->device, to->memory, size);
    if (!holdings)
        memset(to->memory, 0, (size_t)size);

    const br_holding *best = NULL;
    for (const br_holding *holding = holdings; holding; holding = holding->next)
        if (br_box_contains(&holding->box, &to->box) &&
            (!best || place_of(graph, holding).station == to->station))
            best = holding;
    for (const br_holding *holding = holdings; holding; holding = holding->next) {
        place from = place_of(graph, holding);
        if (!best || holding == best)
            BR_TRY(copy_overlap(to, &from, element_size));
    }
    return BR_OK;
}

/* Adds a pooled copy of `box`. */
static br_status add_copy(br_graph *graph, br_value *value, const br_box *box,
                          br_holding **holding) {
    BR_TRY(br_value_add_holding(graph, value, box, NULL, holding));
    place to = place_of(graph, *holding);
    br_status status = fill(graph, &to, (*holding)->next, value->element_size);
    if (status != BR_OK)
        release_holding(value, *holding);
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

br_status br_value_on_device(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding) {
    for (*holding = value->holdings; *holding; *holding = (*holding)->next)
        if (br_reaches(graph->here, *holding) && br_box_contains(&(*holding)->box, box))
            return BR_OK;
    /* Holdings must cover the value, so zeros are made whole. */
    br_box whole = br_whole_box(value);
    BR_TRY(add_copy(graph, value, value->holdings ? box : &whole, holding));
    br_value_visit_aliases(value, offer_copy, *holding);
    return BR_OK;
}

br_status br_value_duplicate(br_graph *graph, br_value *copy, const br_value *original) {
    br_box whole = br_whole_box(copy);
    br_holding *holding;
    BR_TRY(br_value_allocate(graph, copy, &whole, &holding));
    place to = place_of(graph, holding);
    return fill(graph, &to, original->holdings, copy->element_size);
}

static place host_place(br_graph *graph, const br_value *value, const void *data) {
    return (place){(char *)data, br_whole_box(value), host_station(graph), true};
}

br_status br_value_download(br_graph *graph, br_value *value, void *data) {
    place to = host_place(graph, value, data);
    return fill(graph, &to, value->holdings, value->element_size);
}

br_status br_value_upload(br_graph *graph, br_value *value, const void *data) {
    place from = host_place(graph, value, data);
    br_holding *whole = value->holdings;
    while (whole && (!br_reaches(graph->here, whole) || !br_box_contains(&whole->box, &from.box)))
        whole = whole->next;
    if (!whole)
        BR_TRY(br_value_allocate(graph, value, &from.box, &whole));
    place to = place_of(graph, whole);
    br_status status = copy_overlap(&to, &from, value->element_size);
    br_value_keep_only(value, whole);
    return status;
}

br_status br_value_copy_to_wrap(br_graph *graph, br_value *value, br_wrap *wrap) {
    place to = {wrap->memory, br_whole_box(value), station_of_wrap(graph, wrap), true};
    return fill(graph, &to, value->holdings, value->element_size);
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
    br_status status = pooled ? BR_OK : add_copy(graph, value, &whole, &pooled);
    graph->here = here;
    BR_TRY(status);
    if (wrapped)
        release_holding(value, wrapped);
    return BR_OK;
}
