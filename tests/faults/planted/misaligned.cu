// A row that starts at an odd element is read as float4.
#include <stdio.h>

__global__ void sumFours(const float *in, float *out) {
    float4 v = ((const float4 *)(in + 1))[threadIdx.x]; // error: misaligned read of global memory
    out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 132 * sizeof(float));
    cudaMalloc(&out, 132 * sizeof(float));
    for (int i = 0; i < 132; i++)
        in[i] = i;
    sumFours<<<1, 32>>>(in, out);
    printf("%d\n", (int)cudaDeviceSynchronize()); // prints: 716
    return 0;
}
