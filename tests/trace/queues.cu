/* Copies in each direction, and kernels on two streams. */
enum { N = 1024 };

__global__ void twice(float *v) {
    v[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

int main(void) {
    static float data[N], same[N];
    float *a, *b;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&a, sizeof data);
    cudaMalloc(&b, sizeof data);
    cudaMemcpy(same, data, sizeof data, cudaMemcpyHostToHost);
    cudaMemcpy(a, data, sizeof data, cudaMemcpyHostToDevice);
    cudaMemcpy(b, a, sizeof data, cudaMemcpyDefault);
    twice<<<4, 256>>>(a);
    cudaMemcpy2D(data, 64, a, 128, 40, 10, cudaMemcpyDeviceToHost);
    twice<<<2, 256, 0, stream>>>(b);
    return 0;
}
