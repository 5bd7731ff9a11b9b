// The loop takes one weight more than the filter has.

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};
__constant__ float gains[3] = {1, 2, 3};

__global__ void convolve(const float *in, float *out) {
    float sum = 0;
    for (int k = 0; k <= 3; k++)
        sum += weights[k] * in[threadIdx.x + k]; // error: out-of-bounds read of constant memory
    out[threadIdx.x] = sum * gains[0];
}
// says: index 3 (byte 12) of 'weights'

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 40 * sizeof(float));
    cudaMalloc(&out, 40 * sizeof(float));
    for (int i = 0; i < 40; i++)
        in[i] = i;
    convolve<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
