/* count.h: the arithmetic and the accesses of one element or thread of a kernel, as it is written.
 * A loop counts as often as it repeats, if that follows from the constants. */
#ifndef BR_IR_COUNT_H
#define BR_IR_COUNT_H

#include "base/box.h"
#include "ir/ir.h"

/* What is known of a call. */
typedef struct ir_call_facts {
    const void *const *constants;   /* for each parameter its bytes, or NULL if it is a stream */
    br_shape shape;                 /* of a stream kernel */
    uint32_t blocks[3], threads[3]; /* of a block kernel */
} ir_call_facts;

typedef enum ir_precision { IR_SINGLE, IR_DOUBLE, IR_PRECISIONS } ir_precision;

/* Operations by what they cost a device. Those on integers stand with single precision. */
typedef struct ir_effort {
    double steps[IR_PRECISIONS];     /* each as quick as a multiply-add */
    double divisions[IR_PRECISIONS]; /* and square roots */
    double sines[IR_PRECISIONS];     /* library functions, each weighed against a sine */
} ir_effort;

void br_ir_add_effort(ir_effort *sum, const ir_effort *more, double times);

typedef struct ir_counts {
    /* A multiply-add is two flops, and a division or a library function one. The other operations
     * are those on integers, and comparisons, selections and conversions. */
    double flops, other_operations;
    ir_effort effort;
    double loaded_bytes, stored_bytes; /* through a block kernel's pointers to global memory */
    double *indexed_bytes;             /* for each parameter: gathered from it or scattered to it */
    /* The counts depend on the data or the position. They then are those of the costlier branch, of
     * the middle element, and of a loop's bound, or of a usual length if it has none. */
    bool is_guess;
} ir_counts;

/* The floating-point mode must be IEEE. */
ir_counts br_ir_count(br_arena *arena, const ir_kernel *kernel, const ir_call_facts *facts);

#endif
