/* cpu.c: stencils as loops over rows that stay in the cache. Each field has a ring of its last few
 * slices. Rows beyond a clamped edge do not exist: a read takes the nearest that does. */
#include "lower/cpu/span.h"
#include "lower/stencil/cost.h"
#include "lower/stencil/sweep.h"

typedef struct row {
    const br_sweep *s;
    br_cells *rings;    /* by wire */
    ir_inst *start;     /* the sweep's first slice */
    ir_inst *length;    /* i32: the cells of a row that are worked on, in whole gangs */
    ir_inst *inside[2]; /* i32: the first and the last cell that is not a copy of another */
    ir_inst *positions[IR_STENCIL_RANK];
    ir_inst *done; /* the gang's first cell; an i64, which addresses need not widen in the loop */
    bool waits_for_loads;
} row;

static ir_inst *moved(const row *at, int axis, int offset) {
    const br_sweep *s = at->s;
    ir_inst *position = op_int(s->l, IR_ADD, at->positions[axis], offset);
    return offset == 0 || s->pipeline.edges[axis] == IR_EDGE_WRAPPED
               ? position
               : br_element_at(s, axis, position);
}

/* Where cell 0 of the row at this offset lies in the field's ring. */
static ir_inst *row_start(const row *at, int wire, const int *offset) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    int slow = s->pipeline.slow;
    ir_inst *number = unsigned_op(l, IR_REM, distance(l, at->start, moved(at, slow, offset[slow])),
                                  i32(l, s->pipeline.fields[wire].oldest + 1));
    if (slow == 2)
        number = op2(l, IR_ADD, op_int(l, IR_MUL, number, s->g.extent[1]),
                     distance(l, s->origin[1], moved(at, 1, offset[1])));
    return op_int(l, IR_ADD, op_int(l, IR_MUL, number, br_row_pitch(&s->g)), BR_RING_PAD);
}

static const int here[IR_STENCIL_RANK];

static ir_inst *lane_cell(const row *at, int wire, const int *offset) {
    br_lowering *l = at->s->l;
    ir_inst *first = op2(l, IR_ADD, at->done, row_start(at, wire, offset));
    return op2(l, IR_ADD, op_int(l, IR_ADD, first, offset[0]), thread_id(l));
}

static br_element read_neighbour(void *data, int wire, const int *offset) {
    const row *at = data;
    return br_cells_get_skewed(at->s->l, at->rings[wire], lane_cell(at, wire, offset),
                               at->waits_for_loads ? offset[0] : 0);
}

/* At a clamped edge these are the copies. Elsewhere they keep stray values out of the rubbish,
 * since subnormals are slow. */
static void extend_row(const row *at, int wire) {
    br_lowering *l = at->s->l;
    br_cells ring = at->rings[wire];
    for (int side = 0; side < 2 && at->s->pipeline.fields[wire].radius[0] > 0; side++) {
        ir_inst *edge = op2(l, IR_ADD, row_start(at, wire, here), at->inside[side]);
        br_element value = br_cells_get(l, ring, edge);
        for (int i = 1; i <= at->s->pipeline.fields[wire].radius[0]; i++)
            br_cells_set(l, ring, op_int(l, IR_ADD, edge, side ? i : -i), value);
    }
}

static void store_row(const row *at, int wire) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    ir_inst *first[IR_STENCIL_RANK] = {s->first[0], at->positions[1], at->positions[2]};
    ir_inst *is_stored = truth(l, true);
    for (int axis = 1; axis < IR_STENCIL_RANK && axis < s->pipeline.rank; axis++)
        is_stored = op2(l, IR_AND, is_stored, br_is_stored(s, axis, first[axis]));
    br_ir_if(&l->b, is_stored);
    ir_inst *from =
        op2(l, IR_ADD, row_start(at, wire, here), distance(l, s->origin[0], s->first[0]));
    br_copy_out(l,
                &(br_transfer){at->rings[wire], from, distance(l, s->first[0], s->end[0]), wire,
                               br_output_index(s, first)},
                thread_id(l), s->g.threads);
    br_ir_end(&l->b);
}

static ir_for open_gangs(row *at) {
    br_lowering *l = at->s->l;
    ir_for gangs = br_ir_for(&l->b, "done", br_ir_int(&l->b, IR_I64, 0),
                             br_ir_convert(&l->b, IR_I64, at->length));
    at->done = gangs.index;
    at->positions[0] = op2(l, IR_ADD, op2(l, IR_ADD, at->s->origin[0], at->done), thread_id(l));
    return gangs;
}

/* The first stage asks for the rows that the next step will load. */
static void look_ahead(const row *at) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    int slow = s->pipeline.slow, lead = s->pipeline.stages[0].timing.lead;
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        const br_field *field = &s->pipeline.fields[wire];
        if (!br_is_loaded(&s->pipeline, wire))
            continue;
        ir_inst *next[IR_STENCIL_RANK] = {op2(l, IR_ADD, s->origin[0], at->done), at->positions[1],
                                          at->positions[2]};
        if (s->pipeline.rank > 1)
            next[slow] = op_int(l, IR_ADD, next[slow], field->timing.lead - lead + 1);
        else
            next[0] = op2(l, IR_ADD, next[0], at->length);
        br_prefetch_input(s, wire, next);
    }
}

