/* panels.h: what a tiled map keeps in shared memory.
 *
 * A block takes a tile of the output, and goes through a counted loop a *slab* of trips at a time.
 * A *panel* holds one read's values for the tile and the slab, in a plane for each scalar. It has
 * two sides, so the read may vary in two *ways*, or more where they only occur as a sum, as in
 * a[x + k]. That side is then longer by a halo. */
#ifndef BR_LOWER_GPU_TILES_PANELS_H
#define BR_LOWER_GPU_TILES_PANELS_H

#include "lower/jam.h"

typedef enum br_way {
    BR_ACROSS, /* axis 0 */
    BR_DOWN,   /* the tile's other axis */
    BR_SLAB,
    BR_INNER, /* all trips of a loop within the slab's */
    BR_NO_WAY
} br_way;

enum { BR_MAX_PANELS = 8, BR_LONGEST_RUN = 4 };

typedef struct br_side {
    br_way way, added; /* a cell is at `way + added`, or at `way - added + halo` if it `falls` */
    bool falls;
    int length;
} br_side;

typedef struct br_panel {
    int call;
    const ir_read *read;
    const ir_loop *loop; /* the one that is cut into slabs, or NULL outside loops */
    br_side rows, columns;
    bool is_turned; /* neighbours in memory are neighbouring rows */
    int width;      /* the elements that one load from the stream brings */
    /* A `team` of threads loads a line along the loaded side in `turns`, and the block's teams get
     * through the lines in `rounds`. */
    int team, turns, rounds;
    int words;        /* of a cell, in all planes */
    int pitch, plane; /* in cells */
    int offset;       /* in bytes, within its loop's area */
} br_panel;

typedef struct br_panels {
    br_panel items[BR_MAX_PANELS];
    int count;
    int area, bytes; /* what the largest loop takes for one slab, and the block in all */
    int ahead;       /* registers that hold the next slab meanwhile */
    int registers;   /* about, in all */
} br_panels;

/* The reads that may get panels: those in counted loops, or if the group has none, the others. */
typedef struct br_candidates {
    struct {
        int call;
        const ir_read *read;
    } items[BR_MAX_PANELS];
    int count;
} br_candidates;

br_candidates br_panel_candidates(const br_group *group);
void br_plan_panels(const br_group *group, const br_candidates *candidates, const br_gpu_tile *tile,
                    br_panels *panels);

static inline int br_tile_threads(const br_gpu_tile *tile) {
    return tile->threads[BR_ACROSS] * tile->threads[BR_DOWN];
}

static inline int br_way_length(const br_gpu_tile *tile, br_way way) {
    return way <= BR_DOWN    ? tile->threads[way] * tile->each[way]
           : way == BR_SLAB  ? tile->slab
           : way == BR_INNER ? tile->inner
                             : 1;
}

static inline int br_way_axis(const br_gpu_tile *tile, br_way way) {
    return way == BR_DOWN ? tile->down : 0;
}

static inline int br_tile_length(const br_gpu_tile *tile, int axis) {
    return br_way_length(tile, axis == 0 ? BR_ACROSS : axis == tile->down ? BR_DOWN : BR_NO_WAY);
}

static inline int64_t br_tile_count(const br_gpu_tile *tile, const br_shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        count *= br_ceil_div(shape->extent[axis], br_tile_length(tile, axis));
    return count;
}

/* The blocks that a processor has the registers for. */
static inline int br_resident_blocks(const br_gpu_tile *tile, int registers) {
    return (int)br_min((1 << 16) / br_power_at_least(registers) / br_tile_threads(tile), 16);
}

static inline bool br_has_halo(const br_panel *panel) {
    return panel->rows.added != BR_NO_WAY || panel->columns.added != BR_NO_WAY;
}

/* A loop with none inside fetches a slab while it works on the one before. */
static inline bool br_fetches_ahead(const ir_loop *loop) {
    return loop && !loop->has_inner;
}

/* The consecutive elements of a read that one aligned access can take. */
int br_read_width(const br_group *group, int call, const ir_read *read);

/* The side along which the threads load. */
static inline const br_side *br_loaded_side(const br_panel *panel) {
    return panel->is_turned ? &panel->rows : &panel->columns;
}

static inline int br_line_count(const br_panel *panel) {
    return panel->is_turned ? panel->columns.length : panel->rows.length;
}

/* Of a thread, for a slab. */
static inline int br_panel_loads(const br_panel *panel) {
    return panel->turns * panel->rounds;
}

/* Without fetching ahead, a panel is filled in parts that take about a dozen registers. */
static inline int br_rounds_at_once(const br_panel *panel) {
    return (int)br_min(br_ceil_div(12, panel->turns * panel->width * panel->words), panel->rounds);
}

/* How many of a thread's elements differ on these axes. */
int br_copies(const br_gpu_tile *tile, unsigned axes);

/* For all of a thread's elements, the sum of a table by axes. */
int br_sum_copies(const br_gpu_tile *tile, const int by_axes[IR_ON_AXES + 1]);

#endif
