/* api.h: the part of the CUDA driver API that Brook uses, bound at run time so that Brook builds
 * and runs without CUDA. Device addresses are passed as pointers, which they are the size of. */
#ifndef BR_DEVICE_CUDA_API_H
#define BR_DEVICE_CUDA_API_H

#include "base/util.h"

/* Values of cuda.h's enums, under their names there without the prefix. */
enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_MULTIPROCESSOR_COUNT = 16,
    CUDA_L2_CACHE_SIZE = 38,
    CUDA_COMPUTE_CAPABILITY_MAJOR = 75,
    CUDA_COMPUTE_CAPABILITY_MINOR = 76,
    CUDA_POINTER_DEVICE_ORDINAL = 9,
    CUDA_POINTER_RANGE_START_ADDR = 11,
    CUDA_POINTER_RANGE_SIZE = 12,
};

/* clang-format off */
#define BR_CUDA_FUNCTIONS(X) \
    X(init,              cuInit,                       unsigned flags) \
    X(driver_version,    cuDriverGetVersion,           int *version) \
    X(error_string,      cuGetErrorString,             int result, const char **text) \
    X(device_count,      cuDeviceGetCount,             int *count) \
    X(device_get,        cuDeviceGet,                  int *device, int ordinal) \
    X(device_name,       cuDeviceGetName,              char *name, int size, int device) \
    X(device_attribute,  cuDeviceGetAttribute,         int *value, int attribute, int device) \
    X(device_memory,     cuDeviceTotalMem_v2,          size_t *bytes, int device) \
    X(context_retain,    cuDevicePrimaryCtxRetain,     void **context, int device) \
    X(context_release,   cuDevicePrimaryCtxRelease_v2, int device) \
    X(context_push,      cuCtxPushCurrent_v2,          void *context) \
    X(context_pop,       cuCtxPopCurrent_v2,           void **context) \
    X(allocate,          cuMemAlloc_v2,                void **memory, size_t size) \
    X(release,           cuMemFree_v2,                 void *memory) \
    X(fill,              cuMemsetD8Async,              void *memory, unsigned char value, size_t size, void *stream) \
    X(copy_to_device,    cuMemcpyHtoD_v2,              void *to, const void *from, size_t size) \
    X(copy_to_host,      cuMemcpyDtoH_v2,              void *to, const void *from, size_t size) \
    X(copy_within,       cuMemcpyDtoDAsync_v2,         void *to, const void *from, size_t size, void *stream) \
    X(pointer_attribute, cuPointerGetAttribute,        void *value, int attribute, const void *memory) \
    X(module_load,       cuModuleLoadData,             void **module, const void *image) \
    X(module_unload,     cuModuleUnload,               void *module) \
    X(module_function,   cuModuleGetFunction,          void **function, void *module, const char *name) \
    X(wait,              cuStreamSynchronize,          void *stream) \
    X(launch,            cuLaunchKernel,               void *function, unsigned grid_x, unsigned grid_y, \
      unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
      void *stream, void **parameters, void **extra)
/* clang-format on */

#define BR_CUDA_MEMBER(member, symbol, ...) int (*(member))(__VA_ARGS__);
typedef struct br_cuda_api {
    BR_CUDA_FUNCTIONS(BR_CUDA_MEMBER)
} br_cuda_api;

/* Valid once br_cuda_start has succeeded. */
extern br_cuda_api br_cuda;

/* Loads and starts the driver on first use. BR_ERROR_UNAVAILABLE says why there is none. */
br_status br_cuda_start(void);

/* True in the child of a process that had started the driver, which cannot be used there. */
bool br_cuda_is_forked(void);

/* Turns a driver result into a status, with the message "cannot <action>: <reason>". */
br_status br_cuda_status(int result, const char *action);

#endif
