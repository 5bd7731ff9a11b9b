/* A loop waits if it has no barrier, and how it goes on depends on what it polls: a volatile load,
 * an exchange of constants, or an atomic with 0. An update by compare-and-swap computes its
 * operands. */
#include "lower/waiting.h"

#include "ir/walk.h"

typedef struct finder {
    ir_builder *b;
    ir_inst **polled_in; /* by id: the loop that polled for the value, or for the variable */
    bool found;
} finder;

static bool polls(const ir_inst *inst) {
    if (inst->op != IR_ATOMIC)
        return inst->op == IR_LOAD && inst->access.is_volatile;
    const ir_inst *operand = ir_constant(inst->args[inst->arg_count - 1]);
    return operand && (operand->bits == 0 || inst->access.atomic == IR_ATOMIC_CAS ||
                       inst->access.atomic == IR_ATOMIC_EXCHANGE);
}

static bool holds(const ir_list *list, ir_op op) {
    IR_EACH (inst, list)
        if (inst->op == op || holds(&inst->body, op) || holds(&inst->otherwise, op))
            return true;
    return false;
}

/* A branch that only stores, as in a warp's search for a maximum, cannot end the loop. */
static bool steers(const ir_list *list) {
    return holds(list, IR_BREAK) || holds(list, IR_SET);
}

/* Returns whether the list branches on what `loop`, the innermost around it, polls. */
static bool follow(finder *f, const ir_list *list, ir_inst *loop) {
    bool waits = false;
    IR_EACH (inst, list) {
        bool is_polled = polls(inst) || (inst->op == IR_GET && f->polled_in[inst->ref->id] == loop);
        for (int i = 0; i < inst->arg_count; i++)
            is_polled |= f->polled_in[inst->args[i]->id] == loop;
        if (is_polled)
            f->polled_in[(inst->op == IR_SET ? inst->ref : inst)->id] = loop;
        waits |=
            is_polled && inst->op == IR_IF && (steers(&inst->body) || steers(&inst->otherwise));
        if (inst->op != IR_LOOP) {
            waits |= follow(f, &inst->body, loop);
            waits |= follow(f, &inst->otherwise, loop);
        }
    }
    return waits;
}

static void add_yield(ir_inst *inst, void *data) {
    finder *f = data;
    if (inst->op != IR_LOOP || holds(&inst->body, IR_BARRIER))
        return;
    follow(f, &inst->body, inst); /* so that the second time sees values from the round before */
    if (follow(f, &inst->body, inst)) {
        f->b->list = &inst->body;
        br_ir_emit(f->b, &(ir_inst){.op = IR_YIELD});
        f->found = true;
    }
}

static ir_inst *keep(ir_builder *b, const ir_inst *inst, void *data) {
    (void)data;
    return br_ir_emit(b, inst);
}

bool br_yield_while_waiting(br_arena *arena, ir_function *function) {
    ir_function original = br_ir_restart(function);
    ir_builder b = br_ir_builder(arena, function);
    br_ir_rewrite(&b, &original, keep, NULL);
    /* There is room for a YIELD in every loop. */
    finder f = {.b = &b, .polled_in = BR_NEW(arena, ir_inst *, 2 * function->id_count)};
    br_ir_visit(&function->body, add_yield, &f);
    return f.found;
}
