#include "lower/cpu/span.h"

enum { BYTES_AHEAD = 4096 };

static br_gangs open_lanes(br_lowering *l, int lanes, ir_inst *count, bool is_masked) {
    br_gangs gangs = {br_ir_for(&l->b, "done", i32(l, 0), count), lanes};
    br_ir_if(&l->b, is_masked ? op2(l, IR_LT, thread_id(l), op2(l, IR_SUB, count, gangs.loop.index))
                              : truth(l, true));
    gangs.index = op2(l, IR_ADD, gangs.loop.index, thread_id(l));
    return gangs;
}

br_gangs br_open_lanes(br_lowering *l, int lanes, ir_inst *count) {
    return open_lanes(l, lanes, count, true);
}

br_gangs br_open_spare_lanes(br_lowering *l, int lanes, ir_inst *count, const br_combiner *op) {
    return open_lanes(l, lanes, count, op->call->summary->has_loop);
}

void br_close_lanes(br_lowering *l, br_gangs gangs) {
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, gangs.loop, gangs.lanes);
}

/* Keeps memory busy while a schedule works on what it has loaded. A map has no such pauses. */
static void look_ahead(br_lowering *l, ir_inst *position, const br_span_work *work) {
    const br_group *group = l->group;
    if (!group->shapes.large || !group->shapes.dense || group->shapes.kind == BR_GROUP_MAP)
        return;
    for (int wire = 0; wire < group->wire_count; wire++) {
        if (group->wires[wire].role != BR_WIRE_INPUT)
            continue;
        int size = wire_type(l, wire)->size;
        ir_inst *index = op_int(l, IR_ADD, position, br_ceil_div(BYTES_AHEAD, size));
        for (int row = 0; row < br_max(work->rows, 1); row++) {
            if (row > 0)
                index = op2(l, IR_ADD, index, work->width);
            br_prefetch(l, wire, index, size);
        }
    }
}

void br_lower_span(br_lowering *l, ir_inst *first, ir_inst *last, br_span_work work) {
    bool divides = l->group->shapes.short_rows;
    br_place row = divides ? (br_place){0} : br_place_at(l, first);
    br_gangs gangs = br_open_lanes(l, work.lanes, distance(l, first, last));
    ir_inst *lane = as_index(l, thread_id(l)), *done = gangs.loop.index;
    ir_inst *index = named("i", op2(l, IR_ADD, op2(l, IR_ADD, first, done), lane));
    br_place place = divides ? br_place_at(l, index) : row;
    if (!divides) {
        place.index = index;
        place.coordinates[0] = op2(l, IR_ADD, op2(l, IR_ADD, row.coordinates[0], done), lane);
    }
    look_ahead(l, op2(l, IR_ADD, first, done), &work);
    work.run(l, &place, done, work.data);
    br_close_lanes(l, gangs);
}

/* Within a row only x varies, and it counts up, so neighbours are read as whole vectors. */
void br_lower_chunk(br_lowering *l, ir_inst *first, ir_inst *last, br_span_work work) {
    const br_shape_class *shapes = &l->group->shapes;
    if (shapes->rank == 1 || shapes->short_rows) {
        br_lower_span(l, first, last, work);
        return;
    }
    ir_for row = br_ir_for(&l->b, "start", first, last);
    ir_inst *room = op2(l, IR_SUB, br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, 0),
                        br_place_at(l, row.index).coordinates[0]);
    ir_inst *stop = named("stop", op2(l, IR_MIN, op2(l, IR_ADD, row.index, room), last));
    br_lower_span(l, row.index, stop, work);
    br_ir_set(&l->b, row.counter, stop);
    br_ir_end(&l->b);
}

typedef struct staging {
    const br_cells *arrays;
    ir_inst *origin;
} staging;

static void stage(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    const staging *to = data;
    br_element *wires = br_lower_elements(l, place, 1, 1);
    for (int i = 0; i < l->operator_count; i++)
        br_cells_set(l, to->arrays[i], op2(l, IR_SUB, place->index, to->origin),
                     wires[l->operators[i].input]);
}

void br_stage_operands(br_lowering *l, int lanes, ir_inst *first, ir_inst *last,
                       const br_cells *arrays, ir_inst *origin) {
    br_lower_chunk(l, first, last, (br_span_work){stage, &(staging){arrays, origin}, lanes});
}

void br_pack_lanes(br_lowering *l, br_cells arrays, ir_inst *count, br_element value) {
    for (int i = 0; i < arrays.type->scalar_count; i++) {
        ir_type type = arrays.at[i]->array.element;
        br_ir_store(
            &l->b, arrays.at[i], count, br_ir_convert(&l->b, type, value[i]),
            (ir_access){.memory = type, .stride = br_ir_type_size(type), .is_packed = true});
    }
}

/* A pair is loaded as one element of two fields, so that both come from the same aligned vectors.
 */
static br_element pair_member(br_lowering *l, br_cells arrays, ir_inst *index, int member) {
    br_element value = BR_NEW(l->arena, ir_inst *, arrays.type->scalar_count);
    for (int i = 0; i < arrays.type->scalar_count; i++) {
        ir_type held = arrays.at[i]->array.element;
        int size = br_ir_type_size(held);
        ir_inst *loaded =
            br_ir_load(&l->b, arrays.at[i], index, (ir_access){held, 2 * size, member * size});
        value[i] = br_ir_convert(&l->b, ir_value_type(arrays.type->scalars[i].memory), loaded);
    }
    return value;
}

void br_fold_pair(br_lowering *l, const br_combiner *op, br_cells arrays, ir_inst *index) {
    br_element earlier = pair_member(l, arrays, index, 0), later = pair_member(l, arrays, index, 1);
    br_cells_set(l, arrays, index, br_operate(l, op, earlier, later));
}
