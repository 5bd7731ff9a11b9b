/* tensors.h: DLPack tensors as another library would make and take them. */
#ifndef TENSORS_H
#define TENSORS_H

#include "array/dlpack/tensor.h"
#include "brook/dlpack.h"
#include "fixture.h"

typedef struct foreign {
    br_dl_versioned managed;
    int64_t shape[6], strides[6];
    int deletions;
    br_stream *released_by_deleter;
} foreign;

/* Packed floats in host memory. It stays valid until 64 more have been made. */
foreign *new_tensor(void *data, int rank, const int64_t *shape);
#define TENSOR(data, ...)                                                                          \
    new_tensor(data, BR_COUNTOF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

foreign *with_strides(foreign *tensor, const int64_t *strides);
#define STRIDED(tensor, ...) with_strides(tensor, (int64_t[]){__VA_ARGS__})

br_status try_import(foreign *tensor, br_switch copy, br_stream **stream);
br_stream *import(foreign *tensor, br_switch copy);

br_status try_export(br_stream *stream, br_export_desc desc, br_dl_versioned **tensor);
br_dl_versioned *export(br_stream *stream, br_export_desc desc);

/* Calls the deleter of a br_dl_versioned, as the start of a thread. */
void *delete_tensor(void *tensor);

#endif
