/* operations.c: scan, filter and scatters on OpenMP threads, for the C and ISPC peers. */
#include "../operations.h"

#include "arrays.h"
#include "pieces.h"

#include <string.h>

enum { PIECE = 1 << 16 }; /* 256 KB, which stays in a core's own cache */

static int count_threads(void) {
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}

static int piece_length(long first, long n) {
    return first >= n ? 0 : n - first < PIECE ? (int)(n - first) : PIECE;
}

/* Works in rounds of one piece for each thread, which measures its piece, learns what comes before
 * it, and reads it again from the cache. Returns the number of elements written. */
static long two_passes(bool filters, int threads, float *measures, long n, const float *x,
                       float *r) {
    piece_kernels kernels = current_pieces();
    long written = n;
#pragma omp parallel
    {
        double done = 0;
        for (long start = 0, round = 0; start < n; start += (long)threads * PIECE, round++) {
            float *measure = measures + round % 2 * threads; /* so a round needs one barrier */
#pragma omp for schedule(static)
            for (long t = 0; t < threads; t++) {
                long first = start + t * PIECE;
                int length = piece_length(first, n);
                measure[t] = filters ? kernels.count_above(length, x + first, FILTER_THRESHOLD)
                                     : kernels.add_up(length, x + first);
            }
#pragma omp for schedule(static) nowait
            for (long t = 0; t < threads; t++) {
                long first = start + t * PIECE;
                double before = done;
                for (int earlier = 0; earlier < t; earlier++)
                    before += measure[earlier];
                if (filters)
                    kernels.keep_above(piece_length(first, n), x + first, FILTER_THRESHOLD,
                                       (int)measure[t], r + (long)before);
                else
                    kernels.scan(piece_length(first, n), x + first, (float)before, r + first);
            }
            for (int t = 0; t < threads; t++)
                done += measure[t];
        }
#pragma omp master
        written = filters ? (long)done : n;
    }
    return written;
}

static void run_two_passes(const job *work, bool filters) {
    long n = work->count, written = 0;
    int threads = count_threads();
    float *x = new_input(work->x, n), *r = new_output(n), *measures = new_array(2L * threads);
    while (repeat())
        written = two_passes(filters, threads, measures, n, x, r);
    finish(r, written);
}

void run_scan(const job *work) {
    run_two_passes(work, false);
}

void run_filter(const job *work) {
    run_two_passes(work, true);
}

static int *new_keys(const job *work) {
    int *keys = new_array(work->count);
#pragma omp parallel for
    for (long i = 0; i < work->count; i++)
        keys[i] = (int)(work->words[i] % work->steps);
    return keys;
}

void run_key_histogram(const job *work) {
    long n = work->count;
    int threads = count_threads(), *keys = new_keys(work);
    unsigned bins[HISTOGRAM_BINS];
    while (repeat()) {
        piece_kernels kernels = current_pieces();
        memset(bins, 0, sizeof bins);
#pragma omp parallel for reduction(+ : bins)
        for (int t = 0; t < threads; t++) {
            long first = n * t / threads, end = n * (t + 1) / threads;
            kernels.count_keys((int)(end - first), keys + first, bins);
        }
    }
    report_words(bins, HISTOGRAM_BINS);
    free_arrays();
}

/* Each thread has bins of its own, which is several times faster than atomic additions. */
static void scatter_add(int threads, long n, const int *keys, const float *amounts, float *own,
                        float *bins) {
#pragma omp parallel for
    for (long t = 0; t < threads; t++) {
        float *mine = memset(own + t * SCATTER_BINS, 0, SCATTER_BINS * sizeof(float));
        for (long i = n * t / threads, end = n * (t + 1) / threads; i < end; i++)
            mine[keys[i]] += amounts[i];
    }
    enum { RUN = 2048 };
#pragma omp parallel for
    for (int first = 0; first < SCATTER_BINS; first += RUN) {
        memcpy(bins + first, own + first, RUN * sizeof(float));
        for (long t = 1; t < threads; t++)
            for (int bin = first; bin < first + RUN; bin++)
                bins[bin] += own[t * SCATTER_BINS + bin];
    }
}

void run_scatter_add(const job *work) {
    long n = work->count;
    int threads = count_threads(), *keys = new_keys(work);
    float *amounts = new_array(n), *bins = new_output(SCATTER_BINS);
    float *own = new_output((long)threads * SCATTER_BINS);
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        amounts[i] = (float)(work->words[i] >> 29) - 3.5f;
    while (repeat())
        scatter_add(threads, n, keys, amounts, own, bins);
    finish(bins, SCATTER_BINS);
}
