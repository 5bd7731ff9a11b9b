// The launch gives the size of shared memory in elements, not bytes.

__global__ void reverse(int *data, int n) {
    extern __shared__ int copy[];
    int t = threadIdx.x;
    copy[t] = data[t]; // error: out-of-bounds write of shared memory
    __syncthreads();
    data[t] = copy[n - 1 - t];
}
// says: block 0, thread 16
// says: (64 bytes, as the launch asked)

int main() {
    int *in;
    cudaMallocManaged(&in, 64 * sizeof(int));
    for (int i = 0; i < 64; i++)
        in[i] = i;
    reverse<<<1, 64, 64>>>(in, 64);
    cudaDeviceSynchronize();
    return 0;
}
