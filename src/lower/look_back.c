/* look_back.c: the fold of all earlier blocks, within one pass.
 *
 * Blocks' totals are the leaves of a tree. A node is published by the last block under it, and a
 * block's prefix is made of the earlier siblings of its ancestors. So no result depends on which
 * block was quicker, and no block waits at the end of a chain. Each word of a node stands beside
 * its own flag in 64 bits, which needs no fence.
 *
 * A scan that runs in steps has the same tree, but keeps only the nodes that later blocks can need.
 * Its steps are equal powers of two, so each level can be a ring that is emptied as it wraps. */
#include "lower/gpu/tile.h"

enum {
    WORD = 4,
    MAX_LEVELS = 7, /* of a GPU's tree, in which a node has a warp's worth of children */
    FEWEST_LEVELS = 4,
    SHARED_BYTES = 44 << 10
};

static int node_bytes(const ir_layout *type) {
    return br_cell_bytes(type) / WORD * (int)sizeof(uint64_t);
}

int64_t br_status_bytes(const br_target *target, const ir_layout *type) {
    return target->is_portable ? type->size : node_bytes(type);
}

static ir_access word_access(const ir_layout *type, int word) {
    return (ir_access){.memory = IR_U64,
                       .stride = node_bytes(type),
                       .offset = word * (int)sizeof(uint64_t),
                       .is_mutable = true,
                       .is_volatile = true};
}

static void publish(br_lowering *l, const ir_layout *type, ir_inst *node, br_element value) {
    ir_inst *flag = br_ir_bits(&l->b, IR_U64, (uint64_t)1 << 32);
    for (int i = 0, word = 0; i < type->scalar_count; i++) {
        int size = br_ir_type_size(value[i]->type);
        ir_inst *bits = size < WORD ? br_ir_convert(&l->b, IR_U32, value[i])
                                    : br_ir_bitcast(&l->b, size > WORD ? IR_U64 : IR_U32, value[i]);
        for (int shift = 0; shift < 8 * size; shift += 32) {
            ir_inst *part = br_ir_convert(&l->b, IR_U32, op_int(l, IR_SHR, bits, shift));
            br_ir_store(&l->b, extra_buffer(l, 0), node, op2(l, IR_OR, flag, part),
                        word_access(type, word++));
        }
    }
}

static void await(br_lowering *l, br_cells vars, ir_inst *node) {
    const ir_layout *type = vars.type;
    ir_inst *tries = br_ir_loop(&l->b), *flags = br_ir_bits(&l->b, IR_U64, (uint64_t)1 << 32);
    tries->unroll = 1;
    for (int i = 0, word = 0; i < type->scalar_count; i++) {
        int size = br_ir_type_size(vars.at[i]->type);
        ir_inst *bits = br_ir_int(&l->b, size > WORD ? IR_U64 : IR_U32, 0);
        for (int shift = 0; shift < 8 * size; shift += 32) {
            ir_inst *loaded =
                br_ir_load(&l->b, extra_buffer(l, 0), node, word_access(type, word++));
            ir_inst *part = br_ir_convert(&l->b, bits->type, br_ir_convert(&l->b, IR_U32, loaded));
            flags = op2(l, IR_AND, flags, loaded);
            bits = op2(l, IR_OR, bits, op_int(l, IR_SHL, part, shift));
        }
        br_ir_set(&l->b, vars.at[i],
                  (size < WORD ? br_ir_convert : br_ir_bitcast)(&l->b, vars.at[i]->type, bits));
    }
    br_ir_break_if(&l->b, op_int(l, IR_NE, flags, 0), tries);
    effect(l, IR_YIELD);
    br_ir_end(&l->b);
}

ir_inst *br_block_number(br_lowering *l) {
    if (!l->group->shapes.is_step)
        return block_id(l);
    ir_inst *earlier = unsigned_op(l, IR_DIV, launch_scalar(l, BR_SCALAR_BEGIN),
                                   launch_scalar(l, BR_SCALAR_CHUNK));
    return op2(l, IR_ADD, earlier, block_id(l));
}

ir_inst *br_place_in_level(br_lowering *l, ir_inst *number, ir_inst *nodes) {
    return l->group->shapes.is_step ? op2(l, IR_AND, number, op_int(l, IR_SUB, nodes, 1)) : number;
}

