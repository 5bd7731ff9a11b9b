/* panels.c: packing what a read will gather into arrays, in the order of its use. Indices are
 * clamped here, once for all the elements that share them. */
#include "lower/cpu/tiles/tiles.h"

/* A panel is a table of lines. The lanes go along a line, and each has a direction of the read. */
typedef struct panel {
    const br_tile_read *from;
    int down, along;
    ir_inst *line_count, *length;
    int pitch;       /* from line to line in the arrays */
    ir_inst *spread; /* from gang to gang along a line, in gangs */
} panel;

static bool has_rows(const br_tiles *t, const br_tile_read *from) {
    return t->down && br_moves_along(from->read, t->down);
}

/* A gang more than the stretch keeps the rows of a tile in different sets of the cache. */
static int row_pitch(const br_tiles *t) {
    return t->stretch + t->lanes;
}

static int column_spread(const br_tiles *t) {
    return t->stretch + 1;
}

static int cell_count(const br_tiles *t, const br_tile_read *from) {
    if (from->role == BR_READ_TRANSPOSED)
        return br_block_cells(t);
    if (from->role == BR_READ_COLUMN_PANEL)
        return column_spread(t) * t->most_columns;
    return row_pitch(t) * (has_rows(t, from) ? t->most_rows : 1);
}

/* Each array ends with a square in which lines are turned. */
void br_declare_panels(br_tiles *t) {
    for (size_t i = 0; i < t->reads.count; i++) {
        br_tile_read *from = &t->reads.items[i];
        if (from->role == BR_READ_UNCLAMPED)
            continue;
        from->arrays = BR_NEW(t->l->arena, ir_inst *, from->read->scalars.count);
        for (size_t s = 0; s < from->read->scalars.count; s++)
            from->arrays[s] = br_tile_array(t, "panel", from->read->scalars.items[s]->type,
                                            cell_count(t, from) + t->lanes * t->lanes);
    }
}

/* A step in one direction, as a uniform part and one that may differ among the lanes. */
typedef struct steps {
    ir_inst *base, *lane;
} steps;

static ir_inst *moved(br_lowering *l, ir_inst *first, steps by) {
    return op2(l, IR_ADD, op2(l, IR_ADD, first, by.base), by.lane);
}

/* Gathers clamp, so the point may lie outside the block and past the last trip. */
static br_point point_at(br_tiles *t, const panel *p, steps down, steps along) {
    br_lowering *l = t->l;
    ir_inst *coordinates[BR_MAX_RANK] = {t->origin[0], t->origin[1], t->origin[2], t->origin[3]};
    br_point point = {.trips = {t->first_trip}};
    if (p->along == 0)
        coordinates[0] = op2(l, IR_ADD, br_gang_start(t, along.base), along.lane);
    else
        point.trips[0] = moved(l, t->first_trip, along);
    if (p->down == IR_AXES)
        point.trips[0] = moved(l, t->first_trip, down);
    else if (p->down)
        coordinates[p->down] = moved(l, t->origin[p->down], down);
    point.place = br_place_from(l, coordinates);
    return point;
}

static void store_gang(br_tiles *t, const panel *p, br_point point, ir_inst *first_cell) {
    br_lowering *l = t->l;
    const ir_read *read = p->from->read;
    ir_inst *cell = op2(l, IR_ADD, first_cell, thread_id(l));
    ir_inst **values = BR_NEW(l->arena, ir_inst *, read->scalars.count);
    for (size_t s = 0; s < read->scalars.count; s++)
        values[s] = br_value_at(l, p->from->call, read->scalars.items[s], &point);
    for (size_t s = 0; s < read->scalars.count; s++) {
        ir_inst *array = p->from->arrays[s];
        br_ir_array_set(&l->b, array, cell, br_ir_convert(&l->b, array->array.element, values[s]));
    }
}

