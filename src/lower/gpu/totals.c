/* totals.c: the fold of all earlier blocks, on a GPU whose blocks cannot wait for each other.
 *
 * The first entry runs twice. The first time each block only stores its total. The second entry
 * then builds the tree of look_back.c, a level at a time, and leaves in each node the fold of its
 * siblings up to itself. The second time a block reads one node of each level. */
#include "lower/gpu/tile.h"

static br_run node_run(br_lowering *l, const br_combiner *op, ir_inst *node) {
    return (br_run){extra_buffer(l, 0), node, op->type, 1, .is_mutable = true};
}

static void store_node(br_lowering *l, const br_combiner *op, ir_inst *node, br_element value) {
    br_run run = node_run(l, op, node);
    br_store_run(l, &run, &value);
}

static br_element load_node(br_lowering *l, const br_combiner *op, ir_inst *node) {
    br_run run = node_run(l, op, node);
    return br_load_element(l, &run, 0);
}

void br_look_up_totals(br_lowering *l, const br_combiner *op, br_element total, br_partial before) {
    ir_inst *is_counting = op_int(l, IR_NE, launch_scalar(l, BR_SCALAR_COUNTING), 0);
    br_ir_if(&l->b, op2(l, IR_AND, is_counting, op_int(l, IR_EQ, thread_id(l), 0)));
    store_node(l, op,
               l->group->shapes.is_step
                   ? br_place_in_level(l, br_block_number(l), launch_scalar(l, BR_SCALAR_LEAVES))
                   : block_id(l),
               total);
    br_ir_end(&l->b);
    br_ir_if(&l->b, br_ir_unary(&l->b, IR_NOT, is_counting)); /* to the end of the entry */

    br_climb c = br_start_climb(l, log2_of(BR_WARP), false);
    br_ir_if(&l->b, op_int(l, IR_NE, c.siblings, 0));
    br_prepend(l, op, before, load_node(l, op, op_int(l, IR_SUB, c.node, 1)));
    br_ir_end(&l->b);
    br_end_climb(&c);
}

/* A thread takes one family among the END nodes from BEGIN on, whose parents start at PITCH.
 * If an earlier step began the family, it goes on from child MEMBERS, which has the fold so far. */
int br_lower_totals(br_lowering *l, const br_combiner *op) {
    ir_inst *family =
        named("family", op2(l, IR_ADD, op_int(l, IR_MUL, block_id(l), BR_FAMILIES), thread_id(l)));
    ir_inst *eldest = op_int(l, IR_MUL, family, BR_WARP);
    ir_inst *size =
        op_int(l, IR_MIN, op2(l, IR_SUB, launch_scalar(l, BR_SCALAR_END), eldest), BR_WARP);
    br_cells sum = br_cell_vars(l, op->type, "sum");
    ir_inst *first =
        l->group->shapes.is_step ? launch_scalar(l, BR_SCALAR_MEMBERS) : index_of(l, 0);
    ir_for child = br_ir_for(&l->b, "child", first, size);
    ir_inst *node =
        op2(l, IR_ADD, op2(l, IR_ADD, launch_scalar(l, BR_SCALAR_BEGIN), eldest), child.index);
    br_accumulate(l, op, sum, NULL, op2(l, IR_EQ, child.index, first), load_node(l, op, node));
    store_node(l, op, node, br_cells_get(l, sum, NULL));
    br_ir_end_for(&l->b, child, 1);
    br_ir_if(&l->b, op_int(l, IR_EQ, size, BR_WARP));
    store_node(l, op, op2(l, IR_ADD, launch_scalar(l, BR_SCALAR_PITCH), family),
               br_cells_get(l, sum, NULL));
    br_ir_end(&l->b);
    return BR_FAMILIES;
}
