#include "ir/build.h"

#include "ir/eval.h"

#include <assert.h>

ir_builder br_ir_builder(br_arena *arena, ir_function *function) {
    return (ir_builder){.arena = arena, .function = function, .list = &function->body};
}

ir_function br_ir_restart(ir_function *function) {
    ir_function old = *function;
    function->body = (ir_list){0};
    function->id_count = 0;
    return old;
}

void br_ir_append(ir_list *list, ir_inst *inst) {
    inst->next = NULL;
    *(list->last ? &list->last->next : &list->first) = inst;
    list->last = inst;
}

ir_inst *br_ir_emit(ir_builder *b, const ir_inst *model) {
    ir_inst *inst = BR_NEW(b->arena, ir_inst, 1);
    *inst = *model;
    inst->id = b->function->id_count++;
    inst->body = inst->otherwise = (ir_list){0};
    inst->next = NULL;
    if (!inst->location.file)
        inst->location = b->location;
    if (!b->list->last || b->list->last->op != IR_BREAK)
        br_ir_append(b->list, inst);
    return inst;
}

ir_inst *br_ir_bits(ir_builder *b, ir_type type, uint64_t bits) {
    return br_ir_emit(b, &(ir_inst){.op = IR_CONST, .type = type, .bits = bits});
}

ir_inst *br_ir_int(ir_builder *b, ir_type type, int64_t value) {
    if (type == IR_BOOL || type == IR_PTR)
        return br_ir_bits(b, type, type == IR_PTR ? (uint64_t)value : value != 0);
    return br_ir_bits(b, type, br_ir_eval_convert(type, IR_I64, (uint64_t)value));
}

ir_inst *br_ir_real(ir_builder *b, ir_type type, double value) {
    return br_ir_bits(b, type, br_ir_eval_convert(type, IR_F64, ir_from_f64(value)));
}

static ir_inst *operation(ir_builder *b, ir_op op, ir_type type, ir_inst *x, ir_inst *y,
                          ir_inst *z) {
    ir_inst model = {.op = op, .type = type, .arg_count = z ? 3 : y ? 2 : 1, .args = {x, y, z}};
    for (int i = 0; i < model.arg_count; i++)
        model.varying |= model.args[i]->varying;
    if (op == IR_SPLAT || op == IR_ANY_LANE || op == IR_ALL_LANES)
        model.varying = op == IR_SPLAT;
    return br_ir_emit(b, &model);
}

ir_inst *br_ir_unary(ir_builder *b, ir_op op, ir_inst *x) {
    return operation(b, op, x->type, x, NULL, NULL);
}

ir_inst *br_ir_binary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y) {
    return operation(b, op, br_ir_ops[op].kind == IR_CLASS_COMPARE ? IR_BOOL : x->type, x, y, NULL);
}

ir_inst *br_ir_ternary(ir_builder *b, ir_op op, ir_inst *x, ir_inst *y, ir_inst *z) {
    return operation(b, op, z->type, x, y, z);
}

static ir_inst *constant_like(ir_builder *b, const ir_inst *x, int64_t value) {
    ir_inst *constant = br_ir_int(b, x->type, value);
    return x->varying ? br_ir_unary(b, IR_SPLAT, constant) : constant;
}

ir_inst *br_ir_with_int(ir_builder *b, ir_op op, ir_inst *x, int64_t y) {
    return br_ir_binary(b, op, x, constant_like(b, x, y));
}

static ir_inst *narrow(ir_builder *b, ir_type type, ir_inst *x) {
    int width = 8 * br_ir_type_size(type);
    int64_t largest = ((int64_t)1 << (width - ir_is_signed(type))) - 1;
    ir_inst *wide = br_ir_convert(b, IR_I32, x);
    if (ir_is_float(x->type)) {
        ir_inst *raised = br_ir_with_int(b, IR_MAX, wide, ir_is_signed(type) ? -largest - 1 : 0);
        return br_ir_with_int(b, IR_MIN, raised, largest);
    }
    if (!ir_is_signed(type))
        return br_ir_with_int(b, IR_AND, wide, largest);
    return br_ir_with_int(b, IR_SHR, br_ir_with_int(b, IR_SHL, wide, 32 - width), 32 - width);
}

ir_inst *br_ir_convert(ir_builder *b, ir_type type, ir_inst *x) {
    if (x->type == type)
        return x;
    if (type == IR_BOOL)
        return br_ir_with_int(b, IR_NE, x, 0);
    if (x->type == IR_BOOL) {
        ir_inst *one = br_ir_int(b, ir_value_type(type), 1);
        return br_ir_ternary(b, IR_SELECT, x, one, br_ir_int(b, one->type, 0));
    }
    if (type != ir_value_type(type))
        return narrow(b, type, x);
    return operation(b, IR_CONVERT, type, x, NULL, NULL);
}

ir_inst *br_ir_bitcast(ir_builder *b, ir_type type, ir_inst *x) {
    return x->type == type ? x : operation(b, IR_BITCAST, type, x, NULL, NULL);
}