static ir_inst *cell_at(br_lowering *l, const panel *p, ir_inst *line, ir_inst *along) {
    return op2(l, IR_ADD, op_int(l, IR_MUL, line, p->pitch), op2(l, IR_MUL, along, p->spread));
}

/* With a stride of one byte, a gang's worth is one line of the cache. */
static void prefetch(br_tiles *t, const br_tile_read *from, ir_inst *index, int stride) {
    index = op_int(t->l, IR_MUL, index, wire_type(t->l, from->wire)->size / stride);
    br_prefetch(t->l, from->wire, index, stride);
}

/* A square takes too little of each row of memory for the processor to look ahead by itself. A lone
 * row of tiles goes on down its lines, and others come to the next gang first. */
static void prefetch_square(br_tiles *t, const panel *p, ir_inst *line, steps along) {
    br_lowering *l = t->l;
    if (t->down)
        along.lane = op_int(l, IR_ADD, along.lane, t->lanes);
    else
        line = op_int(l, IR_ADD, line, t->stretch);
    br_point ahead = point_at(t, p, (steps){line, i32(l, 0)}, along);
    prefetch(t, p->from, br_read_index(t, p->from, &ahead), wire_type(l, p->from->wire)->size);
}

/* The lanes read down the lines, as the memory lies, and the square that they fill is turned. */
static void pack_square(br_tiles *t, const panel *p, ir_inst *line, ir_inst *along) {
    br_lowering *l = t->l;
    bool is_reversed = br_row_step(p->from->read, p->down) < 0;
    ir_inst *square = i32(l, cell_count(t, p->from));
    steps down = {line, thread_id(l)};
    if (is_reversed)
        down =
            (steps){op_int(l, IR_ADD, line, t->lanes - 1), br_ir_unary(&l->b, IR_NEG, down.lane)};
    ir_for each = br_ir_for(&l->b, "j", i32(l, 0), i32(l, t->lanes));
    prefetch_square(t, p, line, (steps){along, each.index});
    store_gang(t, p, point_at(t, p, down, (steps){along, each.index}),
               op2(l, IR_ADD, square, op_int(l, IR_MUL, each.index, t->lanes)));
    br_ir_end_for(&l->b, each, 1);
    ir_inst turn = {IR_TRANSPOSE, .arg_count = 3,
                    .args = {square, cell_at(l, p, down.base, along),
                             i32(l, is_reversed ? -p->pitch : p->pitch)}};
    for (size_t s = 0; s < p->from->read->scalars.count; s++) {
        turn.ref = p->from->arrays[s];
        br_ir_emit(&l->b, &turn);
    }
}

static void pack(br_tiles *t, const panel *p) {
    br_lowering *l = t->l;
    ir_inst *turned = i32(l, 0);
    if (p->down && br_is_transposed(p->from->read, p->along, p->down)) {
        turned = op_int(l, IR_AND, p->line_count, -t->lanes);
        ir_for along = br_ir_for(&l->b, "along", i32(l, 0), p->length);
        ir_for lines = br_ir_for(&l->b, "line", i32(l, 0), turned);
        pack_square(t, p, lines.index, along.index);
        br_ir_end_for(&l->b, lines, t->lanes);
        br_ir_end_for(&l->b, along, t->lanes);
    }
    ir_for lines = br_ir_for(&l->b, "line", turned, p->line_count);
    ir_for along = br_ir_for(&l->b, "along", i32(l, 0), p->length);
    store_gang(t, p,
               point_at(t, p, (steps){lines.index, i32(l, 0)}, (steps){along.index, thread_id(l)}),
               cell_at(l, p, lines.index, along.index));
    br_ir_end_for(&l->b, along, t->lanes);
    br_ir_end_for(&l->b, lines, 1);
}

