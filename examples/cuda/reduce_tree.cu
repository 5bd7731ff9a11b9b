// reduce_tree.cu: three ways to add up a block in a tree, repeated until one number is left.
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>

// Neighbouring threads take different branches.
__global__ void interleaved(int *in, int *out, unsigned int n) {
    extern __shared__ int sdata[];
    unsigned int tid = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    sdata[tid] = (i < n) ? in[i] : 0;
    __syncthreads();
    for (unsigned int s = 1; s < blockDim.x; s *= 2) {
        if (tid % (2 * s) == 0)
            sdata[tid] += sdata[tid + s];
        __syncthreads();
    }
    if (tid == 0)
        out[blockIdx.x] = sdata[0];
}

// The threads that work stay together.
__global__ void sequential(int *in, int *out, unsigned int n) {
    extern __shared__ int sdata[];
    unsigned int tid = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    sdata[tid] = (i < n) ? in[i] : 0;
    __syncthreads();
    for (unsigned int s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s)
            sdata[tid] += sdata[tid + s];
        __syncthreads();
    }
    if (tid == 0)
        out[blockIdx.x] = sdata[0];
}

// No shared memory: each block folds its own part of the input.
__global__ void inPlace(int *in, int *out, unsigned int n) {
    unsigned int tid = threadIdx.x, first = blockIdx.x * blockDim.x;
    int *part = in + first;
    for (int s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s && first + tid + s < n)
            part[tid] += part[tid + s];
        __syncthreads();
    }
    if (tid == 0)
        out[blockIdx.x] = *part;
}

enum Method { INTERLEAVED, SEQUENTIAL, IN_PLACE };

int reduce(Method method, const int *values, int n, int threads = 64) {
    int *in, *out, total;
    cudaMalloc(&in, n * sizeof(int));
    cudaMalloc(&out, n * sizeof(int));
    cudaMemcpy(in, values, n * sizeof(int), cudaMemcpyHostToDevice);
    while (n > 1) {
        dim3 grid = (n + threads - 1) / threads;
        size_t shared = threads * sizeof(int);
        switch (method) {
        case INTERLEAVED: interleaved<<<grid, threads, shared>>>(in, out, n); break;
        case SEQUENTIAL: sequential<<<grid, threads, shared>>>(in, out, n); break;
        case IN_PLACE: inPlace<<<grid, threads>>>(in, out, n); break;
        }
        n = grid.x;
        cudaMemcpy(in, out, n * sizeof(int), cudaMemcpyDeviceToDevice);
    }
    cudaMemcpy(&total, in, sizeof total, cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
    return total;
}

int main() {
    const int N = 4200;
    int values[N];
    for (int i = 0; i < N; i++)
        values[i] = i + 1;
    int a = reduce(INTERLEAVED, values, N), b = reduce(SEQUENTIAL, values, N, 256);
    int c = reduce(IN_PLACE, values, N, 128), expected = N * (N + 1) / 2;
    printf("interleaved %d\nsequential  %d\nin place    %d\n", a, b, c);
    return a != expected || b != expected || c != expected;
}
