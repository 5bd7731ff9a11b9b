/* element.c: a group's calls for one element. Fusion happens here: a wire is just the values that
 * one inlined kernel leaves and the next one takes. */
#include "lower/lowering.h"

#include "base/text.h"

#include <string.h>

ir_inst *br_scalar_argument(br_lowering *l, br_scalar_source source, ir_type type, const char *name,
                            const char *suffix) {
    br_schedule *schedule = l->schedule;
    size_t slot = 0;
    while (slot < schedule->sources.count &&
           memcmp(&schedule->sources.items[slot], &source, sizeof source) != 0)
        slot++;
    if (slot == schedule->sources.count) {
        BR_PUSH(l->arena, &schedule->sources, source);
        BR_PUSH(l->arena, &schedule->program.scalars,
                (ir_scalar_slot){br_format(l->arena, "%s%s", name, suffix), .type = type});
    }
    return br_ir_leaf(&l->b, IR_ARGUMENT, type, (int)slot);
}

ir_inst *br_shape_scalar(br_lowering *l, br_scalar_kind kind, int owner, int item) {
    static const char *const names[] = {
        [BR_SCALAR_BEGIN] = "begin",           [BR_SCALAR_END] = "end",
        [BR_SCALAR_CHUNK] = "chunk",           [BR_SCALAR_BOX_ORDINAL] = "box_start",
        [BR_SCALAR_BOX_ORIGIN] = "box_origin", [BR_SCALAR_BOX_EXTENT] = "box_extent",
        [BR_SCALAR_WHOLE_EXTENT] = "extent",   [BR_SCALAR_WIRE_EXTENT] = "extent",
        [BR_SCALAR_WIRE_PITCH] = "pitch"};
    static const char *const axes[BR_MAX_RANK] = {".x", ".y", ".z", ".w"};
    const char *name = names[kind];
    if (kind >= BR_SCALAR_WIRE_EXTENT)
        name = br_format(l->arena, "%s_%s", l->group->wires[owner].param->name, name);
    return br_scalar_argument(l, (br_scalar_source){kind, owner, item, 0}, l->index, name,
                              kind >= BR_SCALAR_BOX_ORIGIN ? axes[item] : "");
}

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

static ir_inst *position(br_lowering *l, const br_place *place, int axis) {
    if (axis >= l->group->shapes.rank)
        return br_ir_int(&l->b, l->index, 0);
    return op2(l, IR_ADD, place->coordinates[axis],
               br_shape_scalar(l, BR_SCALAR_BOX_ORIGIN, 0, axis));
}

static ir_inst *ordinal(br_lowering *l, const br_place *place) {
    if (l->group->shapes.dense)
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
    for (int axis = rank - 1; axis > 0; axis--)
        sum = op2(l, IR_ADD, sum,
                  op2(l, IR_MUL, coordinates[axis],
                      br_shape_scalar(l, BR_SCALAR_WIRE_PITCH, wire, axis)));
    return op2(l, IR_ADD, sum, coordinates[0]);
}

static br_run wire_run(br_lowering *l, int wire, ir_inst *index, int count) {
    const ir_param *param = l->group->wires[wire].param;
    return (br_run){.buffer = l->buffers[l->slots[wire]],
                    .index = index,
                    .type = param->type,
                    .count = count,
                    .aligned = l->group->shapes.aligned,
                    .name = param->name};
}

static br_run elementwise_run(br_lowering *l, int wire, const br_place *first, int count) {
    const br_shape_class *shapes = &l->group->shapes;
    br_run run = wire_run(
        l, wire,
        shapes->dense ? first->index : index_in_buffer(l, wire, first->coordinates, shapes->rank),
        count);
    run.streaming =
        l->target->kind == BR_TARGET_CPU && shapes->large && !l->group->wires[wire].in_place;
    return run;
}

static ir_inst *gather(br_lowering *l, int wire, const ir_inst *inst) {
    ir_inst *coordinates[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < inst->arg_count; axis++)
        coordinates[axis] = br_ir_clamp_index(
            &l->b, inst->args[axis], br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, axis));
    br_run run = wire_run(l, wire, index_in_buffer(l, wire, coordinates, inst->arg_count), 1);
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
    br_element earlier, later, result;
} instance;

static ir_inst *parameter(const instance *at, const ir_inst *inst) {
    const ir_param *param = &at->call->kernel->params[inst->field.param];
    int scalar = inst->field.scalar;
    if (param->kind == IR_PARAM_CONSTANT) {
        br_scalar_source source = {BR_SCALAR_CONSTANT, (int)(at->call - at->l->group->calls),
                                   inst->field.param, scalar};
        return br_scalar_argument(at->l, source, inst->type, param->name,
                                  param->type->scalars[scalar].path);
    }
    if (at->wires)
        return at->wires[at->call->ports[inst->field.param].wire][scalar];
    return (param->kind == IR_PARAM_INPUT ? at->later : at->earlier)[scalar];
}

