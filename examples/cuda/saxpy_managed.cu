// saxpy_managed.cu: a grid-stride loop over memory that the host and the device share.
#include <math.h>
#include <stdio.h>

__global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        y[i] = a * x[i] + y[i];
}

// Four elements at a time, through a cast.
__global__ void halve(size_t n, float *y) {
    float4 *quads = (float4 *)y;
    size_t stride = (size_t)blockDim.x * gridDim.x;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += stride) {
        float4 q = quads[i];
        quads[i] = make_float4(q.x / 2, q.y / 2, q.z / 2, q.w / 2);
    }
}

int main(void) {
    int N = 10000;
    float *x, *y;
    cudaMallocManaged(&x, N * sizeof(float));
    cudaMallocManaged(&y, N * sizeof(float));
    for (int i = 0; i < N; i++) {
        x[i] = i;
        y[i] = 2.0f;
    }

    saxpy<<<6, 128>>>(N, 3.0f, x, y);
    halve<<<3, 100>>>(N, y);
    cudaDeviceSynchronize();

    float maxError = 0.0f;
    for (int i = 0; i < N; i++)
        maxError = fmax(maxError, fabs(y[i] - (1.5f * i + 1)));
    printf("y[%d] = %.1f\nMax error: %f\n", N - 1, y[N - 1], maxError);

    cudaFree(x);
    cudaFree(y);
    return maxError != 0;
}
