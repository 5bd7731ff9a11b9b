// scan.cu: an exclusive prefix sum in three launches: scan each block up and down a tree, scan the
// blocks' totals in one warp, and add those back.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>

#define THREADS 128
#define SECTION (2 * THREADS)
#define PADDED(i) ((i) + ((i) >> 5)) // keeps the tree's strides out of one bank

__global__ void scanSections(uint32_t *out, const uint32_t *in, uint32_t *totals, int n) {
    __shared__ uint32_t tree[PADDED(SECTION)];
    const int t = threadIdx.x, base = blockIdx.x * SECTION;
    for (int i = t; i < SECTION; i += THREADS)
        tree[PADDED(i)] = base + i < n ? in[base + i] : 0;

    int stride = 1;
    for (int active = THREADS; active > 0; active >>= 1, stride <<= 1) {
        __syncthreads();
        if (t < active) {
            int right = stride * (2 * t + 2) - 1;
            tree[PADDED(right)] += tree[PADDED(right - stride)];
        }
    }
    if (t == 0) {
        totals[blockIdx.x] = tree[PADDED(SECTION - 1)];
        tree[PADDED(SECTION - 1)] = 0;
    }
    for (int active = 1; active <= THREADS; active *= 2) {
        stride >>= 1;
        __syncthreads();
        if (t < active) {
            int right = stride * (2 * t + 2) - 1;
            uint32_t left = tree[PADDED(right - stride)];
            tree[PADDED(right - stride)] = tree[PADDED(right)];
            tree[PADDED(right)] += left;
        }
    }
    __syncthreads();
    for (int i = t; i < SECTION && base + i < n; i += THREADS)
        out[base + i] = tree[PADDED(i)];
}

__global__ void scanTotals(uint32_t *totals, int count) {
    int lane = threadIdx.x;
    uint32_t own = lane < count ? totals[lane] : 0, sum = own;
    for (int delta = 1; delta < 32; delta *= 2) {
        uint32_t below = __shfl_up_sync(~0u, sum, delta);
        if (lane >= delta)
            sum += below;
    }
    if (lane < count)
        totals[lane] = sum - own;
}

__global__ void addTotals(uint32_t *out, const uint32_t *totals, int n) {
    int i = blockIdx.x * SECTION + threadIdx.x;
    if (i < n)
        out[i] += totals[blockIdx.x];
}

int main() {
    enum { N = 3000, SECTIONS = (N + SECTION - 1) / SECTION };
    assert(SECTIONS <= 32);
    uint32_t in[N], out[N], *d_all;
    for (int i = 0; i < N; i++)
        in[i] = 2 * i + 1;

    // One allocation holds all three arrays.
    cudaMalloc(&d_all, (2 * N + SECTIONS) * sizeof(uint32_t));
    uint32_t *d_in = d_all, *d_out = d_all + N, *d_totals = &d_all[2 * N];
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyDefault);
    scanSections<<<SECTIONS, THREADS>>>(d_out, d_in, d_totals, N);
    scanTotals<<<1, 32>>>(d_totals, SECTIONS);
    addTotals<<<SECTIONS, SECTION>>>(d_out, d_totals, N);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDefault);
    cudaFree(d_all);

    int wrong = 0;
    for (uint32_t i = 0; i < N; i++)
        wrong += out[i] != i * i;
    printf("%u %u %u %u ... %u, %d wrong\n", out[0], out[1], out[2], out[3], out[N - 1], wrong);
    return wrong != 0;
}
