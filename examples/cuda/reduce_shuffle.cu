// reduce_shuffle.cu: a sum and a maximum that pass values between lanes, with no tree in memory.
#include <limits.h>
#include <stdio.h>

#define FULL_MASK 0xffffffff

__inline__ __device__ int warpSum(int value) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(FULL_MASK, value, offset);
    return value;
}

__inline__ __device__ int blockSum(int value) {
    static __shared__ int sums[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    value = warpSum(value);
    if (lane == 0)
        sums[warp] = value;
    __syncthreads();
    value = (threadIdx.x < blockDim.x / warpSize) ? sums[lane] : 0;
    if (warp == 0)
        value = warpSum(value);
    return value;
}

struct Summary {
    int sum, largest;
};

__global__ void summarise(const int *in, int n, Summary *out) {
    int sum = 0, largest = INT_MIN;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        sum += __ldg(&in[i]);
        largest = max(largest, in[i]);
    }
    sum = blockSum(sum);
    if (threadIdx.x == 0)
        atomicAdd(&out->sum, sum);

    // After a butterfly every lane has the result.
    for (int mask = 16; mask > 0; mask >>= 1)
        largest = max(largest, __shfl_xor_sync(FULL_MASK, largest, mask));
    if ((threadIdx.x & 31) == 31)
        atomicMax(&out->largest, largest);
}

// Each group of eight lanes copies the value of its lane 2.
__global__ void broadcast(double *out) {
    out[threadIdx.x] = __shfl_sync(FULL_MASK, threadIdx.x * 0.5, 2, 8);
}

int main() {
    const int n = 7001;
    int *in;
    double *halves;
    Summary *out, expected = {0, INT_MIN};
    cudaMallocManaged(&in, n * sizeof *in);
    cudaMallocManaged(&halves, 32 * sizeof *halves);
    cudaMallocManaged(&out, sizeof(Summary));
    *out = expected;
    for (int i = 0; i < n; i++) {
        in[i] = i * 37 % 1009 - 400;
        expected.sum += in[i];
        if (in[i] > expected.largest)
            expected.largest = in[i];
    }

    summarise<<<5, 192>>>(in, n, out);
    broadcast<<<1, 32>>>(halves);
    cudaDeviceSynchronize();

    int wrong = out->sum != expected.sum || out->largest != expected.largest;
    for (int i = 0; i < 32; i++)
        wrong += halves[i] != (i / 8 * 8 + 2) * 0.5;
    printf("sum %d, largest %d, lane 31 has %.1f, %d wrong\n", out->sum, out->largest, halves[31],
           wrong);
    cudaFree(in);
    cudaFree(halves);
    cudaFree(out);
    return wrong != 0;
}
