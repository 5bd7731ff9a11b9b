/* reference.c: handing a call to the reference device, with every argument whole. */
#include "plan/launch.h"

#include "plan/storage.h"

static br_status provide(br_graph *graph, br_node *node, int index, br_plain_argument *argument) {
    br_value *read = node->operands[index].read, *written = node->operands[index].written;
    br_value *value = written ? written : read;
    if (!value) {
        argument->data = node->constants + node->kernel->constant_offsets[index];
        return BR_OK;
    }
    argument->shape = value->shape;
    if (br_value_bytes(value) == 0)
        return BR_OK;
    br_holding *holding;
    br_box whole = br_whole_box(value);
    BR_TRY(written ? br_value_allocate(graph, value, &whole, &holding)
                   : br_value_on_device(graph, value, &whole, &holding));
    argument->data = br_holding_memory(holding);
    return written && read ? br_value_download(graph, read, argument->data) : BR_OK;
}

br_status br_interpret_node(br_graph *graph, br_node *node) {
    br_plain_argument arguments[IR_MAX_PARAMS];
    for (int i = 0; i < br_operand_count(node); i++) {
        arguments[i] = (br_plain_argument){.shape = {{1, 1, 1, 1}}};
        BR_TRY(provide(graph, node, i, &arguments[i]));
    }
    br_plain_call call = {node->kernel->source, arguments, node->shape, node->site};
    return graph->device.driver->interpret(&graph->device, &call);
}
