// kernels.cl: the kernels of kernels.cu in OpenCL C 1.2. It has no shuffles, so reduce_shuffle is
// missing.
#include "sizes.h"

#define INPUT global const float *

kernel void vector_add(INPUT x, INPUT y, global float *out, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = x[i] + y[i];
}

kernel void grid_stride(INPUT x, INPUT y, global float *out, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = 2.5f * x[i] + out[i];
}

kernel void transpose(INPUT x, INPUT y, global float *out, int n) {
    local float tile[WIDE_TILE][WIDE_TILE + 1];
    int tx = get_local_id(0), ty = get_local_id(1);
    int left = get_group_id(0) * WIDE_TILE, top = get_group_id(1) * WIDE_TILE;
    for (int j = 0; j < WIDE_TILE; j += WIDE_TILE_ROWS)
        tile[ty + j][tx] = x[(top + ty + j) * n + left + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < WIDE_TILE; j += WIDE_TILE_ROWS)
        out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

kernel void product_naive(INPUT x, INPUT y, global float *out, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < n && column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += x[row * n + k] * y[k * n + column];
        out[row * n + column] = sum;
    }
}

kernel void product_tiled(INPUT x, INPUT y, global float *out, int n) {
    local float a[TILE][TILE], b[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a[ty][tx] = x[row * n + first + tx];
        b[ty][tx] = y[(first + ty) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a[ty][k] * b[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void reduce_tree(INPUT x, INPUT y, global float *out, int n) {
    local float sums[THREADS];
    int t = get_local_id(0), i = get_global_id(0);
    sums[t] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            sums[t] += sums[t + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void block_scan(INPUT x, INPUT y, global float *out, int n) {
    local float sums[THREADS];
    int t = get_local_id(0), i = get_global_id(0);
    sums[t] = i < n ? x[i] : 0;
    for (int stride = 1; stride < THREADS; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float before = t >= stride ? sums[t - stride] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[t] += before;
    }
    if (i < n)
        out[i] = sums[t];
}

kernel void histogram(INPUT x, INPUT y, global uint *out, int n) {
    local uint bins[BINS];
    int t = get_local_id(0);
    bins[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&bins[(int)(x[i] * 25)], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[t], bins[t]);
}

kernel void convolution(INPUT x, constant float *taps, global float *out, int n) {
    local float window[THREADS + 2 * RADIUS];
    int t = get_local_id(0), i = get_global_id(0);
    window[t + RADIUS] = x[i];
    if (t < RADIUS) {
        window[t] = i >= RADIUS ? x[i - RADIUS] : 0;
        window[t + RADIUS + THREADS] = i + THREADS < n ? x[i + THREADS] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
        sum += taps[k] * window[t + k];
    out[i] = sum;
}

kernel void stencil(INPUT x, INPUT y, global float *out, int n) {
    int column = get_global_id(0), row = get_global_id(1), i = row * n + column;
    if (row > 0 && row < n - 1 && column > 0 && column < n - 1)
        out[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

kernel void n_body(global const float4 *bodies, INPUT y, global float4 *out, int n) {
    local float4 tile[THREADS];
    int t = get_local_id(0), i = get_global_id(0);
    float4 self = bodies[i], a = 0;
    for (int first = 0; first < n; first += THREADS) {
        tile[t] = bodies[first + t];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < THREADS; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            a.x += dx * pull;
            a.y += dy * pull;
            a.z += dz * pull;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = a;
}
