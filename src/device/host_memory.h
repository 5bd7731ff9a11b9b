/* host_memory.h: the driver functions for devices whose memory is the host's. */
#ifndef BR_DEVICE_HOST_MEMORY_H
#define BR_DEVICE_HOST_MEMORY_H

#include "device/device.h"

br_status br_host_allocate(br_device *device, int64_t size, void **memory);
void br_host_release(br_device *device, void *memory, int64_t size);
br_status br_host_zero(br_device *device, void *memory, int64_t size);
br_status br_host_copy(br_device *device, br_direction direction, void *to, const void *from,
                       int64_t size);

#endif
