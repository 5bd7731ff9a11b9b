/* geometry.h: a stencil group's tiles: how they cover a box, and what memory a block needs. */
#ifndef BR_LOWER_STENCIL_GEOMETRY_H
#define BR_LOWER_STENCIL_GEOMETRY_H

#include "lower/stencil/pipeline.h"

/* A br_tile_class, spelt out. */
typedef struct br_geometry {
    const br_target *target;
    const br_group *group;
    const br_pipeline *pipeline;
    int extent[2]; /* of a tile, margins included */
    int cells;     /* GPU: a thread has this many neighbouring cells of a slice, */
    int along;     /* on this axis */
    int threads;   /* or lanes */
    int grain[2];  /* a tile's origin is a multiple of this */
    int margin[2]; /* the cells before the first that a block stores */
    int useful[2]; /* the most that it stores; not positive if the margins leave none */
    int radius;    /* the most that a field has on `along` */
} br_geometry;

br_geometry br_geometry_of(const br_target *target, const br_group *group,
                           const br_pipeline *pipeline, br_tile_class tile);

/* Whether the field comes from a buffer or goes to one. */
bool br_is_moved(const br_geometry *g, int wire);

/* GPU: whether the field's rows pass through shared memory on their way from or to a buffer. */
bool br_is_staged(const br_geometry *g, int wire);

/* GPU: a field's shared array has a row for each of a thread's cells that another may read. In the
 * row, all threads' cells stand once for even and once for odd steps of a sweep. */
int br_shared_rows(const br_geometry *g, int wire);

/* CPU: a field's ring has rows for `oldest` + 1 slices, with this many spare cells at each end. */
enum { BR_RING_PAD = IR_MAX_RADIUS };

/* The cells from one row to the next, in either. */
int br_row_pitch(const br_geometry *g);

/* The elements of the field's array; 0 if it has none. */
int64_t br_field_cells(const br_geometry *g, int wire);

int64_t br_block_bytes(const br_geometry *g);

/* How one launch is cut into blocks. */
typedef struct br_cover {
    int64_t step[2], tiles;
    int64_t chunk, chunks; /* of slices */
} br_cover;

/* How many times a block's time the blocks take, of which `capacity` run at once, and not evenly.
 */
double br_rounds_of(const br_geometry *g, int64_t blocks, int64_t capacity);

br_cover br_cover_box(const br_geometry *g, const br_box *box, int64_t capacity);

#endif
