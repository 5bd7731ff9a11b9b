/* slices.h: the sliced ELLPACK layout. Neighbouring rows take turns with their entries, so that
 * a GPU's threads and a CPU's lanes, which take a row each, read neighbouring memory. */
#ifndef SLICES_H
#define SLICES_H

#include "matrix.h"

typedef struct span {
    int first, end, step;
} span;

typedef struct sliced {
    span *rows;
    int places; /* at most half as many again as there are entries */
    int *column;
    double *value;
} sliced;

/* Whether the `count` rows whose entries begin at `start` would leave few gaps in their slices. */
bool is_even(const int *start, int count);

sliced slice(const matrix *a);
void free_sliced(sliced s);

#endif
