// Kernels whose costs have closed forms. A row is: requests, requests per warp, active lanes, cost.
#define N 64

// 64 * 64 threads are 128 warps. A row of 32 floats is 4 sectors, and a column is 32.
__global__ void transposeNaive(float *out, const float *in) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    // profile: global load 128 1.0 100% 4.0 transactions per request, ideal 4.0
    // profile: global store 128 1.0 100% 32.0 transactions per request, ideal 4.0
    out[x * N + y] = in[y * N + x];
}

// A column of the tile lies in one bank: 31 extra passes for each of the 128 requests.
__global__ void transposeTiled(float *out, const float *in) {
    __shared__ float tile[32][32];
    int tx = threadIdx.x, ty = threadIdx.y, bx = blockIdx.x * 32, by = blockIdx.y * 32;
    // profile: shared store 128 1.0 100% no bank conflicts
    tile[ty][tx] = in[(by + ty) * N + bx + tx];
    __syncthreads();
    // profile: global store 128 1.0 100% 4.0 transactions per request, ideal 4.0
    // profile: shared load 128 1.0 100% 3968 bank conflicts, 32.0-way
    out[(bx + ty) * N + by + tx] = tile[tx][ty];
}

__global__ void transposePadded(float *out, const float *in) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y, bx = blockIdx.x * 32, by = blockIdx.y * 32;
    tile[ty][tx] = in[(by + ty) * N + bx + tx];
    __syncthreads();
    // profile: shared load 128 1.0 100% no bank conflicts
    out[(bx + ty) * N + by + tx] = tile[tx][ty];
}

// Launched twice with 4 warps, so the rows are sums over launches.
__global__ void copies(float *out, const float *in) {
    int i = threadIdx.x;
    // profile: global load 8 1.0 100% 8.0 transactions per request, ideal 4.0
    out[i] = in[2 * i];
    // profile: global load 8 1.0 100% 5.0 transactions per request, ideal 4.0
    out[i] = in[i + 1];
    // profile: global load 8 1.0 100% 1.0 transactions per request, ideal 1.0
    out[i] = in[7];
    // profile: global load 8 1.0 100% 16.0 transactions per request, ideal 16.0
    float4 whole = ((const float4 *)in)[i];
    const float4 *own = (const float4 *)in + i;
    // profile: global load 8 1.0 100% 16.0 transactions per request, ideal 16.0
    whole = *own;
    // profile: global load 24 3.0 100% 12.0 transactions per request, ideal 4.0
    float3 parts = ((const float3 *)in)[i];
    out[i] = whole.x + whole.y + whole.z + whole.w + parts.x + parts.y + parts.z;
}

// 8 warps and 8 rounds. Every warp splits while s < 32, and after that 4, 2 and 1 of them do: 47
// requests, which make 255 additions in all.
__global__ void reduceInterleaved(float *out, const float *in) {
    __shared__ float sums[256];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int s = 1; s < 256; s *= 2) {
        // profile: branch 64 8.0 100% 47 divergent (73%)
        if (t % (2 * s) == 0)
            // profile: shared store 47 5.9 17% no bank conflicts
            sums[t] += sums[t + s];
        __syncthreads();
    }
    if (t == 0)
        *out = sums[0];
}

// The rounds have 4, 2, 1, 1, 1, 1, 1 and 1 requests, of 2, 4, 8, 8, 8, 4, 2 and 1 passes.
__global__ void reduceStrided(float *out, const float *in) {
    __shared__ float sums[256];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int s = 1; s < 256; s *= 2) {
        if (2 * s * t < 256)
            // profile: shared store 12 1.5 66% 35 bank conflicts, 3.9-way
            sums[2 * s * t] += sums[2 * s * t + s];
        __syncthreads();
    }
    if (t == 0)
        *out = sums[0];
}

// Only the first warp splits, in the last 5 rounds.
__global__ void reduceSequential(float *out, const float *in) {
    __shared__ float sums[256];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int s = 128; s > 0; s /= 2) {
        // profile: branch 64 8.0 100% 5 divergent (8%)
        if (t < s)
            // profile: shared load 24 3.0 66% no bank conflicts
            sums[t] += sums[t + s];
        __syncthreads();
    }
    if (t == 0)
        *out = sums[0];
}

// Lane t goes round t times, and all have joined again after the loop.
__global__ void triangle(float *out, const float *in) {
    float sum = 0;
    // profile: branch 32 32.0 52% 31 divergent (97%)
    for (int k = 0; k < threadIdx.x; k++)
        // profile: global load 31 31.0 50% 1.0 transactions per request, ideal 1.0
        sum += in[k];
    // profile: global store 1 1.0 100% 4.0 transactions per request, ideal 4.0
    out[threadIdx.x] = sum;
}

int main() {
    float *in, *out;
    cudaMalloc(&in, N * N * sizeof(float));
    cudaMalloc(&out, N * N * sizeof(float));
    cudaMemset(in, 0, N * N * sizeof(float));
    dim3 tiles(N / 32, N / 32), tile(32, 32);
    transposeNaive<<<tiles, tile>>>(out, in);
    transposeTiled<<<tiles, tile>>>(out, in);
    transposePadded<<<tiles, tile>>>(out, in);
    copies<<<1, 128>>>(out, in);
    copies<<<1, 128>>>(out, in);
    reduceInterleaved<<<1, 256>>>(out, in);
    reduceStrided<<<1, 256>>>(out, in);
    reduceSequential<<<1, 256>>>(out, in);
    triangle<<<1, 32>>>(out, in);
    return cudaDeviceSynchronize() != cudaSuccess;
}
