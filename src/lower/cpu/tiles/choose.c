/* choose.c: which loops are tiled, how each read is served, and the sizes of tiles and blocks. */
#include "lower/cpu/tiles/reads.h"
#include "lower/cpu/tiles/tiles.h"

enum {
    MAX_PACKED_WORDS = 16,  /* of all panels together, for one element and one trip */
    MAX_CARRIED_WORDS = 32, /* of one loop */
    MAX_TILE_COST = 64,     /* of one trip; more has enough independent work */
    LIGHT_COST = 8,         /* of one element's trip, which takes less than gathering for it */
    SPARE_REGISTERS = 2,
    MAX_HEIGHT = 8,
    LOW_TILE = 6,
    MAX_SIDE_BY_SIDE = 4,
    MAX_WIDTH = 64,
    SQUARE_SIDE = 16 /* a line of the cache, in words */
};

enum {
    PANEL_BYTES = 16 << 10, /* of one column of tiles, which stay in the nearest cache */
    LONG_STRETCH = 256,
    TURNED_STRETCH = 64,
    STREAMED_STRETCH = 16, /* rows of memory that a processor can follow at once */
    PACKED_ROWS = 256,
    PACKED_CELLS = 1 << 17,
    TRANSPOSED_ROWS = 128,
    TRANSPOSED_CELLS = 1 << 14,
    PLAIN_ROWS = 16,
    PLAIN_CELLS = 1 << 13
};

static int words_of(ir_type type) {
    return br_ir_type_size(type) == 8 ? 2 : 1;
}

typedef struct survey {
    br_tiles *t;
    int call;
    const ir_loops *loops;
    const ir_loop *loop;
    br_tiled_loop *tiled;
    bool *is_read, *is_counted; /* by id */
    /* For the loop at hand: */
    int own_words, shared_words; /* in registers: for each gang, and for all */
    int cost;
    bool has_wide;
} survey;

static void note_read_var(ir_inst *inst, void *data) {
    survey *s = data;
    if (inst->op == IR_GET && !s->loops->counter_of[inst->id])
        s->is_read[inst->ref->id] = true;
}

static void note_register(survey *s, const ir_inst *value) {
    unsigned depends = s->loops->depends[value->id];
    int down = s->t->down;
    if (s->is_counted[value->id] || !(depends & (IR_ON_ELEMENT | IR_ON_STATE | IR_ON_DEVICE)))
        return;
    s->is_counted[value->id] = true;
    if (value->op == IR_VAR || depends & IR_ON_ELEMENT || (depends & 1 && depends >> down & 1))
        s->own_words += words_of(value->type);
    else if (depends & 1)
        s->shared_words += words_of(value->type);
}

/* Ids grow inwards, so what is lower than the loop's was made before it. */
static void note_in_loop(ir_inst *inst, void *data) {
    survey *s = data;
    unsigned depends = s->loops->depends[inst->id];
    int outside = s->loop->inst->id;
    if (inst->op == IR_SET && s->is_read[inst->ref->id] && !s->is_counted[inst->ref->id]) {
        if (inst->ref->id < outside)
            BR_PUSH(s->t->l->arena, &s->tiled->carried,
                    (br_carried){inst->ref, br_extreme_of(s->loop, inst->ref)});
        s->has_wide |= words_of(inst->ref->type) == 2;
        note_register(s, inst->ref);
    }
    for (int i = 0; i < inst->arg_count; i++)
        if (inst->args[i]->id < outside)
            note_register(s, inst->args[i]);
    if (inst->op == IR_GATHER && s->t->down && !(depends >> s->t->down & 1))
        note_register(s, inst);
    if (inst->op != IR_GATHER && depends & (IR_ON_ELEMENT | IR_ON_STATE | IR_ON_DEVICE))
        s->cost += br_ir_ops[inst->op].cost;
}

static const ir_loop *outermost(const ir_loop *loop) {
    while (loop && loop->outer)
        loop = loop->outer;
    return loop;
}

static bool has_moving_read(const ir_loops *loops, const ir_loop *loop) {
    for (size_t i = 0; i < loops->reads.count; i++) {
        const ir_read *read = loops->reads.items[i];
        if (outermost(read->loop) == loop && read->depends & IR_ON_TRIPS)
            return true;
    }
    return false;
}

static int carried_words(const br_tiled_loop *tiled) {
    int words = 0;
    for (size_t i = 0; i < tiled->carried.count; i++)
        words += words_of(tiled->carried.items[i].var->type);
    return words;
}

