#ifndef THREADS
#define THREADS 32
#endif
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if ((call) != cudaSuccess)                                                                 \
            exit(1);                                                                               \
    } while (0)

__global__ void count(int *total) {
    atomicAdd(total, 1);
}

int main(int argc, char **) {
    int *total, result = 0;
    CHECK(cudaMalloc(&total, sizeof result));
    CHECK(cudaMemset(total, 0, sizeof result));
    count<<<2, THREADS>>>(total);
    CHECK(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
    printf("%d\n", result);
    CHECK(cudaFree(total));
    if (argc > 1)
        CHECK(cudaFree(total));
}
