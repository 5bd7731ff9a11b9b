/* plain.c: the group "gathers" in C with OpenMP. Every inner loop runs along a row and has no test
 * for an edge, so that it becomes vector code. */
#include "cells.h"

#include <stddef.h>

/* Under `omp simd`, GCC would keep each lane's cell in memory. */
#ifdef __clang__
#define INDEPENDENT _Pragma("omp simd")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* clang-format off */
#define EACH_CELL(work, function, ...) \
    _Pragma("omp parallel for") \
    for (int row = 0; row < (work)->depth * (work)->height; row++) { \
        int width = (work)->width, height = (work)->height, depth = (work)->depth; \
        cell first = row_of_cells(row % height, row / height, width, height, depth); \
        INDEPENDENT \
        for (int x = MAX_REACH; x < width - MAX_REACH; x++) \
            function(in_row(first, x, true), __VA_ARGS__); \
        for (int k = 0; k < 2 * MAX_REACH; k++) { \
            int x = k < MAX_REACH ? k : width - 2 * MAX_REACH + k; \
            function(in_row(first, x, false), __VA_ARGS__); \
        } \
    }
/* clang-format on */

static void wait_for_device(void) {}

#include "stencils.h"

static int smaller(int a, int b) {
    return a < b ? a : b;
}

void run_transpose(const job *work) {
    enum { TILE = 32 };
    int height = work->height, width = work->width;
    float *a = new_input(work->x, work->count), *r = new_output(work->count);
    while (repeat()) {
#pragma omp parallel for collapse(2)
        for (int left = 0; left < width; left += TILE)
            for (int top = 0; top < height; top += TILE)
                for (long x = left; x < smaller(left + TILE, width); x++)
                    for (long y = top; y < smaller(top + TILE, height); y++)
                        r[x * height + y] = a[y * width + x];
    }
    finish(r, work->count);
}

static void add_shifted(float *sums, float weight, const float *row, int dx, int width) {
    int first = dx < 0 ? smaller(-dx, width) : 0, end = dx > 0 ? width - smaller(dx, width) : width;
    for (int x = 0; x < first; x++)
        sums[x] += weight * row[0];
#pragma omp simd
    for (int x = first; x < end; x++)
        sums[x] += weight * row[x + dx];
    for (int x = end; x < width; x++)
        sums[x] += weight * row[width - 1];
}

void run_convolution(const job *work) {
    int height = work->height, width = work->width, radius = work->steps;
    float *image = new_input(work->x, work->count), *r = new_output(work->count);
    while (repeat()) {
#pragma omp parallel for
        for (int y = 0; y < height; y++) {
            const float *weight = work->y;
            float *sums = &r[(long)y * width];
            for (int x = 0; x < width; x++)
                sums[x] = 0;
            for (int dy = -radius; dy <= radius; dy++) {
                const float *row = &image[(long)clamp_index(y + dy, height) * width];
                for (int dx = -radius; dx <= radius; dx++)
                    add_shifted(sums, *weight++, row, dx, width);
            }
        }
    }
    finish(r, work->count);
}

static void product_row(long n, const float *a, const float *b, float *c) {
    for (long x = 0; x < n; x++)
        c[x] = 0;
    for (long k = 0; k < n; k++) {
#pragma omp simd
        for (long x = 0; x < n; x++)
            c[x] += a[k] * b[k * n + x];
    }
}

static void min_plus_row(long n, const float *a, const float *b, float *c) {
    for (long x = 0; x < n; x++)
        c[x] = INFINITY;
    for (long k = 0; k < n; k++) {
#pragma omp simd
        for (long x = 0; x < n; x++) {
            float length = a[k] + b[k * n + x];
            c[x] = length < c[x] ? length : c[x];
        }
    }
}

static void multiply(const job *work, void (*row)(long, const float *, const float *, float *)) {
    long n = work->width;
    float *a = new_input(work->x, n * n), *b = new_input(work->y, n * n), *c = new_output(n * n);
    while (repeat()) {
#pragma omp parallel for
        for (long y = 0; y < n; y++)
            row(n, &a[y * n], b, &c[y * n]);
    }
    finish(c, n * n);
}

void run_matrix_product(const job *work) {
    multiply(work, product_row);
}

void run_min_plus(const job *work) {
    multiply(work, min_plus_row);
}

int main(void) {
    static const workload workloads[] = {GATHER_WORKLOADS, {NULL, NULL}};
    stagger_arrays();
    serve("C with OpenMP, -O3 -march=native -fno-math-errno, compiler " __VERSION__, workloads);
    return 0;
}