static void consider_loop(survey *all, const ir_loop *loop) {
    br_tiles *t = all->t;
    br_tiled_loop tiled = {loop, all->call};
    survey s = {t,
                all->call,
                all->loops,
                loop,
                &tiled,
                all->is_read,
                BR_NEW(t->l->arena, bool, all->loops->function.id_count)};
    br_ir_visit(&loop->inst->body, note_in_loop, &s);
    if (!has_moving_read(s.loops, loop) || carried_words(&tiled) > MAX_CARRIED_WORDS)
        return;
    BR_PUSH(t->l->arena, &t->tiled, tiled);
    all->own_words = (int)br_max(all->own_words, s.own_words);
    all->shared_words = (int)br_max(all->shared_words, s.shared_words);
    all->cost = (int)br_max(all->cost, s.cost);
    all->has_wide |= s.has_wide;
}

/* Only a loop that runs at most once can be cut out of its kernel. */
static void find_loops(survey *all, const ir_list *list) {
    IR_EACH (inst, list) {
        if (all->loops->loop_of[inst->id])
            consider_loop(all, all->loops->loop_of[inst->id]);
        if (inst->op != IR_LOOP) {
            find_loops(all, &inst->body);
            find_loops(all, &inst->otherwise);
        }
    }
}

static const br_tiled_loop *tiled_around(const br_tiles *t, int call, const ir_read *read) {
    for (size_t i = 0; i < t->tiled.count; i++)
        if (t->tiled.items[i].call == call && t->tiled.items[i].loop == outermost(read->loop))
            return &t->tiled.items[i];
    return NULL;
}

static bool can_unclamp(const br_tiles *t, const ir_read *read) {
    for (int index = 0; index < read->gather->arg_count; index++) {
        const int *slopes = read->slopes[index];
        if (!ir_is_integer(read->gather->args[index]->type) || slopes[t->down] == IR_UNSTEADY)
            return false;
        for (int depth = 0; depth <= read->loop->depth; depth++)
            if (slopes[IR_AXES + depth] == IR_UNSTEADY)
                return false;
    }
    return br_suits_lanes(read, 0);
}

/* Within one tile, registers share what the rows have in common. */
static bool is_shared_by_tiles(const br_tiles *t, const ir_read *read) {
    const br_shape_class *shapes = &t->l->group->shapes;
    bool is_one_tile = shapes->few_rows > 0 && shapes->few_rows <= LOW_TILE;
    return !br_moves_along(read, t->down) &&
           !(is_one_tile && !shapes->short_rows && can_unclamp(t, read));
}

static br_read_role role_of(const br_tiles *t, const br_tile_read *from, bool may_pack) {
    const ir_read *read = from->read;
    if (!read->loop)
        return may_pack && t->down && br_is_transposed(read, 0, t->down) ? BR_READ_TRANSPOSED
                                                                         : BR_READ_PLAIN;
    if (!from->tiled || !(read->depends & IR_ON_TRIPS))
        return BR_READ_PLAIN;
    if (may_pack && !read->loop->outer) {
        if (!br_moves_along(read, 0))
            return BR_READ_ROW_PANEL;
        if (t->down ? is_shared_by_tiles(t, read) : br_is_transposed(read, 0, IR_AXES))
            return BR_READ_COLUMN_PANEL;
    }
    return can_unclamp(t, read) ? BR_READ_UNCLAMPED : BR_READ_PLAIN;
}

static int read_words(const ir_read *read) {
    int words = 0;
    for (size_t i = 0; i < read->scalars.count; i++)
        words += words_of(read->scalars.items[i]->type);
    return words;
}

static void assign_roles(br_tiles *t) {
    int room = MAX_PACKED_WORDS;
    for (int call = 0; call < t->l->group->call_count; call++) {
        const ir_loops *loops = br_loops_of(t->l->group, call);
        for (size_t i = 0; loops && i < loops->reads.count; i++) {
            const ir_read *read = loops->reads.items[i];
            br_tile_read from = {call, read, tiled_around(t, call, read)};
            from.role = role_of(t, &from, read_words(read) <= room);
            if (from.role >= BR_READ_COLUMN_PANEL)
                room -= read_words(read);
            if (from.role != BR_READ_PLAIN)
                BR_PUSH(t->l->arena, &t->reads, from);
        }
    }
}

bool br_tiles_have(const br_tiles *t, const br_tiled_loop *tiled, br_read_role role) {
    for (size_t i = 0; i < t->reads.count; i++)
        if (t->reads.items[i].tiled == tiled && t->reads.items[i].role == role)
            return true;
    return false;
}

static int packed_words(const br_tiles *t, br_read_role role) {
    int words = 0;
    for (size_t i = 0; i < t->reads.count; i++)
        words += t->reads.items[i].role == role ? read_words(t->reads.items[i].read) : 0;
    return words;
}

