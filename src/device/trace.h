/* trace.h: what BROOK_TRACE records of a device: its compiles, transfers and launches. Without a
 * trace each of these does nothing. Tracing fails no work and waits for none: an event is written
 * once the device is seen to have passed it. */
#ifndef BR_DEVICE_TRACE_H
#define BR_DEVICE_TRACE_H

#include "device/device.h"

/* Opens the settings' file, if they name one. */
br_status br_trace_open(br_device *device);
void br_trace_close(br_device *device);

/* Waits for the events that are still to be written. `is_exiting` has later ones written at once.
 */
void br_trace_flush(br_device *device, bool is_exiting);

/* In the child of a fork. */
void br_trace_forked(br_device *device);

/* A launch is what users count as one. Its time is that of its steps, between which it may compile
 * or copy. `details` are members of a JSON object, each followed by a comma. */
void br_trace_begin_launch(br_device *device, const char *name, void *queue);
void br_trace_begin_step(br_device *device);
br_status br_trace_end_step(br_device *device, br_status status); /* returns `status` */
void br_trace_end_launch(br_device *device, const char *details);

#define BR_TRACE_STEP(device, work) (br_trace_begin_step(device), br_trace_end_step(device, work))

/* Other threads may use the device between these two. A transfer that `holds_host` is timed there,
 * and any other on the queue. */
typedef struct br_span br_span;
br_span *br_trace_begin_transfer(br_device *device, br_direction direction, bool holds_host,
                                 void *queue);
void br_trace_end_transfer(br_device *device, br_span *span, int64_t bytes);

/* A compile from `start` until now. Within a launch it has the name of that. */
void br_trace_compile(br_device *device, const char *name, int64_t start, bool was_cached);

/* Something else that the host did for the device from `start` until now. */
void br_trace_note(br_device *device, const char *category, const char *name, int64_t start);

#endif