static ir_inst *bind(ir_builder *b, const ir_inst *inst, void *data) {
    const instance *at = data;
    if (inst->op == IR_POSITION || inst->op == IR_ORDINAL)
        return br_ir_convert(b, IR_I64,
                             inst->op == IR_ORDINAL ? ordinal(at->l, at->place)
                                                    : position(at->l, at->place, inst->slot));
    const br_port *port = &at->call->ports[inst->field.param];
    switch (inst->op) {
    case IR_PARAM: return parameter(at, inst);
    case IR_PREVIOUS: return at->wires[port->previous][inst->field.scalar];
    case IR_GATHER: return gather(at->l, port->wire, inst);
    default:
        if (!at->wires)
            at->result[inst->field.scalar] = inst->args[0];
        else if (port->wire != BR_NO_WIRE)
            at->wires[port->wire][inst->field.scalar] = inst->args[0];
        return NULL;
    }
}

void br_lower_elements(br_lowering *l, const br_place *places, int count, br_element *reduced) {
    const br_group *group = l->group;
    int wire_count = group->wire_count;
    br_element *values =
        BR_NEW(l->arena, br_element, count * wire_count); /* by element, then wire */
    for (int wire = 0; wire < wire_count; wire++) {
        bool loads = group->wires[wire].role == BR_WIRE_INPUT;
        br_run run = loads ? elementwise_run(l, wire, places, count) : (br_run){0};
        for (int e = 0; e < count; e++)
            values[e * wire_count + wire] =
                loads ? br_load_element(l, &run, e)
                      : BR_NEW(l->arena, ir_inst *, group->wires[wire].param->type->scalar_count);
    }
    for (int e = 0; e < count; e++) {
        br_element *wires = values + e * wire_count;
        for (const br_group_call *call = group->calls; call < group->calls + group->call_count;
             call++)
            if (call != l->reduction)
                br_ir_inline(&l->b, &call->kernel->function, bind,
                             &(instance){l, call, &places[e], .wires = wires});
        if (l->reduction)
            reduced[e] = wires[l->reduced_wire];
    }
    br_element *stored = BR_NEW(l->arena, br_element, count);
    for (int wire = 0; wire < wire_count; wire++) {
        if (group->wires[wire].role != BR_WIRE_OUTPUT)
            continue;
        for (int e = 0; e < count; e++)
            stored[e] = values[e * wire_count + wire];
        br_run run = elementwise_run(l, wire, places, count);
        br_store_run(l, &run, stored);
    }
}

static br_element new_element(br_lowering *l) {
    return BR_NEW(l->arena, ir_inst *, l->reduced->scalar_count);
}

br_element br_operate(br_lowering *l, br_element earlier, br_element later) {
    instance at = {l, l->reduction, .earlier = earlier, .later = later, .result = new_element(l)};
    br_ir_inline(&l->b, &l->reduction->kernel->function, bind, &at);
    return at.result;
}

static ir_type scalar_type(const br_lowering *l, int scalar) {
    return ir_value_type(l->reduced->scalars[scalar].memory);
}

static const char *scalar_name(br_lowering *l, const char *name, int scalar) {
    return br_format(l->arena, "%s%s", name, l->reduced->scalars[scalar].path);
}

br_element br_element_vars(br_lowering *l, const char *name) {
    br_element vars = new_element(l);
    for (int i = 0; i < l->reduced->scalar_count; i++)
        vars[i] = br_ir_var(&l->b, scalar_name(l, name, i), br_ir_int(&l->b, scalar_type(l, i), 0));
    return vars;
}

br_element br_element_get(br_lowering *l, br_element vars) {
    br_element value = new_element(l);
    for (int i = 0; i < l->reduced->scalar_count; i++)
        value[i] = br_ir_get(&l->b, vars[i]);
    return value;
}

void br_element_set(br_lowering *l, br_element vars, br_element value) {
    for (int i = 0; i < l->reduced->scalar_count; i++)
        br_ir_set(&l->b, vars[i], value[i]);
}

br_element br_element_arrays(br_lowering *l, const char *name, int count) {
    br_element arrays = new_element(l);
    for (int i = 0; i < l->reduced->scalar_count; i++) {
        ir_type type = scalar_type(l, i) == IR_BOOL ? IR_I32 : scalar_type(l, i);
        arrays[i] =
            br_ir_array(&l->b, scalar_name(l, name, i), (ir_array){IR_SHARED, type, count, NULL});
    }
    return arrays;
}

br_element br_element_load(br_lowering *l, br_element arrays, ir_inst *index) {
    br_element value = new_element(l);
    for (int i = 0; i < l->reduced->scalar_count; i++)
        value[i] =
            br_ir_convert(&l->b, scalar_type(l, i), br_ir_array_get(&l->b, arrays[i], index));
    return value;
}

void br_element_store(br_lowering *l, br_element arrays, ir_inst *index, br_element value) {
    for (int i = 0; i < l->reduced->scalar_count; i++)
        br_ir_array_set(&l->b, arrays[i], index,
                        br_ir_convert(&l->b, arrays[i]->array.element, value[i]));
}
