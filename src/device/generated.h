/* generated.h: a program as its compiler gets it. */
#ifndef BR_DEVICE_GENERATED_H
#define BR_DEVICE_GENERATED_H

#include "base/file.h"

typedef struct br_generated {
    br_bytes source;
    const char *math_flags; /* the only options that depend on the program; a literal */
} br_generated;

#endif
