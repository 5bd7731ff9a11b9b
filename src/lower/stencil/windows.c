#include "lower/stencil/windows.h"

/* One cell's values by age, from the age at which they arrive to the oldest that is read. */
typedef struct line {
    bool is_used;
    int arrival, oldest;
    ir_inst *source;    /* its index in shared memory, if it comes from there */
    br_cells *older;    /* variables */
    br_element *values; /* in the step being built */
} line;

/* Lines lie in rows on the axis `along`. In rank 3 there is a row for each offset in x. */
typedef struct br_window {
    int radius, aside, length, count;
    line *lines;
    int *starts; /* of each scalar's rows in the shared array of its type */
} window;

static ir_type held_type(const ir_layout *type, int scalar) {
    return br_held_type(type->scalars[scalar].memory);
}

static void declare_shared(br_windows *w) {
    br_lowering *l = w->s->l;
    int counts[IR_TYPE_COUNT] = {0};
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        const ir_layout *type = wire_type(l, wire);
        w->by_wire[wire].starts = BR_NEW(l->arena, int, type->scalar_count);
        for (int i = 0; i < type->scalar_count; i++) {
            w->by_wire[wire].starts[i] = counts[held_type(type, i)];
            counts[held_type(type, i)] += (int)br_field_cells(&w->s->g, wire);
        }
    }
    for (ir_type type = 0; type < IR_TYPE_COUNT; type++)
        if (counts[type] > 0)
            w->shared[type] =
                br_ir_array(&l->b, "cells", (ir_array){IR_SHARED, type, counts[type]});
}

br_element br_shared_get(const br_windows *w, int wire, ir_inst *index) {
    br_lowering *l = w->s->l;
    const ir_layout *type = wire_type(l, wire);
    br_element value = BR_NEW(l->arena, ir_inst *, type->scalar_count);
    for (int i = 0; i < type->scalar_count; i++)
        value[i] =
            br_ir_convert(&l->b, ir_value_type(type->scalars[i].memory),
                          br_ir_array_get(&l->b, w->shared[held_type(type, i)],
                                          op_int(l, IR_ADD, index, w->by_wire[wire].starts[i])));
    return value;
}

void br_shared_set(const br_windows *w, int wire, ir_inst *index, br_element value) {
    br_lowering *l = w->s->l;
    const ir_layout *type = wire_type(l, wire);
    for (int i = 0; i < type->scalar_count; i++)
        br_ir_array_set(&l->b, w->shared[held_type(type, i)],
                        op_int(l, IR_ADD, index, w->by_wire[wire].starts[i]),
                        br_ir_convert(&l->b, held_type(type, i), value[i]));
}

static line *line_at(const br_windows *w, int wire, int cell, const int *offset) {
    const window *v = &w->by_wire[wire];
    int along = w->s->g.along;
    return &v->lines[(along ? offset[0] + v->aside : 0) * v->length + v->radius + cell +
                     offset[along]];
}

static line *own_line(const br_windows *w, int wire, int cell) {
    return line_at(w, wire, cell, (int[IR_STENCIL_RANK]){0});
}

static int age_of(const br_pipeline *p, int stage, int wire, const int *offset) {
    return p->fields[wire].timing.lead - p->stages[stage].timing.lead - offset[p->slow];
}

static void need(line *cell, int age) {
    cell->is_used = true;
    cell->oldest = (int)br_max(cell->oldest, age);
}

static void note_taps(const br_windows *w, int stage, const br_group_call *call) {
    const br_pipeline *p = &w->s->pipeline;
    for (size_t i = 0; i < call->stencil->taps.count; i++) {
        const ir_tap *tap = &call->stencil->taps.items[i];
        int wire = br_read_wire(call, tap->param);
        for (int cell = 0; cell < w->s->g.cells && p->fields[wire].stage != stage; cell++)
            need(line_at(w, wire, cell, tap->offset), age_of(p, stage, wire, tap->offset));
    }
}

/* Inputs are loaded from clamped positions, so only computed fields need copies made. */
static bool has_copies(const br_pipeline *p, int wire, int axis) {
    return p->edges[axis] == IR_EDGE_CLAMPED && p->fields[wire].radius[axis] > 0 &&
           p->fields[wire].stage != BR_FROM_MEMORY;
}

