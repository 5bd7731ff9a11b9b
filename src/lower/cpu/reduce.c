/* reduce.c: reductions to one element. */
#include "lower/cpu/span.h"

enum { MOST_SHUFFLED = 32, LEAF_ROUNDS = 128, MAX_LEAF_BYTES = 64 << 10 };

static int reduction_lanes(const br_target *target, const ir_layout *type) {
    return type->scalar_count > BR_MANY_SCALARS ? br_simd_lanes(target->simd) : usual_lanes(target);
}

br_tiling br_cpu_reduction_tiling(const br_target *target, const ir_layout *type) {
    int64_t lanes = usual_lanes(target);
    int64_t leaf = br_max(
        br_min(LEAF_ROUNDS * lanes, br_power_at_most(MAX_LEAF_BYTES / br_cell_bytes(type))), lanes);
    return (br_tiling){.least_chunk = leaf, .most_chunk = leaf};
}

/* A block folds one leaf. Unless they are short enough to repeat in the fold, fused maps first
 * leave it in arrays that stay in the nearest cache. Either way the tree is the same. */
typedef struct leaf {
    br_lowering *l;
    int lanes;
    const br_combiner *op;
    br_cells arrays;
    ir_inst *first;
    enum { IN_ARRAYS, IN_PARTIALS, FROM_GROUP } source;
} leaf;

static ir_inst *lane_at(br_lowering *l, ir_inst *offset) {
    return op2(l, IR_ADD, offset, thread_id(l));
}

static br_element leaf_element(const leaf *f, ir_inst *offset) {
    br_lowering *l = f->l;
    if (f->source == IN_ARRAYS)
        return br_cells_get(l, f->arrays, lane_at(l, offset));
    ir_inst *index = lane_at(l, op2(l, IR_ADD, f->first, offset));
    br_run partials = partial_run(l, f->op, index, 1);
    return f->source == IN_PARTIALS
               ? br_load_element(l, &partials, 0)
               : br_lower_elements(l, &(br_place){index, {index}}, 1, 1)[f->op->input];
}

/* For an operator that commutes: each lane folds every lanes-th element, four at a step. */
static void fold_columns(const leaf *f, ir_inst *count) {
    br_lowering *l = f->l;
    br_cells total = br_cell_vars(l, f->op->type, "total");
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), count));
    br_cells_set(l, total, NULL, leaf_element(f, i32(l, 0)));
    br_ir_end(&l->b);

    ir_for four =
        br_ir_for(&l->b, "j", i32(l, f->lanes), op_int(l, IR_SUB, count, 4 * f->lanes - 1));
    br_element parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = leaf_element(f, op_int(l, IR_ADD, four.index, i * f->lanes));
    br_element low = br_operate(l, f->op, parts[0], parts[1]),
               high = br_operate(l, f->op, parts[2], parts[3]);
    br_element step = br_operate(l, f->op, low, high);
    br_cells_set(l, total, NULL, br_operate(l, f->op, br_cells_get(l, total, NULL), step));
    br_ir_end_for(&l->b, four, 4 * f->lanes);

    ir_for one = br_ir_for(&l->b, "j", br_ir_get(&l->b, four.counter), count);
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), op2(l, IR_SUB, count, one.index)));
    br_element next = leaf_element(f, one.index);
    br_cells_set(l, total, NULL, br_operate(l, f->op, br_cells_get(l, total, NULL), next));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, one, f->lanes);
    br_cells_set(l, f->arrays, thread_id(l), br_cells_get(l, total, NULL));
}

