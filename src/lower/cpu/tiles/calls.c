/* calls.c: a group's calls as one pass builds them. All of the code is built each time, and what
 * the pass's own stores do not need is swept away. */
#include "lower/cpu/tiles/tiles.h"

static ir_inst *cells_of(const br_tile_pass *p, int gang) {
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
    const br_tile_pass *p = jam->data;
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

/* Runs whole groups of `together` trips from `first` on, and returns where they end. */
static ir_inst *run_trips(br_jam *jam, const br_tiled_loop *tiled, ir_inst *first, int together) {
    br_tile_pass *p = jam->data;
    br_lowering *l = jam->l;
    ir_inst *end = op_int(l, IR_AND, p->t->trip_count, -together);
    ir_for trips = br_ir_for(&l->b, "trip", br_ir_convert(&l->b, IR_I64, first),
                             br_ir_convert(&l->b, IR_I64, end));
    br_prefetch_panels(p->t, tiled, trips.index);
    for (int i = 0; i < together; i++) {
        p->trip = op_int(l, IR_ADD, trips.index, i);
        br_jam_trip(jam, tiled->loop, op2(l, IR_ADD, p->t->first_trip, p->trip));
    }
    br_ir_end_for(&l->b, trips, together);
    return end;
}

static void run_stretch(br_jam *jam, const br_tiled_loop *tiled, bool is_quick) {
    br_tile_pass *p = jam->data;
    load_carried(jam, tiled);
    p->is_quick = is_quick;
    ir_inst *done = i32(jam->l, 0);
    if (p->t->unroll > 1 && !has_quick_form(p->t, tiled))
        done = run_trips(jam, tiled, done, p->t->unroll);
    run_trips(jam, tiled, done, 1);
    p->is_quick = false;
}

/* A quick stretch that may be wrong is not stored, and so can be run again as it is written. */
static void advance(br_jam *jam, const br_tiled_loop *tiled) {
    br_tiles *t = ((br_tile_pass *)jam->data)->t;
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
    const br_tile_pass *p = jam->data;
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
    const br_tile_pass *p = jam->data;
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
    const br_tile_pass *p = jam->data;
    for (size_t number = 0; number < p->number + p->advances; number++) {
        const br_tiled_loop *tiled = &p->t->tiled.items[number];
        for (size_t i = 0; i < tiled->carried.count && tiled->call == jam->call; i++)
            if (tiled->carried.items[i].inst == inst && inst->op != IR_VAR)
                return carried_value(jam, &tiled->carried.items[i], gang);
    }
    return NULL;
}

static ir_inst *replace(br_jam *jam, const ir_inst *inst, const ir_inst *model, int gang) {
    const br_tile_pass *p = jam->data;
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

br_element *br_run_pass(br_tile_pass *p, const br_place *places, int count) {
    return br_jam_elements(&(br_jam){p->t->l, p->t->first_call, .takes_all_calls = true,
                                     .places = places, .count = count, .run = 1,
                                     .is_by_element = true, .build_loop = build_loop,
                                     .supply = supply, .replace = replace, .data = p});
}
