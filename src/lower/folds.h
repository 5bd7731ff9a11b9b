/* folds.h: keeping elements and combining them: in a thread, across lanes and across blocks. */
#ifndef BR_LOWER_FOLDS_H
#define BR_LOWER_FOLDS_H

#include "lower/forms.h"

/* cells.c */

/* Room for elements, a scalar at a time: variables, which ignore an index, or a block's arrays. */
typedef struct br_cells {
    const ir_layout *type;
    ir_inst **at;
} br_cells;

/* Arrays hold a bool as an i32. */
static inline ir_type br_held_type(ir_type memory) {
    return memory == IR_BOOL ? IR_I32 : ir_value_type(memory);
}

/* Variables start at zero, and arrays unwritten. */
br_cells br_cell_vars(br_lowering *l, const ir_layout *type, const char *name);
br_cells br_cell_arrays(br_lowering *l, const ir_layout *type, const char *name, int64_t count);
br_element br_cells_get(br_lowering *l, br_cells cells, ir_inst *index);
void br_cells_set(br_lowering *l, br_cells cells, ir_inst *index, br_element value);

/* The same as br_cells_get, with the promise of ir_access.skew. */
br_element br_cells_get_skewed(br_lowering *l, br_cells cells, ir_inst *index, int skew);

/* The bytes that an element takes in such arrays. */
int br_cell_bytes(const ir_layout *type);

/* A run of `count` elements in cells, from `from` on, and where in a buffer it goes. */
typedef struct br_transfer {
    br_cells cells;
    ir_inst *from, *count; /* i32 */
    int wire;
    ir_inst *to;
} br_transfer;

/* `lanes` threads copy it, with their stores aligned. */
void br_copy_out(br_lowering *l, const br_transfer *transfer, ir_inst *lane, int lanes);

/* folds.c */

/* Operators have no identity, so a fold may be of nothing yet. */
typedef struct br_partial {
    br_cells value;
    ir_inst *exists; /* a variable */
} br_partial;

br_partial br_empty_partial(br_lowering *l, const br_combiner *op, const char *name);
void br_prepend(br_lowering *l, const br_combiner *op, br_partial partial, br_element earlier);

/* The fold of the partial and a later element. */
br_element br_followed_by(br_lowering *l, const br_combiner *op, br_partial partial,
                          br_element later);

/* Folds `later` into the cells, or if `is_first` starts them with it. */
void br_accumulate(br_lowering *l, const br_combiner *op, br_cells total, ir_inst *index,
                   ir_inst *is_first, br_element later);

br_element br_shuffle(br_lowering *l, const ir_layout *type, br_element value, ir_shuffle how,
                      ir_inst *operand);

/* GPU: in each team of `lanes`, the first gets the fold of those that hold a value. `room` is how
 * many do from this lane on, or NULL if all do. */
void br_fold_lanes(br_lowering *l, const br_combiner *op, br_cells vars, int lanes, ir_inst *room);

/* Each lane gets the fold of the lanes up to itself. Only those below `valid` count, if it is set.
 */
void br_scan_lanes(br_lowering *l, const br_combiner *op, br_cells vars, int lanes, ir_inst *valid);

/* Whether the operator is one instruction on each scalar, and has an identity. */
static inline bool br_has_identity(const br_group_call *call) {
    return call->summary->scalar_ops != NULL;
}

br_element br_identity(br_lowering *l, const br_combiner *op);

/* look_back.c */

int64_t br_status_bytes(const br_target *target, const ir_layout *type);

/* Where the block would come if all the steps were one launch. */
ir_inst *br_block_number(br_lowering *l);

/* Where a node of this number lies in its level. In a step that is a ring of `nodes`. */
ir_inst *br_place_in_level(br_lowering *l, ir_inst *number, ir_inst *nodes);

/* The way from a block's leaf up the tree. */
typedef struct br_climb {
    br_lowering *l;
    int bits; /* of a child's number */
    ir_inst *loop;
    ir_inst *vars[4];
    /* At this level: */
    ir_inst *ancestor;      /* its number */
    ir_inst *first, *nodes; /* the level's place and size in the buffer */
    ir_inst *closes;        /* this block is the last under the ancestor */
    ir_inst *siblings;      /* that come before the ancestor */
    ir_inst *node;          /* the ancestor's place in the buffer */
} br_climb;

/* Opens a loop over the levels. Unless the block `publishes`, it closes no node. */
br_climb br_start_climb(br_lowering *l, int bits, bool publishes);
void br_end_climb(const br_climb *c);

/* Each of these publishes the block's total, and prepends those of the earlier blocks to `before`.
 * On a GPU the total of each warp is in its last lane, and the earlier warps are prepended too. */
void br_cpu_look_back(br_lowering *l, const br_combiner *op, br_element total, br_partial before);
void br_gpu_look_back(br_lowering *l, const br_combiner *op, int threads, br_element total,
                      br_partial before);

/* Prepends a scan's seed, if it has one. */
void br_prepend_seed(br_lowering *l, const br_combiner *op, br_partial before);

/* The most threads that leave br_gpu_look_back enough shared memory. */
int br_look_back_threads(const br_target *target, const ir_layout *type);

/* gpu/totals.c: what takes the place of waiting on a portable GPU, and that schedule's second entry
 */

void br_look_up_totals(br_lowering *l, const br_combiner *op, br_element total, br_partial before);
int br_lower_totals(br_lowering *l, const br_combiner *op);

/* What schedules ask about an operator */

/* The partial results that a reduction's second entry reads. */
static inline br_run partial_run(br_lowering *l, const br_combiner *op, ir_inst *index, int count) {
    br_run run = br_wire_run(l, op->result, index, count);
    run.aligned = count > 1;
    run.name = NULL;
    return run;
}

static inline void store_partial(br_lowering *l, const br_combiner *op, ir_inst *index,
                                 br_element value) {
    br_run run = partial_run(l, op, index, 1);
    if (l->entry == BR_ENTRY_FOLD)
        run.buffer = extra_buffer(l, (int)(op - l->operators));
    br_store_run(l, &run, &value);
}

static inline bool is_exclusive_scan(const br_combiner *op) {
    return op->call->kernel->pattern == IR_SCAN_EXCLUSIVE;
}

/* The wire or the constant that a scatter-fold or an exclusive scan has besides its operands. */
enum { BR_THIRD_PARAM = 2 };

/* A type that holds a scatter-fold's indices as they come, and any that is in range. */
static inline ir_type scatter_index_type(const br_lowering *l) {
    return l->operators->call->kernel->params[BR_THIRD_PARAM].type->size == 8 ? IR_I64 : l->index;
}

#endif
