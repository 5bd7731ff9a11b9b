/* loops.c: a body runs on trial until the ranges at its start hold for every pass, and once more to
 * be noted. */
#include "ir/reach/runner.h"

#include <math.h>

/* A bound that moves jumps ahead, first to where adding to it cannot yet overflow. */
static double further(double bound) {
    return bound <= 0 ? 0 : bound <= 0x1p30 ? 0x1p30 : bound <= 0x1p50 ? 0x1p50 : (double)INFINITY;
}

/* Returns whether `head` had to grow to take in what a pass ended with. */
static bool widen(const runner *r, state *head) {
    const state *end = r->now;
    bool grows = false;
    for (int i = 0; end->is_reached && i < head->count; i++) {
        ir_range *range = &head->variables[i].value.range;
        if (br_range_contains(range, &end->variables[i].value.range))
            continue;
        ir_interval old = ir_hull(range);
        br_range_join(range, &end->variables[i].value.range);
        ir_interval all = ir_hull(range);
        br_range_add(range, all.least < old.least ? -further(-all.least) : old.least,
                     all.most > old.most ? further(all.most) : old.most);
        const ir_inst *declared = r->declarations[i];
        all = br_range_of_type(declared->op == IR_VAR ? declared->type : declared->array.element)
                  .parts[0];
        br_range_keep(range, all.least, all.most);
        grows = true;
    }
    return grows;
}

/* What the last pass added to an integer variable, if that is all that it did to it; else empty. */
static ir_range step_of(const runner *r, const state *head, int place) {
    const ir_inst *sum = r->now->variables[place].source;
    if (!sum || (sum->op != IR_ADD && sum->op != IR_SUB) || !ir_is_integer(sum->type))
        return (ir_range){0};
    for (int i = 0; i < (sum->op == IR_ADD ? 2 : 1); i++) {
        const ir_range *step = &value_of(r, sum->args[!i])->range;
        if (value_of(r, sum->args[i])->identity == head->variables[place].value.identity)
            return sum->op == IR_ADD ? *step : br_range_apply(IR_NEG, IR_I64, &step);
    }
    return (ir_range){0};
}

/* A counter that moves one way without wrapping around can do so only so often within its range. */
static double most_passes(const runner *r, const state *head) {
    double most = INFINITY;
    for (int i = 0; i < head->count; i++) {
        ir_range steps = step_of(r, head, i);
        if (steps.count == 0)
            continue;
        ir_interval step = ir_hull(&steps), at = ir_hull(&head->variables[i].value.range);
        ir_interval all = br_range_of_type(r->now->variables[i].source->type).parts[0];
        double stride = fmax(step.least, -step.most);
        if (stride > 0 && at.least + step.least >= fmax(all.least, -IR_EXACT_BOUND) &&
            at.most + step.most <= fmin(all.most, IR_EXACT_BOUND))
            most = fmin(most, floor((at.most - at.least) / stride));
    }
    return most;
}

/* Takes back what widening gave too much. An index that moves beside the tested counter has no
 * bound but the number of passes. */
static void tighten(const runner *r, state *head, const state *entry) {
    for (int i = 0; i < head->count; i++) {
        ir_range *range = &head->variables[i].value.range;
        *range = entry->variables[i].value.range;
        br_range_join(range, &r->now->variables[i].value.range);
    }
    ir_range passes = ir_between(0, most_passes(r, head));
    for (int i = 0; i < head->count && passes.parts[0].most < IR_EXACT_BOUND; i++) {
        ir_range step = step_of(r, head, i);
        if (step.count == 0)
            continue;
        ir_range moves = br_range_apply(IR_MUL, IR_I64, (const ir_range *[]){&passes, &step});
        ir_range sums = br_range_apply(
            IR_ADD, IR_I64, (const ir_range *[]){&entry->variables[i].value.range, &moves});
        sums = br_range_convert(r->now->variables[i].source->type, IR_I64, &sums);
        br_range_keep(&head->variables[i].value.range, ir_hull(&sums).least, ir_hull(&sums).most);
    }
}

/* What a loop sets is no longer the number that it was before the loop. */
static void renew_if_set(ir_inst *inst, void *data) {
    runner *r = data;
    r->steps++;
    if (inst->op != IR_SET)
        return;
    int place = r->facts[inst->ref->id].place;
    if (place < r->now->count && r->declarations[place] == inst->ref)
        r->now->variables[place] =
            (variable){{r->now->variables[place].value.range, ++r->identities}};
}

void br_reach_loop(runner *r, const ir_inst *loop) {
    br_ir_visit(&loop->body, renew_if_set, r);
    state *entry = br_reach_save(r), *head = br_reach_save(r);
    int outer_trial = r->trial_depth;
    r->trial_depth = r->depth;
    for (bool grows = true; grows && r->steps <= MOST_STEPS;) {
        br_reach_copy(r, r->now, head);
        br_reach_list(r, &loop->body);
        grows = widen(r, head);
    }
    r->trial_depth = outer_trial;
    if (r->now->is_reached)
        tighten(r, head, entry);
    br_reach_copy(r, r->now, head);
    br_reach_list(r, &loop->body);
    r->now->is_reached = false;
    br_reach_drop(r, entry);
    br_reach_drop(r, head);
}
