/* states.c: the variables' ranges at a point, and what a test tells of them. */
#include "ir/reach/runner.h"

#include <math.h>

void br_reach_copy(runner *r, state *to, const state *from) {
    to->is_reached = from->is_reached;
    to->count = from->count;
    for (int i = 0; i < from->count; i++)
        to->variables[i] = from->variables[i];
    r->steps += from->count;
}

state *br_reach_save(runner *r) {
    state *saved = r->spares;
    if (saved) {
        r->spares = saved->next_spare;
    } else {
        saved = br_arena_alloc(r->arena, 1,
                               sizeof(state) + (size_t)r->most_variables * sizeof(variable));
        r->steps += r->most_variables;
    }
    br_reach_copy(r, saved, r->now);
    return saved;
}

void br_reach_drop(runner *r, state *dropped) {
    dropped->next_spare = r->spares;
    r->spares = dropped;
}

void br_reach_join(runner *r, state *to, const state *more) {
    for (int i = 0; more->is_reached && i < to->count; i++) {
        variable *own = &to->variables[i];
        const variable *other = &more->variables[i];
        if (!to->is_reached) {
            *own = *other;
            continue;
        }
        br_range_join(&own->value.range, &other->value.range);
        if (own->value.identity != other->value.identity)
            *own = (variable){{own->value.range, ++r->identities}};
    }
    to->is_reached |= more->is_reached;
    r->steps += to->count;
}

static void narrow(runner *r, const ir_inst *inst, double least, double most) {
    known *value = value_of(r, inst);
    ir_range kept = value->range;
    if (!kept.has_fractions) {
        least = ceil(least);
        most = floor(most);
    }
    br_range_keep(&kept, least, most);
    r->now->is_reached &= kept.count > 0;
    if (!r->now->is_reached)
        return;
    BR_PUSH(r->arena, &r->changes, (change){inst->id, value->range});
    value->range = kept;
    for (int i = 0; i < r->now->count; i++)
        if (r->now->variables[i].value.identity == value->identity)
            r->now->variables[i].value.range = kept;
    r->steps += r->now->count;
    if (inst->op == IR_CONVERT && inst->type == IR_I64 && ir_is_integer(inst->args[0]->type))
        narrow(r, inst->args[0], least, most);
}

void br_reach_undo(runner *r, size_t kept) {
    while (r->changes.count > kept) {
        const change *last = &r->changes.items[--r->changes.count];
        r->facts[last->id].value.range = last->range;
    }
}

static void assume_order(runner *r, const ir_inst *lower, const ir_inst *upper, bool is_strict) {
    const ir_range *x = &value_of(r, lower)->range, *y = &value_of(r, upper)->range;
    double least = ir_hull(x).least, most = ir_hull(y).most;
    if (x->may_be_nan || y->may_be_nan ||
        (lower->type == IR_U64 && fmin(least, ir_hull(y).least) < 0))
        return;
    /* Fractions get room for a subnormal that compares as zero. */
    double gap = x->has_fractions || y->has_fractions ? -1e-30 : is_strict;
    narrow(r, lower, -INFINITY, fabs(most) < IR_EXACT_BOUND ? most - gap : most);
    narrow(r, upper, fabs(least) < IR_EXACT_BOUND ? least + gap : least, INFINITY);
}

void br_reach_assume(runner *r, const ir_inst *test, bool holds) {
    narrow(r, test, holds, holds);
    if (!r->now->is_reached || ++r->steps > MOST_STEPS)
        return;
    if (test->op == IR_NOT) {
        br_reach_assume(r, test->args[0], !holds);
    } else if (test->op == IR_LT || test->op == IR_LE) {
        assume_order(r, test->args[!holds], test->args[holds], holds == (test->op == IR_LT));
    } else if (test->op == (holds ? IR_AND : IR_OR) && r->depth < IR_MAX_DEPTH) {
        r->depth++;
        br_reach_assume(r, test->args[0], holds);
        br_reach_assume(r, test->args[1], holds);
        r->depth--;
    }
}
