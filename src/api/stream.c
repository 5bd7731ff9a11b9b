/* stream.c: making and releasing streams, and asking about them. */
#include "api/handles.h"
#include "plan/compute.h"
#include "plan/placement/placer.h"
#include "plan/stations.h"
#include "plan/storage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static br_phrase label_phrase(const char *label) {
    br_phrase phrase = {"the stream"};
    if (label && *label)
        snprintf(phrase.text, sizeof phrase.text, "stream '%.130s'", label);
    return phrase;
}

br_phrase br_stream_phrase(const br_stream *stream) {
    br_phrase phrase = label_phrase(stream->label), part;
    if (!stream->parent)
        return phrase;
    snprintf(part.text, sizeof part.text, "a domain of %.140s", phrase.text);
    return part;
}

br_phrase br_extents_phrase(const br_shape *shape, int rank) {
    br_phrase phrase;
    int length = 0;
    for (int axis = rank - 1; axis >= 0; axis--)
        length +=
            snprintf(phrase.text + length, sizeof phrase.text - (size_t)length, "%s%" PRId64 "%s",
                     length ? ", " : "<", shape->extent[axis], axis ? "" : ">");
    return phrase;
}

br_phrase br_shape_phrase(const br_stream *stream) {
    return br_extents_phrase(&stream->contents.value->shape, stream->contents.rank);
}

bool br_same_layout(const ir_layout *a, const ir_layout *b) {
    return a == b || strcmp(a->signature, b->signature) == 0;
}

bool br_is_numeric(const ir_layout *type) {
    const ir_layout *builtin = br_ir_builtin_layout(type->signature);
    return builtin && builtin->scalars->memory != IR_BOOL && !br_is_fixed(builtin);
}

static br_status find_type(const br_stream_desc *desc, const ir_layout **type, br_module **owner) {
    const char *name = desc->type ? desc->type : "float";
    const br_module *module = desc->module;
    *owner = NULL;
    /* A module may have a type of its own that is named as a fixed one is. */
    if ((*type = br_ir_builtin_layout(name)) && !br_is_fixed(*type))
        return BR_OK;
    *owner = desc->module;
    /* A struct's tag alone will do, unless a typedef has that name. */
    for (size_t i = 0; module && i < module->types.count; i++) {
        const br_named_type *known = &module->types.items[i];
        if (strcmp(known->name, name) == 0 || (!*type && strncmp(known->name, "struct ", 7) == 0 &&
                                               strcmp(known->name + 7, name) == 0))
            *type = known->layout;
    }
    if (*type)
        return BR_OK;
    return BR_FAIL(BR_ERROR_TYPE, "%s has the unknown type '%s'; %s",
                   label_phrase(desc->label).text, name,
                   module ? "the module declares no such element type"
                          : "for a struct or a typedef, give the module that declares it");
}

static br_status find_shape(const br_stream_desc *desc, int element_size, br_shape *shape,
                            int *rank) {
    br_phrase name = label_phrase(desc->label);
    int given = BR_MAX_RANK;
    while (given > 1 && desc->shape[given - 1] == 0)
        given--;
    *rank = desc->rank ? desc->rank : given;
    if (*rank < 1 || *rank > BR_MAX_RANK)
        return BR_FAIL(BR_ERROR_SHAPE, "%s has rank %d; it must be from 1 to %d", name.text, *rank,
                       BR_MAX_RANK);
    if (given > *rank)
        return BR_FAIL(BR_ERROR_SHAPE, "%s has rank %d, but %d extents", name.text, *rank, given);
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        shape->extent[axis] = axis < *rank ? desc->shape[*rank - 1 - axis] : 1;

    int64_t bytes = element_size;
    for (int axis = 0; axis < *rank; axis++) {
        if (shape->extent[axis] < 0)
            return BR_FAIL(BR_ERROR_SHAPE, "%s has a negative extent: %s", name.text,
                           br_extents_phrase(shape, *rank).text);
        if (!br_extend_size(&bytes, shape->extent[axis]))
            return BR_FAIL(BR_ERROR_LIMIT,
                           "%s is too large: the size of %s elements of %d bytes overflows the "
                           "limit of 2^50 bytes",
                           name.text, br_extents_phrase(shape, *rank).text, element_size);
    }
    return BR_OK;
}

