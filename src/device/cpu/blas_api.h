/* blas_api.h: the part of OpenBLAS's cblas.h that Brook uses, bound at run time. */
#ifndef BR_DEVICE_CPU_BLAS_API_H
#define BR_DEVICE_CPU_BLAS_API_H

/* clang-format off */
#define BR_BLAS_CONSTANTS(X) \
    X(BLAS_ROW_MAJOR,  CblasRowMajor,       101) \
    X(BLAS_PLAIN,      CblasNoTrans,        111) \
    X(BLAS_TRANSPOSED, CblasTrans,          112) \
    X(BLAS_SEQUENTIAL, OPENBLAS_SEQUENTIAL, 0) \
    X(BLAS_OPENMP,     OPENBLAS_OPENMP,     2)

#define BR_BLAS_GEMM(real) \
    unsigned order, unsigned a_form, unsigned b_form, int m, int n, int k, real alpha, \
    const real *a, int a_pitch, const real *b, int b_pitch, real beta, real *c, int c_pitch

#define BR_BLAS_FUNCTIONS(X) \
    X(sgemm,       cblas_sgemm,              void,   BR_BLAS_GEMM(float)) \
    X(dgemm,       cblas_dgemm,              void,   BR_BLAS_GEMM(double)) \
    X(config,      openblas_get_config,      char *, void) \
    X(core,        openblas_get_corename,    char *, void) \
    X(threading,   openblas_get_parallel,    int,    void) \
    X(threads,     openblas_get_num_threads, int,    void) \
    X(set_threads, openblas_set_num_threads, void,   int count)
/* clang-format on */

#endif
