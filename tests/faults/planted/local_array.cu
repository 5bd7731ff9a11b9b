// A helper fills one element more than the array of its caller has.

__device__ void powers(float x, float *into, int highest) {
    into[0] = 1;
    for (int k = 1; k <= highest; k++)
        into[k] = into[k - 1] * x; // error: out-of-bounds write of local memory
}

__global__ void polynomial(const float *in, float *out) {
    float terms[4];
    powers(in[threadIdx.x], terms, 4);
    out[threadIdx.x] = terms[0] + terms[1] + terms[2] + terms[3];
}
// says: index 4 (byte 16) of 'terms' (16 bytes

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 32 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    for (int i = 0; i < 32; i++)
        in[i] = i;
    polynomial<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
