// jacobi.cu: heat spreads from a plate's hot edge. Two buffers swap roles after each step.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CUDA_CHECK(call)                                                                           \
    do {                                                                                           \
        cudaError_t status = call;                                                                 \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status));                        \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define IDX(x, y) ((y)*nx + (x))

typedef float real;

__global__ void relax(const real *__restrict__ old, real *__restrict__ next, int nx, int ny) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1)
        next[IDX(x, y)] = 0.25 * (old[IDX(x - 1, y)] + old[IDX(x + 1, y)] + old[IDX(x, y - 1)] +
                                  old[IDX(x, y + 1)]);
}

static void swap(real **a, real **b) {
    real *kept = *a;
    *a = *b;
    *b = kept;
}

int main(int argc, char *argv[]) {
    const int nx = 40, ny = 27, steps = argc > 1 ? atoi(argv[1]) : 25;
    const size_t bytes = nx * ny * sizeof(real);
    real *a = (real *)calloc(1, bytes), *b = (real *)calloc(1, bytes), *d_a, *d_b;
    for (int x = 0; x < nx; x++)
        a[x] = b[x] = 100;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, d_a, bytes, cudaMemcpyDeviceToDevice));

    dim3 block, grid;
    block.x = 16;
    block.y = 4;
    grid = dim3((nx + block.x - 1) / block.x, (ny + block.y - 1) / block.y);
    for (int step = 0; step < steps; step++) {
        relax<<<grid, block>>>(d_a, d_b, nx, ny);
        swap(&d_a, &d_b);
        for (int y = 1; y < ny - 1; y++)
            for (int x = 1; x < nx - 1; x++)
                b[IDX(x, y)] =
                    (a[IDX(x - 1, y)] + a[IDX(x + 1, y)] + a[IDX(x, y - 1)] + a[IDX(x, y + 1)]) / 4;
        swap(&a, &b);
    }
    CUDA_CHECK(cudaMemcpy(b, d_a, bytes, cudaMemcpyDeviceToHost));

    int wrong = 0;
    for (int i = 0; i < nx * ny; i++)
        wrong += !(fabsf(a[i] - b[i]) < 1e-4f);
    for (int y = 0; y < 8; y += 2)
        printf("row %d: %8.4f\n", y, b[IDX(nx / 2, y)]);
    printf("%d wrong after %d steps\n", wrong, steps);
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    free(a);
    free(b);
    return wrong != 0;
}
