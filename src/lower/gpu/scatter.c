/* scatter.c: scatter-folds. A thread holds back its latest element and folds into it for as long as
 * the index stays the same, so equal indices do not queue for one address. A small target is first
 * folded in shared memory, in as many copies as keep a warp's lanes apart. */
#include "lower/gpu/tile.h"
#include "lower/portable.h"

enum {
    ITEMS = 16,
    SHARED_BYTES = 32 << 10,
    LOCKS = 1 << 16,
    PLENTY_OF_BLOCKS = 4096,
    PORTABLE_BLOCKS = 1024, /* there even a float sum retries, so fewer should meet */
    ELEMENTS_PER_BIN = 4,   /* in a block, to be worth a private bin */
    FEW_ELEMENTS = 1 << 13, /* that take little time even if they all retry at one address */
    ATOMIC_SIZE = 12,
    LOCKED_SIZE = 200
};

/* A mark in shared memory. A lock in global memory is EMPTY or LOCKED. */
enum { EMPTY, LOCKED, FULL };

/* Whether each scalar can be updated by itself, with an atomic. A portable GPU is given no other
 * operators. Its memory is whole words, so it can swap a narrow scalar within one. */
static bool is_separable(const br_target *target, const br_group_call *call, bool needs_identity) {
    const ir_layout *type = br_operand_type(call->kernel);
    for (int i = 0; i < type->scalar_count && !target->is_portable; i++)
        if (br_ir_type_size(type->scalars[i].memory) < 4)
            return false;
    return br_has_identity(call) || (type->scalar_count == 1 && !needs_identity);
}

static int64_t shared_bins(const br_target *target, const br_group_call *call) {
    int bytes = br_cell_bytes(br_operand_type(call->kernel));
    if (is_separable(target, call, true))
        return (target->is_portable ? BR_PORTABLE_CELLS : SHARED_BYTES) / bytes;
    return target->is_portable ? 0 : SHARED_BYTES / (bytes + 4);
}

br_binning br_gpu_binning(const br_target *target, const br_group_call *scatter, int64_t count,
                          int64_t bins) {
    int64_t tile = BR_GPU_THREADS * ITEMS, room = shared_bins(target, scatter);
    br_binning binning = {
        .private_bins = bins <= room && count >= ELEMENTS_PER_BIN * bins,
        .chunk = br_round_up(
            br_ceil_div(count, target->is_portable ? PORTABLE_BLOCKS : PLENTY_OF_BLOCKS), tile),
        .mark_bytes = is_separable(target, scatter, false) ? 0 : LOCKS * 4};
    if (binning.private_bins) {
        binning.chunk = br_max(binning.chunk, br_round_up(ELEMENTS_PER_BIN * bins, tile));
        binning.replicas = br_min(br_power_at_most(room / bins), BR_WARP);
    }
    binning.blocks = br_ceil_div(count, binning.chunk);
    return binning;
}

/* Minima and maxima may retry too, but few of their updates change anything. */
static bool seldom_retries(const br_target *target, const br_group_call *call) {
    if (!is_separable(target, call, true))
        return false;
    for (int i = 0; i < br_operand_type(call->kernel)->scalar_count; i++)
        if (call->summary->scalar_ops[i] == IR_MUL)
            return false;
    return true;
}

bool br_gpu_can_scatter(const br_target *target, const br_group_call *scatter, int64_t count,
                        int64_t bins) {
    if (target->is_portable &&
        !br_folds_by_words(br_operand_type(scatter->kernel), scatter->summary))
        return false;
    return count <= FEW_ELEMENTS || seldom_retries(target, scatter) ||
           br_gpu_binning(target, scatter, count, br_max(bins, 1)).private_bins;
}

typedef struct scatter {
    br_lowering *l;
    const br_combiner *op;
    int index_wire;
    ir_inst *bins;       /* the target's elements */
    br_cells held;       /* variables */
    ir_inst *held_index; /* a variable */
    /* With private bins: */
    br_cells shared;
    ir_inst *marks, *copies;
} scatter;

/* One scalar in memory. */
typedef struct cell {
    ir_inst *memory, *index;
    ir_access access;
} cell;

static cell array_cell(ir_inst *array, ir_inst *index) {
    ir_type type = array->array.element;
    return (cell){array, index, {.memory = type, .stride = br_ir_type_size(type)}};
}

