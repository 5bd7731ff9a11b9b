#include "lower/jam.h"

#include "lower/forms.h"

typedef struct br_jam_state {
    const ir_loops *loops;
    ir_inst ***maps;   /* by element and then by id */
    int *leaders;      /* by set of axes and then by element: the first that agrees on those */
    br_element *wires; /* by element and then by wire; NULL until it is needed */
    bool *has_run;     /* by call */
} state;

ir_inst *br_trips(br_lowering *l, int call, const ir_loop *loop) {
    if (loop->fixed_trips >= 0)
        return i32(l, (int)loop->fixed_trips);
    return br_scalar_argument(l, (br_scalar_source){BR_SCALAR_TRIPS, call, loop->number}, IR_I32,
                              "trips", "");
}

static bool is_kernels_own(const ir_inst *inst) {
    return inst->op >= IR_PARAM && inst->op <= IR_RESULT;
}

ir_inst *br_value_at(br_lowering *l, int call, const ir_inst *value, const br_point *point) {
    const ir_counter *counter = br_loops_of(l->group, call)->counter_of[value->id];
    if (counter) {
        ir_inst *step = br_value_at(l, call, counter->step, point);
        return op2(l, counter->op, br_value_at(l, call, counter->first, point),
                   op2(l, IR_MUL, step, point->trips[counter->depth]));
    }
    ir_inst model = *value;
    for (int i = 0; i < value->arg_count; i++)
        model.args[i] = br_value_at(l, call, value->args[i], point);
    return is_kernels_own(value) ? br_bind_for_element(l, call, &point->place, NULL, &model)
                                 : br_ir_emit(&l->b, &model);
}

static br_element *wires_of(const br_jam *jam, int element) {
    return jam->state->wires + element * jam->l->group->wire_count;
}

static void run_call(br_jam *jam, int call);
static void jam_call(br_jam *jam, int call);
static ir_inst *copy_value(br_jam *jam, const ir_inst *inst, int element);

static int producer_of(const br_group *group, int wire) {
    for (int call = 0;; call++)
        for (int i = 0; i < group->calls[call].kernel->param_count; i++)
            if (group->calls[call].kernel->params[i].kind == IR_PARAM_OUTPUT &&
                group->calls[call].ports[i].wire == wire)
                return call;
}

static void need_wire(br_jam *jam, int wire) {
    const br_group *group = jam->l->group;
    if (group->wires[wire].role != BR_WIRE_INPUT)
        run_call(jam, producer_of(group, wire));
    else if (!wires_of(jam, 0)[wire])
        for (int e = 0; e < jam->count; e += jam->run)
            br_load_wire(jam->l, wire, &jam->places[e], jam->run, wires_of(jam, e));
}

static void run_call(br_jam *jam, int call) {
    const br_group_call *made = &jam->l->group->calls[call];
    if (jam->state->has_run[call])
        return;
    jam->state->has_run[call] = true;
    if (jam->takes_all_calls && br_loops_of(jam->l->group, call)) {
        jam_call(jam, call);
        return;
    }
    for (int i = 0; i < made->kernel->param_count; i++) {
        if (made->kernel->params[i].kind == IR_PARAM_INPUT)
            need_wire(jam, made->ports[i].wire);
        if (made->kernel->params[i].reads_previous && made->ports[i].previous != BR_NO_WIRE)
            need_wire(jam, made->ports[i].previous);
    }
    for (int e = 0; e < jam->count; e++)
        br_inline_for_element(jam->l, call, &jam->places[e], wires_of(jam, e));
}

static bool is_incoming(const br_jam *jam, const ir_inst *inst) {
    return (inst->op == IR_PARAM || inst->op == IR_PREVIOUS) &&
           jam->state->loops->depends[inst->id] & IR_ON_ELEMENT;
}

