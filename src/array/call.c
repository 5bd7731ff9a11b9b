/* call.c: calling a kernel on broadcast arrays. */
#include "array/map.h"
#include "ir/eval.h"

typedef struct binding {
    const br_invocation *call;
    const ir_kernel *source;
    br_context *context;
    br_axes axes;      /* of the results */
    br_axes positions; /* of the call: as many, but perhaps in the shape that an input has */
    bool is_regrouped; /* no input is broadcast but for single elements, so any shape will do */
    br_array *operands[IR_MAX_PARAMS]; /* by parameter */
} binding;

static bool takes_operand(const ir_param *param) {
    return param->kind != IR_PARAM_OUTPUT && param->kind != IR_PARAM_VOUT;
}

static br_status read_operands(binding *b) {
    br_array *const *next = b->call->operands;
    for (int i = 0; i < b->source->param_count; i++) {
        br_array *a = b->operands[i] = takes_operand(&b->source->params[i]) ? *next++ : NULL;
        if (!a || !a->stream)
            continue;
        if (b->context && b->context != a->stream->context)
            return BR_FAIL(BR_ERROR_ARGUMENT, "the arrays belong to different contexts");
        b->context = a->stream->context;
        br_axes own = br_array_axes(a);
        if (b->source->params[i].kind == IR_PARAM_INPUT)
            BR_TRY(b->call->axes ? br_axes_check_broadcast(&own, &b->axes)
                                 : br_axes_broadcast(&b->axes, &own));
    }
    if (!b->context)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "all operands are scalars; br_array_full makes an array of one");
    return BR_OK;
}

/* Keeping the shape of a pending input lets its producer fuse, whatever reshapes lie between. */
static void choose_positions(binding *b) {
    b->positions = b->axes;
    int64_t count = br_axes_count(&b->axes);
    if (b->call->kernel->summary.uses_position || count == 0)
        return;
    br_axes chosen = b->axes;
    bool has_pending = false;
    for (int i = 0; i < b->source->param_count; i++) {
        const br_array *a = b->operands[i];
        if (b->source->params[i].kind != IR_PARAM_INPUT || br_array_count(a) == 1)
            continue;
        if (br_array_count(a) != count)
            return;
        if (!has_pending)
            chosen = br_array_stream_axes(a, &has_pending);
    }
    b->positions = chosen;
    b->is_regrouped = true;
}

static bool has_shape(const br_array *a, const br_axes *axes) {
    br_axes own = br_array_stream_axes(a, &(bool){false});
    br_shape shape = br_axes_shape(&own), wanted = br_axes_shape(axes);
    return br_shape_equal(&shape, &wanted);
}

static br_array *prepare_stream(const binding *b, const ir_param *param, br_array *a) {
    ir_type type = param->type->scalars->memory;
    if (!a)
        return br_array_create(b->context, type,
                               param->kind == IR_PARAM_VOUT ? &(br_axes){1} : &b->positions);
    br_axes axes = br_array_axes(a);
    if (param->kind == IR_PARAM_INPUT && b->is_regrouped && br_axes_count(&axes) != 1)
        axes = b->positions;
    return param->kind != IR_PARAM_SCATTER && has_shape(a, &axes) ? a : br_array_arrange(a, &axes);
}

/* Without an element-wise output, only a range can give a call its positions. */
static br_call_desc range_of(const binding *b) {
    br_call_desc desc = {0};
    br_shape shape = br_axes_shape(&b->positions);
    for (int i = 0; i < b->source->param_count; i++)
        if (b->source->params[i].kind == IR_PARAM_INPUT || !b->operands[i])
            return desc;
    memcpy(desc.size, shape.extent, sizeof desc.size);
    return desc;
}