static ir_inst *atomic(br_lowering *l, cell at, ir_atomic kind, ir_inst *value, ir_inst *expected) {
    at.access.atomic = kind;
    return br_ir_emit(&l->b, &(ir_inst){IR_ATOMIC, value->type, .arg_count = expected ? 3 : 2,
                                        .args = {at.index, value, expected}, .ref = at.memory,
                                        .access = at.access});
}

static cell made_volatile(cell at) {
    at.access.is_volatile = at.access.is_mutable = true;
    return at;
}

static ir_inst *bits_of(br_lowering *l, ir_inst *value) {
    if (value->type == IR_BOOL)
        return br_ir_convert(&l->b, IR_U32, value);
    return br_ir_bitcast(&l->b, br_ir_type_size(value->type) == 8 ? IR_U64 : IR_U32, value);
}

/* An update that changes nothing, as most do in a minimum, costs only the load. */
static void compare_and_swap(const scatter *s, cell at, br_element value, int scalar) {
    br_lowering *l = s->l;
    ir_inst *seen =
        br_ir_var(&l->b, "seen", br_ir_load(&l->b, at.memory, at.index, made_volatile(at).access));
    ir_inst *tries = br_ir_loop(&l->b), *old = br_ir_get(&l->b, seen);
    tries->unroll = 1;
    br_element earlier = br_cells_get(l, br_cell_vars(l, s->op->type, "other"), NULL);
    earlier[scalar] = br_ir_convert(&l->b, s->op->type->scalars[scalar].memory, old);
    ir_inst *wanted =
        br_ir_convert(&l->b, at.access.memory, br_operate(l, s->op, earlier, value)[scalar]);
    br_ir_break_if(&l->b, op2(l, IR_EQ, bits_of(l, wanted), bits_of(l, old)), tries);
    ir_inst *found = atomic(l, at, IR_ATOMIC_CAS, wanted, old);
    br_ir_break_if(&l->b, op2(l, IR_EQ, bits_of(l, found), bits_of(l, old)), tries);
    br_ir_set(&l->b, seen, found);
    br_ir_end(&l->b);
}

static void update_scalar(const scatter *s, cell at, br_element value, int scalar) {
    static const ir_atomic kinds[IR_OP_COUNT] = {
        [IR_ADD] = IR_ATOMIC_ADD, [IR_MIN] = IR_ATOMIC_MIN, [IR_MAX] = IR_ATOMIC_MAX,
        [IR_AND] = IR_ATOMIC_AND, [IR_OR] = IR_ATOMIC_OR,   [IR_XOR] = IR_ATOMIC_XOR};
    br_lowering *l = s->l;
    const ir_op *ops = s->op->call->summary->scalar_ops;
    ir_inst *operand = value[scalar];
    bool is_native =
        ops && ops[scalar] != IR_MUL && at.access.memory == operand->type &&
        (!ir_is_float(operand->type) || (ops[scalar] == IR_ADD && !l->target->is_portable));
    ir_inst *test = truth(l, is_native);
    /* This one flushes subnormals, which an operand above 2^-100 can neither meet nor leave. */
    if (is_native && operand->type == IR_F32 && at.memory->op == IR_BUFFER)
        test =
            op2(l, IR_LE, br_ir_real(&l->b, IR_F32, 0x1p-100), br_ir_unary(&l->b, IR_ABS, operand));
    ir_inst *branch = br_ir_if(&l->b, test);
    if (is_native)
        atomic(l, at, kinds[ops[scalar]], operand, NULL);
    br_ir_else(&l->b, branch);
    compare_and_swap(s, at, value, scalar);
    br_ir_end(&l->b);
}

typedef struct critical {
    cell lock;
    ir_scope scope;
    ir_inst *loop, *state; /* the state is what the lock held before */
} critical;

/* The work is done inside the loop, so that a lane never holds a lock while its warp spins. */
static critical enter(br_lowering *l, cell lock, ir_scope scope) {
    critical c = {lock, scope, br_ir_loop(&l->b)};
    c.loop->unroll = 1;
    c.state = atomic(l, lock, IR_ATOMIC_EXCHANGE, i32(l, LOCKED), NULL);
    br_ir_if(&l->b, op_int(l, IR_NE, c.state, LOCKED));
    br_ir_leaf(&l->b, IR_FENCE, IR_VOID, (int)scope);
    return c;
}