static panel panel_of(br_tiles *t, const br_tile_read *from) {
    br_lowering *l = t->l;
    if (from->role == BR_READ_TRANSPOSED)
        return (panel){from,     t->down,       0, t->padded_rows, t->padded_columns,
                       t->lanes, t->padded_rows};
    if (from->role == BR_READ_COLUMN_PANEL)
        return (panel){
            from, IR_AXES, 0, t->trip_count, t->padded_columns, t->lanes, i32(l, column_spread(t))};
    bool is_tall = has_rows(t, from);
    return (panel){
        from,          is_tall ? t->down : 0, IR_AXES,  is_tall ? t->padded_rows : i32(l, 1),
        t->trip_count, row_pitch(t),          i32(l, 1)};
}

void br_pack_panels(br_tiles *t, const br_tiled_loop *tiled) {
    for (size_t i = 0; i < t->reads.count; i++)
        if (t->reads.items[i].tiled == tiled && t->reads.items[i].role != BR_READ_UNCLAMPED)
            pack(t, (panel[]){panel_of(t, &t->reads.items[i])});
}

/* One row of memory of what the next stretch will pack, a little of it in each trip. */
static void prefetch_row(br_tiles *t, const panel *p, ir_inst *trip) {
    br_lowering *l = t->l;
    const ir_read *read = p->from->read;
    bool is_turned = br_is_transposed(read, p->along, p->down);
    if (!p->down || br_row_step(read, is_turned ? p->down : p->along) != 1)
        return;
    ir_inst *zero = i32(l, 0), *row_count = is_turned ? p->length : p->line_count;
    ir_inst *number = op2(l, IR_MIN, t->tile_number, op_int(l, IR_SUB, row_count, 1));
    br_point point = point_at(t, p, (steps){is_turned ? zero : number, zero},
                              (steps){zero, is_turned ? number : zero});
    point.trips[0] = op_int(l, IR_ADD, point.trips[0], t->stretch);
    ir_inst *length = is_turned ? p->line_count : p->length;
    ir_inst *step =
        op_int(l, IR_SHR, op_int(l, IR_ADD, length, t->stretch - 1), log2_of(t->stretch));
    ir_inst *index = op2(l, IR_ADD, br_read_index(t, p->from, &point),
                         op2(l, IR_MUL, br_ir_convert(&l->b, IR_I64, step), trip));
    prefetch(t, p->from, index, 1);
}

void br_prefetch_panels(br_tiles *t, const br_tiled_loop *tiled, ir_inst *trip) {
    for (size_t i = 0; i < t->reads.count && t->down; i++)
        if (t->reads.items[i].tiled == tiled && t->reads.items[i].role != BR_READ_UNCLAMPED)
            prefetch_row(t, (panel[]){panel_of(t, &t->reads.items[i])}, trip);
}

/* Indices are i64, which lets the C compiler keep one pointer for all of a tile's rows. */
ir_inst *br_panel_value(br_tiles *t, const br_tile_read *from, const ir_inst *gather, int gang,
                        ir_inst *at) {
    br_lowering *l = t->l;
    size_t scalar = 0;
    while (from->read->scalars.items[scalar] != gather)
        scalar++;
    if (from->role != BR_READ_TRANSPOSED)
        at = br_ir_convert(&l->b, IR_I64, at);
    if (from->role == BR_READ_COLUMN_PANEL) {
        at = op2(l, IR_ADD, op_int(l, IR_MUL, at, t->lanes),
                 op_int(l, IR_MUL, br_gang_column(t, t->down ? 0 : gang), column_spread(t)));
        at = op2(l, IR_ADD, at, thread_id(l));
    } else if (from->role == BR_READ_ROW_PANEL && has_rows(t, from)) {
        at = op2(l, IR_ADD, at, op_int(l, IR_MUL, t->row, row_pitch(t)));
        at = op_int(l, IR_ADD, at, gang * row_pitch(t));
    }
    return br_ir_convert(&l->b, gather->type, br_ir_array_get(&l->b, from->arrays[scalar], at));
}
