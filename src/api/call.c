/* call.c: recording a call of a stream kernel. A call that is refused changes nothing. */
#include "api/call.h"

#include "plan/compute.h"
#include "plan/stations.h"

#include <string.h>

/* With room for the constant that br_place_kernel adds. */
typedef struct arguments {
    br_slot slots[IR_MAX_PARAMS + 1];
    uint64_t numbers[IR_MAX_PARAMS]; /* converted to their parameters' types */
} arguments;

static br_status check_type(br_kernel_call *c, const ir_param *param, const br_arg *arg) {
    if (param->kind == IR_PARAM_CONSTANT)
        return br_check_constant(param, arg);
    if (param->kind != IR_PARAM_ACCUMULATOR || arg->kind == ARG_STREAM)
        return br_check_stream(param->name, param->type, arg, &c->context);
    if (arg->kind != ARG_RESULT)
        return BR_FAIL(BR_ERROR_TYPE, "the result '%s' needs a host variable or a stream",
                       param->name);
    return br_check_bytes(param, arg);
}

/* All that can be checked without the lock. */
static br_status check_types(br_kernel_call *c) {
    for (int i = 0; i < c->count; i++)
        BR_TRY(check_type(c, &c->params[i], &c->args[i]));
    return c->context ? BR_OK : BR_FAIL(BR_ERROR_INTERNAL, "the kernel has no stream parameter");
}

static br_status refuse(const br_kernel_call *c, br_status status) {
    return br_blame_call(status, c->kernel->source->name, c->site);
}

static br_status read_argument(const br_kernel_call *c, br_operation *op, int index,
                               arguments *given) {
    const ir_param *param = &c->params[index];
    br_stream *stream = br_call_stream(c, index);
    br_slot *slot = &given->slots[index];
    *slot = (br_slot){0};
    switch (param->kind) {
    case IR_PARAM_CONSTANT:
        slot->constant = c->args[index].as.data;
        if (c->args[index].kind != ARG_DATA) {
            br_copy_constant(param, &c->args[index], (char *)&given->numbers[index]);
            slot->constant = &given->numbers[index];
        }
        return BR_OK;
    case IR_PARAM_INPUT:
        BR_TRY(br_operation_read(op, stream, &c->whole, &slot->read));
        return c->range
                   ? br_sample(&op->recording, param->type, &slot->read, &c->box, &c->box.shape)
                   : BR_OK;
    case IR_PARAM_VOUT: /* the shape that it keeps if the call fails */
        slot->shape = br_stream_shape(stream);
        return BR_OK;
    case IR_PARAM_ACCUMULATOR: return BR_OK;
    default:
        if (param->kind == IR_PARAM_OUTPUT && !param->reads_previous)
            return BR_OK;
        return br_operation_read(op, stream, br_stream_shape(stream), &slot->read);
    }
}

static br_status read_arguments(const br_kernel_call *c, br_operation *op, arguments *given) {
    for (int i = 0; i < c->count; i++)
        BR_TRY(read_argument(c, op, i, given));
    return BR_OK;
}

/* A view, an iterator or wrapped memory could not simply be given new zeros. */
static br_status check_spent(const br_kernel_call *c) {
    for (uint64_t rest = c->spent; rest; rest &= rest - 1) {
        int index = __builtin_ctzll(rest);
        const br_stream *stream = index < c->count ? br_call_stream(c, index) : NULL;
        if (!stream || !br_stream_is_plain(stream) || stream->contents.wrap)
            return BR_FAIL(BR_ERROR_ARGUMENT,
                           "bit %d of 'spent' needs a stream there that is not a domain, an "
                           "iterator or wrapped",
                           index);
    }
    return BR_OK;
}

static bool is_written(const br_operation *op, const br_stream *stream) {
    for (int i = 0; i < op->write_count; i++)
        if (op->writes[i].stream == stream)
            return true;
    return false;
}

/* Follows the call's own writes. */
static br_status spend(const br_kernel_call *c, br_operation *op) {
    for (uint64_t rest = c->spent; rest; rest &= rest - 1) {
        br_stream *stream = br_call_stream(c, __builtin_ctzll(rest));
        br_value *zeros;
        if (is_written(op, stream))
            continue;
        BR_TRY(br_recording_value(&op->recording, br_stream_shape(stream), stream->type->size,
                                  &zeros));
        BR_TRY(br_operation_write(op, stream, zeros));
    }
    return BR_OK;
}

/* Maps */

