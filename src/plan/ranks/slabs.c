#include "plan/ranks/slabs.h"

#include "base/error.h"
#include "base/hash.h"
#include "plan/ranks/moves.h"
#include "plan/storage.h"

#include <stdlib.h>
#include <string.h>

/* Halos of rank 1 are rounded to this many elements, so that the slab stays aligned. */
enum { ALIGNED_RUN = 64 };

/* Room is left for a few rows, or for a small share of the slab. */
enum { FEW_ROWS = 128, ROOM_SHARE = 8 };

/* Roughly, with the check before it. */
enum { EXCHANGE_NANOSECONDS = 10000 };

static int64_t first_row(int64_t rows, int rank, int count) {
    return rows / count * rank + br_min(rank, rows % count);
}

br_box br_ranks_part(const br_graph *graph, const br_shape *shape, int rank) {
    int axis = br_cut_axis(shape), count = br_rank_count(graph);
    br_box part = {.shape = *shape};
    part.origin[axis] = first_row(shape->extent[axis], rank, count);
    part.shape.extent[axis] = first_row(shape->extent[axis], rank + 1, count) - part.origin[axis];
    return part;
}

int64_t br_part_offset(const br_graph *graph, const br_value *value, int rank) {
    int64_t rows = value->shape.extent[br_cut_axis(&value->shape)];
    return rows ? br_value_bytes(value) / rows * first_row(rows, rank, br_rank_count(graph)) : 0;
}

double br_time_on_ranks(const br_graph *graph, const br_shape *shape, double time, int extra_rows) {
    if (!graph->ranks)
        return time;
    double busy = br_busy_ranks(graph, shape), rows = (double)shape->extent[br_cut_axis(shape)];
    return time * (1 + busy * extra_rows / rows) + busy * EXCHANGE_NANOSECONDS;
}

static struct br_room *room_of(const br_graph *graph, const br_shape *shape) {
    return &graph->ranks->rooms[br_hash_bytes(0, shape, sizeof *shape) % BR_ROOMS];
}

