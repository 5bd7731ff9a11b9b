/* mex.h: all that the parser of Octave's functions takes from Octave. */
#ifndef TESTS_FUZZ_MEX_H
#define TESTS_FUZZ_MEX_H

#include <stddef.h>

void *mxCalloc(size_t count, size_t size);

#endif
