/* expressions.c: values as text. An operation is a C operator where that means the same, and
 * otherwise a call of the library function <operation>_<type>. */
#include "emit/printer.h"

#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>

static const char *const operators[IR_OP_COUNT] = {
    [IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*",  [IR_DIV] = "/",
    [IR_REM] = "%", [IR_NEG] = "-", [IR_AND] = "&",  [IR_OR] = "|",
    [IR_XOR] = "^", [IR_NOT] = "~", [IR_SHL] = "<<", [IR_SHR] = ">>",
    [IR_EQ] = "==", [IR_NE] = "!=", [IR_LT] = "<",   [IR_LE] = "<="};

static bool is_wide(const ir_inst *value) {
    return br_ir_type_size(value->type) == 8;
}

int br_part_count(const br_printer *p, const ir_inst *value) {
    return value->varying ? p->function->threads / br_simd_lanes(p->target->simd) << is_wide(value)
                          : 1;
}

const char *br_type_text(const br_printer *p, const ir_inst *value) {
    return br_format(p->arena, "%s%s", value->varying ? "v" : "", br_ir_type_name(value->type));
}

bool br_has_literal(ir_type type, uint64_t bits) {
    int kind = type == IR_F32   ? fpclassify(ir_to_f32(bits))
               : type == IR_F64 ? fpclassify(ir_to_f64(bits))
                                : FP_ZERO;
    return kind == FP_NORMAL || kind == FP_ZERO;
}

const char *br_constant_text(br_printer *p, ir_type type, uint64_t bits) {
    if (type == IR_PTR)
        return br_format(p->arena, "((ptr)%" PRIu64 "ull)", bits);
    if (!br_has_literal(type, bits))
        return br_format(p->arena, "%s_from_bits(0x%" PRIx64 "u)", br_ir_type_name(type), bits);
    br_text text = {.arena = p->arena};
    const char *wide = p->dialect->long_suffix ? p->dialect->long_suffix : "ll";
    const char *suffix = type == IR_U32   ? "u"
                         : type == IR_I64 ? wide
                         : type == IR_U64 ? br_format(p->arena, "u%s", wide)
                         : type == IR_F32 ? "f"
                                          : "";
    int64_t whole = ir_to_int(type, bits);
    if (ir_is_float(type))
        br_text_real(&text, type == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits), type == IR_F32);
    else if (!ir_is_signed(type))
        br_text_printf(&text, "%" PRIu64, bits);
    else if (whole == (type == IR_I32 ? INT32_MIN : INT64_MIN))
        return br_format(p->arena, "(%" PRId64 "%s - 1)", whole + 1, suffix);
    else
        br_text_printf(&text, "%" PRId64, whole);
    return br_format(p->arena, text.data[0] == '-' ? "(%s%s)" : "%s%s", text.data, suffix);
}

/* On a GPU, a block kernel's arithmetic means what it does in CUDA C, and costs the same. */
static bool is_plain_cuda(const br_printer *p) {
    return ir_is_cuda_c(p->program) && p->target->kind == BR_TARGET_GPU && !p->target->is_portable;
}

static bool uses_operator(const br_printer *p, const ir_inst *inst) {
    if (!operators[inst->op])
        return false;
    if (p->dialect->has_operator)
        return p->dialect->has_operator(inst);
    if (is_plain_cuda(p))
        return !ir_is_float(inst->type) || !inst->slot;
    if (br_ir_ops[inst->op].kind == IR_CLASS_COMPARE)
        return !inst->varying;
    if (ir_is_integer(inst->type) && (inst->op == IR_DIV || inst->op == IR_REM)) {
        const ir_inst *divisor = ir_constant(inst->args[1]);
        return divisor && divisor->bits != 0 && ir_to_int(inst->type, divisor->bits) != -1;
    }
    bool can_overflow = inst->op <= IR_NEG || inst->op == IR_SHL;
    return p->dialect->wraps_signed || !ir_is_signed(inst->type) || !can_overflow;
}

static bool is_uniform_choice(const ir_inst *inst) {
    return inst->op == IR_SELECT && !inst->args[0]->varying;
}

static bool needs_parentheses(const br_printer *p, const ir_inst *value) {
    return p->uses[value->id].is_inline &&
           (uses_operator(p, value) || value->op == IR_OFFSET || is_uniform_choice(value));
}

const char *br_value_text(br_printer *p, const ir_inst *value, int part) {
    if (value->op == IR_GET && p->uses[value->id].is_inline)
        value = value->ref;
    else if (p->uses[value->id].is_inline)
        return br_expression_text(p, value, part);
    const char *name = p->names[value->id];
    return value->op == IR_SPLAT || br_part_count(p, value) == 1
               ? name
               : br_format(p->arena, "%s%c", name, 'a' + part);
}