/* Rows start with the cells that the next thread reads, so that a field may have only those. */
static ir_inst *row_of(const br_windows *w, ir_inst *cell) {
    const br_geometry *g = &w->s->g;
    return op_int(w->s->l, IR_AND, op_int(w->s->l, IR_ADD, cell, g->radius), g->cells - 1);
}

ir_inst *br_shared_index(const br_windows *w, ir_inst *const *cell) {
    br_lowering *l = w->s->l;
    const br_geometry *g = &w->s->g;
    ir_inst *thread = op_int(l, IR_SHR, cell[g->along], log2_of(g->cells));
    if (g->along)
        thread = op2(l, IR_ADD, op_int(l, IR_MUL, thread, g->extent[0]), cell[0]);
    return op2(l, IR_ADD, op_int(l, IR_MUL, row_of(w, cell[g->along]), br_row_pitch(g)), thread);
}

static ir_inst *own_index(const br_windows *w, int cell, ir_inst *half) {
    br_lowering *l = w->s->l;
    return op2(l, IR_ADD, op2(l, IR_ADD, thread_id(l), half),
               op_int(l, IR_MUL, row_of(w, i32(l, cell)), br_row_pitch(&w->s->g)));
}

/* Past a clamped edge it is the cell at the edge, or the copy that ends that thread's cells. */
static ir_inst *neighbour_index(const br_windows *w, const int *offset) {
    const br_sweep *s = w->s;
    br_lowering *l = s->l;
    ir_inst *cell[2] = {0};
    for (int axis = 0; axis < s->pipeline.slow; axis++) {
        ir_inst *first = i32(l, 0), *last = i32(l, s->g.extent[axis] - 1);
        if (s->pipeline.edges[axis] == IR_EDGE_CLAMPED) {
            ir_inst *edge = op_int(l, IR_SUB, s->extent[axis], 1);
            first = br_first_cell_inside(s, axis);
            last = br_cell_up_to(s, axis, op_int(l, IR_OR, edge, s->g.grain[axis] - 1), last);
        }
        cell[axis] = op_int(l, IR_ADD, w->corner[axis], offset[axis]);
        /* A thread's cells in one row are all on one side of these bounds. */
        if (axis != s->g.along ? offset[axis] != 0 : offset[axis] < 0 || offset[axis] >= s->g.cells)
            cell[axis] = op2(l, IR_MIN, op2(l, IR_MAX, cell[axis], first), last);
    }
    return br_shared_index(w, cell);
}

static void declare_lines(const br_windows *w, int wire) {
    const br_sweep *s = w->s;
    const window *v = &w->by_wire[wire];
    const ir_param *param = s->l->group->wires[wire].param;
    bool is_loaded_aside =
        s->pipeline.fields[wire].stage == BR_FROM_MEMORY && br_is_staged(&s->g, wire);
    for (int cell = 0; cell < s->g.cells && has_copies(&s->pipeline, wire, s->pipeline.slow);
         cell++)
        need(own_line(w, wire, cell), 1);
    for (int i = 0; i < v->count; i++) {
        line *cell = &v->lines[i];
        int offset[2] = {i / v->length - v->aside}, along = i % v->length - v->radius;
        bool is_own = offset[0] == 0 && along >= 0 && along < s->g.cells;
        if (!cell->is_used)
            continue;
        offset[s->g.along] = along;
        if (!is_own || is_loaded_aside) {
            cell->source = is_own ? own_index(w, along, i32(s->l, 0)) : neighbour_index(w, offset);
            cell->arrival = s->pipeline.rank > 1;
        }
        cell->older = BR_NEW(s->l->arena, br_cells, cell->oldest + 1);
        cell->values = BR_NEW(s->l->arena, br_element, cell->oldest + 1);
        for (int age = cell->arrival + 1; age <= cell->oldest; age++)
            cell->older[age] = br_cell_vars(s->l, param->type, param->name);
    }
}

