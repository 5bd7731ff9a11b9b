/* brook/brookgpu_host.h: read before the first line of a file in the old dialect. INTERNAL, as
 * host.h is. It declares what the old runtime's headers gave a program unasked. */
#ifndef BROOK_BROOKGPU_HOST_H
#define BROOK_BROOKGPU_HOST_H

#pragma GCC system_header
/* C89 has these, and newer compilers refuse them. */
#pragma GCC diagnostic ignored "-Wimplicit-int"
#pragma GCC diagnostic warning "-Wimplicit-function-declaration"

/* A macro would garble a program's own declaration of a function. */
#define __NO_CTYPE 1

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __USE_MISC
#undef isinf
#undef isnan
#endif

/* Later headers are to follow the program's own feature-test macros. */
#undef _FEATURES_H

#endif
