/* windows.h: what a GPU thread remembers of each field: the last few slices of its own cells, and
 * of the cells around them that it reads. Those come from other threads through shared memory. */
#ifndef BR_LOWER_STENCIL_WINDOWS_H
#define BR_LOWER_STENCIL_WINDOWS_H

#include "lower/stencil/sweep.h"

typedef struct br_windows {
    const br_sweep *s;
    ir_inst *corner[2]; /* i32: the thread's first cell in the tile */
    struct br_window *by_wire;
    ir_inst *shared[IR_TYPE_COUNT]; /* an array for each type, so that addresses share a register */

    /* For the step being built: */
    ir_inst *step;           /* the slice of the last stage */
    ir_inst *writes, *reads; /* i32: the halves of the shared rows for this step and the last */
    bool may_pass_edge;      /* a slice may be at or beyond a clamped end of the stream */
} br_windows;

/* Declares the registers, before the sweep's loop. */
br_windows br_open_windows(const br_sweep *s);

/* Where a cell of the tile lies in a shared array. */
ir_inst *br_shared_index(const br_windows *w, ir_inst *const *cell);

br_element br_shared_get(const br_windows *w, int wire, ir_inst *index);
void br_shared_set(const br_windows *w, int wire, ir_inst *index, br_element value);

/* Takes the newest slice of the thread's own cells, and lets other threads have it. */
void br_push_cells(br_windows *w, int wire, br_element *cells);

/* Takes what was put in shared memory before the last barrier. */
void br_fetch_cells(br_windows *w, int wire);

/* What a stage reads for one of the thread's cells. */
br_element br_window_cell(const br_windows *w, int stage, int cell, int wire, const int *offset);

/* Ends a step: every slice becomes one older. */
void br_age_windows(br_windows *w);

#endif
