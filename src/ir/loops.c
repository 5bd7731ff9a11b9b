#include "ir/loops.h"

#include "ir/eval.h"
#include "ir/simplify.h"
#include "ir/walk.h"
#include "ir/whole_indices.h"

/* Closed values are computed again as trees, so a larger one counts as state. */
enum { MAX_TREE = 128 };
enum { MAX_INSTRUCTIONS = 4000, MAX_READS = 64, ON_PLACE = IR_ON_AXES | IR_ON_ELEMENT };

typedef struct analysis {
    br_arena *arena;
    const ir_kernel *kernel;
    ir_loops *found;
    bool changed;
    /* By id: */
    int *tree_size;
    bool *uses_constant;
    int *breaks;            /* from a region */
    const ir_inst **latest; /* a variable's value, where that is known */
} analysis;

static unsigned depends(const analysis *a, const ir_inst *inst) {
    return a->found->depends[inst->id];
}

static void mark(analysis *a, const ir_inst *inst, unsigned on) {
    a->changed |= (on & ~depends(a, inst)) != 0;
    a->found->depends[inst->id] |= on;
}

static unsigned own_place(const analysis *a, const ir_inst *inst) {
    switch (inst->op) {
    case IR_POSITION: return 1U << inst->slot;
    case IR_ORDINAL: return IR_ON_AXES;
    case IR_PREVIOUS: return IR_ON_ELEMENT;
    case IR_PARAM:
        return a->kernel->params[inst->field.param].kind == IR_PARAM_CONSTANT ? 0 : IR_ON_ELEMENT;
    default: return 0;
    }
}

/* `is_parted`: elements go through a region around the list differently. */
static void find_places(analysis *a, const ir_list *list, bool is_parted) {
    IR_EACH (inst, list) {
        unsigned on = own_place(a, inst) | (inst->ref ? depends(a, inst->ref) : 0);
        for (int i = 0; i < inst->arg_count; i++)
            on |= depends(a, inst->args[i]);
        bool is_storage = br_ir_ops[inst->op].kind == IR_CLASS_STORAGE;
        if ((ir_is_region(inst) && (on || is_parted)) || (is_storage && is_parted))
            on = IR_ON_ELEMENT;
        mark(a, inst, on);
        if (inst->ref && br_ir_ops[inst->op].kind == IR_CLASS_EFFECT) /* a write or a break */
            mark(a, inst->ref, is_parted ? IR_ON_ELEMENT : on);
        bool parts = ir_is_region(inst) && depends(a, inst);
        find_places(a, &inst->body, parts);
        find_places(a, &inst->otherwise, parts);
    }
}

static void describe_value(ir_inst *inst, void *data) {
    analysis *a = data;
    const ir_counter *counter = a->found->counter_of[inst->id];
    const ir_inst *const parts[] = {counter ? counter->first : NULL,
                                    counter ? counter->step : NULL};
    unsigned on = counter ? 1U << (IR_AXES + counter->depth) : depends(a, inst) & ON_PLACE;
    int size = 1;
    for (int i = 0; i < (counter ? 2 : inst->arg_count); i++) {
        const ir_inst *part = counter ? parts[i] : inst->args[i];
        on |= depends(a, part);
        size += a->tree_size[part->id];
        a->uses_constant[inst->id] |= a->uses_constant[part->id];
    }
    a->uses_constant[inst->id] |= inst->op == IR_PARAM;
    if (inst->op == IR_GATHER || inst->op == IR_ORDINAL || inst->op == IR_MULADD ||
        br_ir_ops[inst->op].kind == IR_CLASS_LIBRARY)
        on |= IR_ON_DEVICE;
    if (size > MAX_TREE || !(counter || ir_is_pure(inst->op)))
        on |= IR_ON_STATE;
    a->tree_size[inst->id] = (int)br_min(size, MAX_TREE);
    if (!ir_is_region(inst))
        a->found->depends[inst->id] = on;
}

static void count_breaks(ir_inst *inst, void *data) {
    if (inst->op == IR_BREAK)
        ((analysis *)data)->breaks[inst->ref->id]++;
}

static void forget_if_set(ir_inst *inst, void *data) {
    if (inst->op == IR_SET)
        ((analysis *)data)->latest[inst->ref->id] = NULL;
}

/* The uses of one variable in a loop. */
typedef struct uses {
    const ir_inst *var;
    int sets;
    bool is_read_late;
    const ir_counter *counter, **counter_of; /* if not NULL, the GETs are given it */
} uses;

static void note_use(ir_inst *inst, void *data) {
    uses *u = data;
    if (inst->ref != u->var)
        return;
    u->sets += inst->op == IR_SET;
    u->is_read_late |= inst->op == IR_GET && u->sets > 0;
    if (u->counter && inst->op == IR_GET)
        u->counter_of[inst->id] = u->counter;
}

