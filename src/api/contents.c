/* contents.c: what a stream holds: copying it in and out, syncing, swapping and assigning. */
#include "api/operation.h"
#include "plan/compute.h"
#include "plan/placement/placer.h"
#include "plan/ranks/slabs.h"
#include "plan/spill/evict.h"
#include "plan/stations.h"
#include "plan/storage.h"

#include <inttypes.h>

void br_stream_replace(br_stream *stream, br_value *value) {
    br_value *old = stream->contents.value;
    br_wrap *wrap = stream->contents.wrap;
    if (old->destination == wrap)
        old->destination = NULL;
    if (value && wrap)
        value->destination = wrap;
    stream->contents.value = value;
    br_value_drop(&stream->context->graph, old);
}

/* An empty value of the stream's shape, bound for its wrapped memory. NULL if out of memory. */
static br_value *create_successor(const br_stream *stream) {
    const br_value *old = stream->contents.value;
    br_value *value = br_value_create(&old->shape, old->element_size);
    if (value)
        value->destination = stream->contents.wrap;
    return value;
}

/* If filling the value failed, the stream keeps its old one. Returns `filled`. */
static br_status adopt_if_filled(br_stream *stream, br_value *value, br_status filled) {
    if (filled == BR_OK)
        br_stream_replace(stream, value);
    else
        br_value_drop(&stream->context->graph, value);
    return filled;
}

static br_status check_data(const br_stream *stream, const void *data, int64_t size) {
    if (!data && size > 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the host's data for %s is NULL",
                       br_stream_phrase(stream).text);
    return BR_OK;
}

static br_status check_size(const br_stream *stream, const void *data, int64_t size) {
    int64_t bytes = br_value_bytes(stream->contents.value);
    if (size != bytes)
        return BR_FAIL(BR_ERROR_SHAPE,
                       "%s is %s%s, which is %" PRId64 " bytes, but the size given is %" PRId64,
                       br_stream_phrase(stream).text, stream->type->name,
                       br_shape_phrase(stream).text, bytes, size);
    return check_data(stream, data, size);
}

static br_status check_part_size(const br_stream *stream, const void *data, int64_t size) {
    const br_graph *graph = &stream->context->graph;
    br_box part = br_own_part(graph, br_stream_shape(stream));
    int64_t bytes = br_shape_count(&part.shape) * stream->type->size;
    if (size != bytes)
        return BR_FAIL(BR_ERROR_SHAPE,
                       "rank %d's part of %s is %s%s, which is %" PRId64
                       " bytes, but the size given is %" PRId64,
                       br_rank(graph), br_stream_phrase(stream).text, stream->type->name,
                       br_extents_phrase(&part.shape, stream->contents.rank).text, bytes, size);
    return check_data(stream, data, size);
}

static bool is_unshared(const br_value *value) {
    return value->streams == 1 && value->readers == 0;
}

static bool can_overwrite(const br_stream *stream) {
    const br_value *value = stream->contents.value;
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (holding->wrap ? holding->wrap != stream->contents.wrap : br_is_shared(holding))
            return false;
    return is_unshared(value) && value->holdings;
}

br_status br_stream_make_writable(br_stream *stream) {
    br_graph *graph = &stream->context->graph;
    br_value *old = stream->contents.value;
    BR_TRY(br_check_writable(stream));
    if (can_overwrite(stream)) {
        br_box whole = br_whole_box(old);
        br_holding *holding;
        BR_TRY(br_value_on_device(graph, old, &whole, &holding));
        br_value_keep_only(old, holding);
        return BR_OK;
    }
    br_value *value = create_successor(stream);
    return value ? adopt_if_filled(stream, value, br_value_duplicate(graph, value, old))
                 : BR_FAIL_MEMORY();
}

/* Here and below, `data` is the rank's slab, which is all in a process that works alone. */
static br_status receive(br_graph *graph, br_value *value, const void *data) {
    if (!graph->ranks)
        return br_receive(graph, value, data);
    br_begin_turn(graph);
    br_ranks_begin(graph, "streamRead", (ir_location){0}, &value->shape);
    return br_ranks_agree(graph, br_upload_slab(graph, value, data), NULL);
}

static br_status record_fill(br_operation *op, br_stream *view, const void *data) {
    br_value *part;
    BR_TRY(br_recording_value(&op->recording, br_stream_shape(view), view->type->size, &part));
    BR_TRY(receive(op->recording.graph, part, data));
    return br_operation_write(op, view, part);
}

/* Waiting would keep the data in memory of its own, and gains nothing unless it spares a copy of
 * the parent or lets earlier calls fuse. */
