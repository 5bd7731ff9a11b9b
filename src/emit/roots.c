/* roots.c: shorter forms of rsqrt(x) and 1 / sqrt(x) in CUDA, for what is known about x. They give
 * the same bits as the long ones. */
#include "emit/printer.h"

#include "ir/eval.h"

#include <math.h>

enum { DEEPEST = 6 };

/* A number that the value is at least, unless it is a NaN. Anything negative says nothing. */
static float at_least(const ir_inst *value, int depth) {
    ir_inst *const *args = value->args;
    if (value->op == IR_CONST)
        return isnan(ir_to_f32(value->bits)) ? -1 : ir_to_f32(value->bits);
    if (value->op == IR_ABS || (value->op == IR_MUL && args[0] == args[1]))
        return 0;
    if (depth == DEEPEST)
        return -1;
    if ((value->op == IR_MULADD || value->op == IR_FMA) && args[0] == args[1])
        return at_least(args[2], depth + 1);
    if (value->op != IR_ADD)
        return -1;
    float x = at_least(args[0], depth + 1), y = at_least(args[1], depth + 1);
    return x < 0 || y < 0 ? -1 : fmaxf(x, y);
}

/* Whether it comes from memory or the launch, by operations that no compiler can see through. */
static bool is_unknown(const ir_inst *value, int depth) {
    if (value->op == IR_ARGUMENT || value->op == IR_UNPACK ||
        (value->op == IR_LOAD && value->ref->op != IR_ARRAY && !value->access.is_mutable))
        return true;
    bool passes_on = value->op == IR_BITCAST ||
                     (value->type == IR_F32 &&
                      (value->op == IR_ADD || value->op == IR_SUB || value->op == IR_MUL ||
                       value->op == IR_FMA || value->op == IR_MULADD));
    for (int i = 0; passes_on && depth < DEEPEST && i < value->arg_count; i++)
        if (is_unknown(value->args[i], depth + 1))
            return true;
    return false;
}

static const char *call(br_printer *p, const char *function, const ir_inst *operand) {
    bool is_large = at_least(operand, 0) >= 0x1p-100F;
    return br_format(p->arena, "%s%s_f32(%s)", is_large ? "large_" : "any_", function,
                     br_value_text(p, operand, 0));
}

const char *br_cuda_root_text(br_printer *p, const ir_inst *inst) {
    if (inst->type != IR_F32 || p->program->block_kernel || p->program->fast_math)
        return NULL;
    if (inst->op == IR_RSQRT && is_unknown(inst->args[0], 0))
        return call(p, "rsqrt", inst->args[0]);
    const ir_inst *one = inst->args[0], *root = inst->args[1];
    if (inst->op == IR_DIV && one->op == IR_CONST && ir_to_f32(one->bits) == 1 &&
        root->op == IR_SQRT && p->uses[root->id].is_inline)
        return call(p, "inverse_root", root->args[0]);
    return NULL;
}
