// locks.cu: every thread of a warp takes one lock, which lanes that move in step could not do.
#include <stdio.h>

__global__ void count(volatile int *total, int *lock) {
    __shared__ int share;
    if (threadIdx.x == 0 && threadIdx.y == 0)
        share = blockIdx.x + 1;
    __syncthreads();
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *total += share * threadIdx.y + threadIdx.x;
    __threadfence();
    atomicExch(lock, 0);
}

// The exact product is 1 - 2^-26, which only a contracted one keeps.
__global__ void unfused(float a, float b, int *is_rounded) {
    *is_rounded = __fadd_rn(__fmul_rn(a, b), -1.0f) == 0;
}

int main() {
    int *memory, seen[3] = {0};
    if (cudaMalloc(&memory, sizeof seen) != cudaSuccess) {
        printf("SKIPPED: there is no GPU\n");
        fflush(stdout);
        _Exit(77);
    }
    cudaMemset(memory, 0, sizeof seen);
    count<<<2, dim3(20, 2)>>>(memory, memory + 1);
    unfused<<<1, 1>>>(1 + 0x1p-13f, 1 - 0x1p-13f, memory + 2);
    cudaMemcpy(seen, memory, sizeof seen, cudaMemcpyDeviceToHost);
    cudaFree(memory);
    printf("total %d, lock %d, rounded %d\n", seen[0], seen[1], seen[2]);
    return seen[0] != (1 + 2) * 20 + 4 * 190 || seen[1] != 0 || seen[2] != 1;
}
