/* pieces.c: the functions of pieces.h in plain C. */
#include "pieces.h"

#include "../operations.h"

static float add_up(int n, const float *x) {
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < n; i++)
        total += x[i];
    return total;
}

/* `before` is added last, since it is too large to take the small terms one by one. */
static void scan(int n, const float *x, float before, float *r) {
    float total = 0;
#pragma omp simd reduction(inscan, + : total)
    for (int i = 0; i < n; i++) {
        total += x[i];
#pragma omp scan inclusive(total)
        r[i] = before + total;
    }
}

static int count_above(int n, const float *x, float threshold) {
    int count = 0;
    for (int i = 0; i < n; i++)
        count += x[i] > threshold;
    return count;
}

/* It has no branch to mispredict, and stops at the last kept element, so it writes nothing in the
 * next piece's part. */
static void keep_above(int n, const float *x, float threshold, int kept, float *r) {
    (void)n;
    for (const float *end = r + kept; r < end; x++) {
        float value = *x;
        *r = value;
        r += value > threshold;
    }
}

/* With several tables, equal keys do not wait for each other. */
static void count_keys(int n, const int *keys, unsigned *bins) {
    enum { TABLES = 8, PADDING = 16 };
    unsigned tables[TABLES][HISTOGRAM_BINS + PADDING] = {{0}};
    int i = 0;
    for (; i + TABLES <= n; i += TABLES)
        for (int table = 0; table < TABLES; table++)
            tables[table][keys[i + table]]++;
    for (; i < n; i++)
        tables[0][keys[i]]++;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        bins[bin] = 0;
        for (int table = 0; table < TABLES; table++)
            bins[bin] += tables[table][bin];
    }
}

piece_kernels current_pieces(void) {
    return (piece_kernels){add_up, scan, count_above, keep_above, count_keys};
}
