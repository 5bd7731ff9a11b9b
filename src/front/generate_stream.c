/* generate_stream.c: all that passes through a kernel's parameters. This is the one place where a
 * `fixed` scalar is the integer that streams hold; everywhere else it is a float. */
#include "front/builtins.h"
#include "front/generate.h"

static int number_of(const generator *g, const ir_param *param) {
    return (int)(param - g->kernel->params);
}

/* `model` is a PARAM, PREVIOUS or GATHER. */
static ir_inst *read_scalar(generator *g, ir_inst model, const ir_param *param, int scalar) {
    model.type = ir_value_type(param->type->scalars[scalar].memory);
    model.field = (ir_field){number_of(g, param), scalar};
    return br_ir_emit(&g->b, &model);
}

static ir_inst *fixed_scale(generator *g, const ir_param *param, int scalar) {
    return br_ir_int(&g->b, IR_F32,
                     param->type->scalars[scalar].memory == IR_U8 ? UINT8_MAX : UINT16_MAX);
}

static ir_inst **read_element(generator *g, ir_inst model, const ir_param *param,
                              const ast_type *type) {
    ir_inst **value = BR_NEW(g->arena, ir_inst *, type->scalars);
    for (int i = 0; i < type->scalars; i++) {
        value[i] = read_scalar(g, model, param, i);
        if (value[i]->type == ir_value_type(br_locate_scalar(type, i).type))
            continue;
        ir_inst *whole = br_ir_convert(&g->b, IR_F32, value[i]);
        value[i] = br_ir_binary(&g->b, IR_DIV, whole, fixed_scale(g, param, i));
    }
    return value;
}

static ir_inst *as_stored(generator *g, const ir_param *param, int scalar, ir_inst *value) {
    if (value->type == ir_value_type(param->type->scalars[scalar].memory))
        return value;
    value = br_expand_saturate(&g->b, &value);
    value = br_ir_binary(&g->b, IR_MUL, value, fixed_scale(g, param, scalar));
    return br_ir_convert(&g->b, IR_I32, br_ir_unary(&g->b, IR_RINT, value));
}

/* `model` is a RESULT, SCATTER or PUSH that lacks its last operand. */
static void write_scalar(generator *g, ir_inst model, const ir_param *param, int scalar,
                         ir_inst *stored) {
    model.args[model.arg_count++] = stored;
    model.field = (ir_field){number_of(g, param), scalar};
    br_ir_emit(&g->b, &model);
}

/* Writes `count` scalars from `first` on, back to back, but for those that are NULL. */
static void write_scalars(generator *g, ir_inst model, const ir_param *param, int first, int count,
                          ir_inst *const *value) {
    ir_inst **stored = BR_NEW(g->arena, ir_inst *, count);
    for (int i = 0; i < count; i++)
        stored[i] = value[i] ? as_stored(g, param, first + i, value[i]) : NULL;
    for (int i = 0; i < count; i++)
        if (stored[i])
            write_scalar(g, model, param, first + i, stored[i]);
}

void br_gen_parameter(generator *g, ast_symbol *symbol, const ir_param *param) {
    struct binding binding = {.param = param};
    if (symbol->type->kind != TYPE_GATHER) {
        bool starts_at_zero = param->kind == IR_PARAM_OUTPUT || param->kind == IR_PARAM_VOUT;
        ir_inst **value =
            starts_at_zero ? NULL : read_element(g, (ir_inst){.op = IR_PARAM}, param, symbol->type);
        binding.place = br_gen_local(g, symbol, value, false);
    }
    br_gen_bind(g, symbol, binding);
}

void br_gen_results(generator *g, ast_symbol *symbol, const ir_param *param) {
    ir_inst **value = br_gen_load(g, br_gen_symbol(g, symbol));
    for (int i = 0; i < symbol->type->scalars && br_gen_step(g); i++) {
        ir_inst *result = as_stored(g, param, i, value[i]);
        if (g->discarded) {
            ir_inst *discarded = br_ir_get(&g->b, g->discarded);
            ir_inst *previous = read_scalar(g, (ir_inst){.op = IR_PREVIOUS}, param, i);
            result = br_ir_ternary(&g->b, IR_SELECT, discarded, previous, result);
        }
        write_scalar(g, (ir_inst){.op = IR_RESULT}, param, i, result);
    }
}

/* A GATHER or LOCATE with the indices of an EXPR_GATHER, x first and not yet whole. */
static ir_inst gen_indices(generator *g, ir_op op, const ast_expr *element) {
    int rank = element->operands[0]->type->count;
    ir_inst model = {.op = op, .arg_count = rank};
    for (int i = 1; i < element->count; i++) {
        ir_inst **index = br_gen_value(g, element->operands[i]);
        for (int axis = 0; element->count == 2 && axis < rank; axis++)
            model.args[axis] = index[axis];
        if (element->count > 2)
            model.args[rank - i] = index[0];
    }
    br_gen_locate(g, element->at);
    return model;
}

static ir_inst with_whole_indices(generator *g, ir_inst model) {
    for (int axis = 0; axis < model.arg_count; axis++)
        model.args[axis] = br_gen_whole_index(g, model.args[axis]);
    return model;
}

static ir_inst **gen_gather(generator *g, const ast_expr *expr) {
    ir_inst model = gen_indices(g, IR_GATHER, expr);
    struct binding source = *expr->operands[0]->symbol->binding;
    if (!source.place.type)
        return read_element(g, with_whole_indices(g, model), source.param, expr->type);
    for (int axis = model.arg_count - 1; axis >= 0; axis--)
        source.place = br_gen_element(g, source.place, model.args[axis], true);
    return br_gen_load(g, source.place);
}

