/* values.c: the range of one instruction. */
#include "ir/reach/runner.h"

#include "ir/foresee.h"

/* a - a / b * b, whose parts' ranges would lose sight of each other. Returns b. */
static const ir_inst *divisor_in_remainder(const runner *r, const ir_inst *inst) {
    if (inst->op != IR_SUB || !ir_is_integer(inst->type) || inst->args[1]->op != IR_MUL)
        return NULL;
    for (int i = 0; i < 2; i++) {
        const ir_inst *quotient = inst->args[1]->args[i], *divisor = inst->args[1]->args[!i];
        if (quotient->op == IR_DIV && quotient->args[0] == inst->args[0] &&
            quotient->args[1] == divisor && ir_hull(&value_of(r, divisor)->range).least > 0)
            return divisor;
    }
    return NULL;
}

static ir_range arithmetic(const runner *r, const ir_inst *inst, const ir_range **args) {
    ir_type type = inst->args[0]->type;
    if (inst->op == IR_CONVERT)
        return br_range_convert(inst->type, type, args[0]);
    const ir_inst *divisor = divisor_in_remainder(r, inst);
    if (divisor)
        args[1] = &value_of(r, divisor)->range;
    return br_range_apply(divisor ? IR_REM : inst->op, type, args);
}

static ir_range from_outside(const runner *r, const ir_inst *inst) {
    ir_range range =
        inst->op == IR_GATHER ? (ir_range){0} : r->around->given(r->around->data, inst);
    if (range.count > 0)
        return range;
    const ir_layout *type = r->kernel->params[inst->field.param].type;
    return br_range_of_type(type->scalars[inst->field.scalar].memory);
}

static ir_range first_elements(runner *r, const ir_array *array) {
    if (array->space != IR_TABLE)
        return array->space == IR_PRIVATE && !array->is_unwritten
                   ? ir_between(0, 0)
                   : br_range_of_type(array->element);
    ir_range all = {0};
    for (int i = 0; i < array->count; i++) {
        ir_range one = br_range_of_bits(ir_value_type(array->element), array->data[i]);
        br_range_join(&all, &one);
    }
    r->steps += array->count;
    return array->element == ir_value_type(array->element)
               ? all
               : br_range_convert(array->element, IR_I32, &all);
}

static void store(runner *r, const ir_inst *inst) {
    ir_range stored = value_of(r, inst->args[1])->range;
    if (inst->access.memory != inst->args[1]->type)
        stored = br_range_convert(inst->access.memory, inst->args[1]->type, &stored);
    br_range_join(&variable_of(r, inst->ref)->value.range, &stored);
}

static void declare(runner *r, const ir_inst *inst, known first) {
    r->facts[inst->id].place = r->now->count;
    r->declarations[r->now->count] = inst;
    r->now->variables[r->now->count++] = (variable){first};
}

void br_reach_value(runner *r, const ir_inst *inst) {
    const ir_range *args[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < inst->arg_count; i++)
        args[i] = &value_of(r, inst->args[i])->range;
    if (!r->trial_depth &&
        (inst->op == IR_GATHER || inst->op == IR_LOCATE || inst->op == IR_RESULT))
        r->around->note(r->around->data, inst, args);
    known *made = value_of(r, inst);
    made->identity = ++r->identities;
    switch (inst->op) {
    case IR_CONST: made->range = br_range_of_bits(inst->type, inst->bits); return;
    case IR_VAR: declare(r, inst, *value_of(r, inst->args[0])); return;
    case IR_ARRAY:
        declare(r, inst, (known){first_elements(r, &inst->array), made->identity});
        return;
    case IR_GET: *made = variable_of(r, inst->ref)->value; return;
    case IR_SET:
        *variable_of(r, inst->ref) = (variable){*value_of(r, inst->args[0]), inst->args[0]};
        return;
    case IR_LOAD: made->range = variable_of(r, inst->ref)->value.range; return;
    case IR_STORE: store(r, inst); return;
    case IR_PARAM:
    case IR_PREVIOUS:
    case IR_NEIGHBOUR:
    case IR_GATHER:
    case IR_POSITION:
    case IR_ORDINAL: made->range = from_outside(r, inst); return;
    default:
        made->range =
            ir_is_arithmetic(inst->op) ? arithmetic(r, inst, args) : br_range_of_type(inst->type);
    }
}
