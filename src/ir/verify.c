#include "ir/verify.h"

#include "base/error.h"

typedef struct verifier {
    const ir_function *function;
    const ir_kernel *kernel; /* or */
    const ir_program *program;
    const ir_inst **visible; /* by id */
    int depth;
    int results;
    const ir_inst *culprit;
} verifier;

/* Each check returns what is wrong, or NULL. */

static bool is_visible(const verifier *v, const ir_inst *inst) {
    return inst && inst->id >= 0 && inst->id < v->function->id_count &&
           v->visible[inst->id] == inst;
}

static bool accepts(const ir_inst *inst, ir_type type) {
    return br_ir_ops[inst->op].accepts >> type & 1;
}

static const char *check_operands(const verifier *v, const ir_inst *inst) {
    const ir_op_info *info = &br_ir_ops[inst->op];
    if (info->arity >= 0 ? inst->arg_count != info->arity : inst->arg_count < 1)
        return "has the wrong number of operands";
    for (int i = 0; i < inst->arg_count; i++) {
        const ir_inst *arg = inst->args[i];
        if (!is_visible(v, arg) || arg->type == IR_VOID || arg->op == IR_VAR)
            return "uses something that is not a visible value";
    }
    if (inst->ref && !is_visible(v, inst->ref))
        return "names something that is not visible";

    bool compares = info->kind == IR_CLASS_COMPARE;
    ir_type type = compares ? inst->args[0]->type : inst->type;
    if (!accepts(inst, type) || (compares && inst->type != IR_BOOL))
        return "has a type that the operation does not take";
    for (int i = 0; i < inst->arg_count && info->kind <= IR_CLASS_COMPARE; i++)
        if (inst->args[i]->type != type || inst->args[i]->varying != inst->varying)
            return "mixes operand types";
    return NULL;
}

static const char *check_access(const verifier *v, const ir_inst *inst) {
    const ir_inst *memory = inst->ref;
    bool stores = inst->op != IR_LOAD,
         compares = inst->op == IR_ATOMIC && inst->access.atomic == IR_ATOMIC_CAS;
    bool is_pointer = memory && br_ir_type_size(memory->type) == 8 && memory->op != IR_VAR;
    if (!memory || (memory->op != IR_ARRAY && memory->op != IR_BUFFER && !is_pointer))
        return "names no memory";
    if (inst->args[0]->type != IR_I32 && inst->args[0]->type != IR_I64)
        return "has an index that is not i32 or i64";
    if (inst->arg_count < 1 + stores + compares ||
        inst->arg_count > 1 + stores + compares + inst->varying)
        return "has the wrong number of operands";
    ir_type moved = stores ? inst->args[1]->type : inst->type;
    if (inst->access.memory == IR_BOOL || moved != ir_value_type(inst->access.memory))
        return "moves the wrong type";
    if (is_pointer)
        return NULL;
    if (memory->op == IR_BUFFER)
        return stores && v->program && !v->program->buffers.items[memory->slot].writable
                   ? "writes to an input"
                   : NULL;
    if (inst->op == IR_ATOMIC && memory->array.space != IR_SHARED)
        return "is atomic on an array that is not shared";
    if (inst->access.memory != memory->array.element || memory->array.element == IR_U8)
        return "differs from its array's type";
    return stores && memory->array.space == IR_TABLE ? "writes to a table" : NULL;
}

