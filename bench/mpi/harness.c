#include "harness.h"

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_ROUNDS = 100 };

static int rounds, rounds_begun;
static double seconds[MOST_ROUNDS + 1], started;
static struct rusage usage; /* up to the end of the last round */

task begin_task(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    rounds = argc == 5 ? atoi(argv[4]) : 0;
    if (rounds < 1 || rounds > MOST_ROUNDS) {
        fprintf(stderr, "usage: %s heat|n-body SIZE STEPS ROUNDS\n", argv[0]);
        exit(2);
    }
    return (task){strcmp(argv[1], "heat") == 0, atoi(argv[2]), atoi(argv[3])};
}

void *allocate(long count, long size) {
    void *memory = calloc((size_t)count + 1, (size_t)size);
    if (!memory) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return memory;
}

static float random_float(long index) {
    uint64_t bits = ((uint64_t)index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93U;
    return (float)(bits >> 40) * 0x1p-24F;
}

float *random_floats(long first, long count) {
    float *numbers = allocate(count, sizeof(float));
    for (long i = 0; i < count; i++)
        numbers[i] = random_float(first + i);
    return numbers;
}

bool next_round(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    double now = MPI_Wtime();
    if (rounds_begun > 0)
        seconds[rounds_begun - 1] = now - started;
    getrusage(RUSAGE_SELF, &usage);
    started = now;
    return rounds_begun++ <= rounds;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void report(const float *results, long first, long count, long sent_bytes) {
    /* Weights of both signs keep the sum from hiding what is in the wrong place. */
    double sums[2] = {0};
    for (long i = 0; i < count; i++) {
        double term = results[i] * (random_float(~(first + i)) - 0.5);
        sums[0] += term;
        sums[1] += term * term;
    }
    long most[2] = {usage.ru_maxrss * 1024, sent_bytes / (rounds + 1)};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds + 1, (size_t)rounds, sizeof *seconds, by_value);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("{\"seconds\": %g, \"memory\": %ld, \"sent\": %ld, \"sum\": %.17g, \"squares\": "
               "%.17g}\n",
               seconds[1 + rounds / 2], most[0], most[1], sums[0], sums[1]);
    MPI_Finalize();
}
