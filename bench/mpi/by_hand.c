/* by_hand.c: heat and n-body as an MPI programmer would write them, in loops that vectorise. */
#include "harness.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;
static long sent_bytes;

static long first_of(long count, int of_rank) {
    return count * of_rank / ranks;
}

static float cooled(float centre, float above, float below, float left, float right) {
    return centre + HEAT_RATE * (above + below + left + right - 4 * centre);
}

static void heat_row(int width, const float *restrict row, float *restrict next) {
    const float *above = row - width, *below = row + width;
    int last = width - 1;
    next[0] = cooled(row[0], above[0], below[0], row[0], row[1]);
    for (int x = 1; x < last; x++)
        next[x] = cooled(row[x], above[x], below[x], row[x - 1], row[x + 1]);
    next[last] = cooled(row[last], above[last], below[last], row[last - 1], row[last]);
}

/* Starts to fill the halo row beside `edge`. At the grid's border that is a copy of the edge. */
static void swap_edge(int width, const float *edge, float *halo, int neighbour,
                      MPI_Request *requests) {
    if (neighbour < 0 || neighbour == ranks) {
        memcpy(halo, edge, width * sizeof(float));
        neighbour = MPI_PROC_NULL;
    } else {
        sent_bytes += width * (long)sizeof(float);
    }
    MPI_Irecv(halo, width, MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(edge, width, MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD, &requests[1]);
}

/* Rows 1 to `rows` are the rank's own. The inner ones are computed while the halos travel. */
static void heat_step(int width, long rows, float *u, float *next) {
    MPI_Request requests[4];
    swap_edge(width, u + width, u, rank - 1, requests);
    swap_edge(width, u + rows * width, u + (rows + 1) * width, rank + 1, requests + 2);
    for (long y = 2; y < rows; y++)
        heat_row(width, u + y * width, next + y * width);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    heat_row(width, u + width, next + width);
    heat_row(width, u + rows * width, next + rows * width);
}

static void run_heat(int side, int steps) {
    long first = first_of(side, rank), rows = first_of(side, rank + 1) - first;
    float *u = random_floats((first - 1) * side, (rows + 2) * side);
    /* The offset keeps the two grids from falling on the same lines of the cache. */
    enum { STAGGER = 272 };
    float *spare = allocate((rows + 2) * side + STAGGER, sizeof(float));
    float *grids[2] = {u, spare + STAGGER};
    int now = 0;
    while (next_round())
        for (int i = 0; i < steps; i++, now = !now)
            heat_step(side, rows, grids[now], grids[!now]);
    report(grids[now] + side, first * side, rows * side, sent_bytes);
    free(u);
    free(spare);
}

enum { BLOCK = 64 };

/* A block of bodies lies across the vector lanes, and each other body is broadcast to them. */
static void accelerate(int n, const float (*bodies)[4], long first, long count,
                       float (*velocity)[3]) {
    float at[3][BLOCK] = {{0}}, pull[3][BLOCK] = {{0}};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++)
            at[axis][i] = bodies[first + i][axis];
    for (int j = 0; j < n; j++) {
        float x = bodies[j][0], y = bodies[j][1], z = bodies[j][2], mass = bodies[j][3];
        for (int i = 0; i < BLOCK; i++) {
            float dx = x - at[0][i], dy = y - at[1][i], dz = z - at[2][i];
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = mass * inverse * inverse * inverse;
            pull[0][i] += dx * strength;
            pull[1][i] += dy * strength;
            pull[2][i] += dz * strength;
        }
    }
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++)
            velocity[i][axis] += TIME_STEP * pull[axis][i];
}

static void run_n_body(int n, int steps) {
    int *counts = allocate(2L * ranks, sizeof(int)), *starts = counts + ranks;
    for (int r = 0; r < ranks; r++) {
        starts[r] = 4 * (int)first_of(n, r);
        counts[r] = 4 * (int)first_of(n, r + 1) - starts[r];
    }
    long first = starts[rank] / 4, own = counts[rank] / 4;
    float(*bodies)[4] = (void *)random_floats(0, 4L * n);
    float(*velocity)[3] = allocate(own, sizeof *velocity);
    while (next_round()) {
        for (int step = 0; step < steps; step++) {
            for (long i = 0; i < own; i += BLOCK)
                accelerate(n, (const float(*)[4])bodies, first + i,
                           own - i < BLOCK ? own - i : BLOCK, velocity + i);
            for (long i = 0; i < own; i++)
                for (int axis = 0; axis < 3; axis++)
                    bodies[first + i][axis] += TIME_STEP * velocity[i][axis];
            MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, bodies, counts, starts, MPI_FLOAT,
                           MPI_COMM_WORLD);
            sent_bytes += own * (long)sizeof *bodies * (ranks - 1);
        }
    }
    report(*velocity, 3 * first, 3 * own, sent_bytes);
    free(counts);
    free(bodies);
    free(velocity);
}

int main(int argc, char **argv) {
    task work = begin_task(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (work.is_heat)
        run_heat(work.size, work.steps);
    else
        run_n_body(work.size, work.steps);
}