static bool is_get_of(const ir_inst *inst, const ir_inst *var) {
    return inst->op == IR_GET && inst->ref == var;
}

/* The integer twin of a float counter stops at a constant. Returns the trips before it does. */
static int64_t trips_below_cap(const ir_inst *capped, const ir_counter *c) {
    if (c->first->type != IR_I32 || c->first->op != IR_CONST || c->step->op != IR_CONST)
        return 0;
    int64_t step = ir_to_int(IR_I32, c->step->bits) * (c->op == IR_ADD ? 1 : -1);
    int64_t room = ir_to_int(IR_I32, capped->args[1]->bits) - ir_to_int(IR_I32, c->first->bits);
    return step != 0 && (step > 0) == (capped->op == IR_MIN) ? room / step : 0;
}

/* The counter that a SET in the loop's own list advances, or NULL. */
static const ir_counter *as_counter(analysis *a, ir_loop *loop, const ir_inst *set) {
    const ir_inst *var = set->ref, *next = set->args[0], *first = a->latest[var->id];
    bool is_capped = (next->op == IR_MIN || next->op == IR_MAX) && next->args[1]->op == IR_CONST;
    const ir_inst *sum = is_capped ? next->args[0] : next;
    if (!first || !ir_is_closed(depends(a, first)) || (sum->op != IR_ADD && sum->op != IR_SUB))
        return NULL;
    int own = sum->op == IR_ADD && is_get_of(sum->args[1], var);
    ir_counter made = {first, sum->args[!own], sum->op, loop->depth};
    if (!is_get_of(sum->args[own], var) || !ir_is_closed(depends(a, made.step)))
        return NULL;
    uses u = {var};
    br_ir_visit(&loop->inst->body, note_use, &u);
    int64_t most = is_capped ? trips_below_cap(next, &made) : IR_MOST_TRIPS;
    if (u.sets != 1 || u.is_read_late || most <= 0)
        return NULL;
    loop->most_trips = br_min(loop->most_trips, most);
    ir_counter *counter = BR_NEW(a->arena, ir_counter, 1);
    *counter = made;
    return counter;
}

/* The variable that the loop's exit compares with a value made of constants, or NULL. */
static const ir_inst *find_exit(const analysis *a, ir_loop *loop) {
    const ir_inst *exit = loop->inst->body.first;
    while (exit && (ir_is_pure(exit->op) || exit->op == IR_GET))
        exit = exit->next;
    if (!exit || exit->op != IR_IF || exit->otherwise.first || !exit->body.first ||
        exit->body.first->ref != loop->inst || a->breaks[loop->inst->id] != 1)
        return NULL;
    const ir_inst *test = exit->args[0]->op == IR_NOT ? exit->args[0]->args[0] : exit->args[0];
    if (test->op != IR_LT && test->op != IR_LE)
        return NULL;
    int bound = depends(a, test->args[0]) != 0;
    const ir_inst *side = test->args[!bound];
    if (side->op == IR_CONVERT && side->type != IR_U32 && side->type != IR_U64 &&
        (ir_is_float(side->type) || side->args[0]->type == IR_I32))
        side = side->args[0];
    loop->exit = exit;
    return side->op == IR_GET && depends(a, test->args[bound]) == 0 ? side->ref : NULL;
}

static void leave_early(ir_inst *inst, void *data) {
    ir_loop *loop = data;
    if (inst->op == IR_BREAK && inst->ref->id < loop->inst->id) /* ids grow inwards */
        loop->most_trips = 0;
}

static void adopt_counters(analysis *a, ir_loop *loop, const ir_inst *tested) {
    IR_EACH (set, &loop->inst->body) {
        if (set->op != IR_SET || (set->ref != tested && !ir_is_integer(set->ref->type)))
            continue;
        const ir_counter *counter = set->ref == tested ? loop->counter : as_counter(a, loop, set);
        br_ir_visit(&loop->inst->body, note_use,
                    &(uses){set->ref, .counter = counter, .counter_of = a->found->counter_of});
    }
}

static ir_loop *as_counted(analysis *a, const ir_inst *inst, ir_loop *outer) {
    ir_loop made = {.inst = inst,
                    .outer = outer,
                    .number = (int)a->found->loops.count,
                    .depth = outer ? outer->depth + 1 : 0,
                    .most_trips = IR_MOST_TRIPS,
                    .fixed_trips = -1};
    const ir_inst *tested = made.depth < IR_MAX_NEST ? find_exit(a, &made) : NULL;
    if (!tested || depends(a, inst))
        return NULL;
    br_ir_visit(&inst->body, leave_early, &made);
    IR_EACH (set, &inst->body)
        if (set->op == IR_SET && set->ref == tested)
            made.counter = as_counter(a, &made, set);
    if (!made.counter || made.most_trips == 0 || depends(a, made.counter->first) ||
        depends(a, made.counter->step))
        return NULL;
    ir_loop *loop = BR_NEW(a->arena, ir_loop, 1);
    *loop = made;
    adopt_counters(a, loop, tested);
    bool is_literal =
        !(a->uses_constant[loop->exit->args[0]->id] || a->uses_constant[made.counter->first->id] ||
          a->uses_constant[made.counter->step->id]);
    if (is_literal)
        loop->fixed_trips = br_ir_trips(a->found, loop, &(ir_point){0});
    BR_PUSH(a->arena, &a->found->loops, loop);
    a->found->loop_of[inst->id] = loop;
    if (outer)
        outer->has_inner = true;
    return loop;
}

