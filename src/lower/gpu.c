/* gpu.c: maps and reductions as blocks of threads. A thread takes a run of consecutive elements
 * that fills 16-byte accesses, and a plain loop takes what is left at the end. */
#include "lower/lowering.h"

enum {
    THREADS = 256,
    MAX_RUN = 16,
    MAX_RUN_BYTES = 64,
    MAX_RUN_SIZE = 1200, /* of the code for one run; longer work is not bound by memory anyway */
    HEAVY_WORK = 100,
    HEAVY_ROUNDS = 4,
    MAX_ROUNDS = 16,     /* runs that a thread folds in one leaf */
    UNROLLED_SIZE = 160, /* of a round that is small enough to unroll */
    MAX_SHARED_SCALARS = 4096
};

static bool can_widen(const br_lowering *l, int run) {
    const br_shape_class *shapes = &l->group->shapes;
    return shapes->aligned && shapes->large && !l->maps.has_loop && l->maps.private_bytes == 0 &&
           l->maps.size * run <= MAX_RUN_SIZE;
}

static void lower_run(br_lowering *l, ir_inst *first, int count, br_element *reduced) {
    br_place places[MAX_RUN] = {br_place_at(l, first)};
    bool is_in_one_row = l->group->shapes.rank == 1 || l->group->shapes.row_multiple % count == 0;
    for (int e = 1; e < count; e++) {
        ir_inst *index = op_int(l, IR_ADD, first, e);
        places[e] = is_in_one_row ? places[0] : br_place_at(l, index);
        places[e].index = index;
        if (is_in_one_row)
            places[e].coordinates[0] = op_int(l, IR_ADD, places[0].coordinates[0], e);
    }
    br_lower_elements(l, places, count, reduced);
}

static int map_run_length(const br_lowering *l) {
    int run = 1, largest = 1;
    for (int i = 0; i < l->group->wire_count; i++) {
        const br_wire *wire = &l->group->wires[i];
        if (wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT) {
            run = (int)br_max(run, br_elements_per_access(wire->param->type));
            largest = (int)br_max(largest, wire->param->type->size);
        }
    }
    while (run > 1 && (run * largest > MAX_RUN_BYTES || !can_widen(l, run)))
        run /= 2;
    return run;
}

int br_lower_gpu_map(br_lowering *l, br_tiling *tiling) {
    int run = map_run_length(l), round = THREADS * run;
    /* Heavy work takes several runs, which share what it computes from constants alone. */
    int chunk = run > 1 && l->maps.work > HEAVY_WORK ? HEAVY_ROUNDS * round : round;
    *tiling = (br_tiling){.least_chunk = chunk, .most_chunk = chunk};
    ir_inst *start =
        op2(l, IR_ADD, op_int(l, IR_MUL, block_id(l), chunk), launch_scalar(l, BR_SCALAR_BEGIN));
    ir_inst *end = launch_scalar(l, BR_SCALAR_END);
    if (chunk > round)
        end = named("last", op2(l, IR_MIN, op_int(l, IR_ADD, start, chunk), end));
    ir_inst *next =
        br_ir_var(&l->b, "i", op2(l, IR_ADD, start, op_int(l, IR_MUL, thread_id(l), run)));

    ir_inst *rounds = chunk > round ? br_ir_loop(&l->b) : br_ir_block(&l->b);
    ir_inst *first = br_ir_get(&l->b, next);
    rounds->unroll = 1;
    br_ir_if(&l->b, op2(l, IR_LE, end, op_int(l, IR_ADD, first, run - 1)));
    if (run > 1) {
        ir_for rest = br_ir_for(&l->b, "j", first, end);
        rest.loop->unroll = 1;
        lower_run(l, rest.index, 1, NULL);
        br_ir_end_for(&l->b, rest, 1);
    }
    br_ir_break(&l->b, rounds);
    br_ir_end(&l->b);
    lower_run(l, first, run, NULL);
    br_ir_set(&l->b, next, op_int(l, IR_ADD, first, round));
    br_ir_end(&l->b);
    return THREADS;
}

/* A block folds one leaf, and each warp an equal part of it, in rounds of 32 runs. If the operator
 * commutes, a lane folds its runs of all rounds and the lanes are combined once. If not, the lanes
 * are combined in order in every round. There is no identity: a missing operand is skipped. */
