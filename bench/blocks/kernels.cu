// kernels.cu: the block workloads, as a CUDA course would write them. Brook and nvcc both build
// this file, and kernels.cl has the same kernels for OpenCL.
#include "launch.h"

#include <cuda_runtime.h>
#include <stdio.h>
#include <string.h>

__global__ void vector_add(const float *x, const float *y, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = x[i] + y[i];
}

__global__ void grid_stride(const float *x, float *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = 2.5f * x[i] + out[i];
}

__global__ void transpose(const float *x, float *out, int n) {
    __shared__ float tile[WIDE_TILE][WIDE_TILE + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * WIDE_TILE, top = blockIdx.y * WIDE_TILE;
    for (int j = 0; j < WIDE_TILE; j += WIDE_TILE_ROWS)
        tile[ty + j][tx] = x[(top + ty + j) * n + left + tx];
    __syncthreads();
    for (int j = 0; j < WIDE_TILE; j += WIDE_TILE_ROWS)
        out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

__global__ void product_naive(const float *x, const float *y, float *out, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += x[row * n + k] * y[k * n + column];
        out[row * n + column] = sum;
    }
}

__global__ void product_tiled(const float *x, const float *y, float *out, int n) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a[ty][tx] = x[row * n + first + tx];
        b[ty][tx] = y[(first + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

__global__ void reduce_tree(const float *x, float *out, int n) {
    __shared__ float sums[THREADS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            sums[t] += sums[t + stride];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void reduce_shuffle(const float *x, float *out, int n) {
    __shared__ float sums[THREADS / 32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        sum += x[i];
    sum = warp_sum(sum);
    if (lane == 0)
        sums[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        sum = warp_sum(lane < THREADS / 32 ? sums[lane] : 0);
        if (lane == 0)
            out[blockIdx.x] = sum;
    }
}

__global__ void block_scan(const float *x, float *out, int n) {
    __shared__ float sums[THREADS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? x[i] : 0;
    for (int stride = 1; stride < THREADS; stride *= 2) {
        __syncthreads();
        float before = t >= stride ? sums[t - stride] : 0;
        __syncthreads();
        sums[t] += before;
    }
    if (i < n)
        out[i] = sums[t];
}

__global__ void histogram(const float *x, unsigned *out, int n) {
    __shared__ unsigned bins[BINS];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&bins[(int)(x[i] * 25)], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__constant__ float taps[TAPS];

__global__ void convolution(const float *x, float *out, int n) {
    __shared__ float window[THREADS + 2 * RADIUS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    window[t + RADIUS] = x[i];
    if (t < RADIUS) {
        window[t] = i >= RADIUS ? x[i - RADIUS] : 0;
        window[t + RADIUS + THREADS] = i + THREADS < n ? x[i + THREADS] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
        sum += taps[k] * window[t + k];
    out[i] = sum;
}

__global__ void stencil(const float *x, float *out, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    int i = row * n + column;
    if (row > 0 && row < n - 1 && column > 0 && column < n - 1)
        out[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

__global__ void n_body(const float4 *bodies, float4 *out, int n) {
    __shared__ float4 tile[THREADS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i], a = make_float4(0, 0, 0, 0);
    for (int first = 0; first < n; first += THREADS) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < THREADS; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            a.x += dx * pull;
            a.y += dy * pull;
            a.z += dz * pull;
        }
        __syncthreads();
    }
    out[i] = a;
}

static void check(const char *call, cudaError_t status) {
    if (status != cudaSuccess)
        give_up(call, cudaGetErrorString(status));
}

#define CHECK(call) check(#call, call)

static float *upload(const float *values, long count) {
    float *copy;
    CHECK(cudaMalloc(&copy, count * sizeof(float)));
    CHECK(cudaMemcpy(copy, values, count * sizeof(float), cudaMemcpyHostToDevice));
    return copy;
}

static void launch_and_wait(const launch *l, const float *x, const float *y, float *out) {
    dim3 blocks(l->blocks[0], l->blocks[1]), threads(l->threads[0], l->threads[1]);
#define LAUNCH(name, ...)                                                                          \
    if (strcmp(l->kernel, #name) == 0)                                                             \
    name<<<blocks, threads>>>(__VA_ARGS__, l->n)
    LAUNCH(vector_add, x, y, out);
    LAUNCH(grid_stride, x, out);
    LAUNCH(transpose, x, out);
    LAUNCH(product_naive, x, y, out);
    LAUNCH(product_tiled, x, y, out);
    LAUNCH(reduce_tree, x, out);
    LAUNCH(reduce_shuffle, x, out);
    LAUNCH(block_scan, x, out);
    LAUNCH(histogram, x, (unsigned *)out);
    LAUNCH(convolution, x, out);
    LAUNCH(stencil, x, out);
    LAUNCH(n_body, (const float4 *)x, (float4 *)out);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

static void run(const job *work, const launch *l) {
    size_t bytes = l->out_count * sizeof(float);
    float *x = upload(work->x, l->x_count), *y = upload(work->y, l->y_count), *out;
    CHECK(cudaMemcpyToSymbol(taps, work->y, TAPS * sizeof(float)));
    CHECK(cudaMalloc(&out, bytes));
    CHECK(cudaMemset(out, 0, bytes));
    while (repeat())
        launch_and_wait(l, x, y, out);

    // Some kernels add to their output, so the result comes from one launch on zeros.
    float *result = allocate(l->out_count);
    CHECK(cudaMemset(out, 0, bytes));
    launch_and_wait(l, x, y, out);
    CHECK(cudaMemcpy(result, out, bytes, cudaMemcpyDeviceToHost));
    report_output(l, result);
    CHECK(cudaFree(x));
    CHECK(cudaFree(y));
    CHECK(cudaFree(out));
}

int main() {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    CHECK(cudaFree(0)); // Starts the device.
    char about[512];
    snprintf(about, sizeof about, "kernels.cu on %s", device.name);
    serve_launches(about, run);
    return 0;
}
