/* source.h: the elements of a tensor that is being imported. */
#ifndef BR_ARRAY_DLPACK_SOURCE_H
#define BR_ARRAY_DLPACK_SOURCE_H

#include "api/handles.h"
#include "array/dlpack/tensor.h"

/* Axis 0 is the fastest, as in br_shape. */
typedef struct br_tensor_source {
    br_stream_desc desc;
    br_memory kind;
    char *first; /* the element at position 0 */
    int element_size;
    br_shape shape;
    int64_t strides[BR_MAX_RANK]; /* in elements; 0 where the extent is 1 */
    int64_t lowest, highest;      /* the offsets from `first` that it reaches */
    bool is_packed, is_aligned;
} br_tensor_source;

/* Checks all that can be checked without touching the elements. */
br_status br_read_tensor(br_context *context, const br_dl_tensor *tensor, br_tensor_source *source);

/* Fills a stream of the source's type and shape. The tensor is not needed afterwards. */
br_status br_copy_tensor(const br_tensor_source *source, br_stream *stream);

#endif