static void leave(br_lowering *l, const critical *c, int state) {
    br_ir_leaf(&l->b, IR_FENCE, IR_VOID, (int)c->scope);
    atomic(l, c->lock, IR_ATOMIC_EXCHANGE, i32(l, state), NULL);
    br_ir_break(&l->b, c->loop);
    br_ir_end(&l->b);
    if (c->scope == IR_SCOPE_DEVICE)
        effect(l, IR_YIELD);
    br_ir_end(&l->b);
}

static void update_target(const scatter *s, ir_inst *index, br_element value) {
    br_lowering *l = s->l;
    const ir_layout *type = s->op->type;
    br_run run = br_wire_run(l, s->op->result, index, 1);
    if (is_separable(l->target, s->op->call, false)) {
        for (int i = 0; i < type->scalar_count; i++) {
            const ir_scalar *scalar = &type->scalars[i];
            int size = br_ir_type_size(scalar->memory);
            ir_type memory = size == 1 ? IR_U8 : size == 2 ? IR_U16 : scalar->memory;
            update_scalar(s, (cell){run.buffer, index, {memory, type->size, scalar->offset}}, value,
                          i);
        }
        return;
    }
    critical c =
        enter(l, (cell){extra_buffer(l, 0), op_int(l, IR_AND, index, LOCKS - 1), {IR_I32, 4}},
              IR_SCOPE_DEVICE);
    run.is_volatile = true;
    br_element folded = br_operate(l, s->op, br_load_element(l, &run, 0), value);
    br_store_run(l, &run, &folded);
    leave(l, &c, EMPTY);
}

static ir_inst *shared_slot(const scatter *s, ir_inst *bin, ir_inst *copy) {
    br_lowering *l = s->l;
    ir_inst *first = op2(l, IR_MUL, br_ir_convert(&l->b, IR_I32, bin), s->copies);
    return op2(l, IR_ADD, first, op2(l, IR_AND, copy, op_int(l, IR_SUB, s->copies, 1)));
}

static void update_shared(const scatter *s, ir_inst *index, br_element value) {
    br_lowering *l = s->l;
    ir_inst *slot = shared_slot(s, index, lane_id(l));
    if (!s->marks) {
        for (int i = 0; i < s->op->type->scalar_count; i++)
            update_scalar(s, array_cell(s->shared.at[i], slot), value, i);
        return;
    }
    critical c = enter(l, array_cell(s->marks, slot), IR_SCOPE_BLOCK);
    br_accumulate(l, s->op, s->shared, slot, op_int(l, IR_EQ, c.state, EMPTY), value);
    leave(l, &c, FULL);
}

static void release_held(const scatter *s, ir_inst *is_due) {
    br_lowering *l = s->l;
    ir_inst *index = br_ir_get(&l->b, s->held_index);
    ir_inst *inside = unsigned_op(l, IR_LT, index, s->bins);
    br_ir_if(&l->b, op2(l, IR_AND, is_due, inside));
    (s->copies ? update_shared : update_target)(s, as_index(l, index),
                                                br_cells_get(l, s->held, NULL));
    br_ir_end(&l->b);
}

static void take(br_lowering *l, const br_tile_run *run, void *data) {
    const scatter *s = data;
    for (int e = 0; e < run->length; e++) {
        br_element *wires = run->wires + e * l->group->wire_count;
        ir_inst *index = br_ir_convert(&l->b, s->held_index->type, wires[s->index_wire][0]);
        br_ir_if(&l->b, run->exists);
        ir_inst *differs = op2(l, IR_NE, index, br_ir_get(&l->b, s->held_index));
        release_held(s, differs);
        br_accumulate(l, s->op, s->held, NULL, op2(l, IR_OR, differs, op_int(l, IR_EQ, index, -1)),
                      wires[s->op->input]);
        br_ir_set(&l->b, s->held_index, index);
        br_ir_end(&l->b);
    }
}

/* If the whole warp holds one index, its first lane takes it all. */
static void release_last(const scatter *s) {
    br_lowering *l = s->l;
    ir_inst *index = br_ir_get(&l->b, s->held_index);
    ir_inst *leaders =
        br_shuffle(l, br_ir_builtin_layout("long"), &index, IR_FROM_LANE, i32(l, 0))[0];
    ir_inst *agrees = op2(l, IR_AND, op2(l, IR_EQ, index, leaders), op_int(l, IR_NE, index, -1));
    ir_inst *all_agree = op_int(l, IR_EQ, ballot(l, agrees), UINT32_MAX);
    br_fold_lanes(l, s->op, s->held, BR_WARP, choose(l, all_agree, i32(l, BR_WARP), i32(l, 0)));
    release_held(
        s, op2(l, IR_OR, br_ir_unary(&l->b, IR_NOT, all_agree), op_int(l, IR_EQ, lane_id(l), 0)));
}

