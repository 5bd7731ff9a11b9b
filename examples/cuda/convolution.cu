// convolution.cu: filters in constant memory, one copied there and one initialised in place.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>

#define RADIUS 3
#define BLOCK 64
#define N 1000
#define SIDE 30

__constant__ float c_taps[2 * RADIUS + 1];
__constant__ int c_blur[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

__global__ void convolve(const float *in, float *out, int n) {
    __shared__ float window[BLOCK + 2 * RADIUS];
    float *centre = window + RADIUS + threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    centre[0] = i < n ? in[i] : 0.0f;
    if (threadIdx.x < RADIUS) {
        centre[-RADIUS] = i >= RADIUS ? in[i - RADIUS] : 0.0f;
        centre[BLOCK] = i + BLOCK < n ? in[i + BLOCK] : 0.0f;
    }
    __syncthreads();

    float sum = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; k++)
        sum = fmaf(c_taps[k + RADIUS], centre[k], sum);
    if (i < n)
        out[i] = sum;
}

__global__ void blur(const uchar4 *in, unsigned char *grey, int2 size) {
    int2 p =
        make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
    if (p.x >= size.x || p.y >= size.y)
        return;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int x = min(max(p.x + dx, 0), size.x - 1), y = min(max(p.y + dy, 0), size.y - 1);
            uchar4 pixel = in[y * size.x + x];
            sum += c_blur[dy + 1][dx + 1] * (pixel.x + 2 * pixel.y + pixel.z);
        }
    grey[p.y * size.x + p.x] = (unsigned char)(sum / 64);
}

int testSignal() {
    float taps[] = {0.05f, 0.1f, 0.15f, 0.4f, 0.2f, 0.07f, 0.03f}, in[N], out[N], *d_in, *d_out;
    for (int i = 0; i < N; i++)
        in[i] = sinf(0.1f * i);
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(c_taps, taps, sizeof taps);
    convolve<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_out, N);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(d_in);
    cudaFree(d_out);

    int wrong = 0;
    for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int k = -RADIUS; k <= RADIUS; k++)
            sum += i + k >= 0 && i + k < N ? taps[k + RADIUS] * in[i + k] : 0;
        wrong += !(fabs(sum - out[i]) < 1e-5);
    }
    printf("signal: %.5f %.5f %.5f, %d wrong\n", out[0], out[BLOCK], out[N - 1], wrong);
    return wrong;
}

// Away from the border, a blur leaves a ramp as it is.
int testImage() {
    uchar4 *image;
    unsigned char *grey;
    cudaMallocManaged(&image, SIDE * SIDE * sizeof(uchar4));
    cudaMallocManaged(&grey, SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        image[i] = make_uchar4(8 * (i % SIDE), 4 * (i / SIDE), 200, 255);
    dim3 threads(8, 8), blocks(4, 4);
    blur<<<blocks, threads>>>(image, grey, make_int2(SIDE, SIDE));
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            wrong += grey[y * SIDE + x] != 2 * x + 2 * y + 50;
    printf("image: corners %d and %d, %d wrong\n", grey[0], grey[SIDE * SIDE - 1], wrong);
    cudaFree(image);
    cudaFree(grey);
    return wrong;
}

int main() {
    int wrong = testSignal();
    wrong += testImage();
    return wrong != 0;
}
