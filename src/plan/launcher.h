/* launcher.h: the steps that running any kind of group is made of. */
#ifndef BR_PLAN_LAUNCHER_H
#define BR_PLAN_LAUNCHER_H

#include "plan/loops.h"
#include "plan/plans.h"
#include "plan/storage.h"

/* What a step's launch sees in place of a wire's holding: a box, of which only a run is bound. */
typedef struct br_stand_in {
    br_holding holding;
    br_binding binding;
} br_stand_in;

typedef struct br_launcher {
    br_graph *graph;
    br_wiring *wiring;
    int pieces;
    br_shape_class choices; /* what the group's kind has decided; the rest is zero */
    br_plan *plan;
    br_binding *extra;     /* the plan's buffers after the wires' */
    br_buffer *scratch[2]; /* given back when the group has run */
    bool has_launched;
    br_stand_in *stand_ins; /* by wire, or NULL; one counts while the wiring has its holding */
    br_box tiled_box;       /* with tiles: the box as they see it */
} br_launcher;

/* What one launch runs. */
typedef struct br_piece {
    br_box box;
    int64_t figures[BR_SCALAR_BOX_ORDINAL]; /* by br_scalar_kind */
    int64_t blocks;                         /* if 0, one for each CHUNK from BEGIN to END */
    int64_t block_elements;                 /* about; if 0, CHUNK */
} br_piece;

/* All of the group's positions, with no CHUNK yet. */
static inline br_piece br_whole_piece(const br_wiring *wiring) {
    const br_shape *shape = br_group_shape(wiring);
    return (br_piece){{.shape = *shape}, {[BR_SCALAR_END] = br_shape_count(shape)}};
}

static inline ir_point br_call_point(const br_wiring *wiring, int call) {
    return br_node_point(wiring->nodes[call]);
}

static inline const br_group_call *br_ending_of(const br_wiring *wiring) {
    return &wiring->calls[wiring->ending];
}

/* Finds the inputs for the positions in `box` on the device. */
br_status br_hold_inputs(br_launcher *run, const br_box *box);

/* Gives targets their previous elements unless they have them. */
br_status br_hold_targets(br_launcher *run);

/* The same, and gives outputs room for `box`. */
br_status br_hold_outputs(br_launcher *run, const br_box *box);

/* Finds the plan for the wires' holdings. `touched` is the part of `box` that the launch reads. */
br_status br_prepare_launch(br_launcher *run, const br_box *box, const br_box *touched);

/* Binds a scratch buffer as the extra one of this number. The plan must be prepared. */
br_status br_bind_scratch(br_launcher *run, int number, int64_t size, bool is_zeroed);

br_status br_launch_piece(br_launcher *run, int entry, const br_piece *piece);

/* Prepares and launches a group of maps or stencils whose wires are held. */
br_status br_launch_maps(br_launcher *run, const br_box *box);

/* Gives back the scratch, hands what was written in place to its new values, and ends the trace's
 * launch. Returns `status`. */
br_status br_close_launcher(br_launcher *run, br_status status);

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
void br_choose_folding(br_launcher *run, const br_segments *segments, const br_folding *folding);
br_piece br_folding_piece(const br_box *box, const br_segments *segments,
                          const br_folding *folding);
br_binning br_choose_binning(const br_graph *graph, const br_wiring *wiring, int64_t count);
br_status br_admit_scatter(const br_launcher *run);
br_status br_launch_scatter(br_launcher *run, const br_box *box);

/* stencils/blocks.c: gives a piece of a stencil group its blocks. The plan must be prepared. */
void br_cut_into_sweeps(const br_launcher *run, br_piece *piece);

/* prefixes.c */
br_status br_run_scan(br_launcher *run);
br_status br_run_filter(br_launcher *run);
br_status br_launch_in_order(br_launcher *run, br_piece *piece); /* with a status of its own */
br_status br_launch_filter(br_launcher *run, const br_box *box);

/* Waits for that, and gives a report for each vout. */
br_status br_read_pushes(br_launcher *run, const br_box *box, br_push_report *reports);

/* Fails, and names the culprit, if the reports have an element that pushed too often. */
br_status br_check_pushes(br_wiring *wiring, const br_box *box, const br_push_report *reports);

#endif
