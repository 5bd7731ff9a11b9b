/* cpu_tiles.c: whether a CPU's map may run in tiles, and the blocks that a launch is cut into. */
#include "lower/cpu/tiles/reads.h"
#include "lower/jam.h"
#include "plan/launcher.h"

enum {
    LEAST_WORK = 1 << 19, /* in trips of all elements; less does not pay for the passes */
    LEAST_TRANSPOSED = 1 << 16,
    LEAST_SHORT_ROW = 8,   /* where plain lanes would cross rows, and gather everything */
    LEAST_WIDTH = 16,      /* of tiles with rows */
    LEAST_LONE_WIDTH = 64, /* and with one row */
    LEAST_SQUARE = 16,
    FEW_ROWS = 24
};

/* The trips that pay for a block's passes, by what the tiles save. */
enum { TO_SHARE_GATHERS = 2, TO_SAVE_CLAMPS = 8, TO_SHARE_LOADS = 16, TO_TURN_ROWS = 32 };

/* The trips of the innermost loop around a read, in all. */
static double trips_of(const br_wiring *wiring, int call, const ir_read *read) {
    ir_point point = br_call_point(wiring, call);
    double trips = 1;
    for (const ir_loop *loop = read->loop; loop; loop = loop->outer)
        trips *= (double)br_ir_trips(br_loops_of(&wiring->group, call), loop, &point);
    return trips;
}

static bool can_tile(const br_wiring *wiring) {
    for (int call = 0; call < wiring->group.call_count; call++) {
        const ir_summary *summary = wiring->group.calls[call].summary;
        const ir_loops *loops = br_loops_of(&wiring->group, call);
        ir_point point = br_call_point(wiring, call);
        if (summary->has_scatter || summary->private_bytes > 0)
            return false;
        for (size_t i = 0; loops && i < loops->loops.count; i++)
            if (br_ir_trips(loops, loops->loops.items[i], &point) < 0)
                return false;
    }
    return true;
}

/* How much a read gains from tiles whose rows follow the axis, or for 0 from tiles of one row. */
static int gain_of(const ir_read *read, int axis) {
    if (!read->loop)
        return axis > 0 && br_is_transposed(read, 0, axis) ? 4 : 0;
    if (!(read->depends & IR_ON_TRIPS))
        return 0;
    if (axis == 0)
        return br_is_transposed(read, 0, IR_AXES) ? 4 : 1;
    return br_moves_along(read, 0) && !br_moves_along(read, axis) ? 8 : 2;
}

static int least_trips(const br_shape_class *shapes, const ir_read *read, int axis) {
    if (!br_moves_along(read, 0))
        return TO_SHARE_LOADS;
    if (axis > 0 && !br_moves_along(read, axis))
        return br_suits_lanes(read, 0) && !shapes->short_rows ? TO_SHARE_LOADS : TO_SHARE_GATHERS;
    return br_suits_lanes(read, 0) ? TO_SAVE_CLAMPS : TO_TURN_ROWS;
}

static bool pays(const br_shape_class *shapes, const br_box *box, const ir_read *read, int axis,
                 double trips) {
    int64_t width = box->shape.extent[0], rows = box->shape.extent[axis];
    if (trips * (double)br_shape_count(&box->shape) < (read->loop ? LEAST_WORK : LEAST_TRANSPOSED))
        return false;
    if (!read->loop)
        return width >= LEAST_SQUARE && rows >= LEAST_SQUARE;
    if (trips < least_trips(shapes, read, axis))
        return false;
    if (axis == 0)
        return width >= LEAST_LONE_WIDTH;
    return width >= (shapes->short_rows ? LEAST_SHORT_ROW : LEAST_WIDTH) && rows > 1;
}

