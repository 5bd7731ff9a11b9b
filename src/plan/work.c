#include "plan/work.h"

#include "ir/count.h"

#include <math.h>
#include <string.h>

typedef struct reading {
    const br_value *value;
    double bytes;
} reading;

typedef struct tally {
    br_arena *arena;
    br_work work;
    BR_LIST(reading) readings;
} tally;

static void add_reading(tally *t, const br_value *value, double bytes) {
    for (size_t i = 0; i < t->readings.count; i++) {
        if (t->readings.items[i].value == value) {
            t->readings.items[i].bytes += bytes;
            return;
        }
    }
    BR_PUSH(t->arena, &t->readings, (reading){value, bytes});
}

ir_counts br_count_element(br_arena *arena, const br_node *node, bool knows_constants) {
    const br_kernel *kernel = node->kernel;
    const void **constants = BR_NEW(arena, const void *, br_operand_count(node));
    for (int i = 0; i < br_operand_count(node) && knows_constants; i++)
        if (kernel->source->params[i].kind == IR_PARAM_CONSTANT)
            constants[i] = br_constant_of(node, i);
    ir_call_facts facts = {constants, node->shape,
                           .threads = {(uint32_t)kernel->source->group_size}};
    return br_ir_count(arena, &kernel->simplified, &facts);
}

/* What the launch itself computes has a producer still, and holdings only if it is stored. */
static void add_call(tally *t, const br_node *node) {
    ir_counts counts = br_count_element(t->arena, node, true);
    double elements = (double)br_shape_count(&node->shape);
    t->work.flops += elements * counts.flops;
    t->work.other_operations += elements * counts.other_operations;
    br_ir_add_effort(&t->work.effort, &counts.effort, elements);
    t->work.elements = fmax(t->work.elements, elements);
    t->work.is_guess |= counts.is_guess;
    for (int i = 0; i < br_operand_count(node); i++) {
        const ir_param *param = &node->kernel->source->params[i];
        const br_value *read = node->operands[i].read, *written = node->operands[i].written;
        bool is_indexed = param->kind == IR_PARAM_GATHER || param->kind == IR_PARAM_SCATTER;
        double reach = elements * (is_indexed ? counts.indexed_bytes[i] : param->type->size);
        if (read && !read->producer && param->kind != IR_PARAM_SCATTER)
            add_reading(t, read, reach);
        if (written && written->holdings)
            t->work.bytes += fmin(param->kind == IR_PARAM_VOUT ? INFINITY : reach,
                                  (double)br_value_bytes(written));
    }
}

br_work br_work_of_calls(br_arena *arena, br_node *const *nodes, int count) {
    tally t = {arena};
    for (int i = 0; i < count; i++)
        add_call(&t, nodes[i]);
    for (size_t i = 0; i < t.readings.count; i++)
        t.work.bytes +=
            fmin(t.readings.items[i].bytes, (double)br_value_bytes(t.readings.items[i].value));
    return t.work;
}

/* Of the allocations that the arguments point into; without end if there are none. */
static double bytes_in_reach(br_arena *arena, const br_graph *graph, const br_grid_call *call) {
    const br_allocations *all = &graph->here->allocations;
    bool *is_counted = BR_NEW(arena, bool, all->count);
    double bytes = 0;
    for (size_t i = 0; i < call->kernel->used_pointers.count; i++) {
        ir_field field = call->kernel->used_pointers.items[i];
        const ir_layout *type = call->kernel->source->params[field.param].type;
        const void *address;
        memcpy(&address,
               (const char *)call->arguments[field.param] + type->scalars[field.scalar].offset,
               sizeof address);
        const br_allocation *found = br_allocation_near(all, address, 0);
        if (found && !is_counted[found - all->items]) {
            is_counted[found - all->items] = true;
            bytes += (double)found->size;
        }
    }
    return bytes > 0 ? bytes : INFINITY;
}

br_work br_work_of_grid(br_arena *arena, const br_graph *graph, const br_grid_call *call) {
    ir_call_facts facts = {call->arguments};
    double threads = 1, reach = bytes_in_reach(arena, graph, call);
    for (int axis = 0; axis < 3; axis++) {
        facts.blocks[axis] = call->dims.blocks[axis];
        facts.threads[axis] = call->dims.threads[axis];
        threads *= (double)facts.blocks[axis] * facts.threads[axis];
    }
    ir_counts counts = br_ir_count(arena, &call->kernel->simplified, &facts);
    /* Which threads share an address is not known, so the bytes are always a guess. */
    br_work work = {
        fmin(threads * counts.loaded_bytes, reach) + fmin(threads * counts.stored_bytes, reach),
        threads * counts.flops, threads * counts.other_operations, true, .elements = threads};
    br_ir_add_effort(&work.effort, &counts.effort, threads);
    return work;
}
