#include "plan/adapters/draft.h"

#include "ir/walk.h"

#include <string.h>

const ir_layout *br_index_layout(bool is_wide) {
    return br_ir_builtin_layout(is_wide ? "long" : "int");
}

int br_draft_param(br_draft *d, ir_param_kind kind, const char *name, const ir_layout *type) {
    bool is_indexed = kind == IR_PARAM_GATHER || kind == IR_PARAM_SCATTER;
    BR_PUSH(d->b.arena, &d->params,
            (ir_param){name, kind, type, .rank = is_indexed ? d->blueprint.rank : 0});
    return (int)d->params.count - 1;
}

int br_draft_axes(br_draft *d, const char *name) {
    return br_draft_param(d, IR_PARAM_CONSTANT, name, br_ir_builtin_layout("long4"));
}

static const ir_layout *type_of(const br_draft *d, int param) {
    return d->params.items[param].type;
}

/* PARAM, or GATHER or LOCATE at these indices. */
static ir_inst *access_field(br_draft *d, ir_op op, ir_field field, ir_inst *const *at) {
    ir_type memory = type_of(d, field.param)->scalars[field.scalar].memory;
    ir_inst model = {
        .op = op, .type = op == IR_LOCATE ? IR_I64 : ir_value_type(memory), .field = field};
    for (; at && model.arg_count < d->params.items[field.param].rank; model.arg_count++)
        model.args[model.arg_count] = at[model.arg_count];
    return br_ir_emit(&d->b, &model);
}

ir_inst *br_draft_axis(br_draft *d, int param, int axis) {
    return br_ir_convert(&d->b, br_draft_index_type(d),
                         access_field(d, IR_PARAM, (ir_field){param, axis}, NULL));
}

ir_inst *br_draft_position(br_draft *d, int axis) {
    return br_ir_convert(&d->b, br_draft_index_type(d),
                         br_ir_leaf(&d->b, IR_POSITION, IR_I64, axis));
}

ir_inst *br_draft_ordinal(br_draft *d) {
    return br_ir_convert(&d->b, br_draft_index_type(d), br_ir_leaf(&d->b, IR_ORDINAL, IR_I64, 0));
}

ir_inst **br_draft_unflatten(br_draft *d, ir_inst *flat, int extents) {
    ir_inst **at = BR_NEW(d->b.arena, ir_inst *, BR_MAX_RANK);
    at[0] = br_ir_convert(&d->b, br_draft_index_type(d), flat);
    for (int axis = 0; axis < d->blueprint.rank - 1; axis++) {
        ir_inst *extent = br_draft_axis(d, extents, axis);
        at[axis + 1] = br_ir_binary(&d->b, IR_DIV, at[axis], extent);
        at[axis] = br_ir_binary(&d->b, IR_SUB, at[axis],
                                br_ir_binary(&d->b, IR_MUL, at[axis + 1], extent));
    }
    return at;
}

ir_inst **br_draft_element(br_draft *d, const ir_layout *type) {
    return BR_NEW(d->b.arena, ir_inst *, type->scalar_count);
}

static ir_inst **access_element(br_draft *d, ir_op op, int param, ir_inst *const *at) {
    ir_inst **element = br_draft_element(d, type_of(d, param));
    for (int i = 0; i < type_of(d, param)->scalar_count; i++)
        element[i] = access_field(d, op, (ir_field){param, i}, at);
    return element;
}

ir_inst **br_draft_read(br_draft *d, int param) {
    return access_element(d, IR_PARAM, param, NULL);
}

ir_inst **br_draft_gather(br_draft *d, int param, ir_inst *const *at) {
    return access_element(d, IR_GATHER, param, at);
}

void br_draft_scatter(br_draft *d, int param, ir_inst *const *at, ir_inst *const *element) {
    ir_inst *place = access_field(d, IR_LOCATE, (ir_field){param, 0}, at);
    for (int i = 0; i < type_of(d, param)->scalar_count; i++)
        br_ir_emit(&d->b, &(ir_inst){.op = IR_SCATTER,
                                     .arg_count = 2,
                                     .args = {place, element[i]},
                                     .field = {param, i}});
}

