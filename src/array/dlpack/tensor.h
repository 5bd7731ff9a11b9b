/* tensor.h: the part of DLPack's dlpack.h that Brook uses, under names of its own. */
#ifndef BR_ARRAY_DLPACK_TENSOR_H
#define BR_ARRAY_DLPACK_TENSOR_H

#include <stdint.h>

enum { DL_MAJOR = 1, DL_MINOR = 0 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

/* clang-format off */
#define BR_DL_TYPES(X) \
    X("bool",  IR_BOOL, DL_BOOL,  8) \
    X("char",  IR_I8,   DL_INT,   8)  X("uchar",  IR_U8,  DL_UINT,  8) \
    X("short", IR_I16,  DL_INT,   16) X("ushort", IR_U16, DL_UINT,  16) \
    X("int",   IR_I32,  DL_INT,   32) X("uint",   IR_U32, DL_UINT,  32) \
    X("long",  IR_I64,  DL_INT,   64) X("ulong",  IR_U64, DL_UINT,  64) \
    X("float", IR_F32,  DL_FLOAT, 32) X("double", IR_F64, DL_FLOAT, 64)
/* clang-format on */

typedef struct br_dl_device {
    int32_t device_type, device_id;
} br_dl_device;

typedef struct br_dl_type {
    uint8_t code, bits;
    uint16_t lanes;
} br_dl_type;

typedef struct br_dl_tensor {
    void *data;
    br_dl_device device;
    int32_t ndim;
    br_dl_type dtype;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL if packed and row-major */
    uint64_t byte_offset;
} br_dl_tensor;

typedef struct br_dl_legacy {
    br_dl_tensor dl_tensor;
    void *manager_ctx;
    void (*deleter)(struct br_dl_legacy *self);
} br_dl_legacy;

typedef struct br_dl_versioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct br_dl_versioned *self);
    uint64_t flags;
    br_dl_tensor dl_tensor;
} br_dl_versioned;

#endif
