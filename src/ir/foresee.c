#include "ir/foresee.h"

#include "ir/eval.h"
#include "ir/walk.h"

/* A loop whose counter does not move in equal steps is followed pass by pass, this far. */
enum { MOST_FOLLOWED = 256 };

static ir_foreseen given_value(const ir_foresight *sight, const ir_inst *inst) {
    const ir_call_facts *facts = sight->facts;
    if (inst->op == IR_POSITION || inst->op == IR_ORDINAL) {
        int64_t extent = inst->op == IR_ORDINAL ? br_shape_count(&facts->shape)
                                                : facts->shape.extent[inst->slot];
        return (ir_foreseen){IR_TYPICAL, (uint64_t)extent / 2};
    }
    if (inst->op == IR_GRID) {
        int axis = inst->slot % 3, which = inst->slot - axis;
        bool is_block = which == IR_BLOCK_IDX || which == IR_GRID_DIM;
        uint32_t extent = (is_block ? facts->blocks : facts->threads)[axis];
        return which >= IR_BLOCK_DIM ? (ir_foreseen){IR_CERTAIN, extent}
                                     : (ir_foreseen){IR_TYPICAL, extent / 2};
    }
    const char *bytes = facts->constants[inst->field.param];
    if (!bytes)
        return (ir_foreseen){0};
    const ir_scalar *scalar =
        &sight->kernel->params[inst->field.param].type->scalars[inst->field.scalar];
    return (ir_foreseen){IR_CERTAIN, br_ir_read_scalar(scalar->memory, bytes + scalar->offset)};
}

static ir_foreseen computed_value(const ir_foresight *sight, const ir_inst *inst) {
    ir_foreseen args[IR_MAX_OPERANDS] = {0};
    ir_certainty least = IR_CERTAIN;
    for (int i = 0; i < inst->arg_count; i++) {
        args[i] = sight->values[inst->args[i]->id];
        least = (ir_certainty)br_min(least, args[i].certainty);
        bool decides = inst->type == IR_BOOL && (inst->op == IR_AND || inst->op == IR_OR) &&
                       args[i].certainty && args[i].bits == (inst->op == IR_OR);
        if (decides)
            return args[i];
    }
    if (!least)
        return (ir_foreseen){0};
    if (inst->op == IR_SELECT)
        return (ir_foreseen){least, args[args[0].bits ? 1 : 2].bits};
    ir_type type = inst->args[0]->type;
    if (inst->op == IR_CONVERT)
        return (ir_foreseen){least, br_ir_eval_convert(inst->type, type, args[0].bits)};
    return (ir_foreseen){least,
                         br_ir_eval(inst->op, type, args[0].bits, args[1].bits, args[2].bits)};
}

void br_ir_foresee(ir_foresight *sight, const ir_inst *inst) {
    ir_foreseen *values = sight->values, *value = &values[inst->id];
    switch (inst->op) {
    case IR_CONST: *value = (ir_foreseen){IR_CERTAIN, inst->bits}; return;
    case IR_VAR:
    case IR_BITCAST: *value = values[inst->args[0]->id]; return;
    case IR_GET: *value = values[inst->ref->id]; return;
    case IR_SET: values[inst->ref->id] = values[inst->args[0]->id]; return;
    case IR_PARAM:
    case IR_POSITION:
    case IR_ORDINAL:
    case IR_GRID: *value = given_value(sight, inst); return;
    default:
        if (ir_is_arithmetic(inst->op))
            *value = computed_value(sight, inst);
    }
}

static void forget_if_set(ir_inst *inst, void *sight) {
    if (inst->op == IR_SET)
        ((ir_foresight *)sight)->values[inst->ref->id] = (ir_foreseen){0};
}

void br_ir_forget(ir_foresight *sight, const ir_inst *region) {
    br_ir_visit(&region->body, forget_if_set, sight);
    br_ir_visit(&region->otherwise, forget_if_set, sight);
}

/* Loops */

/* A variable that the loop sets. It is a counter if each pass adds the same integer to it. */
typedef struct carried {
    const ir_inst *variable;
    ir_foreseen first, step;
} carried;

typedef struct survey {
    ir_foresight *sight;
    const ir_inst *loop;
    BR_LIST(carried) variables; /* once for each place that sets one */
    bool has_doubt;             /* some pass has met an exit that it may or may not take */
} survey;

static void note_if_set(ir_inst *inst, void *data) {
    survey *s = data;
    if (inst->op == IR_SET)
        BR_PUSH(s->sight->arena, &s->variables,
                (carried){inst->ref, s->sight->values[inst->ref->id]});
}

static bool leaves(const ir_list *branch, const ir_inst *loop) {
    return branch->last && branch->last->op == IR_BREAK && branch->last->ref == loop;
}

