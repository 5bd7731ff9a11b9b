/* passes.c: the passes of a block, and the order in which each goes through its tiles. */
#include "lower/cpu/tiles/tiles.h"

#include "base/text.h"

/* Of all elements: those that are worth handing to a thread. */
enum { TASK_TRIPS = 1 << 16 };

/* Lanes and rows outside the block repeat its edge, so all compute on elements that are its own. */
static void run_gangs(br_tile_pass *p, int count) {
    br_tiles *t = p->t;
    br_lowering *l = t->l;
    br_place *places = BR_NEW(l->arena, br_place, count);
    ir_inst *x = NULL;
    for (int gang = 0; gang < count; gang++) {
        if (!x || !t->down) {
            x = op2(l, IR_ADD, br_gang_start(t, br_gang_column(t, gang)), thread_id(l));
            x = op2(l, IR_MIN, op2(l, IR_MAX, x, t->origin[0]), op_int(l, IR_SUB, t->box_width, 1));
        }
        places[gang] = br_block_place(t, br_gang_row(t, gang), x);
    }
    br_run_pass(p, places, count);
}

static ir_for open_rows(br_tiles *t) {
    ir_for rows = br_ir_for(&t->l->b, "row", i32(t->l, 0), t->padded_rows);
    t->row = rows.index;
    return rows;
}

static ir_for open_columns(br_tiles *t) {
    ir_for columns = br_ir_for(&t->l->b, "column", i32(t->l, 0), t->padded_columns);
    t->column = columns.index;
    return columns;
}

static void start_loop(br_tiles *t, size_t number) {
    ir_for rows = open_rows(t), columns = open_columns(t);
    run_gangs(&(br_tile_pass){t, number}, 1);
    br_ir_end_for(&t->l->b, columns, t->lanes);
    br_ir_end_for(&t->l->b, rows, 1);
}

/* A column's panel stays in the nearest cache while all rows pass it. Without one, tiles follow the
 * rows of memory. */
static void advance_tiles(br_tiles *t, size_t number) {
    ir_builder *b = &t->l->b;
    const br_tiled_loop *tiled = &t->tiled.items[number];
    bool by_column = br_tiles_have(t, tiled, BR_READ_COLUMN_PANEL);
    ir_inst *tile_count = br_ir_var(b, "tile", i32(t->l, 0));
    ir_for outer = by_column ? open_columns(t) : open_rows(t);
    ir_for inner = by_column ? open_rows(t) : open_columns(t);
    t->tile_number = br_ir_get(b, tile_count);
    br_ir_set(b, tile_count, op_int(t->l, IR_ADD, t->tile_number, 1));
    run_gangs(&(br_tile_pass){t, number, .advances = true}, t->gangs);
    br_ir_end_for(b, inner, by_column ? t->height : t->width);
    br_ir_end_for(b, outer, by_column ? t->width : t->height);
}

static void run_loop(br_tiles *t, size_t number) {
    br_lowering *l = t->l;
    const br_tiled_loop *tiled = &t->tiled.items[number];
    ir_inst *trips = br_trips(l, tiled->call, tiled->loop);
    ir_for stretches = br_ir_for(&l->b, "first_trip", i32(l, 0), trips);
    t->first_trip = stretches.index;
    t->trip_count = op_int(l, IR_MIN, op2(l, IR_SUB, trips, stretches.index), t->stretch);
    br_pack_panels(t, tiled);
    advance_tiles(t, number);
    br_ir_end_for(&l->b, stretches, t->stretch);
}

static void finish(br_tiles *t) {
    br_lowering *l = t->l;
    ir_for rows = br_ir_for(&l->b, "row", i32(l, 0), t->rows);
    br_gangs gangs = br_open_lanes(l, t->lanes, t->columns);
    t->row = rows.index;
    t->column = gangs.loop.index;
    ir_inst *x = op2(l, IR_ADD, op2(l, IR_ADD, t->origin[0], t->column), thread_id(l));
    br_place place = br_block_place(t, t->row, x);
    br_tile_pass last = {t, t->tiled.count, .shift = br_tile_shift(t, t->column)};
    br_store_outputs(l, &place, 1, br_run_pass(&last, &place, 1));
    br_close_lanes(l, gangs);
    br_ir_end_for(&l->b, rows, 1);
}

static void declare_carried(br_tiles *t) {
    for (size_t i = 0; i < t->tiled.count; i++) {
        for (size_t v = 0; v < t->tiled.items[i].carried.count; v++) {
            br_carried *carried = &t->tiled.items[i].carried.items[v];
            carried->array =
                br_tile_array(t, carried->inst->name, carried->inst->type, br_block_cells(t));
        }
    }
}

static const char *description(const br_tiles *t) {
    br_arena *arena = t->l->arena;
    int packed = 0;
    for (size_t i = 0; i < t->reads.count; i++)
        packed += t->reads.items[i].role != BR_READ_UNCLAMPED;
    if (t->tiled.count == 0)
        return br_format(arena, "transposed in squares of %d", t->lanes);
    return br_format(arena, "register tiles of %d x %d, %d trips at a time, %d packed read%s",
                     t->height, t->width, t->stretch, packed, packed == 1 ? "" : "s");
}

int br_lower_cpu_tiles(br_lowering *l) {
    br_tiles t = {l, .down = l->group->shapes.down_axis};
    br_choose_tiles(&t);
    if (!br_size_tiles(&t))
        return 0;
    br_tiling *tiling = &l->schedule->tiling;
    *tiling = (br_tiling){t.width, t.most_columns, TASK_TRIPS, .least_rows = t.height,
                          .most_rows = t.most_rows};
    l->schedule->description = description(&t);
    l->b.function->fills_registers = true;
    br_find_block(&t);
    declare_carried(&t);
    br_declare_panels(&t);
    br_pack_panels(&t, NULL);
    for (size_t i = 0; i < t.tiled.count; i++) {
        start_loop(&t, i);
        run_loop(&t, i);
    }
    finish(&t);
    return t.lanes;
}
