/* identity.h: what the system's files tell of a device, in some microseconds and without its
 * driver. */
#ifndef BR_ROOFLINE_IDENTITY_H
#define BR_ROOFLINE_IDENTITY_H

#include "device/settings.h"

/* False if there is surely no such hardware for this process. Opening it may still fail. */
bool br_device_may_exist(const char *device);

/* Text that changes when the device, or what decides its speed, does. */
const char *br_device_identity(br_arena *arena, const br_settings *settings, const char *device);

/* Whether `device` is `driver` or `driver`:N. */
bool br_device_is(const char *device, const char *driver);

#endif
