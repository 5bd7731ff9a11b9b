/* blas.c: the GPU's matrix products by cuBLAS, on the default stream like all other work. In its
 * default mode cuBLAS uses neither TF32 nor atomics, so results keep their width and repeat. */
#include "base/error.h"
#include "base/library.h"
#include "device/cuda/api.h"
#include "device/cuda/blas_api.h"
#include "device/cuda/gpu.h"
#include "device/nvrtc.h"
#include "device/product.h"

#include <pthread.h>
#include <stdio.h>

#define AS_CONSTANT(name, theirs, value) name = (value),
enum { BR_CUBLAS_CONSTANTS(AS_CONSTANT) };

enum { OLDEST_MAJOR = 11 };

#define AS_MEMBER(member, symbol, ...) unsigned (*(member))(__VA_ARGS__);
static struct { BR_CUBLAS_FUNCTIONS(AS_MEMBER) } cublas;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static bool is_loaded;

static bool bind(void *library) {
#define AS_SYMBOL(member, symbol, ...) {#symbol, &cublas.member},
    static const br_symbol symbols[] = {BR_CUBLAS_FUNCTIONS(AS_SYMBOL)};
    return !br_bind_symbols(library, symbols, BR_COUNTOF(symbols));
}

/* One that is newer than the driver would not start. */
static void load(void) {
    int driver = 0;
    br_cuda.driver_version(&driver);
    for (int major = driver / 1000; major >= OLDEST_MAJOR && !is_loaded; major--) {
        char file[32];
        snprintf(file, sizeof file, "libcublas.so.%d", major);
        is_loaded = br_open_toolkit_library(file, bind);
    }
}

static void start(br_device *device) {
    br_cuda_gpu *gpu = device->state;
    struct cublasContext *handle = NULL;
    pthread_once(&load_once, load);
    gpu->has_tried_blas = true;
    if (!is_loaded || br_gpu_enter(device) != BR_OK)
        return;
    if (cublas.create(&handle) == 0) {
        if (cublas.set_math(handle, BLAS_FULL_WIDTH) == 0)
            gpu->blas = handle;
        else
            cublas.destroy(handle);
    }
    br_gpu_leave(0, NULL);
}

const char *br_gpu_product_library(br_device *device, const br_product_job *job) {
    (void)job;
    br_cuda_gpu *gpu = device->state;
    if (!gpu->has_tried_blas)
        start(device);
    return gpu->blas ? "cuBLAS" : NULL;
}

void br_gpu_end_blas(br_cuda_gpu *gpu) {
    if (gpu->blas)
        cublas.destroy(gpu->blas);
}

/* To cuBLAS a row-major matrix is its transpose, so the factors change places. */
static unsigned multiply_run(struct cublasContext *handle, const br_product_job *job, int64_t first,
                             int count) {
    const br_factor *left = &job->left, *right = &job->right;
    unsigned a_form = right->is_transposed ? BLAS_TRANSPOSED : BLAS_PLAIN;
    unsigned b_form = left->is_transposed ? BLAS_TRANSPOSED : BLAS_PLAIN;
    int m = (int)job->columns, n = (int)job->rows, k = (int)job->depth;
    int a_pitch = (int)br_right_pitch(job), b_pitch = (int)br_left_pitch(job);
    int64_t c_step = job->rows * job->columns;
    const void *a = br_matrix_of(job, right, first), *b = br_matrix_of(job, left, first);
    void *c = job->result + first * c_step * job->element_size;
    if (job->element_size == sizeof(float))
        return cublas.sgemm(handle, a_form, b_form, m, n, k, &(float){1}, a, a_pitch,
                            right->steps[0], b, b_pitch, left->steps[0], &(float){0}, c, m, c_step,
                            count);
    return cublas.dgemm(handle, a_form, b_form, m, n, k, &(double){1}, a, a_pitch, right->steps[0],
                        b, b_pitch, left->steps[0], &(double){0}, c, m, c_step, count);
}

br_status br_gpu_multiply(br_device *device, const br_product_job *job) {
    br_cuda_gpu *gpu = device->state;
    BR_TRY(br_gpu_enter(device));
    br_note_any_use(&gpu->uploads);
    unsigned result = 0;
    for (int64_t outer = 0; outer < job->batch[1] && result == 0; outer++)
        result = multiply_run(gpu->blas, job, outer * job->batch[0], (int)job->batch[0]);
    br_gpu_leave(0, NULL);
    if (result == BLAS_OUT_OF_MEMORY)
        return BR_FAIL(BR_ERROR_MEMORY, "cuBLAS is out of memory on %s", device->name);
    return result ? BR_FAIL(BR_ERROR_DEVICE, "cuBLAS failed with the status %u", result) : BR_OK;
}
