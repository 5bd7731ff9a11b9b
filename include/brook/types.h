/* brook/types.h: the constants and handles that all of Brook shares. */
#ifndef BROOK_TYPES_H
#define BROOK_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BR_VERSION "1.0.0"
#define BR_MAX_RANK 4

#if defined(__GNUC__)
#define BR_API __attribute__((visibility("default")))
#else
#define BR_API
#endif

/* Later releases may add values, so treat anything but BR_OK as a failure. */
typedef enum br_status {
    BR_OK = 0,
    BR_ERROR_ARGUMENT = 1,    /* a null handle, an unknown name, a bad setting */
    BR_ERROR_SOURCE = 2,      /* kernel source has errors */
    BR_ERROR_TYPE = 3,        /* an argument has the wrong type or kind */
    BR_ERROR_SHAPE = 4,       /* shapes do not fit each other */
    BR_ERROR_LIMIT = 5,       /* a size overflows or passes a stated limit */
    BR_ERROR_MEMORY = 6,      /* the host or the device has no memory left */
    BR_ERROR_UNAVAILABLE = 7, /* the device or its driver is missing */
    BR_ERROR_COMPILER = 8,    /* the C compiler or NVRTC is missing or failed */
    BR_ERROR_DEVICE = 9,      /* the device's driver reported a failure */
    BR_ERROR_FILE = 10,       /* a file cannot be read or written */
    BR_ERROR_INTERNAL = 11,   /* a bug in Brook */
} br_status;

typedef struct br_context br_context; /* a device, its streams and the pending calls */
typedef struct br_stream br_stream;   /* an array of rank 1 to 4 that kernels read and write */
typedef struct br_module br_module;   /* checked kernel source; serves any context */
typedef struct br_kernel br_kernel;   /* one kernel of a module */

#endif
