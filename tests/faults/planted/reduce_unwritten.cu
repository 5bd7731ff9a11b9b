// Threads past the end leave their element of shared memory without a value.

__global__ void sum(const float *in, float *out, int n) {
    __shared__ float sums[128];
    int t = threadIdx.x;
    if (t < n)
        sums[t] = in[t];
    __syncthreads();
    for (int s = 64; s > 0; s /= 2) {
        if (t < s)
            sums[t] += sums[t + s]; // error: read of unwritten shared memory
        __syncthreads();
    }
    if (t == 0)
        *out = sums[0];
}
// says: index 100 (byte 400) of 'sums'
// says: 28 times in the launch

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 100 * sizeof(float));
    cudaMalloc(&out, 100 * sizeof(float));
    for (int i = 0; i < 100; i++)
        in[i] = i;
    sum<<<1, 128>>>(in, out, 100);
    cudaDeviceSynchronize();
    return 0;
}