/* Combines neighbours, level by level, until the first element of the arrays is the result. */
static void fold_pairs(const leaf *f, ir_inst *count, bool fills_lanes) {
    br_lowering *l = f->l;
    ir_inst *left = br_ir_var(&l->b, "left", count);
    ir_inst *levels = br_ir_loop(&l->b);
    count = br_ir_get(&l->b, left);
    br_ir_break_if(&l->b, op_int(l, IR_LE, count, 1), levels);
    ir_inst *pairs = named("pairs", op_int(l, IR_SHR, count, 1)), *done = i32(l, 0);
    if (fills_lanes) {
        ir_for gang = br_ir_for(&l->b, "j", done, op_int(l, IR_SUB, pairs, f->lanes - 1));
        br_fold_pair(l, f->op, f->arrays, lane_at(l, gang.index));
        br_ir_end_for(&l->b, gang, f->lanes);
        done = br_ir_get(&l->b, gang.counter);
    }
    ir_for single = br_ir_for(&l->b, "j", done, pairs);
    br_fold_pair(l, f->op, f->arrays, single.index);
    br_ir_end_for(&l->b, single, 1);
    br_ir_if(&l->b, op_int(l, IR_NE, op_int(l, IR_AND, count, 1), 0));
    br_cells_set(l, f->arrays, pairs, br_cells_get(l, f->arrays, op_int(l, IR_SUB, count, 1)));
    br_ir_end(&l->b);
    br_ir_set(&l->b, left, op2(l, IR_SUB, count, pairs));
    br_ir_end(&l->b);
}

static bool folds_columns(const br_combiner *op) {
    return op->call->summary->commutes && op->type->scalar_count <= BR_MANY_SCALARS;
}

static void fold_leaf(const leaf *f, ir_inst *count) {
    br_lowering *l = f->l;
    bool by_columns = folds_columns(f->op);
    if (by_columns) {
        fold_columns(f, count);
    } else if (f->source != IN_ARRAYS) {
        br_gangs gang = br_open_lanes(l, f->lanes, count);
        br_cells_set(l, f->arrays, gang.index, leaf_element(f, gang.loop.index));
        br_close_lanes(l, gang);
    }
    fold_pairs(f, by_columns ? op_int(l, IR_MIN, count, f->lanes) : count,
               !by_columns && f->op->type->scalar_count <= MOST_SHUFFLED);
    store_partial(l, f->op, block_id(l), br_cells_get(l, f->arrays, i32(l, 0)));
}

/* Each operator then runs the maps for itself, and all but the first find the leaf in the cache. */
static bool can_repeat_maps(const br_lowering *l) {
    const br_group *group = l->group;
    for (int i = 0; i < group->wire_count && l->operator_count > 1; i++)
        if (group->wires[i].role == BR_WIRE_OUTPUT)
            return false;
    return group->shapes.rank == 1 && (l->operator_count > 1 || folds_columns(l->operators)) &&
           (group->call_count == l->operator_count ||
            (l->maps.size <= BR_TIGHT_SIZE && !l->maps.has_loop));
}

int br_lower_cpu_reduction(br_lowering *l) {
    const ir_layout *type = l->operators->type;
    int64_t length = br_cpu_reduction_tiling(l->target, type).most_chunk;
    l->schedule->tiling = (br_tiling){length, length, br_cpu_task(l)};
    leaf f = {.l = l,
              .lanes = reduction_lanes(l->target, type),
              .first = chunk_start(l),
              .source = l->entry == BR_ENTRY_FOLD ? IN_PARTIALS
                        : can_repeat_maps(l)      ? FROM_GROUP
                                                  : IN_ARRAYS};
    br_cells arrays[BR_MAX_SIBLINGS] = {0};
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        arrays[i] = br_cell_arrays(l, op->type, "leaf",
                                   folds_columns(op) && f.source != IN_ARRAYS ? f.lanes : length);
    }
    ir_inst *last = chunk_end(l, f.first);
    if (f.source == IN_ARRAYS)
        br_stage_operands(l, f.lanes, f.first, last, arrays, f.first);
    for (int i = 0; i < l->operator_count; i++) {
        f.op = &l->operators[i];
        f.arrays = arrays[i];
        fold_leaf(&f, distance(l, f.first, last));
    }
    return f.lanes;
}
