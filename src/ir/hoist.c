/* hoist.c: moves what a loop does not change to before it. */
#include "ir/simplify.h"

#include "ir/build.h"

typedef struct open_loop {
    const struct open_loop *outer;
    ir_list *before; /* the list that the loop will be appended to */
    int depth;       /* of that list */
} open_loop;

/* `depths` says, by id, how many loops are around an instruction. */
static int least_depth(const int *depths, const ir_inst *inst, int current) {
    if (!ir_is_pure(inst->op) && !(ir_loads_constant_memory(inst) && inst->access.speculable))
        return current;
    int depth = inst->ref ? depths[inst->ref->id] : 0;
    for (int i = 0; i < inst->arg_count; i++)
        depth = (int)br_max(depth, depths[inst->args[i]->id]);
    return depth;
}

static void hoist_list(int *depths, ir_list *list, const open_loop *loops) {
    open_loop entered = {loops, list, loops ? loops->depth + 1 : 0};
    ir_inst *inst = list->first;
    *list = (ir_list){0};
    for (ir_inst *next; inst; inst = next) {
        next = inst->next;
        int depth = depths[inst->id] = least_depth(depths, inst, entered.depth);
        hoist_list(depths, &inst->body, inst->op == IR_LOOP ? &entered : loops);
        hoist_list(depths, &inst->otherwise, loops);
        ir_list *home = list;
        for (const open_loop *loop = loops; loop && loop->depth >= depth; loop = loop->outer)
            home = loop->before;
        br_ir_append(home, inst);
    }
}

void br_ir_hoist(br_arena *arena, ir_function *function) {
    hoist_list(BR_NEW(arena, int, function->id_count), &function->body, NULL);
}
