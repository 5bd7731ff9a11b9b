/* shared.h: the code that fills a panel and reads it. */
#ifndef BR_LOWER_GPU_TILES_SHARED_H
#define BR_LOWER_GPU_TILES_SHARED_H

#include "lower/gpu/tiles/panels.h"

/* Where a thread is, in one way: at `base`, a multiple of `multiple`, plus a number. */
typedef struct br_cursor {
    ir_inst *base;
    int multiple;
} br_cursor;

typedef struct br_shared {
    br_lowering *l;
    const br_gpu_tile *tile;
    ir_inst *memory;              /* a pointer to the panels */
    ir_inst *origin[BR_MAX_RANK]; /* of the tile, within the box */
    ir_inst *half;                /* i32: the byte at which the slab at hand starts */
    br_cursor cursors[BR_NO_WAY + 1];
} br_shared;

/* Loads a thread's share of a panel. `trips` are those of the loops around the panel's, and then
 * the slab's first. Returns br_fetched_count values. */
ir_inst **br_fetch_panel(const br_shared *s, const br_panel *panel, ir_inst *const *trips);
void br_fill_panel(const br_shared *s, const br_panel *panel, ir_inst *const *values);

/* Both of those, a part at a time. */
void br_copy_to_panel(const br_shared *s, const br_panel *panel, ir_inst *const *trips);

static inline int br_fetched_count(const br_panel *panel) {
    return br_panel_loads(panel) * panel->width * (int)panel->read->scalars.count;
}

/* Room to remember the cells that were read while the cursors stay where they are. */
ir_inst **br_no_cells(const br_shared *s, const br_panel *panel);

/* The read's scalar number `scalar`, so many `steps` in each way from the cursors. */
ir_inst *br_read_panel(const br_shared *s, const br_panel *panel, ir_inst **cells, int scalar,
                       const int steps[BR_NO_WAY + 1]);

#endif
