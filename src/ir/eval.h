/* eval.h: what each operation means, on values held as a constant's bits. Constant folding and
 * the interpreter both use it. */
#ifndef BR_IR_EVAL_H
#define BR_IR_EVAL_H

#include "ir/ir.h"

#include <string.h>

static inline float ir_to_f32(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline double ir_to_f64(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t ir_from_f32(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t ir_from_f64(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* An integer's value; a u64 above INT64_MAX wraps. */
static inline int64_t ir_to_int(ir_type type, uint64_t bits) {
    return type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

/* An EXACT, COMMUTES, COMPARE or LIBRARY operation on operands of `type`. MULADD is fused, and
 * LIBRARY operations come from the host's libm. Operands past the arity are ignored. */
uint64_t br_ir_eval(ir_op op, ir_type type, uint64_t x, uint64_t y, uint64_t z);

/* CONVERT between number types. */
uint64_t br_ir_eval_convert(ir_type to, ir_type from, uint64_t x);

/* Move one scalar between memory, at any alignment, and the bits of its value type. */
uint64_t br_ir_read_scalar(ir_type memory, const void *address);
void br_ir_write_scalar(ir_type memory, void *address, uint64_t bits);

#endif
