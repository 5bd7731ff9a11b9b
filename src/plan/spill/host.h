/* host.h: stores in host memory. */
#ifndef BR_PLAN_SPILL_HOST_H
#define BR_PLAN_SPILL_HOST_H

#include "plan/graph.h"

br_status br_host_store_create(br_graph *graph, int64_t size, br_store **store);

#endif
