/* sweep.h: what the GPU's and the CPU's stencil schedules share.
 *
 * A tile's cells may lie beyond the stream's edges. There a field holds what a gather would find:
 * at a wrapped edge the cell is computed as the element that it stands for, and at a clamped edge
 * it is a copy. Cells near a tile's own edges hold rubbish, which never reaches those it stores. */
#ifndef BR_LOWER_STENCIL_SWEEP_H
#define BR_LOWER_STENCIL_SWEEP_H

#include "lower/schedules.h"
#include "lower/stencil/geometry.h"

/* Positions are in the whole shape. */
typedef struct br_sweep {
    br_lowering *l;
    br_pipeline pipeline;
    br_geometry g;
    ir_inst *origin[IR_STENCIL_RANK];                       /* of the tile's cell 0 */
    ir_inst *first[IR_STENCIL_RANK], *end[IR_STENCIL_RANK]; /* of what the block stores */
    ir_inst *extent[IR_STENCIL_RANK];                       /* of the whole shape */
} br_sweep;

br_sweep *br_open_sweep(br_lowering *l);

/* The element that a position stands for. */
ir_inst *br_element_at(const br_sweep *s, int axis, ir_inst *position);

/* Where the element at these positions lies in the buffer of an input, or of an output. */
ir_inst *br_input_index(const br_sweep *s, int wire, ir_inst *const *positions);
ir_inst *br_output_index(const br_sweep *s, ir_inst *const *positions);

void br_prefetch_input(const br_sweep *s, int wire, ir_inst *const *positions);

/* Whether the block stores this position of an axis. */
ir_inst *br_is_stored(const br_sweep *s, int axis, ir_inst *position);

/* The last cell of the tile, as an i32, that is neither past `last` nor past `position`. */
ir_inst *br_cell_up_to(const br_sweep *s, int axis, ir_inst *position, ir_inst *last);

/* The first cell of the tile that is not before the stream. */
ir_inst *br_first_cell_inside(const br_sweep *s, int axis);

typedef br_element br_neighbour_reader(void *data, int wire, const int *offset);

/* Runs a stage's calls for the cell at these positions. Returns what they make, by wire. */
br_element *br_run_stage(const br_sweep *s, int stage, ir_inst *const *positions,
                         br_neighbour_reader *read, void *data);

#endif
