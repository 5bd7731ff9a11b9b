// The last block has more threads than there are elements, and the test is off by one.
#include <stdio.h>

__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n)
        c[i] = a[i] + b[i]; // error: out-of-bounds read of global memory
}
// says: in kernel 'add', block 3, thread 232
// says: index 1000 (byte 4000) of 'a' (4000 bytes, allocated at vector_add.cu:15)

int main() {
    const int n = 1000;
    float *a, *b, *c;
    cudaMalloc(&a, n * sizeof(float));
    cudaMalloc(&b, n * sizeof(float));
    cudaMalloc(&c, n * sizeof(float));
    cudaMemset(a, 0, n * sizeof(float));
    cudaMemset(b, 0, n * sizeof(float));
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
    printf("%d\n", (int)cudaDeviceSynchronize()); // prints: 700
    return 0;
}
