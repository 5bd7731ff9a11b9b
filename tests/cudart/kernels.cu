/* kernels.cu: launches, their limits, and device variables. */
#include "expect.h"

#include <string.h>

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total;
__managed__ int launches = 10;

__global__ void __launch_bounds__(64) weigh(int *out, const int *unused, int scale) {
    out[threadIdx.x] = scale * weights[threadIdx.x % 4];
    atomicAdd(&total, 1);
    if (threadIdx.x == 0)
        launches++;
}

/* Each block passes its number through the far end of its shared memory. */
__global__ void number_blocks(int *out, int last) {
    extern __shared__ int cells[];
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    cells[last] = block;
    out[block] = cells[last];
}

static int *device, got[24];

static bool holds(int a, int b, int c, int d) {
    OK(cudaMemcpy(got, device, 4 * sizeof(int), cudaMemcpyDeviceToHost));
    return got[0] == a && got[1] == b && got[2] == c && got[3] == d;
}

static void variables(void) {
    int pair[2] = {20, 30}, count = 0, *address;
    size_t size;
    weigh<<<1, 4>>>(device, pair, 2);
    EXPECT(holds(2, 4, 6, 8));
    OK(cudaMemcpyToSymbol(weights, pair, sizeof pair, sizeof(int)));
    weigh<<<1, 4>>>(device, NULL, 1);
    EXPECT(holds(1, 20, 30, 4));

    OK(cudaGetSymbolAddress((void **)&address, weights));
    OK(cudaGetSymbolSize(&size, weights));
    EXPECT(size == 4 * sizeof(int));
    OK(cudaMemset(address + 3, 0, sizeof(int)));
    weigh<<<1, 4>>>(device, NULL, 1);
    EXPECT(holds(1, 20, 30, 0));
    /* `check` does not let a kernel write to constant memory, but a GPU does. */
    number_blocks<<<4, 1, sizeof(int)>>>(device_is("check") ? device : address, 0);
    if (device_is("check"))
        OK(cudaMemcpyToSymbol(weights, device, size, 0, cudaMemcpyDeviceToDevice));
    weigh<<<1, 4>>>(device, NULL, 1);
    EXPECT(holds(0, 1, 2, 3));

    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMemcpyToSymbolAsync(weights, pair, sizeof pair, 0, cudaMemcpyHostToDevice, stream));
    weigh<<<1, 8, 0, stream>>>(device, NULL, -1);
    OK(cudaMemcpyFromSymbolAsync(&count, total, sizeof count, 0, cudaMemcpyDeviceToHost, stream));
    OK(cudaStreamSynchronize(stream));
    EXPECT(holds(-20, -30, -2, -3) && count == 24 && launches == 15);
    OK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    EXPECT(count == 15);

    REFUSED(cudaMemcpyToSymbol(total, pair, sizeof pair), cudaErrorInvalidValue,
            "past the end of the 4 bytes of the variable 'total'");
    REFUSED(cudaMemcpyToSymbol(total, pair, 4, 0, cudaMemcpyDeviceToHost),
            cudaErrorInvalidMemcpyDirection, "'total'");
    REFUSED(cudaMemcpy(&total, pair, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
            "use cudaMemcpyToSymbol");
    REFUSED(cudaFree(address), cudaErrorInvalidValue, "cannot be freed");
}

static cudaError_t try_launch(dim3 blocks, dim3 threads, size_t shared_bytes) {
    number_blocks<<<blocks, threads, shared_bytes>>>(device, (int)(shared_bytes / sizeof(int)) - 1);
    return cudaPeekAtLastError();
}

static void limits(void) {
    const cudaError_t bad = cudaErrorInvalidValue;
    REFUSED(try_launch(dim3(1), dim3(1025), 4), bad, "the block has 1025 threads in x");
    REFUSED(try_launch(dim3(1), dim3(64, 32), 4), bad, "2048 threads, but the limit is 1024");
    REFUSED(try_launch(dim3(1), dim3(1, 1, 65), 4), bad, "65 threads in z");
    REFUSED(try_launch(dim3(0), dim3(1), 4), bad, "the grid has 0 blocks in x");
    REFUSED(try_launch(dim3(1, 65536), dim3(1), 4), bad, "65536 blocks in y");
    REFUSED(try_launch(dim3(1), dim3(1), 49156), cudaErrorInvalidValue, "cudaFuncSetAttribute");
    REFUSED(try_launch(dim3(1), dim3(1), 1 << 20), cudaErrorInvalidValue, "1048576 bytes");
    REFUSED(
        cudaFuncSetAttribute(number_blocks, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20),
        cudaErrorInvalidValue, "1048576");
    begin_capture();
    weigh<<<1, 65>>>(device, NULL, 1);
    end_capture(__FILE__, __LINE__, "in the launch of 'weigh': the block has 65 threads");
    GIVES(cudaGetLastError(), cudaErrorInvalidValue);

    OK(cudaFuncSetAttribute(number_blocks, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    OK(try_launch(dim3(2, 3, 4), dim3(1), 60000));
    OK(cudaMemcpy(got, device, sizeof got, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 24; i++)
        EXPECT(got[i] == i);
}

static void questions(void) {
    cudaFuncAttributes attributes;
    int blocks = 0, threads = 0, scale = 3;
    OK(cudaFuncGetAttributes(&attributes, weigh));
    EXPECT(attributes.maxThreadsPerBlock == 64 && attributes.sharedSizeBytes == 0);
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, weigh));
    EXPECT(blocks > 0 && threads == 64);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, weigh, 64, 0));
    EXPECT(blocks > 0);
    void *arguments[] = {&device, &device, &scale};
    OK(cudaLaunchKernel((const void *)weigh, dim3(1), dim3(4), arguments, 0, 0));
    EXPECT(holds(60, 90, 6, 9));
}

static void reset(void) {
    int count = -1;
    OK(cudaDeviceReset());
    OK(cudaMalloc(&device, sizeof got));
    OK(cudaMemcpyFromSymbol(&count, total, sizeof count));
    EXPECT(count == 0);
    OK(cudaMemcpyFromSymbol(got, weights, sizeof weights));
    EXPECT(got[0] == 1 && got[3] == 4);
}

int main(void) {
    start_checks();
    OK(cudaMalloc(&device, sizeof got));
    variables();
    limits();
    questions();
    reset();
    finish_checks();
}
