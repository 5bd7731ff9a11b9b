/* forms.h: small forms of the builder's calls, which schedules use on every line. */
#ifndef BR_LOWER_FORMS_H
#define BR_LOWER_FORMS_H

#include "lower/lowering.h"

static inline ir_inst *op2(br_lowering *l, ir_op op, ir_inst *x, ir_inst *y) {
    return br_ir_binary(&l->b, op, x, br_ir_convert(&l->b, x->type, y));
}

static inline ir_inst *op_int(br_lowering *l, ir_op op, ir_inst *x, int64_t y) {
    return br_ir_with_int(&l->b, op, x, y);
}

static inline ir_inst *i32(br_lowering *l, int value) {
    return br_ir_int(&l->b, IR_I32, value);
}

static inline ir_inst *named(const char *name, ir_inst *inst) {
    inst->name = name;
    return inst;
}

static inline ir_inst *index_of(br_lowering *l, int64_t value) {
    return br_ir_int(&l->b, l->index, value);
}

static inline ir_inst *as_index(br_lowering *l, ir_inst *value) {
    return br_ir_convert(&l->b, l->index, value);
}

static inline ir_inst *truth(br_lowering *l, bool value) {
    return br_ir_int(&l->b, IR_BOOL, value);
}

static inline ir_inst *choose(br_lowering *l, ir_inst *test, ir_inst *yes, ir_inst *no) {
    return br_ir_ternary(&l->b, IR_SELECT, test, yes, no);
}

/* For values that are not negative, which divide and compare more cheaply without a sign. */
static inline ir_inst *unsigned_op(br_lowering *l, ir_op op, ir_inst *x, ir_inst *y) {
    ir_type type = br_ir_type_size(x->type) == 8 ? IR_U64 : IR_U32;
    ir_inst *result = op2(l, op, br_ir_convert(&l->b, type, x), y);
    return result->type == IR_BOOL ? result : br_ir_convert(&l->b, x->type, result);
}

static inline int log2_of(int64_t power) {
    return __builtin_ctzll((uint64_t)power);
}

static inline ir_inst *ballot(br_lowering *l, ir_inst *vote) {
    ir_inst *all = br_ir_bits(&l->b, IR_U32, UINT32_MAX);
    return br_ir_emit(&l->b, &(ir_inst){IR_BALLOT, IR_U32, .arg_count = 2, .args = {all, vote}});
}

static inline ir_inst *count_bits(br_lowering *l, ir_inst *bits) {
    return br_ir_convert(&l->b, IR_I32, br_ir_unary(&l->b, IR_POPCOUNT, bits));
}

static inline void effect(br_lowering *l, ir_op op) {
    br_ir_emit(&l->b, &(ir_inst){.op = op});
}

static inline ir_inst *thread_id(br_lowering *l) {
    return br_ir_leaf(&l->b, IR_THREAD_ID, IR_I32, 0);
}

static inline ir_inst *lane_id(br_lowering *l) {
    return l->target->kind == BR_TARGET_GPU
               ? named("lane", op_int(l, IR_AND, thread_id(l), BR_WARP - 1))
               : thread_id(l);
}

static inline ir_inst *warp_id(br_lowering *l) {
    return named("warp", op_int(l, IR_SHR, thread_id(l), log2_of(BR_WARP)));
}

static inline ir_inst *block_id(br_lowering *l) {
    return br_ir_convert(&l->b, l->index, br_ir_leaf(&l->b, IR_BLOCK_ID, IR_I32, 0));
}

static inline ir_inst *launch_scalar(br_lowering *l, br_scalar_kind kind) {
    return br_shape_scalar(l, kind, 0, 0);
}

/* The first position of this block's chunk. */
static inline ir_inst *chunk_start(br_lowering *l) {
    ir_inst *skipped = op2(l, IR_MUL, block_id(l), launch_scalar(l, BR_SCALAR_CHUNK));
    return named("first", op2(l, IR_ADD, skipped, launch_scalar(l, BR_SCALAR_BEGIN)));
}

/* The end of the chunk that starts at `first`. */
static inline ir_inst *chunk_end(br_lowering *l, ir_inst *first) {
    ir_inst *full = op2(l, IR_ADD, first, launch_scalar(l, BR_SCALAR_CHUNK));
    return named("last", op2(l, IR_MIN, full, launch_scalar(l, BR_SCALAR_END)));
}

static inline const ir_layout *wire_type(const br_lowering *l, int wire) {
    return l->group->wires[wire].param->type;
}

static inline ir_inst *extra_buffer(const br_lowering *l, int number) {
    return l->buffers[l->extra_slot + number];
}

#endif
