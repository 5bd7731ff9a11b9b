/* dag.h: cutting a graph of operations into passes that keep the limits, at a low cost.
 * Nothing here knows the IR. */
#ifndef BR_PLAN_SPLIT_DAG_H
#define BR_PLAN_SPLIT_DAG_H

#include "plan/limits.h"

/* The cost of a cut is that of its passes, the bytes of an element of each stream that a pass reads
 * or writes, and the work of each vertex every time that it runs. The unit is an addition. */
enum { BR_PASS_COST = 128, BR_BYTE_COST = 4 };

enum { BR_TEMPORARY_SCALARS = 4, BR_MAX_PASSES = 4096, BR_NONE = -1 };

typedef BR_LIST(int) br_numbers;

typedef enum br_vertex_kind {
    BR_VERTEX_LOAD,   /* a scalar of an input: it needs its stream, and nothing else */
    BR_VERTEX_VALUE,  /* any other scalar */
    BR_VERTEX_PART,   /* a loop or the like. Only values use it: those that it yields */
    BR_VERTEX_RESULT, /* stores an output's element, scalar by scalar as each is known */
    BR_VERTEX_EFFECT  /* scatters or pushes */
} br_vertex_kind;

typedef struct br_vertex {
    br_vertex_kind kind;
    br_numbers operands; /* distinct, earlier vertices */
    br_numbers streams;  /* that it reads by itself */
    int instructions;
    int registers; /* that a part or an effect needs within itself */
    int64_t work;
    int bytes;  /* of a load or a value */
    int output; /* the stream that a result or an effect writes */
    int after;  /* for an effect: the earlier one on that stream, or BR_NONE */
    int origin; /* its number in the graph as it was given */
} br_vertex;

static inline bool br_is_sink(const br_vertex *vertex) {
    return vertex->kind >= BR_VERTEX_RESULT;
}

typedef struct br_dag_stream {
    int bytes, buffers;
} br_dag_stream;

/* A sink depends on each vertex. No stream is both read and written. */
typedef struct br_dag {
    br_vertex *vertices;
    const br_dag_stream *streams;
    int count, stream_count;
    br_limits limits;
} br_dag;

/* A scalar on its way through a temporary stream. */
typedef struct br_carried {
    int vertex, temporary;
} br_carried;

typedef struct br_cut_pass {
    br_numbers vertices; /* what it runs, in order; no loads */
    BR_LIST(br_carried) loads, stores;
} br_cut_pass;

/* A temporary has more than BR_TEMPORARY_SCALARS only where one vertex needs more than the inputs
 * of a pass could otherwise bring. */
typedef struct br_cut {
    BR_LIST(br_cut_pass) passes;
    int temporary_count;
    int64_t cost;
    /* If there is no cut: the vertex that fits no pass, and what it needs. Or BR_NONE, if there
     * would be more than BR_MAX_PASSES. */
    int culprit;
    br_limits needs;
} br_cut;

/* The same graph always gives the same cut. Returns false if it finds none. */
bool br_cut_dag(br_arena *arena, const br_dag *dag, br_cut *cut);

#endif
