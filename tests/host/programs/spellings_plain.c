/* A C file beside .cu files may use the runtime too. */
#include <cuda_runtime.h>

int c_twice(int x);
int c_count_devices(void);

int c_twice(int x) {
    return 2 * x;
}

int c_count_devices(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : -1;
}
