/* general.h: planning for a device that has no compiler.
 *
 * Its code was compiled ahead, so each call runs alone, in one of a few forms that take any shapes.
 * Nothing in a form may depend on the arguments: not on which are the same stream, on which outputs
 * are read, or on which inputs could be overwritten. src/cli/module rehearses calls that reach
 * every form, so a new form needs a call there. */
#ifndef BR_PLAN_GENERAL_H
#define BR_PLAN_GENERAL_H

#include "device/precompiled.h"
#include "plan/wiring.h"

/* With no code at all, "auto" is about to leave for a GPU that has a compiler. */
static inline bool br_is_general(const br_graph *graph) {
    return graph->settings->debug.general ||
           (*graph->here->device.missing && (!graph->placer || br_precompiled_packs() > 0));
}

/* Lets the CPU take the instruction set that the loaded modules have code for. No group may be
 * running. */
void br_follow_precompiled(br_graph *graph);

/* Values in the place of the outputs that nobody can read. */
typedef struct br_unread {
    br_value *values[IR_MAX_PARAMS];
    int count;
} br_unread;

/* Has the call store all of its outputs. Drop `unread` once it has run, or after a failure. */
br_status br_store_all_outputs(br_graph *graph, br_node *node, br_unread *unread);
void br_drop_unread(br_graph *graph, br_unread *unread);

/* Replaces the wiring's class and cuts by the form that covers them. */
void br_generalise(br_wiring *wiring);

#endif
