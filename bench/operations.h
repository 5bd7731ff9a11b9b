/* operations.h: the workloads of the group "operations". Each side defines those that it has. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "worker.h"

#define FILTER_THRESHOLD 5.5f /* the middle of the inputs' range */

enum { HISTOGRAM_BINS = 256, SCATTER_BINS = 1 << 20 };

void run_scan(const job *work);
void run_filter(const job *work);
void run_sort(const job *work);

/* A key is a word modulo `steps`, so with 1 all keys are equal. The amount to add comes from the
 * word's top bits, and is one of -3.5, -2.5, ... 3.5, which makes the sums exact in any order. */
void run_key_histogram(const job *work);
void run_scatter_add(const job *work);

/* The matrix has `steps` columns. */
void run_row_sums(const job *work);
void run_column_sums(const job *work);

/* Reports the mean in place of the sum, which would hide an error in the other two. */
void run_sum_min_max(const job *work);

#endif
