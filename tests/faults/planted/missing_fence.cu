// The last block sums the parts, but no fence makes them visible before the ticket.

__device__ unsigned tickets;

__global__ void sum(const int *in, int *parts) {
    parts[blockIdx.x] = in[blockIdx.x]; // note: block 0, thread 0 writes it here
    if (atomicInc(&tickets, gridDim.x) == gridDim.x - 1) {
        int total = 0;
        for (int b = 0; b < gridDim.x; b++)
            total += parts[b]; // error: write-read race in global memory
        parts[gridDim.x] = total;
    }
}

int main() {
    int *in, *parts;
    cudaMallocManaged(&in, 8 * sizeof(int));
    cudaMalloc(&parts, 8 * sizeof(int));
    for (int i = 0; i < 8; i++)
        in[i] = i;
    sum<<<4, 1>>>(in, parts);
    cudaDeviceSynchronize();
    return 0;
}
