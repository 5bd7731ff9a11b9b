// Half a warp sums with the distances of a whole one.

__global__ void sum(const int *in, int *out) {
    if (threadIdx.x >= 16)
        return;
    int value = in[threadIdx.x];
    for (int d = 16; d > 0; d /= 2)
        value += __shfl_down_sync(0xffff, value, d); // error: shuffle reads a lane outside its mask
    if (threadIdx.x == 0)
        *out = value; // note: block 0, thread 0 uses it here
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
