#include "tensors.h"

static void note_deletion(br_dl_versioned *managed) {
    foreign *tensor = managed->manager_ctx;
    tensor->deletions++;
    CHECK_OK(br_stream_release(tensor->released_by_deleter));
}

foreign *new_tensor(void *data, int rank, const int64_t *shape) {
    static foreign tensors[64];
    static size_t count;
    foreign *tensor = &tensors[count++ % BR_COUNTOF(tensors)];
    br_dl_tensor plain = {data, {DL_CPU}, rank, {DL_FLOAT, 32, 1}, tensor->shape};
    *tensor = (foreign){{{1, 3}, tensor, note_deletion, 0, plain}};
    for (int i = 0; i < rank; i++)
        tensor->shape[i] = shape[i];
    return tensor;
}

foreign *with_strides(foreign *tensor, const int64_t *strides) {
    br_dl_tensor *plain = &tensor->managed.dl_tensor;
    plain->strides = memcpy(tensor->strides, strides, (size_t)plain->ndim * sizeof *strides);
    return tensor;
}

br_status try_import(foreign *tensor, br_switch copy, br_stream **stream) {
    return br_stream_from_dlpack(context, (struct DLManagedTensorVersioned *)&tensor->managed,
                                 &(br_import_desc){copy, "given"}, stream);
}

br_stream *import(foreign *tensor, br_switch copy) {
    br_stream *stream;
    CHECK_OK(try_import(tensor, copy, &stream));
    return stream;
}

br_status try_export(br_stream *stream, br_export_desc desc, br_dl_versioned **tensor) {
    struct DLManagedTensorVersioned *made;
    br_status status = br_stream_to_dlpack(stream, &desc, &made);
    *tensor = (br_dl_versioned *)made;
    return status;
}

br_dl_versioned *export(br_stream *stream, br_export_desc desc) {
    br_dl_versioned *tensor;
    CHECK_OK(try_export(stream, desc, &tensor));
    return tensor;
}

void *delete_tensor(void *tensor) {
    ((br_dl_versioned *)tensor)->deleter(tensor);
    return NULL;
}