static br_status fill_view(br_stream *view, const void *data) {
    const br_value *old = view->parent->contents.value;
    bool waits = old->producer || !is_unshared(old);
    br_operation op;
    br_operation_begin(&op, view->context, "streamRead");
    BR_TRY(br_operation_end(&op, record_fill(&op, view, data)));
    if (!waits)
        br_compute(&view->context->graph, view->parent->contents.value, BR_STOP_VIEW);
    return BR_OK;
}

static br_status replace_with_data(br_stream *stream, const void *data) {
    br_graph *graph = &stream->context->graph;
    br_value *old = stream->contents.value;
    if (stream->parent)
        return fill_view(stream, data);
    if (can_overwrite(stream))
        return receive(graph, old, data);
    br_value *value = create_successor(stream);
    return value ? adopt_if_filled(stream, value, receive(graph, value, data)) : BR_FAIL_MEMORY();
}

static br_status replace_with_nothing(br_stream *stream) {
    br_value *value = create_successor(stream);
    return value ? adopt_if_filled(stream, value, BR_OK) : BR_FAIL_MEMORY();
}

static br_status fill(br_stream *stream, const void *data) {
    br_graph *graph = &stream->context->graph;
    BR_TRY(br_check_writable(stream));
    if (br_value_bytes(stream->contents.value) == 0)
        return stream->contents.value->failure ? replace_with_nothing(stream) : BR_OK;
    if (graph->ranks || !can_overwrite(stream))
        br_relieve_memory(graph, stream->contents.value);
    br_status status = replace_with_data(stream, data);
    if (status == BR_ERROR_MEMORY && graph->pending > 0) {
        br_compute_all(graph, BR_STOP_MEMORY);
        status = replace_with_data(stream, data);
    }
    if (status != BR_OK)
        return BR_FAIL(status, "cannot fill %s: %s", br_stream_phrase(stream).text,
                       br_error_message());
    return BR_OK;
}

static br_status upload(br_stream *stream, const char *data, int64_t size) {
    const br_graph *graph = &stream->context->graph;
    BR_TRY(check_size(stream, data, size));
    if (graph->ranks && size > 0)
        data += br_part_offset(graph, stream->contents.value, br_rank(graph));
    return fill(stream, data);
}

static br_status upload_part(br_stream *stream, const void *data, int64_t size) {
    BR_TRY(br_ranks_agree(&stream->context->graph, check_part_size(stream, data, size),
                          "streamRead of a part"));
    return fill(stream, data);
}

br_status br_stream_upload_local(br_stream *stream, const void *data, int64_t size) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, upload_part(stream, data, size));
}

br_status br_stream_upload(br_stream *stream, const void *data, int64_t size) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, upload(stream, data, size));
}

br_status br_stream_download_locked(br_stream *stream, void *data, int64_t size) {
    br_graph *graph = &stream->context->graph;
    BR_TRY(br_stream_failure(stream));
    BR_TRY(check_size(stream, data, size));
    br_graph_flush_output(graph);
    br_value *value;
    BR_TRY(br_stream_hold_elements(stream, "streamWrite", &value));
    return br_deliver(graph, value, data);
}

br_status br_stream_download(br_stream *stream, void *data, int64_t size) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, br_stream_download_locked(stream, data, size));
}

static br_status download_part(br_stream *stream, void *data, int64_t size) {
    static const char name[] = "streamWrite of a part";
    br_graph *graph = &stream->context->graph;
    BR_TRY(br_stream_failure(stream));
    BR_TRY(br_ranks_agree(graph, check_part_size(stream, data, size), name));
    br_graph_flush_output(graph);
    br_value *value;
    BR_TRY(br_stream_hold_elements(stream, "streamWrite", &value));
    br_compute(graph, value, BR_STOP_READ);
    br_box part = br_own_part(graph, &value->shape);
    br_status status = br_value_status(value);
    if (status == BR_OK)
        status = br_ranks_agree(graph, br_value_read_box(graph, value, &part, data), name);
    br_value_drop(graph, value);
    return status;
}

br_status br_stream_download_local(br_stream *stream, void *data, int64_t size) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, download_part(stream, data, size));
}

/* Puts the stream's elements in its wrapped memory. The caller may then change them, so the
 * stream gets a value that nothing else refers to, and that has no copy elsewhere. */
