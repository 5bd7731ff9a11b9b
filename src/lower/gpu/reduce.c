/* reduce.c: reductions to one element. A block folds one leaf, and each warp an equal part of it,
 * in rounds of 32 runs. If the operator commutes, a lane folds its runs of all rounds and the lanes
 * are combined once. If not, the lanes are combined in order in every round. There is no identity:
 * a missing operand is skipped. */
#include "lower/gpu/tile.h"

enum {
    MAX_ROUNDS = 16,     /* runs that a thread folds in one leaf */
    UNROLLED_SIZE = 160, /* of a round that is small enough to unroll */
    SHARED_BYTES = 32 << 10
};

typedef struct leaf {
    br_lowering *l;
    int run;
    ir_inst *first, *end, *rounds; /* `first` is this lane's in the first round */
    br_cells totals[BR_MAX_SIBLINGS];
} leaf;

static int reduction_threads(const br_target *target, const ir_layout *type) {
    int64_t warps = (target->is_portable ? BR_PORTABLE_CELLS : SHARED_BYTES) / br_cell_bytes(type);
    return (int)br_min(BR_GPU_THREADS, BR_WARP * br_power_at_most(warps));
}

br_tiling br_gpu_reduction_tiling(const br_target *target, const ir_layout *type) {
    int64_t round = reduction_threads(target, type) * br_run_length(type);
    return (br_tiling){.least_chunk = round, .most_chunk = round * MAX_ROUNDS};
}

/* How many of the elements that lie `spacing` apart from `first` on exist. */
static ir_inst *room_from(const leaf *f, ir_inst *first, ir_inst *spacing) {
    br_lowering *l = f->l;
    ir_inst *left = op_int(l, IR_MAX, op2(l, IR_SUB, f->end, first), 0);
    return named("room", unsigned_op(l, IR_DIV, op2(l, IR_ADD, left, op_int(l, IR_SUB, spacing, 1)),
                                     spacing));
}

/* Folds `count` elements from the left into each operator's variables, or starts them. */
static void fold_run(const leaf *f, ir_inst *first, int count, ir_inst *starts,
                     const br_cells *runs) {
    br_lowering *l = f->l;
    br_element *wires = l->entry == BR_ENTRY_MAIN ? br_lower_runs(l, &first, 1, count) : NULL;
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        br_run partials = partial_run(l, op, first, count);
        for (int e = 0; e < count; e++)
            br_accumulate(l, op, runs[i], NULL, e ? truth(l, false) : starts,
                          wires ? wires[e * l->group->wire_count + op->input]
                                : br_load_element(l, &partials, e));
    }
}

static void fold_any_run(const leaf *f, ir_inst *first, const br_cells *runs) {
    br_lowering *l = f->l;
    ir_for each =
        br_ir_for(&l->b, "j", first, op2(l, IR_MIN, op_int(l, IR_ADD, first, f->run), f->end));
    each.loop->unroll = 1;
    fold_run(f, each.index, 1, op2(l, IR_EQ, each.index, first), runs);
    br_ir_end_for(&l->b, each, 1);
}

static void fold_rounds(const leaf *f, bool is_whole, int64_t size) {
    br_lowering *l = f->l;
    ir_for round = br_ir_for(&l->b, "round", index_of(l, 0), f->rounds);
    round.loop->unroll = is_whole && size <= UNROLLED_SIZE ? 4 : 1;
    ir_inst *first =
        named("i", op2(l, IR_ADD, f->first, op_int(l, IR_MUL, round.index, BR_WARP * f->run)));
    br_cells runs[BR_MAX_SIBLINGS] = {0};
    for (int i = 0; i < l->operator_count; i++)
        runs[i] = br_cell_vars(l, l->operators[i].type, "run");
    if (is_whole)
        fold_run(f, first, f->run, truth(l, true), runs);
    else
        fold_any_run(f, first, runs);
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        if (!op->call->summary->commutes)
            br_fold_lanes(l, op, runs[i], BR_WARP,
                          is_whole ? NULL : room_from(f, first, index_of(l, f->run)));
        br_ir_if(&l->b, is_whole ? truth(l, true) : op2(l, IR_LT, first, f->end));
        br_accumulate(l, op, f->totals[i], NULL, op_int(l, IR_EQ, round.index, 0),
                      br_cells_get(l, runs[i], NULL));
        br_ir_end(&l->b);
    }
    br_ir_end_for(&l->b, round, 1);
}

