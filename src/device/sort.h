/* sort.h: a stable, ascending sort of packed arrays in a device's memory. */
#ifndef BR_DEVICE_SORT_H
#define BR_DEVICE_SORT_H

#include "device/device.h"

/* `from` is left as it is, unless it is `to`. The three overlap in no other way. */
typedef struct br_sort_array {
    const void *from;
    void *to, *spare;
    int size; /* of an element */
} br_sort_array;

struct br_sort_job {
    int64_t count; /* at least 2 */
    ir_type key_type;
    br_sort_array keys, values; /* the second is all zeros if there are only keys */
    int64_t greatest_key;       /* if not 0, the keys are integers from 0 to at most this */
};

br_status br_reference_sort(br_device *device, const br_sort_job *job);

#endif
