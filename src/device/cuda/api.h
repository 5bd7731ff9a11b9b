/* api.h: the part of the CUDA driver API that Brook uses, bound at run time so that Brook builds
 * and runs without CUDA. Device addresses are passed as pointers, which they are the size of. */
#ifndef BR_DEVICE_CUDA_API_H
#define BR_DEVICE_CUDA_API_H

#include "base/util.h"

/* Values of cuda.h's enums, under their names there without the prefix. */
enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_READY = 600,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_DISABLE_TIMING = 2,
    CUDA_MEM_ATTACH_GLOBAL = 1,
    CUDA_MEMORYTYPE_HOST = 1,
    CUDA_MEMORYTYPE_UNIFIED = 4,
    CUDA_FUNC_MAX_THREADS_PER_BLOCK = 0,
    CUDA_FUNC_LOCAL_SIZE_BYTES = 3,
    CUDA_FUNC_NUM_REGS = 4,
    CUDA_FUNC_PTX_VERSION = 5,
    CUDA_FUNC_BINARY_VERSION = 6,
    CUDA_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CUDA_FUNC_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    CUDA_MAX_THREADS_PER_BLOCK = 1,
    CUDA_MULTIPROCESSOR_COUNT = 16,
    CUDA_L2_CACHE_SIZE = 38,
    CUDA_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CUDA_COMPUTE_CAPABILITY_MAJOR = 75,
    CUDA_COMPUTE_CAPABILITY_MINOR = 76,
    CUDA_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
    CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    CUDA_POINTER_MEMORY_TYPE = 2,
    CUDA_POINTER_DEVICE_ORDINAL = 9,
    CUDA_POINTER_RANGE_START_ADDR = 11,
    CUDA_POINTER_RANGE_SIZE = 12,
};

/* Half of a CUDA_MEMCPY2D. */
typedef struct br_cuda_side {
    size_t x, y;
    int memory_type;
    const void *host, *device, *array;
    size_t pitch;
} br_cuda_side;

typedef struct br_cuda_copy_2d {
    br_cuda_side from, to;
    size_t width, height;
} br_cuda_copy_2d;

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
    X(pointer_attributes, cuPointerGetAttributes,      unsigned count, int *attributes, void **values, \
      const void *memory) \
    X(module_load,       cuModuleLoadData,             void **module, const void *image) \
    X(module_unload,     cuModuleUnload,               void *module) \
    X(module_function,   cuModuleGetFunction,          void **function, void *module, const char *name) \
    X(wait,              cuStreamSynchronize,          void *stream) \
    X(context_current,   cuCtxGetCurrent,              void **context) \
    X(context_set,       cuCtxSetCurrent,              void *context) \
    X(context_wait,      cuCtxSynchronize,             void) \
    X(limit_get,         cuCtxGetLimit,                size_t *value, int limit) \
    X(limit_set,         cuCtxSetLimit,                int limit, size_t value) \
    X(priority_range,    cuCtxGetStreamPriorityRange,  int *least, int *greatest) \
    X(memory_info,       cuMemGetInfo_v2,              size_t *available, size_t *total) \
    X(allocate_managed,  cuMemAllocManaged,            void **memory, size_t size, unsigned flags) \
    X(allocate_pinned,   cuMemHostAlloc,               void **memory, size_t size, unsigned flags) \
    X(release_pinned,    cuMemFreeHost,                void *memory) \
    X(pin,               cuMemHostRegister_v2,         void *memory, size_t size, unsigned flags) \
    X(unpin,             cuMemHostUnregister,          void *memory) \
    X(prefetch,          cuMemPrefetchAsync,           const void *memory, size_t size, int device, void *stream) \
    X(advise,            cuMemAdvise,                  const void *memory, size_t size, int advice, int device) \
    X(copy,              cuMemcpy,                     void *to, const void *from, size_t size) \
    X(copy_async,        cuMemcpyAsync,                void *to, const void *from, size_t size, void *stream) \
    X(copy_2d,           cuMemcpy2DUnaligned_v2,       const br_cuda_copy_2d *copy) \
    X(copy_2d_async,     cuMemcpy2DAsync_v2,           const br_cuda_copy_2d *copy, void *stream) \
    X(fill_2d,           cuMemsetD2D8Async,            void *memory, size_t pitch, unsigned char value, \
      size_t width, size_t height, void *stream) \
    X(stream_create,     cuStreamCreateWithPriority,   void **stream, unsigned flags, int priority) \
    X(stream_destroy,    cuStreamDestroy_v2,           void *stream) \
    X(stream_query,      cuStreamQuery,                void *stream) \
    X(stream_wait_event, cuStreamWaitEvent,            void *stream, void *event, unsigned flags) \
    X(event_create,      cuEventCreate,                void **event, unsigned flags) \
    X(event_destroy,     cuEventDestroy_v2,            void *event) \
    X(event_record,      cuEventRecord,                void *event, void *stream) \
    X(event_query,       cuEventQuery,                 void *event) \
    X(event_wait,        cuEventSynchronize,           void *event) \
    X(event_elapsed,     cuEventElapsedTime,           float *milliseconds, void *start, void *end) \
    X(module_global,     cuModuleGetGlobal_v2,         void **memory, size_t *size, void *module, const char *name) \
    X(function_get,      cuFuncGetAttribute,           int *value, int attribute, void *function) \
    X(function_set,      cuFuncSetAttribute,           void *function, int attribute, int value) \
    X(active_blocks,     cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, void *function, \
      int threads, size_t shared_bytes) \
    X(best_block,        cuOccupancyMaxPotentialBlockSize, int *blocks, int *threads, void *function, \
      size_t (*shared_bytes_for)(int), size_t shared_bytes, int thread_limit) \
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

/* The last failure that the calling thread gave to br_cuda_status, or 0. Forgets it. */
int br_cuda_take_failure(void);

#endif
