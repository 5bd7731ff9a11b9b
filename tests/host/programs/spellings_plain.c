/* A C file beside .cu files may use the runtime too. */
#ifdef __clang_analyzer__ /* which lacks the include path that `brook build` gives */
#include "../../../include/brook/cuda/cuda_runtime.h"
#else
#include <cuda_runtime.h>
#endif

int c_twice(int x);
int c_count_devices(void);

int c_twice(int x) {
    return 2 * x;
}

int c_count_devices(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : -1;
}
