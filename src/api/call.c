/* call.c: checking a call's arguments and recording it. A call that is refused changes nothing. */
#include "api/arguments.h"
#include "device/output.h"
#include "plan/compute.h"
#include "plan/storage.h"

#include <stdlib.h>

typedef struct call {
    br_kernel *kernel;
    const ir_param *params;
    const br_arg *args;
    int count;
    ir_location site;
    br_context *context;
    int leader; /* the parameter whose stream gives the call its shape */
} call;

static bool takes_stream(const ir_param *param) {
    return param->kind != IR_PARAM_CONSTANT && param->kind != IR_PARAM_ACCUMULATOR;
}

/* All that can be checked without the lock. */
static br_status check_types(call *c) {
    bool is_reduction = c->kernel->source->is_reduction;
    for (int i = c->count - 1; i >= 0; i--)
        if (c->params[i].kind == (is_reduction ? IR_PARAM_INPUT : IR_PARAM_OUTPUT))
            c->leader = i;
    for (int i = 0; i < c->count; i++) {
        const ir_param *param = &c->params[i];
        const br_arg *arg = &c->args[i];
        if (takes_stream(param))
            BR_TRY(br_check_stream(param->name, param->type, arg, &c->context));
        else if (param->kind == IR_PARAM_CONSTANT)
            BR_TRY(br_check_constant(param, arg));
        else if (arg->kind == ARG_RESULT)
            BR_TRY(br_check_bytes(param, arg));
        else
            return BR_FAIL(BR_ERROR_TYPE, "the result '%s' needs a host variable%s", param->name,
                           arg->kind == ARG_STREAM ? "; reducing into a stream is not supported"
                                                   : "");
    }
    return BR_OK;
}

static const br_shape *shape_at(const call *c, int index) {
    return &c->args[index].as.stream->contents.value->shape;
}

static br_status check_gather(const call *c, int index) {
    const ir_param *param = &c->params[index];
    const br_stream *stream = c->args[index].as.stream;
    if (br_shape_rank(shape_at(c, index)) > param->rank)
        return BR_FAIL(BR_ERROR_SHAPE, "'%s' is a gather of rank %d, but %s has the shape %s",
                       param->name, param->rank, br_stream_phrase(stream).text,
                       br_shape_phrase(stream).text);
    if (br_shape_count(shape_at(c, index)) == 0 && br_shape_count(shape_at(c, c->leader)) > 0)
        return BR_FAIL(BR_ERROR_SHAPE, "'%s' gathers from %s, which is empty", param->name,
                       br_stream_phrase(stream).text);
    return BR_OK;
}

static br_status check_elementwise(const call *c, int index) {
    const br_stream *stream = c->args[index].as.stream, *leader = c->args[c->leader].as.stream;
    const char *name = c->params[index].name;
    if (!br_shape_equal(shape_at(c, index), shape_at(c, c->leader)))
        return BR_FAIL(
            BR_ERROR_SHAPE, "the shapes differ: %s for '%s' is %s, but %s for '%s' is %s",
            br_stream_phrase(stream).text, name, br_shape_phrase(stream).text,
            br_stream_phrase(leader).text, c->params[c->leader].name, br_shape_phrase(leader).text);
    for (int i = 0; i < index && c->params[index].kind == IR_PARAM_OUTPUT; i++)
        if (c->params[i].kind == IR_PARAM_OUTPUT && c->args[i].as.stream == stream)
            return BR_FAIL(BR_ERROR_ARGUMENT, "%s is given for two outputs, '%s' and '%s'",
                           br_stream_phrase(stream).text, c->params[i].name, name);
    return BR_OK;
}

static br_status check_shapes(const call *c) {
    for (int i = 0; i < c->count; i++)
        if (takes_stream(&c->params[i]))
            BR_TRY(c->params[i].kind == IR_PARAM_GATHER ? check_gather(c, i)
                                                        : check_elementwise(c, i));
    if (c->kernel->source->is_reduction && br_shape_count(shape_at(c, c->leader)) == 0)
        return BR_FAIL(BR_ERROR_SHAPE, "%s is empty, so there is nothing to reduce",
                       br_stream_phrase(c->args[c->leader].as.stream).text);
    return BR_OK;
}

