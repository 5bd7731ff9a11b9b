/* vertices.h: a flat kernel as a graph to be cut. */
#ifndef BR_PLAN_SPLIT_VERTICES_H
#define BR_PLAN_SPLIT_VERTICES_H

#include "plan/split/flat.h"

typedef BR_LIST(const ir_inst *) br_instructions;

/* Constants, arguments and positions have no vertex. An output's RESULTs share one, and so do all
 * the parts that push to a vout. */
typedef struct br_flat_graph {
    br_dag dag;
    br_instructions *contents; /* of each vertex */
} br_flat_graph;

/* Stream 2p is parameter p as it is read, and 2p + 1 as it is written. */
br_flat_graph br_graph_of_flat(br_arena *arena, const br_split_job *job, const br_flat *flat);

#endif
