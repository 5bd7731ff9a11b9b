/* reference.c: handing a call to the reference device, with every argument whole. */
#include "plan/launch.h"

#include "plan/overflow.h"
#include "plan/storage.h"
#include "plan/watch.h"

typedef struct handover {
    br_graph *graph;
    br_node *node;
} handover;

static br_status provide(br_graph *graph, br_node *node, int index, br_plain_argument *argument) {
    br_value *read = node->operands[index].read, *written = node->operands[index].written;
    br_value *value = written ? written : read;
    if (!value) {
        argument->data = br_constant_of(node, index);
        return BR_OK;
    }
    argument->shape = value->shape;
    if (br_value_bytes(value) == 0 || node->kernel->source->params[index].kind == IR_PARAM_VOUT)
        return BR_OK;
    if (written && read && br_can_take_over(&node->operands[index])) {
        argument->data = br_holding_memory(read->holdings);
        br_value_take_holding(written, read, read->holdings);
        return BR_OK;
    }
    br_holding *holding;
    br_box whole = br_whole_box(value);
    BR_TRY(written ? br_value_allocate(graph, value, &whole, &holding)
                   : br_value_on_device(graph, value, &whole, &holding));
    argument->data = br_holding_memory(holding);
    return written && read ? br_value_download(graph, read, argument->data) : BR_OK;
}

static br_status take_pushed(void *owner, int param, const void *elements, int64_t count) {
    const handover *h = owner;
    br_value *value = h->node->operands[param].written;
    value->shape = (br_shape){{count, 1, 1, 1}};
    return count > 0 ? br_value_upload(h->graph, value, elements) : BR_OK;
}

static br_status refuse_push(void *owner, int param, int64_t index) {
    const br_node *node = ((const handover *)owner)->node;
    return br_fail_overflow(&node->kernel->source->params[param], &node->shape, index);
}

br_status br_interpret_node(br_graph *graph, br_node *node) {
    br_plain_argument arguments[IR_MAX_PARAMS];
    for (int i = 0; i < br_operand_count(node); i++) {
        arguments[i] = (br_plain_argument){.shape = {{1, 1, 1, 1}}};
        BR_TRY(provide(graph, node, i, &arguments[i]));
    }
    br_plain_call call = {.kernel = node->kernel->source,
                          .arguments = arguments,
                          .shape = node->shape,
                          .site = node->site,
                          .is_adapter = node->is_adapter,
                          .owner = &(handover){graph, node},
                          .take_pushed = take_pushed,
                          .refuse_push = refuse_push};
    br_device *device = &graph->here->device;
    node->stop = BR_STOP_REFERENCE;
    br_watch_calls(graph, &node, 1);
    br_status status = BR_TRACE_STEP(device, device->driver->interpret(device, &call));
    br_describe_calls(graph, &node, 1, "interpreted");
    return status;
}
