// Each block adds to the total without an atomic function, launch after launch.

__global__ void count(int *total) {
    if (threadIdx.x == 0)
        *total += blockDim.x; // error: write-read race in global memory
}
// says: in kernel 'count', block 1, thread 0
// says: note: block 0, thread 0 writes it here

int main() {
    int *total;
    cudaMalloc(&total, 1 * sizeof(int));
    cudaMemset(total, 0, 1 * sizeof(int));
    for (int round = 0; round < 3; round++)
        count<<<4 + round, 64>>>(total);
    cudaDeviceSynchronize();
    return 0;
}
