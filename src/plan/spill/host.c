#include "plan/spill/host.h"

#include "base/error.h"
#include "device/host_memory.h"
#include "device/host_room.h"
#include "plan/spill/scratch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Pinning, and touching new pages, take longer than a pass over the link. So large stores are kept
 * for the next of their size. Only they have pages of their own, which pinning needs. */
enum { LARGE = 2 << 20, MOST_IDLE = 4 };

typedef struct host_store {
    br_store store;
    struct br_spill *spill;
    int64_t size;
    br_station *pinner;
    bool has_flowed;
    struct host_store *next_pinned;
} host_store;

typedef struct br_spill {
    br_scratch *scratch;
    host_store *idle[MOST_IDLE], *pinned;
    int idle_count;
    int64_t used_bytes, pinned_bytes;
    int64_t unwritten_bytes; /* Linux counts memory as available until it is written */
    uint64_t unwritten_turn;
} br_spill;

static void release(host_store *s) {
    if (s->store.is_pinned) {
        s->pinner->device.driver->unpin(&s->pinner->device, s->store.memory);
        host_store **link = &s->spill->pinned;
        while (*link != s)
            link = &(*link)->next_pinned;
        *link = s->next_pinned;
        s->spill->pinned_bytes -= s->size;
    }
    br_host_release(NULL, s->store.memory, s->size);
    free(s);
}

static void release_idle(br_spill *spill) {
    while (spill->idle_count > 0)
        release(spill->idle[--spill->idle_count]);
}

static void destroy(br_store *store) {
    host_store *s = (host_store *)store;
    br_spill *spill = s->spill;
    spill->used_bytes -= s->size;
    if (s->size >= LARGE && spill->idle_count < MOST_IDLE && spill->used_bytes > 0)
        spill->idle[spill->idle_count++] = s;
    else
        release(s);
    if (spill->used_bytes == 0)
        release_idle(spill);
}

static const br_store_kind host_kind = {.destroy = destroy};

/* The ranks on a machine all see the same figure, and then all take memory at once. */
static int64_t own_share(const br_settings *settings, int64_t bytes) {
    return bytes / br_max(settings->share.ranks, 1);
}

/* The system must be able to page the other half. */
static int64_t most_pinned(const br_settings *settings) {
    return own_share(settings, sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE));
}

static void try_to_pin(host_store *s, br_station *pinner) {
    br_spill *spill = s->spill;
    if (!pinner || !pinner->device.driver->pin || s->store.is_pinned || s->size < LARGE ||
        spill->pinned_bytes + s->size > most_pinned(pinner->device.settings) ||
        !pinner->device.driver->pin(&pinner->device, s->store.memory, s->size))
        return;
    s->store.is_pinned = true;
    s->pinner = pinner;
    s->next_pinned = spill->pinned;
    spill->pinned = s;
    spill->pinned_bytes += s->size;
}

static bool has_spill(br_graph *graph) {
    return graph->spill || (graph->spill = calloc(1, sizeof *graph->spill));
}

br_status br_spill_store_adopt(br_graph *graph, void *memory, int64_t size, br_store **store) {
    host_store *made = has_spill(graph) ? malloc(sizeof *made) : NULL;
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (host_store){{&host_kind, 1, memory, .is_private = true}, graph->spill, size};
    graph->spill->used_bytes += size;
    *store = &made->store;
    return BR_OK;
}

int64_t br_spilled_bytes(const br_graph *graph) {
    return graph->spill ? graph->spill->used_bytes : 0;
}

static int64_t unwritten_bytes(const br_graph *graph) {
    const br_spill *spill = graph->spill;
    return spill && spill->unwritten_turn == graph->turn ? spill->unwritten_bytes : 0;
}

/* A tenth is left for the rest of the program, and for the pages of files. */
int64_t br_room_on_host(const br_graph *graph) {
    const br_station *first = graph->stations;
    int64_t pretended = graph->settings->debug.host_bytes;
    if (pretended)
        return br_max(pretended - br_spilled_bytes(graph) -
                          (first->device.shares_host_memory ? first->pool.held : 0),
                      0);
    int64_t room = br_host_room();
    if (room < 0)
        return BR_UNKNOWN_ROOM;
    return br_max(own_share(graph->settings, room - room / 10) - unwritten_bytes(graph), 0);
}