/* An element of a scatter output, or a part of one. Its first scalar is one of `starts`; if there
 * are several, which an array member's index brings about, `choice` says which. */
typedef struct scatter_target {
    const ir_param *param;
    ir_inst locate;
    int *starts, start_count;
    ir_inst *choice;
    int components[4]; /* where a vector's lie, from the start on */
} scatter_target;

static void move_starts(scatter_target *target, int scalars) {
    for (int i = 0; i < target->start_count; i++)
        target->starts[i] += scalars;
}

static void select_element(generator *g, scatter_target *target, const ast_expr *element) {
    const ast_expr *index = element->operands[1];
    int count = element->operands[0]->type->count, stride = element->type->scalars;
    if (index->is_constant && index->type->scalar == IR_I32 && index->bits < (uint64_t)count) {
        move_starts(target, (int)index->bits * stride);
        return;
    }
    ir_inst *whole = br_gen_whole_index(g, br_gen_value(g, index)[0]);
    ir_inst *chosen = br_ir_clamp_index(&g->b, whole, br_ir_int(&g->b, IR_I32, count));
    if (target->choice)
        chosen = br_ir_binary(&g->b, IR_ADD, br_ir_with_int(&g->b, IR_MUL, target->choice, count),
                              chosen);
    int *starts = BR_NEW(g->arena, int, target->start_count *= count);
    for (int i = 0; i < target->start_count; i++)
        starts[i] = target->starts[i / count] + i % count * stride;
    target->starts = starts;
    target->choice = chosen;
}

static scatter_target gen_scatter_target(generator *g, const ast_expr *expr) {
    if (expr->kind == EXPR_GATHER)
        return (scatter_target){.param = expr->operands[0]->symbol->binding->param,
                                .locate = with_whole_indices(g, gen_indices(g, IR_LOCATE, expr)),
                                .starts = BR_NEW(g->arena, int, 1),
                                .start_count = 1,
                                .components = {0, 1, 2, 3}};
    scatter_target whole = gen_scatter_target(g, expr->operands[0]), part = whole;
    if (expr->kind == EXPR_MEMBER)
        move_starts(&part, expr->member->first_scalar);
    else if (expr->kind == EXPR_ELEMENT)
        select_element(g, &part, expr);
    for (int i = 0; expr->kind == EXPR_SWIZZLE && i < expr->type->count; i++)
        part.components[i] = whole.components[expr->components[i]];
    return part;
}

static ir_inst **gen_scatter(generator *g, const ast_expr *expr) {
    scatter_target target = gen_scatter_target(g, expr->operands[0]);
    ir_inst **value = br_gen_value(g, expr->operands[1]), **in_order = value;
    int count = expr->type->scalars;
    if (expr->type->kind == TYPE_NUMBER) {
        in_order = BR_NEW(g->arena, ir_inst *, count = 4);
        for (int i = 0; i < expr->type->count; i++)
            in_order[target.components[i]] = value[i];
    }
    br_gen_locate(g, expr->at);
    target.locate.type = IR_I64;
    target.locate.field.param = number_of(g, target.param);
    ir_inst model = {.op = IR_SCATTER, .arg_count = 1, .args = {br_ir_emit(&g->b, &target.locate)}};
    for (int i = 0; i < target.start_count && br_gen_step(g); i++) {
        if (target.choice)
            br_ir_if(&g->b, br_ir_with_int(&g->b, IR_EQ, target.choice, i));
        write_scalars(g, model, target.param, target.starts[i], count, in_order);
        if (target.choice)
            br_ir_end(&g->b);
    }
    return value;
}

static void gen_push(generator *g, const ast_expr *expr) {
    const ast_expr *vout = expr->operands[0];
    ir_inst **value = br_gen_value(g, vout);
    br_gen_locate(g, expr->at);
    write_scalars(g, (ir_inst){.op = IR_PUSH}, vout->symbol->binding->param, 0, vout->type->scalars,
                  value);
}

static ir_inst *gen_position(generator *g, const ast_expr *expr, int axis) {
    if (expr->kind == EXPR_ORDINAL)
        return br_ir_leaf(&g->b, IR_ORDINAL, IR_I64, 0);
    if (expr->kind == EXPR_PLACE_IN_GROUP)
        return axis == 0 ? br_ir_leaf(&g->b, IR_GRID, IR_U32, IR_THREAD_IDX)
                         : br_ir_int(&g->b, IR_I32, 0);
    const ir_param *stream = expr->symbol ? expr->symbol->binding->param : NULL;
    if (!stream || stream->kind != IR_PARAM_INPUT)
        return br_ir_leaf(&g->b, IR_POSITION, IR_I64, axis);
    return br_ir_emit(
        &g->b,
        &(ir_inst){.op = IR_INPUT_POSITION, .type = IR_I64, .field = {number_of(g, stream), axis}});
}

ir_inst **br_gen_stream_value(generator *g, const ast_expr *expr) {
    ir_inst **value = BR_NEW(g->arena, ir_inst *, expr->type->count);
    switch (expr->kind) {
    case EXPR_GATHER: return gen_gather(g, expr);
    case EXPR_SCATTER: return gen_scatter(g, expr);
    case EXPR_PUSH: gen_push(g, expr); break;
    case EXPR_SYNC_GROUP: br_ir_leaf(&g->b, IR_BARRIER, IR_VOID, 0); break;
    default:
        for (int axis = 0; axis < expr->type->count; axis++)
            value[axis] = br_ir_convert(&g->b, expr->type->scalar, gen_position(g, expr, axis));
    }
    return value;
}
