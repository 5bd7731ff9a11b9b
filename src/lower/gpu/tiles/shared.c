/* Cells past the end of the box or the loop are loaded too, which is safe since gathers clamp. Only
 * elements that are not stored read them. */
#include "lower/gpu/tiles/shared.h"

#include "lower/forms.h"

/* One of a thread's loads. Consecutive threads take consecutive runs of the loaded side. */
typedef struct share {
    ir_inst *row, *column;
    int more_rows, more_columns; /* kept apart, to become an address's constant */
    ir_inst *exists;
} share;

/* So many rounds, from line `first` on, or from the start if that is NULL. */
typedef struct part {
    ir_inst *first;
    int rounds;
} part;

static share share_of(const br_shared *s, const br_panel *panel, part some, int load) {
    br_lowering *l = s->l;
    int teams = br_tile_threads(s->tile) / panel->team, span = panel->team * panel->width;
    int further = load % panel->turns * span, later = load / panel->turns * teams;
    int cells_left = br_loaded_side(panel)->length - further,
        lines_left = br_line_count(panel) - later;
    ir_inst *along =
        op_int(l, IR_MUL, op_int(l, IR_AND, thread_id(l), panel->team - 1), panel->width);
    ir_inst *line = op_int(l, IR_SHR, thread_id(l), log2_of(panel->team));
    if (some.first)
        line = op2(l, IR_ADD, line, some.first);
    ir_inst *exists = cells_left >= span ? truth(l, true) : op_int(l, IR_LT, along, cells_left);
    if (some.first || lines_left < teams)
        exists = op2(l, IR_AND, exists, op_int(l, IR_LT, line, lines_left));
    return panel->is_turned ? (share){along, line, further, later, exists}
                            : (share){line, along, later, further, exists};
}

static int halo_of(const br_shared *s, const br_side *side) {
    return side->falls ? br_way_length(s->tile, side->added) - 1 : 0;
}

/* Finds steps that lead to a cell. None is negative, since positions and trips never are. */
static void find_steps(const br_shared *s, const br_side *side, ir_inst *cell, ir_inst **steps) {
    br_lowering *l = s->l;
    steps[side->way] = cell;
    if (!side->falls)
        return;
    ir_inst *difference = op_int(l, IR_SUB, cell, halo_of(s, side));
    steps[side->way] = op_int(l, IR_MAX, difference, 0);
    steps[side->added] = op2(l, IR_SUB, steps[side->way], difference);
}

static br_point point_of(const br_shared *s, const br_panel *panel, share cell,
                         ir_inst *const *trips) {
    br_lowering *l = s->l;
    ir_inst *steps[BR_NO_WAY + 1], *coordinates[BR_MAX_RANK];
    for (br_way way = BR_ACROSS; way < BR_NO_WAY; way++)
        steps[way] = i32(l, 0);
    find_steps(s, &panel->rows, op_int(l, IR_ADD, cell.row, cell.more_rows), steps);
    find_steps(s, &panel->columns, op_int(l, IR_ADD, cell.column, cell.more_columns), steps);
    for (int axis = 0; axis < l->group->shapes.rank; axis++)
        coordinates[axis] = axis == 0 ? op2(l, IR_ADD, s->origin[0], steps[BR_ACROSS])
                            : axis == s->tile->down
                                ? op2(l, IR_ADD, s->origin[axis], steps[BR_DOWN])
                                : s->origin[axis];
    br_point point = {br_place_from(l, coordinates)};
    int slab = panel->loop ? panel->loop->depth : -1;
    for (int depth = 0; depth < IR_MAX_NEST && panel->loop; depth++)
        point.trips[depth] = depth < slab    ? trips[depth]
                             : depth == slab ? op2(l, IR_ADD, trips[depth], steps[BR_SLAB])
                                             : steps[BR_INNER];
    return point;
}

/* The launch has found that a wide load is aligned and needs no clamp, wherever it matters. */
static br_run source_of(const br_shared *s, const br_panel *panel, const br_point *point) {
    br_lowering *l = s->l;
    const ir_inst *gather = panel->read->gather;
    int wire = br_wire_of_read(l->group, panel->call, panel->read);
    ir_inst *indices[BR_MAX_RANK] = {0};
    for (int i = 0; i < gather->arg_count; i++)
        indices[i] = br_value_at(l, panel->call, gather->args[i], point);
    if (panel->width > 1) {
        ir_inst *extent = br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, 0);
        indices[0] = op_int(l, IR_AND, br_ir_clamp_index(&l->b, indices[0], extent), -panel->width);
    }
    br_run run =
        br_wire_run(l, wire, br_gather_index(l, wire, indices, gather->arg_count), panel->width);
    run.aligned |= panel->width > 1;
    run.speculable = true;
    return run;
}

static ir_inst **fetch(const br_shared *s, const br_panel *panel, part some,
                       ir_inst *const *trips) {
    ir_inst **values = BR_NEW(s->l->arena, ir_inst *, br_fetched_count(panel)), **next = values;
    for (int load = 0; load < panel->turns * some.rounds; load++) {
        br_point point = point_of(s, panel, share_of(s, panel, some, load), trips);
        br_run run = source_of(s, panel, &point);
        for (size_t i = 0; i < panel->read->scalars.count; i++)
            for (int e = 0; e < panel->width; e++)
                *next++ =
                    br_load_scalar(s->l, &run, e, panel->read->scalars.items[i]->field.scalar);
    }
    return values;
}