static br_store *take_idle(br_spill *spill, int64_t size) {
    for (int i = 0; spill && i < spill->idle_count; i++) {
        host_store *s = spill->idle[i];
        if (s->size != size)
            continue;
        spill->idle[i] = spill->idle[--spill->idle_count];
        spill->used_bytes += size;
        s->store.references = 1;
        return &s->store;
    }
    return NULL;
}

static bool take_new(br_graph *graph, int64_t size, bool heeds_room, br_store **store) {
    void *memory;
    if (graph->spill && size >= LARGE)
        release_idle(graph->spill);
    bool asks = heeds_room && size + br_spilled_bytes(graph) > br_surely_fitting_bytes(graph) &&
                (size >= LARGE || graph->settings->debug.host_bytes);
    if ((asks && size > br_room_on_host(graph)) || br_host_allocate(NULL, size, &memory) != BR_OK)
        return false;
    if (br_spill_store_adopt(graph, memory, size, store) == BR_OK)
        return true;
    br_host_release(NULL, memory, size);
    return false;
}

br_store *br_spill_memory(br_graph *graph, int64_t size) {
    br_store *store = take_idle(graph->spill, size);
    return store || take_new(graph, size, false, &store) ? store : NULL;
}

br_status br_spill_store_create(br_graph *graph, br_station *pinner, const br_box *box,
                                int element_size, br_store **store) {
    int64_t size = br_shape_count(&box->shape) * element_size;
    bool is_new = !(*store = take_idle(graph->spill, size));
    if (!is_new || take_new(graph, size, true, store)) {
        try_to_pin((host_store *)*store, pinner);
        if (is_new && pinner && !(*store)->is_pinned) {
            graph->spill->unwritten_bytes = unwritten_bytes(graph) + size;
            graph->spill->unwritten_turn = graph->turn;
        }
        return BR_OK;
    }
    if (!has_spill(graph))
        return BR_FAIL_MEMORY();
    if (br_scratch_create(&graph->spill->scratch, box, element_size, store) == BR_OK)
        return BR_OK;
    return BR_FAIL(BR_ERROR_MEMORY,
                   "out of memory: %" PRId64 " bytes are needed, the host has %" PRId64
                   " available; %s",
                   size, br_room_on_host(graph), br_error_message());
}

void br_spill_store_will_flow(br_graph *graph, br_store *store) {
    if (store->kind != &host_kind)
        return;
    host_store *s = (host_store *)store;
    if (s->has_flowed)
        try_to_pin(s, graph->here);
    s->has_flowed = true;
}

void br_spill_will_fork(br_graph *graph) {
    if (graph->spill)
        br_scratch_freeze(graph->spill->scratch);
}

static br_status refuse(void) {
    return BR_FAIL(
        BR_ERROR_UNAVAILABLE,
        "the stream lay in memory of the GPU's driver, which cannot be used after a fork");
}

static br_status refuse_read(br_store *store, const br_box *box, void *data) {
    (void)store, (void)box, (void)data;
    return refuse();
}

static br_status refuse_write(br_store *store, const br_box *box, const void *data) {
    (void)store, (void)box, (void)data;
    return refuse();
}

static void forget(br_store *store) {
    host_store *s = (host_store *)store;
    s->spill->used_bytes -= s->size;
    free(s);
}

void br_spill_forked(br_graph *graph) {
    static const br_store_kind lost_kind = {refuse_read, refuse_write, forget};
    br_spill *spill = graph->spill;
    if (!spill)
        return;
    for (host_store *s = spill->pinned; s; s = s->next_pinned)
        s->store = (br_store){&lost_kind, s->store.references};
    spill->pinned = NULL;
    spill->pinned_bytes = 0;
    while (spill->idle_count > 0) {
        host_store *s = spill->idle[--spill->idle_count];
        if (s->store.memory)
            release(s);
        else
            free(s);
    }
}

void br_spill_release(br_graph *graph) {
    if (graph->spill)
        release_idle(graph->spill);
    free(graph->spill);
}
