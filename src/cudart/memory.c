/* memory.c: allocating and freeing, and what a program may ask about its pointers. */
#include "cudart/heap.h"

#include <inttypes.h>

enum { PITCH_ALIGNMENT = 512 };

static cudaError_t refuse_flags(unsigned flags) {
    return BR_CUDA_REFUSE(cudaErrorInvalidValue, "0x%x is not a valid set of flags", flags);
}

static cudaError_t allocate(br_allocation_kind kind, void **pointer, size_t size, unsigned flags) {
    BR_CUDA_REQUIRE(pointer);
    *pointer = NULL;
    if (kind == BR_ALLOCATION_MANAGED ? flags != cudaMemAttachGlobal && flags != cudaMemAttachHost
                                      : flags >= 2 * cudaHostAllocWriteCombined)
        return refuse_flags(flags);
    return size == 0 ? cudaSuccess : br_heap_allocate(kind, size, flags, pointer);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return BR_CUDA_CALL(allocate(BR_ALLOCATION_DEVICE, pointer, size, 0));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    return BR_CUDA_CALL(allocate(BR_ALLOCATION_MANAGED, pointer, size, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t size, unsigned flags) {
    return BR_CUDA_CALL(allocate(BR_ALLOCATION_PINNED, pointer, size, flags));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return BR_CUDA_CALL(allocate(BR_ALLOCATION_PINNED, pointer, size, flags));
}

static cudaError_t allocate_for(cudaStream_t stream, void **pointer, size_t size) {
    void *queue;
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    return allocate(BR_ALLOCATION_DEVICE, pointer, size, 0);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return BR_CUDA_CALL(allocate_for(stream, pointer, size));
}

static cudaError_t allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height) {
    BR_CUDA_REQUIRE(pitch);
    size_t padded = width + -width % PITCH_ALIGNMENT, size;
    if (padded < width || __builtin_mul_overflow(padded, height, &size))
        size = SIZE_MAX;
    BR_CUDA_TRY(allocate(BR_ALLOCATION_DEVICE, pointer, size, 0));
    *pitch = padded;
    return cudaSuccess;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return BR_CUDA_CALL(allocate_rows(pointer, pitch, width, height));
}

/* The function that takes it back, or NULL. */
static const char *releaser_of(const br_allocation *allocation) {
    if (!allocation->backing)
        return NULL;
    if (allocation->kind != BR_ALLOCATION_PINNED)
        return "cudaFree";
    return br_heap_is_registered(allocation) ? "cudaHostUnregister" : "cudaFreeHost";
}

static cudaError_t release(void *memory, const char *releaser, cudaError_t refusal) {
    BR_CUDA_TRY(br_cudart_synchronize());
    br_allocation *found = br_allocation_at(memory);
    if (!found)
        return BR_CUDA_REFUSE(refusal, "the pointer is to ordinary host memory, or is not valid");
    if (found->kind == BR_ALLOCATION_FREED)
        return BR_CUDA_REFUSE(refusal, "double free of %s", br_describe_allocation(found).text);
    const char *proper = releaser_of(found);
    if (!proper)
        return BR_CUDA_REFUSE(refusal, "%s cannot be freed", br_describe_allocation(found).text);
    if (strcmp(proper, releaser) != 0)
        return BR_CUDA_REFUSE(refusal, "%s must be given to %s", br_describe_allocation(found).text,
                              proper);
    if (found->start != memory)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "the pointer is %" PRId64 " bytes past the start of %s",
                              br_offset_in(found, memory), br_describe_allocation(found).text);
    br_heap_free(found);
    return cudaSuccess;
}

static cudaError_t free_device(void *memory, cudaStream_t stream) {
    void *queue;
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    return memory ? release(memory, "cudaFree", cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    return BR_CUDA_CALL(free_device(memory, NULL));
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
    return BR_CUDA_CALL(free_device(memory, stream));
}

cudaError_t cudaFreeHost(void *memory) {
    return BR_CUDA_CALL(memory ? release(memory, __func__, cudaErrorInvalidValue) : cudaSuccess);
}

static cudaError_t register_memory(void *memory, size_t size, unsigned flags) {
    BR_CUDA_REQUIRE(memory);
    if (size == 0 || size > INT64_MAX / 2)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "%zu bytes cannot be registered", size);
    if (flags >= 2 * cudaHostRegisterReadOnly)
        return refuse_flags(flags);
    const br_allocation *found = br_allocation_at(memory);
    if (found && !br_heap_is_registered(found))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "%s are not ordinary host memory",
                              br_describe_allocation(found).text);
    if (br_allocations_overlap(br_heap_list(), memory, size))
        return BR_CUDA_REFUSE(cudaErrorHostMemoryAlreadyRegistered,
                              "some of the memory is already registered");
    return br_heap_register(memory, size, flags);
}