typedef struct leaf {
    br_lowering *l;
    int entry, run;
    ir_inst *lane, *first, *end, *rounds; /* `first` is this lane's in the first round */
    br_element total;
} leaf;

static int reduction_run_length(const ir_layout *type) {
    int run = br_elements_per_access(type);
    while (run > 1 && run * type->size > MAX_RUN_BYTES)
        run /= 2;
    return run;
}

static int reduction_threads(const ir_layout *type) {
    return type->scalar_count * (THREADS / BR_WARP) > MAX_SHARED_SCALARS ? THREADS / 2 : THREADS;
}

br_tiling br_gpu_reduction_tiling(const ir_layout *type) {
    int64_t round = reduction_threads(type) * reduction_run_length(type);
    return (br_tiling){.least_chunk = round, .most_chunk = round * MAX_ROUNDS};
}

static ir_inst *shuffle_down(br_lowering *l, ir_inst *value, ir_inst *distance) {
    ir_inst *all = br_ir_bits(&l->b, IR_U32, UINT32_MAX), *width = i32(l, BR_WARP);
    return br_ir_emit(&l->b,
                      &(ir_inst){IR_SHUFFLE, value->type, .arg_count = 4,
                                 .args = {all, value, distance, width}, .slot = IR_FROM_ABOVE});
}

/* Lane 0 gets the fold of the lanes whose elements, `spacing` apart from `first` on, exist. */
static void fold_lanes(const leaf *f, br_element vars, ir_inst *first, ir_inst *spacing,
                       int lanes) {
    br_lowering *l = f->l;
    ir_for level = br_ir_for(&l->b, "level", i32(l, 0), i32(l, __builtin_ctz((unsigned)lanes)));
    ir_inst *distance = named("distance", op2(l, IR_SHL, i32(l, 1), level.index));
    br_element mine = br_element_get(l, vars), theirs = br_element_get(l, vars);
    for (int i = 0; i < l->reduced->scalar_count; i++) {
        ir_inst *sent = mine[i]->type == IR_BOOL ? br_ir_convert(&l->b, IR_I32, mine[i]) : mine[i];
        theirs[i] = br_ir_convert(&l->b, mine[i]->type, shuffle_down(l, sent, distance));
    }
    ir_inst *pair_bits = op_int(l, IR_SUB, op_int(l, IR_MUL, distance, 2), 1);
    ir_inst *leads = op_int(l, IR_EQ, op2(l, IR_AND, f->lane, pair_bits), 0);
    ir_inst *partner = op2(l, IR_ADD, first, op2(l, IR_MUL, spacing, distance));
    br_ir_if(&l->b, op2(l, IR_AND, leads, op2(l, IR_LT, partner, f->end)));
    br_element_set(l, vars, br_operate(l, mine, theirs));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, level, 1);
}

static void accumulate(br_lowering *l, br_element vars, ir_inst *step, br_element value) {
    ir_inst *is_first = br_ir_if(&l->b, op_int(l, IR_EQ, step, 0));
    br_element_set(l, vars, value);
    br_ir_else(&l->b, is_first);
    br_element_set(l, vars, br_operate(l, br_element_get(l, vars), value));
    br_ir_end(&l->b);
}

static void produce(const leaf *f, ir_inst *first, int count, br_element *elements) {
    if (f->entry == BR_ENTRY_MAIN) {
        lower_run(f->l, first, count, elements);
        return;
    }
    br_run run = partial_run(f->l, f->l->partials_slot, first, count);
    for (int e = 0; e < count; e++)
        elements[e] = br_load_element(f->l, &run, e);
}

/* Both ways fold a run from left to right, so they give the same bits. */
static void fold_whole_run(const leaf *f, ir_inst *first, br_element vars) {
    br_element elements[MAX_RUN] = {0};
    produce(f, first, f->run, elements);
    for (int e = 1; e < f->run; e++)
        elements[0] = br_operate(f->l, elements[0], elements[e]);
    br_element_set(f->l, vars, elements[0]);
}

static void fold_any_run(const leaf *f, ir_inst *first, br_element vars) {
    br_lowering *l = f->l;
    ir_for each =
        br_ir_for(&l->b, "j", first, op2(l, IR_MIN, op_int(l, IR_ADD, first, f->run), f->end));
    each.loop->unroll = 1;
    br_element element = NULL;
    produce(f, each.index, 1, &element);
    accumulate(l, vars, op2(l, IR_SUB, each.index, first), element);
    br_ir_end_for(&l->b, each, 1);
}

