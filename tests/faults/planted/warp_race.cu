// The last steps of the reduction lean on the warp keeping in step, and do not say so.

__global__ void sum(const int *in, int *out) {
    __shared__ int sums[32];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncwarp();
    for (int s = 16; s > 0; s /= 2)
        if (t < s)
            sums[t] += sums[t + s]; // error: write-read race in shared memory
    if (t == 0)
        *out = sums[0];
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 32 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    for (int i = 0; i < 32; i++)
        in[i] = i;
    sum<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
