/* builtins_cuda.c: CUDA's intrinsics, its additions to the math library, and the functions by which
 * the threads of a block work together. */
#include "front/builtins.h"

#include <math.h>
#include <string.h>

/* Threads */

static ir_inst *effect(ir_builder *b, ir_op op, ir_type type, int slot, ir_inst *const *x) {
    ir_inst model = {.op = op, .type = type, .slot = slot, .arg_count = br_ir_ops[op].arity};
    for (int i = 0; i < model.arg_count; i++)
        model.args[i] = x[i];
    return br_ir_emit(b, &model);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names */
#define EFFECT(name, op, type, slot)                                                               \
    static ir_inst *name(ir_builder *b, ir_inst **x) {                                             \
        return effect(b, op, type, slot, x);                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

EFFECT(barrier, IR_BARRIER, IR_VOID, 0)
EFFECT(sync_warp, IR_SYNC_WARP, IR_VOID, 0)
EFFECT(fence, IR_FENCE, IR_VOID, IR_SCOPE_DEVICE)
EFFECT(fence_block, IR_FENCE, IR_VOID, IR_SCOPE_BLOCK)
EFFECT(fence_system, IR_FENCE, IR_VOID, IR_SCOPE_SYSTEM)
EFFECT(active_lanes, IR_ACTIVE, IR_U32, 0)
EFFECT(from_lane, IR_SHUFFLE, x[1]->type, IR_FROM_LANE)
EFFECT(from_below, IR_SHUFFLE, x[1]->type, IR_FROM_BELOW)
EFFECT(from_above, IR_SHUFFLE, x[1]->type, IR_FROM_ABOVE)
EFFECT(from_xor, IR_SHUFFLE, x[1]->type, IR_FROM_XOR)

static ir_inst *lanes_where(ir_builder *b, ir_inst **x, ir_op comparison_with_zero) {
    x[1] = br_ir_with_int(b, comparison_with_zero, x[1], 0);
    return effect(b, IR_BALLOT, IR_U32, 0, x);
}

static ir_inst *ballot(ir_builder *b, ir_inst **x) {
    return lanes_where(b, x, IR_NE);
}

static ir_inst *any_lane(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_NE, lanes_where(b, x, IR_NE), 0);
}

static ir_inst *all_lanes(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_EQ, lanes_where(b, x, IR_EQ), 0);
}

/* Floating numbers */

static ir_inst *intrinsic(ir_inst *operation) {
    operation->slot = 1;
    return operation;
}

#define INTRINSIC(name, op)                                                                        \
    static ir_inst *name(ir_builder *b, ir_inst **x) {                                             \
        return intrinsic(br_ir_ops[op].arity == 1 ? br_ir_unary(b, op, x[0])                       \
                                                  : br_ir_binary(b, op, x[0], x[1]));              \
    }

INTRINSIC(quick_exp, IR_EXP)
INTRINSIC(quick_exp10, IR_EXP10)
INTRINSIC(quick_log, IR_LOG)
INTRINSIC(quick_log2, IR_LOG2)
INTRINSIC(quick_log10, IR_LOG10)
INTRINSIC(quick_sin, IR_SIN)
INTRINSIC(quick_cos, IR_COS)
INTRINSIC(quick_tan, IR_TAN)
INTRINSIC(quick_pow, IR_POW)
INTRINSIC(quick_divide, IR_DIV)
INTRINSIC(unfused_add, IR_ADD)
INTRINSIC(unfused_sub, IR_SUB)
INTRINSIC(unfused_mul, IR_MUL)

static ir_inst *sine_and_cosine(ir_builder *b, ir_inst **x) {
    x[1] = br_ir_unary(b, IR_SIN, x[0]);
    x[2] = br_ir_unary(b, IR_COS, x[0]);
    return NULL;
}

static ir_inst *quick_sine_and_cosine(ir_builder *b, ir_inst **x) {
    x[1] = quick_sin(b, x);
    x[2] = quick_cos(b, x);
    return NULL;
}

/* sin(pi * (x + quarters / 2)). The nearest multiple of a half is taken off x exactly, so whole and
 * half turns give exact results. */