void br_draft_result(br_draft *d, int param, ir_inst *const *element) {
    for (int i = 0; i < type_of(d, param)->scalar_count; i++)
        br_ir_emit(
            &d->b,
            &(ir_inst){.op = IR_RESULT, .arg_count = 1, .args = {element[i]}, .field = {param, i}});
}

/* Runs of equal keys */

static ir_inst *differs_from(br_draft *d, int keys, ir_inst *index, ir_inst *other) {
    ir_inst *key = *br_draft_gather(d, keys, &index);
    return br_ir_binary(&d->b, IR_NE, *br_draft_gather(d, keys, &other), key);
}

ir_inst *br_draft_starts_run(br_draft *d, int keys, ir_inst *index) {
    ir_inst *differs = differs_from(d, keys, index, br_ir_with_int(&d->b, IR_SUB, index, 1));
    return br_ir_binary(&d->b, IR_OR, differs, br_ir_with_int(&d->b, IR_EQ, index, 0));
}

ir_inst *br_draft_ends_run(br_draft *d, int keys, ir_inst *index, ir_inst *count) {
    ir_inst *next = br_ir_with_int(&d->b, IR_ADD, index, 1);
    ir_inst *differs = differs_from(d, keys, index, next);
    return br_ir_binary(&d->b, IR_OR, differs, br_ir_binary(&d->b, IR_EQ, next, count));
}

/* Operators */

bool br_is_fixed(const ir_layout *type) {
    return br_ir_builtin_layout(type->signature) && strstr(type->signature, "fixed");
}

/* As a kernel would compute and store it: sums saturate and products round. */
static ir_inst *combine_fixed(ir_builder *b, ir_op op, int64_t one, ir_inst *x, ir_inst *y) {
    ir_inst *result = br_ir_binary(b, op, br_ir_convert(b, IR_U32, x), br_ir_convert(b, IR_U32, y));
    if (op == IR_ADD)
        result = br_ir_with_int(b, IR_MIN, result, one);
    if (op == IR_MUL)
        result = br_ir_with_int(b, IR_DIV, br_ir_with_int(b, IR_ADD, result, one / 2), one);
    return br_ir_convert(b, IR_I32, result);
}

br_blueprint br_operator_blueprint(const br_operator *op, void (*build)(br_draft *d),
                                   const char *label) {
    return (br_blueprint){
        .build = build, .label = label, .parent = op->kernel, .type = op->type, .variant = op->op};
}

typedef struct operands {
    const ir_param *params;
    ir_inst **earlier, **later, **result;
} operands;

static ir_inst *bind_operand(ir_builder *b, const ir_inst *inst, void *data) {
    (void)b;
    const operands *bound = data;
    if (inst->op == IR_RESULT) {
        bound->result[inst->field.scalar] = inst->args[0];
        return NULL;
    }
    bool is_later = bound->params[inst->field.param].kind == IR_PARAM_INPUT;
    return (is_later ? bound->later : bound->earlier)[inst->field.scalar];
}

ir_inst **br_draft_combine(br_draft *d, ir_inst **earlier, ir_inst **later) {
    const ir_layout *type = d->blueprint.type;
    ir_inst **result = br_draft_element(d, type);
    if (d->blueprint.parent) {
        const ir_kernel *source = d->blueprint.parent->source;
        br_ir_inline(&d->b, &source->function, bind_operand,
                     &(operands){source->params, earlier, later, result});
        return result;
    }
    ir_op op = (ir_op)d->blueprint.variant;
    ir_type memory = type->scalars->memory;
    for (int i = 0; i < type->scalar_count; i++)
        result[i] =
            br_is_fixed(type)
                ? combine_fixed(&d->b, op, br_fixed_one(memory), earlier[i], later[i])
                : br_ir_convert(&d->b, memory, br_ir_binary(&d->b, op, earlier[i], later[i]));
    return result;
}