br_climb br_start_climb(br_lowering *l, int bits, bool publishes) {
    bool is_step = l->group->shapes.is_step;
    /* Nobody reads what the last block would publish, and its total may be of too few elements.
     * A step's last block does publish if it is full, for the next step. */
    ir_inst *last =
        unsigned_op(l, IR_DIV, op_int(l, IR_SUB, launch_scalar(l, BR_SCALAR_END), !is_step),
                    launch_scalar(l, BR_SCALAR_CHUNK));
    br_climb c = {
        l, bits,
        .vars = {
            br_ir_var(&l->b, "ancestor", br_block_number(l)),
            br_ir_var(&l->b, "first", index_of(l, 0)),
            br_ir_var(&l->b, "nodes",
                      is_step ? launch_scalar(l, BR_SCALAR_LEAVES) : op_int(l, IR_ADD, last, 1)),
            br_ir_var(&l->b, "closes",
                      publishes ? op2(l, IR_LT, br_block_number(l), last) : truth(l, false))}};
    c.loop = br_ir_loop(&l->b);
    c.loop->unroll = 1;
    c.ancestor = br_ir_get(&l->b, c.vars[0]);
    c.first = br_ir_get(&l->b, c.vars[1]);
    c.nodes = br_ir_get(&l->b, c.vars[2]);
    c.closes = br_ir_get(&l->b, c.vars[3]);
    br_ir_break_if(
        &l->b,
        op2(l, IR_AND, op_int(l, IR_EQ, c.ancestor, 0), br_ir_unary(&l->b, IR_NOT, c.closes)),
        c.loop);
    c.siblings = named(
        "siblings", br_ir_convert(&l->b, IR_I32, op_int(l, IR_AND, c.ancestor, (1 << bits) - 1)));
    c.node = named("node", op2(l, IR_ADD, c.first, br_place_in_level(l, c.ancestor, c.nodes)));
    return c;
}

static ir_inst *closes_parent(const br_climb *c) {
    return op2(c->l, IR_AND, c->closes, op_int(c->l, IR_EQ, c->siblings, (1 << c->bits) - 1));
}

void br_end_climb(const br_climb *c) {
    br_lowering *l = c->l;
    ir_inst *parents = op_int(l, IR_SHR, op_int(l, IR_ADD, c->nodes, (1 << c->bits) - 1), c->bits);
    br_ir_set(&l->b, c->vars[0], op_int(l, IR_SHR, c->ancestor, c->bits));
    br_ir_set(&l->b, c->vars[1], op2(l, IR_ADD, c->first, op_int(l, IR_SHL, parents, c->bits)));
    br_ir_set(&l->b, c->vars[2],
              l->group->shapes.is_step ? op_int(l, IR_MAX, parents, 1 << c->bits) : parents);
    br_ir_set(&l->b, c->vars[3], closes_parent(c));
    br_ir_end(&l->b);
}

static void extend_total(const br_climb *c, const br_combiner *op, br_cells total,
                         br_element siblings) {
    br_lowering *l = c->l;
    br_ir_if(&l->b, closes_parent(c));
    br_cells_set(l, total, NULL, br_operate(l, op, siblings, br_cells_get(l, total, NULL)));
    br_ir_end(&l->b);
}

void br_cpu_look_back(br_lowering *l, const br_combiner *op, br_element total, br_partial before) {
    br_cells own = br_cell_vars(l, op->type, "total");
    br_cells_set(l, own, NULL, total);
    br_climb c = br_start_climb(l, 1, true);
    br_ir_if(&l->b, c.closes);
    publish(l, op->type, c.node, br_cells_get(l, own, NULL));
    br_ir_end(&l->b);
    br_ir_if(&l->b, op_int(l, IR_NE, c.siblings, 0));
    br_cells sibling = br_cell_vars(l, op->type, "sibling");
    await(l, sibling, op_int(l, IR_SUB, c.node, 1));
    br_prepend(l, op, before, br_cells_get(l, sibling, NULL));
    extend_total(&c, op, own, br_cells_get(l, sibling, NULL));
    br_ir_end(&l->b);
    br_end_climb(&c);
}

void br_prepend_seed(br_lowering *l, const br_combiner *op, br_partial before) {
    if (!l->group->shapes.is_seeded)
        return;
    br_run seed = {extra_buffer(l, 1), index_of(l, 0), op->type, 1};
    br_prepend(l, op, before, br_load_element(l, &seed, 0));
}

int br_look_back_threads(const br_target *target, const ir_layout *type) {
    int64_t bytes = br_cell_bytes(type);
    int64_t warps =
        target->is_portable ? BR_PORTABLE_CELLS / bytes : SHARED_BYTES / bytes - MAX_LEVELS;
    return (int)br_min(BR_GPU_THREADS, BR_WARP * br_power_at_most(warps));
}

