#include "launch.h"

#include <stdlib.h>
#include <string.h>

typedef struct recipe {
    const char *workload, *kernel;
    unsigned threads[2];
    long per_block; /* elements along each axis, or 0 for one to a thread */
    bool two_inputs;
    enum { EACH_ELEMENT, EACH_BLOCK, EACH_BIN, EACH_BODY } out;
} recipe;

enum { STRIDING = THREADS * PER_THREAD };

static const recipe recipes[] = {
    {"vector-add", "vector_add", {THREADS, 1}, 0, true},
    {"grid-stride", "grid_stride", {THREADS, 1}, STRIDING},
    {"transpose", "transpose", {WIDE_TILE, WIDE_TILE_ROWS}, WIDE_TILE},
    {"product-naive", "product_naive", {TILE, TILE}, 0, true},
    {"product-tiled", "product_tiled", {TILE, TILE}, 0, true},
    {"reduce-tree", "reduce_tree", {THREADS, 1}, 0, false, EACH_BLOCK},
    {"reduce-shuffle", "reduce_shuffle", {THREADS, 1}, STRIDING, false, EACH_BLOCK},
    {"block-scan", "block_scan", {THREADS, 1}},
    {"histogram", "histogram", {THREADS, 1}, STRIDING, false, EACH_BIN},
    {"convolution", "convolution", {THREADS, 1}},
    {"stencil", "stencil", {WIDE_TILE, WIDE_TILE_ROWS}},
    {"n-body-tiled", "n_body", {THREADS, 1}, 0, false, EACH_BODY},
};

enum { RECIPES = sizeof recipes / sizeof *recipes };

static launch plan(const recipe *r, long count) {
    bool square = r->threads[1] > 1;
    long n = square ? count / image_width(count) : count, elements = square ? n * n : n;
    launch l = {r->kernel, {1, 1}, {r->threads[0], r->threads[1]}, (int)n};
    for (int axis = 0; axis <= square; axis++)
        l.blocks[axis] = (unsigned)(n / (r->per_block ? r->per_block : r->threads[axis]));
    l.x_count = r->out == EACH_BODY ? 4 * elements : elements;
    l.y_count = r->two_inputs ? elements : TAPS;
    l.out_count = r->out == EACH_BLOCK ? l.blocks[0] : r->out == EACH_BIN ? BINS : l.x_count;
    l.counts = r->out == EACH_BIN;
    return l;
}

static void (*run_launch)(const job *, const launch *);

static void run_workload(const job *work) {
    const recipe *r = recipes;
    while (strcmp(r->workload, work->name) != 0)
        r++;
    launch l = plan(r, work->count);
    run_launch(work, &l);
}

void serve_launches(const char *about, void (*run)(const job *, const launch *)) {
    workload workloads[RECIPES + 1] = {0};
    for (int i = 0; i < RECIPES; i++)
        workloads[i] = (workload){recipes[i].workload, run_workload};
    run_launch = run;
    serve(about, workloads);
}

void report_output(const launch *l, float *output) {
    for (long i = 0; l->counts && i < l->out_count; i++) {
        unsigned count;
        memcpy(&count, &output[i], sizeof count);
        output[i] = (float)count;
    }
    report(output, l->out_count);
    free(output);
}
