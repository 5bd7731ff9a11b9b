/* harness.h: what Brook's side and the hand-written side of the MPI benchmark share: the data, the
 * clock and the report. Both are started as `PROGRAM heat|n-body SIZE STEPS ROUNDS`. */
#ifndef BENCH_MPI_HARNESS_H
#define BENCH_MPI_HARNESS_H

#include <stdbool.h>

#define HEAT_RATE 0.2f
#define TIME_STEP 1e-6f
#define SOFTENING 0.01f

typedef struct task {
    bool is_heat;
    int size; /* the side of the grid, or the number of bodies */
    int steps;
} task;

task begin_task(int argc, char **argv);

void *allocate(long count, long size);

/* Numbers `first` to `first + count` of one fixed sequence between 0 and 1. */
float *random_floats(long first, long count);

/* All ranks call it before each round, and once more. The first round is not timed. */
bool next_round(void);

/* Prints the median time, the fullest rank's memory, the most bytes that a rank sent in a round,
 * and a checksum of the ranks' results, where `first` is the place of this rank's. Ends MPI. */
void report(const float *results, long first, long count, long sent_bytes);

#endif
