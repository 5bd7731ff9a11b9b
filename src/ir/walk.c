#include "ir/walk.h"

void br_ir_visit(const ir_list *list, void (*visit)(ir_inst *, void *), void *data) {
    IR_EACH (inst, list) {
        visit(inst, data);
        br_ir_visit(&inst->body, visit, data);
        br_ir_visit(&inst->otherwise, visit, data);
    }
}

ir_inst br_ir_mapped(ir_inst *const *map, const ir_inst *inst) {
    ir_inst model = *inst;
    for (int i = 0; i < inst->arg_count; i++)
        model.args[i] = map[inst->args[i]->id];
    if (inst->ref)
        model.ref = map[inst->ref->id];
    return model;
}

ir_inst *br_ir_open_like(ir_builder *b, const ir_inst *model) {
    if (model->op == IR_IF)
        return br_ir_if(b, model->args[0]);
    ir_inst *region = model->op == IR_LOOP ? br_ir_loop(b) : br_ir_block(b);
    region->unroll = model->unroll;
    region->location = model->location;
    return region;
}

typedef struct inliner {
    ir_builder *b;
    ir_inst **map;
    ir_binder *bind;
    void *data;
    bool binds_all;
} inliner;

static ir_inst *copy_plain(const inliner *copy, const ir_inst *inst) {
    ir_inst model = br_ir_mapped(copy->map, inst);
    if (ir_is_region(inst))
        return br_ir_open_like(copy->b, &model);
    if (!copy->binds_all && (inst->op < IR_PARAM || inst->op > IR_RESULT))
        return br_ir_emit(copy->b, &model);
    ir_inst *value = copy->bind(copy->b, &model, copy->data);
    if (value && !value->name)
        value->name = inst->name;
    return value;
}

static void copy_list(const inliner *copy, const ir_list *list) {
    IR_EACH (inst, list) {
        ir_inst *made = copy->map[inst->id] = copy_plain(copy, inst);
        if (!ir_is_region(inst))
            continue;
        copy_list(copy, &inst->body);
        if (inst->op == IR_IF) {
            br_ir_else(copy->b, made);
            copy_list(copy, &inst->otherwise);
        }
        br_ir_end(copy->b);
    }
}

void br_ir_inline(ir_builder *b, const ir_function *function, ir_binder *bind, void *data) {
    inliner copy = {b, BR_NEW(b->arena, ir_inst *, function->id_count), bind, data};
    copy_list(&copy, &function->body);
}

void br_ir_rewrite(ir_builder *b, const ir_function *function, ir_binder *bind, void *data) {
    inliner copy = {b, BR_NEW(b->arena, ir_inst *, function->id_count), bind, data, true};
    copy_list(&copy, &function->body);
}
