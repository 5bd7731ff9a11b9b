// The mask names the whole warp, but only the lanes with data take part.

__global__ void broadcast(const int *in, int *out, int n) {
    int value = 0;
    if (threadIdx.x < n)
        value = __shfl_sync(~0u, in[threadIdx.x], 0); // error: shuffle names lanes that never
    out[threadIdx.x] = value;
}
// says: the lanes 0xfff00000 do not come

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 32 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    for (int i = 0; i < 32; i++)
        in[i] = i;
    broadcast<<<1, 32>>>(in, out, 20);
    cudaDeviceSynchronize();
    return 0;
}
