/* wiring.h: a group of pending calls, described by its structure alone so that it can share a
 * compiled plan with every group like it. */
#ifndef BR_PLAN_WIRING_H
#define BR_PLAN_WIRING_H

#include "lower/lower.h"
#include "plan/fuse.h"

enum { BR_MAX_WIRES = 2 * BR_MAX_GROUP_PARAMS };

typedef struct br_wiring {
    br_group group;
    br_node *const *nodes;
    br_group_kind kind;
    int ending;                 /* the call that decides the kind, or the first of them */
    int results[IR_MAX_PARAMS]; /* the wires of such calls' accumulators and vouts */
    int result_count;
    bool uses_position, fast_math;
    br_tile_class stencil_tile;
    const br_node *culprit; /* set if a launch's failure is this call's alone */
    bool has_spent_inputs;  /* a launch may have written over some */

    br_group_call calls[BR_MAX_PENDING];
    br_port ports[BR_MAX_GROUP_PARAMS];
    /* For each wire: */
    br_wire wires[BR_MAX_WIRES];
    br_value *values[BR_MAX_WIRES];
    br_holding *holdings[BR_MAX_WIRES]; /* for the launch at hand */
    int donors[BR_MAX_WIRES];           /* the input that an in-place output overwrites */
    int port_count;
} br_wiring;

static inline const br_shape *br_group_shape(const br_wiring *wiring) {
    return &wiring->nodes[0]->shape;
}

/* All of the group's positions. */
static inline br_box br_group_box(const br_wiring *wiring) {
    return (br_box){.shape = *br_group_shape(wiring)};
}

/* `number` counts within `results`. */
static inline br_value *br_result_of(const br_wiring *wiring, int number) {
    return wiring->values[wiring->results[number]];
}

static inline int br_result_size(const br_wiring *wiring, int number) {
    return br_result_of(wiring, number)->element_size;
}

/* Whether the wire has an element in memory for each position. */
static inline bool br_is_elementwise(const br_wire *wire) {
    return wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT;
}

static inline bool br_is_vout(const br_wiring *wiring, int wire) {
    return wiring->wires[wire].role == BR_WIRE_RESULT && wiring->kind == BR_GROUP_FILTER;
}

/* Wires up one group of a partition. Its shape class is left for each launch to fill in. */
void br_wire_group(br_graph *graph, br_node *const *nodes, int count, br_wiring *wiring);

/* The same for the calls of several groups, as these stencils. Each value has one wire. */
void br_wire_stencils(br_graph *graph, br_node *const *nodes,
                      const struct ir_stencil *const *stencils, int count, br_wiring *wiring);

/* The stored value that an INPUT or a GATHER reads, or that a TARGET starts as; otherwise NULL. */
br_value *br_source_of(const br_wiring *wiring, int wire);

/* Whether nothing will need br_source_of the wire once the group has run, and the group needs each
 * element only where it writes. */
bool br_source_ends(const br_wiring *wiring, int wire);

/* After a failed run that left the inputs intact. */
void br_unwire_holdings(br_wiring *wiring);

/* Of the calls, and of how they are connected. */
uint64_t br_hash_structure(const br_wiring *wiring);

/* Lets wires of this role overwrite inputs that die with the group and that it reads element by
 * element. The inputs' holdings must be set. */
void br_wire_in_place(const br_graph *graph, br_wiring *wiring, br_wire_role role);

#endif