static const char *check_field(verifier *v, const ir_inst *inst) {
    if (!v->kernel || inst->field.param < 0 || inst->field.param >= v->kernel->param_count)
        return "names no parameter";
    const ir_param *param = &v->kernel->params[inst->field.param];
    if (inst->op == IR_INPUT_POSITION)
        return param->kind == IR_PARAM_INPUT && inst->type == IR_I64 && !v->kernel->is_reduction &&
                       (unsigned)inst->field.scalar < BR_MAX_RANK
                   ? NULL
                   : "does not fit its parameter";
    if (inst->field.scalar < 0 || inst->field.scalar >= param->type->scalar_count)
        return "names no scalar of its parameter";
    ir_type type = inst->type == IR_VOID ? inst->args[inst->arg_count - 1]->type : inst->type;
    if (type != (inst->op == IR_LOCATE
                     ? IR_I64
                     : ir_value_type(param->type->scalars[inst->field.scalar].memory)))
        return "differs from its parameter's type";

    bool fits;
    switch (inst->op) {
    case IR_PARAM:
        fits = param->kind == IR_PARAM_CONSTANT || param->kind == IR_PARAM_INPUT ||
               param->kind == IR_PARAM_ACCUMULATOR;
        break;
    case IR_PREVIOUS: fits = param->kind == IR_PARAM_OUTPUT && param->reads_previous; break;
    case IR_GATHER:
    case IR_LOCATE:
        fits = param->kind == (inst->op == IR_GATHER ? IR_PARAM_GATHER : IR_PARAM_SCATTER) &&
               inst->arg_count == param->rank;
        for (int i = 0; i < inst->arg_count; i++)
            fits &= inst->args[i]->type != IR_BOOL;
        break;
    case IR_SCATTER: fits = param->kind == IR_PARAM_SCATTER && inst->args[0]->type == IR_I64; break;
    case IR_PUSH: fits = param->kind == IR_PARAM_VOUT; break;
    default:
        fits = v->depth == 0 &&
               (param->kind == IR_PARAM_OUTPUT || param->kind == IR_PARAM_ACCUMULATOR);
        v->results++;
    }
    return fits ? NULL : "does not fit its parameter";
}

static const char *unless(bool holds) {
    return holds ? NULL : "breaks the rule of its operation";
}

static bool names(const ir_inst *inst, ir_op op) {
    return inst->ref && inst->ref->op == op;
}

static bool matches(const ir_inst *a, const ir_inst *b) {
    return a->type == b->type && a->varying == b->varying;
}

static bool belongs(const verifier *v, ir_op op) {
    if ((op == IR_GRID || op == IR_BARRIER) && v->kernel && v->kernel->group_size > 0)
        return true;
    if (op >= IR_GRID && op <= IR_PRINT)
        return !v->kernel || v->kernel->is_block;
    if (op >= IR_PARAM && op <= IR_RESULT)
        return v->kernel && (op == IR_PARAM || !v->kernel->is_block);
    if (op >= IR_ARGUMENT || op == IR_BUFFER)
        return !v->kernel || (op == IR_BARRIER && v->kernel->is_block);
    return true;
}

