/* call.h: a call of a stream kernel, whose arguments have the right types. */
#ifndef BR_API_CALL_H
#define BR_API_CALL_H

#include "api/arguments.h"
#include "api/operation.h"

typedef struct br_kernel_call {
    br_kernel *kernel;
    const ir_param *params;
    const br_arg *args;
    int count;
    ir_location site;
    const br_call_desc *range; /* if it gives an offset or a size */
    uint64_t spent;            /* as in br_call_desc */
    br_context *context;

    /* What br_check_shapes finds. */
    br_shape whole;  /* that inputs are resized to; a reduction's input's */
    int rank;        /* of that shape, as its streams were declared */
    br_box box;      /* the positions that run */
    br_shape folded; /* a reduction's result, on the axes of its input */
} br_kernel_call;

static inline br_stream *br_call_stream(const br_kernel_call *c, int index) {
    return c->args[index].kind == ARG_STREAM ? c->args[index].as.stream : NULL;
}

/* The first parameter of this kind, or -1. */
int br_find_param(const br_kernel_call *c, ir_param_kind kind);

/* All that needs the lock. */
br_status br_check_shapes(br_kernel_call *c);

#endif
