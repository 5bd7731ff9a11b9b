/* A variable's home is the innermost list around all its uses. A thread that has left the home,
 * or never entered it, will not read the variable again, so only partings inside the home count.
 * That is why a loop's counter stays uniform while threads leave the loop one by one. */
#include "ir/uniformity.h"

#include "ir/walk.h"

typedef struct scope {
    const struct scope *outer;
    const ir_inst *region; /* NULL for the function's own list */
    int depth;
} scope;

typedef struct analysis {
    br_arena *arena;
    ir_uniformity result;
    const scope **scope_of, **home; /* by id */
    bool changed;
} analysis;

static const scope *common_scope(const scope *a, const scope *b) {
    while (a && b && a != b) {
        if (a->depth > b->depth)
            a = a->outer;
        else
            b = b->outer;
    }
    return a;
}

static bool is_private(const ir_inst *storage) {
    return storage->op == IR_VAR || (storage->op == IR_ARRAY && storage->array.space == IR_PRIVATE);
}

static void find_scopes(analysis *a, const ir_list *list, const scope *outer,
                        const ir_inst *region) {
    scope *here = BR_NEW(a->arena, scope, 1);
    *here = (scope){outer, region, outer ? outer->depth + 1 : 0};
    IR_EACH (inst, list) {
        a->scope_of[inst->id] = here;
        if (inst->ref && is_private(inst->ref)) {
            const scope **home = &a->home[inst->ref->id];
            *home = *home ? common_scope(*home, here) : here;
        }
        if (inst->body.first)
            find_scopes(a, &inst->body, here, inst);
        if (inst->otherwise.first)
            find_scopes(a, &inst->otherwise, here, inst);
    }
}

/* A thread may come back to a list inside a loop and find the variable as it left it, so the home
 * is no deeper than the body of the outermost loop around it that the declaration is outside. */
static void limit_home(ir_inst *inst, void *data) {
    analysis *a = data;
    for (const scope *at = a->home[inst->id]; at && at != a->scope_of[inst->id]; at = at->outer)
        if (at->region->op == IR_LOOP)
            a->home[inst->id] = at;
}

/* Whether threads may have parted between the list `top`, or a list of `target`, and `at`. */
static bool is_parted(const analysis *a, const scope *at, const scope *top, const ir_inst *target) {
    for (; at != top && at->region && at->region != target; at = at->outer)
        if (a->result.varies[at->region->id])
            return true;
    return false;
}

static void mark(analysis *a, const ir_inst *inst, bool varies) {
    a->changed |= varies && !a->result.varies[inst->id];
    a->result.varies[inst->id] |= varies;
}

/* A CPU's lowering has made its private pointers integers, into one array for all lanes. */
static bool is_threads_own(const ir_inst *inst) {
    return inst->op == IR_THREAD_ID || inst->op == IR_ATOMIC ||
           (inst->op == IR_GRID && inst->slot < IR_BLOCK_IDX) ||
           (inst->op == IR_ADDRESS && inst->type == IR_PTR && is_private(inst->ref));
}

static void propagate(ir_inst *inst, void *data) {
    analysis *a = data;
    bool varies = is_threads_own(inst);
    for (int i = 0; i < (inst->op == IR_BALLOT ? 1 : inst->arg_count); i++)
        varies |= a->result.varies[inst->args[i]->id];
    const scope *at = a->scope_of[inst->id];
    bool *is_partial = &a->result.is_partial[inst->id];

    if (inst->op == IR_BREAK) {
        *is_partial = is_parted(a, at, NULL, inst->ref);
        mark(a, inst->ref, *is_partial);
    } else if (inst->op == IR_SET || inst->op == IR_STORE) {
        *is_partial = is_parted(a, at, a->home[inst->ref->id], NULL);
        if (is_private(inst->ref))
            mark(a, inst->ref, varies || *is_partial);
        mark(a, inst, varies || a->result.varies[inst->ref->id]);
    } else {
        mark(a, inst, varies || (inst->ref && a->result.varies[inst->ref->id]));
    }
}

ir_uniformity br_ir_uniformity(br_arena *arena, const ir_function *function) {
    int count = function->id_count;
    analysis a = {.arena = arena,
                  .result = {BR_NEW(arena, bool, count), BR_NEW(arena, bool, count)},
                  .scope_of = BR_NEW(arena, const scope *, count),
                  .home = BR_NEW(arena, const scope *, count),
                  .changed = true};
    find_scopes(&a, &function->body, NULL, NULL);
    br_ir_visit(&function->body, limit_home, &a);
    while (a.changed) {
        a.changed = false;
        br_ir_visit(&function->body, propagate, &a);
    }
    return a.result;
}
