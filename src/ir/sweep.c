/* sweep.c: dead code. A write lives if its variable or array is read, a region if something in it
 * lives, and a break if its target does. So a loop with no effect goes, even an endless one. */
#include "ir/walk.h"

typedef struct sweeper {
    br_arena *arena;
    bool *live;
    ir_inst **parent;
    ir_inst **first_user, **next_user; /* the writes to a storage, or the breaks from a region */
    BR_LIST(ir_inst *) work;
    int *overwritten; /* for a variable: the straight run in which it was set and not yet read */
    int run;
} sweeper;

static void mark(sweeper *s, ir_inst *inst) {
    if (inst && !s->live[inst->id]) {
        s->live[inst->id] = true;
        BR_PUSH(s->arena, &s->work, inst);
    }
}

static void index_list(sweeper *s, const ir_list *list, ir_inst *parent) {
    IR_EACH (inst, list) {
        s->parent[inst->id] = parent;
        bool is_local_store = inst->op == IR_STORE && inst->ref->op == IR_ARRAY;
        if (is_local_store || inst->op == IR_SET || inst->op == IR_BREAK) {
            s->next_user[inst->id] = s->first_user[inst->ref->id];
            s->first_user[inst->ref->id] = inst;
        } else if (br_ir_ops[inst->op].kind == IR_CLASS_EFFECT && !ir_is_region(inst)) {
            mark(s, inst);
        }
        index_list(s, &inst->body, inst);
        index_list(s, &inst->otherwise, inst);
    }
}

static void prune(const sweeper *s, ir_list *list) {
    ir_list kept = {0};
    for (ir_inst *inst = list->first, *next; inst; inst = next) {
        next = inst->next;
        if (s->live[inst->id]) {
            prune(s, &inst->body);
            prune(s, &inst->otherwise);
            br_ir_append(&kept, inst);
        }
    }
    *list = kept;
}

/* Drops a SET that another follows with no read or control between them. */
static void drop_overwritten(sweeper *s, const ir_list *list, ir_inst **last_set) {
    s->run++;
    IR_EACH (inst, list) {
        if (ir_is_region(inst)) {
            drop_overwritten(s, &inst->body, last_set);
            drop_overwritten(s, &inst->otherwise, last_set);
            s->run++;
        } else if (inst->op == IR_GET && s->live[inst->id]) {
            s->overwritten[inst->ref->id] = 0;
        } else if (inst->op == IR_SET) {
            if (s->overwritten[inst->ref->id] == s->run)
                s->live[last_set[inst->ref->id]->id] = false;
            s->overwritten[inst->ref->id] = s->run;
            last_set[inst->ref->id] = inst;
        }
    }
}

void br_ir_sweep(br_arena *arena, ir_function *function) {
    int count = function->id_count;
    sweeper s = {.arena = arena,
                 .live = BR_NEW(arena, bool, count),
                 .parent = BR_NEW(arena, ir_inst *, count),
                 .first_user = BR_NEW(arena, ir_inst *, count),
                 .next_user = BR_NEW(arena, ir_inst *, count),
                 .overwritten = BR_NEW(arena, int, count)};
    index_list(&s, &function->body, NULL);
    while (s.work.count > 0) {
        const ir_inst *inst = s.work.items[--s.work.count];
        mark(&s, s.parent[inst->id]);
        mark(&s, inst->ref);
        for (int i = 0; i < inst->arg_count; i++)
            mark(&s, inst->args[i]);
        for (ir_inst *user = s.first_user[inst->id]; user; user = s.next_user[user->id])
            mark(&s, user);
    }
    drop_overwritten(&s, &function->body, s.first_user);
    prune(&s, &function->body);
}
