// For programs whose kernels leave their results in a few ints that start at zero.
#include <stdio.h>

static int *zeros(int count) {
    int *memory;
    cudaMalloc(&memory, count * sizeof(int));
    cudaMemset(memory, 0, count * sizeof(int));
    return memory;
}

static void show(const int *memory, int count) {
    for (int i = 0; i < count; i++) {
        int value;
        cudaMemcpy(&value, memory + i, sizeof value, cudaMemcpyDeviceToHost);
        printf("%d%c", value, i + 1 < count ? ' ' : '\n');
    }
}
