// No barrier stands between filling the tile and reading it.

__global__ void transpose(const float *in, float *out) {
    __shared__ float tile[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[y * 16 + x];  // note: block 0, thread (0,1) writes it here
    out[y * 16 + x] = tile[x][y]; // error: write-read race in shared memory
}
// says: in kernel 'transpose', block 0, thread (1,0)

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 256 * sizeof(float));
    cudaMalloc(&out, 256 * sizeof(float));
    for (int i = 0; i < 256; i++)
        in[i] = i;
    transpose<<<1, dim3(16, 16)>>>(in, out);
    cudaDeviceSynchronize();
    return 0;
}
