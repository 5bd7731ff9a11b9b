/* Column-major products, as BLAS defines them. */
#include "device/cuda/blas_api.h"
#include "mock_gpu.h"

#define AS_PROTOTYPE(member, symbol, ...) unsigned symbol(__VA_ARGS__);
BR_CUBLAS_FUNCTIONS(AS_PROTOTYPE)

struct cublasContext {
    bool has_default_math;
};

mock_blas_state mock_blas;

unsigned cublasCreate_v2(struct cublasContext **handle) {
    static struct cublasContext only;
    only.has_default_math = false;
    *handle = &only;
    mock_blas.handles += mock_blas.create_status == 0;
    return mock_blas.create_status;
}

unsigned cublasDestroy_v2(struct cublasContext *handle) {
    REQUIRE(handle && mock_gpu.retained > 0 && mock_blas.handles-- > 0);
    return 0;
}

unsigned cublasSetMathMode(struct cublasContext *handle, unsigned mode) {
    handle->has_default_math = mode == 0;
    return 0;
}

static void check_matrix(const void *memory, size_t size, int rows, int columns, int pitch) {
    REQUIRE(pitch >= rows);
    REQUIRE(
        mock_gpu_reaches(memory, size * ((size_t)(columns - 1) * (size_t)pitch + (size_t)rows)));
}

#define DEFINE_GEMM(name, real)                                                                    \
    unsigned name(BR_CUBLAS_GEMM(real)) {                                                          \
        REQUIRE(handle->has_default_math &&*beta == 0 && a_form < 2 && b_form < 2);                \
        long a_row = a_form ? a_pitch : 1, a_depth = a_form ? 1 : a_pitch;                         \
        long b_column = b_form ? 1 : b_pitch, b_depth = b_form ? b_pitch : 1;                      \
        for (; count > 0 && !mock_blas.gemm_status;                                                \
             count--, a += a_step, b += b_step, c += c_step) {                                     \
            check_matrix(a, sizeof *a, a_form ? k : m, a_form ? m : k, a_pitch);                   \
            check_matrix(b, sizeof *b, b_form ? n : k, b_form ? k : n, b_pitch);                   \
            check_matrix(c, sizeof *c, m, n, c_pitch);                                             \
            for (long i = 0; i < (long)m * n; i++) {                                               \
                long row = i % m, column = i / m;                                                  \
                real total = 0;                                                                    \
                for (long p = 0; p < k; p++)                                                       \
                    total += a[row * a_row + p * a_depth] * b[column * b_column + p * b_depth];    \
                c[row + column * c_pitch] = *alpha * total;                                        \
            }                                                                                      \
        }                                                                                          \
        mock_blas.products++;                                                                      \
        return mock_blas.gemm_status;                                                              \
    }

DEFINE_GEMM(cublasSgemmStridedBatched, float)
DEFINE_GEMM(cublasDgemmStridedBatched, double)