static br_status add_placed_node(const br_kernel_call *c, br_operation *op, br_slot *slots) {
    br_kernel *kernel = c->kernel;
    br_placement placement;
    memcpy(placement.offset, c->box.origin, sizeof placement.offset);
    placement.whole = c->whole;
    for (size_t i = 0; i < kernel->located_inputs.count; i++)
        placement.inputs[i] = *br_stream_shape(br_call_stream(c, kernel->located_inputs.items[i]));
    BR_TRY(br_place_kernel(&op->recording, &placement, &kernel));
    slots[c->count] = (br_slot){.constant = &placement};
    return br_add_node(&op->recording, BR_MAIN_NODE, kernel, &c->box.shape, slots);
}

static br_status record_map(const br_kernel_call *c, br_operation *op) {
    arguments given;
    BR_TRY(read_arguments(c, op, &given));
    BR_TRY(c->range || c->kernel->located_inputs.count > 0
               ? add_placed_node(c, op, given.slots)
               : br_add_node(&op->recording, BR_MAIN_NODE, c->kernel, &c->box.shape, given.slots));
    for (int i = 0; i < c->count; i++)
        if (given.slots[i].written)
            BR_TRY(br_operation_write(op, br_call_stream(c, i), given.slots[i].written));
    return BR_OK;
}

static br_status record_empty_map(const br_kernel_call *c, br_operation *op) {
    for (int i = 0; i < c->count; i++) {
        br_value *empty;
        if (c->params[i].kind != IR_PARAM_VOUT)
            continue;
        BR_TRY(br_recording_value(&op->recording, &(br_shape){{0, 1, 1, 1}},
                                  c->params[i].type->size, &empty));
        BR_TRY(br_operation_write(op, br_call_stream(c, i), empty));
    }
    return BR_OK;
}

static br_status arrange_in_rows(br_operation *op, br_stream *stream, int64_t length) {
    br_value *value = stream->contents.value;
    int64_t count = br_shape_count(&value->shape);
    br_shape rows = {{length, count ? br_ceil_div(count, length) : 0, 1, 1}};
    BR_TRY(count ? br_reshape(&op->recording, stream->type, &value, &rows)
                 : br_recording_value(&op->recording, &rows, stream->type->size, &value));
    return br_operation_write(op, stream, value);
}

/* The planner knows only the parameter's name. */
static void name_failed_stream(br_stream *stream, const ir_param *vout) {
    const br_value *failed = stream->contents.value;
    br_value *value = *stream->label ? br_value_create(&failed->shape, failed->element_size) : NULL;
    if (!value)
        return;
    br_value_mark_failed(value, BR_FAIL(failed->failure->status, "%s (%s is given for '%s')",
                                        failed->failure->message, br_stream_phrase(stream).text,
                                        vout->name));
    br_stream_replace(stream, value);
}

/* In the old dialect a call of rank 2 keeps its row length. */
static void finish_vout(const br_kernel_call *c, br_operation *op, int index,
                        bool inherits_failure) {
    br_stream *stream = br_call_stream(c, index);
    br_compute(&c->context->graph, stream->contents.value, BR_STOP_LENGTH);
    const br_failure *failure = stream->contents.value->failure;
    if (failure && failure->status == BR_ERROR_LIMIT && !inherits_failure)
        name_failed_stream(stream, &c->params[index]);
    if (failure)
        return;
    stream->contents.rank = 1;
    if (!c->kernel->source->is_brookgpu || c->rank != 2)
        return;
    br_status status = br_operation_end(op, arrange_in_rows(op, stream, c->whole.extent[0]));
    if (status == BR_OK)
        stream->contents.rank = 2;
    else
        br_value_mark_failed(stream->contents.value, refuse(c, status));
}

static bool reads_failure(const br_kernel_call *c) {
    for (int i = 0; i < c->count; i++) {
        br_stream *stream = c->params[i].kind == IR_PARAM_VOUT ? NULL : br_call_stream(c, i);
        if (stream && br_stream_owner(stream)->contents.value->failure)
            return true;
    }
    return false;
}

static br_status call_map(const br_kernel_call *c, br_operation *op) {
    bool inherits_failure = c->kernel->summary.has_vout && reads_failure(c);
    br_status status =
        br_shape_count(&c->box.shape) > 0 ? record_map(c, op) : record_empty_map(c, op);
    if (status == BR_OK)
        status = spend(c, op);
    if (br_operation_end(op, status) != BR_OK)
        return refuse(c, status);
    c->context->graph.calls++;
    for (int i = 0; i < c->count; i++)
        if (c->params[i].kind == IR_PARAM_VOUT)
            finish_vout(c, op, i, inherits_failure);
    return BR_OK;
}

