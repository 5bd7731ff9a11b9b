/* values.c: the expressions that GLSL does not write as C does. Its operators serve only where it
 * defines them as the IR does. Its compilers assume that floats are finite and zeros unsigned, so
 * they are not shown the constants that they would simplify by. */
#include "emit/glsl/dialect.h"

#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>

static bool is_float_operator(const ir_inst *inst) {
    return ir_is_float(inst->type) &&
           (inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL);
}

bool br_glsl_has_operator(const ir_inst *inst) {
    ir_type type = inst->args[0]->type;
    if (ir_is_float(type) || type == IR_PTR)
        return is_float_operator(inst);
    if (inst->op != IR_DIV && inst->op != IR_REM)
        return true;
    return !ir_is_signed(type) && inst->args[1]->op == IR_CONST && inst->args[1]->bits != 0;
}

/* `precise` covers the operators in what is assigned to a variable, and maybe no others. */
bool br_glsl_may_inline(const ir_inst *value, const ir_inst *user) {
    return !is_float_operator(value) || is_float_operator(user) || user->op == IR_SET ||
           user->op == IR_VAR;
}

static const char *call(br_printer *p, const char *function, const char *argument) {
    return function ? br_format(p->arena, "%s(%s)", function, argument) : argument;
}

const char *br_glsl_to_words(br_printer *p, ir_type type, const char *value) {
    static const char *const functions[IR_TYPE_COUNT] = {[IR_I32] = "u32",
                                                         [IR_F32] = "floatBitsToUint",
                                                         [IR_I64] = "words_of_i64",
                                                         [IR_U64] = "words_of_u64",
                                                         [IR_F64] = "unpackDouble2x32"};
    return call(p, functions[type], value);
}

const char *br_glsl_from_words(br_printer *p, ir_type type, const char *words) {
    static const char *const functions[IR_TYPE_COUNT] = {[IR_I32] = "i32",
                                                         [IR_F32] = "uintBitsToFloat",
                                                         [IR_I64] = "i64_from_words",
                                                         [IR_U64] = "u64_from_words",
                                                         [IR_F64] = "f64_from_words"};
    return call(p, functions[type], words);
}

static const char *hidden(br_printer *p, ir_type type, const char *value) {
    return br_format(p->arena, "hidden_%s(%s)", br_ir_type_name(type), value);
}

static const char *words_text(br_printer *p, ir_type type, uint64_t bits) {
    return type == IR_F32 ? br_format(p->arena, "0x%" PRIx64 "u", bits)
                          : br_format(p->arena, "uvec2(0x%" PRIx64 "u, 0x%" PRIx64 "u)",
                                      bits & UINT32_MAX, bits >> 32);
}

/* NVIDIA's compiler gets the last bits of some doubles wrong, so it sees only small whole ones. */
static const char *float_text(br_printer *p, ir_type type, uint64_t bits) {
    double value = type == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits);
    const char *name = br_ir_type_name(type);
    if (bits == 0)
        return br_format(p->arena, "zero_%s", name);
    bool is_simple = type == IR_F32 || (fabs(value) < 1e6 && value == trunc(value));
    if (value == 0 || !is_simple || !br_has_literal(type, bits))
        return br_format(p->arena, "hidden_%s_from(%s)", name, words_text(p, type, bits));
    br_text text = {.arena = p->arena};
    br_text_real(&text, value, type == IR_F32);
    br_text_add(&text, type == IR_F64 ? "lf" : "");
    if (fabs(value) == 1)
        return hidden(p, type, text.data);
    return value < 0 ? call(p, "", text.data) : text.data;
}

static const char *constant_text(br_printer *p, const ir_inst *inst) {
    if (ir_is_float(inst->type))
        return float_text(p, inst->type, inst->bits);
    if (inst->type == IR_BOOL)
        return inst->bits ? "true" : "false";
    if (inst->type == IR_WORDS4)
        return "uvec4(0u)";
    return ir_is_integer(inst->type) ? NULL : words_text(p, inst->type, inst->bits);
}

static const char *conversion_text(br_printer *p, const ir_inst *inst) {
    const char *to = br_ir_type_name(inst->type), *value = br_value_text(p, inst->args[0], 0);
    ir_type from = inst->args[0]->type;
    if (ir_is_float(from))
        return br_format(p->arena, "%s_from_%s(%s)", to, br_ir_type_name(from), value);
    if (inst->type == IR_F32 && br_ir_type_size(from) == 8)
        return hidden(p, IR_F32,
                      br_format(p->arena, "f32_from_%s(%s)", br_ir_type_name(from), value));
    if (from == IR_I32 && (inst->type == IR_I64 || inst->type == IR_U64))
        return br_format(p->arena, "%s_from_i32(%s)", to, value);
    /* By way of a type that differs in width alone, for which there is only one reading. */
    if (ir_is_integer(inst->type) && ir_is_signed(from) != ir_is_signed(inst->type) &&
        br_ir_type_size(from) != br_ir_type_size(inst->type))
        value = br_format(p->arena, "%c%s(%s)", ir_is_signed(from) ? 'i' : 'u', to + 1, value);
    return ir_is_float(inst->type) ? hidden(p, inst->type, call(p, to, value)) : call(p, to, value);
}

