// transpose.cu: a naive transpose, and one through a padded tile of shared memory.
// `brook run --profile` shows what the tile and its padding save.
#include <cuda_runtime.h>
#include <stdio.h>

const int TILE_DIM = 32;
const int BLOCK_ROWS = 8;

__global__ void transposeNaive(float *out, const float *in, int width, int height) {
    int x = blockIdx.x * TILE_DIM + threadIdx.x;
    int y = blockIdx.y * TILE_DIM + threadIdx.y;
    for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS)
        if (x < width && y + j < height)
            out[x * height + y + j] = in[(y + j) * width + x];
}

__global__ void transposeTiled(float *out, const float *in, int width, int height) {
    __shared__ float tile[TILE_DIM][TILE_DIM + 1];
    int x = blockIdx.x * TILE_DIM + threadIdx.x;
    int y = blockIdx.y * TILE_DIM + threadIdx.y;
#pragma unroll
    for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS)
        if (x < width && y + j < height)
            tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    __syncthreads();

    x = blockIdx.y * TILE_DIM + threadIdx.x;
    y = blockIdx.x * TILE_DIM + threadIdx.y;
#pragma unroll
    for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS)
        if (x < height && y + j < width)
            out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

const int W = 100, H = 70;
float matrix[H][W], result[W][H];

int verify(const char *name, const float *d_out) {
    cudaMemcpy(result, d_out, sizeof(result), cudaMemcpyDeviceToHost);
    int wrong = 0;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            wrong += result[x][y] != matrix[y][x];
    printf("%-6s result[99][1] = %.0f, %d wrong\n", name, result[99][1], wrong);
    return wrong;
}

int main(int argc, char **argv) {
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            matrix[y][x] = 1000 * y + x;
    float *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(matrix));
    cudaMalloc(&d_out, sizeof(result));
    cudaMemcpy(d_in, matrix, sizeof(matrix), cudaMemcpyHostToDevice);

    dim3 dimGrid((W + TILE_DIM - 1) / TILE_DIM, (H + TILE_DIM - 1) / TILE_DIM, 1);
    dim3 dimBlock(TILE_DIM, BLOCK_ROWS, 1);
    transposeNaive<<<dimGrid, dimBlock>>>(d_out, d_in, W, H);
    int wrong = verify("naive", d_out);

    cudaMemset(d_out, 0, sizeof(result));
    transposeTiled<<<dimGrid, dimBlock>>>(d_out, d_in, W, H);
    wrong += verify("tiled", d_out);

    cudaFree(d_in);
    cudaFree(d_out);
    return wrong != 0;
}
