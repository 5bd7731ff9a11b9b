/* ispc_threads.c: spreads the kernels of kernels.ispc over OpenMP threads. Each argument is a
 * shared library with those kernels built for one target, and is one variant of this side. */
#include "../operations.h"
#include "arrays.h"
#include "pieces.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MAX_TARGETS = 32, PIECE = 8192, BODIES_PER_PIECE = 64 };

typedef int version_function(void);
typedef void map_kernel(int n, const float *x, const float *y, float *r);
typedef float reduce_kernel(int n, const float *x, const float *y);
typedef void mandelbrot_kernel(int width, float dx, float cy, int limit, float *escape);
typedef void attract_kernel(int n, int sources, float *piece, const float *bodies, float *pull);

static void *libraries[MAX_TARGETS];

/* Remembers the last answer, to keep dlsym out of the timings. */
static void *find(const char *name) {
    static void *library, *function;
    static const char *found;
    if (library != libraries[variant()] || found != name) {
        library = libraries[variant()];
        found = name;
        function = dlsym(library, name);
    }
    if (!function)
        give_up(name, "kernels.ispc has no such function");
    return function;
}

piece_kernels current_pieces(void) {
    static piece_kernels known[MAX_TARGETS];
    piece_kernels *kernels = &known[variant()];
    if (!kernels->add_up)
        *kernels = (piece_kernels){find("add_up"), find("scan"), find("count_above"),
                                   find("keep_above"), find("count_keys")};
    return *kernels;
}

static int piece_length(long first, long n) {
    return n - first < PIECE ? (int)(n - first) : PIECE;
}

static void run_map(const job *work, const char *name, int inputs) {
    long n = work->count;
    float *x = new_input(work->x, n), *y = inputs == 2 ? new_input(work->y, n) : x;
    float *r = new_output(n);
    while (repeat()) {
        map_kernel *map = find(name);
#pragma omp parallel for
        for (long i = 0; i < n; i += PIECE)
            map(piece_length(i, n), x + i, y + i, r + i);
    }
    finish(r, n);
}

static void run_reduction(const job *work, const char *name, int inputs) {
    long n = work->count;
    float *x = new_input(work->x, n), *y = inputs == 2 ? new_input(work->y, n) : x, result = 0;
    while (repeat()) {
        reduce_kernel *fold = find(name);
        double total = 0;
#pragma omp parallel for reduction(+ : total)
        for (long i = 0; i < n; i += PIECE)
            total += fold(piece_length(i, n), x + i, y + i);
        result = (float)total;
    }
    finish(&result, 1);
}

static void run_saxpy(const job *work) {
    run_map(work, "saxpy", 2);
}

static void run_chain(const job *work) {
    run_map(work, "chain", 1);
}

static void run_black_scholes(const job *work) {
    run_map(work, "black_scholes", 2);
}

static void run_sum(const job *work) {
    run_reduction(work, "sum", 1);
}

static void run_distance(const job *work) {
    run_reduction(work, "distance", 2);
}

static void run_mandelbrot(const job *work) {
    int width = image_width(work->count), height = work->count / width;
    float dx = 3.0f / width, dy = 2.0f / height, *escape = new_output(work->count);
    while (repeat()) {
        mandelbrot_kernel *draw = find("mandelbrot_row");
#pragma omp parallel for schedule(dynamic)
        for (long row = 0; row < height; row++)
            draw(width, dx, row * dy - 1, work->steps, escape + row * width);
    }
    finish(escape, work->count);
}

static void run_n_body(const job *work) {
    long n = work->count;
    if (n % BODIES_PER_PIECE != 0)
        give_up("n-body", "the number of bodies must be a multiple of 64");
    float *bodies = new_input(work->x, 4 * n), *pull = new_output(3 * n);
    while (repeat()) {
        attract_kernel *attract = find("attract");
#pragma omp parallel for
        for (long i = 0; i < n; i += BODIES_PER_PIECE)
            attract(BODIES_PER_PIECE, work->steps, bodies + 4 * i, bodies, pull + 3 * i);
    }
    finish(pull, 3 * n);
}

int main(int argc, char **argv) {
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
        {NULL, NULL},
    };
    if (argc < 2 || argc > MAX_TARGETS + 1)
        give_up(argv[0], "needs 1 to 32 libraries");
    for (int i = 1; i < argc; i++) {
        libraries[i - 1] = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!libraries[i - 1])
            give_up("cannot load a target", dlerror());
    }
    version_function *version = find("ispc_version");
    char about[64];
    snprintf(about, sizeof about, "ISPC %d.%d on OpenMP threads", version() / 100, version() % 100);
    serve(about, workloads);
    return 0;
}
