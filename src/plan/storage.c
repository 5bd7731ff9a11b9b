#include "plan/storage.h"

#include "base/error.h"
#include "device/trace.h"

#include <stdlib.h>
#include <string.h>

static bool is_off_device(const br_holding *holding) {
    return holding->wrap && holding->wrap->off_device;
}

static void link_holding(br_value *value, br_holding *holding) {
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

static void release_holding(br_graph *graph, br_value *value, br_holding *holding) {
    unlink_holding(value, holding);
    br_pool_give(&graph->pool, holding->buffer);
    free(holding);
}

br_status br_value_add_holding(br_graph *graph, br_value *value, const br_box *box, br_wrap *wrap,
                               br_holding **holding) {
    br_buffer *buffer = NULL;
    if (!wrap)
        BR_TRY(
            br_pool_take(&graph->pool, br_shape_count(&box->shape) * value->element_size, &buffer));
    br_holding *added = malloc(sizeof *added);
    if (!added) {
        br_pool_give(&graph->pool, buffer);
        return BR_FAIL_MEMORY();
    }
    *added = (br_holding){.box = *box, .buffer = buffer, .wrap = wrap};
    link_holding(value, added);
    *holding = added;
    return BR_OK;
}

br_status br_value_allocate(br_graph *graph, br_value *value, const br_box *box,
                            br_holding **holding) {
    br_wrap *wrap = value->destination;
    bool is_free =
        wrap && !wrap->off_device && !wrap->occupant && br_shape_equal(&box->shape, &value->shape);
    return br_value_add_holding(graph, value, box, is_free ? wrap : NULL, holding);
}

void br_value_take_holding(br_value *taker, br_value *giver, br_holding *holding) {
    unlink_holding(giver, holding);
    link_holding(taker, holding);
}

void br_value_clear(br_graph *graph, br_value *value) {
    while (value->holdings)
        release_holding(graph, value, value->holdings);
}

void br_value_keep_only(br_graph *graph, br_value *value, const br_holding *kept) {
    for (br_holding *holding = value->holdings, *next; holding; holding = next) {
        next = holding->next;
        if (holding != kept)
            release_holding(graph, value, holding);
    }
}

/* A box of elements that is not necessarily a holding. */
typedef struct place {
    char *memory;
    br_box box;
    bool off_device;
    bool is_hosts; /* what the host gives or takes, even where the device can reach it */
} place;

static place place_of(const br_holding *holding) {
    return (place){br_holding_memory(holding), holding->box, is_off_device(holding),
                   is_off_device(holding)};
}

static br_status copy_run(br_device *device, const place *to, const place *from, int64_t to_offset,
                          int64_t from_offset, int64_t size) {
    char *target = to->memory + to_offset;
    const char *source = from->memory + from_offset;
    bool may_overlap =
        to->off_device == from->off_device && (to->off_device || device->shares_host_memory);
    if (may_overlap && (to->off_device || llabs((intptr_t)target - (intptr_t)source) < size)) {
        memmove(target, source, (size_t)size);
        return BR_OK;
    }
    br_direction direction = to->off_device     ? BR_TO_HOST
                             : from->off_device ? BR_TO_DEVICE
                                                : BR_WITHIN_DEVICE;
    return device->driver->copy(device, direction, target, source, size);
}

/* An upload may run beside earlier launches, so it has no place on the device's own line. */
static br_span *begin_transfer(br_device *device, const place *to, const place *from) {
    if (to->is_hosts && from->is_hosts)
        return NULL;
    br_direction direction = to->is_hosts     ? BR_TO_HOST
                             : from->is_hosts ? BR_TO_DEVICE
                                              : BR_WITHIN_DEVICE;
    return br_trace_begin_transfer(device, direction, direction == BR_TO_DEVICE, NULL);
}

static br_status copy_overlap(br_device *device, const place *to, const place *from,
                              int element_size) {
    br_box common;
    if (!br_box_intersect(&to->box, &from->box, &common))
        return BR_OK;
    int64_t run =
        br_min(br_box_run_length(&to->box, &common), br_box_run_length(&from->box, &common));
    br_span *span = begin_transfer(device, to, from);
    br_status status = BR_OK;
    int64_t count = br_shape_count(&common.shape);
    for (int64_t index = 0; index < count && status == BR_OK; index += run) {
        int64_t position[BR_MAX_RANK];
        br_box_position(&common, index, position);
        status = copy_run(device, to, from, br_box_index(&to->box, position) * element_size,
                          br_box_index(&from->box, position) * element_size, run * element_size);
    }
    br_trace_end_transfer(device, span, count * element_size);
    return status;
}

/* Fills `to` from a list of holdings, which cover the value unless it is all zeros. */
static br_status fill(br_device *device, const place *to, const br_holding *holdings,
                      int element_size) {
    int64_t size = br_shape_count(&to->box.shape) * element_size;
    if (size == 0)
        return BR_OK;
    if (!holdings && !to->off_device)
        return device->driver->zero(device, to->memory, size);
    if (!holdings)
        memset(to->memory, 0, (size_t)size);

    const br_holding *best = NULL;
    for (const br_holding *holding = holdings; holding; holding = holding->next)
        if (br_box_contains(&holding->box, &to->box) &&
            (!best || is_off_device(holding) == to->off_device))
            best = holding;
    for (const br_holding *holding = holdings; holding; holding = holding->next) {
        place from = place_of(holding);
        if (!best || holding == best)
            BR_TRY(copy_overlap(device, to, &from, element_size));
    }
    return BR_OK;
}

/* Adds a pooled copy of `box`. */
static br_status add_copy(br_graph *graph, br_value *value, const br_box *box,
                          br_holding **holding) {
    BR_TRY(br_value_add_holding(graph, value, box, NULL, holding));
    place to = place_of(*holding);
    br_status status = fill(&graph->device, &to, (*holding)->next, value->element_size);
    if (status != BR_OK)
        release_holding(graph, value, *holding);
    return status;
}

br_status br_value_on_device(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding) {
    for (*holding = value->holdings; *holding; *holding = (*holding)->next)
        if (!is_off_device(*holding) && br_box_contains(&(*holding)->box, box))
            return BR_OK;
    /* Holdings must cover the value, so zeros are made whole. */
    br_box whole = br_whole_box(value);
    return add_copy(graph, value, value->holdings ? box : &whole, holding);
}

br_status br_value_duplicate(br_graph *graph, br_value *copy, const br_value *original) {
    br_box whole = br_whole_box(copy);
    br_holding *holding;
    BR_TRY(br_value_allocate(graph, copy, &whole, &holding));
    place to = place_of(holding);
    return fill(&graph->device, &to, original->holdings, copy->element_size);
}

static place host_place(const br_graph *graph, const br_value *value, const void *data) {
    return (place){(char *)data, br_whole_box(value), !graph->device.shares_host_memory, true};
}

br_status br_value_download(br_graph *graph, br_value *value, void *data) {
    place to = host_place(graph, value, data);
    return fill(&graph->device, &to, value->holdings, value->element_size);
}

br_status br_value_upload(br_graph *graph, br_value *value, const void *data) {
    place from = host_place(graph, value, data);
    br_holding *whole = value->holdings;
    while (whole && (is_off_device(whole) || !br_box_contains(&whole->box, &from.box)))
        whole = whole->next;
    if (!whole)
        BR_TRY(br_value_allocate(graph, value, &from.box, &whole));
    place to = place_of(whole);
    br_status status = copy_overlap(&graph->device, &to, &from, value->element_size);
    br_value_keep_only(graph, value, whole);
    return status;
}

br_status br_value_copy_to_wrap(br_graph *graph, br_value *value, br_wrap *wrap) {
    place to = {wrap->memory, br_whole_box(value), wrap->off_device, true};
    return fill(&graph->device, &to, value->holdings, value->element_size);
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
    if (!pooled)
        BR_TRY(add_copy(graph, value, &whole, &pooled));
    if (wrapped)
        release_holding(graph, value, wrapped);
    return BR_OK;
}
