/* device.c: the one device that a program sees, which is the shared context's. */
#include "cudart/heap.h"
#include "device/cpu/features.h"
#include "plan/grid.h"
#include "plan/resident.h"

#include <stdio.h>

typedef struct property {
    cudaDeviceAttr attribute;
    int value; /* on `cpu` and `check`, unless host_attribute knows better */
    size_t offset, size;
} property;

#define PROPERTY(attribute, field, value)                                                          \
    {                                                                                              \
        cudaDevAttr##attribute, value, offsetof(cudaDeviceProp, field),                            \
            sizeof(((cudaDeviceProp *)0)->field)                                                   \
    }

/* Compute capability 7.0 is the first with all that the kernel language has. What a CPU does not
 * have, or does not tell, is 0. */
static const property known[] = {
    PROPERTY(MaxThreadsPerBlock, maxThreadsPerBlock, BR_MAX_BLOCK_THREADS),
    PROPERTY(MaxBlockDimX, maxThreadsDim[0], BR_MAX_BLOCK_THREADS),
    PROPERTY(MaxBlockDimY, maxThreadsDim[1], BR_MAX_BLOCK_THREADS),
    PROPERTY(MaxBlockDimZ, maxThreadsDim[2], BR_MAX_BLOCK_DEPTH),
    PROPERTY(MaxGridDimX, maxGridSize[0], INT32_MAX),
    PROPERTY(MaxGridDimY, maxGridSize[1], BR_MAX_GRID_ROWS),
    PROPERTY(MaxGridDimZ, maxGridSize[2], BR_MAX_GRID_ROWS),
    PROPERTY(MaxSharedMemoryPerBlock, sharedMemPerBlock, BR_DEFAULT_SHARED_LIMIT),
    PROPERTY(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, BR_MAX_DYNAMIC_SHARED),
    PROPERTY(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, BR_MAX_DYNAMIC_SHARED),
    PROPERTY(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, 0),
    PROPERTY(TotalConstantMemory, totalConstMem, 64 << 10),
    PROPERTY(WarpSize, warpSize, BR_WARP),
    PROPERTY(MaxPitch, memPitch, INT32_MAX),
    PROPERTY(TextureAlignment, textureAlignment, 256),
    PROPERTY(MaxRegistersPerBlock, regsPerBlock, 64 << 10),
    PROPERTY(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 64 << 10),
    PROPERTY(MultiProcessorCount, multiProcessorCount, 1),
    PROPERTY(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, BR_MAX_BLOCK_THREADS),
    PROPERTY(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, 1),
    PROPERTY(ComputeCapabilityMajor, major, 7),
    PROPERTY(ComputeCapabilityMinor, minor, 0),
    PROPERTY(ClockRate, clockRate, 0),
    PROPERTY(MemoryClockRate, memoryClockRate, 0),
    PROPERTY(GlobalMemoryBusWidth, memoryBusWidth, 0),
    PROPERTY(L2CacheSize, l2CacheSize, 0),
    PROPERTY(PciBusId, pciBusID, 0),
    PROPERTY(PciDeviceId, pciDeviceID, 0),
    PROPERTY(PciDomainId, pciDomainID, 0),
    PROPERTY(ComputeMode, computeMode, cudaComputeModeDefault),
    PROPERTY(GpuOverlap, deviceOverlap, 0),
    PROPERTY(AsyncEngineCount, asyncEngineCount, 0),
    PROPERTY(ConcurrentKernels, concurrentKernels, 0),
    PROPERTY(CooperativeLaunch, cooperativeLaunch, 0),
    PROPERTY(KernelExecTimeout, kernelExecTimeoutEnabled, 0),
    PROPERTY(Integrated, integrated, 1),
    PROPERTY(EccEnabled, ECCEnabled, 0),
    PROPERTY(TccDriver, tccDriver, 0),
    PROPERTY(IsMultiGpuBoard, isMultiGpuBoard, 0),
    PROPERTY(CanMapHostMemory, canMapHostMemory, 1),
    PROPERTY(UnifiedAddressing, unifiedAddressing, 1),
    PROPERTY(ManagedMemory, managedMemory, 1),
    PROPERTY(ConcurrentManagedAccess, concurrentManagedAccess, 1),
    PROPERTY(PageableMemoryAccess, pageableMemoryAccess, 0),
    PROPERTY(StreamPrioritiesSupported, streamPrioritiesSupported, 0),
    PROPERTY(ComputePreemptionSupported, computePreemptionSupported, 0),
    PROPERTY(GlobalL1CacheSupported, globalL1CacheSupported, 1),
    PROPERTY(LocalL1CacheSupported, localL1CacheSupported, 1),
};

static const property *property_of(cudaDeviceAttr attribute) {
    for (size_t i = 0; i < BR_COUNTOF(known); i++)
        if (known[i].attribute == attribute)
            return &known[i];
    return NULL;
}

static br_status read_clock_rate(br_arena *arena, void *kilohertz) {
    *(int *)kilohertz = br_cpu_kilohertz(arena);
    return BR_OK;
}

static int host_attribute(cudaDeviceAttr attribute) {
    int value = property_of(attribute)->value;
    if (attribute == cudaDevAttrClockRate)
        br_with_arena(read_clock_rate, &value);
    else if (attribute == cudaDevAttrMultiProcessorCount && !br_cudart.is_check)
        value = br_cudart.device->settings->threads;
    else if (attribute == cudaDevAttrL2CacheSize)
        value = (int)br_min(br_cudart.device->target.cache_bytes, INT32_MAX);
    return value;
}

