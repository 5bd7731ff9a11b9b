/* pipeline.h: how the calls of a stencil group follow each other through a stream.
 *
 * A block takes a tile of the faster axes and sweeps along the slowest, one slice at a time. Each
 * stage works a few slices behind those that it reads, so only a few slices of each field exist at
 * once. A stream of rank 1 is a single slice. */
#ifndef BR_LOWER_STENCIL_PIPELINE_H
#define BR_LOWER_STENCIL_PIPELINE_H

#include "ir/stencil.h"
#include "lower/lower.h"

enum { BR_MAX_STENCIL_CALLS = 96, BR_MAX_STENCIL_WIRES = 192, BR_FROM_MEMORY = -1 };

typedef struct br_timing {
    int lead; /* the slices by which it is ahead of the last stage */
    /* How far it is needed beyond what the block stores. */
    int before[IR_STENCIL_RANK], after[IR_STENCIL_RANK];
} br_timing;

/* Calls that read each other's results only at the element's own position. */
typedef struct br_stage {
    int first_call, end_call;
    br_timing timing;
} br_stage;

/* What a wire carries. */
typedef struct br_field {
    int stage;    /* that makes it, or BR_FROM_MEMORY */
    bool is_read; /* by a later stage, as a neighbour */
    br_timing timing;
    int oldest; /* how many slices before the newest are still read */
    int radius[IR_STENCIL_RANK];
    bool has_corners; /* it is read off the axes */
} br_field;

typedef struct br_pipeline {
    int rank, slow; /* `slow` is the axis of the sweep */
    ir_edge edges[IR_STENCIL_RANK];
    br_timing all; /* the most of any stage or field */
    int warm_up;   /* the steps of a sweep before the last stage has its first slice */
    int stage_count;
    br_stage stages[BR_MAX_STENCIL_CALLS];
    br_field fields[BR_MAX_STENCIL_WIRES]; /* by wire */
} br_pipeline;

static inline bool br_is_loaded(const br_pipeline *p, int wire) {
    return p->fields[wire].stage == BR_FROM_MEMORY && p->fields[wire].is_read;
}

/* The wire that a stencil's NEIGHBOURs of this parameter read. */
static inline int br_read_wire(const br_group_call *call, int param) {
    return call->kernel->params[param].kind == IR_PARAM_OUTPUT ? call->ports[param].previous
                                                               : call->ports[param].wire;
}

/* Returns false if the calls disagree about an edge. */
bool br_plan_pipeline(const br_target *target, const br_group *group, int rank,
                      br_pipeline *pipeline);

#endif
