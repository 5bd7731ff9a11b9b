// Even and odd threads each have a barrier of their own.

__global__ void swapPairs(int *data) {
    __shared__ int copy[64];
    int t = threadIdx.x;
    copy[t] = data[t];
    if (t % 2 == 0) {
        __syncthreads(); // error: divergent barrier
        data[t] = copy[t + 1];
    } else {
        __syncthreads(); // note: block 0, thread 1 waits at this other barrier
        data[t] = copy[t - 1];
    }
}

int main() {
    int *in;
    cudaMallocManaged(&in, 64 * sizeof(int));
    for (int i = 0; i < 64; i++)
        in[i] = i;
    swapPairs<<<1, 64>>>(in);
    cudaDeviceSynchronize();
    return 0;
}
