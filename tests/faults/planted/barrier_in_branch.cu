// The barrier is inside the branch, so half of the threads skip it in each round.

__global__ void sum(const float *in, float *out) {
    __shared__ float sums[128];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int s = 64; s > 0; s /= 2) {
        if (t < s) {
            sums[t] += sums[t + s];
            __syncthreads(); // error: divergent barrier
        }
    }
    if (t == 0)
        *out = sums[0];
}
// says: block 0, thread 64 skips it and goes on

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 128 * sizeof(float));
    cudaMalloc(&out, 128 * sizeof(float));
    for (int i = 0; i < 128; i++)
        in[i] = i;
    sum<<<1, 128>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
