#include "lower/outputs.h"

#include "lower/cuts.h"

enum { MAX_STAGED_BYTES = 128 };

/* Scatter outputs */

/* Makes `index` of the index type, and tells whether it lies below `extent`. */
static ir_inst *test_axis(br_lowering *l, ir_inst **index, ir_inst *extent) {
    ir_inst *given = *index;
    *index = as_index(l, given);
    bool is_wider =
        !ir_is_float(given->type) && br_ir_type_size(given->type) > br_ir_type_size(l->index);
    ir_inst *inside = unsigned_op(l, IR_LT, is_wider ? given : *index, extent);
    return ir_is_float(given->type) ? op2(l, IR_AND, inside, op2(l, IR_EQ, given, given)) : inside;
}

static ir_inst *locate(br_lowering *l, int wire, const ir_inst *inst) {
    ir_inst *inside = truth(l, true), *place = index_of(l, 0);
    for (int axis = inst->arg_count - 1; axis >= 0; axis--) {
        ir_inst *extent = br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, axis),
                *index = inst->args[axis];
        inside = op2(l, IR_AND, inside, test_axis(l, &index, extent));
        if (br_is_cut(l, wire, axis)) {
            extent = br_shape_scalar(l, BR_SCALAR_WIRE_HELD, wire, axis);
            index = op2(l, IR_SUB, index, br_held_origin(l, wire, axis, index));
            inside = op2(l, IR_AND, inside, unsigned_op(l, IR_LT, index, extent));
        }
        place = op2(l, IR_ADD, op2(l, IR_MUL, place, extent), index);
    }
    return choose(l, inside, br_ir_convert(&l->b, IR_I64, place), br_ir_int(&l->b, IR_I64, -1));
}

/* Opens the branch for a place that is inside. Taking locate's choice apart lets a CPU see that
 * the indices count up. */
static br_run open_place(br_lowering *l, int wire, ir_inst *place) {
    br_ir_if(&l->b, place->args[0]);
    return br_wire_run(l, wire, as_index(l, place->args[1]), 1);
}

static bool goes_on(const ir_inst *scatter) {
    const ir_inst *next = scatter->next;
    return next && next->op == IR_SCATTER && next->field.param == scatter->field.param &&
           next->field.scalar == scatter->field.scalar + 1;
}

static void scatter(br_lowering *l, br_outputs *outputs, int wire, const ir_inst *inst) {
    int count = wire_type(l, wire)->scalar_count, last = inst->field.scalar;
    if (!outputs->places) {
        outputs->places = BR_NEW(l->arena, ir_inst *, count);
        outputs->values = BR_NEW(l->arena, ir_inst *, count);
    }
    outputs->places[last] = inst->args[0];
    outputs->values[last] = inst->args[1];
    if (goes_on(inst))
        return;
    bool is_whole = true;
    for (int i = 0; i < count; i++)
        is_whole &= outputs->places[i] == inst->args[0];
    for (int i = is_whole ? last : 0; i <= last; i++) {
        if (!outputs->places[i])
            continue;
        br_run run = open_place(l, wire, outputs->places[i]);
        if (is_whole)
            br_store_run(l, &run, &outputs->values);
        else
            br_store_scalar(l, &run, i, outputs->values[i]);
        br_ir_end(&l->b);
    }
    outputs->places = NULL;
}

/* Vouts */

int br_pushed_bytes(const br_lowering *l) {
    int bytes = 0;
    for (size_t i = 0; i < l->vouts.count; i++)
        bytes += br_cell_bytes(wire_type(l, l->vouts.items[i].wire));
    return bytes;
}

bool br_stages_pushes(const br_lowering *l) {
    return l->maps.pushes_once && br_pushed_bytes(l) <= MAX_STAGED_BYTES;
}

br_cells *br_vout_arrays(br_lowering *l, int64_t count) {
    br_cells *arrays = BR_NEW(l->arena, br_cells, l->vouts.count);
    for (size_t i = 0; i < l->vouts.count; i++) {
        const ir_param *param = l->group->wires[l->vouts.items[i].wire].param;
        arrays[i] = br_cell_arrays(l, param->type, param->name, count);
    }
    return arrays;
}

br_outputs br_open_outputs(br_lowering *l) {
    if (l->vouts.count == 0)
        return (br_outputs){0};
    br_outputs outputs = {.pushed = BR_NEW(l->arena, br_cells, l->group->wire_count),
                          .pushes = BR_NEW(l->arena, ir_inst *, l->group->wire_count)};
    for (size_t i = 0; i < l->vouts.count; i++) {
        int wire = l->vouts.items[i].wire;
        outputs.pushed[wire] = br_cell_vars(l, wire_type(l, wire), "pushed");
        outputs.pushes[wire] =
            br_ir_var(&l->b, "pushes", br_ir_int(&l->b, l->maps.pushes_once ? IR_I32 : IR_I64, 0));
    }
    return outputs;
}

static ir_inst *capacity(br_lowering *l, int wire) {
    return br_shape_scalar(l, BR_SCALAR_WIRE_COUNT, wire, 0);
}

