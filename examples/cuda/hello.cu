// hello.cu: printf from the device.
#include <stdio.h>

// Threads print in no fixed order, so each launch lets one of them speak.
__global__ void hello(int speaker) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id == speaker)
        printf("Hello from thread %d of block %u, one of %d\n", threadIdx.x, blockIdx.x,
               gridDim.x * blockDim.x);
}

// A barrier orders the threads of one block.
__global__ void countOff() {
    for (int turn = 0; turn < blockDim.x; turn++) {
        if (threadIdx.x == turn)
            printf("%s %2d: %5.2f %#x %c %lld\n", "turn", turn, turn / 4.0f, 255 << turn,
                   'a' + turn, 1LL << (32 + turn));
        __syncthreads();
    }
}

int main() {
    printf("Hello from the host\n");
    for (int speaker = 0; speaker < 12; speaker += 5) {
        hello<<<3, 4>>>(speaker);
        cudaDeviceSynchronize();
    }
    countOff<<<1, 3>>>();
    cudaError_t status = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorString(status));
    cudaDeviceReset();
    return status != cudaSuccess;
}
