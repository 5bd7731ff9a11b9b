/* copies.c: copying boxes of elements between devices, host memory and files. */
#include "plan/storage.h"

#include "base/cyclic.h"
#include "base/error.h"
#include "device/trace.h"
#include "plan/part.h"

#include <stdlib.h>
#include <string.h>

/* A call of a GPU's driver takes as long as copying SHORT_RUN bytes on the host. */
enum { BOUNCE_BYTES = 8 << 20, SHORT_RUN = 64 << 10 };

/* A box of elements that is not necessarily a holding. */
typedef struct place {
    char *memory;
    br_box box;
    br_station *station; /* the one that works on it; NULL for host memory that none reaches */
    bool is_hosts;       /* what the host gives or takes, even where a device can reach it */
    br_store *file;      /* in place of memory */
    int64_t shift[BR_MAX_RANK]; /* from these positions to the file's */
    bool is_pinned;
    bool may_overlap; /* of a copy's target: the copy may run beside later work */
} place;

static br_station *host_station(br_graph *graph) {
    return graph->stations->device.shares_host_memory ? graph->stations : NULL;
}

static br_station *station_of_wrap(br_graph *graph, const br_wrap *wrap) {
    return wrap->owner ? wrap->owner : host_station(graph);
}

static place place_of(br_graph *graph, const br_holding *holding) {
    if (holding->store)
        return (place){holding->store->memory,
                       holding->box,
                       host_station(graph),
                       true,
                       holding->store->memory ? NULL : holding->store,
                       .is_pinned = holding->store->is_pinned};
    br_station *station = holding->wrap ? station_of_wrap(graph, holding->wrap) : holding->station;
    return (place){br_holding_memory(holding), holding->box, station, !station};
}

/* Of two stations, the later is the GPU, whose driver copies between them. */
static br_station *copier_for(const place *to, const place *from) {
    return !to->station || (from->station && from->station > to->station) ? from->station
                                                                          : to->station;
}

static bool runs_beside(const place *to, const place *from) {
    const br_station *copier = copier_for(to, from);
    return to->may_overlap && (to->is_pinned || from->is_pinned) && copier &&
           copier->device.driver->copy_beside;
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
    const br_driver *driver = copier->device.driver;
    return (runs_beside(to, from) ? driver->copy_beside : driver->copy)(&copier->device, direction,
                                                                        target, source, size);
}

/* An upload may run beside earlier launches, so it has no place on the device's own line. The
 * driver traces the copies on its other queues. */
static br_span *begin_transfer(br_station *copier, const place *to, const place *from) {
    if (!copier || (to->is_hosts && from->is_hosts) || runs_beside(to, from))
        return NULL;
    br_direction direction = to->is_hosts || to->station != copier       ? BR_TO_HOST
                             : from->is_hosts || from->station != copier ? BR_TO_DEVICE
                                                                         : BR_WITHIN_DEVICE;
    return br_trace_begin_transfer(&copier->device, direction, direction == BR_TO_DEVICE, NULL);
}

static br_status copy_memory(const place *to, const place *from, const br_box *common,
                             int element_size) {
    int64_t run =
        br_min(br_box_run_length(&to->box, common), br_box_run_length(&from->box, common));
    br_station *copier = copier_for(to, from);
    br_span *span = begin_transfer(copier, to, from);
    br_status status = BR_OK;
    int64_t count = br_shape_count(&common->shape);
    for (int64_t index = 0; index < count && status == BR_OK; index += run) {
        int64_t position[BR_MAX_RANK];
        br_box_position(common, index, position);
        status = copy_run(to, from, br_box_index(&to->box, position) * element_size,
                          br_box_index(&from->box, position) * element_size, run * element_size);
    }
    if (span)
        br_trace_end_transfer(&copier->device, span, count * element_size);
    return status;
}

static bool is_on_gpu(const place *within) {
    return within->station && !within->station->device.shares_host_memory;
}

/* Where the box lies packed in memory that the host can use, or NULL. */
static char *packed_on_host(const place *within, const br_box *box, int element_size) {
    if (within->file || is_on_gpu(within) ||
        br_box_run_length(&within->box, box) < br_shape_count(&box->shape))
        return NULL;
    return within->memory + br_box_index(&within->box, box->origin) * element_size;
}