static void clear_shared(scatter *s) {
    br_lowering *l = s->l;
    int64_t room = shared_bins(l->target, s->op->call);
    s->shared = br_cell_arrays(l, s->op->type, "bins", room);
    s->copies = br_ir_convert(&l->b, IR_I32, launch_scalar(l, BR_SCALAR_REPLICAS));
    if (!is_separable(l->target, s->op->call, true))
        s->marks = br_cell_arrays(l, br_ir_builtin_layout("int"), "marks", room).at[0];
    ir_for slot = br_ir_for(&l->b, "slot", thread_id(l), op2(l, IR_MUL, s->copies, s->bins));
    if (s->marks)
        br_ir_array_set(&l->b, s->marks, slot.index, i32(l, EMPTY));
    else
        br_cells_set(l, s->shared, slot.index, br_identity(l, s->op));
    br_ir_end_for(&l->b, slot, BR_GPU_THREADS);
    effect(l, IR_BARRIER);
}

static ir_inst *was_touched(const scatter *s, ir_inst *slot) {
    br_lowering *l = s->l;
    if (s->marks)
        return op_int(l, IR_NE, br_ir_array_get(&l->b, s->marks, slot), EMPTY);
    br_element value = br_cells_get(l, s->shared, slot), identity = br_identity(l, s->op);
    ir_inst *differs = truth(l, false);
    for (int i = 0; i < s->op->type->scalar_count; i++)
        differs =
            op2(l, IR_OR, differs, op2(l, IR_NE, bits_of(l, value[i]), bits_of(l, identity[i])));
    return differs;
}

/* Each thread starts at another copy, and so in another bank. */
static void empty_shared(const scatter *s) {
    br_lowering *l = s->l;
    effect(l, IR_BARRIER);
    ir_for bin = br_ir_for(&l->b, "bin", thread_id(l), br_ir_convert(&l->b, IR_I32, s->bins));
    bin.loop->unroll = 1;
    br_partial sum = br_empty_partial(l, s->op, "sum");
    ir_for copy = br_ir_for(&l->b, "copy", i32(l, 0), s->copies);
    ir_inst *slot = shared_slot(s, bin.index, op2(l, IR_ADD, copy.index, thread_id(l)));
    br_ir_if(&l->b, was_touched(s, slot));
    br_prepend(l, s->op, sum, br_cells_get(l, s->shared, slot));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, copy, 1);
    br_ir_if(&l->b, br_ir_get(&l->b, sum.exists));
    update_target(s, as_index(l, bin.index), br_cells_get(l, sum.value, NULL));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, bin, BR_GPU_THREADS);
}

int br_lower_gpu_scatter(br_lowering *l) {
    const br_combiner *op = l->operators;
    bool is_private = l->group->shapes.private_bins;
    scatter s = {l, op, op->call->ports[BR_THIRD_PARAM].wire,
                 br_shape_scalar(l, BR_SCALAR_WIRE_COUNT, op->result, 0),
                 br_cell_vars(l, op->type, "held")};
    s.held_index = br_ir_var(&l->b, "held_index", br_ir_int(&l->b, scatter_index_type(l), -1));
    if (is_private)
        clear_shared(&s);
    ir_inst *first = chunk_start(l), *last = chunk_end(l, first);
    ir_for tile = br_ir_for(&l->b, "start", first, last);
    tile.loop->unroll = 1;
    int64_t size = 2 * op->call->summary->size + (is_separable(l->target, op->call, is_private)
                                                      ? ATOMIC_SIZE * op->type->scalar_count
                                                      : LOCKED_SIZE);
    br_lower_tile(l, &(br_tile){BR_GPU_THREADS, ITEMS, tile.index, last, take, &s, size});
    br_ir_end_for(&l->b, tile, BR_GPU_THREADS * ITEMS);
    release_last(&s);
    if (is_private)
        empty_shared(&s);
    return BR_GPU_THREADS;
}
