#include "api/operation.h"

#include "api/arguments.h"
#include "plan/compute.h"
#include "plan/ranks/slabs.h"

/* Field by field, since clearing the arrays would take longer than the rest of a call. */
void br_operation_begin(br_operation *op, br_context *context, const char *name) {
    op->context = context;
    op->write_count = 0;
    op->recording.graph = &context->graph;
    op->recording.derived = &context->derived;
    op->recording.name = name;
    op->recording.site = (ir_location){0};
    op->recording.fast_math = false;
    op->recording.first_id = 0;
    op->recording.held_count = 0;
}

br_status br_operation_locate(br_operation *op, ir_location site, const br_kernel *kernel) {
    op->recording.site = site;
    op->recording.fast_math = kernel && kernel->module->fast_math;
    return br_keep_site(op->context, &op->recording.site);
}

br_status br_operation_read(br_operation *op, br_stream *stream, const br_shape *shape,
                            br_value **value) {
    const br_stream *owner = br_stream_owner(stream);
    *value = owner->contents.value;
    if (br_stream_is_plain(stream) && br_shape_equal(shape, &(*value)->shape))
        return BR_OK;
    BR_TRY(br_check_readable(stream));
    if (owner->is_iterator && br_shape_count(shape) > 0)
        BR_TRY(br_iterate(&op->recording, owner->type, &owner->iterator, owner->contents.rank,
                          br_stream_shape(owner), value));
    br_box box = br_stream_box(stream);
    return br_sample(&op->recording, stream->type, value, &box, shape);
}

/* Several views of one parent share a write, and each updates what the one before it left. */
static br_status write_view(br_operation *op, br_stream *view, br_value *part) {
    br_write *write = op->writes, *end = write + op->write_count;
    while (write < end && write->stream != view->parent)
        write++;
    if (write == end)
        op->writes[op->write_count++] = (br_write){view->parent, view->parent->contents.value};
    br_box box = br_stream_box(view);
    return br_update(&op->recording, view->type, &write->value, &box, part);
}

br_status br_operation_write(br_operation *op, br_stream *stream, br_value *value) {
    if (br_stream_is_plain(stream) && !stream->contents.read_only) {
        op->writes[op->write_count++] = (br_write){stream, value};
        return BR_OK;
    }
    BR_TRY(br_check_writable(stream));
    return br_value_bytes(value) > 0 ? write_view(op, stream, value) : BR_OK;
}

/* One stream's new value may be another's old one, so all are held before any is let go. */
br_status br_operation_end(br_operation *op, br_status status) {
    for (int i = 0; i < op->write_count && status == BR_OK; i++)
        op->writes[i].value->streams++;
    for (int i = 0; i < op->write_count && status == BR_OK; i++)
        br_stream_replace(op->writes[i].stream, op->writes[i].value);
    op->write_count = 0;
    br_recording_end(&op->recording);
    return status;
}

br_status br_stream_failure(br_stream *stream) {
    return br_value_status(br_stream_owner(stream)->contents.value);
}

br_status br_stream_hold_elements(br_stream *stream, const char *name, br_value **value) {
    br_operation op;
    br_operation_begin(&op, stream->context, name);
    br_status status = br_operation_read(&op, stream, br_stream_shape(stream), value);
    if (status == BR_OK)
        (*value)->streams++;
    return br_operation_end(&op, status);
}

br_status br_deliver(br_graph *graph, br_value *value, void *data) {
    graph->delivered = value;
    br_compute(graph, value, BR_STOP_READ);
    graph->delivered = NULL;
    br_status status = br_value_status(value);
    if (status == BR_OK)
        status = br_download_whole(graph, value, data);
    br_value_drop(graph, value);
    return status;
}
