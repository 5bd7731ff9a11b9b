#include "plan/spill/evict.h"

#include "plan/spill/host.h"
#include "plan/storage.h"

#include <string.h>

/* Of the holdings that share a buffer, the one that was used last stands for all. */
static bool stands_for_idle_buffer(const br_graph *graph, const br_holding *holding) {
    if (holding->used == graph->turn || holding->buffer->is_extra || holding->value->producer)
        return false;
    for (const br_holding *other = holding->next_sharer; other != holding;
         other = other->next_sharer)
        if (other->used > holding->used ||
            (other->used == holding->used && (uintptr_t)other > (uintptr_t)holding))
            return false;
    return true;
}

/* It stops counting at `enough`. */
static int64_t evictable_bytes(const br_graph *graph, const br_station *station, int64_t enough) {
    int64_t bytes = 0;
    for (const br_holding *holding = station->oldest; holding && bytes < enough;
         holding = holding->newer)
        if (stands_for_idle_buffer(graph, holding))
            bytes += holding->buffer->size;
    return bytes;
}

bool br_has_last_resort(const br_graph *graph) {
    return graph->placer || (graph->ranks && graph->stations->device.shares_host_memory &&
                             strcmp(graph->settings->device, "auto") == 0);
}

int64_t br_room_on_device(const br_graph *graph) {
    br_station *station = graph->here;
    br_device *device = &station->device;
    const br_pool *pool = &station->pool;
    int64_t evictable = evictable_bytes(graph, station, INT64_MAX), idle = pool->held - pool->used;
    int64_t unused = device->driver->free_bytes ? device->driver->free_bytes(device) : -1;
    int64_t room = device->shares_host_memory ? br_room_on_host(graph) + idle
                   : unused >= 0 ? unused - br_min(BR_DRIVERS_SHARE, unused / 4) + idle + evictable
                                 : BR_UNKNOWN_ROOM;
    int64_t limit = graph->settings->memory_limit;
    return limit && !pool->overdraws ? br_min(room, limit - pool->used + evictable) : room;
}

static bool can_stand_in(const br_holding *other, const br_holding *holding) {
    return other != holding && !(other->station && other->station->is_lost);
}

/* Whether the value's other holdings have the same elements, in slabs of the slowest axis. */
static bool is_redundant(const br_holding *holding) {
    br_box slice = holding->box;
    int axis = br_shape_rank(&slice.shape) - 1;
    int64_t end = slice.origin[axis] + slice.shape.extent[axis];
    for (slice.shape.extent[axis] = 1; slice.origin[axis] < end;) {
        const br_holding *other = holding->value->holdings;
        while (other && !(can_stand_in(other, holding) && br_box_contains(&other->box, &slice)))
            other = other->next;
        if (!other)
            return false;
        slice.origin[axis] = other->box.origin[axis] + other->box.shape.extent[axis];
    }
    return true;
}

/* Returns one of the buffer's holdings that are left, or NULL. */
static br_holding *drop_redundant_sharers(br_holding *holding) {
    for (br_holding *other = holding->next_sharer, *next; other != holding; other = next) {
        next = other->next_sharer;
        if (is_redundant(other))
            br_holding_release(other);
    }
    if (!is_redundant(holding))
        return holding;
    br_holding *left = br_is_shared(holding) ? holding->next_sharer : NULL;
    br_holding_release(holding);
    return left;
}

/* The holdings of a file are in its own positions, so each that has another shape gets a view. */
static br_status move_sharers(br_holding *holding, br_store *store) {
    for (br_holding *other = holding->next_sharer; other != holding && !store->memory;
         other = holding->next_sharer) {
        BR_TRY(br_value_add_reshaped(other->value, store, &holding->box.shape));
        br_holding_release(other);
    }
    br_holding *other = holding;
    do {
        br_holding_leave_pool(other);
        other->store = store;
        store->references++;
    } while ((other = other->next_sharer) != holding);
    return BR_OK;
}

/* Pinning would cost more than the one copy back that is likely. */
static br_status move_to_host(br_graph *graph, br_holding *holding) {
    if (!(holding = drop_redundant_sharers(holding)))
        return BR_OK;
    br_station *station = holding->station;
    br_buffer *buffer = holding->buffer;
    bool is_there = station->device.shares_host_memory;
    br_store *store;
    BR_TRY(is_there ? br_spill_store_adopt(graph, buffer->memory, buffer->size, &store)
                    : br_spill_store_create(graph, NULL, &holding->box,
                                            holding->value->element_size, &store));
    br_holding target = {.box = holding->box, .store = store, .value = holding->value};
    br_status status = is_there ? BR_OK : br_holding_copy(graph, &target, holding);
    if (status == BR_OK)
        status = move_sharers(holding, store);
    if (status == BR_OK)
        (is_there ? br_pool_disown : br_pool_give)(&station->pool, buffer);
    br_store_drop(store);
    return status;
}

static br_station *station_of(br_graph *graph, const br_pool *pool) {
    return &graph->stations[pool != &graph->stations[0].pool];
}

static int64_t evictable(void *graph, const br_pool *pool, int64_t enough) {
    return evictable_bytes(graph, station_of(graph, pool), enough);
}

/* Moving a holding takes its sharers out of the list too, so each search starts afresh. */
static br_status evict(void *graph, br_pool *pool, int64_t bytes) {
    for (int64_t goal = pool->used - bytes; pool->used > goal;) {
        br_holding *oldest = station_of(graph, pool)->oldest;
        while (oldest && !stands_for_idle_buffer(graph, oldest))
            oldest = oldest->newer;
        if (!oldest)
            break;
        BR_TRY(move_to_host(graph, oldest));
    }
    return BR_OK;
}

void br_evict_from(br_graph *graph, br_station *station) {
    station->pool.evictable = evictable;
    station->pool.evict = evict;
    station->pool.owner = graph;
}

br_status br_value_evict(br_graph *graph, br_value *value) {
    for (br_holding *holding = value->holdings, *next; holding; holding = next) {
        next = holding->next;
        if (holding->station == graph->here && holding->buffer && !holding->buffer->is_extra)
            BR_TRY(move_to_host(graph, holding));
    }
    return BR_OK;
}
