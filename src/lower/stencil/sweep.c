#include "lower/stencil/sweep.h"

#include "base/text.h"
#include "ir/eval.h"
#include "lower/cuts.h"

static const char *describe(const br_sweep *s) {
    const br_pipeline *p = &s->pipeline;
    const char *tile = p->rank == 3
                           ? br_format(s->l->arena, "%dx%d", s->g.extent[1], s->g.extent[0])
                           : br_format(s->l->arena, "%d", s->g.extent[0]);
    return br_format(s->l->arena, "stencils, %d deep, in %s of %s", p->stage_count,
                     (const char *[]){"runs", "strips", "columns"}[p->rank - 1], tile);
}

static void find_tile(br_sweep *s) {
    br_lowering *l = s->l;
    ir_inst *rest = block_id(l);
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++) {
        bool is_tiled = axis < s->pipeline.slow;
        ir_inst *start = br_shape_scalar(l, BR_SCALAR_BOX_ORIGIN, 0, axis);
        ir_inst *end = op2(l, IR_ADD, start, br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, axis));
        ir_inst *base = is_tiled ? op_int(l, IR_AND, start, -s->g.grain[axis]) : start;
        ir_inst *step = launch_scalar(l, is_tiled ? BR_SCALAR_TILE_WIDTH + axis : BR_SCALAR_CHUNK);
        ir_inst *number = rest;
        if (is_tiled) {
            ir_inst *length = op_int(l, IR_SUB, op2(l, IR_SUB, end, base), 1);
            ir_inst *tiles = op_int(l, IR_ADD, unsigned_op(l, IR_DIV, length, step), 1);
            number = unsigned_op(l, IR_REM, rest, tiles);
            rest = unsigned_op(l, IR_DIV, rest, tiles);
        } else {
            rest = index_of(l, 0);
        }
        ir_inst *corner = op2(l, IR_ADD, base, op2(l, IR_MUL, number, step));
        s->origin[axis] =
            named("origin", op_int(l, IR_SUB, corner, is_tiled ? s->g.margin[axis] : 0));
        s->first[axis] = named("first", op2(l, IR_MAX, corner, start));
        s->end[axis] = named("end", op2(l, IR_MIN, op2(l, IR_ADD, corner, step), end));
        s->extent[axis] = br_shape_scalar(l, BR_SCALAR_WHOLE_EXTENT, 0, axis);
    }
}

br_sweep *br_open_sweep(br_lowering *l) {
    const br_group *group = l->group;
    br_sweep *s = BR_NEW(l->arena, br_sweep, 1);
    s->l = l;
    br_plan_pipeline(l->target, group, group->shapes.rank, &s->pipeline);
    s->g = br_geometry_of(l->target, group, &s->pipeline, group->shapes.stencil_tile);
    l->schedule->description = describe(s);
    find_tile(s);
    return s;
}

/* Cells that are needed lie less than an extent from the stream, so one turn is enough. */
ir_inst *br_element_at(const br_sweep *s, int axis, ir_inst *position) {
    br_lowering *l = s->l;
    ir_inst *extent = s->extent[axis];
    if (s->pipeline.edges[axis] == IR_EDGE_WRAPPED) {
        ir_inst *turn = choose(l, op2(l, IR_LE, extent, position),
                               br_ir_unary(&l->b, IR_NEG, extent), index_of(l, 0));
        position = op2(l, IR_ADD, position, choose(l, op_int(l, IR_LT, position, 0), extent, turn));
    }
    return br_ir_clamp_index(&l->b, position, extent);
}

ir_inst *br_input_index(const br_sweep *s, int wire, ir_inst *const *positions) {
    br_lowering *l = s->l;
    ir_inst *index = index_of(l, 0);
    for (int axis = s->pipeline.rank - 1; axis >= 0; axis--) {
        ir_inst *at = br_element_at(s, axis, positions[axis]), *extent = s->extent[axis];
        if (br_is_cut(l, wire, axis)) {
            at = br_held_coordinate(l, wire, axis, at);
            extent = br_shape_scalar(l, BR_SCALAR_WIRE_HELD, wire, axis);
        }
        index = op2(l, IR_ADD, op2(l, IR_MUL, index, extent), at);
    }
    return index;
}

