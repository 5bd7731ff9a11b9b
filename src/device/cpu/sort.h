/* sort.h: the `cpu` device's sort. */
#ifndef BR_DEVICE_CPU_SORT_H
#define BR_DEVICE_CPU_SORT_H

#include "base/threads.h"
#include "device/sort.h"

br_status br_cpu_sort(br_device *device, br_threads *threads, const br_sort_job *job);

#endif
