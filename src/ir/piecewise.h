/* piecewise.h: integers and truths as functions of the position on one axis, linear in pieces.
 * That is what indices with clamped, wrapped or mirrored edges are, however they are written. */
#ifndef BR_IR_PIECEWISE_H
#define BR_IR_PIECEWISE_H

#include "ir/ir.h"

enum { IR_MAX_PIECES = 12, IR_NO_AXIS = -1 };

/* base + slope * position, from the end of the piece before it up to `end`. */
typedef struct ir_piece {
    int64_t end, base, slope;
} ir_piece;

/* NULL stands for a value that is not known, in operands and results alike. */
typedef struct ir_piecewise {
    int axis; /* IR_NO_AXIS for a constant */
    int count;
    ir_piece pieces[];
} ir_piecewise;

static inline int64_t ir_piece_at(const ir_piece *piece, int64_t position) {
    return piece->base + piece->slope * position;
}

static inline bool ir_is_always(const ir_piecewise *f, int64_t value) {
    return f && f->axis == IR_NO_AXIS && f->pieces[0].base == value;
}

const ir_piecewise *br_piecewise_constant(br_arena *arena, int64_t value);
const ir_piecewise *br_piecewise_position(br_arena *arena, int axis, int64_t extent);

/* An operation whose result has `type`, an integer type or bool. */
const ir_piecewise *br_piecewise_apply(br_arena *arena, ir_op op, ir_type type,
                                       const ir_piecewise *const *args, int count);

/* The same for two operands, as an i64 or a bool. */
const ir_piecewise *br_piecewise_binary(br_arena *arena, ir_op op, const ir_piecewise *x,
                                        const ir_piecewise *y);

#endif
