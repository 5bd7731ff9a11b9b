/* launcher.h: the steps that running any kind of group is made of. */
#ifndef BR_PLAN_LAUNCHER_H
#define BR_PLAN_LAUNCHER_H

#include "plan/loops.h"
#include "plan/plans.h"
#include "plan/storage.h"

typedef struct br_launcher {
    br_graph *graph;
    br_wiring *wiring;
    int pieces;
    br_shape_class choices; /* what the group's kind has decided; the rest is zero */
    br_plan *plan;
    br_binding *extra;     /* the plan's buffers after the wires' */
    int64_t result_offset; /* in elements: where index 0 of each RESULT lies */
    br_buffer *scratch[2]; /* given back when the group has run */
    bool has_launched;
    br_box tiled_box; /* with tiles: the box as they see it */
} br_launcher;

/* What one launch runs. */
typedef struct br_piece {
    br_box box;
    int64_t figures[BR_SCALAR_BOX_ORDINAL]; /* by br_scalar_kind */
    int64_t blocks;                         /* if 0, one for each CHUNK from BEGIN to END */
    int64_t block_elements;                 /* about; if 0, CHUNK */
} br_piece;

static inline const br_shape *br_group_shape(const br_wiring *wiring) {
    return &wiring->nodes[0]->shape;
}

/* All of the group's positions, with no CHUNK yet. */
static inline br_piece br_whole_piece(const br_wiring *wiring) {
    const br_shape *shape = br_group_shape(wiring);
    return (br_piece){{.shape = *shape}, {[BR_SCALAR_END] = br_shape_count(shape)}};
}

static inline ir_point br_call_point(const br_wiring *wiring, int call) {
    return br_node_point(wiring->nodes[call]);
}

/* Finds the inputs for the positions in `box` on the device. */
br_status br_hold_inputs(br_launcher *run, const br_box *box);

/* Gives outputs room for `box`, and targets their previous elements unless they have them. */
br_status br_hold_outputs(br_launcher *run, const br_box *box);

/* Finds the plan for the wires' holdings. `touched` is the part of `box` that the launch reads. */
br_status br_prepare_launch(br_launcher *run, const br_box *box, const br_box *touched);

/* Binds a scratch buffer as the extra one of this number. The plan must be prepared. */
br_status br_bind_scratch(br_launcher *run, int number, int64_t size, bool is_zeroed);

br_status br_launch_piece(br_launcher *run, int entry, const br_piece *piece);

/* tiles.c: completes the wiring's class for a map. */
void br_offer_tiles(br_launcher *run, const br_box *box);

/* cpu_tiles.c and gpu_tiles.c. The first two put tiles for the box in the class, or return false.
 * The others cut the piece into blocks, if its plan has tiles. */
bool br_try_cpu_tiles(const br_launcher *run, const br_box *box);
bool br_try_gpu_tiles(br_launcher *run, const br_box *box);
void br_cut_cpu_tiles(const br_launcher *run, br_piece *piece);
void br_cut_gpu_tiles(const br_launcher *run, br_piece *piece);

/* reductions.c */
br_status br_run_reductions(br_launcher *run);
br_status br_run_segments(br_launcher *run);
br_status br_run_scatter(br_launcher *run);

/* stencils/blocks.c: gives a piece of a stencil group its blocks. The plan must be prepared. */
void br_cut_into_sweeps(const br_launcher *run, br_piece *piece);

/* prefixes.c */
br_status br_run_scan(br_launcher *run);
br_status br_run_filter(br_launcher *run);

#endif
