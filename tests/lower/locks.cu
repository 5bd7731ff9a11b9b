// locks.cu: threads that wait for each other, which lanes that move in step could not do.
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

// The turn passes from the last thread to the first, and all must be done at the barrier.
__global__ void relay(int *result) {
    __shared__ volatile int turn, hash;
    if (threadIdx.x == 0) {
        turn = blockDim.x - 1;
        hash = 0;
    }
    __syncthreads();
    for (bool is_done = false; !is_done;) {
        if (turn == (int)threadIdx.x) {
            hash = (hash * 3 + threadIdx.x) % 1009;
            __threadfence_block();
            turn = turn - 1;
            is_done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        *result = hash;
}

// The first warp waits for what the second one shuffles together.
__global__ void hand_over(int *result) {
    __shared__ int ready;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    int neighbour = __shfl_down_sync(0xffffffff, threadIdx.x, 1), got = 0;
    if (threadIdx.x == 32)
        atomicExch(&ready, neighbour);
    while (threadIdx.x < 32 && (got = atomicAdd(&ready, 0)) == 0) {
    }
    if (threadIdx.x == 0)
        *result = got;
}

// The exact product is 1 - 2^-26, which only a contracted one keeps.
__global__ void unfused(float a, float b, int *is_rounded) {
    *is_rounded = __fadd_rn(__fmul_rn(a, b), -1.0f) == 0;
}

int main() {
    int *memory, seen[5] = {0}, hash = 0;
    if (cudaMalloc(&memory, sizeof seen) != cudaSuccess) {
        printf("SKIPPED: there is no GPU\n");
        fflush(stdout);
        _Exit(77);
    }
    cudaMemset(memory, 0, sizeof seen);
    count<<<2, dim3(20, 2)>>>(memory, memory + 1);
    unfused<<<1, 1>>>(1 + 0x1p-13f, 1 - 0x1p-13f, memory + 2);
    relay<<<1, 40>>>(memory + 3);
    hand_over<<<1, 64>>>(memory + 4);
    for (int t = 39; t >= 0; t--)
        hash = (hash * 3 + t) % 1009;
    cudaMemcpy(seen, memory, sizeof seen, cudaMemcpyDeviceToHost);
    cudaFree(memory);
    printf("total %d, lock %d, rounded %d, hash %d, got %d\n", seen[0], seen[1], seen[2], seen[3],
           seen[4]);
    return seen[0] != (1 + 2) * 20 + 4 * 190 || seen[1] != 0 || seen[2] != 1 || seen[3] != hash ||
           seen[4] != 33;
}
