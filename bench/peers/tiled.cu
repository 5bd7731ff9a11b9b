// tiled.cu: heat, n-body and the transpose in CUDA, tiled by hand.
#include "../gathers.h"
#include "device.cuh"

#include <utility>

constexpr int DEPTH = 8;               // steps in one pass
constexpr int STRIP = 128 - 2 * DEPTH; // columns that a warp finishes
constexpr int BAND = 296; // rows that it finishes: the fastest of four heights on an H100
constexpr int BATCH = 6;  // rows that are loaded together

// For this stencil, a mirror image beyond the edge acts as clamping does, at every step.
static __device__ int mirrored(int i, int extent) {
    return max(i < 0 ? -1 - i : i >= extent ? 2 * extent - 1 - i : i, 0);
}

static __device__ float heat(float u, float up, float down, float left, float right) {
    return u + 0.2f * (up + down + left + right - 4 * u);
}

static __device__ float4 heat(float4 up, float4 u, float4 down) {
    float left = __shfl_up_sync(~0U, u.w, 1), right = __shfl_down_sync(~0U, u.x, 1);
    return make_float4(heat(u.x, up.x, down.x, left, u.y), heat(u.y, up.y, down.y, u.x, u.z),
                       heat(u.z, up.z, down.z, u.y, u.w), heat(u.w, up.w, down.w, u.z, right));
}

// A warp walks down BAND rows of a strip, and keeps the last two rows of each step in registers.
__global__ void __launch_bounds__(32, 16)
    heat_steps(int height, int quads, const float4 *__restrict__ u, float4 *__restrict__ next) {
    int lane = threadIdx.x, x = blockIdx.x * (STRIP / 4) - DEPTH / 4 + lane;
    int top = blockIdx.y * BAND, bottom = min(top + BAND, height), column = mirrored(x, quads);
    bool stores = lane >= DEPTH / 4 && lane < 32 - DEPTH / 4 && x < quads;
    float4 above[DEPTH] = {}, middle[DEPTH] = {};
    for (int y = top - DEPTH; y < bottom + DEPTH; y += BATCH) {
        float4 rows[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            rows[i] = u[mirrored(y + i, height) * quads + column];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            float4 row = rows[i];
            if (column != x)
                row = make_float4(row.w, row.z, row.y, row.x);
#pragma unroll
            for (int step = 0; step < DEPTH; step++) {
                float4 later = heat(above[step], middle[step], row);
                above[step] = middle[step];
                middle[step] = row;
                row = later;
            }
            int done = y + i - DEPTH;
            if (stores && done >= top && done < bottom)
                next[done * quads + x] = row;
        }
    }
}

void run_heat(const job *work) {
    if (work->width % 4 || work->steps % DEPTH)
        return decline("it needs whole quads of columns, and whole passes of steps");
    Array start(work->count, work->x), u(work->count), next(work->count);
    while (repeat()) {
        CHECK(cudaMemcpy(u.data, start.data, u.bytes(), cudaMemcpyDeviceToDevice));
        wait_for_device();
        restart_clock();
        dim3 grid((work->width + STRIP - 1) / STRIP, (work->height + BAND - 1) / BAND);
        for (int i = 0; i < work->steps; i += DEPTH) {
            heat_steps<<<grid, 32>>>(work->height, work->width / 4, u.quads(), next.quads());
            std::swap(u.data, next.data);
        }
        wait_for_device();
    }
    u.report();
}

// The count is a multiple of THREADS.
__global__ void attract(int count, const float4 *__restrict__ bodies, float3 *pull) {
    __shared__ float4 tile[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    float4 body = bodies[i];
    float3 total = {};
    for (int first = 0; first < count; first += THREADS) {
        __syncthreads();
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 16
        for (float4 other : tile) {
            float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
            float inverse = rsqrtf(0.01f + dx * dx + dy * dy + dz * dz);
            float strength = other.w * inverse * inverse * inverse;
            total = {total.x + dx * strength, total.y + dy * strength, total.z + dz * strength};
        }
    }
    pull[i] = total;
}

void run_n_body_rsqrt(const job *work) {
    int n = (int)work->count;
    Array bodies(4L * n, work->x), pull(3L * n);
    while (repeat()) {
        attract<<<blocks_for(n), THREADS>>>(n, bodies.quads(), pull.as<float3>());
        wait_for_device();
    }
    pull.report();
}

constexpr int TILE = 64, TILE_ROWS = THREADS / TILE;

__global__ void transpose(int height, int width, const float *__restrict__ a,
                          float *__restrict__ r) {
    __shared__ float tile[TILE][TILE + 1];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
#pragma unroll
    for (int i = 0; i < TILE; i += TILE_ROWS)
        if (int y = i + threadIdx.y; left + x < width && top + y < height)
            tile[y][x] = a[(top + y) * width + left + x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE; i += TILE_ROWS)
        if (int y = i + threadIdx.y; top + x < height && left + y < width)
            r[(left + y) * height + top + x] = tile[x][y];
}

void run_transpose(const job *work) {
    Array a(work->count, work->x), r(work->count);
    dim3 grid((work->width + TILE - 1) / TILE, (work->height + TILE - 1) / TILE);
    while (repeat()) {
        transpose<<<grid, dim3(TILE, TILE_ROWS)>>>(work->height, work->width, a.data, r.data);
        wait_for_device();
    }
    r.report();
}

int main() {
    static const workload workloads[] = {
        {"heat", run_heat},
        {"n-body-rsqrt", run_n_body_rsqrt},
        {"transposition", run_transpose},
        {},
    };
    serve_on_device("tiled by hand", workloads);
    return 0;
}
