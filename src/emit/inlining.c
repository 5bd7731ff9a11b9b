/* inlining.c: which values are printed inside the expressions that use them. Unnamed values with
 * one use are, and so is a read of a variable that does not change before its last use. */
#include "emit/printer.h"

enum { MAX_NESTING = 4 };

typedef struct facts {
    const ir_inst *parent, *user;
    const ir_list *list;
    int position, end; /* in the order of printing; `end` is past all that it holds */
    int uses, nesting;
    int last_use; /* the latest position at which its text is evaluated */
    int next_set; /* of a variable, during the backward pass */
} facts;

typedef struct chooser {
    br_arena *arena;
    facts *facts;
    BR_LIST(const ir_inst *) order;
} chooser;

static void number(chooser *c, const ir_list *list, const ir_inst *parent) {
    IR_EACH (inst, list) {
        facts *own = &c->facts[inst->id];
        *own = (facts){
            .parent = parent, .list = list, .position = (int)c->order.count, .next_set = INT32_MAX};
        BR_PUSH(c->arena, &c->order, inst);
        number(c, &inst->body, inst);
        number(c, &inst->otherwise, inst);
        own->end = (int)c->order.count;
    }
}

/* A part of the operand would be printed more than once, or out of step with the user's. */
static bool repeats_operand(const ir_inst *user, const ir_inst *operand) {
    if (operand == user->ref || user->op == IR_PRINT_ARG ||
        (user->op == IR_SHUFFLE && user->varying))
        return true;
    if (user->op == IR_LOAD || user->op == IR_STORE)
        return user->varying &&
               (operand == user->args[0] || user->access.lane_step * user->access.stride > 8);
    return user->varying && user->type != IR_VOID && br_ir_type_size(user->type) == 8 &&
           br_ir_type_size(operand->type) != 8;
}

static bool should_inline(const chooser *c, const ir_inst *inst) {
    const facts *own = &c->facts[inst->id];
    if (ir_constant(inst) || br_ir_ops[inst->op].kind == IR_CLASS_FIXED || inst->op == IR_UNPACK)
        return true;
    /* Within one expression, GCC 12 turns 0.0 - (double)k into a negation, which is -0 for 0. */
    if (!inst->varying && ir_is_float(inst->type) &&
        (inst->op == IR_CONVERT || inst->op == IR_SELECT))
        return false;
    if (inst->op == IR_GET)
        return own->last_use <= c->facts[inst->ref->id].next_set;
    return ir_is_pure(inst->op) && inst->op != IR_SPLAT &&
           (!inst->name || own->user->op == IR_SET || own->user->op == IR_VAR) && own->uses == 1 &&
           c->facts[own->user->id].list == own->list &&
           c->facts[own->user->id].nesting < MAX_NESTING && !repeats_operand(own->user, inst);
}

static void note_use(chooser *c, const ir_inst *user, const ir_inst *operand, int evaluated) {
    facts *used = &c->facts[operand->id];
    used->uses++;
    used->user = user;
    for (const ir_inst *at = c->facts[user->id].parent; at && at != used->parent;
         at = c->facts[at->id].parent)
        if (at->op == IR_LOOP)
            evaluated = c->facts[at->id].end;
    used->last_use = (int)br_max(used->last_use, evaluated);
}

const br_uses *br_find_uses(br_arena *arena, const br_dialect *dialect,
                            const ir_function *function) {
    chooser c = {.arena = arena, .facts = BR_NEW(arena, facts, function->id_count)};
    br_uses *uses = BR_NEW(arena, br_uses, function->id_count);
    number(&c, &function->body, NULL);
    int next_barrier = INT32_MAX;
    for (size_t i = c.order.count; i-- > 0;) {
        const ir_inst *inst = c.order.items[i];
        facts *own = &c.facts[inst->id];
        bool inlined = own->uses > 0 && inst->op != IR_VAR && should_inline(&c, inst) &&
                       (!dialect->may_inline || dialect->may_inline(inst, own->user));
        uses[inst->id] =
            (br_uses){inlined, next_barrier < own->last_use, own->position, own->last_use};
        if (inlined)
            own->nesting = c.facts[own->user->id].nesting + 1;
        if (inst->op == IR_SET)
            c.facts[inst->ref->id].next_set = own->position;
        if (inst->op == IR_BARRIER || inst->op == IR_YIELD)
            next_barrier = own->position;
        int evaluated = inlined ? own->last_use : own->position;
        for (int a = 0; a < inst->arg_count; a++)
            note_use(&c, inst, inst->args[a], evaluated);
        if (inst->ref && inst->ref->type != IR_VOID && inst->op != IR_SET)
            note_use(&c, inst, inst->ref, evaluated);
    }
    return uses;
}
