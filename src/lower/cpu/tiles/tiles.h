/* tiles.h: a CPU's schedule for maps that loop over gathers, or read across rows.
 *
 * A block is a rectangle of elements, and takes each tiled loop in passes: it leaves the variables
 * that the loop carries in arrays, advances them a stretch of trips at a time, and at last runs the
 * rest of the calls. In a stretch a *tile* of several gangs stays in registers. Each element does
 * its own operations in their own order. */
#ifndef BR_LOWER_CPU_TILES_TILES_H
#define BR_LOWER_CPU_TILES_TILES_H

#include "lower/cpu/span.h"
#include "lower/cpu/tiles/reads.h"

typedef enum br_read_role {
    BR_READ_PLAIN,
    BR_READ_UNCLAMPED,    /* read in place, with no clamps if the tile stays inside */
    BR_READ_COLUMN_PANEL, /* the same in all rows: packed by trip and then by lane */
    BR_READ_ROW_PANEL,    /* the same in all lanes: packed by row and then by trip */
    BR_READ_TRANSPOSED    /* outside loops: packed for the whole block, as the variables are */
} br_read_role;

typedef struct br_tile_read {
    int call, wire;
    const ir_read *read;
    const struct br_tiled_loop *tiled; /* around it, or NULL */
    br_read_role role;
    ir_inst **arrays; /* one for each of the read's scalars */
    /* Unclamped, as i64: where each gang starts in the buffer, and what a trip adds, by depth. */
    ir_inst **starts, *steps[IR_MAX_NEST];
} br_tile_read;

/* A variable that a loop uses, or a value that it takes from the work before it. */
typedef struct br_carried {
    const ir_inst *inst;
    ir_op extreme; /* as br_extreme_of */
    ir_inst *array;
} br_carried;

typedef struct br_tiled_loop {
    const ir_loop *loop;
    int call;
    BR_LIST(br_carried) carried;
} br_tiled_loop;

static inline int br_carried_words(const br_tiled_loop *tiled) {
    int words = 0;
    for (size_t i = 0; i < tiled->carried.count; i++)
        words += br_words_of(tiled->carried.items[i].inst->type);
    return words;
}

typedef struct br_tiles {
    br_lowering *l;
    BR_LIST(br_tiled_loop) tiled; /* in the order of the calls */
    BR_LIST(br_tile_read) reads;
    int first_call;    /* the jam starts there, and reaches the tiled loops in their order */
    int down;          /* the axis of a block's rows, or 0 if it has one row */
    int lanes, gangs;  /* a tile's gangs lie below each other, or else side by side */
    int width, height; /* of a tile */
    int unroll;        /* trips in one round of the innermost loop */
    int most_rows, most_columns, stretch;

    /* The block. Places within it are i32, and a column is that of a gang's first lane. */
    ir_inst *origin[BR_MAX_RANK];
    ir_inst *box_width, *rows, *columns;
    ir_inst *padded_rows, *padded_columns; /* to whole tiles */

    /* What is being built: */
    ir_inst *row, *column;
    ir_inst *first_trip, *trip_count;
    ir_inst *tile_number; /* within the stretch */
} br_tiles;

typedef struct br_tile_pass {
    br_tiles *t;
    size_t number;  /* of its tiled loop; the last pass has none */
    bool advances;  /* else it starts the loop's variables */
    bool is_quick;  /* while building the trips that have no clamps and quick extremes */
    ir_inst *shift; /* of the last pass's gang within the arrays */
    ir_inst *trip;  /* within the stretch */
} br_tile_pass;

/* choose.c */

/* Finds the tiled loops and their reads. */
void br_choose_tiles(br_tiles *t);

bool br_tiles_have(const br_tiles *t, const br_tiled_loop *tiled, br_read_role role);

/* sizes.c */

/* False if tiles would gain nothing. */
bool br_size_tiles(br_tiles *t);

/* places.c */

void br_find_block(br_tiles *t);

/* The last tile of a row is moved back by this much, so that all its lanes lie in the box. */
ir_inst *br_tile_shift(br_tiles *t, ir_inst *column);

/* The x of a gang's first lane, within the box. */
ir_inst *br_gang_start(br_tiles *t, ir_inst *column);

/* A row past the block's last stands for that one. */
br_place br_block_place(br_tiles *t, ir_inst *row, ir_inst *x);

/* Where a gang's first lane is in an array that covers the block. */
ir_inst *br_block_cell(br_tiles *t, ir_inst *row, ir_inst *column);

/* The row and the column of one of the gangs of the tile at hand. */
ir_inst *br_gang_row(br_tiles *t, int gang);
ir_inst *br_gang_column(br_tiles *t, int gang);

/* Where the read is in its buffer at a point, after clamping, as an i64. */
ir_inst *br_read_index(br_tiles *t, const br_tile_read *from, const br_point *point);

ir_inst *br_tile_array(br_tiles *t, const char *name, ir_type type, int64_t count);
int br_block_cells(const br_tiles *t);

/* calls.c */

/* Builds the calls for gangs at these places, and returns what the wires carry. */
br_element *br_run_pass(br_tile_pass *p, const br_place *places, int count);

/* panels.c */

void br_declare_panels(br_tiles *t);

/* Packs a loop's panels for the stretch at hand, or for NULL the transposed reads. */
void br_pack_panels(br_tiles *t, const br_tiled_loop *tiled);

/* One trip's share of fetching what the next stretch will pack. */
void br_prefetch_panels(br_tiles *t, const br_tiled_loop *tiled, ir_inst *trip);

/* `at` is the trip within the stretch, or for a transposed read the lanes' cells. */
ir_inst *br_panel_value(br_tiles *t, const br_tile_read *from, const ir_inst *gather, int gang,
                        ir_inst *at);

/* unclamped.c */

/* Whether all of the loop's unclamped reads stay inside, for the tile and the stretch at hand. */
ir_inst *br_tile_is_inside(br_tiles *t, const br_tiled_loop *tiled);

ir_inst *br_unclamped_value(br_tiles *t, const br_tile_read *from, const ir_inst *gather, int gang,
                            ir_inst *const *trips);

/* extremes.c */

/* If the loop only folds floats into the variable with MIN, or with MAX, that; else IR_CONST. */
ir_op br_extreme_of(const ir_loop *loop, const ir_inst *var);

/* One comparison in place of such a fold's step. */
ir_inst *br_quick_extreme(br_lowering *l, ir_op op, ir_inst *so_far, ir_inst *next);

/* Whether the result of such steps may differ from that of the true ones. */
ir_inst *br_may_be_inexact(br_lowering *l, ir_op op, ir_inst *result);

#endif
