/* lowering.h: what the schedules share: a group's work for one element, and its memory accesses. */
#ifndef BR_LOWER_LOWERING_H
#define BR_LOWER_LOWERING_H

#include "ir/walk.h"
#include "lower/lower.h"

/* An element is an array of values, one for each scalar of its layout. */
typedef ir_inst **br_element;

/* A reduce function as a group uses it. With no call it adds integers. */
typedef struct br_operator {
    const br_group_call *call;
    const ir_layout *type;
    int input, result; /* wires */
} br_operator;

/* A vout, and the number of times that one element may push to it, or 0. */
typedef struct br_vout {
    int wire, most_pushes;
} br_vout;

typedef struct br_lowering {
    br_arena *arena;
    const br_target *target;
    const br_group *group;
    br_schedule *schedule;
    ir_type index;   /* i32 or i64 */
    ir_summary maps; /* of the calls that are not reductions, together */
    br_operator operators[BR_MAX_SIBLINGS];
    int operator_count;
    BR_LIST(br_vout) vouts;
    int *slots;     /* each wire's buffer */
    int extra_slot; /* the first buffer after those */

    /* For the entry being built: */
    int entry;
    ir_builder b;
    ir_inst **buffers;
    ir_inst **cursors; /* by wire: where the element's first push is stored; NULL to store none */
} br_lowering;

/* Where an element is within the launch's box. */
typedef struct br_place {
    ir_inst *index;
    ir_inst *coordinates[BR_MAX_RANK]; /* as many as the shape class's rank */
} br_place;

/* lower.c */

const char *br_entry_name(br_arena *arena, const char *prefix, const char *kernel);

/* Runs the target's passes on the entries as they were built. */
br_status br_finish_program(br_arena *arena, const br_target *target, ir_program *program);

/* element.c */

/* The launch's scalar from `source`, which is added to the program on first use. */
ir_inst *br_scalar_argument(br_lowering *l, br_scalar_source source, ir_type type, const char *name,
                            const char *suffix);

ir_inst *br_shape_scalar(br_lowering *l, br_scalar_kind kind, int owner, int item);

/* Finds the coordinates by division. */
br_place br_place_at(br_lowering *l, ir_inst *index);

/* Runs the group's maps on `count` elements, from loads to stores, and returns what the wires
 * carry, by element and then by wire. The places come in runs of `run` consecutive ones. If that is
 * more than 1 the class must be aligned, and each run start at a multiple of it. */
br_element *br_lower_elements(br_lowering *l, const br_place *places, int count, int run);

/* The operator itself. */
br_element br_operate(br_lowering *l, const br_operator *op, br_element earlier, br_element later);

/* A constant parameter of a call. */
br_element br_constant_element(br_lowering *l, const br_group_call *call, int param);

/* cells.c */

/* Room for elements, a scalar at a time: variables, which ignore an index, or a block's arrays. */
typedef struct br_cells {
    const ir_layout *type;
    ir_inst **at;
} br_cells;

/* Variables start at zero, and arrays unwritten. */
br_cells br_cell_vars(br_lowering *l, const ir_layout *type, const char *name);
br_cells br_cell_arrays(br_lowering *l, const ir_layout *type, const char *name, int64_t count);
br_element br_cells_get(br_lowering *l, br_cells cells, ir_inst *index);
void br_cells_set(br_lowering *l, br_cells cells, ir_inst *index, br_element value);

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

br_partial br_empty_partial(br_lowering *l, const br_operator *op, const char *name);
void br_prepend(br_lowering *l, const br_operator *op, br_partial partial, br_element earlier);

/* The fold of the partial and a later element. */
br_element br_followed_by(br_lowering *l, const br_operator *op, br_partial partial,
                          br_element later);

/* Folds `later` into the cells, or if `is_first` starts them with it. */
void br_accumulate(br_lowering *l, const br_operator *op, br_cells total, ir_inst *index,
                   ir_inst *is_first, br_element later);

