/* compute.h: when pending calls run. A failure is never returned from here: it marks the values
 * that it leaves without elements, and is reported when one of them is read. */
#ifndef BR_PLAN_COMPUTE_H
#define BR_PLAN_COMPUTE_H

#include "plan/graph.h"

/* Call before recording a call of `kernel`, to keep the number of pending calls bounded. */
void br_make_room_for_call(br_graph *graph, const br_kernel *kernel, int line);

/* Adds a filled-in call. The reference device runs it now. */
void br_record_call(br_graph *graph, br_node *node);

/* Each of these leaves some values not pending: one, all, or all that read wrapped memory. */
void br_compute(br_graph *graph, br_value *value, br_stop occasion);
void br_compute_all(br_graph *graph, br_stop occasion);
void br_compute_readers(br_graph *graph, const br_wrap *wrap);

/* Runs the pending calls if their inputs take more memory than their results would. `leaving` is
 * a value that its stream is about to let go of, or NULL. */
void br_relieve_memory(br_graph *graph, br_value *leaving);

#endif
