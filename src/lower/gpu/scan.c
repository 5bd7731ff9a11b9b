/* scan.c: a scan in one pass. A block leaves its tile in shared memory, where each thread folds a
 * stretch of it. Once the prefix is known the thread scans its stretch, and the warp stores it. */
#include "lower/gpu/tile.h"

enum { MAX_ITEMS = 32, THREAD_BYTES = 128, LARGE_OPERATOR = 40 };

typedef struct scan {
    const br_combiner *op;
    br_tile tile;
    br_cells staged; /* variables if a thread has just one item */
} scan;

/* A gap after every 32 keeps both ways of walking the tile free of bank conflicts. */
static ir_inst *slot(br_lowering *l, ir_inst *offset, int further) {
    ir_inst *padded = op2(l, IR_ADD, offset, op_int(l, IR_SHR, offset, log2_of(BR_WARP)));
    return op_int(l, IR_ADD, padded, further);
}

static void stage(br_lowering *l, const br_tile_run *run, void *data) {
    const scan *s = data;
    for (int e = 0; e < run->length; e++)
        br_cells_set(l, s->staged, slot(l, run->offset, e),
                     run->wires[e * l->group->wire_count + s->op->input]);
}

/* Folds the thread's stretch from the left. With a prefix it also leaves the results there. */
static br_cells walk_stretch(br_lowering *l, const scan *s, const br_partial *prefix) {
    br_cells sum = br_cell_vars(l, s->op->type, "sum");
    ir_inst *first = slot(l, op_int(l, IR_MUL, thread_id(l), s->tile.items), 0);
    ir_for item = br_ir_for(&l->b, "item", i32(l, 0), i32(l, s->tile.items));
    item.loop->unroll = s->op->call->summary->size > LARGE_OPERATOR ? 1 : -1;
    ir_inst *at = op2(l, IR_ADD, first, item.index), *is_first = op_int(l, IR_EQ, item.index, 0);
    br_element element = br_cells_get(l, s->staged, at);
    if (prefix && is_exclusive_scan(s->op)) {
        br_cells_set(l, s->staged, at, br_cells_get(l, prefix->value, NULL));
        br_ir_if(&l->b, br_ir_unary(&l->b, IR_NOT, is_first));
        br_cells_set(l, s->staged, at,
                     br_followed_by(l, s->op, *prefix, br_cells_get(l, sum, NULL)));
        br_ir_end(&l->b);
    }
    br_accumulate(l, s->op, sum, NULL, is_first, element);
    if (prefix && !is_exclusive_scan(s->op))
        br_cells_set(l, s->staged, at,
                     br_followed_by(l, s->op, *prefix, br_cells_get(l, sum, NULL)));
    br_ir_end_for(&l->b, item, 1);
    return sum;
}

static void store_runs(br_lowering *l, const scan *s, int run) {
    ir_for round = br_ir_for(&l->b, "done", i32(l, 0), i32(l, BR_WARP * s->tile.items));
    round.loop->unroll = run > 1 ? -1 : 4;
    ir_inst *offset = op2(l, IR_ADD, op2(l, IR_ADD, warp_offset(l, &s->tile), round.index),
                          op_int(l, IR_MUL, lane_id(l), run));
    br_element elements[BR_MAX_RUN];
    for (int e = 0; e < run; e++)
        elements[e] = br_cells_get(l, s->staged, slot(l, offset, e));
    br_run place = br_wire_run(l, s->op->result, op2(l, IR_ADD, s->tile.start, offset), run);
    br_ir_if(&l->b, run > 1 ? truth(l, true) : op2(l, IR_LT, place.index, s->tile.end));
    br_store_run(l, &place, elements);
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, round, BR_WARP * run);
}

static br_partial find_prefix(br_lowering *l, const scan *s) {
    const br_combiner *op = s->op;
    br_cells sum = walk_stretch(l, s, NULL);
    br_scan_lanes(l, op, sum, BR_WARP, NULL);
    br_partial prefix = br_empty_partial(l, op, "prefix");
    br_element total = br_cells_get(l, sum, NULL);
    br_cells_set(l, prefix.value, NULL, br_shuffle(l, op->type, total, IR_FROM_BELOW, i32(l, 1)));
    br_ir_set(&l->b, prefix.exists, op_int(l, IR_NE, lane_id(l), 0));
    br_gpu_look_back(l, op, s->tile.threads, total, prefix);
    br_prepend_seed(l, op, prefix);
    if (is_exclusive_scan(op))
        br_prepend(l, op, prefix, br_constant_element(l, op->call, BR_THIRD_PARAM));
    return prefix;
}

br_tiling br_gpu_scan_tiling(const br_target *target, const ir_layout *type) {
    int bytes = THREAD_BYTES >> target->is_portable;
    int64_t items = br_min(br_power_at_most(bytes / br_cell_bytes(type)), MAX_ITEMS);
    int64_t size = br_look_back_threads(target, type) * items;
    return (br_tiling){size, size, .status_bytes = br_status_bytes(target, type)};
}

int br_lower_gpu_scan(br_lowering *l) {
    const br_combiner *op = l->operators;
    if (l->entry == BR_ENTRY_FOLD)
        return br_lower_totals(l, op);
    l->schedule->tiling = br_gpu_scan_tiling(l->target, op->type);
    int threads = br_look_back_threads(l->target, op->type);
    int size = (int)l->schedule->tiling.most_chunk, items = size / threads;
    scan s = {op,
              {threads, items, chunk_start(l), launch_scalar(l, BR_SCALAR_END), stage, &s,
               op->type->scalar_count},
              items > 1 ? br_cell_arrays(l, op->type, "tile", size + size / BR_WARP)
                        : br_cell_vars(l, op->type, "element")};
    br_lower_tile(l, &s.tile);
    sync_warp(l);
    br_partial prefix = find_prefix(l, &s);
    walk_stretch(l, &s, &prefix);
    sync_warp(l);

    int run = l->group->shapes.aligned && l->group->shapes.large
                  ? (int)br_min(br_run_length(op->type), items)
                  : 1;
    ir_inst *branch = br_ir_if(&l->b, run > 1 ? tile_is_whole(l, &s.tile) : truth(l, false));
    if (run > 1)
        store_runs(l, &s, run);
    br_ir_else(&l->b, branch);
    store_runs(l, &s, 1);
    br_ir_end(&l->b);
    return threads;
}
