/* scan.c: a scan in one pass over memory. A block keeps its tile in the cache: it scans each
 * stretch by itself, then the stretches' totals, and adds the prefixes on the way out. */
#include "lower/cpu/span.h"

enum {
    TILE_BYTES = 128 << 10,
    LEAST_TILE = 64,
    STRETCH = 256 /* elements that are loaded at a time, so that loading overlaps the scanning */
};

typedef struct scan {
    br_lowering *l;
    const br_combiner *op;
    int lanes;
    br_cells tile;   /* its elements start at `lanes`, so that the first has a neighbour */
    br_cells totals; /* of the stretches; large elements are scanned one by one and have none */
} scan;

/* `carry` has the total so far in every lane. It grows beside the results and not from them, so
 * that each vector waits for only one operation of the vector before. */
static void scan_stretch(const scan *s, ir_inst *from, ir_inst *to) {
    br_lowering *l = s->l;
    /* A loop might never end on what lies past the last element. */
    bool has_loop = s->op->call->summary->has_loop;
    /* Starting from an identity spares the loop a choice. */
    bool has_identity = br_has_identity(s->op->call);
    br_cells carry = br_cell_vars(l, s->op->type, "carry");
    if (has_identity)
        br_cells_set(l, carry, NULL, br_identity(l, s->op));
    ir_for gang = br_ir_for(&l->b, "j", from, to);
    ir_inst *own = op2(l, IR_ADD, op_int(l, IR_ADD, gang.index, s->lanes), thread_id(l));
    ir_inst *left = op2(l, IR_SUB, to, gang.index);
    ir_inst *is_first = has_identity ? truth(l, false) : op2(l, IR_EQ, gang.index, from);
    br_cells vars = br_cell_vars(l, s->op->type, "sum");
    br_cells_set(l, vars, NULL, br_cells_get(l, s->tile, own));
    br_scan_lanes(l, s->op, vars, s->lanes, has_loop ? left : NULL);
    br_element scanned = br_cells_get(l, vars, NULL);
    br_element total = br_shuffle(l, s->op->type, scanned, IR_FROM_LANE, i32(l, s->lanes - 1));

    br_cells_set(l, vars, NULL, br_cells_get(l, carry, NULL));
    br_ir_if(&l->b, has_loop ? op2(l, IR_LT, thread_id(l), left) : truth(l, true));
    br_accumulate(l, s->op, vars, NULL, is_first, scanned);
    br_ir_end(&l->b);
    br_cells_set(l, s->tile, own, br_cells_get(l, vars, NULL));
    br_ir_if(&l->b, has_loop ? op2(l, IR_LT, i32(l, s->lanes), left) : truth(l, true));
    br_accumulate(l, s->op, carry, NULL, is_first, total);
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, gang, s->lanes);
    br_cells_set(l, s->totals, op_int(l, IR_SHR, from, log2_of(STRETCH)),
                 br_cells_get(l, s->tile, op_int(l, IR_ADD, to, s->lanes - 1)));
}

/* Folds the element `stride` before into every other one of that spacing, from `first` on. */
static void sweep(const scan *s, br_cells cells, ir_inst *first, ir_inst *end, ir_inst *stride) {
    br_lowering *l = s->l;
    ir_for at = br_ir_for(&l->b, "j", first, end);
    br_element earlier = br_cells_get(l, cells, op2(l, IR_SUB, at.index, stride));
    br_cells_set(l, cells, at.index,
                 br_operate(l, s->op, earlier, br_cells_get(l, cells, at.index)));
    br_ir_set(&l->b, at.counter, op2(l, IR_ADD, at.index, op_int(l, IR_MUL, stride, 2)));
    br_ir_end(&l->b);
}

/* Brent and Kung's scan, up the tree and down again, of `count` elements from `base` on. */
static void scan_in_place(const scan *s, br_cells cells, int base, ir_inst *count, int64_t most) {
    br_lowering *l = s->l;
    int levels = log2_of(most);
    ir_for step = br_ir_for(&l->b, "step", i32(l, 0), i32(l, 2 * levels));
    ir_inst *rises = op_int(l, IR_LT, step.index, levels);
    ir_inst *level =
        choose(l, rises, step.index, op2(l, IR_SUB, i32(l, 2 * levels - 1), step.index));
    ir_inst *stride = named("stride", op2(l, IR_SHL, i32(l, 1), level));
    ir_inst *first = op2(l, IR_MUL, stride, choose(l, rises, i32(l, 2), i32(l, 3)));
    sweep(s, cells, op_int(l, IR_ADD, first, base - 1), op_int(l, IR_ADD, count, base), stride);
    br_ir_end_for(&l->b, step, 1);
}

