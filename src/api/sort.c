/* sort.c: checking a sort's streams, and giving them their sorted values. */
#include "plan/sort.h"
#include "api/arguments.h"

#include <stdlib.h>

typedef struct sorting {
    br_stream *keys, *values;
    br_sort_call call;
} sorting;

static br_status check_streams(const br_stream *keys, const br_stream *values) {
    if (keys->type->scalar_count != 1 || *keys->type->scalars->path)
        return BR_FAIL(BR_ERROR_TYPE,
                       "%s holds '%s', but keys must be numbers; make a stream of numbers from it "
                       "and sort by that",
                       br_stream_phrase(keys).text, keys->type->name);
    if (!values)
        return BR_OK;
    if (values->context != keys->context)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the keys and the values belong to different contexts");
    if (values == keys)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s is given as both the keys and the values",
                       br_stream_phrase(keys).text);
    if (br_shape_count(&keys->contents.value->shape) !=
        br_shape_count(&values->contents.value->shape))
        return BR_FAIL(BR_ERROR_SHAPE,
                       "the counts differ: %s for the keys is %s, but %s for the values is %s",
                       br_stream_phrase(keys).text, br_shape_phrase(keys).text,
                       br_stream_phrase(values).text, br_shape_phrase(values).text);
    return BR_OK;
}

static br_status prepare(const br_stream *stream, br_sort_operand *operand) {
    operand->input = stream->contents.value;
    operand->output = br_value_create(&operand->input->shape, operand->input->element_size);
    if (!operand->output)
        return BR_FAIL_MEMORY();
    operand->output->destination = stream->contents.wrap;
    return BR_OK;
}

static br_status sort(sorting *job) {
    br_context *context = job->keys->context;
    br_sort_call *call = &job->call;
    BR_TRY(check_streams(job->keys, job->values));
    BR_TRY(prepare(job->keys, &call->keys));
    if (job->values && prepare(job->values, &call->values) != BR_OK) {
        free(call->keys.output);
        return BR_ERROR_MEMORY;
    }
    call->key_type = job->keys->type->scalars->memory;
    context->graph.calls++;
    br_sort_values(&context->graph, call);
    br_stream_replace(job->keys, call->keys.output);
    if (job->values)
        br_stream_replace(job->values, call->values.output);
    return BR_OK;
}

static br_status sort_or_refuse(sorting *job) {
    br_status status = sort(job);
    return status == BR_OK ? BR_OK : br_blame_call(status, job->call.name, job->call.site);
}

br_status br_stream_sort(br_stream *keys, const br_sort_desc *desc) {
    static const br_sort_desc defaults;
    BR_REQUIRE(keys);
    if (!desc)
        desc = &defaults;
    BR_TRY(br_check_reserved(desc->reserved, "br_sort_desc"));
    sorting job = {keys,
                   desc->values,
                   {.name = desc->values ? "streamSortByKey" : "streamSort",
                    .site = {desc->file, desc->line}}};
    BR_RETURN_LOCKED(keys->context, sort_or_refuse(&job));
}