static void need_incoming(br_jam *jam, const ir_inst *inst) {
    if (!is_incoming(jam, inst) || jam->state->maps[0][inst->id])
        return;
    const br_port *port = &jam->l->group->calls[jam->call].ports[inst->field.param];
    need_wire(jam, inst->op == IR_PARAM ? port->wire : port->previous);
    for (int e = 0; e < jam->count; e++)
        jam->state->maps[e][inst->id] = copy_value(jam, inst, e);
}

static void need_operands(ir_inst *inst, void *data) {
    for (int i = 0; i < inst->arg_count; i++)
        need_incoming(data, inst->args[i]);
}

static ir_inst *copy_value(br_jam *jam, const ir_inst *inst, int element) {
    br_lowering *l = jam->l;
    const ir_loops *loops = jam->state->loops;
    if (loops->counter_of[inst->id]) {
        br_point point = {jam->places[element]};
        for (int depth = 0; depth < IR_MAX_NEST; depth++)
            point.trips[depth] = jam->trips[depth];
        return br_value_at(l, jam->call, inst, &point);
    }
    const ir_read *read = loops->read_of[inst->id];
    ir_inst *supplied = read && jam->supply ? jam->supply(jam, read, inst, element) : NULL;
    if (supplied)
        return supplied;
    ir_inst model = br_ir_mapped(jam->state->maps[element], inst);
    ir_inst *replacement = jam->replace ? jam->replace(jam, inst, &model, element) : NULL;
    if (replacement)
        return replacement;
    return is_kernels_own(inst) ? br_bind_for_element(l, jam->call, &jam->places[element],
                                                      wires_of(jam, element), &model)
                                : br_ir_emit(&l->b, &model);
}

/* Elements from `first` up to `end`: all of them, or one that goes its own way. */
typedef struct party {
    int first, end;
} party;

/* A write is made once for each copy of what it writes. */
static unsigned depends_of(const br_jam *jam, const ir_inst *inst) {
    bool writes = inst->op == IR_SET || inst->op == IR_STORE || inst->op == IR_BREAK;
    return inst->op == IR_RESULT ? IR_ON_ELEMENT
                                 : jam->state->loops->depends[(writes ? inst->ref : inst)->id];
}

static void copy_for(br_jam *jam, const ir_inst *inst, party who, int e) {
    const state *s = jam->state;
    unsigned depends = depends_of(jam, inst);
    int leader = depends & IR_ON_ELEMENT ? e : s->leaders[(depends & IR_ON_AXES) * jam->count + e];
    if (!is_incoming(jam, inst))
        s->maps[e][inst->id] = leader == e || leader < who.first ? copy_value(jam, inst, e)
                                                                 : s->maps[leader][inst->id];
}

static void copy_inst(br_jam *jam, const ir_inst *inst, party who);

/* The instructions from `first` up to the next region, which it returns. */
static const ir_inst *copy_straight(br_jam *jam, const ir_inst *first, party who) {
    const ir_inst *inst = first;
    for (int e = who.first; e < who.end; e++)
        for (inst = first; inst && !ir_is_region(inst); inst = inst->next)
            copy_for(jam, inst, who, e);
    return inst;
}

static void copy_list(br_jam *jam, const ir_list *list, party who, const ir_inst *skipped) {
    for (const ir_inst *inst = list->first; inst; inst = inst->next) {
        if (jam->is_by_element && !(inst = copy_straight(jam, inst, who)))
            return;
        if (inst != skipped)
            copy_inst(jam, inst, who);
    }
}

static void copy_region(br_jam *jam, const ir_inst *region, party who) {
    ir_builder *b = &jam->l->b;
    ir_inst model = br_ir_mapped(jam->state->maps[who.first], region);
    ir_inst *made = br_ir_open_like(b, &model);
    for (int e = who.first; e < who.end; e++)
        jam->state->maps[e][region->id] = made;
    copy_list(jam, &region->body, who, NULL);
    if (region->op == IR_IF) {
        br_ir_else(b, made);
        copy_list(jam, &region->otherwise, who, NULL);
    }
    br_ir_end(b);
}

void br_jam_trip(br_jam *jam, const ir_loop *loop, ir_inst *trip) {
    jam->trips[loop->depth] = trip;
    copy_list(jam, &loop->inst->body, (party){0, jam->count}, loop->exit);
}

