/* cache.h: which nodes must be split. A context keeps their passes, so that a loop splits once. */
#ifndef BR_PLAN_SPLIT_CACHE_H
#define BR_PLAN_SPLIT_CACHE_H

#include "plan/adapters/recording.h"
#include "plan/split/passes.h"

/* Sets `passes` to NULL if the node can run as it is, and is BR_ERROR_LIMIT if it can run in no
 * way. The passes last until the next call, and their kernels while a node uses them. */
br_status br_find_passes(br_graph *graph, const br_kernel *kernel, const br_shape *shape,
                         const br_slot *slots, const br_passes **passes);

void br_splits_release(br_graph *graph);

#endif
