/* gathers.h: the workloads of the group "gathers". Each side defines those that it has. */
#ifndef BENCH_GATHERS_H
#define BENCH_GATHERS_H

#include "worker.h"

#define EDGE_THRESHOLD 40.0f /* keeps about half of a random picture */

/* These take `steps` steps from a start that is restored outside the timed part. */
void run_heat(const job *work);
void run_heat_3d(const job *work);
void run_wave(const job *work); /* x is the height, which is reported, and y its speed */
void run_life(const job *work); /* a cell is the lowest bit of a byte of `words` */

/* A word is a pixel's red, green, blue and alpha. */
void run_image(const job *work);
void run_transpose(const job *work);

/* `steps` is the radius, and y has the weights. */
void run_convolution(const job *work);

/* Of the square matrices x and y. `steps` says which of them the product reads transposed. */
enum { TRANSPOSE_A = 1, TRANSPOSE_B = 2 };
void run_matrix_product(const job *work);
void run_min_plus(const job *work);

/* All pairs. */
void run_n_body_rsqrt(const job *work);

/* clang-format off */
#define GATHER_WORKLOADS \
    {"heat", run_heat}, {"heat-3d", run_heat_3d}, {"wave", run_wave}, {"life", run_life}, \
    {"image", run_image}, {"transposition", run_transpose}, {"convolution-2d", run_convolution}, \
    {"matrix-product", run_matrix_product}, {"min-plus", run_min_plus}
/* clang-format on */

#endif
