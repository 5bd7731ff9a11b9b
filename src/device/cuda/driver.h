/* driver.h: the driver's own handles behind the `cuda` device, for the CUDA runtime. */
#ifndef BR_DEVICE_CUDA_DRIVER_H
#define BR_DEVICE_CUDA_DRIVER_H

#include "device/cuda/staging.h"
#include "ir/grid_limits.h"

void *br_gpu_context(const br_device *device);
br_staging *br_gpu_staging(const br_device *device);
int br_gpu_handle(const br_device *device);
int br_gpu_ordinal(const br_device *device);

/* A hold on the GPU's context, for memory that others use and that may outlive the device. */
typedef struct br_gpu_lease {
    int handle;
    void *context;
} br_gpu_lease;

br_status br_gpu_begin_lease(br_device *device, br_gpu_lease *lease);

/* Frees the memory, if any, once all queues are done with it. Any thread may call it. */
void br_gpu_end_lease(const br_gpu_lease *lease, void *memory);

/* The function of a compiled block kernel, once it may be launched with that much dynamic shared
 * memory. The device's context must be current. Returns the driver's result. */
int br_gpu_function(void *compiled, int64_t shared_bytes, void **function);

#endif
