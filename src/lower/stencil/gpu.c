/* gpu.c: stencils as blocks of threads that keep their cells in registers. A step of the sweep runs
 * every stage and ends with one barrier, after which the threads read what the others published. */
#include "lower/stencil/windows.h"

enum { MAX_CELLS = 8, UNROLLED_SIZE = 2400, PREFETCHED_SLICES = 3 };

typedef struct block {
    const br_sweep *s;
    br_windows w;
    br_cells (*loaded)[MAX_CELLS]; /* by wire: variables with an input's next slice */
    ir_inst *half;                 /* a variable */
    int stage, cell;               /* being computed */
} block;

/* For a staged field, neighbouring threads move neighbouring cells. Returns the shared index. */
static ir_inst *find_cell(const block *at, bool is_staged, int number, int lead,
                          ir_inst **positions) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    ir_inst *cell[2] = {at->w.corner[0], at->w.corner[1]};
    cell[s->g.along] = is_staged ? op_int(l, IR_ADD, thread_id(l), number * s->g.threads)
                                 : op_int(l, IR_ADD, cell[s->g.along], number);
    for (int axis = 0; axis < s->pipeline.slow; axis++)
        positions[axis] = op2(l, IR_ADD, s->origin[axis], cell[axis]);
    positions[s->pipeline.slow] = op_int(l, IR_ADD, at->w.step, lead);
    return is_staged ? op_int(l, IR_ADD, br_shared_index(&at->w, (ir_inst *[]){thread_id(l), NULL}),
                              number * s->g.threads / s->g.cells)
                     : NULL;
}

static void load_slice(const block *at, int wire, int ahead) {
    const br_sweep *s = at->s;
    for (int i = 0; i < s->g.cells; i++) {
        ir_inst *positions[IR_STENCIL_RANK];
        find_cell(at, br_is_staged(&s->g, wire), i, s->pipeline.fields[wire].timing.lead + ahead,
                  positions);
        br_run run = br_wire_run(s->l, wire, br_input_index(s, wire, positions), 1);
        br_cells_set(s->l, at->loaded[wire][i], NULL, br_load_element(s->l, &run, 0));
    }
}

/* One step's loads are too few to keep memory busy, and more would take registers. */
static void prefetch_slice(const block *at, int wire) {
    const br_sweep *s = at->s;
    int lead = s->pipeline.fields[wire].timing.lead + PREFETCHED_SLICES;
    for (int i = 0; i < (s->g.along ? s->g.cells : 1); i++) {
        ir_inst *positions[IR_STENCIL_RANK];
        find_cell(at, false, i, lead, positions);
        br_prefetch_input(s, wire, positions);
    }
}

/* The load for the next step has all of this one to arrive. */
static void take_input(block *at, int wire) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    br_element cells[MAX_CELLS];
    for (int i = 0; i < s->g.cells; i++)
        cells[i] = br_cells_get(l, at->loaded[wire][i], NULL);
    if (!br_is_staged(&s->g, wire))
        br_push_cells(&at->w, wire, cells);
    for (int i = 0; i < s->g.cells && br_is_staged(&s->g, wire); i++) {
        ir_inst *positions[IR_STENCIL_RANK], *index = find_cell(at, true, i, 0, positions);
        br_shared_set(&at->w, wire, op2(l, IR_ADD, index, at->w.writes), cells[i]);
    }
    if (s->pipeline.rank > 1)
        load_slice(at, wire, 1);
    if (s->pipeline.rank > 1 && !l->target->is_portable)
        prefetch_slice(at, wire);
}

/* `cells` is NULL for a staged field, whose slice comes from before the last barrier. */
static void store_slice(const block *at, int wire, const br_element *cells) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    int lead = s->pipeline.fields[wire].timing.lead - (!cells && s->pipeline.rank > 1);
    for (int i = 0; i < s->g.cells; i++) {
        ir_inst *positions[IR_STENCIL_RANK], *index = find_cell(at, !cells, i, lead, positions);
        br_element value =
            cells ? cells[i] : br_shared_get(&at->w, wire, op2(l, IR_ADD, index, at->w.reads));
        ir_inst *is_stored = truth(l, true);
        for (int axis = 0; axis < s->pipeline.rank; axis++)
            is_stored = op2(l, IR_AND, is_stored, br_is_stored(s, axis, positions[axis]));
        br_run run = br_wire_run(l, wire, br_output_index(s, positions), 1);
        br_ir_if(&l->b, is_stored);
        br_store_run(l, &run, &value);
        br_ir_end(&l->b);
    }
}

static br_element read_neighbour(void *data, int wire, const int *offset) {
    const block *at = data;
    return br_window_cell(&at->w, at->stage, at->cell, wire, offset);
}

static void compute(block *at) {
    const br_sweep *s = at->s;
    const br_group *group = s->l->group;
    br_element *made[MAX_CELLS];
    for (at->cell = 0; at->cell < s->g.cells; at->cell++) {
        ir_inst *positions[IR_STENCIL_RANK];
        find_cell(at, false, at->cell, s->pipeline.stages[at->stage].timing.lead, positions);
        made[at->cell] = br_run_stage(s, at->stage, positions, read_neighbour, at);
    }
    for (int wire = 0; wire < group->wire_count; wire++) {
        br_element cells[MAX_CELLS];
        if (s->pipeline.fields[wire].stage != at->stage)
            continue;
        for (int i = 0; i < s->g.cells; i++)
            cells[i] = made[i][wire];
        br_push_cells(&at->w, wire, cells);
        if (group->wires[wire].role == BR_WIRE_OUTPUT && !br_is_staged(&s->g, wire))
            store_slice(at, wire, cells);
    }
}

