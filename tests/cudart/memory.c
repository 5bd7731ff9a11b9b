/* memory.c: correct uses of memory, streams, events and the device's properties. */
#include "expect.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 1000, BYTES = N * sizeof(int), WIDTH = 37, HEIGHT = 11 };

static int ramp[N];

static bool holds_ramp(const int *memory) {
    int got[N] = {0};
    OK(cudaMemcpy(got, memory, BYTES, cudaMemcpyDefault));
    return memcmp(got, ramp, BYTES) == 0;
}

static cudaMemoryType type_of(const void *memory) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type;
}

static void copies_between_all_kinds(void) {
    int *device, *other, *pinned, *managed, *mapped, plain[N];
    OK(cudaMalloc(&device, BYTES));
    OK(cudaMallocAsync(&other, BYTES, 0));
    OK(cudaMallocHost(&pinned, BYTES));
    OK(cudaMallocManaged(&managed, BYTES));
    EXPECT((uintptr_t)device % 256 == 0 && (uintptr_t)managed % 256 == 0);
    OK(cudaMemcpy(device, ramp, BYTES, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(other, device, BYTES, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyAsync(pinned, other, BYTES, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(managed, pinned, BYTES, cudaMemcpyDefault));
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(plain, managed, BYTES, cudaMemcpyHostToHost));
    EXPECT(memcmp(plain, ramp, BYTES) == 0 && pinned[N - 1] == N - 1 && managed[7] == 7);

    EXPECT(type_of(device + 5) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
    EXPECT(type_of(managed) == cudaMemoryTypeManaged);
    EXPECT(type_of(plain) == cudaMemoryTypeUnregistered);
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    EXPECT(holds_ramp(mapped));

    cudaMemLocation here = {cudaMemLocationTypeDevice, 0};
    OK(cudaMemAdvise(managed, BYTES, cudaMemAdviseSetPreferredLocation, here));
    OK(cudaMemPrefetchAsync(managed, BYTES, here, 0, cudaStreamPerThread));
#ifdef BROOK_CUDA_RUNTIME_H /* the forms of CUDA 12 and before */
    OK(cudaMemAdvise(managed, BYTES, cudaMemAdviseSetReadMostly, 0));
    OK(cudaMemPrefetchAsync(managed, BYTES, cudaCpuDeviceId));
    OK(cudaMemPrefetchAsync(managed, BYTES, 0, cudaStreamLegacy));
#endif
    EXPECT(holds_ramp(managed));
    OK(cudaFree(device));
    OK(cudaFreeAsync(other, 0));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
}

static void fills_bytes(void) {
    unsigned char *device, got[8];
    OK(cudaMalloc(&device, sizeof got));
    OK(cudaMemset(device, 0x1AB, sizeof got));
    OK(cudaMemsetAsync(device + 2, 0, 3));
    OK(cudaMemcpy(got, device, sizeof got, cudaMemcpyDeviceToHost));
    EXPECT(memcmp(got, "\xAB\xAB\0\0\0\xAB\xAB\xAB", sizeof got) == 0);
    OK(cudaFree(device));
}

static void copies_rows(void) {
    int *device, got[HEIGHT][WIDTH + 1];
    size_t pitch, row = WIDTH * sizeof(int);
    OK(cudaMallocPitch(&device, &pitch, row, HEIGHT));
    EXPECT(pitch == 512);
    OK(cudaMemcpy2D(device, pitch, ramp, row, row, HEIGHT, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(device + 1, pitch, 0, 2 * sizeof(int), 3));
    memset(got, 0xFF, sizeof got);
    OK(cudaMemcpy2DAsync(got, sizeof got[0], device, pitch, row, HEIGHT, cudaMemcpyDeviceToHost));
    OK(cudaStreamSynchronize(0));
    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x <= WIDTH; x++)
            wrong += got[y][x] != (x == WIDTH                    ? -1
                                   : y < 3 && (x == 1 || x == 2) ? 0
                                                                 : y * WIDTH + x);
    EXPECT(wrong == 0);
    OK(cudaFree(device));
}

static void allows_nothing(void) {
    int *none = ramp;
    OK(cudaMalloc(&none, 0));
    EXPECT(none == NULL);
    OK(cudaMemcpy(none, ramp, 0, cudaMemcpyHostToDevice));
    OK(cudaMemset(none, 0, 0));
    OK(cudaFree(NULL));
    OK(cudaFreeHost(NULL));
}

static void registers_host_memory(void) {
    int *own = (int *)calloc(N, sizeof(int));
    OK(cudaHostRegister(own, BYTES, cudaHostRegisterMapped));
    EXPECT(type_of(own) == cudaMemoryTypeHost);
    OK(cudaMemcpy(own, ramp, BYTES, cudaMemcpyDefault));
    OK(cudaHostUnregister(own));
    EXPECT(type_of(own) == cudaMemoryTypeUnregistered && holds_ramp(own));
    free(own);
}

/* More than `check` guards, and more than it keeps once they are freed. */
static void keeps_many_apart(void) {
    enum { COUNT = 1200 };
    static int *cells[COUNT];
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        OK(cudaMalloc(&cells[i], sizeof i));
        OK(cudaMemcpy(cells[i], &i, sizeof i, cudaMemcpyHostToDevice));
    }
    for (int i = 0; i < COUNT; i++) {
        int which = i * 7 % COUNT, got;
        OK(cudaMemcpy(&got, cells[which], sizeof got, cudaMemcpyDeviceToHost));
        OK(cudaFree(cells[which]));
        wrong += got != which;
    }
    EXPECT(wrong == 0);
}

static void counts_memory(void) {
    size_t before, during, total, size = 8 << 20;
    char *device;
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&device, size));
    OK(cudaMemGetInfo(&during, &total));
    /* Other processes may be using a GPU too. */
    EXPECT(before <= total && during + size <= (device_is("cuda") ? total : before));
    OK(cudaFree(device));
}