static br_status hand_back(br_stream *stream) {
    br_graph *graph = &stream->context->graph;
    br_wrap *wrap = stream->contents.wrap;
    br_value *value = stream->contents.value;
    bool is_there = wrap->occupant == value;
    if (is_there && is_unshared(value) && !value->holdings->next)
        return BR_OK;

    BR_TRY(br_make_whole(graph, value));
    if (!is_there || !is_unshared(value))
        BR_TRY(br_wrap_vacate(graph, wrap));
    if (!is_there)
        BR_TRY(br_value_copy_to_wrap(graph, value, wrap));
    br_value *fresh = create_successor(stream);
    if (!fresh)
        return BR_FAIL_MEMORY();
    br_stream_replace(stream, fresh);
    br_box whole = br_whole_box(fresh);
    br_holding *holding;
    br_status status = br_value_add_holding(graph, fresh, &whole, wrap, &holding);
    if (status != BR_OK)
        br_value_mark_failed(fresh, status);
    return status;
}

br_status br_stream_sync_locked(br_stream *stream) {
    br_graph *graph = &stream->context->graph;
    br_value *value = stream->contents.value;
    br_wrap *wrap = stream->contents.wrap;
    if (wrap && wrap->occupant != value)
        br_compute_readers(graph, wrap); /* first, so that the new value can take their place */
    br_compute(graph, value, BR_STOP_READ);
    if (wrap)
        br_compute_readers(graph, wrap);
    br_status status = br_value_status(value);
    if (status == BR_OK && wrap) {
        br_ranks_begin(graph, "streamSync", (ir_location){0}, &value->shape);
        status = br_ranks_agree(graph, hand_back(stream), NULL);
    }
    BR_TRY(br_graph_wait(graph));
    return status;
}

static br_status sync_owner(br_stream *stream) {
    BR_TRY(br_stream_sync_locked(br_stream_owner(stream)));
    return br_check_readable(stream);
}

br_status br_stream_sync(br_stream *stream) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, sync_owner(stream));
}

br_status br_stream_status(br_stream *stream) {
    BR_REQUIRE(stream);
    BR_RETURN_LOCKED(stream->context, br_stream_failure(stream));
}

static br_status check_pair(const char *verb, const br_stream *a, const br_stream *b) {
    if (a->context != b->context)
        return BR_FAIL(BR_ERROR_ARGUMENT, "cannot %s streams of different contexts", verb);
    if (!br_same_layout(a->type, b->type))
        return BR_FAIL(BR_ERROR_TYPE,
                       "cannot %s streams of different types: %s holds '%s' and %s holds '%s'",
                       verb, *a->label ? br_stream_phrase(a).text : "the first", a->type->name,
                       *b->label ? br_stream_phrase(b).text : "the second", b->type->name);
    return BR_OK;
}

static br_status swap(br_stream *a, br_stream *b) {
    br_contents first = a->contents;
    a->contents = b->contents;
    b->contents = first;
    return BR_OK;
}

br_status br_stream_swap(br_stream *a, br_stream *b) {
    BR_REQUIRE(a);
    BR_REQUIRE(b);
    BR_TRY(check_pair("swap", a, b));
    const br_stream *unfit = br_stream_is_plain(a) ? b : a;
    if (!br_stream_is_plain(unfit))
        return BR_FAIL(BR_ERROR_ARGUMENT, "cannot swap %s: %s has no elements of its own",
                       br_stream_phrase(unfit).text, unfit->parent ? "a view" : "an iterator");
    BR_RETURN_LOCKED(a->context, swap(a, b));
}

static br_status copy_elements(br_operation *op, br_stream *target, br_stream *source) {
    br_value *value;
    BR_TRY(br_operation_read(op, source, br_stream_shape(source), &value));
    return br_operation_write(op, target, value);
}

static br_status assign(br_stream *target, br_stream *source) {
    if ((target->contents.wrap || target->parent) &&
        !br_shape_equal(br_stream_shape(target), br_stream_shape(source))) {
        BR_TRY(br_stream_failure(source));
        return BR_FAIL(BR_ERROR_SHAPE, "%s %s shape %s, and cannot take the shape %s",
                       br_stream_phrase(target).text,
                       target->parent ? "has the" : "wraps memory of", br_shape_phrase(target).text,
                       br_shape_phrase(source).text);
    }
    br_operation op;
    br_operation_begin(&op, target->context, "streamAssign");
    BR_TRY(br_operation_end(&op, copy_elements(&op, target, source)));
    if (!target->parent)
        target->contents.rank = source->contents.rank;
    return BR_OK;
}

br_status br_stream_assign(br_stream *target, br_stream *source) {
    BR_REQUIRE(target);
    BR_REQUIRE(source);
    BR_TRY(check_pair("assign", target, source));
    BR_RETURN_LOCKED(target->context, assign(target, source));
}
