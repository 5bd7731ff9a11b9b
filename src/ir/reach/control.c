/* control.c: both sides of a branch run, each with what its test tells, and their states join. */
#include "ir/reach/runner.h"

/* Returns whether the side's end is reached. */
static bool run_side(runner *r, const ir_inst *branch, bool holds) {
    size_t changes = r->changes.count;
    br_reach_assume(r, branch->args[0], holds);
    br_reach_list(r, holds ? &branch->body : &branch->otherwise);
    br_reach_undo(r, changes);
    return r->now->is_reached;
}

static void run_branch(runner *r, const ir_inst *branch) {
    state *other = br_reach_save(r);
    bool may_hold = run_side(r, branch, true);
    state *first = r->now;
    r->now = other;
    bool may_fail = run_side(r, branch, false);
    br_reach_join(r, r->now, first);
    br_reach_drop(r, first);
    if (may_hold != may_fail)
        br_reach_assume(r, branch->args[0], may_hold);
}

static void run_breakable(runner *r, const ir_inst *region) {
    fact *own = &r->facts[region->id];
    own->place = ++r->depth;
    own->exit = br_reach_save(r);
    own->exit->is_reached = false;
    if (region->op == IR_LOOP)
        br_reach_loop(r, region);
    else
        br_reach_list(r, &region->body);
    br_reach_join(r, r->now, own->exit);
    br_reach_drop(r, own->exit);
    r->depth--;
}

static void run_break(runner *r, const ir_inst *inst) {
    const fact *target = &r->facts[inst->ref->id];
    if (target->place > r->trial_depth)
        br_reach_join(r, target->exit, r->now);
    r->now->is_reached = false;
}

void br_reach_list(runner *r, const ir_list *list) {
    int in_scope = r->now->count;
    size_t changes = r->changes.count;
    IR_EACH (inst, list) {
        if (!r->now->is_reached || ++r->steps > MOST_STEPS)
            break;
        if (inst->op == IR_IF)
            run_branch(r, inst);
        else if (ir_is_region(inst))
            run_breakable(r, inst);
        else if (inst->op == IR_BREAK)
            run_break(r, inst);
        else
            br_reach_value(r, inst);
    }
    r->now->count = in_scope;
    br_reach_undo(r, changes);
}

static int most_in_scope(const ir_list *list) {
    int64_t declared = 0, most = 0;
    IR_EACH (inst, list) {
        declared += inst->op == IR_VAR || inst->op == IR_ARRAY;
        most = br_max(
            most, declared + br_max(most_in_scope(&inst->body), most_in_scope(&inst->otherwise)));
    }
    return (int)most;
}

bool br_ir_reach(br_arena *arena, const ir_kernel *kernel, const ir_surroundings *around) {
    if (kernel->group_size) /* it has pointers */
        return false;
    const ir_function *function = &kernel->function;
    state empty = {true};
    runner r = {arena,         kernel,
                around,        BR_NEW(arena, fact, function->id_count),
                .now = &empty, .most_variables = most_in_scope(&function->body)};
    r.declarations = BR_NEW(arena, const ir_inst *, r.most_variables);
    r.now = br_reach_save(&r);
    br_reach_list(&r, &function->body);
    return r.steps <= MOST_STEPS;
}
