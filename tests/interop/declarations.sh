#!/bin/sh
# declarations.sh CC SOURCE_DIR dlpack|cblas|cublas: what Brook declares for itself is as the
# library's own header has it.
set -eu
cc=$1 root=$2

# find_header TEXT FOLDER...: sets `folder` to the first with which the text compiles.
find_header() {
    text=$1
    shift
    for folder; do
        echo "$text" | "$cc" -x c -fsyntax-only -I"$folder" - 2>/dev/null && return
    done
    echo "skipped: there is no header for $text"
    exit 77
}

compare() {
    {
        echo "$text"
        echo '#include <stddef.h>'
        echo '#define SAME(a, b) _Static_assert((long)(a) == (long)(b), #a);'
        echo '#define SAME_VALUE(ours, theirs, value) SAME(theirs, value)'
        echo '#define SAME_TYPE(name, type) SAME(__builtin_types_compatible_p(__typeof__(name), type), 1)'
        cat
    } | "$cc" -x c -Werror -fsyntax-only -I"$root/src" -I"$root/include" -isystem "$folder" -
}

case $3 in
dlpack)
    find_header '#include <dlpack/dlpack.h>
DLManagedTensorVersioned *since_1_0;' /usr/include \
        "$root"/build-tools/lib/*/site-packages/tvm_ffi/include
    compare <<'END'
#include "array/dlpack/tensor.h"
#include "brook/dlpack.h"
#define SIZE_OF(type, member) sizeof(((type *)0)->member)
#define FIELD(ours, theirs, member) \
    SAME(sizeof(ours), sizeof(theirs)) SAME(offsetof(ours, member), offsetof(theirs, member)) \
    SAME(SIZE_OF(ours, member), SIZE_OF(theirs, member))
#define TENSOR(member) FIELD(br_dl_tensor, DLTensor, member)
#define LEGACY(member) FIELD(br_dl_legacy, DLManagedTensor, member)
#define VERSIONED(member) FIELD(br_dl_versioned, DLManagedTensorVersioned, member)
TENSOR(data) TENSOR(device.device_type) TENSOR(device.device_id) TENSOR(ndim) TENSOR(dtype.code)
TENSOR(dtype.bits) TENSOR(dtype.lanes) TENSOR(shape) TENSOR(strides) TENSOR(byte_offset)
LEGACY(dl_tensor) LEGACY(manager_ctx) LEGACY(deleter)
VERSIONED(version.major) VERSIONED(version.minor) VERSIONED(manager_ctx) VERSIONED(deleter)
VERSIONED(flags) VERSIONED(dl_tensor)
SAME(DL_MAJOR, DLPACK_MAJOR_VERSION) SAME(DL_CPU, kDLCPU) SAME(DL_CUDA, kDLCUDA)
SAME(DL_CUDA_HOST, kDLCUDAHost) SAME(DL_CUDA_MANAGED, kDLCUDAManaged)
SAME(DL_INT, kDLInt) SAME(DL_UINT, kDLUInt) SAME(DL_FLOAT, kDLFloat) SAME(DL_BFLOAT, kDLBfloat)
SAME(DL_COMPLEX, kDLComplex) SAME(DL_BOOL, kDLBool)
SAME(DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY) SAME(DL_IS_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED)
SAME_TYPE(br_stream_to_dlpack, br_status(br_stream *, const br_export_desc *, DLManagedTensorVersioned **))
SAME_TYPE(br_stream_to_dlpack_legacy, br_status(br_stream *, const br_export_desc *, DLManagedTensor **))
END
    ;;
cblas)
    find_header '#include <cblas.h>
int only_openblas = OPENBLAS_OPENMP;' /usr/include/*/openblas-* /usr/include/openblas /usr/include
    compare <<'END'
#include "device/cpu/blas_api.h"
#define SAME_FUNCTION(member, name, result, ...) SAME_TYPE(name, result(__VA_ARGS__))
BR_BLAS_CONSTANTS(SAME_VALUE)
BR_BLAS_FUNCTIONS(SAME_FUNCTION)
END
    ;;
cublas)
    find_header '#include <cublas_v2.h>' "${CUDA_HOME:-/usr/local/cuda}/include" /opt/cuda/include
    compare <<'END'
#include "device/cuda/blas_api.h"
#define SAME_FUNCTION(member, name, ...) SAME_TYPE(name, unsigned(__VA_ARGS__))
BR_CUBLAS_CONSTANTS(SAME_VALUE)
BR_CUBLAS_FUNCTIONS(SAME_FUNCTION)
END
    ;;
esac
