/* stores.h: which of a stencil group's values are worth storing. */
#ifndef BR_PLAN_STENCILS_STORES_H
#define BR_PLAN_STENCILS_STORES_H

#include "plan/wiring.h"

/* Fuses away the outputs that were stored only for the group's own calls, or can stay recipes. */
void br_drop_needless_stores(const br_graph *graph, br_wiring *wiring);

#endif
