/* arrays.c: the arrays of the OpenMP and ISPC peers. */
#include "arrays.h"

#include "../worker.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ARRAYS = 16 };

static float *arrays[MAX_ARRAYS];
static int array_count;

static float *new_array(const float *values, long count) {
    assert(array_count < MAX_ARRAYS);
    float *array = arrays[array_count++] = allocate(count);
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        array[i] = values ? values[i] : NAN;
    return array;
}

float *new_input(const float *values, long count) {
    return new_array(values, count);
}

float *new_output(long count) {
    return new_array(NULL, count);
}

void finish(const float *result, long count) {
    report(result, count);
    while (array_count > 0)
        free(arrays[--array_count]);
}