static const ir_layout *plane_type(const br_panel *panel, int scalar) {
    static const char *const names[IR_TYPE_COUNT] = {
        [IR_BOOL] = "int",  [IR_I32] = "int",   [IR_U32] = "uint",  [IR_I64] = "long",
        [IR_U64] = "ulong", [IR_F32] = "float", [IR_F64] = "double"};
    return br_ir_builtin_layout(names[panel->read->scalars.items[scalar]->type]);
}

/* Up to `count` cells of a plane, from one whose number is a multiple of that. */
static br_run plane_run(const br_shared *s, const br_panel *panel, int scalar, ir_inst *row,
                        ir_inst *column, int count) {
    br_lowering *l = s->l;
    const ir_layout *type = plane_type(panel, scalar);
    int offset = panel->offset;
    for (int i = 0; i < scalar; i++)
        offset += panel->plane * plane_type(panel, i)->size;
    return (br_run){.buffer = br_ir_offset(&l->b, s->memory, s->half, 1, offset),
                    .index = op2(l, IR_ADD, op_int(l, IR_MUL, row, panel->pitch), column),
                    .type = type,
                    .count = count,
                    .aligned = true};
}

static void fill_run(const br_shared *s, const br_panel *panel, int scalar, share at,
                     ir_inst *const *values) {
    br_lowering *l = s->l;
    int count = panel->is_turned ? 1 : panel->width;
    for (int first = 0; first < panel->width; first += count) {
        br_run run = plane_run(s, panel, scalar, at.row, at.column, count);
        int skipped = (at.more_rows + first) * panel->pitch + at.more_columns;
        run.buffer = br_ir_offset(&l->b, run.buffer, i32(l, 0), 1, skipped * run.type->size);
        ir_inst *stored[BR_LONGEST_RUN];
        br_element elements[BR_LONGEST_RUN];
        for (int e = 0; e < count; e++) {
            stored[e] = br_ir_convert(&l->b, run.type->scalars[0].memory, values[first + e]);
            elements[e] = &stored[e];
        }
        br_store_run(l, &run, elements);
    }
}

static void fill(const br_shared *s, const br_panel *panel, part some, ir_inst *const *values) {
    for (int load = 0; load < panel->turns * some.rounds; load++) {
        share at = share_of(s, panel, some, load);
        br_ir_if(&s->l->b, at.exists);
        for (size_t i = 0; i < panel->read->scalars.count; i++, values += panel->width)
            fill_run(s, panel, (int)i, at, values);
        br_ir_end(&s->l->b);
    }
}

ir_inst **br_fetch_panel(const br_shared *s, const br_panel *panel, ir_inst *const *trips) {
    return fetch(s, panel, (part){NULL, panel->rounds}, trips);
}

void br_fill_panel(const br_shared *s, const br_panel *panel, ir_inst *const *values) {
    fill(s, panel, (part){NULL, panel->rounds}, values);
}

void br_copy_to_panel(const br_shared *s, const br_panel *panel, ir_inst *const *trips) {
    br_lowering *l = s->l;
    ir_for lines = br_ir_for(&l->b, "line", i32(l, 0), i32(l, br_line_count(panel)));
    part some = {lines.index, br_rounds_at_once(panel)};
    lines.loop->unroll = 1;
    fill(s, panel, some, fetch(s, panel, some, trips));
    br_ir_end_for(&l->b, lines, some.rounds * br_tile_threads(s->tile) / panel->team);
}

ir_inst **br_no_cells(const br_shared *s, const br_panel *panel) {
    return BR_NEW(s->l->arena, ir_inst *, (size_t)panel->plane * panel->read->scalars.count);
}

static ir_inst *side_base(const br_shared *s, const br_side *side) {
    return op2(s->l, side->falls ? IR_SUB : IR_ADD, s->cursors[side->way].base,
               s->cursors[side->added].base);
}

static int side_steps(const br_shared *s, const br_side *side, const int *steps) {
    return steps[side->way] + halo_of(s, side) + (side->falls ? -1 : 1) * steps[side->added];
}

ir_inst *br_read_panel(const br_shared *s, const br_panel *panel, ir_inst **cells, int scalar,
                       const int steps[BR_NO_WAY + 1]) {
    const br_side *rows = &panel->rows, *columns = &panel->columns;
    int cell = side_steps(s, rows, steps) * panel->pitch + side_steps(s, columns, steps);
    cells += scalar * panel->plane;
    if (cells[cell])
        return cells[cell];
    int64_t count = br_min(s->cursors[columns->way].multiple, s->cursors[columns->added].multiple);
    count = br_min(br_min(count, panel->pitch & -panel->pitch),
                   BR_WIDEST_ACCESS / plane_type(panel, scalar)->size);
    br_run run = plane_run(s, panel, scalar, side_base(s, rows), side_base(s, columns), (int)count);
    run.loaded = &(ir_inst *){NULL};
    for (int i = cell - cell % run.count, end = i + run.count; i < end; i++)
        cells[i] = br_ir_convert(&s->l->b, panel->read->scalars.items[scalar]->type,
                                 br_load_scalar(s->l, &run, i, 0));
    return cells[cell];
}
