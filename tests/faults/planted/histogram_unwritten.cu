// The bins are never cleared.

__global__ void histogram(const int *in, int *bins) {
    atomicAdd(&bins[in[threadIdx.x] % 16], 1); // error: read of unwritten global memory
}
// says: 16 times in the launch

int main() {
    int *in, *bins;
    cudaMallocManaged(&in, 64 * sizeof(int));
    cudaMalloc(&bins, 64 * sizeof(int));
    for (int i = 0; i < 64; i++)
        in[i] = i;
    histogram<<<1, 64>>>(in, bins);
    cudaDeviceSynchronize();
    return 0;
}
