// streams.cu: copies and kernels in several streams, from pinned memory, ordered by events.
#include <stdio.h>

inline cudaError_t checkCuda(cudaError_t result) {
    if (result != cudaSuccess) {
        fprintf(stderr, "CUDA runtime error: %s\n", cudaGetErrorString(result));
        exit(1);
    }
    return result;
}

__constant__ int factor;

__global__ void scale(int *a, int offset) {
    int i = offset + threadIdx.x + blockIdx.x * blockDim.x;
    a[i] = a[i] * factor + 1;
}

__global__ void addUp(const int *a, int *total) {
    atomicAdd(total, a[threadIdx.x + blockIdx.x * blockDim.x]);
}

int main() {
    const int blockSize = 128, nStreams = 4;
    const int streamSize = 4 * blockSize, n = nStreams * streamSize;
    const int streamBytes = streamSize * sizeof(int), three = 3;

    int *a, *total, *d_a, *d_total;
    checkCuda(cudaMallocHost((void **)&a, n * sizeof(int)));
    checkCuda(cudaHostAlloc(&total, sizeof(int), cudaHostAllocDefault));
    checkCuda(cudaMalloc(&d_a, n * sizeof(int)));
    checkCuda(cudaMalloc(&d_total, sizeof(int)));
    for (int i = 0; i < n; i++)
        a[i] = i;

    cudaEvent_t start, stop, scaled[nStreams];
    cudaStream_t stream[nStreams], last;
    checkCuda(cudaEventCreate(&start));
    checkCuda(cudaEventCreate(&stop));
    checkCuda(cudaStreamCreateWithFlags(&last, cudaStreamNonBlocking));
    checkCuda(cudaMemcpyToSymbolAsync(factor, &three, sizeof three, 0, cudaMemcpyHostToDevice, 0));
    checkCuda(cudaEventRecord(start));

    for (int i = 0; i < nStreams; ++i) {
        int offset = i * streamSize;
        checkCuda(cudaStreamCreate(&stream[i]));
        checkCuda(cudaEventCreateWithFlags(&scaled[i], cudaEventDisableTiming));
        checkCuda(cudaMemcpyAsync(&d_a[offset], &a[offset], streamBytes, cudaMemcpyHostToDevice,
                                  stream[i]));
        scale<<<streamSize / blockSize, blockSize, 0, stream[i]>>>(d_a, offset);
        checkCuda(cudaEventRecord(scaled[i], stream[i]));
        checkCuda(cudaMemcpyAsync(&a[offset], &d_a[offset], streamBytes, cudaMemcpyDeviceToHost,
                                  stream[i]));
        checkCuda(cudaStreamWaitEvent(last, scaled[i], 0));
    }
    checkCuda(cudaMemsetAsync(d_total, 0, sizeof(int), last));
    addUp<<<n / blockSize, blockSize, 0, last>>>(d_a, d_total);
    checkCuda(cudaMemcpyAsync(total, d_total, sizeof(int), cudaMemcpyDeviceToHost, last));
    checkCuda(cudaStreamSynchronize(last));
    checkCuda(cudaEventRecord(stop, 0));
    checkCuda(cudaEventSynchronize(stop));

    float ms = -1;
    checkCuda(cudaEventElapsedTime(&ms, start, stop));
    int wrong = *total != 3 * n * (n - 1) / 2 + n;
    for (int i = 0; i < n; i++)
        wrong += a[i] != 3 * i + 1;
    printf("total %d, %d wrong\n", *total, wrong);
    printf("the clock ran %s\n", ms >= 0 ? "forwards" : "backwards");
    printf("event: %s, stream: %s\n", cudaGetErrorName(cudaEventQuery(stop)),
           cudaGetErrorName(cudaStreamQuery(last)));

    for (int i = 0; i < nStreams; ++i) {
        checkCuda(cudaStreamDestroy(stream[i]));
        checkCuda(cudaEventDestroy(scaled[i]));
    }
    checkCuda(cudaStreamDestroy(last));
    checkCuda(cudaEventDestroy(start));
    checkCuda(cudaEventDestroy(stop));
    cudaFree(d_a);
    cudaFree(d_total);
    cudaFreeHost(a);
    cudaFreeHost(total);
    return wrong != 0;
}
