// vector_add.cu: one thread for each element. As nvcc allows, malloc and rand have no header.
#include <stdio.h>

#define N 5000

__global__ void vectorAdd(const float *a, const float *b, float *c, int n) {
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main(void) {
    size_t size = N * sizeof(float);
    float *h_a = (float *)malloc(size), *h_b = (float *)malloc(size), *h_c = (float *)malloc(size);
    for (int i = 0; i < N; ++i) {
        h_a[i] = rand() / (float)RAND_MAX;
        h_b[i] = i - h_a[i];
    }

    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, size);
    cudaMalloc(&d_b, size);
    cudaMalloc((void **)&d_c, size);
    cudaMemcpy(d_a, h_a, size, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, h_b, size, cudaMemcpyHostToDevice);

    int threadsPerBlock = 256;
    int blocksPerGrid = (N + threadsPerBlock - 1) / threadsPerBlock;
    vectorAdd<<<blocksPerGrid, threadsPerBlock>>>(d_a, d_b, d_c, N);
    cudaMemcpy(h_c, d_c, size, cudaMemcpyDeviceToHost);

    bool ok = true;
    for (int i = 0; i < N; ++i)
        ok = ok && h_c[i] == h_a[i] + h_b[i];
    printf("%d blocks of %d threads\n", blocksPerGrid, threadsPerBlock);
    printf("c[1] = %.2f, c[%d] = %.2f\n", h_c[1], N - 1, h_c[N - 1]);
    printf("%s\n", ok ? "PASSED" : "FAILED");

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    free(h_a);
    free(h_b);
    free(h_c);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
