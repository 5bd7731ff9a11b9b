#include "plan/placement/history.h"

#include "base/float_mode.h"
#include "base/hash.h"
#include "plan/work.h"

typedef struct counting {
    const br_node *node;
    br_element_cost *cost;
} counting;

static br_status count(br_arena *arena, void *data) {
    const counting *job = data;
    const br_node *node = job->node;
    ir_counts counts = br_count_element(arena, node, node->kernel->summary.has_loop);
    job->cost->effort = counts.effort;
    for (int i = 0; i < br_operand_count(node); i++)
        job->cost->indexed_bytes += counts.indexed_bytes[i];
    return BR_OK;
}

static uint64_t hash_call(const br_node *node) {
    const br_kernel *kernel = node->kernel;
    uint64_t hash = br_hash_word(1, kernel->id);
    if (!kernel->summary.has_loop)
        return hash;
    for (int i = 0; i < br_operand_count(node); i++)
        if (kernel->source->params[i].kind == IR_PARAM_CONSTANT)
            hash = br_hash_bytes(hash, node->constants + kernel->constant_offsets[i],
                                 (size_t)kernel->source->params[i].type->size);
    return br_hash_bytes(hash, &node->shape, sizeof node->shape);
}

const br_element_cost *br_element_cost_of(br_history *history, const br_node *node) {
    uint64_t call = hash_call(node);
    br_element_cost *cost = &history->costs[call % BR_COUNTOF(history->costs)];
    if (cost->call == call)
        return cost;
    *cost = (br_element_cost){call};
    br_float_mode hosts = br_enter_ieee_mode();
    br_with_arena(count, &(counting){node, cost});
    br_leave_ieee_mode(&hosts);
    return cost;
}

br_group_record *br_group_record_for(br_history *history, uint64_t kernels) {
    br_group_record *record = &history->groups[kernels % BR_COUNTOF(history->groups)];
    if (record->kernels != kernels)
        *record = (br_group_record){kernels};
    return record;
}
