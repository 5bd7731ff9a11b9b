// last_block.cu: a sum in one launch. Each block publishes its part behind a fence and takes a
// ticket, and the block with the last ticket adds up the parts.
#include <stdio.h>

#define THREADS 64
#define BLOCKS 24

__device__ unsigned int tickets = 0;
__device__ double total;

__device__ double blockSum(double value, double *scratch) {
    scratch[threadIdx.x] = value;
    for (int half = THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            scratch[threadIdx.x] += scratch[threadIdx.x + half];
    }
    __syncthreads();
    return scratch[0];
}

// The midpoint rule for the integral of 4 / (1 + x^2) from 0 to 1.
__global__ void integrate(int steps, volatile double *parts) {
    __shared__ double scratch[THREADS];
    __shared__ bool isLast;
    double sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < steps; i += THREADS * gridDim.x) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    sum = blockSum(sum, scratch);

    if (threadIdx.x == 0) {
        parts[blockIdx.x] = sum;
        __threadfence();
        // The counter wraps to 0 after the last ticket, ready for the next launch.
        isLast = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();

    if (isLast) {
        sum = blockSum(threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0, scratch);
        if (threadIdx.x == 0)
            total = sum / steps;
    }
}

int main() {
    double *parts, pi = 0;
    cudaMalloc(&parts, BLOCKS * sizeof(double));
    for (int steps = 10; steps <= 10000; steps *= 10) {
        integrate<<<BLOCKS, THREADS>>>(steps, parts);
        cudaMemcpyFromSymbol(&pi, total, sizeof pi);
        printf("%5d steps: %.10f\n", steps, pi);
    }
    unsigned left = 1;
    cudaMemcpyFromSymbol(&left, tickets, sizeof left, 0, cudaMemcpyDeviceToHost);
    printf("%u tickets left\n", left);
    cudaFree(parts);
    return left != 0 || !(fabs(pi - M_PI) < 1e-8);
}