static void fold_warps(const leaf *f, int number, int warps, ir_inst *start, ir_inst *share) {
    br_lowering *l = f->l;
    const br_combiner *op = &l->operators[number];
    br_cells total = f->totals[number], totals = br_cell_arrays(l, op->type, "totals", warps);
    if (op->call->summary->commutes)
        br_fold_lanes(l, op, total, BR_WARP, room_from(f, f->first, index_of(l, f->run)));
    ir_inst *lane = lane_id(l), *is_leader = op_int(l, IR_EQ, lane, 0);
    br_ir_if(&l->b, is_leader);
    br_cells_set(l, totals, warp_id(l), br_cells_get(l, total, NULL));
    br_ir_end(&l->b);
    effect(l, IR_BARRIER);

    /* Without real warps, all threads must come to each shuffle. */
    br_ir_if(&l->b, l->target->is_portable ? truth(l, true) : op_int(l, IR_EQ, warp_id(l), 0));
    br_cells_set(l, total, NULL, br_cells_get(l, totals, op_int(l, IR_AND, lane, warps - 1)));
    br_fold_lanes(l, op, total, warps,
                  room_from(f, op2(l, IR_ADD, start, op2(l, IR_MUL, share, lane)), share));
    br_ir_if(&l->b, op_int(l, IR_EQ, thread_id(l), 0));
    store_partial(l, op, block_id(l), br_cells_get(l, total, NULL));
    br_ir_end(&l->b);
    br_ir_end(&l->b);
}

int br_lower_gpu_reduction(br_lowering *l) {
    const ir_layout *type = l->operators->type;
    bool is_main = l->entry == BR_ENTRY_MAIN;
    int threads = reduction_threads(l->target, type), warps = threads / BR_WARP;
    l->schedule->tiling = br_gpu_reduction_tiling(l->target, type);
    leaf f = {l, br_run_length(type)};
    int64_t size = f.run * (is_main ? l->maps.size : 1), private_bytes = 0;
    for (int i = 0; i < l->operator_count; i++) {
        f.totals[i] = br_cell_vars(l, l->operators[i].type, "total");
        size += f.run * l->operators[i].call->summary->size;
        private_bytes += l->operators[i].call->summary->private_bytes;
    }
    ir_inst *start = chunk_start(l), *chunk = launch_scalar(l, BR_SCALAR_CHUNK);
    ir_inst *share = named("share", op_int(l, IR_SHR, chunk, log2_of(warps)));
    f.end = chunk_end(l, start);
    f.rounds = named("rounds", op_int(l, IR_SHR, share, log2_of(BR_WARP * f.run)));
    f.first = op2(l, IR_ADD, op2(l, IR_ADD, start, op2(l, IR_MUL, share, warp_id(l))),
                  op_int(l, IR_MUL, lane_id(l), f.run));

    bool widens = size <= BR_MAX_RUN_SIZE && private_bytes == 0 &&
                  (is_main ? br_can_widen(l, f.run) : l->group->shapes.large);
    ir_inst *is_whole = br_ir_if(&l->b, widens ? op2(l, IR_EQ, op2(l, IR_SUB, f.end, start), chunk)
                                               : truth(l, false));
    if (widens)
        fold_rounds(&f, true, size);
    br_ir_else(&l->b, is_whole);
    fold_rounds(&f, false, size);
    br_ir_end(&l->b);
    for (int i = 0; i < l->operator_count; i++)
        fold_warps(&f, i, warps, start, share);
    return threads;
}
