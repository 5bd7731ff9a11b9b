/* reach.c: runs a kernel on ranges. Both sides of a branch run, each with what its test tells. A
 * loop's body runs until the ranges at its start hold for every pass, and once more to be noted. */
#include "ir/reach.h"

#include "ir/foresee.h"
#include "ir/walk.h"

#include <math.h>

enum { MOST_STEPS = 1 << 20 }; /* instructions run and variables copied */

typedef struct known {
    ir_range range;
    int identity; /* equal only for the same number, so a test of one tells of the others */
} known;

/* A variable, or all the elements of a private array. */
typedef struct variable {
    known value;
    const ir_inst *source; /* what this pass of the innermost loop surely set it to, or NULL */
} variable;

typedef struct state {
    bool is_reached;
    int count; /* the variables in scope */
    struct state *next_spare;
    variable variables[];
} state;

/* A value as it was before a test narrowed it. */
typedef struct change {
    int id;
    ir_range range;
} change;

typedef struct fact {
    known value;
    int place;   /* of a variable in a state; of a BLOCK or LOOP, its depth */
    state *exit; /* of a BLOCK or LOOP: what its breaks leave with */
} fact;

typedef struct runner {
    br_arena *arena;
    const ir_kernel *kernel;
    const ir_surroundings *around;
    fact *facts;                  /* by id */
    const ir_inst **declarations; /* of the variables in scope */
    state *now, *spares;
    BR_LIST(change) changes;
    int most_variables, identities, depth;
    int trial_depth; /* of the innermost loop whose pass is only a trial, or 0 */
    int64_t steps;
} runner;

/* States */

static void copy_state(runner *r, state *to, const state *from) {
    to->is_reached = from->is_reached;
    to->count = from->count;
    for (int i = 0; i < from->count; i++)
        to->variables[i] = from->variables[i];
    r->steps += from->count;
}

static state *save_state(runner *r) {
    state *saved = r->spares;
    if (saved) {
        r->spares = saved->next_spare;
    } else {
        saved = br_arena_alloc(r->arena, 1,
                               sizeof(state) + (size_t)r->most_variables * sizeof(variable));
        r->steps += r->most_variables;
    }
    copy_state(r, saved, r->now);
    return saved;
}

static void drop_state(runner *r, state *dropped) {
    dropped->next_spare = r->spares;
    r->spares = dropped;
}

