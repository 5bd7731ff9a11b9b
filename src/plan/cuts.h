/* cuts.h: launches that have only a part of what they gather from or scatter to. */
#ifndef BR_PLAN_CUTS_H
#define BR_PLAN_CUTS_H

#include "plan/reach.h"

/* Sets wiring->holdings of the GATHER wires to holdings on the device that cover what the positions
 * reach. If there is none, the reach is brought; but for all of the group's positions the whole
 * value is, since later calls are likely to want it. */
br_status br_hold_gathers(br_graph *graph, br_wiring *wiring, const br_box *positions);

/* Notes in the wires how their holdings are cut. Returns the longest cut axis, or 0. */
int64_t br_note_cuts(br_wiring *wiring);

/* A BR_SCALAR_WIRE_FIRST or BR_SCALAR_WIRE_HELD. */
int64_t br_cut_scalar(const br_wiring *wiring, const br_scalar_source *source);

/* Calls `launch` for wires that are held. Under BROOK_DEBUG=pieces, each gather and scatter output
 * meanwhile has a buffer of nothing but its reach. */
br_status br_launch_on_reach(br_graph *graph, br_wiring *wiring, const br_box *positions,
                             br_status (*launch)(void *data, const br_box *positions), void *data);

#endif