br_element br_shuffle(br_lowering *l, const ir_layout *type, br_element value, ir_shuffle how,
                      ir_inst *operand);

/* GPU: in each team of `lanes`, the first gets the fold of those that hold a value. `room` is how
 * many do from this lane on, or NULL if all do. */
void br_fold_lanes(br_lowering *l, const br_operator *op, br_cells vars, int lanes, ir_inst *room);

/* Each lane gets the fold of the lanes up to itself. Only those below `valid` count, if it is set.
 */
void br_scan_lanes(br_lowering *l, const br_operator *op, br_cells vars, int lanes, ir_inst *valid);

/* outputs.c */

/* What an element has scattered but not yet stored, and what it has pushed. */
typedef struct br_outputs {
    ir_inst **places, **values; /* by scalar */
    br_cells *pushed;           /* by wire */
    ir_inst **pushes;           /* by wire: a variable that counts */
} br_outputs;

br_outputs br_open_outputs(br_lowering *l);

/* Builds a LOCATE, SCATTER or PUSH. */
ir_inst *br_lower_output(br_lowering *l, br_outputs *outputs, int wire, const ir_inst *inst);

/* Leaves on each vout's wire the last element pushed, with the number of pushes after its scalars.
 */
void br_close_outputs(br_lowering *l, const br_outputs *outputs, br_element *wires);

/* What one element of each vout takes in cells. */
int br_pushed_bytes(const br_lowering *l);

/* Whether a filter keeps its pushes in cells. If not, it runs twice: to count, and to store. */
bool br_stages_pushes(const br_lowering *l);

/* The sum of a count for each vout. */
br_operator br_push_counter(br_lowering *l);

/* The counts of the element at `index`. It is reported if one is too high. */
br_element br_count_pushes(br_lowering *l, const br_operator *counter, br_element *wires,
                           ir_inst *index);

/* Runs the element again, to store its pushes from `offsets` on. Returns their counts. */
br_element br_store_pushes(br_lowering *l, const br_operator *counter, const br_place *place,
                           br_element offsets);

/* Copies out as many of a vout's staged elements as its buffer takes. */
void br_copy_out_pushes(br_lowering *l, br_transfer transfer, ir_inst *lane, int lanes);

void br_report_pushes(br_lowering *l, br_element totals);

/* look_back.c */

int64_t br_status_bytes(const br_target *target, const ir_layout *type);

/* The way from a block's leaf up the tree. */
typedef struct br_climb {
    br_lowering *l;
    int bits; /* of a child's number */
    ir_inst *loop;
    ir_inst *vars[4];
    /* At this level: */
    ir_inst *ancestor, *first,
        *nodes;        /* its number, and the level's place and size in the buffer */
    ir_inst *closes;   /* this block is the last under the ancestor */
    ir_inst *siblings; /* that come before the ancestor */
    ir_inst *node;     /* the ancestor's place in the buffer */
} br_climb;

/* Opens a loop over the levels. Unless the block `publishes`, it closes no node. */
br_climb br_start_climb(br_lowering *l, int bits, bool publishes);
void br_end_climb(const br_climb *c);

/* Each of these publishes the block's total, and prepends those of the earlier blocks to `before`.
 * On a GPU the total of each warp is in its last lane, and the earlier warps are prepended too. */
void br_cpu_look_back(br_lowering *l, const br_operator *op, br_element total, br_partial before);
void br_gpu_look_back(br_lowering *l, const br_operator *op, int threads, br_element total,
                      br_partial before);

/* The most threads that leave br_gpu_look_back enough shared memory. */
int br_look_back_threads(const br_target *target, const ir_layout *type);

/* gpu/totals.c: what takes the place of waiting on a portable GPU, and that schedule's second entry
 */

void br_look_up_totals(br_lowering *l, const br_operator *op, br_element total, br_partial before);
int br_lower_totals(br_lowering *l, const br_operator *op);

