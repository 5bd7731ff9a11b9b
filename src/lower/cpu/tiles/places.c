/* places.c: where blocks, tiles and gangs lie, in the box and in a block's arrays. */
#include "lower/cpu/tiles/tiles.h"

static ir_inst *rounded_up(br_lowering *l, ir_inst *count, int multiple) {
    ir_inst *raised = op_int(l, IR_ADD, count, multiple - 1);
    return op2(l, IR_SUB, raised, unsigned_op(l, IR_REM, raised, i32(l, multiple)));
}

/* Takes the block's place on one axis off its number, and returns its extent there. */
static ir_inst *take_axis(br_tiles *t, int axis, ir_inst *extent, ir_inst *step, ir_inst **number) {
    br_lowering *l = t->l;
    ir_inst *count =
        unsigned_op(l, IR_DIV, op_int(l, IR_SUB, op2(l, IR_ADD, extent, step), 1), step);
    t->origin[axis] = named("origin", op2(l, IR_MUL, unsigned_op(l, IR_REM, *number, count), step));
    *number = unsigned_op(l, IR_DIV, *number, count);
    return br_ir_convert(&l->b, IR_I32,
                         op2(l, IR_MIN, step, op2(l, IR_SUB, extent, t->origin[axis])));
}

void br_find_block(br_tiles *t) {
    br_lowering *l = t->l;
    int rank = l->group->shapes.rank;
    ir_inst *number = block_id(l);
    t->box_width = launch_scalar(l, BR_SCALAR_BOX_EXTENT);
    t->columns = named(
        "columns", take_axis(t, 0, t->box_width, launch_scalar(l, BR_SCALAR_TILE_WIDTH), &number));
    t->rows = i32(l, 1);
    for (int axis = 1; axis < rank; axis++) {
        ir_inst *extent = br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, axis);
        if (axis == t->down)
            t->rows = named("rows", take_axis(t, axis, extent,
                                              launch_scalar(l, BR_SCALAR_TILE_HEIGHT), &number));
        else
            take_axis(t, axis, extent, index_of(l, 1), &number);
    }
    t->padded_rows = rounded_up(l, t->rows, t->height);
    t->padded_columns = rounded_up(l, t->columns, t->width);
}

ir_inst *br_tile_shift(br_tiles *t, ir_inst *column) {
    br_lowering *l = t->l;
    ir_inst *start = op2(l, IR_ADD, t->origin[0], op_int(l, IR_AND, column, -t->width));
    ir_inst *latest = op_int(l, IR_MAX, op_int(l, IR_SUB, t->box_width, t->width), 0);
    return br_ir_convert(&l->b, IR_I32, op_int(l, IR_MAX, op2(l, IR_SUB, start, latest), 0));
}

ir_inst *br_gang_start(br_tiles *t, ir_inst *column) {
    return op2(t->l, IR_ADD, t->origin[0], op2(t->l, IR_SUB, column, br_tile_shift(t, column)));
}

br_place br_block_place(br_tiles *t, ir_inst *row, ir_inst *x) {
    br_lowering *l = t->l;
    ir_inst *coordinates[BR_MAX_RANK] = {x, t->origin[1], t->origin[2], t->origin[3]};
    if (t->down)
        coordinates[t->down] =
            op2(l, IR_ADD, t->origin[t->down], op2(l, IR_MIN, row, op_int(l, IR_SUB, t->rows, 1)));
    return br_place_from(l, coordinates);
}

ir_inst *br_block_cell(br_tiles *t, ir_inst *row, ir_inst *column) {
    br_lowering *l = t->l;
    return op2(l, IR_ADD, op2(l, IR_MUL, column, t->padded_rows), op_int(l, IR_MUL, row, t->lanes));
}

ir_inst *br_gang_row(br_tiles *t, int gang) {
    return op_int(t->l, IR_ADD, t->row, t->down ? gang : 0);
}

ir_inst *br_gang_column(br_tiles *t, int gang) {
    return op_int(t->l, IR_ADD, t->column, t->down ? 0 : gang * t->lanes);
}

ir_inst *br_read_index(br_tiles *t, const br_tile_read *from, const br_point *point) {
    const ir_inst *gather = from->read->gather;
    ir_inst *indices[BR_MAX_RANK];
    for (int i = 0; i < gather->arg_count; i++)
        indices[i] = br_value_at(t->l, from->call, gather->args[i], point);
    return br_ir_convert(&t->l->b, IR_I64,
                         br_gather_index(t->l, from->wire, indices, gather->arg_count));
}

ir_inst *br_tile_array(br_tiles *t, const char *name, ir_type type, int64_t count) {
    return br_ir_array(&t->l->b, name, (ir_array){IR_SHARED, br_held_type(type), (int)count});
}

/* The idle lanes of a shifted tile read a little further. */
int br_block_cells(const br_tiles *t) {
    return t->most_rows * t->most_columns + t->width;
}
