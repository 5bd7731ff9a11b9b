/* schedules.h: the schedules, one for each kind of group and of target. */
#ifndef BR_LOWER_SCHEDULES_H
#define BR_LOWER_SCHEDULES_H

#include "lower/outputs.h"

/* Each builds the entry at hand, sets the tiling if a launch needs it, and returns
 * its threads per block. */

int br_lower_gpu_map(br_lowering *l);
int br_lower_gpu_tiles(br_lowering *l); /* a block for each tile, with axis 0 fastest */
int br_lower_gpu_reduction(br_lowering *l);
int br_lower_gpu_scan(br_lowering *l);
int br_lower_gpu_filter(br_lowering *l);
int br_lower_gpu_scatter(br_lowering *l);
int br_lower_gpu_stencils(br_lowering *l);
br_tiling br_gpu_reduction_tiling(const br_target *target, const ir_layout *type);
br_tiling br_gpu_scan_tiling(const br_target *target, const ir_layout *type);
br_binning br_gpu_binning(const br_target *target, const br_group_call *scatter, int64_t count,
                          int64_t bins);

int br_lower_cpu_map(br_lowering *l);
int br_lower_cpu_tiles(br_lowering *l); /* or builds nothing, and returns 0 */
int br_lower_cpu_reduction(br_lowering *l);
int br_lower_cpu_segments(br_lowering *l);
int br_lower_cpu_scan(br_lowering *l);
int br_lower_cpu_filter(br_lowering *l);
int br_lower_cpu_scatter(br_lowering *l);
int br_lower_cpu_stencils(br_lowering *l);
br_tiling br_cpu_reduction_tiling(const br_target *target, const ir_layout *type);
br_tiling br_cpu_scan_tiling(const br_target *target, const ir_layout *type);
br_folding br_cpu_folding(const br_target *target, const ir_layout *type, bool commutes,
                          br_segments segments);
br_binning br_cpu_binning(const br_group_call *scatter, int64_t count, int64_t bins, int threads,
                          int64_t spare_bytes);
int64_t br_cpu_task(const br_lowering *l);

/* segments.c: BR_FOLD_STRIDED and BR_FOLD_TEAMS */

int br_lower_strided(br_lowering *l);

/* Fills in the leaves, the rest and a strided method's items, for these leaves and members. */
br_folding br_cut_segments(br_segments segments, int64_t leaf, int64_t members);

/* The positions from `first` up to `stop` of a segment's leaf; leaves are numbered throughout. */
typedef struct br_leaf {
    ir_inst *first, *stop;
} br_leaf;

br_leaf br_find_leaf(br_lowering *l, ir_inst *number, ir_inst *leaves, ir_inst *inner);

#endif
