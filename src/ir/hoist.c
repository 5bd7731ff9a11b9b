#include "ir/simplify.h"

#include "ir/build.h"

typedef struct hoister {
    br_arena *arena;
    int *depth;                /* by id: how many loops are around it */
    BR_LIST(ir_list *) before; /* for each open loop, the list that it will be appended to */
} hoister;

static int least_depth(const hoister *h, const ir_inst *inst) {
    bool can_move =
        ir_is_pure(inst->op) || (ir_loads_constant_memory(inst) && inst->access.speculable);
    if (!can_move)
        return (int)h->before.count;
    int depth = inst->ref ? h->depth[inst->ref->id] : 0;
    for (int i = 0; i < inst->arg_count; i++)
        depth = (int)br_max(depth, h->depth[inst->args[i]->id]);
    return depth;
}

static void hoist_list(hoister *h, ir_list *list) {
    ir_inst *inst = list->first;
    *list = (ir_list){0};
    for (ir_inst *next; inst; inst = next) {
        next = inst->next;
        int depth = h->depth[inst->id] = least_depth(h, inst);
        if (inst->op == IR_LOOP)
            BR_PUSH(h->arena, &h->before, list);
        hoist_list(h, &inst->body);
        hoist_list(h, &inst->otherwise);
        h->before.count -= inst->op == IR_LOOP;
        br_ir_append(h->before.items && (size_t)depth < h->before.count ? h->before.items[depth]
                                                                        : list,
                     inst);
    }
}

void br_ir_hoist(br_arena *arena, ir_function *function) {
    hoist_list(&(hoister){.arena = arena, .depth = BR_NEW(arena, int, function->id_count)},
               &function->body);
}
