// reduce_unrolled.cu: a dot product whose last warp is unrolled, on volatile shared memory.
// The lanes of a warp need not run in step, so __syncwarp parts each read from the next write.
#include <stdio.h>

#define imin(a, b) (a < b ? a : b)

const int N = 33 * 256;
const int threadsPerBlock = 256;
const int blocksPerGrid = imin(8, (N + threadsPerBlock - 1) / threadsPerBlock);

__device__ __forceinline__ void warpReduce(volatile float *cache, int lane) {
    float sum = cache[lane];
#pragma unroll
    for (int offset = 32; offset > 0; offset /= 2) {
        sum += cache[lane + offset];
        __syncwarp();
        cache[lane] = sum;
        __syncwarp();
    }
}

__global__ void dot(float *a, float *b, float *partial) {
    __shared__ float cache[threadsPerBlock];
    int tid = threadIdx.x;
    int i = tid + blockIdx.x * blockDim.x;
    float sum = 0;
    while (i < N) {
        sum += a[i] * b[i];
        i += blockDim.x * gridDim.x;
    }
    cache[tid] = sum;
    __syncthreads();

    if (threadsPerBlock >= 256) {
        if (tid < 128)
            cache[tid] += cache[tid + 128];
        __syncthreads();
    }
    if (threadsPerBlock >= 128) {
        if (tid < 64)
            cache[tid] += cache[tid + 64];
        __syncthreads();
    }
    if (tid < warpSize)
        warpReduce(cache, tid);
    if (tid == 0)
        partial[blockIdx.x] = cache[0];
}

int main(void) {
    static float a[N], b[N];
    float partial[blocksPerGrid], *dev_a, *dev_b, *dev_partial;
    for (int i = 0; i < N; i++) {
        a[i] = i;
        b[i] = i * 2;
    }
    cudaMalloc((void **)&dev_a, sizeof a);
    cudaMalloc((void **)&dev_b, sizeof b);
    cudaMalloc((void **)&dev_partial, sizeof partial);
    cudaMemcpy(dev_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(dev_b, b, sizeof b, cudaMemcpyHostToDevice);

    dot<<<blocksPerGrid, threadsPerBlock>>>(dev_a, dev_b, dev_partial);
    cudaMemcpy(partial, dev_partial, sizeof partial, cudaMemcpyDeviceToHost);

    double total = 0, expected = 2.0 * (N - 1) * N * (2 * N - 1) / 6;
    for (int i = 0; i < blocksPerGrid; i++)
        total += partial[i];
    printf("dot product %.5e, closed form %.5e\n", total, expected);

    cudaFree(dev_a);
    cudaFree(dev_b);
    cudaFree(dev_partial);
    return !(fabs(total / expected - 1) < 1e-5);
}
