/* order.h: renumbering the unknowns so that neighbouring rows have similar lengths. Otherwise the
 * threads or lanes of a slice would mostly wait for its longest row. */
#ifndef ORDER_H
#define ORDER_H

#include "matrix.h"

/* The new number of each row, or NULL if the rows are even enough as they are. */
int *number_by_length(const matrix *a);

/* Copies in the new order. The matrix's columns are renumbered too, so it stays symmetric. */
double *renumber_column(const double *column, int rows, const int *number);
matrix renumber_matrix(const matrix *a, const int *number);

#endif
