/* files.c: between arrays and .npy files. */
#include "api/files.h"
#include "array/array.h"

static br_array *load(br_context *context, const char *path) {
    if (!context)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the context is NULL");
    br_stream *stream;
    br_axes axes = {0};
    BR_ARRAY_TRY(br_stream_from_npy(context, path, &stream, &axes.rank));
    for (int axis = 0; axis < axes.rank; axis++)
        axes.extent[axis] = br_stream_extent(stream, axis);
    return br_array_adopt(stream, &axes);
}

br_array *br_array_load(br_context *context, const char *path) {
    return BR_OPERATION(load(context, path));
}

br_status br_array_save(br_array *a, const char *path) {
    BR_TRY(br_array_check(a));
    br_status status = br_array_check_stream(a);
    if (status != BR_OK)
        return BR_FAIL(status, "%s: %s", __func__, br_error_message());
    br_axes axes = br_array_axes(a);
    br_shape shape = br_axes_shape(&axes);
    return br_stream_to_npy(a->stream, path, axes.rank, &shape);
}
