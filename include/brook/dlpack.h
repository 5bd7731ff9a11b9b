/* brook/dlpack.h: streams that share memory with other libraries' tensors, by DLPack.
 *
 * The tensors are those of DLPack's own dlpack.h, which may be included before or after this, or
 * not at all. Shared memory is wrapped memory: it is Brook's from a call that uses the stream until
 * br_stream_sync or br_stream_release, and results land in it. */
#ifndef BROOK_DLPACK_H
#define BROOK_DLPACK_H

#include "brook.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensorVersioned;
struct DLManagedTensor; /* the form from before DLPack 1.0 */

/* A NULL descriptor means the defaults, here and below. */
typedef struct br_import_desc {
    /* BR_ON always copies, and BR_OFF never does. By default what cannot be shared is copied, to a
     * read-only stream, since writes would not reach the tensor. */
    br_switch copy;
    const char *label; /* the stream's name in messages */
    uint64_t reserved[16];
} br_import_desc;

/* On success the tensor is Brook's, which calls its deleter once and holds no lock then. After a
 * failure it is still the caller's. A tensor with no axes gets the shape <1>. If a live stream
 * already wraps exactly these elements, that one is returned, and needs one more release. */
BR_API br_status br_stream_from_dlpack(br_context *context, struct DLManagedTensorVersioned *tensor,
                                       const br_import_desc *desc, br_stream **stream);
BR_API br_status br_stream_from_dlpack_legacy(br_context *context, struct DLManagedTensor *tensor,
                                              const br_import_desc *desc, br_stream **stream);

typedef struct br_export_desc {
    br_switch copy;      /* BR_ON always copies, BR_OFF never, the default only if it must */
    int32_t device_type; /* kDLCPU or kDLCUDA; default: as br_stream_dlpack_device gives */
    bool is_scalar;      /* a stream of one element becomes a tensor with no axes */
    uint64_t reserved[16];
} br_export_desc;

/* Syncs the stream, which from now on wraps the tensor's memory. That lasts until the stream is
 * released and the tensor deleted. Any thread may call the deleter, also after the context ends. */
BR_API br_status br_stream_to_dlpack(br_stream *stream, const br_export_desc *desc,
                                     struct DLManagedTensorVersioned **tensor);
BR_API br_status br_stream_to_dlpack_legacy(br_stream *stream, const br_export_desc *desc,
                                            struct DLManagedTensor **tensor);

/* Where an export would lie, as the two fields of a DLDevice. It computes nothing. */
BR_API br_status br_stream_dlpack_device(br_stream *stream, int32_t *device_type,
                                         int32_t *device_id);

#ifdef __cplusplus
}
#endif

#endif
