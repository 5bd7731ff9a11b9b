/* openmp.c: the workloads in plain C with OpenMP, one loop for each Brook kernel. */
#include "../operations.h"
#include "arrays.h"
#include "formulas.h"

#include <stddef.h>

/* One float accumulator drifts by percents over 2^28 terms, so blocks are added up in double. */
enum { SUM_BLOCK = 8192 };

static void run_saxpy(const job *work) {
    long n = work->count;
    float *x = new_input(work->x, n), *y = new_input(work->y, n), *r = new_output(n);
    while (repeat()) {
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            r[i] = 2.5f * x[i] + y[i];
    }
    finish(r, n);
}

static void run_chain(const job *work) {
    long n = work->count;
    float *x = new_input(work->x, n), *s = new_output(n), *t = new_output(n), *r = new_output(n);
    while (repeat()) {
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            s[i] = sinf(x[i]);
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            t[i] = s[i] * 2;
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            r[i] = t[i] + 1;
    }
    finish(r, n);
}

static void run_black_scholes(const job *work) {
    long n = work->count;
    float *spot = new_input(work->x, n), *strike = new_input(work->y, n), *price = new_output(n);
    while (repeat()) {
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            price[i] = call_price(0.02f, 0.3f, 2.0f, spot[i], strike[i]);
    }
    finish(price, n);
}

static float sum(const float *x, long n) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long first = 0; first < n; first += SUM_BLOCK) {
        long end = first + SUM_BLOCK < n ? first + SUM_BLOCK : n;
        float block = 0;
#pragma omp simd reduction(+ : block)
        for (long i = first; i < end; i++)
            block += x[i];
        total += block;
    }
    return (float)total;
}

static void run_sum(const job *work) {
    float *x = new_input(work->x, work->count), total = 0;
    while (repeat())
        total = sum(x, work->count);
    finish(&total, 1);
}

static void run_distance(const job *work) {
    long n = work->count;
    float *x = new_input(work->x, n), *y = new_input(work->y, n);
    float *difference = new_output(n), *squares = new_output(n), total = 0;
    while (repeat()) {
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            difference[i] = x[i] - y[i];
#pragma omp parallel for simd
        for (long i = 0; i < n; i++)
            squares[i] = difference[i] * difference[i];
        total = sum(squares, n);
    }
    finish(&total, 1);
}

static int escape_time(float cx, float cy, int limit) {
    float x = cx, y = cy;
    int i = 0;
    for (; i < limit && x * x + y * y <= 4; i++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return i;
}

static void run_mandelbrot(const job *work) {
    int width = image_width(work->count), height = work->count / width, limit = work->steps;
    float dx = 3.0f / width, dy = 2.0f / height, *escape = new_output(work->count);
    while (repeat()) {
#pragma omp parallel for schedule(dynamic)
        for (long row = 0; row < height; row++)
            for (int column = 0; column < width; column++)
                escape[row * width + column] = escape_time(column * dx - 2, row * dy - 1, limit);
    }
    finish(escape, work->count);
}

static void attract(int sources, const float *body, const float *bodies, float *pull) {
    float x = 0, y = 0, z = 0;
    for (const float *other = bodies; other < bodies + 4 * sources; other += 4) {
        float dx = other[0] - body[0], dy = other[1] - body[1], dz = other[2] - body[2];
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float strength = other[3] * inverse * inverse * inverse;
        x += dx * strength;
        y += dy * strength;
        z += dz * strength;
    }
    pull[0] = x;
    pull[1] = y;
    pull[2] = z;
}

static void run_n_body(const job *work) {
    long n = work->count;
    float *bodies = new_input(work->x, 4 * n), *pull = new_output(3 * n);
    while (repeat()) {
#pragma omp parallel for
        for (long i = 0; i < n; i++)
            attract(work->steps, &bodies[4 * i], bodies, &pull[3 * i]);
    }
    finish(pull, 3 * n);
}

int main(void) {
    static const workload workloads[] = {
        {"saxpy", run_saxpy},
        {"chain", run_chain},
        {"black-scholes", run_black_scholes},
        {"sum", run_sum},
        {"distance", run_distance},
        {"mandelbrot", run_mandelbrot},
        {"n-body", run_n_body},
        {"scan", run_scan},
        {"filter", run_filter},
        {"key-histogram", run_key_histogram},
        {"scatter-add", run_scatter_add},
        {"row-sums", run_row_sums},
        {"column-sums", run_column_sums},
        {"sum-min-max", run_sum_min_max},
        {NULL, NULL},
    };
    serve("C with OpenMP, -O3 -march=native, compiler " __VERSION__, workloads);
    return 0;
}
