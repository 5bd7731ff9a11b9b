#include "lower/gpu/tiles/panels.h"

#include <stdlib.h>

enum { WORD = 4, SPARE_REGISTERS = 16, SMALL_TEAM = 16 };

int br_copies(const br_gpu_tile *tile, unsigned axes) {
    return (axes & 1 ? tile->each[BR_ACROSS] : 1) *
           (axes >> tile->down & 1 ? tile->each[BR_DOWN] : 1);
}

int br_sum_copies(const br_gpu_tile *tile, const int by_axes[IR_ON_AXES + 1]) {
    int sum = 0;
    for (unsigned axes = 0; axes <= IR_ON_AXES; axes++)
        sum += by_axes[axes] ? by_axes[axes] * br_copies(tile, axes) : 0;
    return sum;
}

int br_read_width(const br_group *group, int call, const ir_read *read) {
    const ir_layout *type = group->wires[br_wire_of_read(group, call, read)].param->type;
    return type->size > 8 ? 1 : (int)br_min(br_elements_per_access(type), BR_LONGEST_RUN);
}

static void add_candidates(const br_group *group, bool in_loops, br_candidates *found) {
    for (int call = 0; call < group->call_count; call++) {
        const ir_loops *loops = br_loops_of(group, call);
        for (size_t i = 0; loops && i < loops->reads.count && found->count < BR_MAX_PANELS; i++) {
            const ir_read *read = loops->reads.items[i];
            if (in_loops ? read->depends & IR_ON_TRIPS : br_ir_turned_axis(read) > 0) {
                found->items[found->count].call = call;
                found->items[found->count++].read = read;
            }
        }
    }
}

br_candidates br_panel_candidates(const br_group *group) {
    br_candidates found = {0};
    add_candidates(group, true, &found);
    if (found.count == 0)
        add_candidates(group, false, &found);
    return found;
}

static bool is_nest(const ir_loops *loops, const ir_loop *loop) {
    for (size_t i = 0; i < loops->loops.count; i++)
        if (loops->loops.items[i]->outer == loop && loops->loops.items[i]->has_inner)
            return false;
    return loop->has_inner;
}

/* The loop whose slabs would hold the read, or NULL. */
static const ir_loop *slab_loop(const ir_loops *loops, const ir_read *read,
                                const br_gpu_tile *tile) {
    const ir_loop *loop = read->loop;
    if (tile->inner && loop->outer && is_nest(loops, loop->outer))
        return loop->outer;
    return !loop->has_inner || (tile->inner && is_nest(loops, loop)) ? loop : NULL;
}

static int direction_of(const br_panel *panel, const br_gpu_tile *tile, br_way way) {
    return way <= BR_DOWN ? br_way_axis(tile, way)
                          : IR_AXES + panel->loop->depth + (way == BR_INNER);
}

static bool varies(const br_panel *panel, const br_gpu_tile *tile, br_way way) {
    if (br_way_length(tile, way) <= 1 || (way > BR_DOWN && !panel->loop))
        return false;
    int direction = direction_of(panel, tile, way);
    return direction < IR_DIRECTIONS && panel->read->depends >> direction & 1;
}

/* Whether a step in one direction moves all indices as `sign` steps in the other do. */
static bool moves_like(const ir_read *read, int one, int other, int sign) {
    for (int i = 0; i < read->gather->arg_count; i++) {
        int slope = read->slopes[i][other];
        if (slope == IR_STEADY || slope == IR_UNSTEADY || read->slopes[i][one] != sign * slope)
            return false;
    }
    return true;
}

static bool join_side(const br_panel *panel, const br_gpu_tile *tile, br_side *side, br_way way) {
    if (way <= BR_DOWN || side->way > BR_DOWN || side->added != BR_NO_WAY)
        return false;
    int own = direction_of(panel, tile, side->way), other = direction_of(panel, tile, way);
    side->falls = moves_like(panel->read, other, own, -1);
    if (!side->falls && !moves_like(panel->read, other, own, 1))
        return false;
    side->added = way;
    side->length += br_way_length(tile, way) - 1;
    return true;
}

/* Columns are what a thread reads several of at once: its own elements, or else the next trips. */
static bool find_sides(br_panel *panel, const br_gpu_tile *tile) {
    static const br_way order[] = {BR_ACROSS, BR_DOWN, BR_INNER, BR_SLAB};
    br_side *const sides[] = {&panel->columns, &panel->rows};
    int count = 0;
    panel->rows = panel->columns = (br_side){BR_NO_WAY, BR_NO_WAY, .length = 1};
    for (size_t i = 0; i < BR_COUNTOF(order); i++) {
        br_way way = order[i];
        if (!varies(panel, tile, way) || join_side(panel, tile, sides[0], way) ||
            join_side(panel, tile, sides[1], way))
            continue;
        if (count == 2)
            return false;
        *sides[count++] = (br_side){way, BR_NO_WAY, .length = br_way_length(tile, way)};
    }
    if (panel->columns.added != BR_NO_WAY)
        panel->columns.length = (int)br_round_up(panel->columns.length, BR_LONGEST_RUN);
    return count > 0;
}

static int row_slope(const br_panel *panel, const br_gpu_tile *tile, const br_side *side) {
    return side->way == BR_NO_WAY ? 0
                                  : panel->read->slopes[0][direction_of(panel, tile, side->way)];
}

