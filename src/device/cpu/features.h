/* features.h: what this machine's processor and math library offer. */
#ifndef BR_DEVICE_CPU_FEATURES_H
#define BR_DEVICE_CPU_FEATURES_H

#include "device/device.h"

/* The best target whose SIMD is no wider than `widest`. */
br_target br_cpu_target(br_simd widest);

/* For code that is compiled ahead, and so must not depend on this processor. False if that is of
 * another family. */
bool br_cpu_target_ahead(br_simd simd, br_target *target);

/* Sets the device's. With no compiler, it is the one that most of the loaded modules have code for.
 */
void br_cpu_choose_target(br_device *device);

/* The compiler flags that select the target. They are spelt out, rather than -march=native, so
 * that they can be part of the cache key. */
const char *br_cpu_flags(const br_target *target);

const char *br_cpu_model(br_arena *arena);

/* The clock rate that the system reports, or 0. */
int br_cpu_kilohertz(br_arena *arena);

#endif
