/* element.c: a group's calls for one element. Fusion happens here: a wire is just the values that
 * one inlined kernel leaves and the next one takes. */
#include "lower/cuts.h"
#include "lower/outputs.h"

br_place br_place_at(br_lowering *l, ir_inst *index) {
    br_place place = {.index = index};
    int slowest = l->group->shapes.rank - 1;
    ir_inst *rest = br_ir_convert(&l->b, l->index == IR_I32 ? IR_U32 : IR_U64, index);
    for (int axis = 0; axis < slowest; axis++) {
        ir_inst *extent = br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, axis);
        ir_inst *steps = op2(l, IR_DIV, rest, extent);
        place.coordinates[axis] =
            br_ir_convert(&l->b, l->index, op2(l, IR_SUB, rest, op2(l, IR_MUL, steps, extent)));
        rest = steps;
    }
    place.coordinates[slowest] = br_ir_convert(&l->b, l->index, rest);
    return place;
}

br_place br_place_from(br_lowering *l, ir_inst *const *coordinates) {
    br_place place = {.index = index_of(l, 0)};
    for (int axis = l->group->shapes.rank - 1; axis >= 0; axis--) {
        ir_inst *extent = br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, axis);
        place.coordinates[axis] = coordinates[axis];
        place.index = op2(l, IR_ADD, op2(l, IR_MUL, place.index, extent), coordinates[axis]);
    }
    return place;
}

static ir_inst *position(br_lowering *l, const br_place *place, int axis) {
    if (axis >= l->group->shapes.rank)
        return br_ir_int(&l->b, l->index, 0);
    return op2(l, IR_ADD, place->coordinates[axis],
               br_shape_scalar(l, BR_SCALAR_BOX_ORIGIN, 0, axis));
}

/* A stencil's halo lies outside the box, where an index within a part of a row says nothing. */
static ir_inst *ordinal(br_lowering *l, const br_place *place) {
    if (l->group->shapes.dense && l->group->shapes.kind != BR_GROUP_STENCILS)
        return op2(l, IR_ADD, place->index, launch_scalar(l, BR_SCALAR_BOX_ORDINAL));
    int axis = l->group->shapes.rank - 1;
    ir_inst *sum = position(l, place, axis);
    while (axis-- > 0)
        sum =
            op2(l, IR_ADD, op2(l, IR_MUL, sum, br_shape_scalar(l, BR_SCALAR_WHOLE_EXTENT, 0, axis)),
                position(l, place, axis));
    return sum;
}

/* The fastest axis is added last, so that on a CPU the rest stays uniform. */
static ir_inst *index_in_buffer(br_lowering *l, int wire, ir_inst *const *coordinates, int rank) {
    ir_inst *sum = br_ir_int(&l->b, l->index, 0);
    for (int axis = rank; axis-- > 1;)
        sum = op2(l, IR_ADD, sum,
                  op2(l, IR_MUL, coordinates[axis],
                      br_shape_scalar(l, BR_SCALAR_WIRE_PITCH, wire, axis)));
    return op2(l, IR_ADD, sum, coordinates[0]);
}

static br_run elementwise_run(br_lowering *l, int wire, const br_place *first, int count) {
    const br_shape_class *shapes = &l->group->shapes;
    br_run run = br_wire_run(
        l, wire,
        shapes->dense ? first->index : index_in_buffer(l, wire, first->coordinates, shapes->rank),
        count);
    run.streaming =
        l->target->kind == BR_TARGET_CPU && shapes->large && !l->group->wires[wire].in_place;
    return run;
}

