#include "api/arguments.h"

#include "ir/eval.h"

#include <string.h>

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

br_status br_check_count(const br_kernel *kernel, size_t count) {
    if (count != (size_t)kernel->source->param_count)
        return BR_FAIL(BR_ERROR_ARGUMENT, "it takes %d arguments, but %zu %s given",
                       kernel->source->param_count, count, count == 1 ? "was" : "were");
    return BR_OK;
}

br_status br_check_bytes(const ir_param *param, const br_arg *arg) {
    if (!arg->as.data)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the pointer for '%s' is NULL", param->name);
    if (arg->size != (size_t)param->type->size)
        return BR_FAIL(BR_ERROR_TYPE, "'%s' has type '%s' of %d bytes, but its argument has %zu",
                       param->name, param->type->name, param->type->size, arg->size);
    return BR_OK;
}

br_status br_check_constant(const ir_param *param, const br_arg *arg) {
    if (arg->kind == ARG_DATA)
        return br_check_bytes(param, arg);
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

br_status br_check_stream(const char *name, const ir_layout *type, const br_arg *arg,
                          br_context **context) {
    if (arg->kind != ARG_STREAM)
        return BR_FAIL(BR_ERROR_TYPE, "'%s' takes a stream%s%s%s, but its argument is not a stream",
                       name, type ? " of '" : "", type ? type->name : "", type ? "'" : "");
    const br_stream *stream = arg->as.stream;
    if (!stream)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream for '%s' is NULL: it was not created, or was released", name);
    if (type && !br_same_layout(stream->type, type))
        return BR_FAIL(BR_ERROR_TYPE, "'%s' takes a stream of '%s', but %s holds %s'%s'", name,
                       type->name, br_stream_phrase(stream).text,
                       strcmp(stream->type->name, type->name) == 0 ? "a differently defined " : "",
                       stream->type->name);
    if (*context && *context != stream->context)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the stream for '%s' belongs to a different context than the others", name);
    *context = stream->context;
    return BR_OK;
}

void br_copy_constant(const ir_param *param, const br_arg *arg, char *place) {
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

typedef struct keeping {
    br_context *context;
    ir_location *site;
} keeping;

static br_status keep_file_name(br_arena *arena, void *data) {
    keeping *job = data;
    job->site->file = br_arena_string(arena, job->site->file, strlen(job->site->file));
    BR_PUSH(arena, &job->context->files, job->site->file);
    return BR_OK;
}

br_status br_keep_site(br_context *context, ir_location *site) {
    if (!site->file)
        return BR_OK;
    for (size_t i = context->files.count; i-- > 0;) {
        if (strcmp(context->files.items[i], site->file) == 0) {
            site->file = context->files.items[i];
            return BR_OK;
        }
    }
    return br_arena_run(&context->arena, keep_file_name, &(keeping){context, site});
}
