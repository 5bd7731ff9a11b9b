/* passes.h: a map that exceeds the limits, as several that keep them. */
#ifndef BR_PLAN_SPLIT_PASSES_H
#define BR_PLAN_SPLIT_PASSES_H

#include "plan/split/flat.h"

/* Streams are numbered as the split kernel's parameters, and then come the temporaries. */
typedef struct br_pass {
    br_kernel kernel;
    const int *streams; /* for each of its parameters; a constant is its parent's of that number */
} br_pass;

typedef struct br_passes {
    br_pass *items;
    int count, stream_count;
    const int *last_readers; /* the last pass that reads each temporary, by its stream number */
    int64_t cost;
} br_passes;

/* The passes live in `module`, which must have the kernel's module as its parent. */
br_status br_split_kernel(const br_split_job *job, br_module *module, br_passes *passes);

#endif
