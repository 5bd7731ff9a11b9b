/* gpu_sort.h: the sort of `cuda` and `gl`, and of `check` when it stands in for a GPU. */
#ifndef BR_PLAN_GPU_SORT_H
#define BR_PLAN_GPU_SORT_H

#include "device/sort.h"
#include "plan/graph.h"

/* It counts no calls or launches. */
br_status br_gpu_sort(br_graph *graph, const br_sort_job *job);

#endif