/* What comes before the elements that the tile holds from `done` on. */
static br_partial prefix_at(const scan *s, br_partial before, ir_inst *done) {
    br_lowering *l = s->l;
    br_partial prefix = br_empty_partial(l, s->op, "prefix");
    ir_inst *is_first = br_ir_if(&l->b, op_int(l, IR_EQ, done, 0));
    br_cells_set(l, prefix.value, NULL, br_cells_get(l, before.value, NULL));
    br_ir_set(&l->b, prefix.exists, br_ir_get(&l->b, before.exists));
    br_ir_else(&l->b, is_first);
    ir_inst *previous = op_int(l, IR_SUB, op_int(l, IR_SHR, done, log2_of(STRETCH)), 1);
    br_cells_set(l, prefix.value, NULL,
                 br_followed_by(l, s->op, before, br_cells_get(l, s->totals, previous)));
    br_ir_set(&l->b, prefix.exists, truth(l, true));
    br_ir_end(&l->b);
    return prefix;
}

static void store_stretch(const scan *s, br_partial prefix, ir_inst *first, ir_inst *from,
                          ir_inst *count) {
    br_lowering *l = s->l;
    bool is_exclusive = is_exclusive_scan(s->op);
    br_gangs gang = br_open_lanes(l, s->lanes, count);
    ir_inst *done = op2(l, IR_ADD, from, gang.loop.index);
    br_element own = br_cells_get(
        l, s->tile, op2(l, IR_ADD, op_int(l, IR_ADD, done, s->lanes - is_exclusive), thread_id(l)));
    br_cells result = br_cell_vars(l, s->op->type, "result");
    br_cells_set(l, result, NULL, br_cells_get(l, prefix.value, NULL));
    br_ir_if(&l->b, is_exclusive ? op_int(l, IR_NE, gang.index, 0) : truth(l, true));
    br_cells_set(l, result, NULL, br_followed_by(l, s->op, prefix, own));
    br_ir_end(&l->b);
    br_run run =
        br_wire_run(l, s->op->result, op2(l, IR_ADD, op2(l, IR_ADD, first, done), thread_id(l)), 1);
    run.streaming = l->group->shapes.large && !l->group->wires[s->op->result].in_place;
    br_element value = br_cells_get(l, result, NULL);
    br_store_run(l, &run, &value);
    br_close_lanes(l, gang);
}

static void store_tile(const scan *s, br_partial before, ir_inst *first, ir_inst *count) {
    br_lowering *l = s->l;
    if (!s->totals.at) {
        store_stretch(s, before, first, i32(l, 0), count);
        return;
    }
    ir_for stretch = br_ir_for(&l->b, "stretch", i32(l, 0), count);
    store_stretch(s, prefix_at(s, before, stretch.index), first, stretch.index,
                  op_int(l, IR_MIN, op2(l, IR_SUB, count, stretch.index), STRETCH));
    br_ir_end_for(&l->b, stretch, STRETCH);
}

br_tiling br_cpu_scan_tiling(const br_target *target, const ir_layout *type) {
    int64_t size = br_max(br_power_at_most(TILE_BYTES / br_cell_bytes(type)), LEAST_TILE);
    return (br_tiling){size, size, size, br_status_bytes(target, type)};
}

int br_lower_cpu_scan(br_lowering *l) {
    const br_combiner *op = l->operators;
    int lanes = br_simd_lanes(l->target->simd);
    l->schedule->tiling = br_cpu_scan_tiling(l->target, op->type);
    int64_t size = l->schedule->tiling.most_chunk;
    scan s = {l, op, lanes, br_cell_arrays(l, op->type, "tile", lanes + size)};
    if (op->type->scalar_count <= BR_MANY_SCALARS)
        s.totals = br_cell_arrays(l, op->type, "totals", size / STRETCH);

    ir_inst *first = chunk_start(l), *count = distance(l, first, chunk_end(l, first));
    ir_for stretch = br_ir_for(&l->b, "stretch", i32(l, 0), count);
    ir_inst *stop = op2(l, IR_MIN, op_int(l, IR_ADD, stretch.index, STRETCH), count);
    br_stage_operands(l, lanes, op2(l, IR_ADD, first, stretch.index), op2(l, IR_ADD, first, stop),
                      &s.tile, op_int(l, IR_SUB, first, lanes));
    if (s.totals.at)
        scan_stretch(&s, stretch.index, stop);
    br_ir_end_for(&l->b, stretch, STRETCH);
    if (s.totals.at)
        scan_in_place(&s, s.totals, 0, op_int(l, IR_SHR, count, log2_of(STRETCH)), size / STRETCH);
    else
        scan_in_place(&s, s.tile, lanes, count, size);

    br_partial before = br_empty_partial(l, op, "before");
    br_cpu_look_back(l, op,
                     s.totals.at ? br_cells_get(l, s.totals, i32(l, (int)(size / STRETCH - 1)))
                                 : br_cells_get(l, s.tile, i32(l, (int)(lanes + size - 1))),
                     before);
    br_prepend_seed(l, op, before);
    if (is_exclusive_scan(op))
        br_prepend(l, op, before, br_constant_element(l, op->call, BR_THIRD_PARAM));
    else if (br_has_identity(op->call)) /* so that every element has a prefix */
        br_prepend(l, op, before, br_identity(l, op));
    store_tile(&s, before, first, count);
    return lanes;
}
