// cublas.cu: the matrix product by cuBLAS, whose default mode does not use TF32.
#include "../gathers.h"
#include "device.cuh"

#include <cublas_v2.h>

static cublasHandle_t handle;

static void check(const char *call, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        give_up(call, cublasGetStatusString(status));
}

void run_matrix_product(const job *work) {
    int n = work->width;
    const float one = 1, zero = 0;
    auto form = [&](int operand) { return work->steps & operand ? CUBLAS_OP_T : CUBLAS_OP_N; };
    Array a(work->count, work->x), b(work->count, work->y), c(work->count);
    while (repeat()) {
        // cuBLAS stores by columns, so the operands change places.
        CHECK(cublasSgemm(handle, form(TRANSPOSE_B), form(TRANSPOSE_A), n, n, n, &one, b.data, n,
                          a.data, n, &zero, c.data, n));
        wait_for_device();
    }
    c.report();
}

int main() {
    static const workload workloads[] = {{"matrix-product", run_matrix_product}, {}};
    CHECK(cublasCreate(&handle));
    serve_on_device("cuBLAS without TF32", workloads);
    return 0;
}
