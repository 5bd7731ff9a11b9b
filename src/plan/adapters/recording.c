#include "plan/adapters/recording.h"

#include "base/error.h"
#include "plan/compute.h"
#include "plan/split/cache.h"
#include "plan/split/record.h"

#include <string.h>

br_status br_recording_hold(br_recording *recording, br_value *value) {
    if (recording->held_count == BR_MAX_HELD)
        return BR_FAIL(BR_ERROR_INTERNAL, "internal error: the call needs too many values");
    recording->held[recording->held_count++] = value;
    return BR_OK;
}

br_status br_recording_value(br_recording *recording, const br_shape *shape, int element_size,
                             br_value **value) {
    if (!(*value = br_value_create(shape, element_size)))
        return BR_FAIL_MEMORY();
    br_status status = br_recording_hold(recording, *value);
    if (status != BR_OK)
        br_value_drop(recording->graph, *value);
    return status;
}

/* Emptying the window between two nodes would store the values between them, so that is done only
 * when it is quite full. */
static void make_room(br_recording *recording, const br_kernel *kernel) {
    if (!recording->first_id) {
        recording->first_id = kernel->id;
        br_make_room_for_call(recording->graph, kernel, recording->site.line);
    } else if (recording->graph->pending >= BR_MAX_PENDING - 1) {
        br_make_room_for_call(recording->graph, &(br_kernel){.id = recording->first_id},
                              recording->site.line);
    }
}

static br_status create_written(br_recording *recording, const ir_param *param,
                                const br_shape *shape, br_slot *slot) {
    slot->written = NULL;
    if (!br_is_written(param))
        return BR_OK;
    if (slot->shape || slot->read)
        shape = slot->shape ? slot->shape : &slot->read->shape;
    return br_recording_value(recording, shape, param->type->size, &slot->written);
}

br_status br_add_whole_node(br_recording *recording, br_node_role role, br_kernel *kernel,
                            const br_shape *shape, br_slot *slots) {
    const ir_kernel *source = kernel->source;
    make_room(recording, kernel);
    for (int i = 0; i < source->param_count; i++)
        BR_TRY(create_written(recording, &source->params[i], shape, &slots[i]));
    br_node *node = br_node_create(kernel, shape, recording->site);
    if (!node)
        return BR_FAIL_MEMORY();
    node->is_adapter = role == BR_ADAPTER;
    for (int i = 0; i < source->param_count; i++) {
        node->operands[i] =
            (br_operand){slots[i].read, slots[i].written, slots[i].read && slots[i].written};
        if (source->params[i].kind == IR_PARAM_CONSTANT)
            memcpy(br_constant_of(node, i), slots[i].constant,
                   (size_t)source->params[i].type->size);
    }
    br_record_call(recording->graph, node);
    return BR_OK;
}

br_status br_add_node(br_recording *recording, br_node_role role, br_kernel *kernel,
                      const br_shape *shape, br_slot *slots) {
    const br_passes *passes;
    BR_TRY(br_find_passes(recording->graph, kernel, shape, slots, &passes));
    return passes ? br_add_passes(recording, role, kernel->source, passes, shape, slots)
                  : br_add_whole_node(recording, role, kernel, shape, slots);
}

br_status br_recording_derive(br_recording *recording, br_blueprint blueprint, br_kernel **kernel) {
    blueprint.name = blueprint.parent ? blueprint.parent->source->name : recording->name;
    blueprint.fast_math = recording->fast_math;
    return br_derive(recording->derived, &blueprint, kernel);
}

br_status br_add_derived(br_recording *recording, br_node_role role, const br_blueprint *blueprint,
                         const br_shape *shape, br_slot *slots) {
    br_kernel *kernel;
    BR_TRY(br_recording_derive(recording, *blueprint, &kernel));
    return br_add_node(recording, role, kernel, shape, slots);
}

br_status br_add_sort(br_recording *recording, br_sort_call *call) {
    br_sort_operand *keys = &call->keys, *values = &call->values;
    br_shape line = {{br_shape_count(&keys->input->shape), 1, 1, 1}};
    call->name = recording->name;
    call->site = recording->site;
    BR_TRY(br_recording_value(recording, &line, keys->input->element_size, &keys->output));
    BR_TRY(br_recording_value(recording, &line, values->input->element_size, &values->output));
    br_sort_values(recording->graph, call);
    return BR_OK;
}

void br_recording_end(br_recording *recording) {
    while (recording->held_count > 0)
        br_value_drop(recording->graph, recording->held[--recording->held_count]);
}