bool br_try_cpu_tiles(const br_launcher *run, const br_box *box) {
    br_wiring *wiring = run->wiring;
    const br_settings *settings = run->graph->settings;
    br_shape_class *shapes = &wiring->group.shapes;
    if (!can_tile(wiring))
        return false;
    double gains[BR_MAX_RANK] = {0};
    for (int call = 0; call < wiring->group.call_count; call++) {
        const ir_loops *loops = br_loops_of(&wiring->group, call);
        for (size_t i = 0; loops && i < loops->reads.count; i++) {
            const ir_read *read = loops->reads.items[i];
            double trips = trips_of(wiring, call, read);
            for (int axis = 0; axis < shapes->rank; axis++)
                if (settings->debug.large || pays(shapes, box, read, axis, trips))
                    gains[axis] += gain_of(read, axis) * (trips + 1);
        }
    }
    for (int axis = 1; axis < shapes->rank; axis++)
        if (gains[axis] > gains[shapes->down_axis])
            shapes->down_axis = (uint8_t)axis;
    shapes->cpu_tiles = gains[shapes->down_axis] > 0;
    int64_t rows = box->shape.extent[shapes->down_axis];
    if (shapes->down_axis && rows < FEW_ROWS)
        shapes->few_rows = (uint8_t)rows;
    return shapes->cpu_tiles;
}

static int64_t most_trips(const br_wiring *wiring) {
    double most = 1;
    for (int call = 0; call < wiring->group.call_count; call++) {
        const ir_loops *loops = br_loops_of(&wiring->group, call);
        for (size_t i = 0; loops && i < loops->reads.count; i++) {
            double trips = trips_of(wiring, call, loops->reads.items[i]);
            most = trips > most ? trips : most;
        }
    }
    return most < IR_MOST_TRIPS ? (int64_t)most : IR_MOST_TRIPS;
}

/* One side of the box, cut into blocks of `step`. */
typedef struct side {
    int64_t extent, unit, step, count;
} side;

static void cut_side(side *s, int64_t longest) {
    int64_t units = br_ceil_div(s->extent, s->unit);
    s->step = br_ceil_div(units, br_ceil_div(units, longest / s->unit)) * s->unit;
    s->count = br_ceil_div(s->extent, s->step);
}

/* Whether the last round of blocks leaves few threads idle, and a slow one can be relieved. */
static bool is_even(int64_t blocks, int threads) {
    return blocks >= 2 * threads && 8 * br_round_up(blocks, threads) <= 9 * blocks;
}

/* Large blocks pack the least, so the longer side is cut only until the threads have equal work. */
void br_cut_cpu_tiles(const br_launcher *run, br_piece *piece) {
    const br_wiring *wiring = run->wiring;
    const br_tiling *tiling = &run->plan->tiling;
    if (tiling->most_rows == 0)
        return;
    piece->box = run->tiled_box;
    int down = wiring->group.shapes.down_axis;
    side across = {piece->box.shape.extent[0], tiling->least_chunk};
    side rows = {down ? piece->box.shape.extent[down] : 1, tiling->least_rows};
    int64_t layers = br_shape_count(&piece->box.shape) / across.extent / rows.extent;
    int64_t trips = most_trips(wiring);
    cut_side(&across, tiling->most_chunk);
    cut_side(&rows, tiling->most_rows);
    while (
        !is_even(layers * across.count * rows.count, run->graph->here->device.target.processors) &&
        across.step * rows.step * trips > 2 * tiling->task) {
        bool cuts_rows =
            rows.step > rows.unit && (rows.step > across.step || across.step == across.unit);
        side *longer = cuts_rows ? &rows : &across;
        if (longer->step == longer->unit)
            break;
        cut_side(longer, longer->step - longer->unit);
    }
    piece->figures[BR_SCALAR_TILE_WIDTH] = across.step;
    piece->figures[BR_SCALAR_TILE_HEIGHT] = rows.step;
    piece->blocks = layers * across.count * rows.count;
    piece->block_elements = across.step * rows.step * trips;
}