/* Lower is better. */
static int distance_in_memory(int slope) {
    return slope == 0             ? INT32_MAX
           : slope == IR_STEADY   ? INT32_MAX - 1
           : slope == IR_UNSTEADY ? INT32_MAX - 2
                                  : abs(slope);
}

/* What no two elements share gets a panel only to load it in whole rows. */
static bool is_worthwhile(const br_panel *panel, const br_gpu_tile *tile) {
    if (!panel->loop)
        return panel->is_turned;
    bool is_shared = br_has_halo(panel);
    for (br_way way = BR_ACROSS; way <= BR_DOWN; way++)
        is_shared |= br_way_length(tile, way) > 1 && !varies(panel, tile, way);
    return (varies(panel, tile, BR_SLAB) || varies(panel, tile, BR_INNER)) &&
           (is_shared || distance_in_memory(row_slope(panel, tile, br_loaded_side(panel))) == 1);
}

/* Rows that start in different banks keep the lanes apart that go down a column. */
static int pitch_of(const br_panel *panel, const br_gpu_tile *tile) {
    const br_side *columns = &panel->columns;
    if (!panel->is_turned && panel->rows.added == BR_NO_WAY)
        return columns->length;
    if (panel->is_turned && columns->way <= BR_DOWN && tile->run[columns->way] == 1)
        return columns->length | 1;
    return columns->length | (columns->length % BR_LONGEST_RUN ? 1 : BR_LONGEST_RUN);
}

/* A line with a halo gets a small team, so that few threads idle in its last turn. */
static void form_teams(br_panel *panel, int threads) {
    int runs = br_loaded_side(panel)->length / panel->width, lines = br_line_count(panel);
    int64_t team = br_power_at_least(runs);
    if (team != runs)
        team = br_min(team, br_max(SMALL_TEAM, threads / br_power_at_least(lines)));
    panel->team = (int)br_min(team, threads);
    panel->turns = (int)br_ceil_div(runs, panel->team);
    panel->rounds = (int)br_ceil_div(lines, threads / panel->team);
}

static void lay_out(br_panel *panel, const br_gpu_tile *tile, int widest) {
    const br_side *loaded = br_loaded_side(panel);
    panel->pitch = pitch_of(panel, tile);
    bool is_wide = row_slope(panel, tile, loaded) == 1 && loaded->length % widest == 0 &&
                   loaded->added == BR_NO_WAY && (panel->is_turned || panel->pitch % widest == 0);
    panel->width = is_wide ? widest : 1;
    form_teams(panel, br_tile_threads(tile));
    panel->plane = (int)br_round_up(panel->rows.length * panel->pitch, BR_LONGEST_RUN);
    panel->words = br_read_words(panel->read);
}

/* Loops take turns with the memory. */
static void add_panel(br_panels *panels, br_panel *panel) {
    int ahead = 0;
    for (int i = 0; i < panels->count; i++) {
        const br_panel *other = &panels->items[i];
        if (other->loop == panel->loop && (other->call == panel->call || !panel->loop)) {
            panel->offset += other->plane * other->words * WORD;
            ahead += br_panel_loads(other) * other->width * other->words;
        }
    }
    int end = panel->offset + panel->plane * panel->words * WORD;
    panels->area = (int)br_max(panels->area, end);
    if (br_fetches_ahead(panel->loop))
        panels->ahead =
            (int)br_max(panels->ahead, ahead + br_panel_loads(panel) * panel->width * panel->words);
    panels->bytes = panels->ahead > 0 ? 2 * panels->area : panels->area;
    panels->items[panels->count++] = *panel;
}

static int count_registers(const br_group *group, const br_gpu_tile *tile,
                           const br_panels *panels) {
    int registers = SPARE_REGISTERS + panels->ahead;
    for (int call = 0; call < group->call_count; call++)
        if (br_loops_of(group, call))
            registers += br_sum_copies(tile, br_loops_of(group, call)->held);
    int work = 0;
    for (int i = 0; i < panels->count; i++) {
        const br_panel *panel = &panels->items[i];
        if (panel->loop)
            work = (int)br_max(work, panel->read->loop->work[IR_ON_AXES] +
                                         panel->read->loop->work[1 | 1 << tile->down]);
        registers += panel->words * br_copies(tile, panel->read->depends) +
                     (br_fetches_ahead(panel->loop) ? br_panel_loads(panel) : 0);
    }
    /* Long work on each element overlaps best if their intermediate values all have room. */
    return registers + br_copies(tile, IR_ON_AXES) * (int)br_min(br_max(work - 2, 0) / 2, 8);
}

void br_plan_panels(const br_group *group, const br_candidates *candidates, const br_gpu_tile *tile,
                    br_panels *panels) {
    panels->count = panels->area = panels->bytes = panels->ahead = 0;
    for (int i = 0; i < candidates->count; i++) {
        br_panel panel = {candidates->items[i].call, candidates->items[i].read};
        if (panel.read->depends & IR_ON_TRIPS &&
            !(panel.loop = slab_loop(br_loops_of(group, panel.call), panel.read, tile)))
            continue;
        if (!find_sides(&panel, tile))
            continue;
        panel.is_turned = distance_in_memory(row_slope(&panel, tile, &panel.rows)) <
                          distance_in_memory(row_slope(&panel, tile, &panel.columns));
        if (!is_worthwhile(&panel, tile))
            continue;
        lay_out(&panel, tile,
                tile->wide >> i & 1 ? br_read_width(group, panel.call, panel.read) : 1);
        add_panel(panels, &panel);
    }
    panels->registers = count_registers(group, tile, panels);
}
