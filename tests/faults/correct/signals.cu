// Threads that work together through atomics, fences and flags.
#include "show.h"

__global__ void sameValue(int *out) {
    __shared__ int size;
    size = blockDim.x;
    if (threadIdx.x % 3 == 0)
        out[0] = 1;
    atomicMax(&out[1], size);
}

__global__ void lastBlock(int *out, int *parts, unsigned *tickets) {
    __shared__ bool isLast;
    parts[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        isLast = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!isLast)
        return;
    for (int b = 0; b < gridDim.x; b++)
        atomicAdd(out, parts[b * blockDim.x + (threadIdx.x + 1) % blockDim.x]);
    if (threadIdx.x == 0)
        *tickets = 0;
}

__global__ void locked(int *out, int *lock) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *out += 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void lockedInShared(int *out) {
    __shared__ int lock, count;
    if (threadIdx.x == 0)
        lock = count = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicCAS(&lock, 0, 1) == 0) {
            count++;
            __threadfence_block();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __syncthreads();
    *out = count;
}

__global__ void addByCas(int *out) {
    int old = *out, assumed;
    do {
        assumed = old;
        old = atomicCAS(out, assumed, assumed + 2);
    } while (old != assumed);
}

// The waiters come first, and some are in the warp of the sender. One counts its rounds.
__global__ void spin(int *out) {
    __shared__ volatile int ready;
    __shared__ int message;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    if (threadIdx.x != 63) {
        unsigned rounds = 0;
        while (!ready)
            rounds += threadIdx.x == 40;
        __threadfence_block();
        atomicAdd(out, message + (rounds == ~0u));
    } else {
        message = 2;
        __threadfence_block();
        ready = 1;
    }
}

// All blocks wait for each other, which works while a GPU holds them all.
__global__ void gridBarrier(int *out, int *parts, int *arrived) {
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = 10 * blockIdx.x;
        __threadfence();
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {
        }
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 40)
        out[blockIdx.x] = parts[(blockIdx.x + 1) % gridDim.x];
}

// A whole block waits for a later one, with barriers in its loop.
__global__ void waitTogether(int *out, volatile int *flag) {
    __shared__ int seen;
    if (blockIdx.x == 1)
        *flag = 7;
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            seen = *flag;
        __syncthreads();
    } while (!seen);
    out[blockIdx.x] = seen;
}

int main() {
    int *out;
    sameValue<<<3, 100>>>(out = zeros(2));
    show(out, 2); // prints: 1 100
    lastBlock<<<5, 64>>>(out = zeros(1), zeros(5 * 64), (unsigned *)zeros(1));
    show(out, 1); // prints: 640
    locked<<<3, 70>>>(out = zeros(1), zeros(1));
    show(out, 1); // prints: 210
    lockedInShared<<<2, 70>>>(out = zeros(1));
    show(out, 1); // prints: 70
    addByCas<<<2, 70>>>(out = zeros(1));
    show(out, 1); // prints: 280
    spin<<<2, 64>>>(out = zeros(1));
    show(out, 1); // prints: 252
    gridBarrier<<<4, 64>>>(out = zeros(4), zeros(4), zeros(1));
    show(out, 4); // prints: 10 20 30 0
    waitTogether<<<2, 2>>>(out = zeros(2), zeros(1));
    show(out, 2); // prints: 7 7
    return 0;
}
