/* sort.c: checking a sort's streams, and giving them their sorted values. */
#include "plan/sort.h"
#include "api/operation.h"

static br_status check_keys(br_stream *keys) {
    if (keys->type->scalar_count != 1 || *keys->type->scalars->path)
        return BR_FAIL(BR_ERROR_TYPE,
                       "%s holds '%s', but keys must be single numbers; compute such keys from it "
                       "and sort by them",
                       br_stream_phrase(keys).text, keys->type->name);
    return br_check_writable(keys);
}

static br_status check_values(br_stream *keys, br_stream *values) {
    if (values->context != keys->context)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the keys and the values belong to different contexts");
    BR_TRY(br_check_writable(values));
    if (values == keys)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s is given as both the keys and the values",
                       br_stream_phrase(keys).text);
    if (br_streams_overlap(keys, values))
        return BR_FAIL(BR_ERROR_ARGUMENT, "the keys and the values are overlapping parts of %s",
                       br_stream_phrase(br_stream_owner(keys)).text);
    if (br_shape_count(br_stream_shape(keys)) == br_shape_count(br_stream_shape(values)))
        return BR_OK;
    /* A stream that holds a failure may not have the shape that it was meant to have. */
    BR_TRY(br_stream_failure(keys));
    BR_TRY(br_stream_failure(values));
    return BR_FAIL(BR_ERROR_SHAPE,
                   "the counts differ: %s for the keys is %s, but %s for the values is %s",
                   br_stream_phrase(keys).text, br_shape_phrase(keys).text,
                   br_stream_phrase(values).text, br_shape_phrase(values).text);
}

/* Writing a view can fail after the sort, and the streams must then hold what they did. */
static br_status prepare(br_operation *op, br_stream *stream, bool has_view,
                         br_sort_operand *operand) {
    const br_shape *shape = br_stream_shape(stream);
    BR_TRY(br_operation_read(op, stream, shape, &operand->input));
    BR_TRY(br_recording_value(&op->recording, shape, stream->type->size, &operand->output));
    operand->keeps_input = has_view && operand->input == br_stream_owner(stream)->contents.value;
    operand->output->destination = stream->contents.wrap;
    return BR_OK;
}

static br_status check_and_sort(br_operation *op, br_stream *keys, br_stream *values) {
    BR_TRY(check_keys(keys));
    if (values)
        BR_TRY(check_values(keys, values));
    br_sort_call call = {keys->type->scalars->memory, .name = op->recording.name,
                         .site = op->recording.site};
    bool has_view = keys->parent || (values && values->parent);
    BR_TRY(prepare(op, keys, has_view, &call.keys));
    if (values)
        BR_TRY(prepare(op, values, has_view, &call.values));
    BR_TRY(br_try_to_sort(&op->context->graph, &call));
    op->context->graph.calls++;
    BR_TRY(br_operation_write(op, keys, call.keys.output));
    return values ? br_operation_write(op, values, call.values.output) : BR_OK;
}

static br_status sort(br_stream *keys, const br_sort_desc *desc) {
    const char *name = desc->values ? "streamSortByKey" : "streamSort";
    ir_location site = {desc->file, desc->line};
    br_operation op;
    br_operation_begin(&op, keys->context, name);
    br_status status = br_operation_locate(&op, site, NULL);
    if (status == BR_OK)
        status = check_and_sort(&op, keys, desc->values);
    return br_operation_end(&op, status) == BR_OK ? BR_OK : br_blame_call(status, name, site);
}

br_status br_stream_sort(br_stream *keys, const br_sort_desc *desc) {
    static const br_sort_desc defaults;
    BR_REQUIRE(keys);
    if (!desc)
        desc = &defaults;
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_sort_desc"));
    BR_RETURN_LOCKED(keys->context, sort(keys, desc));
}
