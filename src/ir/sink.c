/* sink.c: moves index arithmetic down to its first use. */
#include "ir/simplify.h"

#include "ir/walk.h"

typedef struct sinker {
    ir_list *list;
    bool *is_waiting; /* by id */
} sinker;

static void place(sinker *s, ir_inst *value) {
    if (!value || !s->is_waiting[value->id])
        return;
    s->is_waiting[value->id] = false;
    for (int i = 0; i < value->arg_count; i++)
        place(s, value->args[i]);
    br_ir_append(s->list, value);
}

static void place_operands(ir_inst *inst, void *data) {
    for (int i = 0; i < inst->arg_count; i++)
        place(data, inst->args[i]);
}

void br_ir_sink(br_arena *arena, ir_function *function) {
    sinker s = {&function->body, BR_NEW(arena, bool, function->id_count)};
    ir_inst *inst = function->body.first;
    function->body = (ir_list){0};
    for (ir_inst *next; inst; inst = next) {
        next = inst->next;
        if (ir_is_pure(inst->op) && (inst->type == IR_I32 || inst->type == IR_BOOL ||
                                     (inst->type == IR_I64 && inst->op != IR_BITCAST))) {
            s.is_waiting[inst->id] = true;
            continue;
        }
        place_operands(inst, &s);
        br_ir_visit(&inst->body, place_operands, &s);
        br_ir_visit(&inst->otherwise, place_operands, &s);
        br_ir_append(s.list, inst);
    }
}