/* `more` may have further variables, which go out of scope. */
static void join_state(runner *r, state *to, const state *more) {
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

static known *value_of(const runner *r, const ir_inst *inst) {
    return &r->facts[inst->id].value;
}

static variable *variable_of(const runner *r, const ir_inst *declaration) {
    return &r->now->variables[r->facts[declaration->id].place];
}

/* Tests */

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

static void undo_changes(runner *r, size_t kept) {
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

static void assume(runner *r, const ir_inst *test, bool holds) {
    narrow(r, test, holds, holds);
    if (!r->now->is_reached || ++r->steps > MOST_STEPS)
        return;
    if (test->op == IR_NOT) {
        assume(r, test->args[0], !holds);
    } else if (test->op == IR_LT || test->op == IR_LE) {
        assume_order(r, test->args[!holds], test->args[holds], holds == (test->op == IR_LT));
    } else if (test->op == (holds ? IR_AND : IR_OR) && r->depth < IR_MAX_DEPTH) {
        r->depth++;
        assume(r, test->args[0], holds);
        assume(r, test->args[1], holds);
        r->depth--;
    }
}

/* Values */

/* a - a / b * b, whose parts' ranges would lose sight of each other. Returns b. */
static const ir_inst *divisor_in_remainder(const runner *r, const ir_inst *inst) {
    if (inst->op != IR_SUB || !ir_is_integer(inst->type) || inst->args[1]->op != IR_MUL)
        return NULL;
    for (int i = 0; i < 2; i++) {
        const ir_inst *quotient = inst->args[1]->args[i], *divisor = inst->args[1]->args[!i];
        if (quotient->op == IR_DIV && quotient->args[0] == inst->args[0] &&
            quotient->args[1] == divisor && ir_hull(&value_of(r, divisor)->range).least > 0)
            return divisor;
    }
    return NULL;
}

static ir_range arithmetic(const runner *r, const ir_inst *inst, const ir_range **args) {
    ir_type type = inst->args[0]->type;
    if (inst->op == IR_CONVERT)
        return br_range_convert(inst->type, type, args[0]);
    const ir_inst *divisor = divisor_in_remainder(r, inst);
    if (divisor)
        args[1] = &value_of(r, divisor)->range;
    return br_range_apply(divisor ? IR_REM : inst->op, type, args);
}

static ir_range from_outside(const runner *r, const ir_inst *inst) {
    ir_range range =
        inst->op == IR_GATHER ? (ir_range){0} : r->around->given(r->around->data, inst);
    if (range.count > 0)
        return range;
    const ir_layout *type = r->kernel->params[inst->field.param].type;
    return br_range_of_type(type->scalars[inst->field.scalar].memory);
}

static ir_range first_elements(runner *r, const ir_array *array) {
    if (array->space != IR_TABLE)
        return array->space == IR_PRIVATE && !array->is_unwritten
                   ? ir_between(0, 0)
                   : br_range_of_type(array->element);
    ir_range all = {0};
    for (int i = 0; i < array->count; i++) {
        ir_range one = br_range_of_bits(ir_value_type(array->element), array->data[i]);
        br_range_join(&all, &one);
    }
    r->steps += array->count;
    return array->element == ir_value_type(array->element)
               ? all
               : br_range_convert(array->element, IR_I32, &all);
}

static void store(runner *r, const ir_inst *inst, ir_range stored) {
    if (inst->access.memory != inst->args[1]->type)
        stored = br_range_convert(inst->access.memory, inst->args[1]->type, &stored);
    br_range_join(&variable_of(r, inst->ref)->value.range, &stored);
}

static void declare(runner *r, const ir_inst *inst, known first) {
    r->facts[inst->id].place = r->now->count;
    r->declarations[r->now->count] = inst;
    r->now->variables[r->now->count++] = (variable){first};
}

static void run_plain(runner *r, const ir_inst *inst) {
    const ir_range *args[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < inst->arg_count; i++)
        args[i] = &value_of(r, inst->args[i])->range;
    if (!r->trial_depth &&
        (inst->op == IR_GATHER || inst->op == IR_LOCATE || inst->op == IR_RESULT))
        r->around->note(r->around->data, inst, args);
    known *made = value_of(r, inst);
    made->identity = ++r->identities;
    switch (inst->op) {
    case IR_CONST: made->range = br_range_of_bits(inst->type, inst->bits); return;
    case IR_VAR: declare(r, inst, *value_of(r, inst->args[0])); return;
    case IR_ARRAY:
        declare(r, inst, (known){first_elements(r, &inst->array), made->identity});
        return;
    case IR_GET: *made = variable_of(r, inst->ref)->value; return;
    case IR_SET:
        *variable_of(r, inst->ref) = (variable){*value_of(r, inst->args[0]), inst->args[0]};
        return;
    case IR_LOAD: made->range = variable_of(r, inst->ref)->value.range; return;
    case IR_STORE: store(r, inst, *args[1]); return;
    case IR_PARAM:
    case IR_PREVIOUS:
    case IR_NEIGHBOUR:
    case IR_GATHER:
    case IR_POSITION:
    case IR_ORDINAL: made->range = from_outside(r, inst); return;
    default:
        made->range =
            ir_is_arithmetic(inst->op) ? arithmetic(r, inst, args) : br_range_of_type(inst->type);
    }
}

/* Regions */

static void run_list(runner *r, const ir_list *list);

/* Returns whether the side's end is reached. */
static bool run_side(runner *r, const ir_inst *branch, bool holds) {
    size_t changes = r->changes.count;
    assume(r, branch->args[0], holds);
    run_list(r, holds ? &branch->body : &branch->otherwise);
    undo_changes(r, changes);
    return r->now->is_reached;
}

static void run_branch(runner *r, const ir_inst *branch) {
    state *other = save_state(r);
    bool may_hold = run_side(r, branch, true);
    state *first = r->now;
    r->now = other;
    bool may_fail = run_side(r, branch, false);
    join_state(r, r->now, first);
    drop_state(r, first);
    if (may_hold != may_fail)
        assume(r, branch->args[0], may_hold);
}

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

static void run_loop(runner *r, const ir_inst *loop) {
    br_ir_visit(&loop->body, renew_if_set, r);
    state *entry = save_state(r), *head = save_state(r);
    int outer_trial = r->trial_depth;
    r->trial_depth = r->depth;
    for (bool grows = true; grows && r->steps <= MOST_STEPS;) {
        copy_state(r, r->now, head);
        run_list(r, &loop->body);
        grows = widen(r, head);
    }
    r->trial_depth = outer_trial;
    if (r->now->is_reached)
        tighten(r, head, entry);
    copy_state(r, r->now, head);
    run_list(r, &loop->body);
    r->now->is_reached = false;
    drop_state(r, entry);
    drop_state(r, head);
}

static void run_breakable(runner *r, const ir_inst *region) {
    fact *own = &r->facts[region->id];
    own->place = ++r->depth;
    own->exit = save_state(r);
    own->exit->is_reached = false;
    if (region->op == IR_LOOP)
        run_loop(r, region);
    else
        run_list(r, &region->body);
    join_state(r, r->now, own->exit);
    drop_state(r, own->exit);
    r->depth--;
}

static void run_break(runner *r, const ir_inst *inst) {
    const fact *target = &r->facts[inst->ref->id];
    if (target->place > r->trial_depth)
        join_state(r, target->exit, r->now);
    r->now->is_reached = false;
}

static void run_list(runner *r, const ir_list *list) {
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
            run_plain(r, inst);
    }
    r->now->count = in_scope;
    undo_changes(r, changes);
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
    const ir_function *function = &kernel->function;
    state empty = {true};
    runner r = {arena,         kernel,
                around,        BR_NEW(arena, fact, function->id_count),
                .now = &empty, .most_variables = most_in_scope(&function->body)};
    r.declarations = BR_NEW(arena, const ir_inst *, r.most_variables);
    r.now = save_state(&r);
    run_list(&r, &function->body);
    return r.steps <= MOST_STEPS;
}