br_status br_stream_add(const br_stream *model, const br_shape *shape, const char *label,
                        br_stream **stream) {
    br_context *context = model->context;
    size_t label_size = strlen(label) + 1;
    br_stream *made = malloc(sizeof *made + label_size);
    br_value *zeros = made ? br_value_create(shape, model->type->size) : NULL;
    if (!zeros) {
        free(made);
        return BR_FAIL_MEMORY();
    }
    *made = (br_stream){.context = context,
                        .next = context->streams,
                        .type = model->type,
                        .module = model->module,
                        .contents = {zeros, model->contents.rank},
                        .references = 1};
    memcpy(made->label, label, label_size);
    if (made->module)
        br_module_hold(made->module);
    if (made->next)
        made->next->previous = made;
    *stream = context->streams = made;
    return BR_OK;
}

br_status br_stream_create_locked(br_context *context, const br_stream_desc *desc,
                                  br_stream **stream) {
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_stream_desc"));
    br_stream model = {.context = context};
    br_shape shape;
    BR_TRY(find_type(desc, &model.type, &model.module));
    BR_TRY(find_shape(desc, model.type->size, &shape, &model.contents.rank));
    return br_stream_add(&model, &shape, desc->label ? desc->label : "", stream);
}

br_status br_stream_create(br_context *context, const br_stream_desc *desc, br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    BR_REQUIRE(desc);
    BR_RETURN_LOCKED(context, br_stream_create_locked(context, desc, stream));
}

br_stream *br_find_wrapper(const br_context *context, const void *memory, int64_t size) {
    uintptr_t start = (uintptr_t)memory;
    for (br_stream *other = context->streams; other; other = other->next) {
        uintptr_t other_start = other->contents.wrap ? (uintptr_t)other->contents.wrap->memory : 0;
        if (other_start && other_start < start + (uintptr_t)size &&
            start < other_start + (uintptr_t)br_value_bytes(other->contents.value))
            return other;
    }
    return NULL;
}

static br_status check_wrappable(br_stream *stream, br_device *device, br_memory kind,
                                 const void *memory) {
    int64_t size = br_value_bytes(stream->contents.value);
    uintptr_t start = (uintptr_t)memory;
    if (kind != BR_MEMORY_HOST && kind != BR_MEMORY_CUDA)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the kind of memory must be BR_MEMORY_HOST or BR_MEMORY_CUDA");
    if (device && !device->driver->check_foreign)
        return BR_FAIL(BR_ERROR_ARGUMENT, "CUDA memory needs a cuda context, and this one is on %s",
                       device->name);
    if (size == 0)
        return BR_OK;
    if (!memory)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the memory is NULL");
    if (start % (uintptr_t)stream->type->alignment != 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the memory is not aligned to %d bytes, as '%s' needs",
                       stream->type->alignment, stream->type->name);
    const br_stream *other = br_find_wrapper(stream->context, memory, size);
    if (other && !stream->may_overlap)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the memory overlaps that of %s; release that one first, or use it as "
                       "both input and output",
                       *other->label ? br_stream_phrase(other).text : "another wrapped stream");
    return device ? device->driver->check_foreign(device, memory, size) : BR_OK;
}

br_status br_stream_attach(br_stream *stream, br_memory kind, void *memory) {
    br_graph *graph = &stream->context->graph;
    br_value *value = stream->contents.value;
    br_station *owner = kind == BR_MEMORY_CUDA ? br_station_for_gpu_memory(graph) : NULL;
    BR_TRY(check_wrappable(stream, owner ? &owner->device : NULL, kind, memory));
    if (br_value_bytes(value) == 0)
        return BR_OK;
    br_wrap *wrap = malloc(sizeof *wrap);
    if (!wrap)
        return BR_FAIL_MEMORY();
    *wrap = (br_wrap){.memory = memory, .owner = owner};
    br_box whole = br_whole_box(value);
    br_holding *holding;
    br_status status = br_value_add_holding(graph, value, &whole, wrap, &holding);
    if (status == BR_OK)
        stream->contents.wrap = value->destination = wrap;
    else
        free(wrap);
    return status;
}

