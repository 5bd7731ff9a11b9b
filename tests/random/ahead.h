/* ahead.h: stands in for compiling a program's module ahead. */
#ifndef RANDOM_AHEAD_H
#define RANDOM_AHEAD_H

#include "program.h"

/* Gives the process an empty image for each GPU program that `brook compile --target` would make,
 * told of the streams' types. With compiler=none the interpreter then fails at any other. */
br_status pretend_to_compile_ahead(const program *p, br_module *module);

#endif
