/* cuda_runtime.h: the CUDA runtime API in plain C, as libbrook_cudart implements it. */
#ifndef BROOK_CUDA_RUNTIME_H
#define BROOK_CUDA_RUNTIME_H

#include "driver_types.h"
#include "vector_types.h"

#define CUDART_VERSION 13000

/* Errors */

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);

/* The device */

cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset

/* Memory */

cudaError_t cudaMalloc(void **pointer, size_t size);
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream);
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags);
cudaError_t cudaMallocHost(void **pointer, size_t size, unsigned flags);
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags);
cudaError_t cudaHostRegister(void *memory, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void *memory);
cudaError_t cudaHostGetDevicePointer(void **pointer, void *memory, unsigned flags);
cudaError_t cudaFree(void *memory);
cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemGetInfo(size_t *available, size_t *total);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *memory);
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int device, cudaStream_t stream);
cudaError_t cudaMemAdvise(const void *memory, size_t size, cudaMemoryAdvise advice, int device);

/* Copies */

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream);
cudaError_t cudaMemset(void *memory, int value, size_t size);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t size, cudaStream_t stream);
cudaError_t cudaMemset2D(void *memory, size_t pitch, int value, size_t width, size_t height);
cudaError_t cudaMemset2DAsync(void *memory, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream);

/* __device__ and __constant__ variables */

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind);
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind);
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);

/* Streams and events */

cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data);

cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels */

cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                             size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes);
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel,
                                               size_t shared_bytes, int thread_limit);

#ifndef BR_CUDA_NO_MACROS

/* What C++ does with templates, references and default arguments. Each macro adds the defaults
 * after the given arguments, and a BR_CUDA_ macro keeps as many as the function takes. */

#define BR_CUDA_2(a, b, ...) a, b
#define BR_CUDA_3(a, b, c, ...) a, b, c
#define BR_CUDA_4(a, b, c, d, ...) a, b, c, d
#define BR_CUDA_5(a, b, c, d, e, ...) a, b, c, d, e
#define BR_CUDA_6(a, b, c, d, e, f, ...) a, b, c, d, e, f
#define BR_CUDA_8(a, b, c, d, e, f, g, h, ...) a, b, c, d, e, f, g, h

/* The offset and the kind of a symbol's copy, then its stream. Their defaults differ, so the
 * number of arguments picks the ones to add. */
#define BR_CUDA_PICK(size, offset, kind, stream, picked, ...) picked
#define BR_CUDA_ADD0(usual, ...) __VA_ARGS__
#define BR_CUDA_ADD1(usual, ...) __VA_ARGS__, 0
#define BR_CUDA_ADD2(usual, ...) __VA_ARGS__, usual, 0
#define BR_CUDA_ADD3(usual, ...) __VA_ARGS__, 0, usual, 0
#define BR_CUDA_ASYNC_TAIL(usual, ...)                                                             \
    BR_CUDA_PICK(__VA_ARGS__, BR_CUDA_ADD0, BR_CUDA_ADD1, BR_CUDA_ADD2, BR_CUDA_ADD3, 0)           \
    (usual, __VA_ARGS__)
#define BR_CUDA_NO_STREAM(...) BR_CUDA_3(__VA_ARGS__)
#define BR_CUDA_TAIL(usual, ...) BR_CUDA_NO_STREAM(BR_CUDA_ASYNC_TAIL(usual, __VA_ARGS__))

static inline void **br_cuda_out(void *address) {
    return (void **)address;
}

void **br_cuda_needs_address(void *pointer)
    __attribute__((error("give the address of the pointer, as in cudaMalloc(&p, size)")));

/* Like C++, it refuses `p` where `&p` was meant, at least for pointers to numbers. */
#define BR_CUDA_OUT(pointer)                                                                       \
    _Generic((pointer), float *: br_cuda_needs_address, double *: br_cuda_needs_address, \
      int *: br_cuda_needs_address, unsigned *: br_cuda_needs_address, long *: br_cuda_needs_address, char *: br_cuda_needs_address, \
      unsigned char *: br_cuda_needs_address, default: br_cuda_out)(pointer)
#define BR_CUDA_SYMBOL(variable) (const void *)&(variable)
#define BR_CUDA_KERNEL(kernel) (__extension__(const void *)(kernel))

#define cudaMalloc(p, ...) cudaMalloc(BR_CUDA_OUT(p), __VA_ARGS__)
#define cudaMallocAsync(p, ...) cudaMallocAsync(BR_CUDA_OUT(p), __VA_ARGS__)
#define cudaMallocPitch(p, ...) cudaMallocPitch(BR_CUDA_OUT(p), __VA_ARGS__)
#define cudaMallocManaged(p, ...)                                                                  \
    cudaMallocManaged(BR_CUDA_OUT(p), BR_CUDA_2(__VA_ARGS__, cudaMemAttachGlobal, 0))
