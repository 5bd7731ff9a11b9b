/* blas_api.h: the part of cuBLAS that Brook uses, bound at run time. Every function gives a
 * cublasStatus_t, where 0 is success. */
#ifndef BR_DEVICE_CUDA_BLAS_API_H
#define BR_DEVICE_CUDA_BLAS_API_H

struct cublasContext;

/* clang-format off */
#define BR_CUBLAS_CONSTANTS(X) \
    X(BLAS_PLAIN,         CUBLAS_OP_N,                0) \
    X(BLAS_TRANSPOSED,    CUBLAS_OP_T,                1) \
    X(BLAS_FULL_WIDTH,    CUBLAS_DEFAULT_MATH,        0) \
    X(BLAS_OUT_OF_MEMORY, CUBLAS_STATUS_ALLOC_FAILED, 3)

#define BR_CUBLAS_GEMM(real) \
    struct cublasContext *handle, unsigned a_form, unsigned b_form, int m, int n, int k, \
    const real *alpha, const real *a, int a_pitch, long long a_step, const real *b, int b_pitch, \
    long long b_step, const real *beta, real *c, int c_pitch, long long c_step, int count

#define BR_CUBLAS_FUNCTIONS(X) \
    X(create,   cublasCreate_v2,           struct cublasContext **handle) \
    X(destroy,  cublasDestroy_v2,          struct cublasContext *handle) \
    X(set_math, cublasSetMathMode,         struct cublasContext *handle, unsigned mode) \
    X(sgemm,    cublasSgemmStridedBatched, BR_CUBLAS_GEMM(float)) \
    X(dgemm,    cublasDgemmStridedBatched, BR_CUBLAS_GEMM(double))
/* clang-format on */

#endif
