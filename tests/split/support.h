/* support.h: the API tests' fixture, with kernels of these tests' own. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "fixture.h"

#define TIGHT "inputs=4,outputs=1,instructions=64,registers=32"

/* A fresh context with these limits. The fixture's module is this file of tests/split. */
void open_limited(const char *file, const char *limits);

/* Splits a kernel of the fixture's module under the context's limits, and checks with counts of
 * its own that each pass keeps them. Returns the passes. */
int check_passes(const char *name);

/* The operations of the kernel as it stands. */
int operations_of(const char *name);

#endif
