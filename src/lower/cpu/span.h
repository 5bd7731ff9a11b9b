/* span.h: loops in which a gang of SIMD lanes, each a thread in the IR, goes over positions.
 * Lanes run in lockstep, so one may read what another has just stored. */
#ifndef BR_LOWER_CPU_SPAN_H
#define BR_LOWER_CPU_SPAN_H

#include "lower/schedules.h"

/* An element with more scalars has enough independent work in it, and is not worth shuffling. */
enum { BR_MANY_SCALARS = 8 };

/* Code of this size is short enough to repeat. */
enum { BR_TIGHT_SIZE = 40 };

/* Two registers for each value hide the latency that one would leave exposed. */
static inline int usual_lanes(const br_target *target) {
    return 2 * br_simd_lanes(target->simd);
}

/* What the lanes do at their places. `done` is how far along the span the gang is. */
typedef struct br_span_work {
    void (*run)(br_lowering *l, const br_place *place, ir_inst *done, void *data);
    void *data;
    int lanes;
    int rows; /* if more than 1, it also takes the places that lie `width` apart below */
    ir_inst *width;
} br_span_work;

/* The positions from `first` up to `last`. A span starts its lanes at `first`, and may cross the
 * end of a row only if the class has short rows. A chunk may be any run. */
void br_lower_span(br_lowering *l, ir_inst *first, ir_inst *last, br_span_work work);
void br_lower_chunk(br_lowering *l, ir_inst *first, ir_inst *last, br_span_work work);

/* Leaves each operator's operands in its arrays, with the position `origin` at index 0. */
void br_stage_operands(br_lowering *l, int lanes, ir_inst *first, ir_inst *last,
                       const br_cells *arrays, ir_inst *origin);

/* A loop of gangs over `count` things, whose body only the lanes that have one run. */
typedef struct br_gangs {
    ir_for loop;
    int lanes;
    ir_inst *index; /* each lane's */
} br_gangs;

br_gangs br_open_lanes(br_lowering *l, int lanes, ir_inst *count);
/* The same for an operator on arrays that have room for whole gangs. The last gang runs whole too,
 * unless the operator has a loop, which might never end on what lies there. */
br_gangs br_open_spare_lanes(br_lowering *l, int lanes, ir_inst *count, const br_combiner *op);
void br_close_lanes(br_lowering *l, br_gangs gangs);

/* Adds the running lanes' elements after the first `count` in the arrays, which need a gang's worth
 * of room to spare. */
void br_pack_lanes(br_lowering *l, br_cells arrays, ir_inst *count, br_element value);

/* Folds the arrays' elements at 2 * `index` and the next into the one at `index`. */
void br_fold_pair(br_lowering *l, const br_combiner *op, br_cells arrays, ir_inst *index);

static inline ir_inst *distance(br_lowering *l, ir_inst *from, ir_inst *to) {
    return named("length", br_ir_convert(&l->b, IR_I32, op2(l, IR_SUB, to, from)));
}

#endif
