#include "roofline/model.h"

#include <math.h>

/* A launch that outgrows the cache still finds some of its data there. Up to this many times the
 * cache's size, the time grows smoothly to that of memory. */
enum { CACHE_REACH = 4 };

double br_predict_memory(const br_calibration *device, double bytes) {
    double size = device->cache_bytes;
    if (device->cache_bandwidth <= device->bandwidth || bytes >= CACHE_REACH * size)
        return bytes / device->bandwidth;
    double missed = fmax(bytes - size, 0) * CACHE_REACH / (CACHE_REACH - 1);
    return missed / device->bandwidth + (bytes - missed) / device->cache_bandwidth;
}

static double time_for(double count, double rate) {
    return count > 0 && rate > 0 ? count / rate : 0;
}

double br_predict_arithmetic(const br_calibration *device, const br_work *work) {
    const ir_effort *effort = &work->effort;
    double seconds = 0;
    for (int i = 0; i < IR_PRECISIONS; i++)
        seconds += time_for(2 * effort->steps[i], device->peak[i]) +
                   time_for(effort->divisions[i], device->divisions[i]) +
                   time_for(effort->sines[i], device->sines[i]);
    return work->elements > 0 ? seconds * fmax(device->width / work->elements, 1) : seconds;
}

double br_predict_launch(const br_calibration *device, const br_work *work) {
    return device->launch +
           fmax(br_predict_memory(device, work->bytes), br_predict_arithmetic(device, work));
}

double br_predict_upload(const br_calibration *device, double bytes) {
    return bytes > 0 ? device->latency + time_for(bytes, device->upload) : 0;
}

double br_predict_download(const br_calibration *device, double bytes) {
    return bytes > 0 ? device->latency + time_for(bytes, device->download) : 0;
}
