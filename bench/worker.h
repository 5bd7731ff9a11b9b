/* worker.h: what the native sides of the benchmark share: the clock and the line protocol that
 * README.md describes. A workload sets up its data, does its work in `while (repeat())`, and ends
 * with `report`. */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct job {
    const char *name;
    long count; /* elements, pixels or bodies */
    int steps;  /* calls, the iteration limit, bodies that attract, bins in use, or columns */
    int width, height, depth; /* of a grid, whose missing axes are 1 */
    const float *x, *y;       /* random in [1, 10), the same on all sides */
    const unsigned *words;    /* of 32 random bits */
} job;

typedef struct workload {
    const char *name;
    void (*run)(const job *);
} workload;

/* Answers the driver until it hangs up. `workloads` ends with a NULL name. */
void serve(const char *about, const workload *workloads);

/* Whether to do the work once more. The time between two calls is one sample. */
bool repeat(void);

/* Leaves what has happened since `repeat` out of this sample. */
void restart_clock(void);

/* Which of its builds this side should use now. */
int variant(void);

void report(const float *values, long count);
void report_bytes(const unsigned char *values, long count);
void report_doubles(const double *values, long count);

/* Reports each modulo a prime, which a float holds exactly, and overwrites them. */
void report_words(unsigned *words, long count);

/* Says why this side cannot do a workload, which then returns without `repeat`. */
void decline(const char *why);

/* The width of a nearly square image whose number of pixels is a power of two. */
int image_width(long pixels);

/* Host memory for `count` floats, in huge pages where the system has them. */
float *allocate(long count);

/* A copy in the memory that any program gets from malloc. */
double *malloc_doubles(const float *values, long count);

__attribute__((noreturn)) void give_up(const char *what, const char *why);

#ifdef __cplusplus
}
#endif

#endif