static br_status copy_box(br_graph *graph, const place *to, const place *from, const br_box *box,
                          int element_size);

/* `from` is NULL for zeros. */
static br_status copy_through_host(br_graph *graph, const place *to, const place *from,
                                   const br_box *box, int element_size) {
    int64_t most = br_min(br_shape_count(&box->shape), br_ceil_div(BOUNCE_BYTES, element_size));
    br_cutting runs = br_cut_into_runs(box, BR_MAX_RANK, most);
    place bounce = {calloc((size_t)most, (size_t)element_size), .station = host_station(graph),
                    .is_hosts = true};
    br_status status = bounce.memory ? BR_OK : BR_FAIL_MEMORY();
    for (int64_t number = 0; number < runs.count && status == BR_OK; number++) {
        bounce.box = br_cutting_at(&runs, number);
        if (from)
            status = copy_box(graph, &bounce, from, &bounce.box, element_size);
        if (status == BR_OK)
            status = copy_box(graph, to, &bounce, &bounce.box, element_size);
    }
    free(bounce.memory);
    return status;
}

/* Whether the box is scattered on the host, like a band of columns, and packed on a GPU. */
static bool is_worth_packing(const place *to, const place *from, const br_box *box,
                             int element_size) {
    if (is_on_gpu(to) == is_on_gpu(from))
        return false;
    int64_t on_host = br_box_run_length(is_on_gpu(to) ? &from->box : &to->box, box);
    int64_t on_gpu = br_box_run_length(is_on_gpu(to) ? &to->box : &from->box, box);
    return on_host * element_size < SHORT_RUN && on_gpu >= 4 * on_host;
}

static br_status copy_box(br_graph *graph, const place *to, const place *from, const br_box *box,
                          int element_size) {
    if (!to->file && !from->file)
        return is_worth_packing(to, from, box, element_size)
                   ? copy_through_host(graph, to, from, box, element_size)
                   : copy_memory(to, from, box, element_size);
    char *data = packed_on_host(to->file ? from : to, box, element_size);
    if (!data)
        return copy_through_host(graph, to, from, box, element_size);
    br_box in_file = *box;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        in_file.origin[axis] += (to->file ? to : from)->shift[axis];
    return to->file ? to->file->kind->write(to->file, &in_file, data)
                    : from->file->kind->read(from->file, &in_file, data);
}

/* Copies what `from` has of `wanted`, which `to` contains. */
static br_status copy_overlap(br_graph *graph, const place *to, const place *from,
                              const br_box *wanted, int element_size) {
    br_box common;
    if (!br_box_intersect(wanted, &from->box, &common) || (to->file && to->file == from->file))
        return BR_OK;
    return copy_box(graph, to, from, &common, element_size);
}

/* The place of a cyclic box, as one of its runs sees it. */
static place turned(const place *original, const br_box_run *run) {
    place seen = *original;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        seen.shift[axis] += original->box.origin[axis] - run->frame.origin[axis];
    seen.box = run->frame;
    return seen;
}

static br_status copy_from_holding(br_graph *graph, const place *to, const br_holding *from,
                                   const br_box *wanted, const br_value *value) {
    place source = place_of(graph, from);
    br_box_run runs[BR_MAX_RUNS];
    for (int i = 0, count = br_box_runs(&from->box, &value->shape, runs); i < count; i++) {
        place seen = turned(&source, &runs[i]);
        BR_TRY(copy_overlap(graph, to, &seen, wanted, value->element_size));
    }
    return BR_OK;
}

static br_status fill_with_zeros(br_graph *graph, const place *to, int element_size) {
    int64_t size = br_shape_count(&to->box.shape) * element_size;
    if (to->file)
        return copy_through_host(graph, to, NULL, &to->box, element_size);
    if (to->station)
        return to->station->device.driver->zero(&to->station->device, to->memory, size);
    memset(to->memory, 0, (size_t)size);
    return BR_OK;
}

