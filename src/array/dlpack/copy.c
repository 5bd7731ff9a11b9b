/* copy.c: the elements of a tensor that cannot be shared, packed into a stream of their own. */
#include "array/dlpack/source.h"
#include "brook/array.h"

#include <stdlib.h>
#include <string.h>

/* Below this many elements the host's loop is quicker than loading a kernel. */
enum { WORTH_A_KERNEL = 1 << 18 };

static void pack(const br_tensor_source *source, char *to) {
    const br_box whole = {.shape = source->shape};
    int64_t width = source->shape.extent[0], size = source->element_size;
    for (int64_t index = 0; index < br_shape_count(&source->shape); index += width) {
        int64_t position[BR_MAX_RANK], row = 0;
        br_box_position(&whole, index, position);
        for (int axis = 1; axis < BR_MAX_RANK; axis++)
            row += position[axis] * source->strides[axis];
        for (int64_t x = 0; x < width; x++, to += size)
            memcpy(to, source->first + (row + x * source->strides[0]) * size, (size_t)size);
    }
}

static br_status pack_on_host(const br_tensor_source *source, br_stream *stream) {
    int64_t bytes = br_stream_bytes(stream);
    char *packed = malloc((size_t)bytes);
    if (!packed)
        return BR_FAIL_MEMORY();
    pack(source, packed);
    br_status status = br_stream_upload(stream, packed, bytes);
    free(packed);
    return status;
}

static br_status gather(const br_tensor_source *source, br_stream *span, br_stream *stream) {
    const int64_t *extents = source->shape.extent, *strides = source->strides;
    br_scope_begin();
    br_array *operands[] = {
        br_array_range(stream->context, "long", 0, br_shape_count(&source->shape), 1),
        br_array_int(-source->lowest),
        br_array_int(extents[0]),
        br_array_int(extents[1]),
        br_array_int(extents[2]),
        br_array_int(strides[0]),
        br_array_int(strides[1]),
        br_array_int(strides[2]),
        br_array_int(strides[3])};
    br_array *offsets =
        br_array_formula("first + i % nx * sx + i / nx % ny * sy + "
                         "i / nx / ny % nz * sz + i / nx / ny / nz * sw",
                         "i, first, nx, ny, nz, sx, sy, sz, sw", operands, BR_COUNTOF(operands));
    br_array *elements = br_array_take(br_array_of(span), offsets, 0);
    br_status status =
        br_array_store(br_array_reshape(elements, source->desc.rank, source->desc.shape), stream);
    br_scope_end(NULL);
    return status;
}

/* All memory from the lowest element to the highest. It is only read, so others may wrap it too. */
static br_status wrap_span(br_context *context, const br_tensor_source *source, br_stream **span) {
    br_stream_desc flat = {source->desc.type, .shape = {source->highest - source->lowest + 1}};
    BR_TRY(br_stream_create_locked(context, source->is_packed ? &source->desc : &flat, span));
    (*span)->may_overlap = true;
    return br_stream_attach(*span, source->kind,
                            source->first + source->lowest * source->element_size);
}

static br_status copy_on_device(const br_tensor_source *source, br_stream *stream) {
    br_stream *span = NULL;
    pthread_mutex_lock(&stream->context->lock);
    br_status status = wrap_span(stream->context, source, &span);
    pthread_mutex_unlock(&stream->context->lock);
    if (status == BR_OK)
        status = source->is_packed ? br_stream_assign(stream, span) : gather(source, span, stream);
    br_status released = br_stream_release(span); /* which runs all that reads it */
    BR_TRY(status);
    BR_TRY(released);
    return br_stream_status(stream);
}

br_status br_copy_tensor(const br_tensor_source *source, br_stream *stream) {
    if (source->kind == BR_MEMORY_CUDA)
        return copy_on_device(source, stream);
    if (source->is_packed)
        return br_stream_upload(stream, source->first, br_stream_bytes(stream));
    int64_t count = br_shape_count(&source->shape);
    bool is_dense = source->highest - source->lowest < 2 * count;
    bool is_reached = stream->context->graph.stations->device.shares_host_memory;
    return is_reached && source->is_aligned && is_dense && count >= WORTH_A_KERNEL
               ? copy_on_device(source, stream)
               : pack_on_host(source, stream);
}
