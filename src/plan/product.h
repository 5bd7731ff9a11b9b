/* product.h: a matrix product by the device's library. Like a sort it does not wait in the graph:
 * it computes its inputs and runs at once. */
#ifndef BR_PLAN_PRODUCT_H
#define BR_PLAN_PRODUCT_H

#include "device/product.h"
#include "plan/work.h"

/* The caller holds the values as a stream does. `result` is new from br_value_create. */
typedef struct br_product_call {
    br_product_job job; /* without its memory */
    br_value *left, *right, *result;
    const char *name;    /* of the user's call, for the trace and for failures */
    const char *library; /* set by br_multiply_values */
} br_product_call;

br_work br_work_of_product(const br_product_call *call);

/* False if the product is left to a kernel. Otherwise it counts one call and one launch, and a
 * failure marks the result. */
bool br_multiply_values(br_graph *graph, br_product_call *call);

#endif
