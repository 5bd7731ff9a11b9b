/* products.h: matrix products against plain C, on small whole numbers, which every order of
 * summing gets exactly. */
#ifndef PRODUCTS_H
#define PRODUCTS_H

#include "brook/array.h"
#include "fixture.h"

/* As the array is stored. */
typedef struct factor {
    int rank;
    int64_t shape[BR_MAX_RANK];
    bool is_transposed;
} factor;

#define PLAIN(...) ((factor){BR_COUNTOF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define TURNED(...) ((factor){BR_COUNTOF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}, true})

/* The type is "int", "float" or "double". */
void check_product(const char *type, factor left, factor right);

/* Replaces the context by one with a trace. The second ends that, and counts its launches with the
 * schedule. */
void begin_tracing(br_context_desc desc);
int count_traced(const char *schedule);

#endif
