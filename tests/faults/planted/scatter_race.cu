// The index leaves out the block, so the blocks write different values to the same places.

__global__ void square(const int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[threadIdx.x] = in[i] * in[i]; // error: write-write race in global memory
}
// says: 64 times in the launch

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 128 * sizeof(int));
    cudaMalloc(&out, 128 * sizeof(int));
    for (int i = 0; i < 128; i++)
        in[i] = i;
    square<<<2, 64>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
