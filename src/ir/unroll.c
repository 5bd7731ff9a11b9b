#include "ir/unroll.h"

#include "ir/eval.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_VARIABLES = 64,       /* that are followed at once */
    MAX_FLOAT_VARIABLES = 24, /* few of which are counters, so they leave room for integers */
    MAX_FLOAT_COUNT = 1 << 23 /* two of these have an exact sum */
};

/* What holds at a point of the code. Variables are right at the positions that get there. */
typedef struct state {
    bool is_reached;
    ir_known runs[BR_MAX_RANK];
    ir_known variables[MAX_VARIABLES];
} state;

typedef struct pass {
    ir_unroller *u;
    br_arena *arena;
    int most_instructions, loops, variable_count;
    int known_exits; /* the branches so far that may break, and whose tests are known */
    state *now;
    /* By old id: */
    ir_inst **map;
    ir_known *known;
    int *places;  /* of a VAR among the variables, or -1 */
    state **left; /* what holds at the breaks from a region */
} pass;

static ir_known apply(const pass *p, ir_op op, ir_type type, const ir_known *args, int count) {
    const ir_piecewise *values[IR_MAX_OPERANDS] = {0};
    uint64_t basis = 0;
    for (int i = 0; i < count; i++) {
        values[i] = args[i].value;
        basis |= args[i].basis;
    }
    const ir_piecewise *value = br_piecewise_apply(p->arena, op, type, values, count);
    return (ir_known){value, value ? basis : 0};
}

static ir_known logic(const pass *p, ir_op op, ir_known x, ir_known y) {
    return apply(p, op, IR_BOOL, (ir_known[]){x, y}, op == IR_NOT ? 1 : 2);
}

static ir_known everywhere(const pass *p) {
    return (ir_known){br_piecewise_constant(p->arena, 1)};
}

static state *copy_state(const pass *p) {
    state *copy = BR_NEW(p->arena, state, 1);
    *copy = *p->now;
    return copy;
}

/* Where two paths meet, a variable is still known if the position tells which was taken. */
static void join(const pass *p, state *into, const state *other) {
    if (!into->is_reached)
        *into = *other;
    if (!other->is_reached || into == other)
        return;
    ir_known is_other = {0};
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (into->runs[axis].value == other->runs[axis].value) {
            into->runs[axis].basis |= other->runs[axis].basis;
            continue;
        }
        ir_known both = logic(p, IR_AND, into->runs[axis], other->runs[axis]);
        if (ir_is_always(both.value, 0))
            is_other = (ir_known){other->runs[axis].value, both.basis};
        ir_known either = logic(p, IR_OR, into->runs[axis], other->runs[axis]);
        into->runs[axis] = either.value && either.value->axis == axis ? either : everywhere(p);
    }
    for (int i = 0; i < p->variable_count; i++) {
        ir_known choice[] = {is_other, other->variables[i], into->variables[i]};
        if (choice[1].value != choice[2].value)
            into->variables[i] = apply(p, IR_SELECT, IR_I64, choice, 3);
        else
            into->variables[i].basis |= choice[1].basis;
    }
}

static void note_break(ir_inst *inst, void *found) {
    *(bool *)found |= inst->op == IR_BREAK;
}

/* The copy should rest on few of the caller's facts, so those decide only what may end a loop. */
static void assume(pass *p, state *side, ir_known test, bool may_end_loop) {
    if (!test.value)
        return;
    int axis = test.value->axis;
    if (axis != IR_NO_AXIS)
        test = logic(p, IR_AND, side->runs[axis], test);
    if (ir_is_always(test.value, 0) && (may_end_loop || test.basis == 0)) {
        side->is_reached = false;
        p->u->basis |= test.basis;
    } else if (test.value && !ir_is_always(test.value, 1)) {
        side->runs[br_max(axis, 0)] = test;
    }
}

static bool copy_list(pass *p, const ir_list *list);

