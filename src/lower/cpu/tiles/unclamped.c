/* unclamped.c: reads whose indices move steadily need no clamps if their corners are inside. */
#include "lower/cpu/tiles/tiles.h"

#include "lower/cuts.h"

/* Fewer than 2^30 steps of a slope below this cannot overflow an i64, in all directions together.
 */
enum { STEEPEST = 1 << 29 };

static ir_inst *wide(br_lowering *l, ir_inst *value) {
    return br_ir_convert(&l->b, IR_I64, value);
}

/* A gang's first lane at the stretch's first trips. */
static br_point corner(br_tiles *t, int gang) {
    br_point point = {
        br_block_place(t, br_gang_row(t, gang), br_gang_start(t, br_gang_column(t, gang))),
        {t->first_trip}};
    for (int depth = 1; depth < IR_MAX_NEST; depth++)
        point.trips[depth] = i32(t->l, 0);
    return point;
}

static ir_inst *slope_of(br_tiles *t, const br_tile_read *from, int index, int direction) {
    br_lowering *l = t->l;
    const ir_read *read = from->read;
    if (read->slopes[index][direction] != IR_STEADY)
        return br_ir_int(&l->b, IR_I64, read->slopes[index][direction]);
    const ir_inst *value = read->gather->args[index];
    br_point first = corner(t, 0), next = first;
    ir_inst **moving =
        direction < IR_AXES ? &next.place.coordinates[direction] : &next.trips[direction - IR_AXES];
    *moving = op_int(l, IR_ADD, *moving, 1);
    ir_inst *slope = op2(l, IR_SUB, br_value_at(l, from->call, value, &next),
                         br_value_at(l, from->call, value, &first));
    return wide(l, slope->type == IR_U32 ? br_ir_convert(&l->b, IR_I32, slope) : slope);
}

/* How far the tile and the stretch go in each direction; NULL where they do not. */
static void find_reaches(br_tiles *t, const br_tile_read *from, ir_inst **reaches) {
    br_lowering *l = t->l;
    reaches[0] = i32(l, t->width);
    if (t->down)
        reaches[t->down] = op_int(l, IR_MIN, op2(l, IR_SUB, t->rows, t->row), t->height);
    for (const ir_loop *loop = from->read->loop; loop; loop = loop->outer)
        reaches[IR_AXES + loop->depth] =
            loop->outer ? br_trips(l, from->call, loop) : t->trip_count;
    for (int direction = 0; direction < IR_DIRECTIONS; direction++)
        if (reaches[direction])
            reaches[direction] =
                wide(l, op_int(l, IR_MAX, op_int(l, IR_SUB, reaches[direction], 1), 0));
}

static ir_inst *is_below(br_lowering *l, ir_inst *value, ir_inst *bound) {
    return unsigned_op(l, IR_LT, value, bound);
}

/* Also adds what a trip does to this index to the read's steps. */
static ir_inst *index_is_inside(br_tiles *t, br_tile_read *from, int index) {
    br_lowering *l = t->l;
    const ir_read *read = from->read;
    int wire = from->wire;
    ir_inst *reaches[IR_DIRECTIONS] = {0};
    find_reaches(t, from, reaches);
    br_point first = corner(t, 0);
    ir_inst *least = wide(l, br_value_at(l, from->call, read->gather->args[index], &first));
    ir_inst *most = least, *end = wide(l, br_shape_scalar(l, BR_SCALAR_WIRE_EXTENT, wire, index));
    end = op_int(l, IR_MIN, end, INT32_MAX);
    ir_inst *pitch = index ? br_shape_scalar(l, BR_SCALAR_WIRE_PITCH, wire, index) : i32(l, 1);
    ir_inst *holds = is_below(l, least, end), *start = least;
    for (int direction = 0; direction < IR_DIRECTIONS; direction++) {
        if (!reaches[direction])
            continue;
        ir_inst *slope = slope_of(t, from, index, direction);
        ir_inst *reach = op2(l, IR_MUL, slope, reaches[direction]);
        holds = op2(l, IR_AND, holds,
                    is_below(l, op_int(l, IR_ADD, slope, STEEPEST), i32(l, 2 * STEEPEST)));
        least = op2(l, IR_ADD, least, op_int(l, IR_MIN, reach, 0));
        most = op2(l, IR_ADD, most, op_int(l, IR_MAX, reach, 0));
        if (direction >= IR_AXES) {
            ir_inst **step = &from->steps[direction - IR_AXES];
            *step = op2(l, IR_ADD, *step, op2(l, IR_MUL, slope, pitch));
        }
    }
    if (br_is_cut(l, wire, index)) {
        ir_inst *origin = br_held_origin(l, wire, index, start);
        ir_inst *held = br_shape_scalar(l, BR_SCALAR_WIRE_HELD, wire, index);
        holds = op2(l, IR_AND, holds, is_below(l, op2(l, IR_SUB, least, origin), held));
        holds = op2(l, IR_AND, holds, is_below(l, op2(l, IR_SUB, most, origin), held));
    }
    return op2(l, IR_AND, holds, op2(l, IR_AND, is_below(l, least, end), is_below(l, most, end)));
}

static ir_inst *read_is_inside(br_tiles *t, br_tile_read *from) {
    br_lowering *l = t->l;
    const ir_inst *gather = from->read->gather;
    from->starts = BR_NEW(l->arena, ir_inst *, t->gangs);
    for (int gang = 0; gang < (t->down ? t->gangs : 1); gang++) {
        br_point point = corner(t, gang);
        from->starts[gang] = br_read_index(t, from, &point);
    }
    for (int gang = 1; gang < t->gangs && !t->down; gang++)
        from->starts[gang] =
            op_int(l, IR_ADD, from->starts[0], gang * t->lanes * br_row_step(from->read, 0));
    for (int depth = 0; depth < IR_MAX_NEST; depth++)
        from->steps[depth] = br_ir_int(&l->b, IR_I64, 0);
    ir_inst *holds = truth(l, true);
    for (int index = 0; index < gather->arg_count; index++)
        holds = op2(l, IR_AND, holds, index_is_inside(t, from, index));
    return holds;
}

ir_inst *br_tile_is_inside(br_tiles *t, const br_tiled_loop *tiled) {
    ir_inst *holds = truth(t->l, true);
    for (size_t i = 0; i < t->reads.count; i++)
        if (t->reads.items[i].tiled == tiled && t->reads.items[i].role == BR_READ_UNCLAMPED)
            holds = op2(t->l, IR_AND, holds, read_is_inside(t, &t->reads.items[i]));
    return named("is_inside", holds);
}

ir_inst *br_unclamped_value(br_tiles *t, const br_tile_read *from, const ir_inst *gather, int gang,
                            ir_inst *const *trips) {
    br_lowering *l = t->l;
    ir_inst *index = from->starts[gang];
    for (int depth = 0; depth <= from->read->loop->depth; depth++)
        index = op2(l, IR_ADD, index, op2(l, IR_MUL, from->steps[depth], trips[depth]));
    int lane_step = br_row_step(from->read, 0);
    if (lane_step > 0)
        index = op2(l, IR_ADD, index, op_int(l, IR_MUL, wide(l, thread_id(l)), lane_step));
    br_run run = br_wire_run(l, from->wire, index, 1);
    run.name = NULL;
    return br_load_scalar(l, &run, 0, gather->field.scalar);
}
