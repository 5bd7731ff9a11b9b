/* endings.cu: goes wrong in the way that its argument names. endings.sh reads the outcome, and
 * finds the lines by their comments. */
#include <stdio.h>
#include <string.h>

__global__ void add_one(int *to, const int *from) {
    int i = blockIdx.x;
    to[i] = from[i] + 1; /* access */
}

__global__ void greet(void) {
    printf("%d|%4s|%5.2f|%llx|%c|%hhd|%%\n", blockIdx.x, "ab", 1.5, 1ULL << 40, 'z', 257);
}

static void show(const char *label, cudaError_t error) {
    printf("%s=%d ", label, (int)error);
}

static void show_fault(void) {
    int *more;
    show("launch", cudaGetLastError());
    show("sync", cudaDeviceSynchronize());
    show("malloc", cudaMalloc(&more, 4));
}

int main(int argc, char **argv) {
    enum { N = 1 << 16 };
    static int host[N];
    const char *way = argc > 1 ? argv[1] : "";
    int *a, *b;
    if (cudaMalloc(&a, sizeof host) != cudaSuccess) /* allocation */
        return 3;
    cudaMalloc(&b, sizeof host);
    if (strcmp(way, "print") == 0) {
        greet<<<2, 1>>>(); /* greeting */
        printf("before\n");
        cudaDeviceSynchronize();
        printf("after\n");
        greet<<<1, 1>>>();
    } else if (strcmp(way, "host") == 0) {
        add_one<<<1, 1>>>(a, host); /* launch */
        show_fault();
    } else if (strcmp(way, "null") == 0) {
        add_one<<<N, 1>>>(a, NULL);
        show_fault();
        show("reset", cudaDeviceReset());
    } else if (strcmp(way, "unwritten") == 0) {
        cudaMemset(a, 0, 2 * sizeof(int));
        cudaMemcpy(b, a, sizeof host, cudaMemcpyDeviceToDevice);
        cudaMemcpy(host, b, sizeof host, cudaMemcpyDeviceToHost);
        add_one<<<argc, 1>>>(a, b);
        show("sync", cudaDeviceSynchronize());
    } else if (strcmp(way, "twice") == 0) {
        cudaFree(a); /* first free */
        for (int i = 0; i < 3; i++)
            show("free", cudaFree(a)); /* second free */
    } else if (strcmp(way, "peek") == 0) {
        printf("%d\n", a[3]);
    }
    return 0;
}
