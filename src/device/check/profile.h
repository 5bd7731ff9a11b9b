/* profile.h: what each source line of a block kernel would cost a GPU's warps. */
#ifndef BR_DEVICE_CHECK_PROFILE_H
#define BR_DEVICE_CHECK_PROFILE_H

#include "device/check/machine.h"

#include <stdio.h>

/* One request is one warp's run of an access. Its cost is in 32-byte sectors for global memory,
 * and in passes over the banks for shared memory. For a branch, the cost is how often it split. */
typedef struct br_tally {
    int64_t requests, lanes, cost, ideal;
} br_tally;

typedef struct br_step_tallies {
    br_tally global, shared;
    int64_t splits;
} br_step_tallies;

/* Counts a request for `width` bytes in each of `lanes`. `places` has their byte addresses. */
void br_tally_global(br_tally *tally, uint32_t lanes, const uint64_t *places, int width);
void br_tally_shared(br_tally *tally, uint32_t lanes, const uint64_t *places, int width);

/* Starts as {0}. */
typedef struct br_profile {
    br_arena arena;
    BR_LIST(struct br_kernel_profile *) kernels; /* in order of first launch */
} br_profile;

typedef struct br_launch_profile {
    const br_code *code;
    ir_location kernel;
    int64_t warps;
    br_step_count *counts; /* these two by step */
    br_step_tallies *tallies;
} br_launch_profile;

br_status br_profile_add(br_profile *profile, const br_launch_profile *launch);
br_status br_profile_print(const br_profile *profile, FILE *out);

/* Leaves it empty. */
void br_profile_release(br_profile *profile);

#endif
