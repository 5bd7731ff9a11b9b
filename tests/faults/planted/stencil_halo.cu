// The tile has room for the halo on one side only.

#define RADIUS 2

__global__ void stencil(const int *in, int *out) {
    __shared__ int tile[64 + RADIUS];
    int t = threadIdx.x;
    tile[t] = in[t];
    if (t < 2 * RADIUS)
        tile[64 + t] = in[64 + t]; // error: out-of-bounds write of shared memory
    __syncthreads();
    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += tile[t + k];
    out[t] = sum;
}
// says: index 66 (byte 264) of 'tile' (264 bytes

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 68 * sizeof(int));
    cudaMalloc(&out, 68 * sizeof(int));
    for (int i = 0; i < 68; i++)
        in[i] = i;
    stencil<<<1, 64>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
