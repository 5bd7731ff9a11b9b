/* admission.h: whether a fused group is worth compiling. A loop whose calls come in no fixed order
 * makes a new group every time, and would spend its whole life in the compiler. */
#ifndef BR_PLAN_ADMISSION_H
#define BR_PLAN_ADMISSION_H

#include "plan/wiring.h"

/* If not, its calls should run one by one, which gives the same bits. */
bool br_admit_group(br_graph *graph, const br_wiring *wiring);

#endif
