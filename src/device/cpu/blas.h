/* blas.h: the CPU's matrix products by OpenBLAS. */
#ifndef BR_DEVICE_CPU_BLAS_H
#define BR_DEVICE_CPU_BLAS_H

#include "base/threads.h"
#include "device/product.h"

/* The driver's product_library. */
const char *br_blas_library(br_device *device, const br_product_job *job);

void br_blas_multiply(br_threads *threads, const br_product_job *job);

#endif