static ir_inst *sine_of_turns(ir_builder *b, ir_inst *x, int quarters) {
    ir_inst *pairs = br_ir_unary(b, IR_RINT, with_real(b, IR_MUL, x, 0.5));
    x = br_ir_binary(b, IR_SUB, x, with_real(b, IR_MUL, pairs, 2));
    ir_inst *halves = br_ir_unary(b, IR_RINT, with_real(b, IR_MUL, x, 2));
    ir_inst *rest = br_ir_binary(b, IR_SUB, x, with_real(b, IR_MUL, halves, 0.5));
    ir_inst *angle = with_real(b, IR_MUL, rest, M_PI);
    ir_inst *quadrant = br_ir_with_int(b, IR_ADD, br_ir_convert(b, IR_I32, halves), quarters);
    ir_inst *is_odd = br_ir_convert(b, IR_BOOL, br_ir_with_int(b, IR_AND, quadrant, 1));
    ir_inst *is_negative = br_ir_convert(b, IR_BOOL, br_ir_with_int(b, IR_AND, quadrant, 2));
    ir_inst *cosine = br_ir_unary(b, IR_COS, angle);
    ir_inst *value = br_ir_ternary(b, IR_SELECT, is_odd, cosine, br_ir_unary(b, IR_SIN, angle));
    ir_inst *negated = br_ir_binary(b, IR_SUB, br_ir_real(b, x->type, 0), value);
    return br_ir_ternary(b, IR_SELECT, is_negative, negated, value);
}

static ir_inst *sine_pi(ir_builder *b, ir_inst **x) {
    return sine_of_turns(b, x[0], 0);
}

static ir_inst *cosine_pi(ir_builder *b, ir_inst **x) {
    return sine_of_turns(b, x[0], 1);
}

static ir_inst *sine_and_cosine_pi(ir_builder *b, ir_inst **x) {
    x[1] = sine_pi(b, x);
    x[2] = cosine_pi(b, x);
    return NULL;
}

static ir_inst *reciprocal(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_DIV, br_ir_real(b, x[0]->type, 1), x[0]);
}

static ir_inst *reciprocal_cube_root(ir_builder *b, ir_inst **x) {
    return reciprocal(b, (ir_inst *[]){br_ir_unary(b, IR_CBRT, x[0])});
}

static ir_inst *normal_distribution(ir_builder *b, ir_inst **x) {
    return with_real(b, IR_MUL, br_ir_unary(b, IR_ERFC, with_real(b, IR_MUL, x[0], -M_SQRT1_2)),
                     0.5);
}

/* The call's own conversions do all the work. */
static ir_inst *unchanged(ir_builder *b, ir_inst **x) {
    (void)b;
    return x[0];
}

/* Integers */

static ir_inst *first_set_bit(ir_builder *b, ir_inst **x) {
    ir_inst *position = br_ir_with_int(b, IR_ADD, br_ir_unary(b, IR_CTZ, x[0]), 1);
    return br_ir_ternary(b, IR_SELECT, br_ir_with_int(b, IR_EQ, x[0], 0), x[0], position);
}

/* Exchanges halves, then the halves of those, and so on. */
static ir_inst *reverse_bits(ir_builder *b, ir_inst **x) {
    ir_inst *value = x[0];
    for (int half = 4 * br_ir_type_size(value->type); half > 0; half /= 2) {
        int64_t low_halves = (int64_t)(UINT64_MAX / ((UINT64_C(1) << half) + 1));
        ir_inst *up = br_ir_with_int(b, IR_SHL, br_ir_with_int(b, IR_AND, value, low_halves), half);
        ir_inst *down =
            br_ir_with_int(b, IR_AND, br_ir_with_int(b, IR_SHR, value, half), low_halves);
        value = br_ir_binary(b, IR_OR, up, down);
    }
    return value;
}

static ir_inst *multiply_24(ir_builder *b, ir_inst **x) {
    for (int i = 0; i < 2; i++)
        x[i] = br_ir_with_int(b, IR_SHR, br_ir_with_int(b, IR_SHL, x[i], 8), 8);
    return br_ir_binary(b, IR_MUL, x[0], x[1]);
}

static ir_inst *multiply_high(ir_builder *b, ir_inst **x) {
    ir_type wide = ir_is_signed(x[0]->type) ? IR_I64 : IR_U64;
    ir_inst *first = br_ir_convert(b, wide, x[0]);
    return br_ir_with_int(b, IR_SHR, br_ir_binary(b, IR_MUL, first, br_ir_convert(b, wide, x[1])),
                          32);
}

/* Long multiplication in digits of 32 bits; with signed high digits it serves signed numbers too.
 */
