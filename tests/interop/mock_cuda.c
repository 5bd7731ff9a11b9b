#include "device/cuda/api.h"
#include "mock_gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AS_PROTOTYPE(member, symbol, ...) int symbol(__VA_ARGS__);
BR_CUDA_FUNCTIONS(AS_PROTOTYPE)

typedef struct allocation {
    char *start;
    size_t size;
    int ordinal;
} allocation;

mock_gpu_state mock_gpu;

static allocation allocations[64];
static int contexts[] = {0, 1}; /* their ordinals */
static _Thread_local int *current;

void mock_gpu_require(bool condition, const char *text) {
    if (condition)
        return;
    fprintf(stderr, "the mock GPU requires %s\n", text);
    abort();
}

static allocation *find(const void *memory) {
    for (allocation *a = allocations; a < allocations + BR_COUNTOF(allocations); a++)
        if ((uintptr_t)memory - (uintptr_t)a->start < a->size)
            return a;
    return NULL;
}

bool mock_gpu_reaches(const void *memory, size_t size) {
    const allocation *a = find(memory);
    return a && current && a->ordinal == *current &&
           (size_t)((const char *)memory - a->start) + size <= a->size;
}

void *mock_gpu_allocate(int ordinal, size_t size) {
    allocation *a = allocations;
    while (a->start)
        REQUIRE(++a < allocations + BR_COUNTOF(allocations));
    *a = (allocation){memset(malloc(size), 0xff, size), size, ordinal};
    mock_gpu.allocations++;
    return a->start;
}

void mock_gpu_free(void *memory) {
    allocation *a = find(memory);
    REQUIRE(a && a->start == memory);
    free(memory);
    memset(a, 0, sizeof *a);
    mock_gpu.allocations--;
}

int cuInit(unsigned flags) {
    return flags != 0;
}

int cuDriverGetVersion(int *version) {
    *version = 13000;
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = BR_COUNTOF(contexts);
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = &contexts[device];
    mock_gpu.retained++;
    return 0;
}

/* The last release would free all memory. */
int cuDevicePrimaryCtxRelease_v2(int device) {
    REQUIRE(device < 2 && (--mock_gpu.retained > 0 || mock_gpu.allocations == 0));
    return 0;
}

int cuCtxGetCurrent(void **context) {
    *context = current;
    return 0;
}

int cuCtxPushCurrent_v2(void *context) {
    REQUIRE(!current && mock_gpu.retained > 0);
    current = context;
    return 0;
}

int cuCtxPopCurrent_v2(void **context) {
    REQUIRE((*context = current));
    current = NULL;
    return 0;
}

int cuCtxSynchronize(void) {
    REQUIRE(current);
    mock_gpu.waits_for_all_queues++;
    return 0;
}

int cuStreamSynchronize(void *stream) {
    REQUIRE(current && !stream);
    return 0;
}

int cuMemAlloc_v2(void **memory, size_t size) {
    REQUIRE(current);
    *memory = mock_gpu_allocate(*current, size);
    return 0;
}

int cuMemFree_v2(void *memory) {
    REQUIRE(mock_gpu_reaches(memory, 1));
    mock_gpu_free(memory);
    return 0;
}

int cuMemsetD8Async(void *memory, unsigned char value, size_t size, void *stream) {
    REQUIRE(mock_gpu_reaches(memory, size) && !stream);
    memset(memory, value, size);
    return 0;
}

static int copy(void *to, const void *from, size_t size, bool to_gpu, bool from_gpu) {
    REQUIRE(mock_gpu_reaches(to, size) == to_gpu && mock_gpu_reaches(from, size) == from_gpu);
    memcpy(to, from, size);
    mock_gpu.copied_bytes += size;
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
    return copy(to, from, size, true, false);
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) {
    return copy(to, from, size, false, true);
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t size, void *stream) {
    REQUIRE(!stream);
    return copy(to, from, size, true, true);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, const void *memory) {
    const allocation *a = find(memory);
    for (unsigned i = 0; a && i < count; i++) {
        if (attributes[i] == CUDA_POINTER_MEMORY_TYPE)
            *(int *)values[i] = 2;
        if (attributes[i] == CUDA_POINTER_DEVICE_ORDINAL)
            *(int *)values[i] = a->ordinal;
        if (attributes[i] == CUDA_POINTER_RANGE_START_ADDR)
            *(uintptr_t *)values[i] = (uintptr_t)a->start;
        if (attributes[i] == CUDA_POINTER_RANGE_SIZE)
            *(size_t *)values[i] = a->size;
    }
    return 0;
}
