/* arrange.c: the same elements in another shape, without a copy. */
#include "api/operation.h"
#include "array/array.h"
#include "plan/compute.h"
#include "plan/storage.h"

br_axes br_array_stream_axes(const br_array *a, bool *is_pending) {
    pthread_mutex_lock(&a->stream->context->lock);
    const br_contents *contents = &a->stream->contents;
    br_axes axes = {contents->rank};
    for (int axis = 0; axis < axes.rank; axis++)
        axes.extent[axis] = contents->value->shape.extent[axes.rank - 1 - axis];
    *is_pending = contents->value->producer != NULL;
    pthread_mutex_unlock(&a->stream->context->lock);
    return axes;
}

br_array *br_array_relabel(br_array *a, const br_axes *axes) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_array *made = br_array_create(a->stream->context, a->type, &(br_axes){0});
    BR_ARRAY_TRY(br_array_check(made));
    BR_ARRAY_TRY(br_stream_assign(made->stream, a->stream));
    made->axes = *axes;
    return made;
}

/* Memory that is the caller's, or in pieces, cannot be shared, and is gathered from instead. So is
 * a rank's, whose slabs change with the shape. */
static br_status give_shape(br_operation *op, br_stream *stream, const br_shape *shape) {
    br_value *value = stream->contents.value, *shaped;
    br_compute(op->recording.graph, value, BR_STOP_GATHER);
    BR_TRY(br_value_status(value));
    BR_TRY(br_recording_value(&op->recording, shape, value->element_size, &shaped));
    if (br_value_bytes(value) == 0 ||
        (!op->recording.graph->ranks && br_value_share(shaped, value)))
        return br_operation_write(op, stream, shaped);
    BR_TRY(br_reshape(&op->recording, stream->type, &value, shape));
    return br_operation_write(op, stream, value);
}

static br_status reshape_locked(br_stream *stream, const br_axes *axes) {
    br_shape shape = br_axes_shape(axes);
    if (!br_shape_equal(&shape, br_stream_shape(stream))) {
        br_operation op;
        br_operation_begin(&op, stream->context, "array_reshape");
        BR_TRY(br_operation_end(&op, give_shape(&op, stream, &shape)));
    }
    stream->contents.rank = (int)br_max(axes->rank, 1);
    return BR_OK;
}

static br_status reshape_stream(br_stream *stream, const br_axes *axes) {
    BR_RETURN_LOCKED(stream->context, reshape_locked(stream, axes));
}

br_array *br_array_arrange(br_array *a, const br_axes *axes) {
    br_array *made = br_array_relabel(a, axes);
    BR_ARRAY_TRY(br_array_check(made));
    BR_ARRAY_TRY(reshape_stream(made->stream, axes));
    return made;
}

br_stream *br_array_stream(br_array *a) {
    if (br_array_check_stream(a) != BR_OK)
        return NULL;
    if (!a->is_lent && reshape_stream(a->stream, &a->axes) != BR_OK)
        return NULL;
    a->is_lent = true;
    return a->stream;
}
