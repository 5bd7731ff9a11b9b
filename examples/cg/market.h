/* market.h: Matrix Market files. */
#ifndef MARKET_H
#define MARKET_H

#include "matrix.h"

/* Takes coordinate and array files of real, integer and pattern entries, general or symmetric.
 * A pattern's entries are 1. */
entry_list read_market(const char *path);

void write_market_column(const char *path, long rows, const double *values);

#endif