/* Higher is quicker. A file that is the target already has the elements. */
static int nearness(const place *to, const place *from) {
    if (from->file)
        return from->file == to->file ? 4 : 0;
    return from->station == to->station ? 3 : 1 + from->is_pinned;
}

static br_status fill_box(br_graph *graph, const place *to, const br_box *wanted,
                          const br_value *value, const br_holding *except) {
    place best = {0};
    int best_nearness = -1;
    for (const br_holding *holding = value->holdings; holding; holding = holding->next) {
        if (holding == except || !br_box_contains(&holding->box, wanted))
            continue;
        place from = place_of(graph, holding);
        if (nearness(to, &from) > best_nearness) {
            best = from;
            best_nearness = nearness(to, &from);
        }
    }
    if (best_nearness >= 0)
        return copy_overlap(graph, to, &best, wanted, value->element_size);
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (holding != except)
            BR_TRY(copy_from_holding(graph, to, holding, wanted, value));
    return BR_OK;
}

/* Fills `to` from the value's holdings but `except`, which cover it unless it is all zeros. */
static br_status fill(br_graph *graph, const place *to, const br_value *value,
                      const br_holding *except) {
    if (br_shape_count(&to->box.shape) == 0 || value->element_size == 0)
        return BR_OK;
    if (!value->holdings || (value->holdings == except && !except->next))
        return fill_with_zeros(graph, to, value->element_size);
    br_box_run runs[BR_MAX_RUNS];
    for (int i = 0, count = br_box_runs(&to->box, &value->shape, runs); i < count; i++) {
        place seen = turned(to, &runs[i]);
        BR_TRY(fill_box(graph, &seen, &runs[i].elements, value, except));
    }
    return BR_OK;
}

static place host_place(br_graph *graph, const br_box *box, const void *data) {
    return (place){(char *)data, *box, host_station(graph), true};
}

static br_status copy_holding(br_graph *graph, const br_holding *to, const br_holding *from,
                              bool may_overlap) {
    place target = place_of(graph, to);
    target.may_overlap = may_overlap;
    br_box_run runs[BR_MAX_RUNS];
    for (int i = 0, count = br_box_runs(&to->box, &to->value->shape, runs); i < count; i++) {
        place seen = turned(&target, &runs[i]);
        BR_TRY(copy_from_holding(graph, &seen, from, &runs[i].elements, to->value));
    }
    return BR_OK;
}

br_status br_holding_copy(br_graph *graph, const br_holding *to, const br_holding *from) {
    return copy_holding(graph, to, from, false);
}

br_status br_holding_start_copy(br_graph *graph, const br_holding *to, const br_holding *from) {
    return copy_holding(graph, to, from, true);
}

br_status br_holding_fill(br_graph *graph, const br_holding *to, const br_value *value) {
    place target = place_of(graph, to);
    return fill(graph, &target, value, to);
}

br_status br_holding_start_fill(br_graph *graph, const br_holding *to, const br_value *value) {
    place target = place_of(graph, to);
    target.may_overlap = true;
    return fill(graph, &target, value, to);
}

br_status br_holding_write_box(br_graph *graph, const br_holding *holding, const br_box *box,
                               const void *data) {
    place to = place_of(graph, holding), from = host_place(graph, box, data);
    return copy_overlap(graph, &to, &from, box, holding->value->element_size);
}

br_status br_value_read_box(br_graph *graph, const br_value *value, const br_box *box, void *data) {
    place to = host_place(graph, box, data);
    return fill(graph, &to, value, NULL);
}

br_status br_value_download(br_graph *graph, br_value *value, void *data) {
    br_box whole = br_whole_box(value);
    return br_value_read_box(graph, value, &whole, data);
}

br_status br_value_copy_to_store(br_graph *graph, const br_value *value, const br_box *box,
                                 br_store *store) {
    place to = {store->memory, *box, host_station(graph), true, store->memory ? NULL : store};
    return fill(graph, &to, value, NULL);
}

br_status br_value_copy_to_wrap(br_graph *graph, br_value *value, br_wrap *wrap) {
    place to = {wrap->memory, br_whole_box(value), station_of_wrap(graph, wrap), true};
    return fill(graph, &to, value, NULL);
}
