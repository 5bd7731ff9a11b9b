/* export.c: a stream as a tensor. It wraps the tensor's memory from then on, so that one set of
 * rules holds for memory that came from either side. */
#include "api/operation.h"
#include "array/dlpack/loan.h"
#include "array/dlpack/tensor.h"
#include "brook/dlpack.h"
#include "device/cuda/driver.h"
#include "plan/placement/placer.h"
#include "plan/storage.h"

#include <stdlib.h>

/* The caller gets one of the two forms. A vector's components are one more axis. */
typedef struct exported {
    br_dl_versioned versioned;
    br_dl_legacy legacy;
    br_keeper *keeper;
    int64_t shape[BR_MAX_RANK + 1], strides[BR_MAX_RANK + 1];
} exported;

typedef struct request {
    const br_export_desc *desc;
    bool is_legacy;
    exported *made;
    br_station *gpu; /* NULL for the host */
    br_stream *copy; /* if that is exported in the stream's place */
} request;

static void delete_exported(exported *made) {
    br_keeper_drop(made->keeper);
    free(made);
}

static void delete_versioned(br_dl_versioned *tensor) {
    delete_exported(tensor->manager_ctx);
}

static void delete_legacy(br_dl_legacy *tensor) {
    delete_exported(tensor->manager_ctx);
}

static br_station *if_cuda(br_station *station) {
    return station->device.driver == &br_cuda_driver ? station : NULL;
}

/* Under "auto" that is the host, wherever the work has run: a consumer must know what it gets. */
static br_station *home_of(br_stream *stream) {
    const br_wrap *wrap = br_stream_owner(stream)->contents.wrap;
    return wrap ? wrap->owner : if_cuda(stream->context->graph.stations);
}

static br_dl_device device_of(const br_station *gpu) {
    return gpu ? (br_dl_device){DL_CUDA, br_gpu_ordinal(&gpu->device)} : (br_dl_device){DL_CPU, 0};
}

static br_status choose_device(request *r, br_stream *stream) {
    br_graph *graph = &stream->context->graph;
    int type = r->desc->device_type;
    if (type != 0 && type != DL_CPU && type != DL_CUDA)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the device type is %d, not kDLCPU or kDLCUDA", type);
    r->gpu = type == 0         ? home_of(stream)
             : type == DL_CUDA ? if_cuda(br_station_for_gpu_memory(graph))
                               : NULL;
    if (type == DL_CUDA && !r->gpu)
        return BR_FAIL(BR_ERROR_ARGUMENT, "CUDA memory needs a cuda context, and this one is on %s",
                       graph->here->device.name);
    return BR_OK;
}

static br_status find_type(const ir_layout *layout, br_dl_type *type) {
#define AS_TYPE(name, memory, code, bits) [memory] = {code, bits, 1},
    static const br_dl_type types[] = {BR_DL_TYPES(AS_TYPE)};
    const ir_layout *builtin = br_ir_builtin_layout(layout->signature);
    if (!builtin || br_is_fixed(builtin))
        return BR_FAIL(BR_ERROR_TYPE, "it holds '%s', and a tensor holds only plain numbers",
                       layout->name);
    *type = types[builtin->scalars->memory];
    return BR_OK;
}

static bool is_live(const br_stream *stream) {
    const br_stream *live = stream->context->streams;
    while (live && live != stream)
        live = live->next;
    return live != NULL;
}

static const char *obstacle_to_sharing(const request *r, br_stream *stream) {
    const br_stream *owner = br_stream_owner(stream);
    if (owner->is_iterator)
        return "an iterator has no memory";
    if (stream->parent && !is_live(owner))
        return "its parent has been released";
    if (r->gpu != home_of(stream))
        return "it is on another device";
    if (r->is_legacy && owner->contents.read_only)
        return "it is read-only, which a legacy tensor cannot say";
    return NULL;
}

static br_status make_copy(request *r, br_stream *stream) {
    br_value *value;
    BR_TRY(br_stream_add(stream, br_stream_shape(stream), stream->label, &r->copy));
    BR_TRY(br_stream_hold_elements(stream, "br_stream_to_dlpack", &value));
    br_stream_replace(r->copy, value);
    return BR_OK;
}

static void describe_axes(const request *r, br_stream *stream, br_dl_tensor *tensor) {
    int rank = r->desc->is_scalar ? 0 : stream->contents.rank;
    int64_t stride = stream->type->scalar_count;
    tensor->ndim = rank + (stride > 1);
    tensor->shape = r->made->shape;
    tensor->strides = r->made->strides;
    tensor->shape[rank] = stride;
    tensor->strides[rank] = 1;
    for (int axis = 0; axis < rank; axis++) {
        tensor->shape[rank - 1 - axis] = br_stream_shape(stream)->extent[axis];
        tensor->strides[rank - 1 - axis] = stride;
        stride *= br_max(br_stream_shape(br_stream_owner(stream))->extent[axis], 1);
    }
}

