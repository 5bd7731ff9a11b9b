// Barriers, shuffles and code that leans on how warps run.
#include "show.h"

__global__ void earlyReturn(int *out, int n) {
    __shared__ int copy[128];
    int t = threadIdx.x;
    if (t >= n) {
        out[1] = 1;
        return;
    }
    copy[t] = t;
    __syncthreads();
    if (t == 0)
        out[0] = copy[n - 1];
}

// Threads leave the loop, and the kernel, in different rounds. No thread takes the first barrier.
__global__ void unevenRounds(int *out, int n) {
    if (n < 0)
        __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        atomicAdd(out, 1);
        __syncthreads();
    }
}

// The second warp repeats itself exactly while the first one counts.
__global__ void waitAtBarriers(int *out) {
    __shared__ volatile int done;
    int rounds = 0;
    if (threadIdx.x == 0)
        done = 0;
    do {
        __syncthreads();
        if (threadIdx.x == 0 && ++rounds == 10)
            done = 1, *out = rounds;
        __syncthreads();
    } while (!done);
}

__device__ void lastSteps(volatile int *sums, int t) {
    for (int s = 32; s > 0; s /= 2)
        sums[t] += sums[t + s];
}

__global__ void volatileSum(int *out) {
    __shared__ int sums[64];
    sums[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x < 32)
        lastSteps(sums, threadIdx.x);
    if (threadIdx.x == 0)
        *out = sums[0];
}

// Lane 0 hears from lane 2 only by way of lane 1. Then the halves meet from different lines.
__global__ void syncWarps(int *out) {
    __shared__ int cells[32];
    int t = threadIdx.x;
    cells[t] = 10 * t;
    if (t == 1 || t == 2)
        __syncwarp(0x6);
    if (t < 2)
        __syncwarp(0x3);
    if (t == 0)
        out[0] = cells[2];
    if (t < 16) {
        __syncwarp();
        atomicAdd(&out[1], cells[t + 16]);
    } else {
        __syncwarp();
        atomicAdd(&out[2], cells[t - 16]);
    }
}

// The upper lanes of the half warp read outside their mask, but nobody wants what they make of it.
__global__ void shuffles(int *out) {
    int t = threadIdx.x, sum = t, most = t % 7;
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(~0u, sum, d);
    if (t % 32 == 0)
        atomicAdd(&out[0], sum);
    if (t < 16) {
        for (int d = 8; d > 0; d /= 2) {
            int other = __shfl_down_sync(0xffff, most, d);
            if (other > most)
                most = other;
        }
    }
    if (t == 0)
        out[1] = most;
    int fromXor = __shfl_xor_sync(~0u, t, 5), fromBelow = __shfl_up_sync(~0u, t, 3, 8);
    int fromLane = __shfl_sync(~0u, t, -1, 4);
    if (t == 9)
        out[2] = fromXor, out[3] = fromBelow, out[4] = fromLane;
}

__global__ void activeLanes(int *out) {
    int t = threadIdx.x;
    if (t % 4 == 1)
        out[t / 32] = __activemask();
    for (int k = 0; k < t; k++)
        atomicAdd(&out[3], 1);
    if (t >= 32)
        out[2] = __activemask();
}

__global__ void countingBarriers(int *out) {
    for (int k = 0; k < 3; k++) {
        int count = __syncthreads_count(threadIdx.x % 3 == k), any = __syncthreads_or(k == 1);
        if (threadIdx.x == 50)
            out[k] = count + 100 * any;
    }
}

__global__ void greet(void) {
    printf("%s%d.%d ", "a", blockIdx.x, threadIdx.x);
    printf("b%d.%d ", blockIdx.x, threadIdx.x);
}

int main() {
    int *out;
    earlyReturn<<<1, 128>>>(out = zeros(2), 70);
    show(out, 2); // prints: 69 1
    unevenRounds<<<1, 64>>>(out = zeros(1), 150);
    show(out, 1); // prints: 150
    waitAtBarriers<<<1, 64>>>(out = zeros(1));
    show(out, 1); // prints: 10
    volatileSum<<<2, 64>>>(out = zeros(1));
    show(out, 1); // prints: 2016
    syncWarps<<<1, 32>>>(out = zeros(3));
    show(out, 3); // prints: 20 3760 1200
    shuffles<<<1, 48>>>(out = zeros(5));
    show(out, 5); // prints: 1128 6 12 9 11
    activeLanes<<<1, 40>>>(out = zeros(4));
    show(out, 4); // prints: 572662306 34 255 780
    countingBarriers<<<2, 70>>>(out = zeros(3));
    show(out, 3); // prints: 24 123 23
    greet<<<2, 2>>>();
    cudaDeviceSynchronize();
    printf("end\n"); // prints: a0.0 a0.1 b0.0 b0.1 a1.0 a1.1 b1.0 b1.1 end
    return 0;
}
