/* narrowing.c: 64-bit integers are an extension of GLSL, so a kernel should need them only if it
 * computes with them. The result is for printing alone: an index may be a u32, pointers are
 * compared as they are, and a double is cast to and from WORDS2. */
#include "emit/glsl/dialect.h"

static bool is_long(const ir_inst *value) {
    return ir_is_integer(value->type) && br_ir_type_size(value->type) == 8;
}

/* The 32-bit integer that a 64-bit one was made from, or NULL. */
static ir_inst *before_widening(const ir_inst *value) {
    ir_inst *from = value->op == IR_CONVERT && is_long(value) ? value->args[0] : NULL;
    return from && (from->type == IR_I32 || from->type == IR_U32) ? from : NULL;
}

static ir_inst *narrow_index(ir_builder *b, ir_inst *index) {
    if (index->op == IR_CONST && index->bits <= INT32_MAX)
        return br_ir_int(b, IR_I32, (int64_t)index->bits);
    return before_widening(index) ? index->args[0] : index;
}

static bool is_cast_from(const ir_inst *value, ir_type type) {
    return value->op == IR_BITCAST && value->args[0]->type == type;
}

static bool shifts_by_a_word(const ir_inst *value, ir_op op) {
    return value->op == op && value->args[1]->op == IR_CONST && value->args[1]->bits == 32;
}

/* A double from (u64)high << 32 | low. */
static ir_inst *join_words(ir_builder *b, const ir_inst *bits) {
    if (bits->op != IR_OR || !shifts_by_a_word(bits->args[0], IR_SHL))
        return NULL;
    ir_inst *high = before_widening(bits->args[0]->args[0]), *low = before_widening(bits->args[1]);
    if (!high || !low || high->type != IR_U32 || low->type != IR_U32)
        return NULL;
    return br_ir_emit(
        b, &(ir_inst){.op = IR_PACK, .type = IR_WORDS2, .arg_count = 2, .args = {low, high}});
}

/* The word that a conversion to u32 takes from a double's bits. */
static ir_inst *take_word(ir_builder *b, ir_inst *bits) {
    bool is_high = shifts_by_a_word(bits, IR_SHR);
    ir_inst *whole = is_high ? bits->args[0] : bits;
    if (!is_cast_from(whole, IR_F64))
        return NULL;
    ir_inst *words = br_ir_bitcast(b, IR_WORDS2, whole->args[0]);
    return br_ir_emit(
        b, &(ir_inst){
               .op = IR_UNPACK, .type = IR_U32, .arg_count = 1, .args = {words}, .slot = is_high});
}

static bool is_address(const ir_inst *value) {
    return value->type == IR_U64 && (value->op == IR_CONST || is_cast_from(value, IR_PTR));
}

static ir_inst *as_pointer(ir_builder *b, const ir_inst *address) {
    return address->op == IR_CONST ? br_ir_bits(b, IR_PTR, address->bits) : address->args[0];
}

static ir_inst *bind(ir_builder *b, const ir_inst *inst, void *data) {
    (void)data;
    ir_inst model = *inst, *made = NULL;
    if (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_ATOMIC) {
        model.args[0] = narrow_index(b, inst->args[0]);
    } else if (inst->op == IR_OFFSET) {
        model.args[1] = narrow_index(b, inst->args[1]);
    } else if (inst->op == IR_BITCAST && inst->type == IR_F64) {
        ir_inst *words = join_words(b, inst->args[0]);
        model.args[0] = words ? words : inst->args[0];
    } else if (inst->op == IR_CONVERT && inst->type == IR_U32) {
        made = take_word(b, inst->args[0]);
    } else if (br_ir_ops[inst->op].kind == IR_CLASS_COMPARE && is_address(inst->args[0]) &&
               is_address(inst->args[1])) {
        for (int i = 0; i < 2; i++)
            model.args[i] = as_pointer(b, inst->args[i]);
    }
    return made ? made : br_ir_emit(b, &model);
}

void br_glsl_narrow(br_arena *arena, ir_function *function) {
    ir_function old = br_ir_restart(function);
    ir_builder b = br_ir_builder(arena, function);
    br_ir_rewrite(&b, &old, bind, NULL);
    br_ir_sweep(arena, function);
}
