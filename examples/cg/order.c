/* order.c: rows move only within a window, so that those which were close stay in the cache. */
#include "order.h"

#include "program.h"
#include "slices.h"

#include <stdlib.h>

enum { WINDOW = 1 << 14, LONGEST_TOLD_APART = 1 << 14 };

static int length_class(const int *start) {
    int length = start[1] - start[0];
    return length < LONGEST_TOLD_APART ? length : LONGEST_TOLD_APART;
}

/* Longest first, and equal ones in their old order. */
static void sort_window(const matrix *a, int first, int end, int *number) {
    int *next = allocate(LONGEST_TOLD_APART + 1, sizeof(int));
    for (int row = first; row < end; row++)
        next[length_class(a->start + row)]++;
    for (int length = LONGEST_TOLD_APART, taken = first; length >= 0; length--) {
        int count = next[length];
        next[length] = taken;
        taken += count;
    }
    for (int row = first; row < end; row++)
        number[row] = next[length_class(a->start + row)]++;
    free(next);
}

int *number_by_length(const matrix *a) {
    if (is_even(a->start, a->rows))
        return NULL;
    int *number = allocate(a->rows, sizeof(int));
    for (int row = 0; row < a->rows; row += WINDOW)
        sort_window(a, row, a->rows - row < WINDOW ? a->rows : row + WINDOW, number);
    return number;
}

double *renumber_column(const double *column, int rows, const int *number) {
    double *copy = allocate(rows, sizeof(double));
    for (int row = 0; row < rows; row++)
        copy[number[row]] = column[row];
    return copy;
}

matrix renumber_matrix(const matrix *a, const int *number) {
    matrix copy = {.rows = a->rows,
                   .start = allocate(a->rows + 1, sizeof(int)),
                   .column = allocate(a->start[a->rows], sizeof(int)),
                   .value = allocate(a->start[a->rows], sizeof(double)),
                   .inverse_diagonal = renumber_column(a->inverse_diagonal, a->rows, number)};
    for (int row = 0; row < a->rows; row++)
        copy.start[number[row] + 1] = a->start[row + 1] - a->start[row];
    for (int row = 0; row < a->rows; row++)
        copy.start[row + 1] += copy.start[row];
    for (int row = 0; row < a->rows; row++)
        for (int i = a->start[row], to = copy.start[number[row]]; i < a->start[row + 1]; i++) {
            copy.column[to] = number[a->column[i]];
            copy.value[to++] = a->value[i];
        }
    return copy;
}
