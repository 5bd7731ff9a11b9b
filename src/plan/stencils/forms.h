/* forms.h: pending calls as stencils, remembered for the shapes and constants they rest on.
 */
#ifndef BR_PLAN_STENCILS_FORMS_H
#define BR_PLAN_STENCILS_FORMS_H

#include "ir/stencil.h"
#include "plan/graph.h"

/* For a map without scatter outputs or vouts. NULL if it cannot be one. The result lasts for this
 * round of planning. */
const ir_stencil *br_stencil_of(br_graph *graph, const br_node *node);

void br_stencil_forms_release(br_graph *graph);

#endif
