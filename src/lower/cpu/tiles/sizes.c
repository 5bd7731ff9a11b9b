/* sizes.c: how large tiles, stretches and blocks are. */
#include "lower/cpu/tiles/tiles.h"

enum {
    MAX_TILE_COST = 32, /* of one trip; more has enough independent work */
    LIGHT_COST = 8,     /* of one element's trip, which takes less than gathering for it */
    SPARE_REGISTERS = 2,
    MAX_HEIGHT = 8,
    MAX_SIDE_BY_SIDE = 4,
    MAX_WIDTH = 64,
    SQUARE_SIDE = 16 /* a line of the cache, in words */
};

enum {
    PANEL_BYTES = 16 << 10, /* of one column of tiles, which stay in the nearest cache */
    UNROLLED_TRIPS = 4,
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

/* What a gang needs in the most demanding of the tiled loops. */
typedef struct demand {
    int own_words, shared_words; /* in registers: for each gang, and for all */
    int cost;
    bool has_wide;
} demand;

static int trip_cost(const ir_loops *loops) {
    int most = 0;
    for (size_t i = 0; i < loops->loops.count; i++) {
        int cost = 0;
        for (int axes = 1; axes <= IR_ON_AXES; axes++)
            cost += loops->loops.items[i]->work[axes];
        most = (int)br_max(most, cost);
    }
    return most;
}

static void add_demand(const br_tiles *t, const br_tiled_loop *tiled, demand *all) {
    const ir_loops *loops = br_loops_of(t->l->group, tiled->call);
    int own = 0, shared = 0;
    for (int axes = 1; axes <= IR_ON_AXES; axes++)
        *(axes >> t->down & 1 ? &own : &shared) += loops->held[axes];
    for (size_t i = 0; i < loops->reads.count && t->down; i++) {
        const ir_read *read = loops->reads.items[i];
        if (read->loop && br_moves_along(read, 0) && !br_moves_along(read, t->down))
            shared += br_read_words(read);
    }
    for (size_t i = 0; i < tiled->carried.count; i++)
        all->has_wide |= br_words_of(tiled->carried.items[i].inst->type) == 2;
    all->own_words = (int)br_max(all->own_words, own);
    all->shared_words = (int)br_max(all->shared_words, shared);
    all->cost = (int)br_max(all->cost, trip_cost(loops));
}

static int packed_words(const br_tiles *t, br_read_role role) {
    int words = 0;
    for (size_t i = 0; i < t->reads.count; i++)
        words += t->reads.items[i].role == role ? br_read_words(t->reads.items[i].read) : 0;
    return words;
}

/* What a block keeps for each of its elements. */
static int cell_words(const br_tiles *t) {
    int words = packed_words(t, BR_READ_TRANSPOSED);
    for (size_t i = 0; i < t->tiled.count; i++)
        words += br_carried_words(&t->tiled.items[i]);
    return (int)br_max(words, 1);
}

static int count_gangs(const br_tiles *t, const demand *all, int parts) {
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
static void size_tile(br_tiles *t, const demand *all) {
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

/* With one narrow instruction for each register, counting and prefetching would take a fifth of a
 * trip, which a processor that shares its core cannot hide. */
static int choose_unrolling(const br_tiles *t, const demand *all) {
    bool is_bare = all->cost <= (all->has_wide ? 2 : 1) && t->height > 1 &&
                   packed_words(t, BR_READ_COLUMN_PANEL) > 0;
    return is_bare && t->l->target->simd == BR_SIMD_AVX2 ? UNROLLED_TRIPS : 1;
}

static bool is_worthwhile(const br_tiles *t, const demand *all) {
    if (t->l->group->shapes.short_rows && all->cost > LIGHT_COST)
        return false;
    return t->gangs > 1 || packed_words(t, BR_READ_COLUMN_PANEL) > 0 ||
           packed_words(t, BR_READ_TRANSPOSED) > 0;
}

bool br_size_tiles(br_tiles *t) {
    demand all = {0};
    for (size_t i = 0; i < t->tiled.count; i++)
        add_demand(t, &t->tiled.items[i], &all);
    size_tile(t, &all);
    t->unroll = choose_unrolling(t, &all);
    t->stretch = choose_stretch(t);
    size_block(t);
    return is_worthwhile(t, &all);
}