static void fold_rounds(const leaf *f, bool is_whole, int64_t size) {
    br_lowering *l = f->l;
    ir_for round = br_ir_for(&l->b, "round", br_ir_int(&l->b, l->index, 0), f->rounds);
    round.loop->unroll = is_whole && size <= UNROLLED_SIZE ? 4 : 1;
    ir_inst *first =
        named("i", op2(l, IR_ADD, f->first, op_int(l, IR_MUL, round.index, BR_WARP * f->run)));
    br_element run = br_element_vars(l, "run");
    (is_whole ? fold_whole_run : fold_any_run)(f, first, run);
    if (!l->reduction->summary->commutes)
        fold_lanes(f, run, first, br_ir_int(&l->b, l->index, f->run), BR_WARP);
    br_ir_if(&l->b, is_whole ? br_ir_int(&l->b, IR_BOOL, true) : op2(l, IR_LT, first, f->end));
    accumulate(l, f->total, round.index, br_element_get(l, run));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, round, 1);
}

static void fold_warps(const leaf *f, int warps, ir_inst *warp, ir_inst *start, ir_inst *share) {
    br_lowering *l = f->l;
    br_element totals = br_element_arrays(l, "totals", warps);
    ir_inst *is_leader = op_int(l, IR_EQ, f->lane, 0);
    br_ir_if(&l->b, is_leader);
    br_element_store(l, totals, warp, br_element_get(l, f->total));
    br_ir_end(&l->b);
    br_ir_emit(&l->b, &(ir_inst){.op = IR_BARRIER});

    br_ir_if(&l->b, op_int(l, IR_EQ, warp, 0));
    br_element_set(l, f->total, br_element_load(l, totals, op_int(l, IR_AND, f->lane, warps - 1)));
    fold_lanes(f, f->total, op2(l, IR_ADD, start, op2(l, IR_MUL, share, f->lane)), share, warps);
    br_ir_if(&l->b, is_leader);
    store_partial(l, f->entry, br_element_get(l, f->total));
    br_ir_end(&l->b);
    br_ir_end(&l->b);
}

int br_lower_gpu_reduction(br_lowering *l, int entry) {
    int threads = reduction_threads(l->reduced), warps = threads / BR_WARP;
    leaf f = {l, entry, reduction_run_length(l->reduced), .total = br_element_vars(l, "total")};
    ir_inst *start = chunk_start(l), *chunk = launch_scalar(l, BR_SCALAR_CHUNK);
    ir_inst *warp = named("warp", op_int(l, IR_SHR, thread_id(l), __builtin_ctz(BR_WARP)));
    ir_inst *share = named("share", op_int(l, IR_SHR, chunk, __builtin_ctz((unsigned)warps)));
    f.lane = named("lane", op_int(l, IR_AND, thread_id(l), BR_WARP - 1));
    f.end = chunk_end(l, start);
    f.rounds =
        named("rounds", op_int(l, IR_SHR, share, __builtin_ctz((unsigned)(BR_WARP * f.run))));
    f.first = op2(l, IR_ADD, op2(l, IR_ADD, start, op2(l, IR_MUL, share, warp)),
                  op_int(l, IR_MUL, f.lane, f.run));

    int64_t size =
        f.run * (l->reduction->summary->size + (entry == BR_ENTRY_MAIN ? l->maps.size : 1));
    bool widens = size <= MAX_RUN_SIZE && l->reduction->summary->private_bytes == 0 &&
                  (entry == BR_ENTRY_MAIN ? can_widen(l, f.run) : l->group->shapes.large);
    ir_inst *is_whole = br_ir_if(&l->b, widens ? op2(l, IR_EQ, op2(l, IR_SUB, f.end, start), chunk)
                                               : br_ir_int(&l->b, IR_BOOL, false));
    if (widens)
        fold_rounds(&f, true, size);
    br_ir_else(&l->b, is_whole);
    fold_rounds(&f, false, size);
    br_ir_end(&l->b);
    if (l->reduction->summary->commutes)
        fold_lanes(&f, f.total, f.first, br_ir_int(&l->b, l->index, f.run), BR_WARP);
    fold_warps(&f, warps, warp, start, share);
    return threads;
}