static void copy_counted(br_jam *jam, const ir_loop *loop) {
    br_lowering *l = jam->l;
    if (jam->build_loop && jam->build_loop(jam, loop))
        return;
    ir_for trips = br_ir_for(&l->b, "trip", i32(l, 0), br_trips(l, jam->call, loop));
    trips.loop->unroll = loop->inst->unroll;
    br_jam_trip(jam, loop, trips.index);
    br_ir_end_for(&l->b, trips, 1);
}

static void copy_inst(br_jam *jam, const ir_inst *inst, party who) {
    const state *s = jam->state;
    bool is_own = depends_of(jam, inst) & IR_ON_ELEMENT;
    if (s->loops->loop_of[inst->id]) {
        copy_counted(jam, s->loops->loop_of[inst->id]);
    } else if (ir_is_region(inst)) {
        for (int e = who.first; e < (is_own ? who.end : who.first + 1); e++)
            copy_region(jam, inst, is_own ? (party){e, e + 1} : who);
    } else {
        for (int e = who.first; e < who.end; e++)
            copy_for(jam, inst, who, e);
    }
}

ir_inst *br_jam_copy(const br_jam *jam, const ir_inst *inst, int element) {
    return jam->state->maps[element][inst->id];
}

static int leader_of(const br_jam *jam, int element, int axes) {
    for (int e = 0;; e++) {
        bool agrees = true;
        for (int axis = 0; axis < jam->l->group->shapes.rank; axis++)
            agrees &= !(axes >> axis & 1) ||
                      jam->places[e].coordinates[axis] == jam->places[element].coordinates[axis];
        if (agrees)
            return e;
    }
}

static state *new_state(const br_jam *jam) {
    br_arena *arena = jam->l->arena;
    const br_group *group = jam->l->group;
    state *s = BR_NEW(arena, state, 1);
    *s = (state){NULL, NULL, BR_NEW(arena, int, (IR_ON_AXES + 1) * jam->count),
                 BR_NEW(arena, br_element, jam->count * group->wire_count),
                 BR_NEW(arena, bool, group->call_count)};
    for (int e = 0; e < jam->count; e++) {
        for (int axes = 0; axes <= IR_ON_AXES; axes++)
            s->leaders[axes * jam->count + e] = leader_of(jam, e, axes);
        for (int wire = 0; wire < group->wire_count; wire++)
            if (group->wires[wire].role != BR_WIRE_INPUT)
                s->wires[e * group->wire_count + wire] =
                    BR_NEW(arena, ir_inst *, group->wires[wire].param->type->scalar_count);
    }
    return s;
}

/* It may be reached from within another call, which needs its results. */
static void jam_call(br_jam *jam, int call) {
    state *s = jam->state, outer = *s;
    int outer_call = jam->call;
    jam->call = call;
    s->has_run[call] = true;
    s->loops = br_loops_of(jam->l->group, call);
    s->maps = BR_NEW(jam->l->arena, ir_inst **, jam->count);
    for (int e = 0; e < jam->count; e++)
        s->maps[e] = BR_NEW(jam->l->arena, ir_inst *, s->loops->function.id_count);
    IR_EACH (inst, &s->loops->function.body) {
        need_operands(inst, jam);
        br_ir_visit(&inst->body, need_operands, jam);
        br_ir_visit(&inst->otherwise, need_operands, jam);
        copy_inst(jam, inst, (party){0, jam->count});
    }
    *s = outer;
    jam->call = outer_call;
}

br_element *br_jam_elements(br_jam *jam) {
    const br_group *group = jam->l->group;
    jam->state = new_state(jam);
    jam_call(jam, jam->call);
    /* Loops first, while few values are waiting. */
    for (int call = 0; call < group->call_count; call++)
        if (group->calls[call].summary->has_loop)
            run_call(jam, call);
    for (int call = 0; call < group->call_count; call++)
        run_call(jam, call);
    return jam->state->wires;
}
