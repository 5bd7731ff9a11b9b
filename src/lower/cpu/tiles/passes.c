/* passes.c: a block's passes. Each builds the calls again, and keeps what its own stores need. */
#include "lower/cpu/tiles/tiles.h"

#include "base/text.h"

/* Of all elements: those that are worth handing to a thread. */
enum { TASK_TRIPS = 1 << 16 };

typedef struct pass {
    br_tiles *t;
    size_t number;  /* of its tiled loop; the last pass has none */
    bool advances;  /* else it starts the loop's variables */
    bool is_quick;  /* while building the trips that have no clamps and quick extremes */
    ir_inst *shift; /* of the last pass's gang within the arrays */
    ir_inst *trip;  /* within the stretch */
} pass;

static ir_inst *cells_of(const pass *p, int gang) {
    br_tiles *t = p->t;
    ir_inst *first = br_block_cell(t, br_gang_row(t, gang), br_gang_column(t, gang));
    if (p->shift)
        first = op2(t->l, IR_ADD, first, p->shift);
    return op2(t->l, IR_ADD, first, thread_id(t->l));
}

static ir_inst *carried_value(br_jam *jam, const br_carried *carried, int gang) {
    ir_inst *value = br_ir_array_get(&jam->l->b, carried->array, cells_of(jam->data, gang));
    return br_ir_convert(&jam->l->b, carried->inst->type, value);
}

static void load_carried(br_jam *jam, const br_tiled_loop *tiled) {
    for (int gang = 0; gang < jam->count; gang++) {
        for (size_t i = 0; i < tiled->carried.count; i++) {
            const br_carried *carried = &tiled->carried.items[i];
            if (carried->inst->op == IR_VAR)
                br_ir_set(&jam->l->b, br_jam_copy(jam, carried->inst, gang),
                          carried_value(jam, carried, gang));
        }
    }
}

static void store_carried(br_jam *jam, const br_tiled_loop *tiled) {
    const pass *p = jam->data;
    ir_builder *b = &jam->l->b;
    for (int gang = 0; gang < jam->count; gang++) {
        for (size_t i = 0; i < tiled->carried.count; i++) {
            const br_carried *carried = &tiled->carried.items[i];
            ir_inst *value = br_jam_copy(jam, carried->inst, gang);
            if (carried->inst->op == IR_VAR)
                value = br_ir_get(b, value);
            else if (p->advances)
                continue;
            br_ir_array_set(b, carried->array, cells_of(p, gang),
                            br_ir_convert(b, carried->array->array.element, value));
        }
    }
}

/* Whether some lane's quick extreme may be wrong; NULL if there are none. */
static ir_inst *find_doubt(br_jam *jam, const br_tiled_loop *tiled) {
    br_lowering *l = jam->l;
    ir_inst *doubt = NULL;
    for (size_t i = 0; i < tiled->carried.count; i++) {
        const br_carried *carried = &tiled->carried.items[i];
        for (int gang = 0; gang < jam->count && carried->extreme != IR_CONST; gang++) {
            ir_inst *own = br_may_be_inexact(
                l, carried->extreme, br_ir_get(&l->b, br_jam_copy(jam, carried->inst, gang)));
            doubt = doubt ? op2(l, IR_OR, doubt, own) : own;
        }
    }
    return doubt ? op_int(l, IR_NE, ballot(l, doubt), 0) : NULL;
}

static bool has_quick_form(const br_tiles *t, const br_tiled_loop *tiled) {
    bool has_extreme = false;
    for (size_t i = 0; i < tiled->carried.count; i++)
        has_extreme |= tiled->carried.items[i].extreme != IR_CONST;
    return has_extreme || br_tiles_have(t, tiled, BR_READ_UNCLAMPED);
}

static void run_stretch(br_jam *jam, const br_tiled_loop *tiled, bool is_quick) {
    pass *p = jam->data;
    br_lowering *l = jam->l;
    load_carried(jam, tiled);
    ir_for trips = br_ir_for(&l->b, "trip", i32(l, 0), p->t->trip_count);
    p->trip = trips.index;
    p->is_quick = is_quick;
    br_prefetch_panels(p->t, tiled, trips.index);
    br_jam_trip(jam, tiled->loop, op2(l, IR_ADD, p->t->first_trip, trips.index));
    p->is_quick = false;
    br_ir_end_for(&l->b, trips, 1);
}