static bool is_same_element(const ir_inst *x, const ir_inst *y) {
    for (int i = 0; i < x->arg_count; i++)
        if (x->args[i] != y->args[i])
            return false;
    return x->field.param == y->field.param;
}

static void note_read(analysis *a, const ir_inst *gather, const ir_loop *loop) {
    ir_loops *found = a->found;
    ir_read *read = NULL;
    for (size_t i = 0; i < found->reads.count; i++)
        if (found->reads.items[i]->loop == loop &&
            is_same_element(found->reads.items[i]->gather, gather))
            read = found->reads.items[i];
    if (!read && found->reads.count == MAX_READS)
        return;
    if (!read) {
        read = BR_NEW(a->arena, ir_read, 1);
        *read = (ir_read){gather, .loop = loop, .depends = depends(a, gather)};
        for (int i = 0; i < gather->arg_count; i++)
            for (int direction = 0; direction < IR_DIRECTIONS; direction++)
                read->slopes[i][direction] = br_ir_slope(found, gather->args[i], direction);
        BR_PUSH(a->arena, &found->reads, read);
    }
    BR_PUSH(a->arena, &read->scalars, gather);
    found->read_of[gather->id] = read;
}

static void find_in(analysis *a, const ir_list *list, ir_loop *around) {
    IR_EACH (inst, list) {
        describe_value(inst, a);
        if (inst->op == IR_VAR || inst->op == IR_SET)
            a->latest[(inst->ref ? inst->ref : inst)->id] = inst->args[0];
        if (inst->op == IR_GATHER && ir_is_closed(depends(a, inst)))
            note_read(a, inst, around);
        ir_loop *counted = inst->op == IR_LOOP ? as_counted(a, inst, around) : NULL;
        if (inst->op == IR_LOOP)
            br_ir_visit(&inst->body, forget_if_set, a);
        find_in(a, &inst->body, counted ? counted : around);
        br_ir_visit(&inst->body, forget_if_set, a);
        find_in(a, &inst->otherwise, around);
        br_ir_visit(&inst->otherwise, forget_if_set, a);
    }
}

static bool is_plain_map(const ir_kernel *kernel) {
    for (int i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].kind > IR_PARAM_GATHER)
            return false;
    return !kernel->is_block && kernel->group_size == 0;
}

static ir_loops *analyse(br_arena *arena, const ir_kernel *kernel, const ir_function *source) {
    ir_loops *found = BR_NEW(arena, ir_loops, 1);
    ir_function *function = &found->function;
    *function = *source;
    br_ir_simplify(arena, function);
    int count = function->id_count;
    found->depends = BR_NEW(arena, unsigned, count);
    found->counter_of = BR_NEW(arena, const ir_counter *, count);
    found->loop_of = BR_NEW(arena, const ir_loop *, count);
    found->read_of = BR_NEW(arena, const ir_read *, count);
    analysis a = {arena,
                  kernel,
                  found,
                  .changed = true,
                  .tree_size = BR_NEW(arena, int, count),
                  .uses_constant = BR_NEW(arena, bool, count),
                  .breaks = BR_NEW(arena, int, count),
                  .latest = BR_NEW(arena, const ir_inst *, count)};
    while (a.changed) {
        a.changed = false;
        find_places(&a, &function->body, false);
    }
    br_ir_visit(&function->body, count_breaks, &a);
    br_ir_visit(&function->body, describe_value, &a); /* for now, with no counters */
    find_in(&a, &function->body, NULL);
    br_ir_cost_loops(arena, found);
    return found;
}

const ir_loops *br_ir_find_loops(br_arena *arena, const ir_kernel *kernel, bool has_long_axis) {
    if (!is_plain_map(kernel) || kernel->function.id_count > MAX_INSTRUCTIONS)
        return NULL;
    ir_function function = kernel->function;
    if (!has_long_axis)
        br_ir_whole_indices(arena, &function);
    ir_loops *found = analyse(arena, kernel, &function);
    if (found->reads.count == 0 && found->loops.count == 0)
        return NULL;
    found->row_length = br_ir_cut_into_rows(arena, found, &function);
    if (found->row_length)
        found->in_rows = analyse(arena, kernel, &function);
    return found;
}