/* Also lists the values that the call writes, since the node may be gone once it is recorded. */
static br_node *create_node(const call *c, br_value **written) {
    static const br_shape one_element = {{1, 1, 1, 1}};
    br_node *node = br_node_create(c->kernel, shape_at(c, c->leader), c->site);
    for (int i = 0; node && i < c->count; i++) {
        const ir_param *param = &c->params[i];
        bool writes = param->kind == IR_PARAM_OUTPUT || param->kind == IR_PARAM_ACCUMULATOR;
        if (param->kind == IR_PARAM_CONSTANT)
            br_copy_constant(param, &c->args[i], node->constants + c->kernel->constant_offsets[i]);
        else if (!writes || param->reads_previous)
            node->operands[i].read = c->args[i].as.stream->contents.value;
        written[i] = !writes ? NULL
                             : br_value_create(takes_stream(param) ? &node->shape : &one_element,
                                               param->type->size);
        node->operands[i].written = written[i];
        if (writes && !written[i]) {
            while (i-- > 0)
                free(written[i]);
            free(node);
            return NULL;
        }
    }
    return node;
}

static br_status deliver_result(br_graph *graph, br_value *value, void *result) {
    br_compute(graph, value);
    br_status status = br_value_status(value);
    if (status == BR_OK)
        status = br_value_download(graph, value, result);
    br_value_drop(graph, value);
    br_device_flush_output(&graph->device);
    return status;
}

static br_status refuse(const call *c, br_status status) {
    return br_blame_call(status, c->kernel->source->name, c->site);
}

static br_status record(call *c) {
    br_graph *graph = &c->context->graph;
    br_status status = check_shapes(c);
    if (status != BR_OK || (status = br_keep_site(c->context, &c->site)) != BR_OK)
        return refuse(c, status);
    graph->calls++;
    if (br_shape_count(shape_at(c, c->leader)) == 0)
        return BR_OK;

    br_make_room_for_call(graph, c->kernel, c->site.line);
    br_value *written[IR_MAX_PARAMS];
    br_node *node = create_node(c, written);
    if (!node)
        return refuse(c, BR_FAIL_MEMORY());
    br_record_call(graph, node);
    for (int i = 0; i < c->count; i++) {
        if (c->params[i].kind == IR_PARAM_OUTPUT)
            br_stream_replace(c->args[i].as.stream, written[i]);
        else if (c->params[i].kind == IR_PARAM_ACCUMULATOR)
            status = deliver_result(graph, written[i], c->args[i].as.result);
    }
    return status;
}

br_status br_call_at(br_kernel *kernel, const br_arg *args, size_t count, const char *file,
                     int line) {
    BR_REQUIRE(kernel);
    call c = {.kernel = kernel,
              .params = kernel->source->params,
              .args = args,
              .count = kernel->source->param_count,
              .site = {file, line}};
    if (kernel->source->is_block)
        return refuse(
            &c,
            BR_FAIL(BR_ERROR_TYPE,
                    "it is a __global__ kernel, which needs a grid; launch it with br_call_grid"));
    br_status status = br_check_count(kernel, count);
    if (status != BR_OK)
        return refuse(&c, status);
    BR_REQUIRE(args);
    if ((status = check_types(&c)) != BR_OK)
        return refuse(&c, status);
    if (!c.context)
        return refuse(&c, BR_FAIL(BR_ERROR_INTERNAL, "the kernel has no stream parameter"));
    BR_RETURN_LOCKED(c.context, record(&c));
}

br_status br_call(br_kernel *kernel, const br_arg *args, size_t count) {
    return br_call_at(kernel, args, count, NULL, 0);
}