br_windows br_open_windows(const br_sweep *s) {
    br_lowering *l = s->l;
    const br_geometry *g = &s->g;
    const br_pipeline *p = &s->pipeline;
    br_windows w = {s, .by_wire = BR_NEW(l->arena, window, l->group->wire_count)};
    w.corner[0] = op_int(l, IR_AND, thread_id(l), g->extent[0] - 1);
    w.corner[g->along] = op_int(
        l, IR_MUL, op_int(l, IR_SHR, thread_id(l), g->along ? log2_of(g->extent[0]) : 0), g->cells);
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        window *v = &w.by_wire[wire];
        v->radius = p->fields[wire].radius[g->along];
        v->aside = g->along ? p->fields[wire].radius[0] : 0;
        v->length = g->cells + 2 * v->radius;
        v->count = v->length * (2 * v->aside + 1);
        v->lines = BR_NEW(l->arena, line, v->count);
    }
    declare_shared(&w);
    for (int stage = 0; stage < p->stage_count; stage++)
        for (int i = p->stages[stage].first_call; i < p->stages[stage].end_call; i++)
            note_taps(&w, stage, &l->group->calls[i]);
    for (int wire = 0; wire < l->group->wire_count; wire++)
        declare_lines(&w, wire);
    return w;
}

static br_element either(const br_windows *w, int wire, ir_inst *test, br_element yes,
                         br_element no) {
    br_lowering *l = w->s->l;
    int count = wire_type(l, wire)->scalar_count;
    br_element chosen = BR_NEW(l->arena, ir_inst *, count);
    for (int i = 0; i < count; i++)
        chosen[i] = choose(l, test, yes[i], no[i]);
    return chosen;
}

/* The stream's first slice stands for all before it, and its last for all after. */
static br_element arrive(const br_windows *w, int wire, line *cell, br_element value) {
    const br_pipeline *p = &w->s->pipeline;
    br_lowering *l = w->s->l;
    if (!cell->is_used)
        return value;
    for (int age = cell->arrival + 1; age <= cell->oldest; age++)
        cell->values[age] = br_cells_get(l, cell->older[age], NULL);
    if (w->may_pass_edge && has_copies(p, wire, p->slow)) {
        ir_inst *slice = op_int(l, IR_ADD, w->step, p->fields[wire].timing.lead - cell->arrival);
        if (!cell->source)
            value = either(w, wire, op2(l, IR_LT, slice, w->s->extent[p->slow]), value,
                           cell->values[1]);
        for (int age = cell->arrival + 1; age <= cell->oldest; age++)
            cell->values[age] =
                either(w, wire, op_int(l, IR_LE, slice, 0), value, cell->values[age]);
    }
    return cell->values[cell->arrival] = value;
}

void br_push_cells(br_windows *w, int wire, br_element *cells) {
    const br_sweep *s = w->s;
    br_lowering *l = s->l;
    int along = s->g.along;
    bool is_ragged =
        l->group->shapes.stencil_tile.is_ragged && has_copies(&s->pipeline, wire, along);
    for (int i = 0; i < s->g.cells; i++) {
        if (is_ragged && i > 0) {
            ir_inst *position =
                op2(l, IR_ADD, s->origin[along], op_int(l, IR_ADD, w->corner[along], i));
            cells[i] =
                either(w, wire, op2(l, IR_LT, position, s->extent[along]), cells[i], cells[i - 1]);
        }
        cells[i] = arrive(w, wire, own_line(w, wire, i), cells[i]);
        if ((i + s->g.radius) % s->g.cells < br_shared_rows(&s->g, wire))
            br_shared_set(w, wire, own_index(w, i, w->writes), cells[i]);
    }
}

void br_fetch_cells(br_windows *w, int wire) {
    br_lowering *l = w->s->l;
    for (int i = 0; i < w->by_wire[wire].count; i++) {
        line *cell = &w->by_wire[wire].lines[i];
        if (cell->source)
            arrive(w, wire, cell, br_shared_get(w, wire, op2(l, IR_ADD, cell->source, w->reads)));
    }
}

br_element br_window_cell(const br_windows *w, int stage, int cell, int wire, const int *offset) {
    return line_at(w, wire, cell, offset)->values[age_of(&w->s->pipeline, stage, wire, offset)];
}

void br_age_windows(br_windows *w) {
    br_lowering *l = w->s->l;
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        for (int i = 0; i < w->by_wire[wire].count; i++) {
            const line *cell = &w->by_wire[wire].lines[i];
            for (int age = cell->arrival + 1; age <= cell->oldest; age++)
                br_cells_set(l, cell->older[age], NULL, cell->values[age - 1]);
        }
    }
}
