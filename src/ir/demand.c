/* A value is live from where it is made to its last use, or to the end of a loop that uses it and
 * that it comes before. What can be had again at no cost takes no register, a GET shares its
 * variable's, and a result can be stored as soon as it is known. */
#include "ir/demand.h"

typedef struct life {
    int first, last;
    int depth; /* the loops around its start */
    const ir_inst *last_loop;
    int end; /* of a loop */
} life;

typedef struct meter {
    br_arena *arena;
    life *lives; /* by id */
    BR_LIST(const ir_inst *) loops;
    int clock, instructions;
} meter;

bool br_ir_is_fixed_gather(const ir_inst *inst) {
    bool is_fixed = inst->op == IR_GATHER;
    for (int i = 0; i < inst->arg_count && is_fixed; i++)
        is_fixed = inst->args[i]->op == IR_CONST;
    return is_fixed;
}

bool br_ir_does_work(const ir_inst *inst) {
    if (inst->op == IR_LOAD || inst->op == IR_STORE)
        return inst->ref->op != IR_ARRAY || inst->args[0]->op != IR_CONST;
    if (inst->op == IR_SET || inst->op == IR_IF || inst->op == IR_SCATTER || inst->op == IR_PUSH)
        return false;
    return inst->arg_count > 0 && br_ir_ops[inst->op].cost > 0 && !br_ir_is_fixed_gather(inst);
}

static bool takes_register(const ir_inst *inst) {
    return inst->type != IR_VOID && inst->arg_count > 0 && !br_ir_is_fixed_gather(inst);
}

static void use(meter *m, const ir_inst *value) {
    if (value->op == IR_GET)
        value = value->ref;
    if (!takes_register(value))
        return;
    life *used = &m->lives[value->id];
    used->last = m->clock;
    if ((size_t)used->depth < m->loops.count)
        used->last_loop = m->loops.items[used->depth];
}

static void follow(meter *m, const ir_list *list) {
    IR_EACH (inst, list) {
        m->clock++;
        m->instructions += br_ir_does_work(inst);
        m->lives[inst->id] = (life){m->clock, m->clock, (int)m->loops.count};
        for (int i = 0; i < inst->arg_count && inst->op != IR_RESULT; i++)
            use(m, inst->args[i]);
        if (inst->ref)
            use(m, inst->ref);
        if (inst->op == IR_LOOP)
            BR_PUSH(m->arena, &m->loops, inst);
        follow(m, &inst->body);
        follow(m, &inst->otherwise);
        if (inst->op == IR_LOOP) {
            m->loops.count--;
            m->lives[inst->id].end = m->clock + 1;
        }
    }
}

ir_demand br_ir_demand(br_arena *arena, const ir_function *function) {
    meter m = {arena, BR_NEW(arena, life, function->id_count)};
    follow(&m, &function->body);
    int *changes = BR_NEW(arena, int, m.clock + 2);
    for (int id = 0; id < function->id_count; id++) {
        const life *value = &m.lives[id];
        changes[value->first]++;
        changes[br_max(value->last, value->last_loop ? m.lives[value->last_loop->id].end : 0)]--;
    }
    ir_demand demand = {m.instructions};
    for (int time = 0, live = 0; time <= m.clock; time++)
        demand.registers = (int)br_max(demand.registers, live += changes[time]);
    return demand;
}
