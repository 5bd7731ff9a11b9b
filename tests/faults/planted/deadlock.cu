// The flag is raised after a barrier that the waiting thread never reaches.

__global__ void handOver(volatile int *flag) {
    if (threadIdx.x == 0)
        while (*flag == 0) // error: deadlock
            ;
    __syncthreads(); // note: block 0, thread 1 waits here
    if (threadIdx.x == 32)
        *flag = 1;
}

int main() {
    int *flag;
    cudaMalloc(&flag, 1 * sizeof(int));
    cudaMemset(flag, 0, 1 * sizeof(int));
    handOver<<<1, 64>>>(flag);
    cudaDeviceSynchronize();
    return 0;
}
