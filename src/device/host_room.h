/* host_room.h: how much memory the host has left. Allocating does not tell, since Linux promises
 * more than it has and ends the process later. */
#ifndef BR_DEVICE_HOST_ROOM_H
#define BR_DEVICE_HOST_ROOM_H

#include <stdint.h>

/* In bytes, within the limits of the process's control group, or -1 if the system does not say.
 * Files in the page cache count as room. It reads several files. */
int64_t br_host_room(void);

#endif
