/* answers.c: partial reductions in double precision. They check Brook's, and are not timed. */
#include "../operations.h"
#include "arrays.h"

#include <math.h>

void run_row_sums(const job *work) {
    long columns = work->steps, rows = work->count / columns;
    float *totals = new_array(rows);
    while (repeat()) {
#pragma omp parallel for
        for (long row = 0; row < rows; row++) {
            double total = 0;
#pragma omp simd reduction(+ : total)
            for (long column = 0; column < columns; column++)
                total += work->x[row * columns + column];
            totals[row] = (float)total;
        }
    }
    finish(totals, rows);
}

void run_column_sums(const job *work) {
    enum { STRIP = 1024 };
    long columns = work->steps, rows = work->count / columns;
    float *totals = new_array(columns);
    while (repeat()) {
#pragma omp parallel for
        for (long first = 0; first < columns; first += STRIP) {
            long width = columns - first < STRIP ? columns - first : STRIP;
            double strip[STRIP] = {0};
            for (long row = 0; row < rows; row++)
                for (long i = 0; i < width; i++)
                    strip[i] += work->x[row * columns + first + i];
            for (long i = 0; i < width; i++)
                totals[first + i] = (float)strip[i];
        }
    }
    finish(totals, columns);
}

void run_sum_min_max(const job *work) {
    double total = 0;
    float low = INFINITY, high = -INFINITY;
    while (repeat()) {
        total = 0;
#pragma omp parallel for simd reduction(+ : total) reduction(min : low) reduction(max : high)
        for (long i = 0; i < work->count; i++) {
            total += work->x[i];
            low = work->x[i] < low ? work->x[i] : low;
            high = work->x[i] > high ? work->x[i] : high;
        }
    }
    finish((float[]){(float)(total / (double)work->count), low, high}, 3);
}