br_status br_array_invoke(const br_invocation *call, br_array **results) {
    binding b;
    b.call = call;
    b.source = call->kernel->source;
    b.context = call->context;
    b.axes = call->axes ? *call->axes : (br_axes){0};
    b.is_regrouped = false;
    BR_TRY(read_operands(&b));
    choose_positions(&b);
    br_arg args[IR_MAX_PARAMS];
    uint64_t constants[IR_MAX_PARAMS];
    for (int i = 0; i < b.source->param_count; i++) {
        const ir_param *param = &b.source->params[i];
        ir_type type = param->type->scalars->memory;
        if (param->kind == IR_PARAM_CONSTANT) {
            BR_TRY(br_check_scalar_fits(b.operands[i], type));
            br_ir_write_scalar(type, &constants[i], br_scalar_bits(b.operands[i], type));
            args[i] = br_arg_data(&constants[i], (size_t)param->type->size);
            continue;
        }
        br_array *a = prepare_stream(&b, param, b.operands[i]);
        BR_TRY(br_array_check(a));
        args[i] = br_arg_stream(a->stream);
        if (param->kind == IR_PARAM_OUTPUT)
            a->axes = b.axes;
        if (param->kind != IR_PARAM_INPUT && param->kind != IR_PARAM_GATHER)
            *results++ = a;
    }
    if (br_axes_count(&b.axes) == 0)
        return BR_OK;
    br_call_desc range = range_of(&b);
    return br_call_with(call->kernel, &range, args, (size_t)b.source->param_count);
}

/* Users' kernels */

static br_status check_signature(const ir_kernel *source, size_t count, size_t result_count) {
    size_t outputs = 0;
    if (source->is_block)
        return BR_FAIL(BR_ERROR_TYPE, "'%s' is a __global__ kernel", source->name);
    for (int i = 0; i < source->param_count; i++) {
        const ir_param *param = &source->params[i];
        if (param->kind > IR_PARAM_GATHER)
            return BR_FAIL(BR_ERROR_TYPE,
                           "'%s' of '%s' is not a constant, an input, a gather or an 'out T s<>'; "
                           "call the kernel on br_array_stream",
                           param->name, source->name);
        if (br_read_element(param->type->signature, &(ir_type){IR_VOID}) != BR_OK)
            return BR_FAIL(BR_ERROR_TYPE, "'%s' of '%s' has type '%s', which arrays cannot hold",
                           param->name, source->name, param->type->name);
        outputs += param->kind == IR_PARAM_OUTPUT;
    }
    size_t operands = (size_t)source->param_count - outputs;
    if (count != operands || result_count != outputs)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "'%s' takes %zu operands and gives %zu results, not %zu and %zu",
                       source->name, operands, outputs, count, result_count);
    return BR_OK;
}

static br_array *fit_operand(const ir_param *param, br_array *a, br_context *context) {
    ir_type type = param->type->scalars->memory;
    if (param->kind == IR_PARAM_CONSTANT && a->stream)
        return BR_ARRAY_FAIL(BR_ERROR_TYPE, "'%s' is a constant, which takes a scalar, not %s%s",
                             param->name, br_element_name(a->type),
                             br_axes_phrase((br_axes[]){br_array_axes(a)}).text);
    if (param->kind == IR_PARAM_CONSTANT)
        return a;
    if (a->stream)
        return a->type == type ? a : br_array_convert(a, type);
    return context ? br_array_spread(context, a, type, &(br_axes){0}) : a;
}

static br_status call_kernel(br_kernel *kernel, br_array *const *operands, size_t count,
                             br_array **results, size_t result_count) {
    if (!kernel || (!operands && count > 0))
        return BR_FAIL(BR_ERROR_ARGUMENT, "the %s NULL", kernel ? "operands are" : "kernel is");
    BR_TRY(check_signature(kernel->source, count, result_count));
    br_context *context = NULL;
    for (size_t i = 0; i < count; i++) {
        BR_TRY(br_array_check(operands[i]));
        context = context ? context : br_array_context(operands[i]);
    }
    br_array *fitted[IR_MAX_PARAMS];
    const ir_param *param = kernel->source->params;
    for (size_t i = 0; i < count; i++, param++) {
        while (!takes_operand(param))
            param++;
        BR_TRY(br_array_check(fitted[i] = fit_operand(param, operands[i], context)));
    }
    return br_array_invoke(&(br_invocation){kernel, fitted}, results);
}

br_status br_array_call(br_kernel *kernel, br_array *const *operands, size_t count,
                        br_array **results, size_t result_count) {
    BR_REQUIRE(results);
    br_array *made[IR_MAX_PARAMS] = {0};
    br_scope scope;
    br_array_enter(&scope, __func__);
    br_status status = call_kernel(kernel, operands, count, made, result_count);
    for (size_t i = 0; i < result_count; i++)
        results[i] = br_array_keep(status == BR_OK ? made[i] : br_array_failure(status));
    br_array_leave(NULL);
    for (size_t i = 0; i < result_count; i++)
        if (results[i])
            br_array_join_scope(results[i]);
    return status;
}