static ir_inst *multiply_high_64(ir_builder *b, ir_inst **x) {
    ir_inst *low[2], *high[2];
    for (int i = 0; i < 2; i++) {
        low[i] = br_ir_with_int(b, IR_AND, x[i], UINT32_MAX);
        high[i] = br_ir_with_int(b, IR_SHR, x[i], 32);
    }
    ir_inst *carry = br_ir_with_int(b, IR_SHR, br_ir_binary(b, IR_MUL, low[0], low[1]), 32);
    carry = br_ir_with_int(b, IR_AND, carry, UINT32_MAX);
    ir_inst *first = br_ir_binary(b, IR_ADD, br_ir_binary(b, IR_MUL, high[0], low[1]), carry);
    ir_inst *second = br_ir_binary(b, IR_MUL, low[0], high[1]);
    second = br_ir_binary(b, IR_ADD, second, br_ir_with_int(b, IR_AND, first, UINT32_MAX));
    ir_inst *top = br_ir_binary(b, IR_MUL, high[0], high[1]);
    top = br_ir_binary(b, IR_ADD, top, br_ir_with_int(b, IR_SHR, first, 32));
    return br_ir_binary(b, IR_ADD, top, br_ir_with_int(b, IR_SHR, second, 32));
}

static ir_inst *add_difference(ir_builder *b, ir_inst **x) {
    ir_inst *larger = br_ir_binary(b, IR_MAX, x[0], x[1]);
    ir_inst *difference = br_ir_binary(b, IR_SUB, larger, br_ir_binary(b, IR_MIN, x[0], x[1]));
    return br_ir_binary(b, IR_ADD, br_ir_convert(b, IR_U32, difference), x[2]);
}

static ir_inst *funnel(ir_builder *b, ir_inst **x, ir_op shift) {
    ir_inst *count = br_ir_convert(b, IR_U64, br_ir_with_int(b, IR_AND, x[2], 31));
    return br_ir_binary(b, shift, joined_words(b, x[1], x[0]), count);
}

static ir_inst *funnel_left(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_SHR, funnel(b, x, IR_SHL), 32);
}

static ir_inst *funnel_right(ir_builder *b, ir_inst **x) {
    return funnel(b, x, IR_SHR);
}

static ir_inst *double_from_words(ir_builder *b, ir_inst **x) {
    return br_ir_bitcast(b, IR_F64, joined_words(b, x[0], x[1]));
}

static ir_inst *low_word(ir_builder *b, ir_inst **x) {
    return br_ir_bitcast(b, IR_U64, x[0]);
}

static ir_inst *high_word(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_SHR, low_word(b, x), 32);
}

/* clang-format off */
#define SHUFFLE(name, function) {name, "s:unkk", .each = (function), .last_default = 32}
#define ROUNDINGS(name, signature) \
    {name "_rn", signature, .op = IR_RINT}, {name "_rz", signature, .op = IR_TRUNC}, \
    {name "_rd", signature, .op = IR_FLOOR}, {name "_ru", signature, .op = IR_CEIL}

