/* sort.h: sorting. It does not wait in the graph: it computes its inputs and runs at once. */
#ifndef BR_PLAN_SORT_H
#define BR_PLAN_SORT_H

#include "plan/graph.h"

/* The caller holds `input` as a stream does, and must drop it after the sort: if nothing else can
 * read it, `output` takes its memory. `output` is new from br_value_create, with the same element
 * size and count, and may have a destination. */
typedef struct br_sort_operand {
    br_value *input, *output;
    bool keeps_input; /* the caller may still need it after all */
} br_sort_operand;

typedef struct br_sort_call {
    ir_type key_type;             /* in memory */
    br_sort_operand keys, values; /* the second is all NULL if there are only keys */
    const char *name;             /* of the user's call, for failures */
    ir_location site;
    int64_t greatest_key; /* as in br_sort_job */
    bool is_uncounted;    /* another step of the call counts as its launch */
} br_sort_call;

/* Ascending and stable; the zeros are equal and NaNs come last. It counts one launch and no call.
 * A failure, its own or an input's, marks both outputs. */
void br_sort_values(br_graph *graph, const br_sort_call *call);

/* The same, but a lack of memory is returned, and leaves all four values as they were. */
br_status br_try_to_sort(br_graph *graph, const br_sort_call *call);

/* The least that a sort needs at once: its operands, and as much to spare. */
static inline int64_t br_bytes_to_sort(const br_sort_call *call) {
    return 2 * (br_value_bytes(call->keys.input) +
                (call->values.input ? br_value_bytes(call->values.input) : 0));
}

#endif
