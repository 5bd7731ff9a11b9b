// device_query.cu: the limits that all devices share, and how errors come back.
#include <cuda_runtime.h>
#include <stdio.h>

__global__ void countThreads(int *count) {
    atomicAdd(count, 1);
}

static int expect(const char *what, cudaError_t got, cudaError_t expected) {
    printf("%s: %d, %s, \"%s\"\n", what, (int)got, cudaGetErrorName(got), cudaGetErrorString(got));
    return got != expected;
}

int main() {
    int devices = 0, device = -1, warp = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        printf("There is no device\n");
        return 1;
    }
    cudaSetDevice(0);
    cudaGetDevice(&device);
    cudaDeviceProp prop;
    cudaGetDeviceProperties(&prop, device);
    cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device);
    printf("Device %d\n", device);
    printf("  Warp size:               %d\n", prop.warpSize);
    printf("  Threads per block:       %d\n", prop.maxThreadsPerBlock);
    printf("  Largest block:           %d x %d x %d\n", prop.maxThreadsDim[0],
           prop.maxThreadsDim[1], prop.maxThreadsDim[2]);
    printf("  Largest grid:            %d x %d x %d\n", prop.maxGridSize[0], prop.maxGridSize[1],
           prop.maxGridSize[2]);
    printf("  Shared memory per block: %zu\n", prop.sharedMemPerBlock);
    printf("  Constant memory:         %zu\n", prop.totalConstMem);
    int wrong = warp != prop.warpSize || !prop.name[0] || prop.major < 1 ||
                prop.multiProcessorCount < 1 || prop.totalGlobalMem == 0;

    int *d_count, count = 0;
    cudaMalloc(&d_count, sizeof(int));
    cudaMemset(d_count, 0, sizeof(int));
    countThreads<<<2, prop.maxThreadsPerBlock>>>(d_count);
    wrong += expect("the largest block", cudaGetLastError(), cudaSuccess);
    cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d threads ran\n", count);

    // An error stays until cudaGetLastError takes it.
    void *huge;
    wrong += expect("too much memory", cudaMalloc(&huge, 1ULL << 50), cudaErrorMemoryAllocation);
    wrong += expect("peek", cudaPeekAtLastError(), cudaErrorMemoryAllocation);
    wrong += expect("get", cudaGetLastError(), cudaErrorMemoryAllocation);
    wrong += expect("get again", cudaGetLastError(), cudaSuccess);
    wrong += expect("free", cudaFree(d_count), cudaSuccess);
    return wrong != 0 || count != 2 * prop.maxThreadsPerBlock;
}
