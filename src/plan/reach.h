/* reach.h: the part of each value that a group can touch from a box of its positions.
 *
 * It is proved from the calls' code and constants, and is the whole value where nothing is proved.
 * A launch needs no more than that: it runs with any holding whose box covers the reach. */
#ifndef BR_PLAN_REACH_H
#define BR_PLAN_REACH_H

#include "base/cyclic.h"
#include "plan/wiring.h"

/* Whether kernels choose the wire's elements by indices of their own. */
static inline bool br_is_indexed(const br_wire *wire) {
    return wire->role == BR_WIRE_GATHER ||
           (wire->role == BR_WIRE_TARGET && wire->param->kind == IR_PARAM_SCATTER);
}

/* Fills in a box for each wire, from positions that are not empty:
 *
 * - INPUT, OUTPUT and FUSED: the positions.
 * - GATHER, and the TARGET of a scatter output: a box that may be cyclic, and has at least one
 *   element unless the value has none. If it passes an end, it lies where it overlaps the positions
 *   most: the first rows of a wrapped stencil reach from row -1, the last ones to row `extent`.
 * - Any other: the whole value.
 *
 * The answer depends on nothing but the calls and the box, so processes agree about it. */
br_status br_find_reach(const br_graph *graph, const br_wiring *wiring, const br_box *positions,
                        br_box *reach);

#endif
