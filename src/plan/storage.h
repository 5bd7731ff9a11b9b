/* storage.h: where a value's elements are, and moving them to where they are needed.
 * "The device" is that of the graph's current station. Copies on another stay valid. */
#ifndef BR_PLAN_STORAGE_H
#define BR_PLAN_STORAGE_H

#include "plan/graph.h"

/* NULL for a file. */
static inline void *br_holding_memory(const br_holding *holding) {
    return holding->store  ? holding->store->memory
           : holding->wrap ? holding->wrap->memory
                           : holding->buffer->memory;
}

static inline bool br_reaches_wrap(const br_station *station, const br_wrap *wrap) {
    return wrap->owner ? wrap->owner == station : station->device.shares_host_memory;
}

/* Whether the station's kernels can use the holding where it is. */
static inline bool br_reaches(const br_station *station, const br_holding *holding) {
    const br_device *device = &station->device;
    if (holding->store)
        return holding->store->memory && device->shares_host_memory &&
               (!device->settings->memory_limit || station->pool.overdraws);
    return holding->wrap ? br_reaches_wrap(station, holding->wrap) : holding->station == station;
}

static inline bool br_has_part_here(const br_graph *graph, const br_value *value) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (br_reaches(graph->here, holding))
            return true;
    return false;
}

/* Whether a value of another shape has the same buffer, which must then not be written. */
static inline bool br_is_shared(const br_holding *holding) {
    return holding->next_sharer != holding;
}

/* Whether its memory or file is the value's alone. Wrapped memory is a matter for its stream. */
static inline bool br_can_write_over(const br_holding *holding) {
    return !br_is_shared(holding) &&
           (!holding->store || (holding->store->is_private && holding->store->references == 1));
}

static inline br_box br_whole_box(const br_value *value) {
    return (br_box){.shape = value->shape};
}

/* Adds an unwritten holding to the value: `wrap`, which must be vacant, or else a new buffer. */
br_status br_value_add_holding(br_graph *graph, br_value *value, const br_box *box, br_wrap *wrap,
                               br_holding **holding);

/* Adds an unwritten holding on the device: the value's destination if the box is whole and that
 * is free, or else a new buffer. */
br_status br_value_allocate(br_graph *graph, br_value *value, const br_box *box,
                            br_holding **holding);

/* Adds a holding in the store, which gains a reference. */
br_status br_value_add_store(br_value *value, const br_box *box, br_store *store,
                             br_holding **holding);

/* Adds a whole holding that reads a file of another shape with as many elements. */
br_status br_value_add_reshaped(br_value *alias, br_store *file, const br_shape *file_shape);

/* Adds an unwritten holding that counts against no limit: in host memory, or in a scratch file if
 * that has no room. */
br_status br_value_add_on_host(br_graph *graph, br_value *value, const br_box *box,
                               br_holding **holding);

/* Takes the holding from its value, whose others should still cover what will be read. */
void br_holding_release(br_holding *holding);

/* The current turn uses the holding, which therefore stays where it is. */
void br_holding_use(const br_graph *graph, br_holding *holding);

/* The caller sees to the buffer, and gives the holding other memory. */
void br_holding_leave_pool(br_holding *holding);

/* Whether the call may write where its previous value is, since nothing else can read that. */
static inline bool br_can_take_over(const br_operand *operand) {
    const br_value *read = operand->read;
    const br_holding *holding = read->holdings;
    return read->streams == operand->is_leaving && read->readers == 1 && holding &&
           !holding->next && !holding->store && !br_is_shared(holding) &&
           (!holding->wrap || holding->wrap == read->destination);
}

/* Moves a holding from one value to another. */
void br_value_take_holding(br_value *taker, br_value *giver, br_holding *holding);

/* Gives `alias`, which has no holding yet and as many elements, the buffers in which the stored
 * `value` lies whole. Returns whether it now has the elements. */
bool br_value_share(br_value *alias, const br_value *value);

/* Calls `visit` for each other value that has a buffer of this one, and so the same elements. It
 * may come to one several times. */
void br_value_visit_aliases(const br_value *value, void (*visit)(br_value *alias, void *data),
                            void *data);

/* Releases all of the value's holdings. */
void br_value_clear(br_value *value);

/* Releases all but one. */
void br_value_keep_only(br_value *value, const br_holding *kept);

/* Gives `copy`, which has no holding yet, the elements of `original` on the device. */
br_status br_value_duplicate(br_graph *graph, br_value *copy, const br_value *original);

/* A holding on the device that contains `box`, which the current turn then uses, or NULL. */
br_holding *br_value_find(const br_graph *graph, const br_value *value, const br_box *box);

/* A holding on the device that contains `box`. If there is none, one is put together from the
 * value's other holdings, or from zeros, and its aliases get it too if it is whole. The value must
 * not be pending. */
br_status br_value_on_device(br_graph *graph, br_value *value, const br_box *box,
                             br_holding **holding);

/* Copies the whole value to host memory, or fills it from there, replacing its holdings. What the
 * device has no room for stays on the host. */
br_status br_value_download(br_graph *graph, br_value *value, void *data);
br_status br_value_upload(br_graph *graph, br_value *value, const void *data);

/* Copies the positions that two holdings have in common, wherever each lies. Here and
 * below a holding's box may be cyclic. */
br_status br_holding_copy(br_graph *graph, const br_holding *to, const br_holding *from);

/* Fills the holding with the value's elements at its positions, from the value's other holdings. */
br_status br_holding_fill(br_graph *graph, const br_holding *to, const br_value *value);

/* The same two, but copies with pinned memory may go on until the driver's `join_copies`. */
br_status br_holding_start_copy(br_graph *graph, const br_holding *to, const br_holding *from);
br_status br_holding_start_fill(br_graph *graph, const br_holding *to, const br_value *value);

/* Between a box's elements, packed in host memory, and a value that is not pending or a holding
 * that contains the box. */
br_status br_value_read_box(br_graph *graph, const br_value *value, const br_box *box, void *data);
br_status br_holding_write_box(br_graph *graph, const br_holding *holding, const br_box *box,
                               const void *data);

/* Writes a box of the value to the store, a few megabytes at a time, unless that is where it lies.
 * The store does not become a holding. */
br_status br_value_copy_to_store(br_graph *graph, const br_value *value, const br_box *box,
                                 br_store *store);

/* Copies the whole value into `wrap`, which must be vacant, without making that a holding. */
br_status br_value_copy_to_wrap(br_graph *graph, br_value *value, br_wrap *wrap);

/* Moves the wrapped memory's occupant, if any, to the pool or else to the host. */
br_status br_wrap_vacate(br_graph *graph, br_wrap *wrap);

#endif