static void read_published(block *at) {
    const br_group *group = at->s->l->group;
    for (int wire = 0; wire < group->wire_count; wire++) {
        if (at->s->pipeline.fields[wire].stage != at->stage)
            continue;
        br_fetch_cells(&at->w, wire);
        if (group->wires[wire].role == BR_WIRE_OUTPUT && br_is_staged(&at->s->g, wire))
            store_slice(at, wire, NULL);
    }
}

/* With a single slice there is no next step to wait for, so each stage has its own barrier. */
static void run_stages(block *at) {
    const br_pipeline *p = &at->s->pipeline;
    for (at->stage = BR_FROM_MEMORY; at->stage < p->stage_count; at->stage++) {
        if (p->rank > 1)
            read_published(at);
        if (at->stage != BR_FROM_MEMORY)
            compute(at);
        for (int wire = 0; wire < at->s->l->group->wire_count && at->stage == BR_FROM_MEMORY;
             wire++)
            if (br_is_loaded(p, wire))
                take_input(at, wire);
        if (p->rank == 1) {
            effect(at->s->l, IR_BARRIER);
            read_published(at);
        }
    }
}

static void build_step(block *at, ir_inst *counter, bool may_pass_edge) {
    br_lowering *l = at->s->l;
    at->w.step = br_ir_get(&l->b, counter);
    at->w.may_pass_edge = may_pass_edge;
    at->w.reads = br_ir_get(&l->b, at->half);
    at->w.writes = op_int(l, IR_XOR, at->w.reads, at->s->g.threads);
    run_stages(at);
    br_age_windows(&at->w);
    br_ir_set(&l->b, at->half, at->w.writes);
    br_ir_set(&l->b, counter, op_int(l, IR_ADD, at->w.step, 1));
    effect(l, IR_BARRIER);
}

/* Unrolled as often as a window has slices, the loop need not move them from register to register.
 */
static void build_steady_steps(block *at, ir_inst *counter, ir_inst *end) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    int slices = 1;
    for (int wire = 0; wire < l->group->wire_count; wire++)
        slices = (int)br_max(slices, 2 * s->pipeline.fields[wire].radius[s->pipeline.slow] + 1);
    ir_inst *steps = br_ir_loop(&l->b);
    steps->unroll = slices * s->g.cells * l->maps.size <= UNROLLED_SIZE ? slices : 1;
    br_ir_break_if(&l->b, op2(l, IR_LE, end, br_ir_get(&l->b, counter)), steps);
    build_step(at, counter, false);
    br_ir_end(&l->b);
}

/* The first step reads what no step has published. */
static void clear_shared(const block *at) {
    const br_sweep *s = at->s;
    br_lowering *l = s->l;
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        for (int row = 0; row < br_shared_rows(&s->g, wire); row++) {
            br_cells zeros = br_cell_vars(l, wire_type(l, wire), "zero");
            br_shared_set(&at->w, wire, op_int(l, IR_ADD, thread_id(l), row * br_row_pitch(&s->g)),
                          br_cells_get(l, zeros, NULL));
        }
    }
    effect(l, IR_BARRIER);
}

static void build_sweep(block *at) {
    const br_sweep *s = at->s;
    const br_pipeline *p = &s->pipeline;
    br_lowering *l = s->l;
    clear_shared(at);
    at->half = br_ir_var(&l->b, "half", i32(l, 0));
    ir_inst *counter = br_ir_var(&l->b, "slice", at->w.step);
    ir_inst *end = op_int(l, IR_ADD, s->end[p->slow], s->g.along == 0 && s->g.cells > 1);
    if (p->edges[p->slow] != IR_EDGE_CLAMPED) {
        build_steady_steps(at, counter, end);
        return;
    }
    ir_inst *inner_end = op2(l, IR_MIN, end, op_int(l, IR_SUB, s->extent[p->slow], p->all.lead));
    ir_inst *rounds = br_ir_loop(&l->b), *next = br_ir_get(&l->b, counter);
    rounds->unroll = 1;
    build_steady_steps(at, counter, choose(l, op_int(l, IR_LE, next, 1), next, inner_end));
    br_ir_break_if(&l->b, op2(l, IR_LE, end, br_ir_get(&l->b, counter)), rounds);
    build_step(at, counter, true);
    br_ir_end(&l->b);
}

int br_lower_gpu_stencils(br_lowering *l) {
    const br_sweep *s = br_open_sweep(l);
    block at = {s, br_open_windows(s),
                br_arena_alloc(l->arena, (size_t)l->group->wire_count, sizeof *at.loaded)};
    at.w.step = op_int(l, IR_SUB, s->first[s->pipeline.slow], s->pipeline.warm_up);
    at.w.reads = at.w.writes = i32(l, 0);
    for (int wire = 0; wire < l->group->wire_count; wire++) {
        const ir_param *param = l->group->wires[wire].param;
        if (!br_is_loaded(&s->pipeline, wire))
            continue;
        for (int i = 0; i < s->g.cells; i++)
            at.loaded[wire][i] = br_cell_vars(l, param->type, param->name);
        load_slice(&at, wire, 0);
    }
    if (s->pipeline.rank > 1)
        build_sweep(&at);
    else
        run_stages(&at);
    return s->g.threads;
}