/* The driver numbers attributes alike. Brook lacks two abilities that a GPU may have. */
int br_cudart_attribute(cudaDeviceAttr attribute) {
    if (!br_cudart.is_gpu)
        return host_attribute(attribute);
    int value = 0;
    if (attribute != cudaDevAttrCooperativeLaunch && attribute != cudaDevAttrPageableMemoryAccess)
        br_cuda.device_attribute(&value, (int)attribute, br_gpu_handle(br_cudart.device));
    return value;
}

cudaError_t br_cudart_check_device(int device) {
    if (device != 0)
        return BR_CUDA_REFUSE(cudaErrorInvalidDevice, "there is no device %d, only device 0",
                              device);
    return cudaSuccess;
}

static cudaError_t give(int *result, int value) {
    BR_CUDA_REQUIRE(result);
    *result = value;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (count)
        *count = 0;
    return BR_CUDA_QUERY(give(count, 1));
}

cudaError_t cudaGetDevice(int *device) {
    return BR_CUDA_QUERY(give(device, 0));
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    (void)wanted;
    return BR_CUDA_QUERY(give(device, 0));
}

cudaError_t cudaSetDevice(int device) {
    return BR_CUDA_QUERY(br_cudart_check_device(device));
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return BR_CUDA_QUERY(give(version, CUDART_VERSION));
}

static int driver_version(void) {
    int version = CUDART_VERSION;
    if (br_cudart.is_gpu)
        br_cuda.driver_version(&version);
    return version;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return BR_CUDA_QUERY(give(version, driver_version()));
}

static cudaError_t get_attribute(int *value, cudaDeviceAttr attribute, int device) {
    BR_CUDA_TRY(br_cudart_check_device(device));
    if (!property_of(attribute))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "attribute %d is not supported",
                              (int)attribute);
    return give(value, br_cudart_attribute(attribute));
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    return BR_CUDA_QUERY(get_attribute(value, attribute, device));
}

static br_status identify(br_arena *arena, void *data) {
    cudaDeviceProp *result = data;
    if (br_cudart.is_gpu) {
        int handle = br_gpu_handle(br_cudart.device);
        br_cuda.device_name(result->name, sizeof result->name, handle);
        br_cuda.device_memory(&result->totalGlobalMem, handle);
        return BR_OK;
    }
    snprintf(result->name, sizeof result->name, "Brook %s (%s)", br_cudart.device->name,
             br_cudart.is_check ? "interpreter" : br_cpu_model(arena));
    result->totalGlobalMem = (size_t)br_heap_capacity();
    return BR_OK;
}

static cudaError_t get_properties(cudaDeviceProp *result, int device) {
    BR_CUDA_REQUIRE(result);
    BR_CUDA_TRY(br_cudart_check_device(device));
    *result = (cudaDeviceProp){0};
    for (size_t i = 0; i < BR_COUNTOF(known); i++) {
        int value = br_cudart_attribute(known[i].attribute);
        size_t wide = (size_t)value;
        memcpy((char *)result + known[i].offset,
               known[i].size == sizeof value ? (void *)&value : &wide, known[i].size);
    }
    return br_cudart_from_status(br_with_arena(identify, result));
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    return BR_CUDA_QUERY(get_properties(properties, device));
}

/* Reads the limit into `value`, or sets it from there. Only a GPU is bound by it. */
static cudaError_t access_limit(cudaLimit limit, size_t *value, bool sets) {
    static size_t limits[] = {1 << 10, 1 << 20, 8 << 20}; /* CUDA's defaults; under the lock */
    BR_CUDA_REQUIRE(value);
    if ((unsigned)limit >= BR_COUNTOF(limits))
        return BR_CUDA_REFUSE(cudaErrorUnsupportedLimit, "limit %d is not supported", (int)limit);
    if (br_cudart.is_gpu)
        return br_cudart_from_driver(sets ? br_cuda.limit_set((int)limit, *value)
                                          : br_cuda.limit_get(value, (int)limit));
    if (sets)
        limits[limit] = *value;
    *value = limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return BR_CUDA_CALL(access_limit(limit, value, false));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return BR_CUDA_CALL(access_limit(limit, &value, true));
}

/* For preferences that change no result, and that Brook does not follow. */
static cudaError_t accept_hint(unsigned value, unsigned most) {
    return value <= most ? cudaSuccess
                         : BR_CUDA_REFUSE(cudaErrorInvalidValue, "%u is not a valid choice", value);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return BR_CUDA_CALL(accept_hint(flags, 2 * cudaDeviceLmemResizeToMax - 1));
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
    return BR_CUDA_CALL(accept_hint(config, cudaFuncCachePreferEqual));
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
    return BR_CUDA_CALL(accept_hint(config, cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaProfilerStart(void) {
    return BR_CUDA_CALL(cudaSuccess);
}

cudaError_t cudaProfilerStop(void) {
    return BR_CUDA_CALL(cudaSuccess);
}

cudaError_t cudaDeviceSynchronize(void) {
    return BR_CUDA_CALL(br_cudart_synchronize());
}

/* The context is shared with Brook's streams, so it stays, and so does a fault of a real GPU. */
static cudaError_t reset(void) {
    br_cudart_forget_fault();
    BR_CUDA_TRY(br_cudart_synchronize());
    br_cudart_destroy_handles();
    br_heap_free_all();
    return br_cudart_from_status(br_residents_reset(br_cudart.graph));
}

cudaError_t cudaDeviceReset(void) {
    return BR_CUDA_QUERY(reset());
}
