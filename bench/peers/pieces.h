/* pieces.h: one thread's work on a piece of an array. The C and ISPC peers each have these
 * functions, and operations.c spreads them over the threads. */
#ifndef BENCH_PIECES_H
#define BENCH_PIECES_H

typedef struct piece_kernels {
    float (*add_up)(int n, const float *x);
    void (*scan)(int n, const float *x, float before, float *r);
    int (*count_above)(int n, const float *x, float threshold);
    void (*keep_above)(int n, const float *x, float threshold, int kept, float *r);
    void (*count_keys)(int n, const int *keys, unsigned *bins); /* overwrites 256 bins */
} piece_kernels;

/* Those of the side's current variant. */
piece_kernels current_pieces(void);

#endif
