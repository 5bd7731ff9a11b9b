/* grid_limits.h: what every CUDA device allows a launch, and so what Brook allows on all. */
#ifndef BR_IR_GRID_LIMITS_H
#define BR_IR_GRID_LIMITS_H

enum {
    BR_MAX_BLOCK_THREADS = 1024, /* also in a group */
    BR_MAX_BLOCK_DEPTH = 64,
    BR_MAX_GRID_ROWS = 65535,
    BR_DEFAULT_SHARED_LIMIT = 48 << 10 /* more must be dynamic, and needs opting in */
};

#endif