cudaError_t cudaHostRegister(void *memory, size_t size, unsigned flags) {
    return BR_CUDA_CALL(register_memory(memory, size, flags));
}

cudaError_t cudaHostUnregister(void *memory) {
    return BR_CUDA_CALL(release(memory, __func__, cudaErrorHostMemoryNotRegistered));
}

/* Addresses are unified, so kernels use the host's. */
static cudaError_t map_pinned(void **pointer, void *memory, unsigned flags) {
    BR_CUDA_REQUIRE(pointer);
    if (flags != 0)
        return refuse_flags(flags);
    const br_allocation *found = br_allocation_at(memory);
    if (!found || found->kind != BR_ALLOCATION_PINNED)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "the memory is not from cudaHostAlloc or cudaHostRegister");
    *pointer = memory;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pointer, void *memory, unsigned flags) {
    return BR_CUDA_CALL(map_pinned(pointer, memory, flags));
}

static cudaError_t measure(size_t *available, size_t *total) {
    size_t left = (size_t)br_heap_available(), all = (size_t)br_heap_capacity();
    if (br_cudart.is_gpu)
        BR_CUDA_TRY(br_cudart_from_driver(br_cuda.memory_info(&left, &all)));
    if (available)
        *available = left;
    if (total)
        *total = all;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    return BR_CUDA_CALL(measure(available, total));
}

static cudaError_t classify(cudaPointerAttributes *attributes, const void *memory) {
    BR_CUDA_REQUIRE(attributes);
    const br_allocation *found = br_allocation_at(memory);
    *attributes =
        (cudaPointerAttributes){.device = cudaInvalidDeviceId, .hostPointer = (void *)memory};
    if (!found || found->kind == BR_ALLOCATION_FREED)
        return cudaSuccess;
    attributes->device = 0;
    attributes->devicePointer = (void *)memory;
    attributes->type = found->kind == BR_ALLOCATION_PINNED    ? cudaMemoryTypeHost
                       : found->kind == BR_ALLOCATION_MANAGED ? cudaMemoryTypeManaged
                                                              : cudaMemoryTypeDevice;
    if (br_is_device_only(found))
        attributes->hostPointer = NULL;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *memory) {
    return BR_CUDA_CALL(classify(attributes, memory));
}

/* Checks a hint about managed memory, and makes `device` the driver's number for the place. */
static cudaError_t check_hint(const void *memory, size_t size, int *device) {
    const br_allocation *found = br_allocation_at(memory);
    if (!found || found->kind != BR_ALLOCATION_MANAGED)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the memory is not managed memory");
    if (size > (size_t)(found->size - br_offset_in(found, memory)))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "%zu bytes run past the end of %s", size,
                              br_describe_allocation(found).text);
    if (*device == cudaCpuDeviceId)
        return cudaSuccess;
    BR_CUDA_TRY(br_cudart_check_device(*device));
    if (br_cudart.is_gpu)
        *device = br_gpu_handle(br_cudart.device);
    return cudaSuccess;
}

static cudaError_t prefetch(const void *memory, size_t size, int device, cudaStream_t stream) {
    void *queue;
    BR_CUDA_TRY(br_cudart_queue(stream, &queue));
    BR_CUDA_TRY(check_hint(memory, size, &device));
    return br_cudart_from_driver(br_cudart.is_gpu ? br_cuda.prefetch(memory, size, device, queue)
                                                  : 0);
}

cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int device, cudaStream_t stream) {
    return BR_CUDA_CALL(prefetch(memory, size, device, stream));
}

static cudaError_t advise(const void *memory, size_t size, cudaMemoryAdvise advice, int device) {
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "%d is not a cudaMemoryAdvise", (int)advice);
    if (advice <= cudaMemAdviseUnsetReadMostly || advice == cudaMemAdviseUnsetPreferredLocation)
        device = 0; /* these ignore it */
    BR_CUDA_TRY(check_hint(memory, size, &device));
    return br_cudart_from_driver(
        br_cudart.is_gpu ? br_cuda.advise(memory, size, (int)advice, device) : 0);
}

cudaError_t cudaMemAdvise(const void *memory, size_t size, cudaMemoryAdvise advice, int device) {
    return BR_CUDA_CALL(advise(memory, size, advice, device));
}