static bool copy_branch(pass *p, const ir_inst *branch) {
    ir_known test = p->known[branch->args[0]->id];
    state *taken = p->now, *other = copy_state(p);
    bool breaks = false;
    if (test.value && p->loops > 0) {
        br_ir_visit(&branch->body, note_break, &breaks);
        br_ir_visit(&branch->otherwise, note_break, &breaks);
    }
    p->known_exits += breaks;
    assume(p, taken, test, breaks);
    assume(p, other, logic(p, IR_NOT, test, test), breaks);
    BR_PUSH(p->arena, &p->u->decisions, taken->is_reached + 2 * other->is_reached);
    if (!taken->is_reached || !other->is_reached) {
        const ir_list *list = taken->is_reached ? &branch->body : &branch->otherwise;
        join(p, taken, other);
        return copy_list(p, list);
    }
    ir_inst *made = br_ir_if(&p->u->b, p->map[branch->args[0]->id]);
    bool fits = copy_list(p, &branch->body);
    br_ir_else(&p->u->b, made);
    p->now = other;
    fits = fits && copy_list(p, &branch->otherwise);
    br_ir_end(&p->u->b);
    join(p, p->now = taken, other);
    return fits;
}

/* A loop becomes a block of its rounds. One that only the data can end is given up at once. */
static bool copy_region(pass *p, const ir_inst *region) {
    bool is_loop = region->op == IR_LOOP, fits = true;
    p->map[region->id] = br_ir_block(&p->u->b);
    p->left[region->id] = BR_NEW(p->arena, state, 1);
    p->loops += is_loop;
    for (bool goes_on = true; goes_on;) {
        int known_exits = p->known_exits;
        fits = copy_list(p, &region->body) && p->most_instructions-- > p->u->b.function->id_count;
        goes_on = is_loop && p->now->is_reached;
        fits &= !goes_on || p->known_exits > known_exits;
        goes_on &= fits;
    }
    p->loops -= is_loop;
    br_ir_end(&p->u->b);
    join(p, p->now, p->left[region->id]);
    return fits;
}

ir_known br_ir_known_constant(br_arena *arena, ir_type type, uint64_t bits, uint64_t basis) {
    int64_t value = ir_to_int(type, bits);
    const ir_piecewise *f =
        type == IR_U64 && value < 0 ? NULL : br_piecewise_constant(arena, value);
    return (ir_known){f, f ? basis : 0};
}

/* Lattice methods list their directions in tables. */
static ir_known table_entry(const pass *p, const ir_inst *load, ir_known index) {
    const ir_array *table = &load->ref->array;
    int64_t at = index.value && index.value->axis == IR_NO_AXIS ? index.value->pieces->base : -1;
    if (table->space != IR_TABLE || at < 0 || at >= table->count)
        return (ir_known){0};
    return br_ir_known_constant(p->arena, load->type, table->data[at], index.basis);
}

/* Old programs count their loops in floats. Those are followed while they are whole constants. */
static ir_known float_count(const pass *p, const ir_inst *inst, const ir_known *args) {
    double value = inst->op == IR_CONST ? ir_to_f32(inst->bits) : NAN;
    if (value == floor(value) && fabs(value) <= MAX_FLOAT_COUNT)
        return (ir_known){br_piecewise_constant(p->arena, (int64_t)value)};
    if (inst->op != IR_ADD && inst->op != IR_SUB)
        return (ir_known){0};
    ir_known sum = apply(p, inst->op, IR_I64, args, 2);
    bool is_exact = sum.value && sum.value->axis == IR_NO_AXIS &&
                    llabs(sum.value->pieces->base) <= MAX_FLOAT_COUNT;
    return is_exact ? sum : (ir_known){0};
}

