#include "lower/gpu/warps.h"

#include "ir/walk.h"
#include "lower/target.h"

/* A word for each thread. Doubles have their own, so that they need no 64-bit integers. */
typedef struct exchange {
    ir_inst *words, *longs, *doubles;
    ir_inst *thread, *lane;
} exchange;

static void barrier(ir_builder *b) {
    br_ir_emit(b, &(ir_inst){.op = IR_BARRIER});
}

static ir_inst *shuffle(ir_builder *b, const exchange *x, const ir_inst *inst) {
    static const ir_op steps[] = {
        [IR_FROM_BELOW] = IR_SUB, [IR_FROM_ABOVE] = IR_ADD, [IR_FROM_XOR] = IR_XOR};
    ir_inst *array = inst->type == IR_F64               ? x->doubles
                     : br_ir_type_size(inst->type) == 8 ? x->longs
                                                        : x->words;
    ir_inst *source = inst->slot == IR_FROM_LANE
                          ? inst->args[2]
                          : br_ir_binary(b, steps[inst->slot], x->lane, inst->args[2]);
    ir_inst *exists = br_ir_with_int(b, IR_LT, br_ir_convert(b, IR_U32, source), BR_WARP);
    source = br_ir_binary(b, IR_ADD, br_ir_binary(b, IR_SUB, x->thread, x->lane), source);
    br_ir_array_set(b, array, x->thread, br_ir_bitcast(b, array->array.element, inst->args[1]));
    barrier(b);
    ir_inst *value =
        br_ir_array_get(b, array, br_ir_ternary(b, IR_SELECT, exists, source, x->thread));
    barrier(b);
    return br_ir_bitcast(b, inst->type, value);
}

static ir_inst *ballot(ir_builder *b, const exchange *x, ir_inst *vote) {
    ir_inst *leader = br_ir_binary(b, IR_SUB, x->thread, x->lane);
    br_ir_array_set(b, x->words, x->thread, br_ir_int(b, IR_U32, 0));
    barrier(b);
    br_ir_if(b, vote);
    ir_inst *bit =
        br_ir_binary(b, IR_SHL, br_ir_int(b, IR_U32, 1), br_ir_convert(b, IR_U32, x->lane));
    br_ir_emit(b, &(ir_inst){IR_ATOMIC, IR_U32, .arg_count = 2, .args = {leader, bit},
                             .ref = x->words, .access = {IR_U32, 4, .atomic = IR_ATOMIC_OR}});
    br_ir_end(b);
    barrier(b);
    ir_inst *votes = br_ir_array_get(b, x->words, leader);
    barrier(b);
    return votes;
}

static ir_inst *replace(ir_builder *b, const ir_inst *inst, void *data) {
    switch (inst->op) {
    case IR_SHUFFLE: return shuffle(b, data, inst);
    case IR_BALLOT: return ballot(b, data, inst->args[1]);
    case IR_SYNC_WARP: barrier(b); return NULL;
    default: return br_ir_emit(b, inst);
    }
}

static ir_inst *declare(ir_builder *b, ir_type type) {
    return br_ir_array(b, "exchange", (ir_array){IR_SHARED, type, b->function->threads});
}

void br_emulate_warps(br_arena *arena, ir_function *function) {
    ir_function old = br_ir_restart(function);
    ir_builder b = br_ir_builder(arena, function);
    exchange x = {.words = declare(&b, IR_U32), .thread = br_ir_leaf(&b, IR_THREAD_ID, IR_I32, 0)};
    x.longs = declare(&b, IR_U64);
    x.doubles = declare(&b, IR_F64);
    x.lane = br_ir_with_int(&b, IR_AND, x.thread, BR_WARP - 1);
    br_ir_rewrite(&b, &old, replace, &x);
}
