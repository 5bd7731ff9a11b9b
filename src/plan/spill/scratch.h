/* scratch.h: a list of scratch files, each a store that may be written over until it is frozen. */
#ifndef BR_PLAN_SPILL_SCRATCH_H
#define BR_PLAN_SPILL_SCRATCH_H

#include "plan/store.h"

typedef struct br_scratch br_scratch;

/* An unwritten store for the box. It leaves the list when it is destroyed. */
br_status br_scratch_create(br_scratch **list, const br_box *box, int element_size,
                            br_store **store);

void br_scratch_freeze(br_scratch *list);

#endif
