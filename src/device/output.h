/* output.h: printf in block kernels, on devices that are not GPUs. As on a GPU, the text reaches
 * standard output only when the host next waits for the device. */
#ifndef BR_DEVICE_OUTPUT_H
#define BR_DEVICE_OUTPUT_H

#include "device/device.h"

/* `arguments` are constants' bits, as IR_PRINT describes them; %s takes a host address. Any thread
 * of a launch may call it. */
void br_device_print(br_device *device, const char *format, const uint64_t *arguments);

/* Between launches: writes the text out, or forgets it, as the child of a fork must. */
void br_device_flush_output(br_device *device);
void br_device_drop_output(br_device *device);

#endif