/* Reductions */

static br_status fold(const br_kernel_call *c, br_operation *op, br_value **result) {
    arguments given;
    BR_TRY(read_arguments(c, op, &given));
    br_slot *input = &given.slots[br_find_param(c, IR_PARAM_INPUT)];
    br_slot *accumulator = &given.slots[br_find_param(c, IR_PARAM_ACCUMULATOR)];
    for (br_node_role role = BR_MAIN_NODE; !br_shape_equal(&input->read->shape, &c->folded);
         role = BR_ADAPTER) {
        br_shape after = br_first_fold(&input->read->shape, &c->folded, &(br_segments){0});
        accumulator->shape = &after;
        BR_TRY(br_add_node(&op->recording, role, c->kernel, &input->read->shape, given.slots));
        input->read = accumulator->written;
    }
    *result = input->read;
    return BR_OK;
}

static br_status fold_into(const br_kernel_call *c, br_operation *op, br_stream *target) {
    if (br_shape_count(&c->folded) == 0)
        return BR_OK;
    br_value *result;
    BR_TRY(fold(c, op, &result));
    BR_TRY(br_reshape(&op->recording, target->type, &result, br_stream_shape(target)));
    return br_operation_write(op, target, result);
}

static br_status call_reduction(const br_kernel_call *c, br_operation *op) {
    br_graph *graph = &c->context->graph;
    const br_arg *target = &c->args[br_find_param(c, IR_PARAM_ACCUMULATOR)];
    br_value *result = NULL;
    br_status status =
        target->kind == ARG_STREAM ? fold_into(c, op, target->as.stream) : fold(c, op, &result);
    if (status == BR_OK)
        status = spend(c, op);
    if (status == BR_OK && result)
        result->streams++;
    if (br_operation_end(op, status) != BR_OK)
        return refuse(c, status);
    graph->calls++;
    if (!result)
        return BR_OK;
    status = br_deliver(graph, result, target->as.result);
    br_graph_flush_output(graph);
    return status;
}

/* A stream that holds a failure may not have the shape that it was meant to have. */
static br_status record(br_kernel_call *c) {
    br_status status = br_check_shapes(c);
    for (int i = 0; i < c->count && status == BR_ERROR_SHAPE; i++)
        if (br_call_stream(c, i))
            BR_TRY(br_stream_failure(br_call_stream(c, i)));
    if (status == BR_OK)
        status = check_spent(c);
    br_operation op;
    br_operation_begin(&op, c->context, c->kernel->source->name);
    if (status != BR_OK || (status = br_operation_locate(&op, c->site, c->kernel)) != BR_OK)
        return refuse(c, status);
    return c->kernel->source->is_reduction ? call_reduction(c, &op) : call_map(c, &op);
}

static br_status call(br_kernel *kernel, const br_arg *args, size_t count, ir_location site,
                      const br_call_desc *range, uint64_t spent) {
    br_kernel_call c = {.kernel = kernel,
                        .params = kernel->source->params,
                        .args = args,
                        .count = kernel->source->param_count,
                        .site = site,
                        .range = range,
                        .spent = spent};
    if (kernel->source->is_block)
        return refuse(
            &c,
            BR_FAIL(BR_ERROR_TYPE,
                    "it is a __global__ kernel, which needs a grid; launch it with br_call_grid"));
    br_status status = br_check_count(kernel, count);
    if (status == BR_OK && !args)
        status = BR_FAIL(BR_ERROR_ARGUMENT, "'args' is NULL");
    if (status != BR_OK || (status = check_types(&c)) != BR_OK)
        return refuse(&c, status);
    BR_RETURN_LOCKED(c.context, record(&c));
}

br_status br_call_at(br_kernel *kernel, const br_arg *args, size_t count, const char *file,
                     int line) {
    BR_REQUIRE(kernel);
    return call(kernel, args, count, (ir_location){file, line}, NULL, 0);
}

br_status br_call(br_kernel *kernel, const br_arg *args, size_t count) {
    return br_call_at(kernel, args, count, NULL, 0);
}

br_status br_call_with(br_kernel *kernel, const br_call_desc *desc, const br_arg *args,
                       size_t count) {
    BR_REQUIRE(kernel);
    if (!desc)
        return br_call(kernel, args, count);
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_call_desc"));
    bool has_range = false;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        has_range |= desc->offset[axis] || desc->size[axis];
    return call(kernel, args, count, (ir_location){desc->file, desc->line}, has_range ? desc : NULL,
                desc->spent);
}