const builtin br_cuda_builtins[] = {
    {"__syncthreads", "v:", .each = barrier},
    {"__syncwarp", "v:u", .each = sync_warp, .last_default = UINT32_MAX},
    {"__threadfence", "v:", .each = fence},
    {"__threadfence_block", "v:", .each = fence_block},
    {"__threadfence_system", "v:", .each = fence_system},
    {"__activemask", "u:", .each = active_lanes},
    {"__ballot_sync", "u:uk", .each = ballot},
    {"__any_sync", "k:uk", .each = any_lane},
    {"__all_sync", "k:uk", .each = all_lanes},
    SHUFFLE("__shfl_sync", from_lane), SHUFFLE("__shfl_xor_sync", from_xor),
    SHUFFLE("__shfl_up_sync", from_below), SHUFFLE("__shfl_down_sync", from_above),

    {"__expf", "r:r", .each = quick_exp}, {"__exp10f", "r:r", .each = quick_exp10},
    {"__logf", "r:r", .each = quick_log}, {"__log2f", "r:r", .each = quick_log2},
    {"__log10f", "r:r", .each = quick_log10}, {"__powf", "r:rr", .each = quick_pow},
    {"__sinf", "r:r", .each = quick_sin}, {"__cosf", "r:r", .each = quick_cos},
    {"__tanf", "r:r", .each = quick_tan}, {"__sincosf", "v:roo", .each = quick_sine_and_cosine},
    {"__fdividef", "r:rr", .each = quick_divide}, {"fdividef", "r:rr", .op = IR_DIV},
    {"sincos", "v:foo", .each = sine_and_cosine}, {"sincosf", "v:roo", .each = sine_and_cosine},
    {"sinpi", "s:f", .each = sine_pi}, {"sinpif", "r:r", .each = sine_pi},
    {"cospi", "s:f", .each = cosine_pi}, {"cospif", "r:r", .each = cosine_pi},
    {"sincospi", "v:foo", .each = sine_and_cosine_pi},
    {"sincospif", "v:roo", .each = sine_and_cosine_pi},
    {"rcbrt", "s:f", .each = reciprocal_cube_root}, {"rcbrtf", "r:r", .each = reciprocal_cube_root},
    {"normcdf", "s:f", .each = normal_distribution},
    {"normcdff", "r:r", .each = normal_distribution},
    {"__saturatef", "r:r", .each = br_expand_saturate},

    {"__fadd_rn", "r:rr", .each = unfused_add}, {"__dadd_rn", "d:dd", .each = unfused_add},
    {"__fsub_rn", "r:rr", .each = unfused_sub}, {"__dsub_rn", "d:dd", .each = unfused_sub},
    {"__fmul_rn", "r:rr", .each = unfused_mul}, {"__dmul_rn", "d:dd", .each = unfused_mul},
    {"__fdiv_rn", "r:rr", .op = IR_DIV}, {"__ddiv_rn", "d:dd", .op = IR_DIV},
    {"__fmaf_rn", "r:rrr", .op = IR_FMA}, {"__fma_rn", "d:ddd", .op = IR_FMA},
    {"__frcp_rn", "r:r", .each = reciprocal}, {"__drcp_rn", "d:d", .each = reciprocal},
    {"__fsqrt_rn", "r:r", .op = IR_SQRT}, {"__dsqrt_rn", "d:d", .op = IR_SQRT},
    {"__frsqrt_rn", "r:d", .op = IR_RSQRT},

    {"__popc", "k:u", .op = IR_POPCOUNT}, {"__popcll", "k:U", .op = IR_POPCOUNT},
    {"__clz", "k:k", .op = IR_CLZ}, {"__clzll", "k:l", .op = IR_CLZ},
    {"__ffs", "k:k", .each = first_set_bit}, {"__ffsll", "k:l", .each = first_set_bit},
    {"__brev", "u:u", .each = reverse_bits}, {"__brevll", "U:U", .each = reverse_bits},
    {"__mul24", "k:kk", .each = multiply_24}, {"__umul24", "u:uu", .each = multiply_24},
    {"__mulhi", "k:kk", .each = multiply_high}, {"__umulhi", "u:uu", .each = multiply_high},
    {"__mul64hi", "l:ll", .each = multiply_high_64},
    {"__umul64hi", "U:UU", .each = multiply_high_64},
    {"__sad", "u:kku", .each = add_difference}, {"__usad", "u:uuu", .each = add_difference},
    {"__funnelshift_l", "u:uuu", .each = funnel_left},
    {"__funnelshift_r", "u:uuu", .each = funnel_right},
    {"umin", "u:uu", .op = IR_MIN}, {"umax", "u:uu", .op = IR_MAX},
    {"llmin", "l:ll", .op = IR_MIN}, {"llmax", "l:ll", .op = IR_MAX},
    {"ullmin", "U:UU", .op = IR_MIN}, {"ullmax", "U:UU", .op = IR_MAX},

    {"__float_as_int", "k:r", .op = IR_BITCAST}, {"__int_as_float", "r:k", .op = IR_BITCAST},
    {"__float_as_uint", "u:r", .op = IR_BITCAST}, {"__uint_as_float", "r:u", .op = IR_BITCAST},
    {"__double_as_longlong", "l:d", .op = IR_BITCAST},
    {"__longlong_as_double", "d:l", .op = IR_BITCAST},
    {"__double2hiint", "k:d", .each = high_word}, {"__double2loint", "k:d", .each = low_word},
    {"__hiloint2double", "d:uu", .each = double_from_words},
    ROUNDINGS("__float2int", "k:r"), ROUNDINGS("__float2uint", "u:r"),
    ROUNDINGS("__float2ll", "l:r"), ROUNDINGS("__float2ull", "U:r"),
    ROUNDINGS("__double2int", "k:d"), ROUNDINGS("__double2uint", "u:d"),
    ROUNDINGS("__double2ll", "l:d"), ROUNDINGS("__double2ull", "U:d"),
    {"__int2float_rn", "r:k", .each = unchanged}, {"__int2double_rn", "d:k", .each = unchanged},
    {"__uint2float_rn", "r:u", .each = unchanged}, {"__uint2double_rn", "d:u", .each = unchanged},
    {"__ll2float_rn", "r:l", .each = unchanged}, {"__ll2double_rn", "d:l", .each = unchanged},
    {"__ull2float_rn", "r:U", .each = unchanged}, {"__ull2double_rn", "d:U", .each = unchanged},
    {"__double2float_rn", "r:d", .each = unchanged},
    {0},
};
/* clang-format on */

const builtin *br_find_cuda_builtin(const char *name) {
    for (const builtin *function = br_cuda_builtins; function->name; function++)
        if (strcmp(name, function->name) == 0)
            return function;
    return NULL;
}