/* Goes through the body once. With `stops`, only as far as an exit that is known to be taken. */
static const ir_inst *pass(survey *s, bool stops) {
    IR_EACH (inst, &s->loop->body) {
        if (!ir_is_region(inst)) {
            br_ir_foresee(s->sight, inst);
            continue;
        }
        if (stops && inst->op == IR_IF &&
            (leaves(&inst->body, s->loop) || leaves(&inst->otherwise, s->loop))) {
            ir_foreseen test = s->sight->values[inst->args[0]->id];
            s->has_doubt |= test.certainty != IR_CERTAIN;
            if (test.certainty && leaves(test.bits ? &inst->body : &inst->otherwise, s->loop))
                return inst;
        }
        br_ir_forget(s->sight, inst);
    }
    return NULL;
}

/* What a SET adds to its variable, after a pass in which only invariants were known. */
static ir_foreseen step_of(const ir_foresight *sight, const ir_inst *set) {
    const ir_inst *sum = set->args[0];
    if ((sum->op != IR_ADD && sum->op != IR_SUB) || !ir_is_integer(sum->type))
        return (ir_foreseen){0};
    for (int i = 0; i < (sum->op == IR_ADD ? 2 : 1); i++) {
        if (sum->args[i]->op != IR_GET || sum->args[i]->ref != set->ref)
            continue;
        ir_foreseen step = sight->values[sum->args[!i]->id];
        if (sum->op == IR_SUB)
            step.bits = br_ir_eval(IR_NEG, sum->type, step.bits, 0, 0);
        return step;
    }
    return (ir_foreseen){0};
}

static void find_counters(survey *s) {
    br_ir_forget(s->sight, s->loop);
    pass(s, false);
    IR_EACH (inst, &s->loop->body) {
        carried *found = NULL;
        int places = 0;
        for (size_t i = 0; i < s->variables.count && inst->op == IR_SET; i++) {
            if (s->variables.items[i].variable == inst->ref) {
                found = &s->variables.items[i];
                places++;
            }
        }
        if (places == 1)
            found->step = step_of(s->sight, inst);
    }
}

/* Sets the counters as they are after `passes`, and makes the other variables unknown. */
static void jump(const survey *s, int64_t passes, ir_certainty at_most) {
    for (size_t i = 0; i < s->variables.count; i++) {
        const carried *c = &s->variables.items[i];
        uint64_t bits = c->first.bits + (uint64_t)passes * c->step.bits;
        s->sight->values[c->variable->id] = (ir_foreseen){
            (ir_certainty)br_min(br_min(c->first.certainty, c->step.certainty), at_most),
            br_ir_type_size(c->variable->type) == 8 ? bits : (uint32_t)bits};
    }
}

static const ir_inst *exit_after(survey *s, int64_t passes) {
    jump(s, passes, IR_CERTAIN);
    return pass(s, true);
}

/* Exits need not stay taken once a counter has wrapped around. */
static int64_t passes_without_wrapping(const survey *s) {
    uint64_t most = (uint64_t)1 << 48;
    for (size_t i = 0; i < s->variables.count; i++) {
        const carried *c = &s->variables.items[i];
        if (!c->first.certainty || !c->step.certainty || !c->step.bits)
            continue;
        uint64_t sign = (uint64_t)1 << (8 * br_ir_type_size(c->variable->type) - 1),
                 all = 2 * sign - 1;
        uint64_t height = ir_is_signed(c->variable->type) ? c->first.bits ^ sign : c->first.bits;
        uint64_t room =
            c->step.bits & sign ? height / (-c->step.bits & all) : (all - height) / c->step.bits;
        most = room < most ? room : most;
    }
    return (int64_t)most;
}

static ir_trips search(survey *s) {
    s->has_doubt = false;
    int64_t most = passes_without_wrapping(s), low = 0, high = 0;
    for (; !exit_after(s, high); high = br_min(2 * high + 1, most)) {
        if (high == most)
            return (ir_trips){0};
        low = high + 1;
    }
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (exit_after(s, middle))
            high = middle;
        else
            low = middle + 1;
    }
    const ir_inst *exit = exit_after(s, high);
    return (ir_trips){high, exit, !s->has_doubt};
}

static ir_trips follow(survey *s) {
    s->has_doubt = false;
    for (size_t i = 0; i < s->variables.count; i++)
        s->sight->values[s->variables.items[i].variable->id] = s->variables.items[i].first;
    for (int count = 0; count <= MOST_FOLLOWED; count++) {
        const ir_inst *exit = pass(s, true);
        if (exit)
            return (ir_trips){count, exit, !s->has_doubt};
    }
    return (ir_trips){0};
}

ir_trips br_ir_foresee_trips(ir_foresight *sight, const ir_inst *loop) {
    survey s = {sight, loop};
    br_ir_visit(&loop->body, note_if_set, &s);
    find_counters(&s);
    ir_trips trips = search(&s);
    if (!trips.exit)
        trips = follow(&s);
    jump(&s, trips.count / 2, IR_TYPICAL);
    return trips;
}