static bool is_same_box(const br_box *a, const br_box *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

br_box br_room_around(const br_graph *graph, const br_shape *shape, const br_box *box) {
    const struct br_room *room = room_of(graph, shape);
    br_box slab = br_own_part(graph, shape);
    return br_shape_equal(&room->shape, shape) && is_same_box(box, &slab) ? room->box : *box;
}

static int64_t end_of(const br_box *box, int axis) {
    return box->origin[axis] + box->shape.extent[axis];
}

/* `spare` is the number of rows on that side before the shape ends. */
static int64_t aligned_margin(int64_t rows, int64_t spare) {
    int64_t rounded = br_round_up(rows, ALIGNED_RUN);
    return rows <= spare ? br_min(rounded, spare) : rounded;
}

bool br_leave_room(br_graph *graph, const br_shape *shape, const br_box *reach) {
    struct br_room *room = room_of(graph, shape);
    int axis = br_cut_axis(shape);
    br_box slab = br_own_part(graph, shape);
    br_box old = br_room_around(graph, shape, &slab), box = old;
    int64_t rows = slab.shape.extent[axis], extent = shape->extent[axis];
    int64_t before = slab.origin[axis] - br_min(box.origin[axis], reach->origin[axis]);
    int64_t after = br_max(end_of(&box, axis), end_of(reach, axis)) - end_of(&slab, axis);
    if (axis == 0 && rows > 4 * ALIGNED_RUN)
        before = aligned_margin(before, slab.origin[axis]);
    box.origin[axis] = slab.origin[axis] - before;
    box.shape.extent[axis] = before + rows + after;
    if (before + after > br_min(rows, br_max(rows / ROOM_SHARE, FEW_ROWS)) ||
        box.shape.extent[axis] >= extent || !br_box_contains(&box, reach) ||
        is_same_box(&box, &old))
        return false;
    *room = (struct br_room){*shape, box};
    return true;
}

typedef struct zeros {
    br_store store;
    int element_size;
} zeros;

static br_status read_zeros(br_store *store, const br_box *box, void *data) {
    memset(data, 0, (size_t)(br_shape_count(&box->shape) * ((zeros *)store)->element_size));
    return BR_OK;
}

static void destroy_zeros(br_store *store) {
    free(store);
}

br_status br_defer_zeros(br_value *value) {
    static const br_store_kind kind = {.read = read_zeros, .destroy = destroy_zeros};
    if (value->holdings || value->is_cut || br_value_bytes(value) == 0)
        return BR_OK;
    zeros *made = malloc(sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (zeros){{&kind, 1}, value->element_size};
    br_box whole = br_whole_box(value);
    br_holding *holding;
    br_status status = br_value_add_store(value, &whole, &made->store, &holding);
    br_store_drop(&made->store);
    return status;
}

/* Never in wrapped memory: what lies there steers planning, and so must not differ by rank. */
static br_status add_slab(br_graph *graph, br_value *value, br_holding **holding) {
    br_box slab = br_own_part(graph, &value->shape);
    br_box room = br_room_around(graph, &value->shape, &slab);
    br_status status = br_value_add_holding(graph, value, &room, NULL, holding);
    return status == BR_ERROR_MEMORY ? br_value_add_on_host(graph, value, &slab, holding) : status;
}

static br_status add_for_host(br_graph *graph, br_value *value, const br_box *box,
                              br_holding **holding) {
    if (graph->here->device.shares_host_memory &&
        br_value_add_holding(graph, value, box, NULL, holding) == BR_OK)
        return BR_OK;
    return br_add_for_message(graph, value, box, holding);
}

/* One that has the slab and little else. */
static br_holding *find_snug_holding(const br_graph *graph, const br_value *value) {
    br_box slab = br_own_part(graph, &value->shape);
    br_box room = br_room_around(graph, &value->shape, &slab);
    br_holding *best = NULL;
    for (br_holding *holding = value->holdings; holding; holding = holding->next)
        if (holding->buffer && !br_is_shared(holding) && br_box_contains(&holding->box, &slab) &&
            br_box_contains(&room, &holding->box) &&
            (!best || br_box_contains(&holding->box, &best->box)))
            best = holding;
    return best;
}

br_status br_widen_slab(br_graph *graph, br_value *value, const br_box *reach) {
    bool has_grown = br_leave_room(graph, &value->shape, reach);
    br_holding *narrow = find_snug_holding(graph, value), *wide;
    br_box slab = br_own_part(graph, &value->shape), room = br_room_for(graph, value, &slab);
    if (!narrow || br_box_contains(&narrow->box, reach) || !br_box_contains(&room, reach))
        return BR_OK;
    br_holding_use(graph, narrow);
    br_status status = br_value_on_device(graph, value, &room, &wide);
    if (status != BR_OK)
        return status == BR_ERROR_MEMORY ? BR_OK : status;
    br_holding_release(narrow);
    if (has_grown) /* buffers of the old size will not be asked for again */
        br_pool_trim(&graph->here->pool, 0);
    return BR_OK;
}

void br_drop_fetched(br_graph *graph, br_value *value) {
    br_box slab = br_own_part(graph, &value->shape), common;
    const br_holding *snug = find_snug_holding(graph, value);
    for (br_holding *holding = value->holdings, *next; holding; holding = next) {
        next = holding->next;
        if ((snug && holding != snug &&
             (holding->buffer || !br_box_contains(&holding->box, &slab))) ||
            !br_box_intersect(&holding->box, &slab, &common))
            br_holding_release(holding);
    }
}

br_status br_keep_slab(br_graph *graph, br_value *value) {
    if (!graph->ranks || !value || br_value_bytes(value) == 0)
        return BR_OK;
    br_box slab = br_own_part(graph, &value->shape);
    br_holding *kept = find_snug_holding(graph, value);
    if (!kept && br_shape_count(&slab.shape) > 0) {
        BR_TRY(add_slab(graph, value, &kept));
        br_status status = br_holding_fill(graph, kept, value);
        if (status != BR_OK) {
            br_holding_release(kept);
            return status;
        }
    }
    br_value_keep_only(value, kept);
    value->is_cut = true;
    return BR_OK;
}

br_status br_copy_slab(br_graph *graph, br_value *copy, const br_value *original) {
    br_box slab = br_own_part(graph, &copy->shape);
    if (br_shape_count(&slab.shape) == 0)
        return BR_OK;
    br_holding *holding;
    BR_TRY(add_slab(graph, copy, &holding));
    return br_holding_fill(graph, holding, original);
}

static br_status gather_slabs(br_graph *graph, const br_value *value, char *data) {
    int64_t *starts = graph->ranks->starts;
    for (int rank = 0; rank <= br_rank_count(graph); rank++)
        starts[rank] = br_part_offset(graph, value, rank);
    return br_ranks_gather(graph, data, starts);
}

static br_status read_own_slab(br_graph *graph, const br_value *value, char *whole) {
    br_box slab = br_own_part(graph, &value->shape);
    return br_value_read_box(graph, value, &slab,
                             whole + br_part_offset(graph, value, br_rank(graph)));
}

br_status br_make_whole(br_graph *graph, br_value *value) {
    if (!value || !value->is_cut)
        return BR_OK;
    br_value whole = {.shape = value->shape, .element_size = value->element_size};
    br_box box = br_whole_box(value);
    br_holding *holding;
    BR_TRY(add_for_host(graph, &whole, &box, &holding));
    br_status status = read_own_slab(graph, value, br_holding_memory(holding));
    if (status == BR_OK)
        status = gather_slabs(graph, value, br_holding_memory(holding));
    if (status == BR_OK) {
        br_value_clear(value);
        br_value_take_holding(value, &whole, holding);
        value->is_cut = false;
    }
    br_value_clear(&whole);
    return status;
}

br_status br_take_from_first(br_graph *graph, br_value *value) {
    if (!graph->ranks || value->is_cut || br_value_bytes(value) == 0)
        return BR_OK;
    int count = br_rank_count(graph);
    br_box *held = calloc(2 * (size_t)count, sizeof *held), *wanted = held + count;
    if (!held)
        return BR_FAIL_MEMORY();
    held[0] = br_whole_box(value);
    for (int rank = 0; rank < count; rank++)
        wanted[rank] = br_ranks_part(graph, &value->shape, rank);
    if (br_rank(graph) > 0)
        br_value_clear(value);
    value->is_cut = true;
    br_status status = br_move_boxes(graph, value, held, wanted);
    free(held);
    return status == BR_OK ? br_keep_slab(graph, value) : status;
}

br_status br_upload_slab(br_graph *graph, br_value *value, const void *data) {
    br_box slab = br_own_part(graph, &value->shape);
    br_value_clear(value);
    value->is_cut = true;
    if (br_shape_count(&slab.shape) == 0)
        return BR_OK;
    br_holding *holding;
    BR_TRY(add_slab(graph, value, &holding));
    return br_holding_write_box(graph, holding, &slab, data);
}

br_status br_download_whole(br_graph *graph, br_value *value, void *data) {
    if (!graph->ranks)
        return br_value_download(graph, value, data);
    br_ranks_begin(graph, "streamWrite", (ir_location){0}, &value->shape);
    br_status status =
        value->is_cut ? read_own_slab(graph, value, data) : br_value_download(graph, value, data);
    if (status == BR_OK && value->is_cut)
        return gather_slabs(graph, value, data);
    return br_ranks_agree(graph, status, NULL);
}
