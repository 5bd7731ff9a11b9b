// The guard against the array's end holds the barrier too, so the last threads never reach it.

__global__ void reverse(int *values, int n) {
    __shared__ int copy[64];
    int t = threadIdx.x;
    if (t < n) {
        copy[t] = values[t];
        __syncthreads(); // error: divergent barrier
        values[t] = copy[n - 1 - t];
    }
}
// says: block 0, thread 50 skips it and goes on

int main() {
    int *values;
    cudaMallocManaged(&values, 50 * sizeof(int));
    for (int i = 0; i < 50; i++)
        values[i] = i;
    reverse<<<1, 64>>>(values, 50);
    cudaDeviceSynchronize();
    return 0;
}
