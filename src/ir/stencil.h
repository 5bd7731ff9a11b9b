/* stencil.h: a map, for one shape and one set of constants, as reads of the element's neighbours.
 *
 * Its loops are unrolled, and its inputs and the gathers that keep near the element's position have
 * become NEIGHBOURs. The index arithmetic of those is gone, and their edges are the schedule's. */
#ifndef BR_IR_STENCIL_H
#define BR_IR_STENCIL_H

#include "base/box.h"
#include "ir/demand.h"
#include "ir/offsets.h"
#include "ir/summary.h"

enum { IR_STENCIL_RANK = 3, IR_MAX_GIVENS = 64 };

/* The offsets at which a parameter is read. The ranges include 0. */
typedef struct ir_footprint {
    int taps; /* distinct offsets */
    int least[IR_STENCIL_RANK], most[IR_STENCIL_RANK];
    /* On the slowest axis: the most of the offsets that are not 0 on some other, or -1 if there
     * are none. It is 0 for negative ones, which a clamped edge makes that. */
    int most_aside;
} ir_footprint;

typedef struct ir_tap {
    int param, offset[IR_STENCIL_RANK];
} ir_tap;

typedef struct ir_stencil {
    ir_kernel kernel;
    ir_summary summary; /* what it says is gathered must be stored whole */
    ir_demand demand;
    int64_t saved_work; /* in the remainders that wrapped indices took */
    int64_t row_work;   /* the part of its work that is the same all along a row */
    ir_edge edges[IR_STENCIL_RANK];
    BR_LIST(ir_tap) taps;
    ir_footprint *footprints; /* by parameter */
    uint64_t digest;          /* equal if two stencils of a kernel are */
} ir_stencil;

/* An integer constant of the call. */
typedef struct ir_given {
    ir_field field;
    uint64_t bits;
} ir_given;

typedef struct ir_circumstances {
    br_shape shape;
    uint64_t has_shape[IR_MAX_PARAMS / 64]; /* a bit for each gather of a stream of that shape */
    bool has_long_axis;                     /* past IR_SHORT_AXIS, there or in a gathered stream */
    int given_count;
    ir_given givens[IR_MAX_GIVENS];
    /* A bit for each given that has not been seen to change. Tests of those fold. */
    uint64_t steady;
} ir_circumstances;

/* For a simplified map without scatter outputs or vouts. Returns NULL if it has a loop that does
 * not unroll. `basis` gets a bit for each given that the outcome rests on. */
const ir_stencil *br_ir_stencil(br_arena *arena, const ir_kernel *kernel,
                                const ir_circumstances *call, uint64_t *basis);

#endif
