/* launch.h: the launch of each block workload, so that all sides use the same shapes and data. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "../worker.h"
#include "sizes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel reads x and y, writes out, and gets the length or side n. */
typedef struct launch {
    const char *kernel;
    unsigned blocks[2], threads[2];
    int n;
    long x_count, y_count, out_count; /* of 4-byte elements; y has at least TAPS */
    bool counts;                      /* the output is unsigned, not float */
} launch;

/* Answers the driver, and calls `run` for each workload. */
void serve_launches(const char *about, void (*run)(const job *, const launch *));

/* Reports a copy of the output, and frees it. */
void report_output(const launch *l, float *output);

#ifdef __cplusplus
}
#endif

#endif