const char *br_operand_text(br_printer *p, const ir_inst *value, int part) {
    const char *text = br_value_text(p, value, part);
    return needs_parentheses(p, value) ? br_format(p->arena, "(%s)", text) : text;
}

/* An operand of an operation that is printed in parts of 64-bit lanes if `in_halves`. */
static const char *argument(br_printer *p, const ir_inst *value, int part, bool in_halves) {
    if (!in_halves || is_wide(value) || !value->varying)
        return br_value_text(p, value, part);
    return br_format(p->arena, "%s_%s(%s)", part % 2 ? "high" : "low", br_type_text(p, value),
                     br_value_text(p, value, part / 2));
}

static const char *call_text(br_printer *p, const ir_inst *inst, const char *function, int part,
                             bool in_halves) {
    br_text text = {.arena = p->arena};
    br_text_printf(&text, "%s(", function);
    for (int i = 0; i < inst->arg_count; i++)
        br_text_printf(&text, "%s%s", i ? ", " : "", argument(p, inst->args[i], part, in_halves));
    br_text_add(&text, ")");
    return text.data;
}

static const char *operator_text(br_printer *p, const ir_inst *inst, int part) {
    const char *symbol =
        inst->op == IR_NOT && inst->type == IR_BOOL && !inst->varying ? "!" : operators[inst->op];
    const char *left = br_operand_text(p, inst->args[0], part);
    if (inst->arg_count == 1)
        return br_format(p->arena, "%s%s", symbol, left);
    const ir_inst *count = ir_constant(inst->args[1]);
    unsigned last_bit = 8U * (unsigned)br_ir_type_size(inst->type) - 1;
    bool shifts = inst->op == IR_SHL || inst->op == IR_SHR;
    if (shifts && count)
        return br_format(p->arena, "%s %s %u", left, symbol, (unsigned)count->bits & last_bit);
    const char *right = br_operand_text(p, inst->args[1], part);
    return shifts ? br_format(p->arena, "%s %s (%s & %u)", left, symbol, right, last_bit)
                  : br_format(p->arena, "%s %s %s", left, symbol, right);
}

static const char *cast_text(br_printer *p, const ir_inst *inst, int part, bool in_halves) {
    const ir_inst *from = inst->args[0];
    const char *type = br_ir_type_name(inst->type);
    bool reinterprets = inst->op == IR_BITCAST;
    if (!reinterprets && ir_is_float(from->type) && ir_is_integer(inst->type))
        return call_text(p, inst, br_format(p->arena, "%s_from_%s", type, br_type_text(p, from)),
                         part, in_halves);
    if (!reinterprets && inst->varying && is_wide(inst) && inst->type != IR_PTR &&
        br_ir_type_size(from->type) == 4)
        return br_format(p->arena, "%s_to_v%s(%s)", br_ir_type_name(from->type), type,
                         argument(p, from, part, in_halves));
    if (!reinterprets && inst->varying)
        return br_format(p->arena, "__builtin_convertvector(%s, %c%s)",
                         argument(p, from, part, in_halves),
                         in_halves && !is_wide(inst) ? 'h' : 'v', type);
    if (reinterprets && !inst->varying && ir_is_float(inst->type))
        return call_text(p, inst, br_format(p->arena, "%s_from_bits", type), part, false);
    if (reinterprets && !inst->varying && ir_is_float(from->type))
        return call_text(p, inst,
                         br_format(p->arena, "(%s)bits_of_%s", type, br_ir_type_name(from->type)),
                         part, false);
    return br_format(p->arena, "(%s)%s", br_type_text(p, inst), br_operand_text(p, from, part));
}

/* x < y ? x : y and y < x ? x : y are one instruction, but compilers do not see that in vectors. */
static const char *float_choice(const ir_inst *inst) {
    const ir_inst *test = inst->args[0];
    if (inst->op != IR_SELECT || !inst->varying || !ir_is_float(inst->type) || test->op != IR_LT)
        return NULL;
    if (test->args[0] == inst->args[1] && test->args[1] == inst->args[2])
        return "lesser";
    return test->args[0] == inst->args[2] && test->args[1] == inst->args[1] ? "greater" : NULL;
}

static bool is_inverse_root(const br_printer *p, const ir_inst *inst) {
    if (inst->op != IR_DIV || !inst->varying || inst->type != IR_F32 || p->program->fast_math)
        return false;
    const ir_inst *dividend = ir_constant(inst->args[0]), *divisor = inst->args[1];
    return dividend && ir_to_f32(dividend->bits) == 1 && divisor->op == IR_SQRT &&
           p->uses[divisor->id].is_inline;
}

