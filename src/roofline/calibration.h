/* calibration.h: what a device can do, measured once and kept in the kernels' cache.
 * `device` is a name such as "cpu", "cuda" or "gl:1", and not "auto". Of the settings, the cache's
 * folder, the threads and the SIMD count. */
#ifndef BR_ROOFLINE_CALIBRATION_H
#define BR_ROOFLINE_CALIBRATION_H

#include "device/settings.h"
#include "ir/count.h"

/* Rates are per second, and times in seconds. */
typedef struct br_calibration {
    double peak[IR_PRECISIONS];      /* flops, in multiply-adds */
    double divisions[IR_PRECISIONS]; /* and square roots */
    double sines[IR_PRECISIONS];
    double width;     /* the fewest elements that keep all of it busy; may be 0 */
    double bandwidth; /* bytes read and written */
    double cache_bandwidth, cache_bytes; /* the same for a launch of at most that size; may be 0 */
    double upload, download, latency;    /* its link; all 0 if it works in the host's memory */
    double launch;
    double compile; /* of a small kernel that is not in the cache */
    double startup; /* of its driver, in a new process */
    bool is_measured;
} br_calibration;

/* The cached one, or else usual figures for such a device. It starts no driver, loads no library
 * and measures nothing. */
br_calibration br_calibration_find(const br_settings *settings, const char *device);

/* The cached one, unless there is none or `again` is set: then it opens the device, measures it for
 * a second or two, and stores the result if it can. Processes take turns. The start-up is measured
 * only if this process has not started the driver yet. A context's lock may be held. */
br_status br_calibrate(const br_settings *settings, const char *device, bool again,
                       br_calibration *calibration);

/* False if the cache would not keep a measurement, so that every run would pay for its own. */
bool br_calibration_would_last(const br_settings *settings);

void br_calibration_store(const br_settings *settings, const char *device,
                          const br_calibration *calibration);

/* For tests: if set, and true for a device, it overrules the cache and all measuring. */
extern bool (*br_calibration_supplier)(const char *device, br_calibration *calibration);

#endif
