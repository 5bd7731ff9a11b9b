/* loops.h: a map's loops over gathers, and which elements read the same things in them.
 *
 * A loop is *counted* if all elements reach it together and the call's constants alone give its
 * number of *trips*. A value is *closed* if constants, the position, the trips and gathers make it.
 * Any thread can then compute it, for any element and any trip, which is all that staging needs. */
#ifndef BR_IR_LOOPS_H
#define BR_IR_LOOPS_H

#include "brook/types.h"
#include "ir/ir.h"

enum { IR_AXES = BR_MAX_RANK, IR_MAX_NEST = 4, IR_MOST_TRIPS = 1 << 30 };

/* A *direction* is an axis, or IR_AXES plus the depth of a counted loop. */
enum { IR_DIRECTIONS = IR_AXES + IR_MAX_NEST };

/* What a value depends on: a bit for each direction, and these. */
enum {
    IR_ON_AXES = (1 << IR_AXES) - 1,
    IR_ON_TRIPS = (1 << IR_DIRECTIONS) - 1 - IR_ON_AXES,
    IR_ON_ELEMENT = 1 << IR_DIRECTIONS, /* an input, or control that differs among elements */
    IR_ON_STATE = 2 << IR_DIRECTIONS,   /* a variable or an array; its trips are then not noted */
    IR_ON_DEVICE = 4 << IR_DIRECTIONS   /* a gather, or arithmetic that the host cannot repeat */
};

static inline bool ir_is_closed(unsigned depends) {
    return !(depends & (IR_ON_ELEMENT | IR_ON_STATE));
}

/* The axes along which elements differ in it. */
static inline unsigned ir_axes_of(unsigned depends) {
    return depends & IR_ON_ELEMENT ? IR_ON_AXES : depends & IR_ON_AXES;
}

/* A variable that holds `first op trip * step` in each trip. */
typedef struct ir_counter {
    const ir_inst *first, *step; /* closed */
    ir_op op;                    /* ADD or SUB */
    int depth;
} ir_counter;

/* A slope is what one step in a direction adds to an index, which wraps. It is a number, or: */
enum {
    IR_STEADY = INT32_MAX,  /* the same throughout a call, like n in a[i * n + k] */
    IR_UNSTEADY = INT32_MIN /* anything else */
};

/* The gathers of one element of a stream, at closed indices. */
typedef struct ir_read {
    const ir_inst *gather;            /* the first; its operands are the indices */
    BR_LIST(const ir_inst *) scalars; /* all of them */
    const struct ir_loop *loop;       /* the innermost counted loop around it, or NULL */
    unsigned depends;
    int slopes[IR_AXES][IR_DIRECTIONS]; /* by index; 0 where that does not depend on a direction */
} ir_read;

typedef struct ir_loop {
    const ir_inst *inst;
    const ir_inst *exit; /* the IF that leaves it; only values stand before that */
    const struct ir_loop *outer;
    int number, depth;         /* among the counted loops, and within them */
    const ir_counter *counter; /* the one that `exit` tests */
    int64_t most_trips;        /* for which its counters are as described */
    int64_t fixed_trips;       /* if they are known without the constants, else -1 */
    bool has_inner;            /* a counted loop within it */
    int work[IR_ON_AXES + 1];  /* of a trip, by ir_axes_of, without reads and counted loops */
} ir_loop;

typedef struct ir_loops {
    ir_function function; /* the kernel's, or an equal one; all instructions here are this one's */
    BR_LIST(ir_loop *) loops; /* outer ones first */
    BR_LIST(ir_read *) reads; /* also those outside loops, and under any condition */
    int held[IR_ON_AXES + 1]; /* the words that stay alive through counted loops, likewise */
    bool has_own_loop;        /* one that elements do not go through together */

    /* If the kernel divides its position by a constant value, that; and the analysis of a kernel
     * that does over rows of that length what this one does over a shape of rank 1. */
    const ir_inst *row_length;
    const struct ir_loops *in_rows;

    /* By id. A region is IR_ON_ELEMENT unless all elements that enter it go through it together. */
    unsigned *depends;
    const ir_counter **counter_of; /* a GET */
    const ir_loop **loop_of;       /* a LOOP */
    const ir_read **read_of;       /* a GATHER */
} ir_loops;

/* For a simplified kernel; NULL unless it is a map that only writes plain outputs, and has a read
 * or a loop. Without `has_long_axis` float indices become integers first, as whole_indices.h says.
 * Slopes hold while no axis is longer than INT32_MAX. */
const ir_loops *br_ir_find_loops(br_arena *arena, const ir_kernel *kernel, bool has_long_axis);

/* Two steps of that, in loop_costs.c and flat_rows.c. The second returns the row length. */
void br_ir_cost_loops(br_arena *arena, ir_loops *loops);
const ir_inst *br_ir_cut_into_rows(br_arena *arena, const ir_loops *loops, ir_function *function);

/* loop_values.c */

int br_ir_slope(const ir_loops *loops, const ir_inst *value, int direction);

/* If a read walks along its stream's rows on a slower axis than x, and across them on x, that axis.
 * Else 0. */
int br_ir_turned_axis(const ir_read *read);

/* The rest computes on the host, to choose a schedule for a call. */

typedef struct ir_point {
    uint64_t (*constant)(const void *data, ir_field field); /* its bits */
    const void *data;
    int64_t at[IR_DIRECTIONS];
} ir_point;

/* The bits of a closed value that is not IR_ON_DEVICE. */
uint64_t br_ir_value_at(const ir_loops *loops, const ir_inst *value, const ir_point *point);

/* -1 if there are too many, or the counter would wrap or round. Nothing above then holds. */
int64_t br_ir_trips(const ir_loops *loops, const ir_loop *loop, const ir_point *point);

/* An index over a box of positions and trips: first + the sum of slope * steps, with no wrap. */
typedef struct ir_span {
    int64_t first, least, most;
    int64_t slopes[IR_DIRECTIONS];
} ir_span;

/* For `counts` steps, at least 1, in each direction from `origin`. False if the index is not so. */
bool br_ir_span(const ir_loops *loops, const ir_read *read, int index, const ir_point *origin,
                const int64_t counts[IR_DIRECTIONS], ir_span *span);

#endif
