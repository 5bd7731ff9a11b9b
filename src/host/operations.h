/* operations.h: what the rewriters of streamRead and its kin share. */
#ifndef BR_HOST_OPERATIONS_H
#define BR_HOST_OPERATIONS_H

#include "host/walk.h"

typedef struct operation_call {
    const struct operation *operation;
    size_t name;
    c_values arguments;
    const ir_layout *element; /* of the streams marked `s`, or NULL if that is not known */
} operation_call;

typedef struct operation {
    const char *name;
    const c_type *(*rewrite)(walker *w, const operation_call *call); /* gives the result's type */
    const char *function;
    /* A letter for each of the first arguments: `s` for streams that share their element type, and
     * `a` for a stream of any. */
    const char *streams;
    size_t least, most;
    const char *usage;
} operation;

/* operations.c */

/* Messages from the runtime will name the argument `subject`. */
void br_walk_call_runtime(walker *w, const operation_call *call, const char *function,
                          size_t subject);

/* patterns.c */

/* Declares STREAM_SCATTER_ADD and its kin. */
void br_walk_provide_operators(walker *w);

const c_type *br_rewrite_scan(walker *w, const operation_call *call);
const c_type *br_rewrite_scatter(walker *w, const operation_call *call);
const c_type *br_rewrite_gather(walker *w, const operation_call *call);
const c_type *br_rewrite_sort(walker *w, const operation_call *call);

#endif
