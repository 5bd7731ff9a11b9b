/* source.c: what a foreign tensor says of itself, checked and put in Brook's terms. */
#include "array/dlpack/source.h"

#include <inttypes.h>

static br_status refuse_type(br_dl_type type) {
    static const char *const kinds[] = {
        [DL_INT] = "int",       [DL_UINT] = "uint",       [DL_FLOAT] = "float",
        [DL_BFLOAT] = "bfloat", [DL_COMPLEX] = "complex", [DL_BOOL] = "bool"};
    if (type.code >= BR_COUNTOF(kinds) || !kinds[type.code])
        return BR_FAIL(BR_ERROR_TYPE, "its type has the code %d and %d bits, which Brook lacks",
                       type.code, type.bits);
    return BR_FAIL(BR_ERROR_TYPE, "its type is %s%d, which Brook lacks; convert it first",
                   kinds[type.code], type.bits);
}

static br_status read_type(br_dl_type type, br_tensor_source *source) {
#define AS_ROW(name, memory, code, bits) {name, code, bits},
    static const struct {
        const char *name;
        int code, bits;
    } types[] = {BR_DL_TYPES(AS_ROW)};
    if (type.lanes != 1)
        return BR_FAIL(BR_ERROR_TYPE, "its elements have %d lanes; make those an axis", type.lanes);
    for (size_t i = 0; i < BR_COUNTOF(types); i++) {
        if (types[i].code == type.code && types[i].bits == type.bits) {
            source->desc.type = types[i].name;
            source->element_size = type.bits / 8;
            return BR_OK;
        }
    }
    return refuse_type(type);
}

/* Which GPU has the memory is asked of the driver when it is wrapped. */
static br_status read_device(br_context *context, br_dl_device device, br_memory *kind) {
    int type = device.device_type;
    if (type != DL_CPU && type != DL_CUDA && type != DL_CUDA_HOST && type != DL_CUDA_MANAGED)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "it is on a device of type %d; only host and CUDA memory can be imported",
                       type);
    bool is_on_cuda = context->graph.stations->device.driver == &br_cuda_driver;
    *kind = type == DL_CUDA || (type == DL_CUDA_MANAGED && is_on_cuda) ? BR_MEMORY_CUDA
                                                                       : BR_MEMORY_HOST;
    return BR_OK;
}

static br_status read_shape(const br_dl_tensor *tensor, br_tensor_source *source) {
    int rank = tensor->ndim;
    if (rank < 0 || rank > BR_MAX_RANK)
        return BR_FAIL(BR_ERROR_SHAPE, "it has %d axes, and a stream has at most %d", rank,
                       BR_MAX_RANK);
    if (rank > 0 && !tensor->shape)
        return BR_FAIL(BR_ERROR_ARGUMENT, "its shape is NULL");
    source->desc.rank = rank ? rank : 1;
    source->desc.shape[0] = 1;
    source->shape = (br_shape){{1, 1, 1, 1}};
    int64_t bytes = source->element_size;
    for (int i = 0; i < rank; i++) {
        int64_t extent = tensor->shape[i];
        if (extent < 0)
            return BR_FAIL(BR_ERROR_SHAPE, "it has the negative extent %" PRId64, extent);
        if (!br_extend_size(&bytes, extent))
            return BR_FAIL(BR_ERROR_LIMIT, "it is larger than the limit of 2^50 bytes");
        source->desc.shape[i] = source->shape.extent[rank - 1 - i] = extent;
    }
    return BR_OK;
}

/* The stride of an axis of extent 1 means nothing, and producers differ on it. */
static br_status read_strides(const br_dl_tensor *tensor, br_tensor_source *source) {
    int64_t packed = 1;
    source->is_packed = true;
    for (int axis = 0; axis < tensor->ndim; axis++) {
        int64_t extent = source->shape.extent[axis], reach;
        int64_t stride = tensor->strides ? tensor->strides[tensor->ndim - 1 - axis] : packed;
        if (extent == 1)
            continue;
        if (__builtin_mul_overflow(stride, extent - 1, &reach) || reach > BR_MAX_BYTES ||
            reach < -BR_MAX_BYTES)
            return BR_FAIL(BR_ERROR_LIMIT, "its stride of %" PRId64 " reaches beyond any memory",
                           stride);
        *(reach < 0 ? &source->lowest : &source->highest) += reach;
        source->strides[axis] = stride;
        source->is_packed &= stride == packed;
        packed *= extent;
    }
    return BR_OK;
}

br_status br_read_tensor(br_context *context, const br_dl_tensor *tensor,
                         br_tensor_source *source) {
    *source = (br_tensor_source){0};
    BR_TRY(read_type(tensor->dtype, source));
    BR_TRY(read_device(context, tensor->device, &source->kind));
    BR_TRY(read_shape(tensor, source));
    if (br_shape_count(&source->shape) == 0)
        return BR_OK;
    if (!tensor->data)
        return BR_FAIL(BR_ERROR_ARGUMENT, "its data is NULL");
    if (tensor->byte_offset > (uint64_t)BR_MAX_BYTES)
        return BR_FAIL(BR_ERROR_LIMIT, "its byte offset reaches beyond any memory");
    source->first = (char *)tensor->data + tensor->byte_offset;
    source->is_aligned = (uintptr_t)source->first % (uintptr_t)source->element_size == 0;
    return read_strides(tensor, source);
}