#define cudaMallocHost(p, ...) cudaMallocHost(BR_CUDA_OUT(p), BR_CUDA_2(__VA_ARGS__, 0, 0))
#define cudaHostAlloc(p, ...) cudaHostAlloc(BR_CUDA_OUT(p), __VA_ARGS__)
#define cudaHostGetDevicePointer(p, ...) cudaHostGetDevicePointer(BR_CUDA_OUT(p), __VA_ARGS__)

#define cudaMemcpyAsync(...) cudaMemcpyAsync(BR_CUDA_5(__VA_ARGS__, 0, 0))
#define cudaMemcpy2DAsync(...) cudaMemcpy2DAsync(BR_CUDA_8(__VA_ARGS__, 0, 0))
#define cudaMemsetAsync(...) cudaMemsetAsync(BR_CUDA_4(__VA_ARGS__, 0, 0))
#define cudaMemset2DAsync(...) cudaMemset2DAsync(BR_CUDA_6(__VA_ARGS__, 0, 0))

#define cudaMemcpyToSymbol(symbol, from, ...)                                                      \
    cudaMemcpyToSymbol(BR_CUDA_SYMBOL(symbol), from,                                               \
                       BR_CUDA_TAIL(cudaMemcpyHostToDevice, __VA_ARGS__))
#define cudaMemcpyToSymbolAsync(symbol, from, ...)                                                 \
    cudaMemcpyToSymbolAsync(BR_CUDA_SYMBOL(symbol), from,                                          \
                            BR_CUDA_ASYNC_TAIL(cudaMemcpyHostToDevice, __VA_ARGS__))
#define cudaMemcpyFromSymbol(to, symbol, ...)                                                      \
    cudaMemcpyFromSymbol(to, BR_CUDA_SYMBOL(symbol),                                               \
                         BR_CUDA_TAIL(cudaMemcpyDeviceToHost, __VA_ARGS__))
#define cudaMemcpyFromSymbolAsync(to, symbol, ...)                                                 \
    cudaMemcpyFromSymbolAsync(to, BR_CUDA_SYMBOL(symbol),                                          \
                              BR_CUDA_ASYNC_TAIL(cudaMemcpyDeviceToHost, __VA_ARGS__))
#define cudaGetSymbolAddress(p, symbol) cudaGetSymbolAddress(BR_CUDA_OUT(p), BR_CUDA_SYMBOL(symbol))
#define cudaGetSymbolSize(size, symbol) cudaGetSymbolSize(size, BR_CUDA_SYMBOL(symbol))

#define cudaStreamWaitEvent(...) cudaStreamWaitEvent(BR_CUDA_3(__VA_ARGS__, 0, 0))
#define cudaEventCreate(...) cudaEventCreate(BR_CUDA_2(__VA_ARGS__, 0, 0))
#define cudaEventRecord(...) cudaEventRecord(BR_CUDA_2(__VA_ARGS__, 0, 0))

#define cudaLaunchKernel(kernel, ...)                                                              \
    cudaLaunchKernel(BR_CUDA_KERNEL(kernel), BR_CUDA_5(__VA_ARGS__, 0, 0, 0))
#define cudaFuncSetAttribute(kernel, ...) cudaFuncSetAttribute(BR_CUDA_KERNEL(kernel), __VA_ARGS__)
#define cudaFuncGetAttributes(out, kernel) cudaFuncGetAttributes(out, BR_CUDA_KERNEL(kernel))
#define cudaFuncSetCacheConfig(kernel, config)                                                     \
    cudaFuncSetCacheConfig(BR_CUDA_KERNEL(kernel), config)
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, ...)                         \
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, BR_CUDA_KERNEL(kernel), __VA_ARGS__)
#define BR_CUDA_KERNEL_3(kernel, a, b, ...) BR_CUDA_KERNEL(kernel), a, b
#define cudaOccupancyMaxPotentialBlockSize(blocks, threads, ...)                                   \
    cudaOccupancyMaxPotentialBlockSize(blocks, threads, BR_CUDA_KERNEL_3(__VA_ARGS__, 0, 0, 0))

/* A place is a device number up to CUDA 12. From 13 it is a cudaMemLocation, and in a prefetch it
 * is followed by flags. */
static inline int br_cuda_numbered(int device) {
    return device;
}

static inline int br_cuda_located(cudaMemLocation place) {
    return place.type == cudaMemLocationTypeDevice ? place.id
           : place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId
                                                   : cudaInvalidDeviceId;
}

#define BR_CUDA_PLACE(place)                                                                       \
    _Generic((place), cudaMemLocation : br_cuda_located, default : br_cuda_numbered)(place)
#define BR_CUDA_PLACE_AND_STREAM(place, a, b, ...)                                                 \
    BR_CUDA_PLACE(place), _Generic((place), cudaMemLocation : (b), default : (a))
#define cudaMemPrefetchAsync(memory, size, ...)                                                    \
    cudaMemPrefetchAsync(memory, size, BR_CUDA_PLACE_AND_STREAM(__VA_ARGS__, 0, 0, 0))
#define cudaMemAdvise(memory, size, advice, place)                                                 \
    cudaMemAdvise(memory, size, advice, BR_CUDA_PLACE(place))

#endif
#endif
