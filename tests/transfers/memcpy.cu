/* memcpy.cu: large cudaMemcpy calls on ordinary memory keep CUDA's order. */
#include "expect.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = (200 << 20) + 13, PART = (9 << 20) + 1, ROUNDS = 2048 };

static unsigned char *source;

/* `x` comes back to its start every 256 rounds. */
__global__ void add_slowly(unsigned char *total, const unsigned char *v, int n, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned char x = threadIdx.x;
    for (int round = 0; round < rounds; round++)
        x = x * 5 + 1;
    if (i < n)
        total[i] += v[i] + (unsigned char)(x - threadIdx.x);
}

static bool holds_sums(const unsigned char *total, int size, int uploads) {
    unsigned char *got = (unsigned char *)calloc(1, size + 2);
    OK(cudaMemcpy(got + 1, total, size, cudaMemcpyDefault));
    bool is_right = !got[0] && !got[size + 1];
    for (int i = 0; i < size; i++) {
        unsigned char expected = 0;
        for (int part = 0; part < uploads; part++)
            expected += source[i + part];
        is_right &= got[1 + i] == expected;
    }
    free(got);
    return is_right;
}

/* Copies wait for the kernels of a blocking stream. Those of any stream see a finished copy. */
static void add_up(int size, int uploads, unsigned flags) {
    unsigned char *total, *part;
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    OK(cudaMalloc(&total, size));
    OK(cudaMalloc(&part, size + 3));
    OK(cudaMemset(total, 0, size));
    for (int i = 0; i < uploads; i++) {
        OK(cudaMemcpy(part + 3, source + i, size, cudaMemcpyHostToDevice));
        add_slowly<<<size / 256 + 1, 256, 0, stream>>>(total, part + 3, size, ROUNDS);
        if (flags == cudaStreamNonBlocking)
            OK(cudaStreamSynchronize(stream));
    }
    EXPECT(holds_sums(total, size, uploads));
    OK(cudaFree(total));
    OK(cudaFree(part));
    OK(cudaStreamDestroy(stream));
}

static void *add_up_parts(void *unused) {
    add_up(PART, 20, cudaStreamDefault);
    return unused;
}

int main(void) {
    start_checks();
    source = (unsigned char *)malloc(SIZE + 64);
    for (unsigned i = 0; i < SIZE + 64; i++)
        source[i] = i * 2654435761U >> 24;
    add_up(SIZE, 3, cudaStreamDefault);
    add_up(PART, 5, cudaStreamNonBlocking);
    pthread_t other;
    EXPECT(pthread_create(&other, NULL, add_up_parts, NULL) == 0);
    add_up_parts(NULL);
    pthread_join(other, NULL);
    OK(cudaDeviceReset());
    add_up(PART, 2, cudaStreamDefault);
    finish_checks();
}