static void pause_briefly(void *calls) {
    struct timespec pause = {0, 5000000};
    nanosleep(&pause, NULL);
    ++*(int *)calls;
}

static void note_status(cudaStream_t stream, cudaError_t status, void *calls) {
    *(int *)calls += stream && status == cudaSuccess;
}

static void orders_streams(void) {
    cudaStream_t first, second;
    cudaEvent_t start, end;
    int *device, *pinned, calls = 0;
    unsigned flags;
    float milliseconds;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaStreamGetFlags(second, &flags));
    EXPECT(flags == cudaStreamNonBlocking);
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end, cudaEventBlockingSync));
    OK(cudaEventQuery(start));
    OK(cudaMalloc(&device, BYTES));
    OK(cudaHostAlloc(&pinned, BYTES, cudaHostAllocDefault));

    OK(cudaEventRecord(start));
    OK(cudaLaunchHostFunc(first, pause_briefly, &calls));
    OK(cudaMemcpyAsync(device, ramp, BYTES, cudaMemcpyHostToDevice, first));
    OK(cudaEventRecord(end, first));
    OK(cudaStreamWaitEvent(second, end));
    OK(cudaMemcpyAsync(pinned, device, BYTES, cudaMemcpyDeviceToHost, second));
    OK(cudaStreamAddCallback(second, note_status, &calls, 0));
    OK(cudaStreamSynchronize(second));
    OK(cudaStreamQuery(second));
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(milliseconds >= 4 && calls == 2 && memcmp(pinned, ramp, BYTES) == 0);
    OK(cudaEventDestroy(start));
    OK(cudaStreamDestroy(first));
    OK(cudaDeviceReset());
    EXPECT(type_of(device) == cudaMemoryTypeUnregistered);
}

static void describes_the_device(void) {
    cudaDeviceProp properties;
    int device = -1, value = 0;
    size_t limit;
    OK(cudaSetDevice(0));
    OK(cudaGetDevice(&device));
    OK(cudaGetDeviceProperties(&properties, device));
    OK(cudaChooseDevice(&device, &properties));
    EXPECT(properties.name[0] && properties.totalGlobalMem > 0 && properties.major >= 7);
    EXPECT(properties.warpSize == 32 && properties.maxThreadsPerBlock == 1024);
    EXPECT(properties.maxThreadsDim[2] == 64 && properties.maxGridSize[1] == 65535);
    EXPECT(properties.sharedMemPerBlock == 49152 && properties.totalConstMem == 65536);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, device));
    EXPECT(value > 0 && value == properties.multiProcessorCount);
    OK(cudaRuntimeGetVersion(&value));
    EXPECT(value == CUDART_VERSION);
    OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
    OK(cudaDeviceGetLimit(&limit, cudaLimitPrintfFifoSize));
    EXPECT(limit >= 4 << 20);
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
}

static void *work_alone(void *succeeded) {
    int *device, got[N];
    cudaStream_t stream;
    for (int round = 0; round < 20; round++) {
        if (cudaStreamCreate(&stream) || cudaMalloc(&device, BYTES) ||
            cudaMemcpyAsync(device, ramp, BYTES, cudaMemcpyHostToDevice, stream) ||
            cudaMemcpy(got, device, BYTES, cudaMemcpyDeviceToHost) || cudaFree(device) ||
            cudaStreamDestroy(stream) || memcmp(got, ramp, BYTES) != 0)
            return NULL;
    }
    return succeeded;
}

static void serves_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        EXPECT(pthread_create(&threads[i], NULL, work_alone, ramp) == 0);
    for (int i = 0; i < 4; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        EXPECT(result == ramp);
    }
}

int main(void) {
    for (int i = 0; i < N; i++)
        ramp[i] = i;
    start_checks();
    begin_capture();
    describes_the_device();
    copies_between_all_kinds();
    fills_bytes();
    copies_rows();
    allows_nothing();
    registers_host_memory();
    keeps_many_apart();
    counts_memory();
    serves_threads();
    orders_streams();
    OK(cudaGetLastError());
    end_capture(__FILE__, __LINE__, "");
    finish_checks();
}
