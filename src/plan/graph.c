#include "plan/graph.h"

#include "base/error.h"
#include "ir/eval.h"
#include "plan/storage.h"

#include <stdlib.h>
#include <string.h>

/* For when there is no memory even for a message. It is never counted or freed. */
static const br_failure no_memory = {.status = BR_ERROR_MEMORY};

br_value *br_value_create(const br_shape *shape, int element_size) {
    br_value *value = malloc(sizeof *value);
    if (value)
        *value = (br_value){.shape = *shape, .element_size = element_size, .streams = 1};
    return value;
}

static void release_if_unused(br_graph *graph, br_value *value) {
    if (value->streams > 0 || value->readers > 0)
        return;
    br_value_settle(graph, value);
    br_value_clear(value);
    if (value->failure && value->failure != &no_memory && --value->failure->references == 0)
        free(value->failure);
    free(value);
}

void br_value_drop(br_graph *graph, br_value *value) {
    value->streams--;
    release_if_unused(graph, value);
}

br_node *br_node_create(br_kernel *kernel, const br_shape *shape, ir_location site) {
    size_t operand_bytes = (size_t)kernel->source->param_count * sizeof(br_operand);
    br_node *node = malloc(sizeof *node + operand_bytes + (size_t)kernel->constant_bytes);
    if (!node)
        return NULL;
    *node = (br_node){.kernel = kernel, .shape = *shape, .site = site};
    memset(node->operands, 0, operand_bytes);
    node->constants = (char *)node->operands + operand_bytes;
    return node;
}

uint64_t br_constant_scalar(const br_node *node, ir_field field) {
    const ir_scalar *scalar =
        &node->kernel->source->params[field.param].type->scalars[field.scalar];
    return br_ir_read_scalar(scalar->memory, br_constant_of(node, field.param) + scalar->offset);
}

void br_node_add(br_graph *graph, br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++) {
        br_operand *operand = &node->operands[i];
        if (operand->read)
            operand->read->readers++;
        if (operand->written) {
            operand->written->producer = node;
            node->pending_outputs++;
        }
    }
    br_module_hold(node->kernel->module);
    node->earlier = graph->last;
    *(graph->last ? &graph->last->later : &graph->first) = node;
    graph->last = node;
    graph->pending++;
}

static void remove_node(br_graph *graph, br_node *node) {
    *(node->earlier ? &node->earlier->later : &graph->first) = node->later;
    *(node->later ? &node->later->earlier : &graph->last) = node->earlier;
    graph->pending--;
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *read = node->operands[i].read;
        if (read) {
            read->readers--;
            release_if_unused(graph, read);
        }
    }
    br_module_drop(node->kernel->module);
    free(node);
}

void br_value_settle(br_graph *graph, br_value *value) {
    br_node *node = value->producer;
    if (!node)
        return;
    value->producer = NULL;
    for (int i = 0; i < br_operand_count(node); i++)
        if (node->operands[i].written == value)
            node->operands[i].written = NULL;
    if (--node->pending_outputs == 0)
        remove_node(graph, node);
}

br_status br_blame_call(br_status status, const char *kernel, ir_location site) {
    if (site.file)
        return BR_FAIL(status, "%s:%d: in the call of '%s': %s", site.file, site.line, kernel,
                       br_error_message());
    return BR_FAIL(status, "in the call of '%s': %s", kernel, br_error_message());
}

static br_failure *create_failure(br_status status, const char *message) {
    size_t size = strlen(message) + 1;
    br_failure *failure = malloc(sizeof *failure + size);
    if (!failure)
        return (br_failure *)&no_memory;
    *failure = (br_failure){.references = 1, .status = status};
    memcpy(failure->message, message, size);
    return failure;
}

void br_value_mark_failed(br_value *value, br_status status) {
    br_value_clear(value);
    br_failure *cause = create_failure(status, br_error_message());
    if (value->producer)
        br_blame_call(status, value->producer->kernel->source->name, value->producer->site);
    value->failure = create_failure(status, br_error_message());
    if (cause != &no_memory) { /* the caller may have more values to mark with it */
        br_set_error("%s", cause->message);
        free(cause);
    }
}

static br_failure *failure_among_reads(const br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++)
        if (node->operands[i].read && node->operands[i].read->failure)
            return node->operands[i].read->failure;
    return NULL;
}

void br_graph_spread_failures(br_graph *graph) {
    /* Settling ends only this call and earlier ones, so `later` stays valid. */
    for (br_node *node = graph->first, *later; node; node = later) {
        later = node->later;
        br_failure *failure = failure_among_reads(node);
        for (int i = 0, left = failure ? node->pending_outputs : 0; left > 0; i++) {
            br_value *written = node->operands[i].written;
            if (!written)
                continue;
            written->failure = failure;
            if (failure != &no_memory)
                failure->references++;
            left--;
            br_value_settle(graph, written);
        }
    }
}

br_status br_value_status(const br_value *value) {
    if (value->failure == &no_memory)
        return BR_FAIL_MEMORY();
    return value->failure ? BR_FAIL(value->failure->status, "%s", value->failure->message) : BR_OK;
}