static const char *check_rule(verifier *v, const ir_inst *inst) {
    ir_inst *const *args = inst->args;
    if (!belongs(v, inst->op))
        return "does not belong in this kind of function";
    switch (inst->op) {
    case IR_CONST:
        return unless(inst->type == IR_BOOL
                          ? inst->bits <= 1
                          : br_ir_type_size(inst->type) == 8 || inst->bits <= UINT32_MAX);
    case IR_SELECT:
        return unless(args[0]->type == IR_BOOL && matches(args[1], inst) && matches(args[2], inst));
    case IR_CONVERT: return unless(accepts(inst, args[0]->type));
    case IR_BITCAST: return unless(br_ir_type_size(args[0]->type) == br_ir_type_size(inst->type));
    case IR_VAR: return unless(matches(args[0], inst));
    case IR_GET: return unless(names(inst, IR_VAR) && matches(inst->ref, inst));
    case IR_SET: return unless(names(inst, IR_VAR) && matches(inst->ref, args[0]));
    case IR_ARRAY:
        return unless(inst->array.count > 0 &&
                      ((inst->array.element >= IR_I32 && inst->array.element <= IR_PTR) ||
                       inst->array.element == IR_U8) &&
                      (inst->array.space == IR_TABLE) == (inst->array.data != NULL));
    case IR_BUFFER: return unless(v->program && (size_t)inst->slot < v->program->buffers.count);
    case IR_ARGUMENT:
        return unless(v->program && (size_t)inst->slot < v->program->scalars.count &&
                      v->program->scalars.items[inst->slot].type == inst->type);
    case IR_ADDRESS: return unless(names(inst, IR_ARRAY) && inst->ref->array.element == IR_U8);
    case IR_OFFSET:
        return unless(args[0]->type == IR_PTR &&
                      (args[1]->type == IR_I32 || args[1]->type == IR_I64));
    case IR_SHUFFLE:
        return unless(args[0]->type == IR_U32 && args[1]->type == inst->type &&
                      args[2]->type == IR_I32 && args[3]->type == IR_I32);
    case IR_BALLOT: return unless(args[0]->type == IR_U32 && args[1]->type == IR_BOOL);
    case IR_ATOMIC:
    case IR_LOAD:
    case IR_STORE: return check_access(v, inst);
    case IR_IF: return unless(args[0]->type == IR_BOOL && !args[0]->varying);
    case IR_BREAK: return unless(!inst->next && (names(inst, IR_BLOCK) || names(inst, IR_LOOP)));
    case IR_PARAM:
    case IR_PREVIOUS:
    case IR_GATHER:
    case IR_INPUT_POSITION:
    case IR_LOCATE:
    case IR_SCATTER:
    case IR_PUSH:
    case IR_RESULT: return check_field(v, inst);
    case IR_POSITION:
    case IR_ORDINAL:
        return unless(inst->type == IR_I64 && v->kernel && !v->kernel->is_reduction &&
                      inst->slot < BR_MAX_RANK);
    default: return NULL;
    }
}

static const char *check_list(verifier *v, const ir_list *list) {
    const ir_inst *last = NULL;
    IR_EACH (inst, list) {
        v->culprit = last = inst;
        if (inst->id < 0 || inst->id >= v->function->id_count || v->visible[inst->id])
            return "has a bad id";
        const char *problem = check_operands(v, inst);
        if (problem || (problem = check_rule(v, inst)))
            return problem;
        v->visible[inst->id] = inst;
        v->depth++;
        if ((problem = check_list(v, &inst->body)) || (problem = check_list(v, &inst->otherwise)))
            return problem;
        v->depth--;
        if (inst->op == IR_BLOCK || inst->op == IR_LOOP)
            v->visible[inst->id] = NULL;
    }
    IR_EACH (inst, list)
        v->visible[inst->id] = NULL;
    return last == list->last ? NULL : "is in a list with the wrong end";
}

static br_status verify(br_arena *arena, verifier *v, const char *stage) {
    v->visible = BR_NEW(arena, const ir_inst *, v->function->id_count);
    const char *problem = check_list(v, &v->function->body);
    if (!problem)
        return BR_OK;
    return BR_FAIL(BR_ERROR_INTERNAL, "internal error in '%s' after %s: %%%d (%s) %s",
                   v->function->name, stage, v->culprit ? v->culprit->id : -1,
                   v->culprit ? br_ir_ops[v->culprit->op].name : "body", problem);
}

br_status br_ir_verify_kernel(br_arena *arena, const ir_kernel *kernel, const char *stage) {
    verifier v = {.function = &kernel->function, .kernel = kernel};
    BR_TRY(verify(arena, &v, stage));
    for (int i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].kind == IR_PARAM_OUTPUT ||
            kernel->params[i].kind == IR_PARAM_ACCUMULATOR)
            v.results -= kernel->params[i].type->scalar_count;
    if (v.results != 0)
        return BR_FAIL(BR_ERROR_INTERNAL,
                       "internal error in '%s' after %s: wrong number of results", kernel->name,
                       stage);
    return BR_OK;
}

br_status br_ir_verify_program(br_arena *arena, const ir_program *program, const char *stage) {
    for (int i = 0; i < program->entry_count; i++)
        BR_TRY(verify(arena, &(verifier){.function = &program->entries[i], .program = program},
                      stage));
    return BR_OK;
}
