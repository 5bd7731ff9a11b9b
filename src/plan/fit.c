#include "plan/fit.h"

#include "plan/fuse.h"

static bool is_stored(const br_graph *graph, const ir_param *param, br_value *value, int group) {
    const br_value_notes *notes = br_notes(graph, value);
    return notes->is_target || notes->is_stored || notes->will_be_stored ||
           br_is_written_whole(param) || notes->latest_group < group || notes->reads == 0;
}

typedef struct tally {
    br_graph *graph;
    int group;
    br_limits needs;
    int place;                       /* of the call at hand */
    int changes[BR_MAX_PENDING + 1]; /* in the registers that are in use, at each call */
} tally;

/* A block that folds segments may go anywhere in its inputs and outputs, as a gather may. */
static int buffers_for(const br_graph *graph, const br_node *node, int index,
                       const br_value *value) {
    ir_param param = node->kernel->source->params[index];
    if (node->is_in_segments && !br_is_written_whole(&param))
        param.kind = IR_PARAM_GATHER;
    return br_buffers_for(&graph->here->limits, &param, br_shape_count(&value->shape),
                          br_shape_count(&node->shape));
}

static br_value_notes *tallied_notes(const tally *t, br_value *value) {
    br_value_notes *notes = br_notes(t->graph, value);
    if (notes->tally != t->graph->tallies) {
        notes->tally = t->graph->tallies;
        notes->live_until = -1;
        notes->is_input = notes->is_gathered = false;
    }
    return notes;
}

static void count_read(tally *t, const br_node *node, int index) {
    const ir_param *param = &node->kernel->source->params[index];
    br_value *value = node->operands[index].read;
    br_value_notes *notes = tallied_notes(t, value);
    if (notes->live_until >= 0) {
        t->changes[notes->live_until + 1] += param->type->scalar_count;
        t->changes[t->place + 1] -= param->type->scalar_count;
        notes->live_until = t->place;
        return;
    }
    bool *has_wire = param->kind == IR_PARAM_GATHER ? &notes->is_gathered : &notes->is_input;
    t->needs.inputs += !notes->is_input && !notes->is_gathered;
    t->needs.buffers += *has_wire ? 0 : buffers_for(t->graph, node, index, value);
    *has_wire = true;
}

static void count_call(tally *t, const br_node *node) {
    t->needs.instructions += node->kernel->demand.instructions;
    t->changes[t->place] += node->kernel->demand.registers;
    t->changes[t->place + 1] -= node->kernel->demand.registers;
    for (int i = 0; i < br_operand_count(node); i++) {
        const ir_param *param = &node->kernel->source->params[i];
        br_value *written = node->operands[i].written;
        if (node->operands[i].read && br_reads_stream(node->kernel, i))
            count_read(t, node, i);
        if (!written)
            continue;
        br_value_notes *notes = tallied_notes(t, written);
        notes->live_until = t->place;
        if (notes->earliest_reader == t->group) {
            t->changes[t->place] += param->type->scalar_count;
            t->changes[t->place + 1] -= param->type->scalar_count;
        }
        if (is_stored(t->graph, param, written, t->group)) {
            t->needs.outputs++;
            t->needs.buffers += buffers_for(t->graph, node, i, written);
        }
    }
    t->place++;
}

static br_limits count_group(br_graph *graph, const br_node *node, const br_node *rest, int group) {
    tally t = {graph, group};
    graph->tallies++;
    for (count_call(&t, node); rest; rest = rest->next_in_group)
        count_call(&t, rest);
    for (int place = 0, registers = 0; place < t.place; place++)
        t.needs.registers = (int)br_max(t.needs.registers, registers += t.changes[place]);
    return t.needs;
}

br_limits br_group_needs(br_graph *graph, const br_limits *before, const br_node *first, int group,
                         const br_node *node) {
    br_limits bound = *before;
    bound.instructions += node->kernel->demand.instructions;
    bound.registers = (int)br_max(bound.registers, node->kernel->demand.registers);
    for (int i = 0; i < br_operand_count(node); i++) {
        const br_value *read = node->operands[i].read, *written = node->operands[i].written;
        bound.inputs += read != NULL;
        bound.outputs += written != NULL;
        bound.registers += written ? node->kernel->source->params[i].type->scalar_count : 0;
        if (graph->here->limits.buffers != BR_NO_LIMIT)
            bound.buffers += (read ? buffers_for(graph, node, i, read) : 0) +
                             (written ? buffers_for(graph, node, i, written) : 0);
    }
    return !first || br_is_within(&bound, &graph->here->fusion_limits)
               ? bound
               : count_group(graph, node, first, group);
}

bool br_note_unforeseen_stores(br_graph *graph, const br_node *first) {
    if (!graph->here->has_limits || !first->next_in_group)
        return false;
    br_limits needs = count_group(graph, first, first->next_in_group, first->group);
    if (br_is_within(&needs, &graph->here->fusion_limits))
        return false;
    bool is_news = false;
    for (const br_node *node = first; node; node = node->next_in_group) {
        for (int i = 0; i < br_operand_count(node); i++) {
            br_value *written = node->operands[i].written;
            if (written && written->notes.is_stored && !written->notes.will_be_stored)
                is_news = written->notes.will_be_stored = true;
        }
    }
    return is_news;
}