/* access.c */

/* `count` consecutive elements in a buffer. If `aligned`, the buffer starts at a multiple of 16
 * and `index` is a multiple of `count`. */
typedef struct br_run {
    ir_inst *buffer, *index;
    const ir_layout *type;
    int count;
    bool aligned, speculable, streaming;
    bool is_mutable, is_volatile;
    const char *name;
} br_run;

/* In the buffer of a wire. */
br_run br_wire_run(br_lowering *l, int wire, ir_inst *index, int count);

ir_inst *br_load_scalar(br_lowering *l, const br_run *run, int element, int scalar);
br_element br_load_element(br_lowering *l, const br_run *run, int element);

/* Padding is written as zeros. */
void br_store_run(br_lowering *l, const br_run *run, const br_element *elements);

void br_store_scalar(br_lowering *l, const br_run *run, int scalar, ir_inst *value);

/* The fewest elements that fill whole 16-byte accesses. */
int br_elements_per_access(const ir_layout *type);

/* The schedules. Each builds the entry at hand, sets the tiling if a launch needs it, and returns
 * its threads per block. */

int br_lower_gpu_map(br_lowering *l);
int br_lower_gpu_reduction(br_lowering *l);
int br_lower_gpu_scan(br_lowering *l);
int br_lower_gpu_filter(br_lowering *l);
int br_lower_gpu_scatter(br_lowering *l);
br_tiling br_gpu_reduction_tiling(const br_target *target, const ir_layout *type);
br_binning br_gpu_binning(const br_target *target, const br_group_call *scatter, int64_t count,
                          int64_t bins);

int br_lower_cpu_map(br_lowering *l);
int br_lower_cpu_reduction(br_lowering *l);
int br_lower_cpu_segments(br_lowering *l);
int br_lower_cpu_scan(br_lowering *l);
int br_lower_cpu_filter(br_lowering *l);
int br_lower_cpu_scatter(br_lowering *l);
br_tiling br_cpu_reduction_tiling(const br_target *target, const ir_layout *type);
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

/* Whether the operator is one instruction on each scalar, and has an identity. */
static inline bool br_has_identity(const br_group_call *call) {
    return call->summary->scalar_ops != NULL;
}

br_element br_identity(br_lowering *l, const br_operator *op);

/* Small forms of the builder's calls, which schedules use on every line. */

static inline ir_inst *op2(br_lowering *l, ir_op op, ir_inst *x, ir_inst *y) {
    return br_ir_binary(&l->b, op, x, br_ir_convert(&l->b, x->type, y));
}

static inline ir_inst *op_int(br_lowering *l, ir_op op, ir_inst *x, int64_t y) {
    return br_ir_with_int(&l->b, op, x, y);
}

static inline ir_inst *i32(br_lowering *l, int value) {
    return br_ir_int(&l->b, IR_I32, value);
}

static inline ir_inst *named(const char *name, ir_inst *inst) {
    inst->name = name;
    return inst;
}

static inline ir_inst *index_of(br_lowering *l, int64_t value) {
    return br_ir_int(&l->b, l->index, value);
}

static inline ir_inst *as_index(br_lowering *l, ir_inst *value) {
    return br_ir_convert(&l->b, l->index, value);
}

static inline ir_inst *truth(br_lowering *l, bool value) {
    return br_ir_int(&l->b, IR_BOOL, value);
}

static inline ir_inst *choose(br_lowering *l, ir_inst *test, ir_inst *yes, ir_inst *no) {
    return br_ir_ternary(&l->b, IR_SELECT, test, yes, no);
}

/* For values that are not negative, which divide and compare more cheaply without a sign. */
static inline ir_inst *unsigned_op(br_lowering *l, ir_op op, ir_inst *x, ir_inst *y) {
    ir_type type = br_ir_type_size(x->type) == 8 ? IR_U64 : IR_U32;
    ir_inst *result = op2(l, op, br_ir_convert(&l->b, type, x), y);
    return result->type == IR_BOOL ? result : br_ir_convert(&l->b, x->type, result);
}