static br_status wrap_memory(br_context *context, const br_stream_desc *desc, br_memory kind,
                             void *memory, br_stream **stream) {
    BR_TRY(br_stream_create_locked(context, desc, stream));
    br_status status = br_stream_attach(*stream, kind, memory);
    if (status != BR_OK) {
        br_set_error("cannot wrap memory as %s: %s",
                     *(*stream)->label ? br_stream_phrase(*stream).text : "a stream",
                     br_error_message());
        br_stream_release_locked(*stream);
        *stream = NULL;
    }
    return status;
}

br_status br_stream_wrap(br_context *context, const br_stream_desc *desc, br_memory kind,
                         void *memory, br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    BR_REQUIRE(desc);
    BR_RETURN_LOCKED(context, wrap_memory(context, desc, kind, memory, stream));
}

/* After a failed sync other values may still lie in the memory, which the caller now gets back. */
static void abandon_wrap(br_graph *graph, br_wrap *wrap, br_status status) {
    br_compute_readers(graph, wrap);
    br_value *occupant = wrap->occupant;
    if (occupant && br_wrap_vacate(graph, wrap) != BR_OK)
        br_value_mark_failed(occupant, status == BR_OK ? BR_ERROR_MEMORY : status);
    free(wrap);
}

static void drop_stream(br_stream *stream) {
    if (!stream || --stream->references > 0)
        return;
    br_stream_replace(stream, NULL);
    drop_stream(stream->parent);
    br_module_drop(stream->module);
    free(stream);
}

/* A stream that has views lives on for them, but not in the caller's memory. */
br_status br_stream_release_locked(br_stream *stream) {
    br_context *context = stream->context;
    br_wrap *wrap = stream->contents.wrap;
    br_status status = wrap ? br_stream_sync_locked(stream) : BR_OK;
    *(stream->previous ? &stream->previous->next : &context->streams) = stream->next;
    if (stream->next)
        stream->next->previous = stream->previous;
    if (wrap && stream->contents.value->destination == wrap)
        stream->contents.value->destination = NULL;
    stream->contents.wrap = NULL;
    drop_stream(stream);
    if (wrap)
        abandon_wrap(&context->graph, wrap, status);
    return status;
}

/* Views that live on are given a copy, which must be complete before the memory goes. */
static br_status release_handle(br_stream *stream, br_keeper **keeper) {
    if (stream->extra_handles > 0) {
        stream->extra_handles--;
        return br_stream_sync_locked(stream);
    }
    br_graph *graph = &stream->context->graph;
    *keeper = stream->contents.keeper;
    br_status status = br_stream_release_locked(stream);
    if (*keeper)
        BR_TRY(br_graph_wait(graph));
    return status;
}

br_status br_stream_release(br_stream *stream) {
    if (!stream)
        return BR_OK;
    pthread_mutex_t *lock = &stream->context->lock;
    br_keeper *keeper = NULL;
    pthread_mutex_lock(lock);
    br_status status = release_handle(stream, &keeper);
    pthread_mutex_unlock(lock);
    br_keeper_drop(keeper);
    return status;
}

static br_contents snapshot(const br_stream *stream, br_shape *shape) {
    pthread_mutex_lock(&stream->context->lock);
    br_contents contents = stream->contents;
    *shape = contents.value->shape;
    pthread_mutex_unlock(&stream->context->lock);
    return contents;
}

br_context *br_stream_context(const br_stream *stream) {
    return stream ? stream->context : NULL;
}

const char *br_stream_type(const br_stream *stream) {
    return stream ? stream->type->name : NULL;
}

int br_stream_rank(const br_stream *stream) {
    br_shape shape;
    return stream ? snapshot(stream, &shape).rank : 0;
}

int64_t br_stream_extent(const br_stream *stream, int axis) {
    br_shape shape;
    int rank = stream ? snapshot(stream, &shape).rank : 0;
    return axis >= 0 && axis < rank ? shape.extent[rank - 1 - axis] : 0;
}

int64_t br_stream_count(const br_stream *stream) {
    br_shape shape = {0};
    if (stream)
        snapshot(stream, &shape);
    return br_shape_count(&shape);
}

int64_t br_stream_bytes(const br_stream *stream) {
    return stream ? br_stream_count(stream) * stream->type->size : 0;
}
