/* generate_call.c: helpers and builtins, expanded in place. */
#include "front/builtins.h"
#include "front/generate.h"

#include <string.h>

/* The kernel's parameter that a value is, or is a part of, for the helper's indexof. */
static const ir_param *origin_of(const ast_expr *value) {
    while (value->kind == EXPR_CONVERT || value->kind == EXPR_MEMBER || value->kind == EXPR_SWIZZLE)
        value = value->operands[0];
    bool is_input = value->kind == EXPR_VARIABLE && value->symbol->role == IR_PARAM_INPUT;
    return is_input ? value->symbol->binding->param : NULL;
}

static struct binding gen_argument(generator *g, const ast_symbol *param, const ast_expr *arg) {
    if (arg->type->kind == TYPE_GATHER || param->role == IR_PARAM_VOUT)
        return *arg->symbol->binding;
    if (param->role != IR_PARAM_CONSTANT && param->role != IR_PARAM_INPUT)
        return (struct binding){.place = br_gen_place(g, arg)};
    ir_inst **value = br_gen_value(g, arg);
    return (struct binding){.place = br_gen_local(g, param, value, false), .param = origin_of(arg)};
}

ir_inst **br_gen_call(generator *g, const ast_expr *call) {
    const ast_function *function = call->function;
    /* An argument may call the same helper, so nothing is bound until all are evaluated. */
    struct binding *bindings = BR_NEW(g->arena, struct binding, call->count);
    for (int i = 0; i < call->count && br_gen_step(g); i++)
        bindings[i] = gen_argument(g, function->params.items[i], call->operands[i]);
    if (g->failed)
        return NULL;
    for (int i = 0; i < call->count; i++)
        br_gen_bind(g, function->params.items[i], bindings[i]);
    ir_inst **value = br_gen_body(g, function);
    br_gen_locate(g, call->at);
    return value;
}

static ir_inst *expand_component(ir_builder *b, const ast_expr *call, ir_inst **x) {
    const builtin *function = call->builtin;
    if (function->each)
        return function->each(b, x);
    if (function->op == IR_BITCAST)
        return br_ir_bitcast(b, call->type->scalar, x[0]);
    if (call->count == 3)
        return br_ir_ternary(b, function->op, x[0], x[1], x[2]);
    return call->count == 2 ? br_ir_binary(b, function->op, x[0], x[1])
                            : br_ir_unary(b, function->op, x[0]);
}

ir_inst **br_gen_builtin(generator *g, const ast_expr *call) {
    const builtin *function = call->builtin;
    int inputs = (int)strcspn(strchr(function->signature, ':') + 1, "o"); /* results come last */
    builtin_args *args = BR_NEW(g->arena, builtin_args, 1);
    for (int i = 0; i < inputs; i++) {
        ir_inst **value = br_gen_value(g, call->operands[i]);
        int width = call->operands[i]->type->count;
        if (args->width <= 1 || (width > 1 && width < args->width))
            args->width = width;
        for (int j = 0; j < 4; j++)
            args->of[i][j] = value[j % width];
    }
    place *outputs = BR_NEW(g->arena, place, call->count - inputs);
    for (int i = inputs; i < call->count; i++)
        outputs[i - inputs] = br_gen_place(g, call->operands[i]);
    br_gen_locate(g, call->at);

    ir_inst **result = BR_NEW(g->arena, ir_inst *, call->type->count);
    if (function->whole)
        function->whole(&g->b, args, result);
    for (int j = 0; j < br_max(call->type->count, 1) && !function->whole; j++) {
        ir_inst *x[BUILTIN_MAX_ARGS] = {0};
        for (int i = 0; i < inputs; i++)
            x[i] = args->of[i][j];
        ir_inst *value = expand_component(&g->b, call, x);
        if (call->type->kind != TYPE_VOID)
            result[j] = br_ir_convert(&g->b, call->type->scalar, value);
        for (int i = inputs; i < call->count; i++) {
            place output = outputs[i - inputs];
            br_gen_store(g, output, j, 1,
                         (ir_inst *[]){br_ir_convert(&g->b, output.type->scalar, x[i])});
        }
    }
    return result;
}
