#include "plan/split/vertices.h"

typedef struct grapher {
    br_arena *arena;
    const ir_kernel *kernel;
    const br_flat *flat;
    br_flat_graph graph;
    bool *is_needed; /* these two by flat id */
    int *vertex_of;
    int *last_user;                  /* by vertex */
    int last_effects[IR_MAX_PARAMS]; /* vertices */
} grapher;

static const br_flat_part *part_of(const grapher *g, const ir_inst *inst) {
    return inst->op == IR_BLOCK ? &g->flat->parts.items[inst->slot] : NULL;
}

/* Some may be NULL. */
static ir_inst *const *operands_of(const grapher *g, const ir_inst *inst, size_t *count) {
    const br_flat_part *part = part_of(g, inst);
    *count = part ? part->operands.count : inst->op == IR_GET ? 1 : (size_t)inst->arg_count;
    return part ? part->operands.items : inst->op == IR_GET ? &inst->ref : inst->args;
}

/* The parameter that it writes, or BR_NONE. */
static int written_by(const grapher *g, const ir_inst *inst) {
    if (inst->op == IR_RESULT)
        return inst->field.param;
    return inst->op == IR_BLOCK ? part_of(g, inst)->effect : BR_NONE;
}

static void find_needed(grapher *g, const br_instructions *all) {
    for (size_t i = all->count; i-- > 0;) {
        const ir_inst *inst = all->items[i];
        if (!(g->is_needed[inst->id] |= written_by(g, inst) != BR_NONE))
            continue;
        size_t count;
        ir_inst *const *operands = operands_of(g, inst, &count);
        while (count-- > 0)
            if (operands[count])
                g->is_needed[operands[count]->id] = true;
    }
}

static bool is_load(const grapher *g, const ir_inst *inst) {
    return inst->op == IR_PREVIOUS || br_ir_is_fixed_gather(inst) ||
           (inst->op == IR_PARAM && g->kernel->params[inst->field.param].kind == IR_PARAM_INPUT);
}

static void add_stream(const grapher *g, br_vertex *vertex, int param) {
    for (size_t i = 0; i < vertex->streams.count; i++)
        if (vertex->streams.items[i] == 2 * param)
            return;
    BR_PUSH(g->arena, &vertex->streams, 2 * param);
}

static void add_content(grapher *g, int number, const ir_inst *inst) {
    br_vertex *vertex = &g->graph.dag.vertices[number];
    g->vertex_of[inst->id] = number;
    size_t count;
    ir_inst *const *operands = operands_of(g, inst, &count);
    for (size_t i = 0; i < count; i++) {
        int operand = operands[i] ? g->vertex_of[operands[i]->id] : BR_NONE;
        if (operand != BR_NONE && g->last_user[operand] != number) {
            g->last_user[operand] = number;
            BR_PUSH(g->arena, &vertex->operands, operand);
        }
    }
    const br_flat_part *part = part_of(g, inst);
    vertex->instructions += part ? part->demand.instructions : br_ir_does_work(inst);
    vertex->work += part ? part->summary.work : br_ir_ops[inst->op].cost;
    if (is_load(g, inst) || inst->op == IR_GATHER)
        add_stream(g, vertex, inst->field.param);
    if (!part)
        return;
    vertex->registers = (int)br_max(vertex->registers, part->demand.registers);
    for (int param = 0; param < g->kernel->param_count; param++)
        if (ir_gathers_from(&part->summary, param))
            add_stream(g, vertex, param);
}

static void add_vertex(grapher *g, br_instructions contents) {
    const ir_inst *inst = contents.items[0];
    int number = g->graph.dag.count++, param = written_by(g, inst);
    br_vertex *vertex = &g->graph.dag.vertices[number];
    if (param != BR_NONE) {
        vertex->kind = inst->op == IR_RESULT ? BR_VERTEX_RESULT : BR_VERTEX_EFFECT;
        vertex->output = 2 * param + 1;
        vertex->after = g->last_effects[param];
        g->last_effects[param] = number;
    } else if (inst->op == IR_BLOCK) {
        vertex->kind = BR_VERTEX_PART;
    } else {
        vertex->kind = is_load(g, inst) ? BR_VERTEX_LOAD : BR_VERTEX_VALUE;
        vertex->bytes = br_ir_type_size(inst->type);
    }
    g->graph.contents[number] = contents;
    g->last_user[number] = BR_NONE;
    for (size_t i = 0; i < contents.count; i++)
        add_content(g, number, contents.items[i]);
}

static void add_vertices(grapher *g, const br_instructions *all) {
    br_instructions *shared = BR_NEW(g->arena, br_instructions, g->kernel->param_count);
    for (size_t i = 0; i < all->count; i++) {
        const ir_inst *inst = all->items[i];
        int param = written_by(g, inst);
        g->vertex_of[inst->id] = BR_NONE;
        if (param != BR_NONE && g->kernel->params[param].kind != IR_PARAM_SCATTER)
            BR_PUSH(g->arena, &shared[param], inst);
        else if (g->is_needed[inst->id] && (inst->arg_count > 0 || inst->op == IR_BLOCK ||
                                            inst->op == IR_GET || is_load(g, inst)))
            add_vertex(g, (br_instructions){&all->items[i], 1, 1});
    }
    for (int is_vout = 0; is_vout < 2; is_vout++)
        for (int param = 0; param < g->kernel->param_count; param++)
            if (shared[param].count && (g->kernel->params[param].kind == IR_PARAM_VOUT) == is_vout)
                add_vertex(g, shared[param]);
}

br_flat_graph br_graph_of_flat(br_arena *arena, const br_split_job *job, const br_flat *flat) {
    const ir_kernel *kernel = job->kernel->source;
    int count = flat->function.id_count;
    br_dag_stream *streams = BR_NEW(arena, br_dag_stream, 2 * kernel->param_count);
    grapher g = {
        arena,
        kernel,
        flat,
        {{BR_NEW(arena, br_vertex, count), streams, 0, 2 * kernel->param_count, job->limits},
         BR_NEW(arena, br_instructions, count)},
        BR_NEW(arena, bool, count),
        BR_NEW(arena, int, count),
        BR_NEW(arena, int, count)};
    int stream_params = IR_MAX_PARAMS;
    for (int param = 0; param < kernel->param_count; param++) {
        streams[2 * param] = streams[2 * param + 1] =
            (br_dag_stream){kernel->params[param].type->size, job->buffers[param]};
        g.last_effects[param] = BR_NONE;
        stream_params -= kernel->params[param].kind == IR_PARAM_CONSTANT;
    }
    g.graph.dag.limits.buffers = (int)br_min(job->limits.buffers, stream_params);
    br_instructions all = {0};
    IR_EACH (inst, &flat->function.body)
        BR_PUSH(arena, &all, inst);
    find_needed(&g, &all);
    add_vertices(&g, &all);
    return g.graph;
}