/* A view's offset goes into the pointer, since some consumers pass over `byte_offset`. */
static br_status share(request *r, br_stream *stream) {
    br_stream *owner = br_stream_owner(stream);
    br_dl_versioned *versioned = &r->made->versioned;
    versioned->dl_tensor.device = device_of(r->gpu);
    describe_axes(r, stream, &versioned->dl_tensor);
    if (br_value_bytes(stream->contents.value) == 0)
        return BR_OK;
    if (!owner->contents.wrap)
        BR_TRY(br_lend_memory(owner, r->gpu));
    BR_TRY(br_stream_sync_locked(owner));
    br_box whole = br_whole_box(owner->contents.value);
    versioned->dl_tensor.data = (char *)owner->contents.wrap->memory +
                                br_box_index(&whole, stream->origin) * stream->type->size;
    versioned->flags = owner->contents.read_only ? DL_READ_ONLY : 0;
    br_keeper_hold(r->made->keeper = owner->contents.keeper);
    return BR_OK;
}

static br_status check_request(request *r, br_stream *stream) {
    BR_TRY(BR_CHECK_RESERVED(r->desc->reserved, "br_export_desc"));
    if ((unsigned)r->desc->copy > BR_OFF)
        return BR_FAIL(BR_ERROR_ARGUMENT, "copy must be BR_DEFAULT, BR_ON or BR_OFF");
    BR_TRY(br_stream_failure(stream));
    BR_TRY(br_check_readable(stream));
    if (r->desc->is_scalar && br_shape_count(br_stream_shape(stream)) != 1)
        return BR_FAIL(BR_ERROR_SHAPE, "a scalar has one element, but its shape is %s",
                       br_shape_phrase(stream).text);
    BR_TRY(find_type(stream->type, &r->made->versioned.dl_tensor.dtype));
    return choose_device(r, stream);
}

static br_status share_or_copy(request *r, br_stream *stream) {
    BR_TRY(check_request(r, stream));
    const char *obstacle = obstacle_to_sharing(r, stream);
    if (obstacle && r->desc->copy == BR_OFF)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s, so it needs a copy", obstacle);
    if (!obstacle && r->desc->copy != BR_ON)
        return share(r, stream);
    BR_TRY(make_copy(r, stream));
    BR_TRY(share(r, r->copy));
    r->made->versioned.flags = DL_IS_COPIED;
    return BR_OK;
}

static br_status export_stream(br_stream *stream, const br_export_desc *desc, bool is_legacy,
                               exported **made) {
    static const br_export_desc defaults;
    request r = {desc ? desc : &defaults, is_legacy, calloc(1, sizeof(exported))};
    if (!r.made)
        return BR_FAIL_MEMORY();
    r.made->versioned = (br_dl_versioned){{DL_MAJOR, DL_MINOR}, r.made, delete_versioned};
    pthread_mutex_lock(&stream->context->lock);
    br_status status = share_or_copy(&r, stream);
    pthread_mutex_unlock(&stream->context->lock);
    br_stream_release(r.copy);
    if (status != BR_OK) {
        delete_exported(r.made);
        return BR_FAIL(status, "cannot export %s: %s", br_stream_phrase(stream).text,
                       br_error_message());
    }
    r.made->legacy = (br_dl_legacy){r.made->versioned.dl_tensor, r.made, delete_legacy};
    *made = r.made;
    return BR_OK;
}

br_status br_stream_to_dlpack(br_stream *stream, const br_export_desc *desc,
                              struct DLManagedTensorVersioned **tensor) {
    BR_REQUIRE(tensor);
    *tensor = NULL;
    BR_REQUIRE(stream);
    exported *made = NULL;
    BR_TRY(export_stream(stream, desc, false, &made));
    *tensor = (struct DLManagedTensorVersioned *)&made->versioned;
    return BR_OK;
}

br_status br_stream_to_dlpack_legacy(br_stream *stream, const br_export_desc *desc,
                                     struct DLManagedTensor **tensor) {
    BR_REQUIRE(tensor);
    *tensor = NULL;
    BR_REQUIRE(stream);
    exported *made = NULL;
    BR_TRY(export_stream(stream, desc, true, &made));
    *tensor = (struct DLManagedTensor *)&made->legacy;
    return BR_OK;
}

br_status br_stream_dlpack_device(br_stream *stream, int32_t *device_type, int32_t *device_id) {
    BR_REQUIRE(stream);
    BR_REQUIRE(device_type);
    BR_REQUIRE(device_id);
    pthread_mutex_lock(&stream->context->lock);
    br_dl_device device = device_of(home_of(stream));
    pthread_mutex_unlock(&stream->context->lock);
    *device_type = device.device_type;
    *device_id = device.device_id;
    return BR_OK;
}
