/* call.c: checking a call's arguments and recording it. A call that is refused changes nothing. */
#include "api/handles.h"
#include "ir/eval.h"
#include "plan/compute.h"
#include "plan/storage.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Programs that were compiled earlier hold these numbers. */
enum { ARG_STREAM = 1, ARG_INT = 2, ARG_REAL = 3, ARG_DATA = 4, ARG_RESULT = 5 };

br_arg br_arg_stream(br_stream *stream) {
    return (br_arg){.kind = ARG_STREAM, .as.stream = stream};
}

br_arg br_arg_int(int64_t value) {
    return (br_arg){.kind = ARG_INT, .as.integer = value};
}

br_arg br_arg_real(double value) {
    return (br_arg){.kind = ARG_REAL, .as.real = value};
}

br_arg br_arg_data(const void *data, size_t size) {
    return (br_arg){.kind = ARG_DATA, .size = size, .as.data = data};
}

br_arg br_arg_result(void *result, size_t size) {
    return (br_arg){.kind = ARG_RESULT, .size = size, .as.result = result};
}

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

static br_status check_bytes(const ir_param *param, const br_arg *arg) {
    if (!arg->as.data)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the pointer for '%s' is NULL", param->name);
    if (arg->size != (size_t)param->type->size)
        return BR_FAIL(BR_ERROR_TYPE, "'%s' has type '%s' of %d bytes, but its argument has %zu",
                       param->name, param->type->name, param->type->size, arg->size);
    return BR_OK;
}

static br_status check_constant(const ir_param *param, const br_arg *arg) {
    if (arg->kind == ARG_DATA)
        return check_bytes(param, arg);
    if (arg->kind != ARG_INT && arg->kind != ARG_REAL)
        return BR_FAIL(BR_ERROR_TYPE, "'%s' is a constant of type '%s', but its argument is %s",
                       param->name, param->type->name,
                       arg->kind == ARG_STREAM ? "a stream" : "not a value");
    const ir_scalar *scalar = param->type->scalars;
    if (*scalar->path)
        return BR_FAIL(BR_ERROR_TYPE,
                       "'%s' has type '%s', not that of a number; pass it with br_arg_data",
                       param->name, param->type->name);
    if (arg->kind == ARG_REAL && !ir_is_float(scalar->memory))
        return BR_FAIL(BR_ERROR_TYPE, "'%s' has type '%s', but its argument is a floating number",
                       param->name, param->type->name);
    return BR_OK;
}

static br_status check_stream(call *c, const ir_param *param, const br_arg *arg) {
    if (arg->kind != ARG_STREAM)
        return BR_FAIL(BR_ERROR_TYPE,
                       "'%s' takes a stream of '%s', but its argument is not a stream", param->name,
                       param->type->name);
    const br_stream *stream = arg->as.stream;
    if (!stream)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream for '%s' is NULL: it was not created, or was released",
                       param->name);
    if (!br_same_layout(stream->type, param->type))
        return BR_FAIL(BR_ERROR_TYPE, "'%s' takes a stream of '%s', but %s holds %s'%s'",
                       param->name, param->type->name, br_stream_phrase(stream).text,
                       strcmp(stream->type->name, param->type->name) == 0 ? "a differently defined "
                                                                          : "",
                       stream->type->name);
    if (c->context && c->context != stream->context)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream for '%s' belongs to a different context than the others",
                       param->name);
    c->context = stream->context;
    return BR_OK;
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
            BR_TRY(check_stream(c, param, arg));
        else if (param->kind == IR_PARAM_CONSTANT)
            BR_TRY(check_constant(param, arg));
        else if (arg->kind == ARG_RESULT)
            BR_TRY(check_bytes(param, arg));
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

static void copy_constant(const ir_param *param, const br_arg *arg, char *place) {
    if (arg->kind == ARG_DATA) {
        memcpy(place, arg->as.data, arg->size);
        return;
    }
    ir_type type = param->type->scalars[0].memory;
    uint64_t bits = arg->kind == ARG_REAL ? ir_from_f64(arg->as.real) : (uint64_t)arg->as.integer;
    if (type == IR_BOOL)
        bits = bits != 0;
    else if (ir_is_float(type))
        bits = br_ir_eval_convert(type, arg->kind == ARG_REAL ? IR_F64 : IR_I64, bits);
    br_ir_write_scalar(type, place, bits);
}

/* The caller's string need not outlive the call, so the context keeps each file's name once. */
static br_status keep_file_name(br_arena *arena, void *data) {
    call *c = data;
    c->site.file = br_arena_string(arena, c->site.file, strlen(c->site.file));
    BR_PUSH(arena, &c->context->files, c->site.file);
    return BR_OK;
}

static br_status keep_site(call *c) {
    if (!c->site.file)
        return BR_OK;
    for (size_t i = c->context->files.count; i-- > 0;) {
        if (strcmp(c->context->files.items[i], c->site.file) == 0) {
            c->site.file = c->context->files.items[i];
            return BR_OK;
        }
    }
    return br_arena_run(&c->context->arena, keep_file_name, c);
}

/* Also lists the values that the call writes, since the node may be gone once it is recorded. */
static br_node *create_node(const call *c, br_value **written) {
    static const br_shape one_element = {{1, 1, 1, 1}};
    br_node *node = br_node_create(c->kernel, shape_at(c, c->leader), c->site);
    for (int i = 0; node && i < c->count; i++) {
        const ir_param *param = &c->params[i];
        bool writes = param->kind == IR_PARAM_OUTPUT || param->kind == IR_PARAM_ACCUMULATOR;
        if (param->kind == IR_PARAM_CONSTANT)
            copy_constant(param, &c->args[i], node->constants + c->kernel->constant_offsets[i]);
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
    return status;
}

static br_status refuse(const call *c, br_status status) {
    return br_blame_call(status, c->kernel->source->name, c->site);
}

static br_status record(call *c) {
    br_graph *graph = &c->context->graph;
    br_status status = check_shapes(c);
    if (status != BR_OK || (status = keep_site(c)) != BR_OK)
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
    if (count != (size_t)c.count)
        return refuse(&c, BR_FAIL(BR_ERROR_ARGUMENT, "it takes %d arguments, but %zu %s given",
                                  c.count, count, count == 1 ? "was" : "were"));
    BR_REQUIRE(args);
    br_status status = check_types(&c);
    if (status != BR_OK)
        return refuse(&c, status);
    assert(c.context); /* every kernel has a stream parameter */
    BR_RETURN_LOCKED(c.context, record(&c));
}

br_status br_call(br_kernel *kernel, const br_arg *args, size_t count) {
    return br_call_at(kernel, args, count, NULL, 0);
}
