/* matmul_naive.cu: one thread for each element of a product of doubles, with every call checked. */
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include <stdio.h>
#include <stdlib.h>

#define gpuErrchk(ans)                                                                             \
    { gpuAssert((ans), __FILE__, __LINE__); }
inline void gpuAssert(cudaError_t code, const char *file, int line, bool abort = true) {
    if (code != cudaSuccess) {
        fprintf(stderr, "%s at %s:%d\n", cudaGetErrorString(code), file, line);
        if (abort)
            exit(code);
    }
}

/* The host and the device share this function. */
__host__ __device__ double rowTimesColumn(const double *row, const double *column, int length,
                                          int stride = 1) {
    double sum = 0.0;
    for (const double *end = row + length; row < end; row++, column += stride)
        sum += *row * *column;
    return sum;
}

__global__ void matMul(double *A, double *B, double *C, int m, int k, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n)
        return;
    C[row * n + col] = rowTimesColumn(&A[row * k], B + col, k, n);
}

int main() {
    const int M = 37, K = 21, N = 45;
    static double A[M * K], B[K * N], C[M * N];
    for (int i = 0; i < M * K; i++)
        A[i] = i % 7 - 2.5;
    for (int i = 0; i < K * N; i++)
        B[i] = i % 11 * 0.25;

    double *dA = NULL, *dB = NULL, *dC = NULL;
    gpuErrchk(cudaMalloc((void **)&dA, sizeof A));
    gpuErrchk(cudaMalloc((void **)&dB, sizeof B));
    gpuErrchk(cudaMalloc((void **)&dC, sizeof C));
    gpuErrchk(cudaMemcpy(dA, A, sizeof A, cudaMemcpyHostToDevice));
    gpuErrchk(cudaMemcpy(dB, B, sizeof B, cudaMemcpyHostToDevice));

    dim3 block(16, 16);
    dim3 grid(ceil(N / 16.0), ceil(M / 16.0));
    matMul<<<grid, block>>>(dA, dB, dC, M, K, N);
    gpuErrchk(cudaPeekAtLastError());
    gpuErrchk(cudaMemcpy(C, dC, sizeof C, cudaMemcpyDeviceToHost));

    int wrong = 0;
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++)
            wrong += C[i * N + j] != rowTimesColumn(A + i * K, B + j, K, N);
    printf("grid %u x %u x %u\n", grid.x, grid.y, grid.z);
    printf("C[0] = %.3f, |A[0]|^2 = %.3f, %d wrong\n", C[0], rowTimesColumn(A, A, K), wrong);

    gpuErrchk(cudaFree(dA));
    gpuErrchk(cudaFree(dB));
    gpuErrchk(cudaFree(dC));
    return wrong != 0;
}
