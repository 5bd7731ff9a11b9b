// One thread clears the counter while other blocks may already be adding to it.

__global__ void countEven(const int *in, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        *count = 0; // note: block 0, thread 0 writes it here
    __syncthreads();
    if (i >= blockDim.x && in[i] % 2 == 0)
        atomicAdd(count, 1); // error: write-atomic race in global memory
}

int main() {
    int *in, *count;
    cudaMallocManaged(&in, 128 * sizeof(int));
    cudaMalloc(&count, 128 * sizeof(int));
    for (int i = 0; i < 128; i++)
        in[i] = i;
    countEven<<<2, 64>>>(in, count);
    cudaDeviceSynchronize();
    return 0;
}
