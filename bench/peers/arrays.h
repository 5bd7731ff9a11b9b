/* arrays.h: the arrays of the OpenMP and ISPC peers. Each page is first touched by the thread that
 * will use it, and all of a workload's arrays are freed together. plain.cu has some on a GPU.
 */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

/* Starts later arrays at different places in their pages. A stencil's load would otherwise seem to
 * the processor to depend on the store before it, whose address ends in the same bits. */
void stagger_arrays(void);

/* Elements of four bytes, which the caller is the first to touch. */
void *new_array(long count);

float *new_input(const float *values, long count);
unsigned *new_words(const unsigned *words, long count);

/* Full of NaN, so that an element that nobody writes fails the comparison. */
float *new_output(long count);

void free_arrays(void);

/* Reports the result, then frees every array. */
void finish(const float *result, long count);
void finish_bytes(const unsigned char *result, long count);

#endif
