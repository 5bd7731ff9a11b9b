#include "plan/siblings.h"

#include "plan/fuse.h"
#include "plan/ranks/ranks.h"

/* Larger elements are bound by their arithmetic, and would crowd a block's memory. */
enum { MAX_SCALARS = 8 };

static bool reduces(const br_node *node) {
    const ir_kernel *kernel = node->kernel->source;
    return kernel->is_reduction && kernel->pattern == IR_REDUCE;
}

static br_folding folding_of(const br_target *target, const br_node *node) {
    br_segments segments;
    br_first_fold(&node->shape, &br_accumulator_of(node)->shape, &segments);
    return br_plan_folding(target, br_operand_type(node->kernel->source),
                           node->kernel->summary.commutes, BR_ENTRY_MAIN, segments);
}

bool br_are_siblings(const br_graph *graph, const br_node *a, const br_node *b) {
    const br_target *target = br_planning_target(graph);
    if (!reduces(a) || !reduces(b) || br_has_mixed_devices(graph) ||
        !br_shape_equal(&a->shape, &b->shape) ||
        !br_shape_equal(&br_accumulator_of(a)->shape, &br_accumulator_of(b)->shape))
        return false;
    const ir_layout *first = br_operand_type(a->kernel->source),
                    *second = br_operand_type(b->kernel->source);
    if (first->size != second->size ||
        br_max(first->scalar_count, second->scalar_count) > MAX_SCALARS)
        return false;
    if (br_kind_of(a) == BR_GROUP_REDUCE)
        return br_reduction_tiling(target, a->kernel->source).most_chunk ==
               br_reduction_tiling(target, b->kernel->source).most_chunk;
    br_folding one = folding_of(target, a), other = folding_of(target, b);
    return one.method == other.method && one.leaf == other.leaf && one.members == other.members &&
           one.items == other.items;
}

/* Whether a target needs the call. Calls must be asked about from the last to the first. */
static bool note_needs(const br_graph *graph, const br_node *node) {
    bool is_needed = false;
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *written = node->operands[i].written;
        is_needed |= written && (br_notes(graph, written)->is_target || written->notes.is_needed);
    }
    for (int i = 0; i < br_operand_count(node) && is_needed; i++)
        if (node->operands[i].read)
            br_notes(graph, node->operands[i].read)->is_needed = true;
    return is_needed;
}

void br_target_siblings(br_graph *graph) {
    const br_node *reductions[BR_MAX_PENDING];
    int count = 0, needed = 0;
    for (const br_node *node = graph->first; node; node = node->later)
        count += reduces(node);
    if (count < 2)
        return;
    /* The needed ones fill the list from its start, and the others from its end. */
    int idle = count;
    for (const br_node *node = graph->last; node; node = node->earlier) {
        bool is_needed = note_needs(graph, node);
        if (reduces(node))
            reductions[is_needed ? needed++ : --idle] = node;
    }
    for (; idle < count; idle++) {
        br_value *result = br_accumulator_of(reductions[idle]);
        for (int i = 0; i < needed && !result->notes.is_target; i++)
            result->notes.is_target = br_are_siblings(graph, reductions[i], reductions[idle]);
    }
}
