// matmul_tiled.cu: a product through tiles of shared memory. A matrix is a struct that holds a
// pointer, and a tile is a view into one.
#include <stdio.h>
#include <stdlib.h>

#define TILE 16

typedef struct {
    int rows, columns, pitch;
    float *data;
} Matrix;

__device__ float *at(const Matrix m, int row, int column) {
    return m.data + row * m.pitch + column;
}

__device__ Matrix tileOf(Matrix m, int row, int column) {
    Matrix tile = {TILE, TILE, m.pitch, at(m, TILE * row, TILE * column)};
    return tile;
}

__global__ void multiply(const Matrix, const Matrix, Matrix);

Matrix onHost(int rows, int columns) {
    Matrix m = {rows, columns, columns, (float *)malloc(rows * columns * sizeof(float))};
    for (int i = 0; i < rows * columns; i++)
        m.data[i] = (i * 7 + rows) % 13 - 6;
    return m;
}

Matrix onDevice(Matrix host) {
    Matrix m = host;
    size_t size = m.rows * m.columns * sizeof(float);
    cudaMalloc(&m.data, size);
    cudaMemcpy(m.data, host.data, size, cudaMemcpyHostToDevice);
    return m;
}

int main() {
    Matrix a = onHost(32, 48), b = onHost(48, 32), c = onHost(32, 32);
    Matrix d_a = onDevice(a), d_b = onDevice(b), d_c = onDevice(c);

    multiply<<<dim3(c.columns / TILE, c.rows / TILE), dim3(TILE, TILE)>>>(d_a, d_b, d_c);
    cudaMemcpy(c.data, d_c.data, c.rows * c.columns * sizeof(float), cudaMemcpyDeviceToHost);

    int wrong = 0;
    float trace = 0;
    for (int i = 0; i < c.rows; i++) {
        trace += c.data[i * c.pitch + i];
        for (int j = 0; j < c.columns; j++) {
            float sum = 0;
            for (int k = 0; k < a.columns; k++)
                sum += a.data[i * a.pitch + k] * b.data[k * b.pitch + j];
            wrong += sum != c.data[i * c.pitch + j];
        }
    }
    printf("trace %.0f, %d wrong\n", trace, wrong);

    cudaFree(d_a.data), cudaFree(d_b.data), cudaFree(d_c.data);
    free(a.data), free(b.data), free(c.data);
    return wrong != 0;
}

__global__ void __launch_bounds__(TILE *TILE) multiply(const Matrix a, const Matrix b, Matrix c) {
    int row = threadIdx.y, column = threadIdx.x;
    float sum = 0;
    for (int t = 0; t < a.columns / TILE; ++t) {
        __shared__ float as[TILE][TILE];
        __shared__ float bs[TILE][TILE];
        as[row][column] = *at(tileOf(a, blockIdx.y, t), row, column);
        bs[row][column] = *at(tileOf(b, t, blockIdx.x), row, column);
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < TILE; ++k)
            sum += as[row][k] * bs[k][column];
        __syncthreads();
    }
    *at(tileOf(c, blockIdx.y, blockIdx.x), row, column) = sum;
}
