/* sizes.h: the constants of the block kernels, for C, CUDA and OpenCL. */
#ifndef BENCH_SIZES_H
#define BENCH_SIZES_H

#define THREADS 256
#define PER_THREAD 16 /* elements, where a loop strides by the grid */
#define TILE 16
#define WIDE_TILE 32
#define WIDE_TILE_ROWS 8
#define BINS 256
#define RADIUS 8
#define TAPS (2 * RADIUS + 1)

#endif
