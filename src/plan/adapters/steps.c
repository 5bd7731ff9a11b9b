#include "plan/adapters/steps.h"

#include "base/error.h"
#include "plan/compute.h"
#include "plan/split/cache.h"
#include "plan/split/record.h"

#include <string.h>

br_status br_steps_hold(br_steps *steps, br_value *value) {
    if (steps->held_count == BR_MAX_HELD)
        return BR_FAIL(BR_ERROR_INTERNAL, "internal error: the call needs too many values");
    steps->held[steps->held_count++] = value;
    return BR_OK;
}

br_status br_steps_value(br_steps *steps, const br_shape *shape, int element_size,
                         br_value **value) {
    if (!(*value = br_value_create(shape, element_size)))
        return BR_FAIL_MEMORY();
    br_status status = br_steps_hold(steps, *value);
    if (status != BR_OK)
        br_value_drop(steps->graph, *value);
    return status;
}

/* Emptying the window between two steps would store the values between them, so that is done only
 * when it is quite full. */
static void make_room(br_steps *steps, const br_kernel *kernel) {
    if (!steps->first_id) {
        steps->first_id = kernel->id;
        br_make_room_for_call(steps->graph, kernel, steps->site.line);
    } else if (steps->graph->pending >= BR_MAX_PENDING - 1) {
        br_make_room_for_call(steps->graph, &(br_kernel){.id = steps->first_id}, steps->site.line);
    }
}

static br_status create_written(br_steps *steps, const ir_param *param, const br_shape *shape,
                                br_slot *slot) {
    slot->written = NULL;
    if (!br_is_written(param))
        return BR_OK;
    if (slot->shape || slot->read)
        shape = slot->shape ? slot->shape : &slot->read->shape;
    return br_steps_value(steps, shape, param->type->size, &slot->written);
}

br_status br_add_whole_step(br_steps *steps, br_step_role role, br_kernel *kernel,
                            const br_shape *shape, br_slot *slots) {
    const ir_kernel *source = kernel->source;
    make_room(steps, kernel);
    for (int i = 0; i < source->param_count; i++)
        BR_TRY(create_written(steps, &source->params[i], shape, &slots[i]));
    br_node *node = br_node_create(kernel, shape, steps->site);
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
    br_record_call(steps->graph, node);
    return BR_OK;
}

br_status br_add_step(br_steps *steps, br_step_role role, br_kernel *kernel, const br_shape *shape,
                      br_slot *slots) {
    const br_passes *passes;
    BR_TRY(br_find_passes(steps->graph, kernel, shape, slots, &passes));
    return passes ? br_add_passes(steps, role, kernel->source, passes, shape, slots)
                  : br_add_whole_step(steps, role, kernel, shape, slots);
}

br_status br_steps_derive(br_steps *steps, br_blueprint blueprint, br_kernel **kernel) {
    blueprint.name = blueprint.parent ? blueprint.parent->source->name : steps->name;
    blueprint.fast_math = steps->fast_math;
    return br_derive(steps->derived, &blueprint, kernel);
}

br_status br_add_derived(br_steps *steps, br_step_role role, const br_blueprint *blueprint,
                         const br_shape *shape, br_slot *slots) {
    br_kernel *kernel;
    BR_TRY(br_steps_derive(steps, *blueprint, &kernel));
    return br_add_step(steps, role, kernel, shape, slots);
}

br_status br_add_sort(br_steps *steps, br_sort_call *call) {
    br_sort_operand *keys = &call->keys, *values = &call->values;
    br_shape line = {{br_shape_count(&keys->input->shape), 1, 1, 1}};
    call->name = steps->name;
    call->site = steps->site;
    BR_TRY(br_steps_value(steps, &line, keys->input->element_size, &keys->output));
    BR_TRY(br_steps_value(steps, &line, values->input->element_size, &values->output));
    br_sort_values(steps->graph, call);
    return BR_OK;
}

void br_steps_end(br_steps *steps) {
    while (steps->held_count > 0)
        br_value_drop(steps->graph, steps->held[--steps->held_count]);
}
