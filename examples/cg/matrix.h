/* matrix.h: a sparse matrix, as a list of entries and then in compressed rows. */
#ifndef MATRIX_H
#define MATRIX_H

#include <stdbool.h>

enum { MAX_ROWS = 1 << 28, MAX_ENTRIES = 1 << 29 };

typedef struct entry {
    int row, column; /* from 0 */
    double value;
} entry;

typedef struct entry_list {
    const char *name;
    long rows, columns, count;
    bool is_symmetric; /* Each entry stands for its mirror image too. */
    entry *entries;
} entry_list;

typedef struct matrix {
    int rows;
    int *start; /* Row i has the entries from start[i] up to start[i + 1]. */
    int *column;
    double *value;
    double *inverse_diagonal;
} matrix;

void add_entry(entry_list *list, long row, long column, double value);

/* Adds up entries in the same place, and `shift` to the diagonal. Fails unless the result is
 * symmetric with a positive diagonal. Frees the list. */
matrix compress(entry_list list, double shift);
void free_matrix(matrix a);

#endif