static const char *bitcast_text(br_printer *p, const ir_inst *inst) {
    const ir_inst *from = inst->args[0];
    const char *value = br_value_text(p, from, 0);
    if (ir_is_integer(inst->type) && ir_is_integer(from->type))
        return call(p, br_ir_type_name(inst->type), value);
    value = br_glsl_from_words(p, inst->type, br_glsl_to_words(p, from->type, value));
    return inst->type == IR_PTR || inst->type == IR_WORDS2 ? call(p, "uvec2", value) : value;
}

/* The first `hiding` operands are hidden. */
static const char *call_with(br_printer *p, const char *function, const ir_inst *inst, int hiding) {
    br_text text = {.arena = p->arena};
    for (int i = 0; i < inst->arg_count; i++) {
        const char *value = br_value_text(p, inst->args[i], 0);
        br_text_printf(&text, "%s%s", i ? ", " : "",
                       i < hiding ? hidden(p, inst->type, value) : value);
    }
    return call(p, function, br_text_string(&text));
}

static const char *float_operation_text(br_printer *p, const ir_inst *inst) {
    const char *name =
        br_format(p->arena, "%s_%s", br_ir_ops[inst->op].name, br_ir_type_name(inst->type));
    if (br_ir_ops[inst->op].kind == IR_CLASS_LIBRARY)
        return call_with(p, name, inst, inst->arg_count);
    if ((inst->op == IR_DIV || inst->op == IR_SQRT) && p->program->fast_math)
        return call_with(p, br_format(p->arena, "quick_%s", name), inst, 0);
    /* Neither x - x nor the product within a fused sum may be worked out ahead. */
    bool is_tempting = inst->op == IR_SUB
                           ? inst->args[0] == inst->args[1]
                           : (inst->op == IR_FMA || inst->op == IR_MULADD) &&
                                 inst->args[0]->op == IR_CONST && inst->args[1]->op == IR_CONST;
    return is_tempting ? call_with(p, name, inst, 1) : NULL;
}

static const char *shift_text(br_printer *p, const ir_inst *inst) {
    return br_format(p->arena, "%s %s (i32(%s) & %d)", br_operand_text(p, inst->args[0], 0),
                     inst->op == IR_SHL ? "<<" : ">>", br_value_text(p, inst->args[1], 0),
                     8 * br_ir_type_size(inst->type) - 1);
}

static const char *logic_text(br_printer *p, const ir_inst *inst) {
    return br_format(p->arena, "%s %s %s", br_operand_text(p, inst->args[0], 0),
                     inst->op == IR_AND  ? "&&"
                     : inst->op == IR_OR ? "||"
                                         : "!=",
                     br_operand_text(p, inst->args[1], 0));
}

static const char *grid_text(br_printer *p, int slot) {
    static const char *const names[] = {"gl_LocalInvocationID", "block_idx", "gl_WorkGroupSize",
                                        "grid_dim"};
    return br_format(p->arena, "%s.%c", names[slot / 3], "xyz"[slot % 3]);
}

const char *br_glsl_expression(br_printer *p, const ir_inst *inst) {
    switch (inst->op) {
    case IR_CONST: return constant_text(p, inst);
    case IR_CONVERT: return conversion_text(p, inst);
    case IR_BITCAST: return bitcast_text(p, inst);
    case IR_PACK: return call_with(p, br_ir_type_name(inst->type), inst, 0);
    case IR_UNPACK:
        return br_format(p->arena, "%s.%c", br_operand_text(p, inst->args[0], 0),
                         "xyzw"[inst->slot]);
    case IR_SELECT: return inst->type == IR_F32 ? call_with(p, "select_f32", inst, 0) : NULL;
    case IR_GRID: return grid_text(p, inst->slot);
    case IR_ADDRESS: return br_glsl_object_of(&((glsl_printer *)p)->objects, inst->ref)->name;
    case IR_OFFSET:
        return br_glsl_address_text(p, br_value_text(p, inst->args[0], 0), inst->args[1],
                                    inst->access.stride, inst->access.offset);
    case IR_SHL:
    case IR_SHR: return inst->args[1]->op == IR_CONST ? NULL : shift_text(p, inst);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return inst->type == IR_BOOL ? logic_text(p, inst) : NULL;
    default: return ir_is_float(inst->type) ? float_operation_text(p, inst) : NULL;
    }
}