static const char *operation_text(br_printer *p, const ir_inst *inst, int part, bool in_halves) {
    if (is_inverse_root(p, inst))
        return call_text(p, inst->args[1], "inverse_root_vf32", part, false);
    if (uses_operator(p, inst))
        return operator_text(p, inst, part);
    if (inst->op == IR_CONVERT || inst->op == IR_BITCAST)
        return cast_text(p, inst, part, in_halves);
    if (is_uniform_choice(inst))
        return br_format(p->arena, "%s ? %s : %s", br_operand_text(p, inst->args[0], 0),
                         br_operand_text(p, inst->args[1], part),
                         br_operand_text(p, inst->args[2], part));
    if (float_choice(inst))
        return br_format(p->arena, "%s_%s(%s, %s)", float_choice(inst), br_type_text(p, inst),
                         br_value_text(p, inst->args[1], part),
                         br_value_text(p, inst->args[2], part));
    const ir_inst *typed = br_ir_ops[inst->op].kind == IR_CLASS_COMPARE ? inst->args[0] : inst;
    bool is_cudas =
        is_plain_cuda(p) && (operators[inst->op] || br_ir_ops[inst->op].kind == IR_CLASS_LIBRARY);
    return call_text(p, inst,
                     br_format(p->arena, "%s%s_%s",
                               !is_cudas    ? ""
                               : inst->slot ? "intrinsic_"
                                            : "cuda_",
                               br_ir_ops[inst->op].name, br_type_text(p, typed)),
                     part, in_halves);
}

static const char *across_lanes(br_printer *p, const ir_inst *inst) {
    br_text text = {.arena = p->arena};
    br_text_printf(&text, "%s_vbool(", br_ir_ops[inst->op].name);
    for (int part = 0; part < br_part_count(p, inst->args[0]); part++)
        br_text_printf(&text, "%s%s",
                       !part                     ? ""
                       : inst->op == IR_ANY_LANE ? " | "
                                                 : " & ",
                       br_operand_text(p, inst->args[0], part));
    br_text_add(&text, ")");
    return text.data;
}

const char *br_expression_text(br_printer *p, const ir_inst *inst, int part) {
    const char *own = p->dialect->own_expression ? p->dialect->own_expression(p, inst) : NULL;
    if (own)
        return own;
    switch (inst->op) {
    case IR_CONST: return br_constant_text(p, inst->type, inst->bits);
    case IR_ARGUMENT: return p->scalar_names[inst->slot];
    case IR_BLOCK_ID: return p->dialect->block_id;
    case IR_THREAD_ID:
        return inst->varying
                   ? br_format(p->arena, "lane_numbers(%d)", part * br_simd_lanes(p->target->simd))
                   : p->dialect->thread_id;
    case IR_GANG_ID: return "gang";
    case IR_GRID:
        return br_format(
            p->arena, "%s.%c",
            (const char *[]){"threadIdx", "blockIdx", "blockDim", "gridDim"}[inst->slot / 3],
            "xyz"[inst->slot % 3]);
    case IR_SYMBOL: return br_format(p->arena, "((ptr)brook_constant_%d)", inst->slot);
    case IR_ADDRESS:
        return br_format(p->arena, "((%s)%s)", br_type_text(p, inst), p->names[inst->ref->id]);
    case IR_OFFSET:
        return br_offset_text(p, br_operand_text(p, inst->args[0], 0), inst->args[1],
                              inst->access.stride, inst->access.offset);
    case IR_FIRST_LANE: return br_format(p->arena, "%s[0]", br_operand_text(p, inst->args[0], 0));
    case IR_LANE_BITS: return br_format(p->arena, "(%s)", br_lane_bits_text(p, inst->args[0]));
    case IR_VAR: return br_value_text(p, inst->args[0], part);
    case IR_GET: return br_value_text(p, inst->ref, part);
    case IR_LOAD: return br_place_text(p, inst);
    case IR_PACK:
        return call_text(p, inst, inst->type == IR_WORDS2 ? "make_uint2" : "make_uint4", 0, false);
    case IR_UNPACK:
        return br_format(p->arena, "%s.%c", br_value_text(p, inst->args[0], 0), "xyzw"[inst->slot]);
    case IR_SPLAT:
        return call_text(p, inst, br_format(p->arena, "splat_%s", br_type_text(p, inst)), 0, false);
    case IR_ANY_LANE:
    case IR_ALL_LANES: return across_lanes(p, inst);
    default: break;
    }
    /* With lanes of both widths, the work is done a 64-bit part at a time. */
    if (!inst->varying || is_wide(inst) || !is_wide(inst->args[inst->arg_count - 1]))
        return operation_text(p, inst, part, inst->varying && is_wide(inst));
    return br_format(p->arena, "join_%s(%s, %s)", br_type_text(p, inst),
                     operation_text(p, inst, 2 * part, true),
                     operation_text(p, inst, 2 * part + 1, true));
}
