/* product.h: matrix products that a device hands to a BLAS library. */
#ifndef BR_DEVICE_PRODUCT_H
#define BR_DEVICE_PRODUCT_H

#include "device/device.h"

/* No library gets a job with fewer multiplications: loading it would take longer than many. */
enum { BR_LEAST_LIBRARY_TERMS = 1 << 24 };

/* Packed row-major matrices. */
typedef struct br_factor {
    const char *memory;
    bool is_transposed;
    int64_t steps[2]; /* in elements, to the next matrix on each axis of the batch; 0 broadcasts */
} br_factor;

/* result<rows, columns> = left<rows, depth> * right<depth, columns>. No extent is 0. */
struct br_product_job {
    int element_size; /* of float or double */
    int64_t rows, columns, depth;
    int64_t batch[2]; /* the faster axis first */
    br_factor left, right;
    char *result;
};

static inline int64_t br_left_pitch(const br_product_job *job) {
    return job->left.is_transposed ? job->rows : job->depth;
}

static inline int64_t br_right_pitch(const br_product_job *job) {
    return job->right.is_transposed ? job->depth : job->columns;
}

/* Where the factor's matrix for the result's matrix `index` starts. */
static inline const char *br_matrix_of(const br_product_job *job, const br_factor *factor,
                                       int64_t index) {
    int64_t inner = index % job->batch[0], outer = index / job->batch[0];
    return factor->memory +
           (inner * factor->steps[0] + outer * factor->steps[1]) * job->element_size;
}

static inline int64_t br_matrix_count(const br_product_job *job) {
    return job->batch[0] * job->batch[1];
}

/* The multiplications in one matrix of the result. */
static inline double br_product_terms(const br_product_job *job) {
    return (double)job->rows * (double)job->columns * (double)job->depth;
}

/* Only such jobs reach a driver. The libraries count in `int`. */
static inline bool br_suits_library(const br_product_job *job) {
    return br_product_terms(job) * (double)br_matrix_count(job) >= BR_LEAST_LIBRARY_TERMS &&
           job->rows <= INT32_MAX && job->columns <= INT32_MAX && job->depth <= INT32_MAX &&
           br_matrix_count(job) <= INT32_MAX;
}

#endif
