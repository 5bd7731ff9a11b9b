/* errors.c: the code that each misuse gives, and what `check` says about it. */
#include "expect.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

enum { SIZE = 400 };

static char host[2 * SIZE], *device, *pinned;

static void copies(void) {
    REFUSED(cudaMemcpy(device, host, SIZE + 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
            "401 bytes at offset 0 run past the end of the destination, the 400 bytes of device");
    REFUSED(cudaMemcpyAsync(host, device + 8, SIZE, cudaMemcpyDeviceToHost), cudaErrorInvalidValue,
            "400 bytes at offset 8 run past the end of the source");
    REFUSED(cudaMemcpy(device + SIZE, host, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
            "the destination is at offset 400, outside the 400 bytes");
#ifdef BROOK_CUDA_RUNTIME_H /* NVIDIA's may crash on these */
    REFUSED(cudaMemcpy(host, device, SIZE, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
            "the destination should be device memory, but is a host pointer");
    REFUSED(cudaMemcpy(device, host, SIZE, cudaMemcpyDeviceToHost), cudaErrorInvalidValue,
            "the source should be device memory");
    REFUSED(cudaMemcpy(device, NULL, SIZE, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
            "the source is NULL");
    REFUSED(cudaMemsetAsync(device, 0, SIZE_MAX), cudaErrorInvalidValue, "run past the end");
#endif
    REFUSED(cudaMemcpy(device, host, SIZE, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection,
            "7 is not a cudaMemcpyKind");
    REFUSED(cudaMemcpy(device, device + 8, 8, cudaMemcpyHostToDevice), cudaSuccess,
            "the source should be host memory");
    REFUSED(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice),
            cudaErrorInvalidPitchValue, "a pitch of 8 bytes, but rows of 16");
    REFUSED(cudaMemcpy2D(device, 100, host, 16, 16, 5, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue, "416 bytes at offset 0");
    REFUSED(cudaMemset(device, 0, SIZE + 1), cudaErrorInvalidValue, "cudaMemset: 401 bytes");
    REFUSED(cudaMemset(host, 0, SIZE), cudaErrorInvalidValue, "is a host pointer");
    REFUSED(cudaMemcpyToSymbol(host, pinned, 4), cudaErrorInvalidSymbol,
            "not a __device__ or __constant__ variable");

    char got[SIZE];
    OK(cudaMemcpy(got, device + 16, SIZE - 16, cudaMemcpyDeviceToHost));
    EXPECT(got[0] == 1 && got[SIZE - 17] == 1);
}

static void allocations(void) {
    char *other;
    REFUSED(cudaMalloc(&other, (size_t)1 << 50), cudaErrorMemoryAllocation, "");
    REFUSED(cudaMalloc(&other, SIZE_MAX), cudaErrorMemoryAllocation, "");
    REFUSED(cudaMallocManaged(&other, SIZE, 0), cudaErrorInvalidValue, "flags");
    REFUSED(cudaFree(host), cudaErrorInvalidValue, "ordinary host memory");
    REFUSED(cudaFree(pinned), cudaErrorInvalidValue, "must be given to cudaFreeHost");
    REFUSED(cudaFreeHost(device), cudaErrorInvalidValue, "must be given to cudaFree");
    REFUSED(cudaFree(device + 4), cudaErrorInvalidValue, "4 bytes past the start");
    REFUSED(cudaHostGetDevicePointer(&other, host, 0), cudaErrorInvalidValue, "cudaHostAlloc");
    REFUSED(cudaHostUnregister(host), cudaErrorHostMemoryNotRegistered, "ordinary host memory");
    OK(cudaHostRegister(host + 8, SIZE, 0));
    REFUSED(cudaHostRegister(host, SIZE, 0), cudaErrorHostMemoryAlreadyRegistered, "already");
    OK(cudaHostUnregister(host + 8));

    OK(cudaFree(device));
    REFUSED(cudaFree(device), cudaErrorInvalidValue, "double free of the 400 bytes");
#ifdef BROOK_CUDA_RUNTIME_H
    REFUSED(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue,
            "the source is freed memory");
    REFUSED(cudaMalloc((void **)NULL, SIZE), cudaErrorInvalidValue, "'pointer' is NULL");
#endif
}

static void events(void) {
    cudaEvent_t timed, untimed;
    cudaStream_t stream;
    float milliseconds;
    REFUSED(cudaStreamCreateWithFlags(&stream, 64), cudaErrorInvalidValue, "flags");
    OK(cudaEventCreate(&timed));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    REFUSED(cudaEventElapsedTime(&milliseconds, timed, timed), cudaErrorInvalidResourceHandle,
            "the first event was never recorded");
    OK(cudaEventRecord(timed));
    OK(cudaEventRecord(untimed));
    OK(cudaDeviceSynchronize());
    REFUSED(cudaEventElapsedTime(&milliseconds, timed, untimed), cudaErrorInvalidResourceHandle,
            "cudaEventDisableTiming");
    REFUSED(cudaEventRecord(NULL), cudaErrorInvalidResourceHandle, "never created");
    REFUSED(cudaStreamDestroy(0), cudaErrorInvalidResourceHandle, "never created");
#ifdef BROOK_CUDA_RUNTIME_H /* NVIDIA's may crash on these */
    cudaStream_t successor;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamDestroy(stream));
    OK(cudaStreamCreate(&successor));
    OK(cudaEventDestroy(timed));
    REFUSED(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle, "destroyed");
    REFUSED(cudaEventDestroy(timed), cudaErrorInvalidResourceHandle, "destroyed");
    REFUSED(cudaEventQuery((cudaEvent_t)successor), cudaErrorInvalidResourceHandle, "the event");
    OK(cudaStreamSynchronize(successor));
#endif
}

static void *peek(void *error) {
    *(cudaError_t *)error = cudaPeekAtLastError();
    return NULL;
}

static void last_error(void) {
    cudaDeviceProp properties;
    REFUSED(cudaGetDeviceProperties(&properties, -1), cudaErrorInvalidDevice, "no device -1");
    begin_capture();
    GIVES(cudaSetDevice(99), cudaErrorInvalidDevice);
    end_capture(__FILE__, __LINE__, "no device 99");
    OK(cudaDeviceSynchronize());
    GIVES(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    pthread_t other;
    cudaError_t others = cudaErrorUnknown;
    EXPECT(pthread_create(&other, NULL, peek, &others) == 0 && pthread_join(other, NULL) == 0);
    OK(others);
    GIVES(cudaGetLastError(), cudaErrorInvalidDevice);
    OK(cudaPeekAtLastError());
    EXPECT(strcmp(cudaGetErrorString(cudaErrorInvalidValue), "invalid argument") == 0);
    EXPECT(strcmp(cudaGetErrorName((cudaError_t)1001), "unrecognized error code") == 0);
}

int main(void) {
    start_checks();
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMemset(device, 1, SIZE));
    OK(cudaMallocHost(&pinned, SIZE));
    copies();
    allocations();
    events();
    last_error();
    finish_checks();
}
