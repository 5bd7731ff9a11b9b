/* types.c: the types of elements, and their promotion, which is NumPy 2's. */
#include "array/array.h"
#include "base/float_mode.h"
#include "ir/eval.h"

#include <inttypes.h>

static const char *const names[IR_TYPE_COUNT] = {
    [IR_BOOL] = "bool",  [IR_I8] = "char",   [IR_U8] = "uchar",  [IR_I16] = "short",
    [IR_U16] = "ushort", [IR_I32] = "int",   [IR_U32] = "uint",  [IR_I64] = "long",
    [IR_U64] = "ulong",  [IR_F32] = "float", [IR_F64] = "double"};

const char *br_element_name(ir_type type) {
    return names[type];
}

br_status br_read_element(const char *name, ir_type *type) {
    const ir_layout *layout = br_ir_builtin_layout(name ? name : "float");
    if (!layout || *layout->scalars->path || br_is_fixed(layout))
        return BR_FAIL(BR_ERROR_TYPE,
                       "an array cannot hold '%s'; it holds bool, char, uchar, short, ushort, int, "
                       "uint, long, ulong, float or double",
                       name);
    *type = layout->scalars->memory;
    return BR_OK;
}

/* The smallest type that holds the values of both, or else double. */
ir_type br_promote(ir_type a, ir_type b) {
    if (a == b || a == IR_BOOL || b == IR_BOOL)
        return a == IR_BOOL ? b : a;
    if (br_ir_type_size(a) < br_ir_type_size(b))
        return br_promote(b, a);
    int size = br_ir_type_size(a);
    bool is_wider = size > br_ir_type_size(b);
    if (ir_is_float(a) || ir_is_float(b))
        return a == IR_F32 && is_wider ? IR_F32 : IR_F64;
    if (is_wider && (ir_is_signed(a) || !ir_is_signed(b)))
        return a;
    return size == 1 ? IR_I16 : size == 2 ? IR_I32 : size == 4 ? IR_I64 : IR_F64;
}

static int kind_of(ir_type type) {
    return ir_is_float(type) ? 2 : type != IR_BOOL;
}

/* Floats go first, since pairs of narrow integers would widen beyond what a float holds. */
ir_type br_joint_type(br_array *const *operands, size_t count) {
    ir_type strong = IR_BOOL, weak = IR_BOOL;
    for (size_t i = 0; i < count; i++)
        if (!operands[i]->is_weak && ir_is_float(operands[i]->type))
            strong = br_promote(strong, operands[i]->type);
    for (size_t i = 0; i < count; i++) {
        ir_type *joint = operands[i]->is_weak ? &weak : &strong;
        *joint = br_promote(*joint, operands[i]->type);
    }
    return kind_of(weak) > kind_of(strong) ? weak : strong;
}

ir_type br_sum_type(ir_type type) {
    return ir_is_float(type) ? type : type == IR_BOOL || ir_is_signed(type) ? IR_I64 : IR_U64;
}

/* As far as an int64_t goes. */
static int64_t most_of(ir_type type) {
    int bits = type == IR_BOOL ? 1 : 8 * br_ir_type_size(type) - ir_is_signed(type);
    return bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
}

static int64_t least_of(ir_type type) {
    return ir_is_signed(type) ? -most_of(type) - 1 : 0;
}

bool br_type_holds(ir_type type, int64_t value) {
    return ir_is_float(type) || (value >= least_of(type) && value <= most_of(type));
}

/* The evaluator knows only the types of values, which have 32 bits or more. */
static uint64_t convert(ir_type to, ir_type from, uint64_t bits) {
    if (to == IR_BOOL)
        return ir_to_f64(br_ir_eval_convert(IR_F64, from, bits)) != 0;
    bits = br_ir_eval_convert(ir_value_type(to), from, bits);
    if (to != ir_value_type(to) && ir_is_float(from))
        bits = (uint64_t)br_max(br_min((int32_t)bits, most_of(to)), least_of(to));
    return br_ir_read_scalar(to, &bits);
}

uint64_t br_scalar_bits(const br_array *scalar, ir_type type) {
    if (type == scalar->type)
        return scalar->bits;
    br_float_mode hosts = br_enter_ieee_mode();
    uint64_t bits = convert(type, ir_value_type(scalar->type), scalar->bits);
    br_leave_ieee_mode(&hosts);
    return bits;
}

br_status br_check_scalar_fits(const br_array *scalar, ir_type type) {
    if (!scalar->is_weak || scalar->type != IR_I64 || type == IR_BOOL ||
        br_type_holds(type, (int64_t)scalar->bits))
        return BR_OK;
    return BR_FAIL(BR_ERROR_TYPE, "the scalar %" PRId64 " does not fit '%s'; cast the array first",
                   (int64_t)scalar->bits, names[type]);
}
