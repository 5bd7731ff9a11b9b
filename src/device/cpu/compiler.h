/* compiler.h: generated C to a loaded shared library, by the system compiler or the disk cache. */
#ifndef BR_DEVICE_CPU_COMPILER_H
#define BR_DEVICE_CPU_COMPILER_H

#include "base/file.h"
#include "device/device.h"

/* `library` is a handle from dlopen. */
br_status br_cpu_build(br_device *device, br_arena *arena, br_bytes source, bool fast_math,
                       void **library);

#endif
