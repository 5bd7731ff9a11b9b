/* transfer.c: between arrays and the host, and between arrays and streams. */
#include "array/map.h"
#include "ir/eval.h"

#include <inttypes.h>

static br_array *weak_scalar(ir_type type, uint64_t bits) {
    br_array *a = br_array_from_bits(type, bits);
    if (a)
        a->is_weak = true;
    return a;
}

br_array *br_array_int(int64_t value) {
    return weak_scalar(IR_I64, (uint64_t)value);
}

br_array *br_array_real(double value) {
    return weak_scalar(IR_F64, ir_from_f64(value));
}

static br_array *typed_scalar(const char *name, const void *value) {
    ir_type type;
    BR_ARRAY_TRY(br_read_element(name, &type));
    if (!value)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the value is NULL");
    return br_array_from_bits(type, br_ir_read_scalar(type, value));
}

br_array *br_array_scalar(const char *type, const void *value) {
    return BR_OPERATION(typed_scalar(type, value));
}

static br_array *fill(br_array *a, const void *data) {
    BR_ARRAY_TRY(br_array_check(a));
    BR_ARRAY_TRY(br_stream_upload(a->stream, data, br_array_bytes(a)));
    return a;
}

br_array *br_array_upload(br_context *context, const char *type, int rank, const int64_t *shape,
                          const void *data) {
    return BR_OPERATION(fill(br_array_zeros(context, type, rank, shape), data));
}

static br_array *array_of(br_stream *stream) {
    ir_type type;
    if (!stream)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the stream is NULL");
    if (br_read_element(stream->type->signature, &type) != BR_OK)
        return BR_ARRAY_FAIL(BR_ERROR_TYPE, "%s holds '%s', but an array holds single numbers",
                             br_stream_phrase(stream).text, stream->type->name);
    br_array whole = {.type = type, .stream = stream, .axes.rank = 1, .is_lent = true};
    return br_array_copy(&whole);
}

br_array *br_array_of(br_stream *stream) {
    return BR_OPERATION(array_of(stream));
}

static br_array *store(br_array *a, br_stream *target) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a);
    br_array *arranged = br_array_arrange(a, &axes);
    BR_ARRAY_TRY(br_array_check(arranged));
    BR_ARRAY_TRY(br_stream_assign(target, arranged->stream));
    return arranged;
}

br_status br_array_store(br_array *a, br_stream *target) {
    BR_REQUIRE(target);
    br_array *stored = BR_OPERATION(store(a, target));
    br_status status = br_array_status(stored);
    br_array_release(stored);
    return status;
}

br_status br_array_status(br_array *a) {
    BR_TRY(br_array_check(a));
    return a->stream ? br_stream_status(a->stream) : BR_OK;
}

br_status br_array_sync(br_array *a) {
    BR_TRY(br_array_check(a));
    return a->stream ? br_stream_sync(a->stream) : BR_OK;
}

br_status br_array_download(br_array *a, void *data, int64_t size) {
    BR_TRY(br_array_status(a));
    br_axes axes = br_array_axes(a);
    if (size != br_array_bytes(a))
        return BR_FAIL(BR_ERROR_SHAPE,
                       "br_array_download: the array is %s%s, which is %" PRId64
                       " bytes, but the size given is %" PRId64,
                       br_element_name(a->type), br_axes_phrase(&axes).text, br_array_bytes(a),
                       size);
    if (size > 0)
        BR_REQUIRE(data);
    if (a->stream)
        return br_stream_download(a->stream, data, size);
    br_ir_write_scalar(a->type, data, a->bits);
    return BR_OK;
}

static br_status read_element(const char *function, br_array *a, ir_type type, void *value) {
    BR_TRY(br_array_status(a));
    br_axes axes = br_array_axes(a);
    if (br_axes_count(&axes) != 1)
        return BR_FAIL(BR_ERROR_SHAPE, "%s: the array is %s, not one element", function,
                       br_axes_phrase(&axes).text);
    uint64_t element = 0;
    BR_TRY(br_array_download(a, &element, br_array_bytes(a)));
    br_array scalar = {.type = a->type, .bits = br_ir_read_scalar(a->type, &element)};
    br_ir_write_scalar(type, value, br_scalar_bits(&scalar, type));
    return BR_OK;
}

br_status br_array_to_int(br_array *a, int64_t *value) {
    BR_REQUIRE(value);
    return read_element(__func__, a, IR_I64, value);
}

br_status br_array_to_real(br_array *a, double *value) {
    BR_REQUIRE(value);
    return read_element(__func__, a, IR_F64, value);
}