/* What a block keeps for each of its elements. */
static int cell_words(const br_tiles *t) {
    int words = packed_words(t, BR_READ_TRANSPOSED);
    for (size_t i = 0; i < t->tiled.count; i++)
        words += carried_words(&t->tiled.items[i]);
    return (int)br_max(words, 1);
}

static int count_gangs(const br_tiles *t, const survey *all, int parts) {
    int registers = (t->l->target->simd == BR_SIMD_AVX512 ? 32 : 16) - SPARE_REGISTERS;
    int64_t gangs = (registers / parts - all->shared_words) / br_max(all->own_words, 1);
    gangs = br_max(br_min(gangs, MAX_TILE_COST / br_max(all->cost, 1)), 1);
    if (!t->down && packed_words(t, BR_READ_COLUMN_PANEL) > 0)
        return 1;
    if (!t->down)
        return (int)br_power_at_most(br_min(br_min(gangs, MAX_SIDE_BY_SIDE), MAX_WIDTH / t->lanes));
    int rows = t->l->group->shapes.few_rows;
    gangs = br_min(gangs, MAX_HEIGHT);
    return (int)(rows ? br_ceil_div(rows, br_ceil_div(rows, gangs)) : gangs);
}

/* What a loop carries takes two registers in each gang. */
static void size_tile(br_tiles *t, const survey *all) {
    int parts = all->has_wide ? 1 : 2;
    t->lanes = t->tiled.count > 0 ? parts * br_simd_lanes(t->l->target->simd) : SQUARE_SIDE;
    t->gangs = t->tiled.count > 0 ? count_gangs(t, all, parts) : 1;
    t->width = t->down ? t->lanes : t->gangs * t->lanes;
    t->height = t->down ? t->gangs : 1;
}

/* Whether each trip takes the lanes to a row of memory that no other row of the tile has read. */
static bool walks_down(const br_tiles *t) {
    for (size_t i = 0; i < t->reads.count; i++) {
        const ir_read *read = t->reads.items[i].read;
        if (t->reads.items[i].role == BR_READ_UNCLAMPED && br_moves_along(read, 0) &&
            !(t->down && br_moves_along(read, t->down)) && !br_suits_lanes(read, IR_AXES) &&
            br_row_step(read, IR_AXES) != -1)
            return true;
    }
    return false;
}

static int choose_stretch(const br_tiles *t) {
    int bytes = 4 * packed_words(t, BR_READ_COLUMN_PANEL) * t->lanes;
    if (bytes == 0)
        return walks_down(t) ? STREAMED_STRETCH : LONG_STRETCH;
    int64_t trips = br_min(PANEL_BYTES / bytes, t->down ? LONG_STRETCH : TURNED_STRETCH);
    return (int)br_max(br_power_at_most(trips), t->lanes);
}

/* A block that packs is large, to use each panel often. A lone row of tiles shares nothing that it
 * packs, and is narrow, to keep to the same rows of memory. */
static void size_block(br_tiles *t) {
    int64_t rows = t->down ? PLAIN_ROWS : 1, cells = PLAIN_CELLS;
    if (packed_words(t, BR_READ_COLUMN_PANEL) > 0) {
        rows = t->down ? PACKED_ROWS / br_max(packed_words(t, BR_READ_ROW_PANEL), 1) : 1;
        cells = t->down ? br_min(PACKED_CELLS, rows * 2 * PACKED_ROWS * cell_words(t)) : t->width;
    } else if (packed_words(t, BR_READ_TRANSPOSED) > 0) {
        rows = TRANSPOSED_ROWS;
        cells = TRANSPOSED_CELLS;
    }
    t->most_rows = (int)br_round_up(rows, t->height);
    t->most_columns = (int)br_round_up(br_max(cells / cell_words(t) / rows, 1), t->width);
}

static bool is_worthwhile(const br_tiles *t, const survey *all) {
    if (t->l->group->shapes.short_rows && all->cost > LIGHT_COST)
        return false;
    return t->gangs > 1 || packed_words(t, BR_READ_COLUMN_PANEL) > 0 ||
           packed_words(t, BR_READ_TRANSPOSED) > 0;
}

bool br_choose_tiles(br_tiles *t) {
    survey all = {t};
    t->first_call = -1;
    for (; all.call < t->l->group->call_count; all.call++) {
        if (!(all.loops = br_loops_of(t->l->group, all.call)))
            continue;
        if (t->first_call < 0)
            t->first_call = all.call;
        all.is_read = BR_NEW(t->l->arena, bool, all.loops->function.id_count);
        br_ir_visit(&all.loops->function.body, note_read_var, &all);
        find_loops(&all, &all.loops->function.body);
    }
    assign_roles(t);
    size_tile(t, &all);
    t->stretch = choose_stretch(t);
    size_block(t);
    return is_worthwhile(t, &all);
}