/* A quick stretch that may be wrong is not stored, and so can be run again as it is written. */
static void advance(br_jam *jam, const br_tiled_loop *tiled) {
    br_tiles *t = ((pass *)jam->data)->t;
    ir_builder *b = &t->l->b;
    ir_inst *done = br_ir_block(b);
    if (has_quick_form(t, tiled)) {
        br_ir_if(b, br_tile_is_inside(t, tiled));
        run_stretch(jam, tiled, true);
        ir_inst *doubt = find_doubt(jam, tiled);
        br_ir_if(b, doubt ? br_ir_unary(b, IR_NOT, doubt) : truth(t->l, true));
        store_carried(jam, tiled);
        br_ir_break(b, done);
        br_ir_end(b);
        br_ir_end(b);
    }
    run_stretch(jam, tiled, false);
    store_carried(jam, tiled);
    br_ir_end(b);
}

static bool build_loop(br_jam *jam, const ir_loop *loop) {
    const pass *p = jam->data;
    for (size_t i = 0; i < p->t->tiled.count; i++) {
        const br_tiled_loop *tiled = &p->t->tiled.items[i];
        if (tiled->loop != loop || tiled->call != jam->call)
            continue;
        if (i < p->number)
            load_carried(jam, tiled);
        else if (i == p->number)
            (p->advances ? advance : store_carried)(jam, tiled);
        return true;
    }
    return false;
}

static ir_inst *supply(br_jam *jam, const ir_read *read, const ir_inst *gather, int gang) {
    const pass *p = jam->data;
    for (size_t i = 0; i < p->t->reads.count; i++) {
        const br_tile_read *from = &p->t->reads.items[i];
        if (from->read != read || from->call != jam->call)
            continue;
        if (from->role == BR_READ_TRANSPOSED)
            return br_panel_value(p->t, from, gather, gang, cells_of(p, gang));
        if (from->role != BR_READ_UNCLAMPED)
            return br_panel_value(p->t, from, gather, gang, p->trip);
        ir_inst *trips[IR_MAX_NEST] = {p->trip, jam->trips[1], jam->trips[2], jam->trips[3]};
        return p->is_quick ? br_unclamped_value(p->t, from, gather, gang, trips) : NULL;
    }
    return NULL;
}

/* The value, if an earlier pass has stored it. */
static ir_inst *kept_value(br_jam *jam, const ir_inst *inst, int gang) {
    const pass *p = jam->data;
    for (size_t number = 0; number < p->number + p->advances; number++) {
        const br_tiled_loop *tiled = &p->t->tiled.items[number];
        for (size_t i = 0; i < tiled->carried.count && tiled->call == jam->call; i++)
            if (tiled->carried.items[i].inst == inst && inst->op != IR_VAR)
                return carried_value(jam, &tiled->carried.items[i], gang);
    }
    return NULL;
}

static ir_inst *replace(br_jam *jam, const ir_inst *inst, const ir_inst *model, int gang) {
    const pass *p = jam->data;
    if (!p->is_quick)
        return kept_value(jam, inst, gang);
    const br_tiled_loop *tiled = &p->t->tiled.items[p->number];
    for (size_t i = 0; i < tiled->carried.count; i++)
        for (int side = 0; side < 2 && inst->op != IR_CONST; side++)
            if (inst->op == tiled->carried.items[i].extreme && inst->args[side]->op == IR_GET &&
                inst->args[side]->ref == tiled->carried.items[i].inst)
                return br_quick_extreme(jam->l, inst->op, model->args[side], model->args[!side]);
    return NULL;
}

static br_element *run_calls(pass *p, const br_place *places, int count) {
    return br_jam_elements(&(br_jam){p->t->l, p->t->first_call, .takes_all_calls = true,
                                     .places = places, .count = count, .run = 1,
                                     .is_by_element = true, .build_loop = build_loop,
                                     .supply = supply, .replace = replace, .data = p});
}

/* Lanes and rows outside the block repeat its edge, so all compute on elements that are its own. */
static void run_gangs(pass *p, int count) {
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
    run_calls(p, places, count);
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
    run_gangs(&(pass){t, number}, 1);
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
    run_gangs(&(pass){t, number, .advances = true}, t->gangs);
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
    pass last = {t, t->tiled.count, .shift = br_tile_shift(t, t->column)};
    br_store_outputs(l, &place, 1, run_calls(&last, &place, 1));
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
