/* npy_dtype.h: takes the 'descr' of a .npy header apart into scalars. */
#ifndef BR_BASE_NPY_DTYPE_H
#define BR_BASE_NPY_DTYPE_H

#include "base/npy.h"
#include "base/python_literal.h"

/* Sets the header's descr, element_size and scalars. */
br_status br_npy_read_dtype(br_arena *arena, const br_literal *descr, br_npy_header *header);

#endif