static void load_row(row *at, int wire) {
    const br_sweep *s = at->s;
    ir_for gangs = open_gangs(at);
    br_run run = br_wire_run(s->l, wire, br_input_index(s, wire, at->positions), 1);
    run.speculable = true;
    br_cells_set(s->l, at->rings[wire], lane_cell(at, wire, here), br_load_element(s->l, &run, 0));
    br_ir_end_for(&s->l->b, gangs, s->g.threads);
    extend_row(at, wire);
}

static void compute_row(row *at, int stage) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    ir_for gangs = open_gangs(at);
    if (stage == 0 && l->group->shapes.large)
        look_ahead(at);
    at->waits_for_loads = br_waits_for_loads(&s->g, stage);
    br_element *made = br_run_stage(s, stage, at->positions, read_neighbour, at);
    for (int wire = 0; wire < l->group->wire_count; wire++)
        if (made[wire] && at->rings[wire].at)
            br_cells_set(l, at->rings[wire], lane_cell(at, wire, here), made[wire]);
    br_ir_end_for(&l->b, gangs, s->g.threads);
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        if (made[wire])
            extend_row(at, wire);
        if (made[wire] && l->group->wires[wire].role == BR_WIRE_OUTPUT)
            store_row(at, wire);
    }
}

/* The positions on an axis at which something with this timing is needed. */
static void find_needed(const br_sweep *s, const br_timing *timing, int axis, ir_inst **range) {
    br_lowering *l = s->l;
    range[0] = op_int(l, IR_SUB, s->first[axis], timing->before[axis]);
    range[1] = op_int(l, IR_ADD, s->end[axis], timing->after[axis]);
    if (s->pipeline.edges[axis] != IR_EDGE_WRAPPED) {
        range[0] = op_int(l, IR_MAX, range[0], 0);
        range[1] = op2(l, IR_MIN, range[1], s->extent[axis]);
    }
}

static void for_slice(row *at, ir_inst *step, const br_timing *timing, void (*work)(row *, int),
                      int which) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    ir_inst *range[2], *slice = op_int(l, IR_ADD, step, timing->lead);
    at->positions[s->pipeline.slow] = slice;
    find_needed(s, timing, s->pipeline.slow, range);
    br_ir_if(&l->b, op2(l, IR_AND, op2(l, IR_LE, range[0], slice), op2(l, IR_LT, slice, range[1])));
    if (s->pipeline.rank < 3) {
        work(at, which);
    } else {
        find_needed(s, timing, 1, range);
        ir_for rows = br_ir_for(&l->b, "y", range[0], range[1]);
        at->positions[1] = rows.index;
        work(at, which);
        br_ir_end_for(&l->b, rows, 1);
    }
    br_ir_end(&l->b);
}

static br_cells *declare_rings(const br_sweep *s) {
    const br_group *group = s->l->group;
    br_cells *rings = BR_NEW(s->l->arena, br_cells, group->wire_count);
    for (int wire = 0; wire < group->wire_count; wire++) {
        const ir_param *param = group->wires[wire].param;
        if (br_field_cells(&s->g, wire) > 0)
            rings[wire] =
                br_cell_arrays(s->l, param->type, param->name, br_field_cells(&s->g, wire));
    }
    return rings;
}

int br_lower_cpu_stencils(br_lowering *l) {
    const br_sweep *s = br_open_sweep(l);
    const br_pipeline *p = &s->pipeline;
    int lanes = s->g.threads;
    row at = {s, declare_rings(s), op_int(l, IR_SUB, s->first[p->slow], p->warm_up)};
    ir_inst *needed = op_int(l, IR_ADD, distance(l, s->origin[0], s->end[0]), p->all.after[0]);
    at.length = op_int(l, IR_AND, op_int(l, IR_ADD, needed, lanes - 1), -lanes);
    at.inside[0] = i32(l, 0);
    at.inside[1] = op_int(l, IR_SUB, at.length, 1);
    if (p->edges[0] == IR_EDGE_CLAMPED) {
        at.inside[0] = br_first_cell_inside(s, 0);
        at.inside[1] = br_cell_up_to(s, 0, op_int(l, IR_SUB, s->extent[0], 1), at.inside[1]);
    }
    ir_for steps = br_ir_for(&l->b, "slice", at.start, s->end[p->slow]);
    for (int wire = 0; wire < l->group->wire_count; wire++)
        if (br_is_loaded(p, wire))
            for_slice(&at, steps.index, &p->fields[wire].timing, load_row, wire);
    for (int stage = 0; stage < p->stage_count; stage++)
        for_slice(&at, steps.index, &p->stages[stage].timing, compute_row, stage);
    br_ir_end_for(&l->b, steps, 1);
    return lanes;
}