static inline int log2_of(int64_t power) {
    return __builtin_ctzll((uint64_t)power);
}

static inline ir_inst *ballot(br_lowering *l, ir_inst *vote) {
    ir_inst *all = br_ir_bits(&l->b, IR_U32, UINT32_MAX);
    return br_ir_emit(&l->b, &(ir_inst){IR_BALLOT, IR_U32, .arg_count = 2, .args = {all, vote}});
}

static inline ir_inst *count_bits(br_lowering *l, ir_inst *bits) {
    return br_ir_convert(&l->b, IR_I32, br_ir_unary(&l->b, IR_POPCOUNT, bits));
}

static inline void effect(br_lowering *l, ir_op op) {
    br_ir_emit(&l->b, &(ir_inst){.op = op});
}

static inline ir_inst *thread_id(br_lowering *l) {
    return br_ir_leaf(&l->b, IR_THREAD_ID, IR_I32, 0);
}

static inline ir_inst *lane_id(br_lowering *l) {
    return l->target->kind == BR_TARGET_GPU
               ? named("lane", op_int(l, IR_AND, thread_id(l), BR_WARP - 1))
               : thread_id(l);
}

static inline ir_inst *warp_id(br_lowering *l) {
    return named("warp", op_int(l, IR_SHR, thread_id(l), log2_of(BR_WARP)));
}

static inline ir_inst *block_id(br_lowering *l) {
    return br_ir_convert(&l->b, l->index, br_ir_leaf(&l->b, IR_BLOCK_ID, IR_I32, 0));
}

static inline ir_inst *launch_scalar(br_lowering *l, br_scalar_kind kind) {
    return br_shape_scalar(l, kind, 0, 0);
}

/* The first position of this block's chunk. */
static inline ir_inst *chunk_start(br_lowering *l) {
    ir_inst *skipped = op2(l, IR_MUL, block_id(l), launch_scalar(l, BR_SCALAR_CHUNK));
    return named("first", op2(l, IR_ADD, skipped, launch_scalar(l, BR_SCALAR_BEGIN)));
}

/* The end of the chunk that starts at `first`. */
static inline ir_inst *chunk_end(br_lowering *l, ir_inst *first) {
    ir_inst *full = op2(l, IR_ADD, first, launch_scalar(l, BR_SCALAR_CHUNK));
    return named("last", op2(l, IR_MIN, full, launch_scalar(l, BR_SCALAR_END)));
}

static inline ir_inst *extra_buffer(const br_lowering *l, int number) {
    return l->buffers[l->extra_slot + number];
}

/* The partial results that a reduction's second entry reads. */
static inline br_run partial_run(br_lowering *l, const br_operator *op, ir_inst *index, int count) {
    br_run run = br_wire_run(l, op->result, index, count);
    run.aligned = count > 1;
    run.name = NULL;
    return run;
}

static inline void store_partial(br_lowering *l, const br_operator *op, ir_inst *index,
                                 br_element value) {
    br_run run = partial_run(l, op, index, 1);
    if (l->entry == BR_ENTRY_FOLD)
        run.buffer = extra_buffer(l, (int)(op - l->operators));
    br_store_run(l, &run, &value);
}

static inline bool is_exclusive_scan(const br_operator *op) {
    return op->call->kernel->pattern == IR_SCAN_EXCLUSIVE;
}

/* The wire or the constant that a scatter-fold or an exclusive scan has besides its operands. */
enum { BR_THIRD_PARAM = 2 };

/* A type that holds a scatter-fold's indices as they come, and any that is in range. */
static inline ir_type scatter_index_type(const br_lowering *l) {
    return l->operators->call->kernel->params[BR_THIRD_PARAM].type->size == 8 ? IR_I64 : l->index;
}

#endif
