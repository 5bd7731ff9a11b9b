// The second barrier is missing. All inputs are equal, so the result is right all the same.

#define N 32
#define TILE 16

__global__ void multiply(const float *a, const float *b, float *c) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int m = 0; m < N; m += TILE) {
        float fromA = a[row * N + m + x], fromB = b[(m + y) * N + column];
        left[y][x] = fromA, right[y][x] = fromB; // error: read-write race in shared memory
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x]; // note: block (0,0), thread
    }
    c[row * N + column] = sum;
}

int main() {
    float *a, *b, *c;
    cudaMalloc(&a, N * N * sizeof(float));
    cudaMalloc(&b, N * N * sizeof(float));
    cudaMalloc(&c, N * N * sizeof(float));
    cudaMemset(a, 0, N * N * sizeof(float));
    cudaMemset(b, 0, N * N * sizeof(float));
    multiply<<<dim3(2, 2), dim3(TILE, TILE)>>>(a, b, c);
    cudaDeviceSynchronize();
    return 0;
}
