/* loop_costs.c: what counted loops cost, by the axes along which elements cannot share it. */
#include "ir/loops.h"

#include "ir/walk.h"

typedef struct tally {
    ir_loops *loops;
    bool *is_held; /* by id */
} tally;

/* Most closed integers are indices, which staging takes out of the loop. */
static bool is_index(const ir_loops *loops, const ir_inst *value) {
    return ir_is_integer(value->type) && ir_is_closed(loops->depends[value->id]);
}

static void hold(tally *t, const ir_inst *value) {
    unsigned depends = t->loops->depends[value->id];
    int bytes = value->op == IR_ARRAY ? value->array.count * br_ir_type_size(value->array.element)
                                      : br_ir_type_size(value->type);
    if (!t->is_held[value->id] && ir_axes_of(depends) && !is_index(t->loops, value))
        t->loops->held[ir_axes_of(depends)] += (int)br_ceil_div(bytes, 4);
    t->is_held[value->id] = true;
}

static int cost_of(const ir_loops *loops, const ir_inst *inst) {
    if (inst->op == IR_SET || loops->read_of[inst->id] || is_index(loops, inst))
        return 0;
    int cost = inst->op == IR_MIN || inst->op == IR_MAX ? 1 : br_ir_ops[inst->op].cost;
    return br_ir_type_size(inst->type) == 8 ? 2 * cost : cost;
}

static void add_up(tally *t, const ir_list *list, ir_loop *loop) {
    ir_loops *loops = t->loops;
    IR_EACH (inst, list) {
        const ir_loop *counted = loops->loop_of[inst->id];
        unsigned depends = loops->depends[inst->id];
        loops->has_own_loop |= inst->op == IR_LOOP && depends & IR_ON_ELEMENT;
        if (loop && inst == loop->exit)
            continue;
        if (loop)
            loop->work[ir_axes_of(depends)] += cost_of(loops, inst);
        /* Ids grow in the order of the text. */
        for (int i = 0; loop && i < inst->arg_count; i++)
            if (inst->args[i]->id < loop->inst->id)
                hold(t, inst->args[i]);
        if (loop && inst->ref && !ir_is_region(inst->ref))
            hold(t, inst->ref);
        add_up(t, &inst->body, counted ? loops->loops.items[counted->number] : loop);
        add_up(t, &inst->otherwise, loop);
    }
}

void br_ir_cost_loops(br_arena *arena, ir_loops *loops) {
    add_up(&(tally){loops, BR_NEW(arena, bool, loops->function.id_count)}, &loops->function.body,
           NULL);
}
