#include "plan/workgroup.h"

#include "ir/workgroup.h"
#include "plan/grid.h"
#include "plan/storage.h"
#include "plan/watch.h"

/* A scatter output starts as its previous value. It is a copy if anything else can read that, as
 * one of this call's gathers may. */
static br_status start_output(br_graph *graph, const br_operand *operand) {
    br_box whole = br_whole_box(operand->read);
    br_holding *holding;
    if (operand->is_leaving)
        BR_TRY(br_value_on_device(graph, operand->read, &whole, &holding));
    if (!br_can_take_over(operand))
        return br_value_duplicate(graph, operand->written, operand->read);
    br_value_take_holding(operand->written, operand->read, operand->read->holdings);
    return BR_OK;
}

static br_status bind_stream(br_graph *graph, const br_operand *operand, const char *name,
                             ir_workgroup_stream *stream) {
    br_value *value = operand->written ? operand->written : operand->read;
    *stream = (ir_workgroup_stream){.shape = value->shape};
    if (br_value_bytes(value) == 0)
        return BR_OK;
    if (operand->written)
        BR_TRY(start_output(graph, operand));
    return br_bind_value(graph, value, name, &stream->elements);
}

static br_status bind_and_launch(br_graph *graph, const br_node *node) {
    const ir_kernel *source = node->kernel->source;
    ir_workgroup_range range = br_ir_workgroup_range(&node->shape);
    ir_workgroup_stream streams[IR_MAX_PARAMS];
    const void *arguments[IR_MAX_PARAMS + 1];
    br_kernel block = *node->kernel->as_block;
    block.module = node->kernel->module;
    int64_t groups = br_min(br_ceil_div(range.count, source->group_size), UINT32_MAX);
    br_grid_call call = {.is_uncounted = true,
                         .kernel = &block,
                         .dims = {.blocks = {(uint32_t)groups, 1, 1},
                                  .threads = {(uint32_t)source->group_size, 1, 1}},
                         .arguments = arguments,
                         .site = node->site};
    BR_TRY(br_check_dims(&call.dims));
    for (int i = 0; i < source->param_count; i++) {
        if (source->params[i].kind == IR_PARAM_CONSTANT) {
            arguments[i] = br_constant_of(node, i);
            continue;
        }
        BR_TRY(bind_stream(graph, &node->operands[i], source->params[i].name, &streams[i]));
        arguments[i] = &streams[i];
    }
    arguments[source->param_count] = &range;
    int cuda_error;
    return br_launch_grid(graph, &call, &cuda_error);
}

br_status br_run_workgroups(br_graph *graph, br_node *node) {
    node->stop = BR_STOP_NEVER_FUSES;
    br_watch_calls(graph, &node, 1);
    br_status status = bind_and_launch(graph, node);
    br_describe_calls(graph, &node, 1, "work groups");
    br_unbind_values(graph);
    return status;
}
