/* brook/cuda_host.h: read before the first line of every .cu file. INTERNAL, as host.h is.
 * It declares what nvcc gives a program unasked, and what rewritten host code calls. */
#ifndef BROOK_CUDA_HOST_H
#define BROOK_CUDA_HOST_H

#pragma GCC system_header
/* C++ refuses these, and C would build a program that goes wrong. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wimplicit-int"
#pragma GCC diagnostic error "-Wint-conversion"

#include <assert.h>
#include <ctype.h>
#include <iso646.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuda/cuda_runtime.h"
#include "cuda_generated.h"

static br_cudart_unit br_this_cuda_unit;

static inline void br_cuda_configure(dim3 br_blocks, dim3 br_threads, size_t br_shared,
                                     cudaStream_t br_queue, const char *br_file, int br_line) {
    const unsigned br_grid[] = {br_blocks.x, br_blocks.y, br_blocks.z};
    const unsigned br_block[] = {br_threads.x, br_threads.y, br_threads.z};
    br_cudart_configure(br_grid, br_block, br_shared, br_queue, br_file, br_line);
}

/* The first `br_given` elements come from `br_first`. The rest are `br_each`, or zero. */
static inline void *br_cuda_new(const char *br_file, int br_line, size_t br_size,
                                const void *br_each, size_t br_count, size_t br_given,
                                const void *br_first) {
    char *br_memory = __builtin_calloc(br_count ? br_count : 1, br_size);
    if (!br_memory || br_given > br_count) {
        fflush(stdout);
        fprintf(stderr, "%s:%d: error: 'new' has %s for %td elements\n", br_file, br_line,
                br_memory ? "too many values" : "no memory", (ptrdiff_t)br_count);
        exit(1);
    }
    if (br_given)
        __builtin_memcpy(br_memory, br_first, br_given * br_size);
    for (; br_each && br_given < br_count; br_given++)
        __builtin_memcpy(br_memory + br_given * br_size, br_each, br_size);
    return br_memory;
}

static inline double br_cuda_rsqrt(double br_x) {
    return 1 / __builtin_sqrt(br_x);
}

static inline float br_cuda_rsqrtf(float br_x) {
    return (float)br_cuda_rsqrt(br_x);
}

static inline double br_cuda_normcdf(double br_x) {
    return __builtin_erfc(-br_x / __builtin_sqrt(2)) / 2;
}

static inline float br_cuda_normcdff(float br_x) {
    return (float)br_cuda_normcdf(br_x);
}

#endif
