// histogram.cu: counts bytes with atomics, first in each block's shared memory.
#include <stdio.h>
#include <string.h>

#define SIZE 20000
#define BINS 256

static void HandleError(cudaError_t err, const char *file, int line) {
    if (err != cudaSuccess) {
        printf("%s in %s at line %d\n", cudaGetErrorString(err), file, line);
        exit(EXIT_FAILURE);
    }
}
#define HANDLE_ERROR(err) (HandleError(err, __FILE__, __LINE__))

__global__ void histogram(const unsigned char *buffer, long size, unsigned int *bins) {
    __shared__ unsigned int local[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        local[bin] = 0;
    __syncthreads();

    for (long i = threadIdx.x + blockIdx.x * blockDim.x; i < size; i += blockDim.x * gridDim.x)
        atomicAdd(&local[buffer[i]], 1);
    __syncthreads();

    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        if (local[bin] > 0)
            atomicAdd(bins + bin, local[bin]);
}

int main(void) {
    const char *text = "the quick brown fox jumps over the lazy dog \xff";
    unsigned char buffer[SIZE], *dev_buffer;
    unsigned int bins[BINS], expected[BINS] = {0}, *dev_bins;
    for (int i = 0; i < SIZE; i++)
        expected[buffer[i] = text[i % strlen(text)]]++;

    HANDLE_ERROR(cudaMalloc((void **)&dev_buffer, SIZE));
    HANDLE_ERROR(cudaMemcpy(dev_buffer, buffer, SIZE, cudaMemcpyHostToDevice));
    HANDLE_ERROR(cudaMalloc((void **)&dev_bins, sizeof bins));
    HANDLE_ERROR(cudaMemset(dev_bins, 0, sizeof bins));
    histogram<<<10, 96>>>(dev_buffer, SIZE, dev_bins);
    HANDLE_ERROR(cudaGetLastError());
    HANDLE_ERROR(cudaMemcpy(bins, dev_bins, sizeof bins, cudaMemcpyDeviceToHost));

    for (const char *vowel = "aeiou"; *vowel; vowel++)
        printf("%c: %u\n", *vowel, bins[(int)*vowel]);
    bool same = memcmp(bins, expected, sizeof bins) == 0;
    puts(same ? "All bins match" : "The bins differ");
    cudaFree(dev_buffer);
    cudaFree(dev_bins);
    return !same;
}
