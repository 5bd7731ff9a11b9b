/* startup.h: a process can time the start of a GPU's driver only once. */
#ifndef BR_ROOFLINE_STARTUP_H
#define BR_ROOFLINE_STARTUP_H

#include "device/settings.h"

/* Whether this process has loaded the device's driver. */
bool br_driver_has_started(const char *device);

/* The first start after a boot takes more than twice as long as later ones. This lets a child make
 * that one, if it can, and waits for it. The driver must not have started. */
void br_rehearse_start(const br_settings *settings, const char *device);

#endif
