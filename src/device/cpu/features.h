/* features.h: what this machine's processor and math library offer. */
#ifndef BR_DEVICE_CPU_FEATURES_H
#define BR_DEVICE_CPU_FEATURES_H

#include "lower/target.h"

/* The best target whose SIMD is no wider than `widest`. */
br_target br_cpu_target(br_simd widest);

/* The compiler flags that select the target. They are spelt out, rather than -march=native, so
 * that they can be part of the cache key. */
const char *br_cpu_flags(const br_target *target);

const char *br_cpu_model(br_arena *arena);

/* The clock rate that the system reports, or 0. */
int br_cpu_kilohertz(br_arena *arena);

#endif