ir_inst *br_ir_clamp_index(ir_builder *b, ir_inst *index, ir_inst *extent) {
    ir_inst *last = br_ir_with_int(b, IR_SUB, extent, 1);
    bool widens = br_ir_type_size(index->type) < br_ir_type_size(extent->type);
    if (ir_is_float(index->type) || widens)
        index = br_ir_convert(b, extent->type, index);
    if (ir_is_signed(index->type))
        index = br_ir_with_int(b, IR_MAX, index, 0);
    index = br_ir_binary(b, IR_MIN, index, br_ir_convert(b, index->type, last));
    return br_ir_convert(b, extent->type, index);
}

ir_inst *br_ir_leaf(ir_builder *b, ir_op op, ir_type type, int slot) {
    return br_ir_emit(b, &(ir_inst){.op = op, .type = type, .slot = slot});
}

ir_inst *br_ir_var(ir_builder *b, const char *name, ir_inst *first) {
    ir_inst *var = br_ir_unary(b, IR_VAR, first);
    var->name = name;
    return var;
}

ir_inst *br_ir_get(ir_builder *b, ir_inst *var) {
    return br_ir_emit(
        b, &(ir_inst){.op = IR_GET, .type = var->type, .varying = var->varying, .ref = var});
}

void br_ir_set(ir_builder *b, ir_inst *var, ir_inst *value) {
    operation(b, IR_SET, IR_VOID, value, NULL, NULL)->ref = var;
}

ir_inst *br_ir_array(ir_builder *b, const char *name, ir_array array) {
    return br_ir_emit(b, &(ir_inst){.op = IR_ARRAY, .name = name, .array = array});
}

static ir_access element_access(const ir_inst *array) {
    return (ir_access){.memory = array->array.element,
                       .stride = br_ir_type_size(array->array.element)};
}

ir_inst *br_ir_array_get(ir_builder *b, ir_inst *array, ir_inst *index) {
    return br_ir_load(b, array, index, element_access(array));
}

void br_ir_array_set(ir_builder *b, ir_inst *array, ir_inst *index, ir_inst *value) {
    br_ir_store(b, array, index, value, element_access(array));
}

ir_inst *br_ir_load(ir_builder *b, ir_inst *memory, ir_inst *index, ir_access access) {
    ir_inst *load = operation(b, IR_LOAD, ir_value_type(access.memory), index, NULL, NULL);
    load->ref = memory;
    load->access = access;
    return load;
}

void br_ir_store(ir_builder *b, ir_inst *memory, ir_inst *index, ir_inst *value, ir_access access) {
    ir_inst *store = operation(b, IR_STORE, IR_VOID, index, value, NULL);
    store->ref = memory;
    store->access = access;
}

ir_inst *br_ir_offset(ir_builder *b, ir_inst *pointer, ir_inst *index, int stride, int offset) {
    ir_inst *moved = operation(b, IR_OFFSET, pointer->type, pointer, index, NULL);
    moved->access = (ir_access){.stride = stride, .offset = offset};
    return moved;
}

static ir_inst *open_body(ir_builder *b, ir_inst *inst) {
    BR_PUSH(b->arena, &b->open, b->list);
    b->list = &inst->body;
    return inst;
}

ir_inst *br_ir_if(ir_builder *b, ir_inst *condition) {
    return open_body(b, operation(b, IR_IF, IR_VOID, condition, NULL, NULL));
}

ir_inst *br_ir_block(ir_builder *b) {
    return open_body(b, br_ir_emit(b, &(ir_inst){.op = IR_BLOCK}));
}

ir_inst *br_ir_loop(ir_builder *b) {
    return open_body(b, br_ir_emit(b, &(ir_inst){.op = IR_LOOP}));
}

void br_ir_end(ir_builder *b) {
    assert(b->open.count > 0);
    b->list = b->open.items[--b->open.count];
}

void br_ir_else(ir_builder *b, ir_inst *branch) {
    assert(b->list == &branch->body);
    b->list = &branch->otherwise;
}

void br_ir_break(ir_builder *b, ir_inst *target) {
    br_ir_emit(b, &(ir_inst){.op = IR_BREAK, .ref = target});
}

void br_ir_break_if(ir_builder *b, ir_inst *condition, ir_inst *target) {
    br_ir_if(b, condition);
    br_ir_break(b, target);
    br_ir_end(b);
}

ir_for br_ir_for(ir_builder *b, const char *name, ir_inst *first, ir_inst *end) {
    ir_for loop = {.counter = br_ir_var(b, name, first)};
    loop.loop = br_ir_loop(b);
    loop.index = br_ir_get(b, loop.counter);
    br_ir_break_if(b, br_ir_binary(b, IR_LE, end, loop.index), loop.loop);
    return loop;
}

void br_ir_end_for(ir_builder *b, ir_for loop, int64_t step) {
    br_ir_set(b, loop.counter, br_ir_with_int(b, IR_ADD, loop.index, step));
    br_ir_end(b);
}
