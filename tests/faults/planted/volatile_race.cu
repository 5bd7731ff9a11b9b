// `volatile` does not stand in for a barrier between warps.

__global__ void reverse(int *data) {
    __shared__ volatile int copy[64];
    int t = threadIdx.x;
    copy[t] = data[t];      // error: read-write race in shared memory
    data[t] = copy[63 - t]; // note: block 0, thread 31 reads it here
}

int main() {
    int *in;
    cudaMallocManaged(&in, 64 * sizeof(int));
    for (int i = 0; i < 64; i++)
        in[i] = i;
    reverse<<<1, 64>>>(in);
    cudaDeviceSynchronize();
    return 0;
}
