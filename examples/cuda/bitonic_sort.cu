// bitonic_sort.cu: blocks sort their parts in shared memory, then launches merge them.
#include <stdio.h>
#include <stdlib.h>

#define THREADS 128
#define COUNT 1024

__device__ void order(int *low, int *high, bool ascending) {
    if ((*low > *high) == ascending) {
        int kept = *low;
        *low = *high;
        *high = kept;
    }
}

__global__ static void sortParts(int *values) {
    __shared__ int part[THREADS];
    const unsigned t = threadIdx.x, i = blockIdx.x * THREADS + t;
    part[t] = values[i];
    __syncthreads();
    for (unsigned run = 2; run <= THREADS; run <<= 1) {
        for (unsigned gap = run / 2; gap > 0; gap /= 2) {
            if ((t ^ gap) > t)
                order(&part[t], &part[t ^ gap], (i & run) == 0);
            __syncthreads();
        }
    }
    values[i] = part[t];
}

__global__ static void mergeStep(int *values, int run, int gap) {
    unsigned i = threadIdx.x + blockDim.x * blockIdx.x, partner = i ^ gap;
    if (partner > i)
        order(values + i, values + partner, !(i & run));
}

int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int main(void) {
    int values[COUNT], sorted[COUNT], *d_values;
    for (int i = 0; i < COUNT; i++)
        values[i] = (i * i * 31 + i * 17) % 2003 - 1000;
    cudaMalloc((void **)&d_values, sizeof values);
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);

    dim3 blocks(COUNT / THREADS), threads(THREADS);
    sortParts<<<blocks, threads>>>(d_values);
    for (int run = 2 * THREADS; run <= COUNT; run <<= 1)
        for (int gap = run >> 1; gap > 0; gap >>= 1)
            mergeStep<<<blocks, threads>>>(d_values, run, gap);
    cudaMemcpy(sorted, d_values, sizeof sorted, cudaMemcpyDeviceToHost);
    cudaFree(d_values);

    qsort(values, COUNT, sizeof(int), compare);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += sorted[i] != values[i];
    printf("least %d, median %d, greatest %d, %d wrong\n", sorted[0], sorted[COUNT / 2],
           sorted[COUNT - 1], wrong);
    return wrong != 0;
}