ir_inst *br_gather_index(br_lowering *l, int wire, ir_inst *const *indices, int rank) {
    ir_inst *coordinates[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        coordinates[axis] = br_held_coordinate(l, wire, axis, indices[axis]);
    return index_in_buffer(l, wire, coordinates, rank);
}

static ir_inst *gather(br_lowering *l, int wire, const ir_inst *inst) {
    br_run run = br_wire_run(l, wire, br_gather_index(l, wire, inst->args, inst->arg_count), 1);
    run.speculable = true;
    run.name = NULL;
    return br_load_scalar(l, &run, 0, inst->field.scalar);
}

/* One inlined call. A map has a place and wires; a reduction has operands and a result. */
typedef struct instance {
    br_lowering *l;
    const br_group_call *call;
    const br_place *place;
    br_element *wires;
    br_outputs *outputs;
    br_element earlier, later, result;
} instance;

static ir_inst *constant(br_lowering *l, const br_group_call *call, int param, int scalar) {
    const ir_param *declared = &call->kernel->params[param];
    const ir_scalar *field = &declared->type->scalars[scalar];
    br_scalar_source source = {BR_SCALAR_CONSTANT, (int)(call - l->group->calls), param, scalar};
    return br_scalar_argument(l, source, ir_value_type(field->memory), declared->name, field->path);
}

br_element br_constant_element(br_lowering *l, const br_group_call *call, int param) {
    int count = call->kernel->params[param].type->scalar_count;
    br_element value = BR_NEW(l->arena, ir_inst *, count);
    for (int i = 0; i < count; i++)
        value[i] = constant(l, call, param, i);
    return value;
}

static ir_inst *parameter(const instance *at, ir_field field) {
    ir_param_kind kind = at->call->kernel->params[field.param].kind;
    if (kind == IR_PARAM_CONSTANT)
        return constant(at->l, at->call, field.param, field.scalar);
    if (!at->result)
        return at->wires[at->call->ports[field.param].wire][field.scalar];
    return (kind == IR_PARAM_INPUT ? at->later : at->earlier)[field.scalar];
}

static ir_inst *bind(ir_builder *b, const ir_inst *inst, void *data) {
    const instance *at = data;
    if (inst->op == IR_POSITION || inst->op == IR_ORDINAL)
        return br_ir_convert(b, IR_I64,
                             inst->op == IR_ORDINAL ? ordinal(at->l, at->place)
                                                    : position(at->l, at->place, inst->slot));
    const br_port *port = &at->call->ports[inst->field.param];
    switch (inst->op) {
    case IR_PARAM: return parameter(at, inst->field);
    case IR_PREVIOUS: return at->wires[port->previous][inst->field.scalar];
    case IR_GATHER: return gather(at->l, port->wire, inst);
    case IR_RESULT:
        if (at->result)
            at->result[inst->field.scalar] = inst->args[0];
        else if (port->wire != BR_NO_WIRE)
            at->wires[port->wire][inst->field.scalar] = inst->args[0];
        return NULL;
    default: return br_lower_output(at->l, at->outputs, port->wire, inst);
    }
}

ir_inst *br_bind_for_element(br_lowering *l, int call, const br_place *place, br_element *wires,
                             const ir_inst *inst) {
    return bind(&l->b, inst, &(instance){l, &l->group->calls[call], place, wires});
}

void br_inline_for_element(br_lowering *l, int call, const br_place *place, br_element *wires) {
    const br_group_call *made = &l->group->calls[call];
    br_ir_inline(&l->b, &made->kernel->function, bind, &(instance){l, made, place, wires});
}

void br_load_wire(br_lowering *l, int wire, const br_place *first, int run, br_element *wires) {
    br_run loaded = elementwise_run(l, wire, first, run);
    for (int e = 0; e < run; e++)
        wires[e * l->group->wire_count + wire] = br_load_element(l, &loaded, e);
}

static void load_inputs(br_lowering *l, const br_place *first, int run, br_element *values) {
    const br_group *group = l->group;
    for (int wire = 0; wire < group->wire_count; wire++) {
        bool loads = group->wires[wire].role == BR_WIRE_INPUT;
        if (loads)
            br_load_wire(l, wire, first, run, values);
        for (int e = 0; e < run && !loads; e++)
            values[e * group->wire_count + wire] =
                BR_NEW(l->arena, ir_inst *, group->wires[wire].param->type->scalar_count + 1);
    }
}

static void run_maps(br_lowering *l, const br_place *place, br_element *wires) {
    br_outputs outputs = br_open_outputs(l);
    for (int i = 0; i < l->group->call_count; i++) {
        const br_group_call *call = &l->group->calls[i];
        if (!call->kernel->is_reduction)
            br_ir_inline(&l->b, &call->kernel->function, bind,
                         &(instance){l, call, place, wires, &outputs});
    }
    br_close_outputs(l, &outputs, wires);
}

void br_store_outputs(br_lowering *l, const br_place *first, int run, br_element *wires) {
    br_element *stored = BR_NEW(l->arena, br_element, run);
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        if (l->group->wires[wire].role != BR_WIRE_OUTPUT)
            continue;
        for (int e = 0; e < run; e++)
            stored[e] = wires[e * l->group->wire_count + wire];
        br_run place = elementwise_run(l, wire, first, run);
        br_store_run(l, &place, stored);
    }
}

br_element *br_lower_elements(br_lowering *l, const br_place *places, int count, int run) {
    int wire_count = l->group->wire_count;
    br_element *values = BR_NEW(l->arena, br_element, count * wire_count);
    for (int e = 0; e < count; e += run)
        load_inputs(l, &places[e], run, values + e * wire_count);
    for (int e = 0; e < count; e++)
        run_maps(l, &places[e], values + e * wire_count);
    for (int e = 0; e < count && !l->cursors; e += run)
        br_store_outputs(l, &places[e], run, values + e * wire_count);
    return values;
}

br_element br_operate(br_lowering *l, const br_combiner *op, br_element earlier, br_element later) {
    br_element result = BR_NEW(l->arena, ir_inst *, op->type->scalar_count);
    for (int i = 0; i < op->type->scalar_count && !op->call; i++)
        result[i] = op2(l, IR_ADD, earlier[i], later[i]);
    if (op->call)
        br_ir_inline(
            &l->b, &op->call->kernel->function, bind,
            &(instance){l, op->call, .earlier = earlier, .later = later, .result = result});
    return result;
}
