/* tile.h: how a GPU's threads share out positions and run a group's maps on them. */
#ifndef BR_LOWER_GPU_TILE_H
#define BR_LOWER_GPU_TILE_H

#include "lower/gpu/warps.h"
#include "lower/schedules.h"

enum {
    BR_GPU_THREADS = 256,
    BR_PORTABLE_CELLS = BR_PORTABLE_SHARED - BR_EXCHANGE_BYTES, /* bytes that a schedule may use */
    BR_MAX_RUN = 16,
    BR_MAX_RUN_SIZE = 1200 /* of the code for one run; longer work is not bound by memory anyway */
};

/* A run is the consecutive elements that a thread takes to fill 16-byte accesses. */
int br_run_length(const ir_layout *type);
int br_group_run_length(const br_lowering *l);
bool br_can_widen(const br_lowering *l, int run);

/* As br_lower_elements, for runs that start at these positions. */
br_element *br_lower_runs(br_lowering *l, ir_inst *const *firsts, int count, int run);

/* A thread's run within a tile. */
typedef struct br_tile_run {
    br_element *wires; /* by element and then by wire */
    int length;
    ir_inst *offset; /* i32, from the tile's start */
    ir_inst *exists; /* if not, it is the last element again */
} br_tile_run;

/* A warp takes 32 * `items` consecutive positions of a tile, in order, a run for each lane at a
 * time. All of its lanes reach `take` together. */
typedef struct br_tile {
    int threads, items;
    ir_inst *start, *end;
    void (*take)(br_lowering *l, const br_tile_run *run, void *data);
    void *data;
    int64_t take_size; /* of its code for one element */
} br_tile;

void br_lower_tile(br_lowering *l, const br_tile *tile);

static inline ir_inst *tile_is_whole(br_lowering *l, const br_tile *tile) {
    return op2(l, IR_LE, index_of(l, tile->threads * tile->items),
               op2(l, IR_SUB, tile->end, tile->start));
}

/* Where this warp's part starts in the tile. */
static inline ir_inst *warp_offset(br_lowering *l, const br_tile *tile) {
    return op_int(l, IR_MUL, warp_id(l), BR_WARP * tile->items);
}

static inline void sync_warp(br_lowering *l) {
    br_ir_emit(&l->b, &(ir_inst){IR_SYNC_WARP, .arg_count = 1,
                                 .args = {br_ir_bits(&l->b, IR_U32, UINT32_MAX)}});
}

#endif
