// A helper clears the table that it is given, which is constant.

__constant__ int table[4] = {1, 2, 3, 4};

__device__ int take(int *from, int i) {
    int value = from[i];
    from[i] = 0; // error: write to constant memory
    return value;
}

__global__ void lookUp(int *out) {
    out[threadIdx.x] = take(table, threadIdx.x);
}

int main() {
    int *out;
    cudaMalloc(&out, 4 * sizeof(int));
    lookUp<<<1, 4>>>(out);
    cudaDeviceSynchronize();
    return 0;
}
