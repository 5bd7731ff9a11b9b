/* arrays.c: the arrays of the OpenMP and ISPC peers. */
#include "arrays.h"

#include "../worker.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ARRAYS = 16 };

static void *arrays[MAX_ARRAYS];
static int array_count;
static long stagger; /* in elements, from one array to the next */

void stagger_arrays(void) {
    stagger = (17 * 4096 + 2048 + 128) / sizeof(float);
}

void *new_array(long count) {
    assert(array_count < MAX_ARRAYS);
    long offset = array_count * stagger;
    float *memory = arrays[array_count++] = allocate(offset + count);
    return memory + offset;
}

static float *new_floats(const float *values, long count) {
    float *array = new_array(count);
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        array[i] = values ? values[i] : NAN;
    return array;
}

float *new_input(const float *values, long count) {
    return new_floats(values, count);
}

unsigned *new_words(const unsigned *words, long count) {
    unsigned *array = new_array(count);
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        array[i] = words[i];
    return array;
}

float *new_output(long count) {
    return new_floats(NULL, count);
}

void free_arrays(void) {
    while (array_count > 0)
        free(arrays[--array_count]);
}

void finish(const float *result, long count) {
    report(result, count);
    free_arrays();
}

void finish_bytes(const unsigned char *result, long count) {
    report_bytes(result, count);
    free_arrays();
}