/* The fold of the warps before this one; in the first warp, of all. */
static br_cells fold_warps(br_lowering *l, const br_combiner *op, int warps, br_element total) {
    br_cells totals = br_cell_arrays(l, op->type, "totals", warps),
             sum = br_cell_vars(l, op->type, "total");
    br_ir_if(&l->b, op_int(l, IR_EQ, lane_id(l), BR_WARP - 1));
    br_cells_set(l, totals, warp_id(l), total);
    br_ir_end(&l->b);
    effect(l, IR_BARRIER);
    ir_inst *count = choose(l, op_int(l, IR_EQ, warp_id(l), 0), i32(l, warps), warp_id(l));
    br_cells_set(l, sum, NULL, br_cells_get(l, totals, i32(l, 0)));
    ir_for other = br_ir_for(&l->b, "other", i32(l, 1), i32(l, warps));
    br_ir_if(&l->b, op2(l, IR_LT, other.index, count));
    br_cells_set(
        l, sum, NULL,
        br_operate(l, op, br_cells_get(l, sum, NULL), br_cells_get(l, totals, other.index)));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, other, 1);
    return sum;
}

/* The first warp takes the levels at which the block publishes, and the others share the rest. */
static void visit_levels(br_lowering *l, const br_combiner *op, int warps, br_cells total,
                         br_cells found) {
    ir_inst *levels = br_ir_var(&l->b, "level", i32(l, 0));
    br_climb c = br_start_climb(l, log2_of(BR_WARP), true);
    ir_inst *level = br_ir_get(&l->b, levels), *is_leader = op_int(l, IR_EQ, lane_id(l), 0);
    br_ir_if(&l->b, op2(l, IR_EQ, warp_id(l),
                        choose(l, c.closes, i32(l, 0), op_int(l, IR_AND, level, warps - 1))));
    br_ir_if(&l->b, op2(l, IR_AND, c.closes, is_leader));
    publish(l, op->type, c.node, br_cells_get(l, total, NULL));
    br_ir_end(&l->b);

    br_ir_if(&l->b, op_int(l, IR_NE, c.siblings, 0));
    br_cells sibling = br_cell_vars(l, op->type, "sibling");
    ir_inst *room = op2(l, IR_SUB, c.siblings, lane_id(l));
    br_ir_if(&l->b, op2(l, IR_LT, i32(l, 0), room));
    await(l, sibling, op2(l, IR_SUB, c.node, room));
    br_ir_end(&l->b);
    br_fold_lanes(l, op, sibling, BR_WARP, room);
    br_ir_if(&l->b, is_leader);
    br_cells_set(l, found, level, br_cells_get(l, sibling, NULL));
    extend_total(&c, op, total, br_cells_get(l, sibling, NULL));
    br_ir_end(&l->b);
    br_ir_end(&l->b);

    br_ir_end(&l->b);
    br_ir_set(&l->b, levels, op_int(l, IR_ADD, level, 1));
    br_end_climb(&c);
}

void br_gpu_look_back(br_lowering *l, const br_combiner *op, int threads, br_element total,
                      br_partial before) {
    int warps = threads / BR_WARP;
    br_cells sum = fold_warps(l, op, warps, total);
    br_ir_if(&l->b, op_int(l, IR_NE, warp_id(l), 0));
    br_prepend(l, op, before, br_cells_get(l, sum, NULL));
    br_ir_end(&l->b);

    if (l->target->is_portable) {
        br_look_up_totals(l, op, br_cells_get(l, sum, NULL), before);
        return;
    }

    /* Elements that leave room for fewer levels would fill any memory before they need more. */
    int64_t levels =
        br_max(br_min(SHARED_BYTES / br_cell_bytes(op->type) - warps, MAX_LEVELS), FEWEST_LEVELS);
    br_cells found = br_cell_arrays(l, op->type, "found", levels);
    visit_levels(l, op, warps, sum, found);
    effect(l, IR_BARRIER);

    ir_inst *ancestors = br_ir_var(
        &l->b, "ancestor",
        l->group->shapes.is_step ? br_block_number(l) : br_ir_leaf(&l->b, IR_BLOCK_ID, IR_I32, 0));
    ir_for level = br_ir_for(&l->b, "level", i32(l, 0), i32(l, (int)levels));
    level.loop->unroll = 1;
    ir_inst *ancestor = br_ir_get(&l->b, ancestors);
    br_ir_break_if(&l->b, op_int(l, IR_EQ, ancestor, 0), level.loop);
    br_ir_if(&l->b, op_int(l, IR_NE, op_int(l, IR_AND, ancestor, BR_WARP - 1), 0));
    br_prepend(l, op, before, br_cells_get(l, found, level.index));
    br_ir_end(&l->b);
    br_ir_set(&l->b, ancestors, op_int(l, IR_SHR, ancestor, log2_of(BR_WARP)));
    br_ir_end_for(&l->b, level, 1);
}