static void push(br_lowering *l, const br_outputs *outputs, int wire, const ir_inst *inst) {
    br_cells pushed = outputs->pushed[wire];
    br_ir_set(&l->b, pushed.at[inst->field.scalar], inst->args[0]);
    if (inst->field.scalar < pushed.type->scalar_count - 1)
        return;
    ir_inst *earlier = br_ir_get(&l->b, outputs->pushes[wire]);
    br_ir_set(&l->b, outputs->pushes[wire], op_int(l, IR_ADD, earlier, 1));
    if (!l->cursors)
        return;
    ir_inst *place = op2(l, IR_ADD, l->cursors[wire], earlier);
    br_ir_if(&l->b, op2(l, IR_LT, place, capacity(l, wire)));
    br_run run = br_wire_run(l, wire, as_index(l, place), 1);
    br_element value = br_cells_get(l, pushed, NULL);
    br_store_run(l, &run, &value);
    br_ir_end(&l->b);
}

ir_inst *br_lower_output(br_lowering *l, br_outputs *outputs, int wire, const ir_inst *inst) {
    if (inst->op == IR_LOCATE)
        return wire == BR_NO_WIRE ? br_ir_int(&l->b, IR_I64, -1) : locate(l, wire, inst);
    if (inst->op == IR_PUSH)
        push(l, outputs, wire, inst);
    else if (wire != BR_NO_WIRE)
        scatter(l, outputs, wire, inst);
    return NULL;
}

void br_close_outputs(br_lowering *l, const br_outputs *outputs, br_element *wires) {
    for (size_t i = 0; i < l->vouts.count; i++) {
        int wire = l->vouts.items[i].wire, count = wire_type(l, wire)->scalar_count;
        for (int scalar = 0; scalar < count; scalar++)
            wires[wire][scalar] = br_ir_get(&l->b, outputs->pushed[wire].at[scalar]);
        wires[wire][count] = br_ir_get(&l->b, outputs->pushes[wire]);
    }
}

br_combiner br_push_counter(br_lowering *l) {
    int count = (int)l->vouts.count;
    ir_type type = l->maps.pushes_once ? l->index : IR_I64;
    int size = br_ir_type_size(type);
    ir_scalar *scalars = BR_NEW(l->arena, ir_scalar, count);
    for (int i = 0; i < count; i++)
        scalars[i] = (ir_scalar){type, i * size, ""};
    ir_layout *layout = BR_NEW(l->arena, ir_layout, 1);
    *layout = (ir_layout){"counts", "counts", count * size, size, count, scalars};
    return (br_combiner){.type = layout};
}

/* The report starts as zeros, so a 32-bit value needs only a field's low half. */
static ir_access report_field(size_t offset, ir_type type) {
    return (ir_access){type, sizeof(br_push_report), (int)offset, .atomic = IR_ATOMIC_MAX};
}

static br_element counts_on(br_lowering *l, const br_combiner *counter, br_element *wires) {
    br_element counts = BR_NEW(l->arena, ir_inst *, counter->type->scalar_count);
    for (int i = 0; i < counter->type->scalar_count; i++) {
        int wire = l->vouts.items[i].wire;
        counts[i] = br_ir_convert(&l->b, counter->type->scalars[i].memory,
                                  wires[wire][wire_type(l, wire)->scalar_count]);
    }
    return counts;
}

static void report_excess(br_lowering *l, int number, ir_inst *index) {
    ir_inst *excess = op2(l, IR_SUB, launch_scalar(l, BR_SCALAR_END), index);
    ir_access field = report_field(offsetof(br_push_report, excess), l->index);
    if (l->target->is_portable && l->index == IR_I64) /* any of the positions then, not the first */
        br_ir_store(&l->b, extra_buffer(l, 1), i32(l, number), excess, field);
    else
        br_ir_emit(&l->b,
                   &(ir_inst){IR_ATOMIC, l->index, .arg_count = 2, .args = {i32(l, number), excess},
                              .ref = extra_buffer(l, 1), .access = field});
}

br_element br_count_pushes(br_lowering *l, const br_combiner *counter, br_element *wires,
                           ir_inst *index) {
    br_element counts = counts_on(l, counter, wires);
    for (int i = 0; i < counter->type->scalar_count && !l->maps.pushes_once; i++) {
        int most = l->vouts.items[i].most_pushes;
        br_ir_if(&l->b, most > 0 ? op2(l, IR_LT, br_ir_int(&l->b, IR_I64, most), counts[i])
                                 : truth(l, false));
        report_excess(l, i, index);
        br_ir_end(&l->b);
    }
    return counts;
}

br_element br_store_pushes(br_lowering *l, const br_combiner *counter, const br_place *place,
                           br_element offsets) {
    l->cursors = BR_NEW(l->arena, ir_inst *, l->group->wire_count);
    for (size_t i = 0; i < l->vouts.count; i++)
        l->cursors[l->vouts.items[i].wire] = offsets[i];
    br_element *wires = br_lower_elements(l, place, 1, 1);
    l->cursors = NULL;
    return counts_on(l, counter, wires);
}

void br_copy_out_pushes(br_lowering *l, br_transfer transfer, ir_inst *lane, int lanes) {
    ir_inst *room = op_int(l, IR_MAX, op2(l, IR_SUB, capacity(l, transfer.wire), transfer.to), 0);
    transfer.count =
        named("count", br_ir_convert(&l->b, IR_I32, op2(l, IR_MIN, room, transfer.count)));
    br_copy_out(l, &transfer, lane, lanes);
}

void br_report_pushes(br_lowering *l, br_element totals) {
    for (size_t i = 0; i < l->vouts.count; i++)
        br_ir_store(&l->b, extra_buffer(l, 1), i32(l, (int)i), totals[i],
                    report_field(offsetof(br_push_report, count), totals[i]->type));
}
