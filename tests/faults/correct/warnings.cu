// Warnings come once for each line, and leave the exit status alone.

__global__ void divide(int *out) {
    out[threadIdx.x] = 12 / (threadIdx.x % 4); // warning: integer division by zero gives 0
}

__global__ void sum(int *out, int n) {
    if (threadIdx.x >= n)
        return;
    int value = 1;
    for (int d = 16; d > 0; d /= 2)
        value += __shfl_down_sync(~0u, value, d); // warning: shuffle reads a lane that has exited
    if (threadIdx.x == 0)
        *out = value;
}

int main() {
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    divide<<<1, 64>>>(out);
    divide<<<1, 64>>>(out);
    sum<<<1, 32>>>(out, 20);
    return cudaDeviceSynchronize() != cudaSuccess;
}
