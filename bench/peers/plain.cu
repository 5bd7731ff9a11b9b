// plain.cu: the group "gathers" in plain CUDA, with a thread for each element and a launch for each
// Brook kernel, and the round trip by cudaMemcpy.
#include "arrays.h"
#include "cells.h"
#include "device.cuh"

#include <list>

static std::list<Array> arrays;

float *new_input(const float *values, long count) {
    return arrays.emplace_back(count, values).data;
}

unsigned *new_words(const unsigned *words, long count) {
    return arrays.emplace_back(count, words).as<unsigned>();
}

float *new_output(long count) {
    return arrays.emplace_back(count).data;
}

void finish(const float *result, long count) {
    report_from_device(report, result, count);
    arrays.clear();
}

void finish_bytes(const byte *result, long count) {
    report_from_device(report_bytes, result, count);
    arrays.clear();
}

template <auto function, class... Arguments>
__global__ void each_cell(int width, int height, int depth, Arguments... arguments) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        function(in_row(row_of_cells(y, blockIdx.z, width, height, depth), x, false), arguments...);
}

template <auto function, class... Arguments>
static void launch(const job *work, Arguments... arguments) {
    dim3 block(64, 4);
    dim3 grid((work->width + block.x - 1) / block.x, (work->height + block.y - 1) / block.y,
              work->depth);
    each_cell<function><<<grid, block>>>(work->width, work->height, work->depth, arguments...);
}

#define EACH_CELL(work, function, ...) launch<function>(work, __VA_ARGS__)
#include "stencils.h"

template <auto function> static void run_pass(const job *work, long second_count) {
    long n = work->count;
    float *a = new_input(work->x, n), *b = new_input(work->y, second_count), *r = new_output(n);
    while (repeat()) {
        launch<function>(work, a, b, r, work->steps);
        wait_for_device();
    }
    finish(r, n);
}

FORMULA void transpose(cell c, const float *a, const float *, float *r, int) {
    r[here(c)] = a[c.x * c.height + c.y];
}

void run_transpose(const job *work) {
    job turned = *work;
    turned.width = work->height;
    turned.height = work->width;
    run_pass<transpose>(&turned, 1);
}

FORMULA void convolve(cell c, const float *image, const float *weights, float *r, int radius) {
    float total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        const float *row = &image[clamp_index(c.y + dy, c.height) * c.width];
        for (int dx = -radius; dx <= radius; dx++)
            total += *weights++ * row[clamp_index(c.x + dx, c.width)];
    }
    r[here(c)] = total;
}

void run_convolution(const job *work) {
    run_pass<convolve>(work, (2 * work->steps + 1) * (2 * work->steps + 1));
}

FORMULA void product(cell c, const float *a, const float *b, float *r, int) {
    float total = 0;
    for (int k = 0; k < c.width; k++)
        total += a[c.y * c.width + k] * b[k * c.width + c.x];
    r[here(c)] = total;
}

void run_matrix_product(const job *work) {
    run_pass<product>(work, work->count);
}

FORMULA void min_plus(cell c, const float *a, const float *b, float *r, int) {
    float least = INFINITY;
    for (int k = 0; k < c.width; k++)
        least = fminf(least, a[c.y * c.width + k] + b[k * c.width + c.x]);
    r[here(c)] = least;
}

void run_min_plus(const job *work) {
    run_pass<min_plus>(work, work->count);
}

__global__ void chain(long n, double *values) {
    long i = (long)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        values[i] = sin(values[i]) * 2 + 1;
}

static void run_round_trip(const job *work) {
    long n = work->count;
    double *x = malloc_doubles(work->x, n), *r = malloc_doubles(work->y, n);
    Array values(2 * n);
    while (repeat()) {
        CHECK(cudaMemcpy(values.data, x, values.bytes(), cudaMemcpyHostToDevice));
        chain<<<blocks_for(n), THREADS>>>(n, values.as<double>());
        CHECK(cudaMemcpy(r, values.data, values.bytes(), cudaMemcpyDeviceToHost));
    }
    report_doubles(r, n);
    free(x);
    free(r);
}

int main() {
    static const workload workloads[] = {GATHER_WORKLOADS, {"round-trip", run_round_trip}, {}};
    serve_on_device("a thread for each element", workloads);
    return 0;
}