void br_prefetch_input(const br_sweep *s, int wire, ir_inst *const *positions) {
    br_prefetch(s->l, wire, br_input_index(s, wire, positions), wire_type(s->l, wire)->size);
}

static br_place place_at(const br_sweep *s, ir_inst *const *positions) {
    ir_inst *coordinates[IR_STENCIL_RANK];
    for (int axis = 0; axis < s->pipeline.rank; axis++)
        coordinates[axis] = op2(s->l, IR_SUB, positions[axis],
                                br_shape_scalar(s->l, BR_SCALAR_BOX_ORIGIN, 0, axis));
    return br_place_from(s->l, coordinates);
}

ir_inst *br_output_index(const br_sweep *s, ir_inst *const *positions) {
    return place_at(s, positions).index;
}

ir_inst *br_is_stored(const br_sweep *s, int axis, ir_inst *position) {
    return op2(s->l, IR_AND, op2(s->l, IR_LE, s->first[axis], position),
               op2(s->l, IR_LT, position, s->end[axis]));
}

ir_inst *br_cell_up_to(const br_sweep *s, int axis, ir_inst *position, ir_inst *last) {
    br_lowering *l = s->l;
    return br_ir_convert(&l->b, IR_I32,
                         op2(l, IR_MIN, op2(l, IR_SUB, position, s->origin[axis]), last));
}

ir_inst *br_first_cell_inside(const br_sweep *s, int axis) {
    br_lowering *l = s->l;
    return br_ir_convert(&l->b, IR_I32,
                         op_int(l, IR_MAX, br_ir_unary(&l->b, IR_NEG, s->origin[axis]), 0));
}

typedef struct cell {
    const br_sweep *s;
    int stage, call;
    br_place place;
    br_element *wires;
    br_neighbour_reader *read;
    void *data;
} cell;

static ir_inst *bind(ir_builder *b, const ir_inst *inst, void *data) {
    (void)b;
    const cell *at = data;
    br_lowering *l = at->s->l;
    if (inst->op != IR_NEIGHBOUR)
        return br_bind_for_element(l, at->call, &at->place, at->wires, inst);
    int wire = br_read_wire(&l->group->calls[at->call], inst->field.param), offset[IR_STENCIL_RANK];
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
        offset[axis] = (int)ir_to_int(IR_I32, inst->args[axis]->bits);
    bool is_at_hand = at->s->pipeline.fields[wire].stage == at->stage;
    return (is_at_hand ? at->wires[wire] : at->read(at->data, wire, offset))[inst->field.scalar];
}

br_element *br_run_stage(const br_sweep *s, int stage, ir_inst *const *positions,
                         br_neighbour_reader *read, void *data) {
    br_lowering *l = s->l;
    const br_group *group = l->group;
    ir_inst *own[IR_STENCIL_RANK];
    for (int axis = 0; axis < s->pipeline.rank; axis++)
        own[axis] = br_element_at(s, axis, positions[axis]);
    cell at = {s,
               stage,
               s->pipeline.stages[stage].first_call,
               place_at(s, own),
               BR_NEW(l->arena, br_element, group->wire_count),
               read,
               data};
    for (int wire = 0; wire < group->wire_count; wire++)
        if (s->pipeline.fields[wire].stage == stage)
            at.wires[wire] =
                BR_NEW(l->arena, ir_inst *, group->wires[wire].param->type->scalar_count);
    for (; at.call < s->pipeline.stages[stage].end_call; at.call++)
        br_ir_inline(&l->b, &group->calls[at.call].kernel->function, bind, &at);
    return at.wires;
}
