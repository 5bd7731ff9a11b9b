// The counts of a thread do not start at zero.

__global__ void countDigits(const int *in, int *out) {
    int counts[10];
    for (int rest = in [threadIdx.x]; rest > 0; rest /= 10)
        counts[rest % 10]++; // error: read of unwritten local memory
    out[threadIdx.x] = threadIdx.x == 7 ? counts[7] : 0;
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 32 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    for (int i = 0; i < 32; i++)
        in[i] = i;
    countDigits<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
