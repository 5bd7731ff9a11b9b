#include "plan/loops.h"

enum { LONG_LOOP = 64, LEAST_SIDE = 16, LEAST_COUNT = 1 << 16, MOST_STORED = 256 << 20 };

static uint64_t constant_value(const void *node, ir_field field) {
    return br_constant_scalar(node, field);
}

ir_point br_node_point(const br_node *node) {
    return (ir_point){constant_value, node};
}

static bool can_be_stored(const br_graph *graph, const br_node *node) {
    int64_t bytes = 0;
    for (int i = 0; i < br_operand_count(node); i++)
        if (node->operands[i].written)
            bytes += br_value_bytes(node->operands[i].written);
    return bytes <= (graph->settings->memory_limit ? br_memory_allowance(graph) : MOST_STORED);
}

/* Whether it differs along one axis and is shared along another, as a product's operands are. */
static bool is_panel(const ir_read *read, const br_shape *shape) {
    bool differs = false, is_shared = false;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (shape->extent[axis] >= LEAST_SIDE)
            *(read->depends >> axis & 1 ? &differs : &is_shared) = true;
    return read->depends & IR_ON_TRIPS && differs && is_shared;
}

bool br_needs_tiles(const br_graph *graph, const br_node *node) {
    const ir_loops *loops = node->kernel->summary.loops[false];
    if (!loops || br_shape_count(&node->shape) < LEAST_COUNT || !can_be_stored(graph, node))
        return false;
    ir_point point = br_node_point(node);
    for (size_t i = 0; i < loops->reads.count; i++) {
        const ir_read *read = loops->reads.items[i];
        if (is_panel(read, &node->shape) && br_ir_trips(loops, read->loop, &point) >= LONG_LOOP)
            return true;
    }
    return false;
}