static ir_known evaluate(const pass *p, const ir_inst *inst, const ir_known *args) {
    if (inst->op == IR_GET && p->places[inst->ref->id] >= 0)
        return p->now->variables[p->places[inst->ref->id]];
    if (inst->type == IR_F32)
        return float_count(p, inst, args);
    bool saturates = inst->op == IR_CONVERT && ir_is_float(inst->args[0]->type);
    if ((!ir_is_integer(inst->type) && inst->type != IR_BOOL) || saturates)
        return (ir_known){0};
    if (inst->op == IR_CONST)
        return br_ir_known_constant(p->arena, inst->type, inst->bits, 0);
    if (inst->op == IR_LOAD)
        return table_entry(p, inst, args[0]);
    return inst->op <= IR_CONVERT ? apply(p, inst->op, inst->type, args, inst->arg_count)
                                  : (ir_known){0};
}

/* Only a truth is folded: it has two values, so copies that differ in a number stay the same. */
static void fold_flag(pass *p, const ir_inst *inst, const ir_known *args) {
    ir_known *known = &p->known[inst->id];
    bool folds = known->value && known->value->axis == IR_NO_AXIS && known->basis &&
                 !(known->basis & ~p->u->steady);
    for (int i = 0; i < inst->arg_count; i++)
        folds &= args[i].value && args[i].value->axis == IR_NO_AXIS;
    BR_PUSH(p->arena, &p->u->decisions, folds ? (int32_t)known->value->pieces->base : -1);
    if (!folds)
        return;
    p->map[inst->id] = br_ir_int(&p->u->b, IR_BOOL, known->value->pieces->base);
    p->u->basis |= known->basis;
    known->basis = 0;
}

static void copy_plain(pass *p, const ir_inst *inst) {
    ir_inst model = br_ir_mapped(p->map, inst);
    ir_known args[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < inst->arg_count; i++)
        args[i] = p->known[inst->args[i]->id];
    p->known[inst->id] = evaluate(p, inst, args);
    p->u->runs = p->now->runs;
    p->map[inst->id] = inst->op >= IR_PARAM && inst->op <= IR_RESULT
                           ? p->u->bind(p->u, &model, args, &p->known[inst->id])
                           : br_ir_emit(&p->u->b, &model);
    if (inst->type == IR_BOOL && ir_is_pure(inst->op))
        fold_flag(p, inst, args);
    int room = ir_is_float(inst->type) ? MAX_FLOAT_VARIABLES : MAX_VARIABLES;
    if (inst->op == IR_VAR)
        p->places[inst->id] = p->variable_count < room ? p->variable_count++ : -1;
    const ir_inst *variable = inst->op == IR_VAR ? inst : inst->op == IR_SET ? inst->ref : NULL;
    if (variable && p->places[variable->id] >= 0)
        p->now->variables[p->places[variable->id]] = args[0];
    if (inst->op == IR_BREAK) {
        join(p, p->left[inst->ref->id], p->now);
        p->now->is_reached = false;
    }
}

static bool copy_list(pass *p, const ir_list *list) {
    int outer_variables = p->variable_count;
    bool fits = true;
    for (const ir_inst *inst = list->first; inst && fits && p->now->is_reached; inst = inst->next) {
        if (ir_is_region(inst))
            fits = inst->op == IR_IF ? copy_branch(p, inst) : copy_region(p, inst);
        else
            copy_plain(p, inst);
    }
    p->variable_count = outer_variables;
    return fits;
}

bool br_ir_unroll(ir_unroller *u, const ir_function *function, int most_instructions) {
    br_arena *arena = u->b.arena;
    pass p = {u,
              arena,
              most_instructions,
              .now = BR_NEW(arena, state, 1),
              .map = BR_NEW(arena, ir_inst *, function->id_count),
              .known = BR_NEW(arena, ir_known, function->id_count),
              .places = BR_NEW(arena, int, function->id_count),
              .left = BR_NEW(arena, state *, function->id_count)};
    p.now->is_reached = true;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        p.now->runs[axis] = everywhere(&p);
    return copy_list(&p, &function->body) && p.now->is_reached;
}
