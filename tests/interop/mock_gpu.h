/* mock_gpu.h: NVIDIA's driver with two GPUs, and cuBLAS, over host memory. They run no kernels, and
 * end the program at a use that the real ones would not allow. */
#ifndef MOCK_GPU_H
#define MOCK_GPU_H

#include <stdbool.h>
#include <stddef.h>

typedef struct mock_gpu_state {
    int retained;    /* holds on primary contexts */
    int allocations; /* live */
    int waits_for_all_queues;
    size_t copied_bytes;
} mock_gpu_state;

typedef struct mock_blas_state {
    unsigned create_status, gemm_status; /* set by tests */
    int handles, products;
} mock_blas_state;

extern mock_gpu_state mock_gpu;
extern mock_blas_state mock_blas;

/* As another library's cudaMalloc and cudaFree. */
void *mock_gpu_allocate(int ordinal, size_t size);
void mock_gpu_free(void *memory);

/* Whether the bytes lie in one allocation of the GPU whose context is current. */
bool mock_gpu_reaches(const void *memory, size_t size);

void mock_gpu_require(bool condition, const char *text);
#define REQUIRE(condition) mock_gpu_require(condition, #condition)

#endif
