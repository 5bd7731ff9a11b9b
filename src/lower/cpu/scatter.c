/* scatter.c: scatter-folds with no atomics, since no two blocks write the same memory. If the input
 * is long enough to pay for copies of the target, blocks share out the input. Otherwise they share
 * out the target, and each picks its own indices from all of the input. */
#include "lower/cpu/span.h"

enum {
    STRETCH = 512, /* elements that are staged at a time, so that loading overlaps the updates */
    UNROLLED = 8,
    SMALL_OPERATOR = 8,
    LEAST_CHUNK = 1 << 14,
    CHUNKS_PER_THREAD = 8,    /* where copies cost next to nothing, to even out the threads */
    CHEAP_COPY = 256,         /* elements for each bin */
    REPLICA_BYTES = 16 << 10, /* of the copies that one block deals its lanes to */
    MOST_REPLICAS = 8,
    LINE = 128
};

br_binning br_cpu_binning(const br_group_call *scatter, int64_t count, int64_t bins, int threads,
                          int64_t spare_bytes) {
    int64_t size = br_operand_type(scatter->kernel)->size, mark_size = !br_has_identity(scatter);
    int64_t pitch = br_round_up(bins + 1, LINE);
    int64_t workers = br_max(br_min(threads, count / LEAST_CHUNK), 1);
    int64_t wanted = threads > 1
                         ? br_max(workers, br_min(threads * CHUNKS_PER_THREAD,
                                                  count / br_max(bins * CHEAP_COPY, LEAST_CHUNK)))
                         : 1;
    int64_t affordable = br_min(count / bins / 2, spare_bytes / (pitch * (size + mark_size)));
    if (pitch > INT32_MAX) /* a copy is cleared with an i32 counter */
        affordable = 0;
    int64_t chunks = br_max(br_min(wanted, affordable), 1);
    /* Updates of one bin wait for each other, and with few bins that happens all the time. */
    int64_t replicas = br_min(br_min(MOST_REPLICAS, REPLICA_BYTES / (pitch * size)),
                              br_min(count / pitch / CHEAP_COPY, affordable) / chunks);
    br_binning binning = {.chunk = br_round_up(br_ceil_div(count, chunks), STRETCH),
                          .replicas = br_power_at_most(replicas),
                          .pitch = pitch};
    chunks = br_ceil_div(count, binning.chunk);
    binning.copies = chunks * binning.replicas;
    binning.ranges = binning.replicas > 1 ? 1 : br_max(br_min(workers / chunks, bins / LINE), 1);
    binning.blocks = chunks * binning.ranges;
    if ((binning.private_bins = binning.copies > 1)) {
        binning.copy_bytes = binning.copies * pitch * size;
        binning.mark_bytes = binning.copies * pitch * mark_size;
        binning.spare_bin = binning.ranges == 1 && br_has_identity(scatter);
    }
    return binning;
}

typedef struct scatter {
    br_lowering *l;
    const br_combiner *op;
    int lanes;
    bool is_private, has_marks;
    ir_inst *low, *width; /* the block's range of the target */
    ir_inst *base;        /* where that range starts in the buffer that it writes */
    ir_inst *replica;     /* the same for each lane */
    ir_inst *start;       /* of the stretch */
    br_cells bins, values, count;
    br_element constant; /* the value, if all elements have the same */
} scatter;

static br_run bin_run(const scatter *s, bool is_copy, ir_inst *index) {
    br_run run = br_wire_run(s->l, s->op->result, index, 1);
    if (is_copy)
        run.buffer = extra_buffer(s->l, 1);
    run.is_mutable = true;
    return run;
}

static const ir_access mark = {.memory = IR_U8, .stride = 1, .is_mutable = true};

static ir_inst *is_marked(const scatter *s, ir_inst *index) {
    br_lowering *l = s->l;
    return s->has_marks ? op_int(l, IR_NE, br_ir_load(&l->b, extra_buffer(l, 0), index, mark), 0)
                        : truth(l, true);
}

static void clear_copies(const scatter *s, ir_inst *length) {
    br_lowering *l = s->l;
    br_gangs bin = br_open_lanes(l, s->lanes, br_ir_convert(&l->b, IR_I32, length));
    br_run run =
        bin_run(s, true, op2(l, IR_ADD, op2(l, IR_ADD, s->base, bin.loop.index), thread_id(l)));
    if (s->has_marks) {
        br_ir_store(&l->b, extra_buffer(l, 0), run.index, i32(l, 0), mark);
    } else {
        br_element identity = br_identity(l, s->op);
        br_store_run(l, &run, &identity);
    }
    br_close_lanes(l, bin);
}

static bool is_constant(const ir_layout *type, br_element value) {
    for (int i = 0; i < type->scalar_count; i++)
        if (value[i]->op != IR_CONST && value[i]->op != IR_ARGUMENT)
            return false;
    return true;
}

static br_element staged_value(const scatter *s, ir_inst *number) {
    br_lowering *l = s->l;
    br_element value = br_cells_get(l, s->values, number);
    for (int i = 0; s->constant && i < s->op->type->scalar_count; i++)
        value[i] = br_ir_emit(&l->b, s->constant[i]);
    return value;
}

/* Returns the element's index, and leaves its value in `value`. */
static ir_inst *index_and_value(scatter *s, const br_place *place, br_element *value) {
    br_lowering *l = s->l;
    br_element *wires = br_lower_elements(l, place, 1, 1);
    *value = wires[s->op->input];
    s->constant = is_constant(s->op->type, *value) ? *value : NULL;
    return br_ir_convert(&l->b, scatter_index_type(l),
                         wires[s->op->call->ports[BR_THIRD_PARAM].wire][0]);
}

/* Sending an index outside the target to the spare bin is cheaper than leaving it out. */
static void take_all(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    scatter *s = data;
    br_element value;
    ir_inst *index = unsigned_op(l, IR_MIN, index_and_value(s, place, &value), s->width);
    ir_inst *bin = op2(l, IR_ADD, as_index(l, index), s->replica);
    ir_inst *number = op2(l, IR_SUB, place->index, s->start);
    br_cells_set(l, s->bins, number, &bin);
    if (!s->constant)
        br_cells_set(l, s->values, number, value);
}

static void take_own(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    scatter *s = data;
    br_element value;
    ir_inst *offset = op2(l, IR_SUB, index_and_value(s, place, &value), s->low);
    br_ir_if(&l->b, unsigned_op(l, IR_LT, offset, s->width));
    ir_inst *count = br_cells_get(l, s->count, i32(l, 0))[0];
    ir_inst *bin = op2(l, IR_ADD, as_index(l, offset), s->replica);
    br_pack_lanes(l, s->bins, count, &bin);
    if (!s->constant)
        br_pack_lanes(l, s->values, count, value);
    count = op2(l, IR_ADD, count, count_bits(l, ballot(l, truth(l, true))));
    br_cells_set(l, s->count, i32(l, 0), &count);
    br_ir_end(&l->b);
}

static void update(const scatter *s, ir_inst *number) {
    br_lowering *l = s->l;
    br_run run = bin_run(s, s->is_private, br_cells_get(l, s->bins, number)[0]);
    br_cells sum = br_cell_vars(l, s->op->type, "sum");
    br_cells_set(l, sum, NULL, br_load_element(l, &run, 0));
    br_accumulate(l, s->op, sum, NULL, br_ir_unary(&l->b, IR_NOT, is_marked(s, run.index)),
                  staged_value(s, number));
    br_element value = br_cells_get(l, sum, NULL);
    br_store_run(l, &run, &value);
    if (s->has_marks)
        br_ir_store(&l->b, extra_buffer(l, 0), run.index, i32(l, 1), mark);
}

/* Updates of one bin would wait for each other, so a stretch that has no others is first folded to
 * a gang's worth. */
static void fold_if_equal(const scatter *s) {
    br_lowering *l = s->l;
    ir_inst *skip = br_ir_block(&l->b);
    br_ir_break_if(&l->b, op_int(l, IR_NE, br_cells_get(l, s->count, i32(l, 0))[0], STRETCH), skip);
    ir_inst *bin = br_cells_get(l, s->bins, i32(l, 0))[0];
    ir_for gang = br_ir_for(&l->b, "j", i32(l, 0), i32(l, STRETCH));
    ir_inst *own = br_cells_get(l, s->bins, op2(l, IR_ADD, gang.index, thread_id(l)))[0];
    br_ir_break_if(&l->b, op_int(l, IR_NE, ballot(l, op2(l, IR_NE, own, bin)), 0), skip);
    br_ir_end_for(&l->b, gang, s->lanes);

    br_cells sum = br_cell_vars(l, s->op->type, "sum");
    gang = br_ir_for(&l->b, "j", i32(l, 0), i32(l, STRETCH));
    br_accumulate(l, s->op, sum, NULL, op_int(l, IR_EQ, gang.index, 0),
                  br_cells_get(l, s->values, op2(l, IR_ADD, gang.index, thread_id(l))));
    br_ir_end_for(&l->b, gang, s->lanes);
    br_cells_set(l, s->values, thread_id(l), br_cells_get(l, sum, NULL));
    br_cells_set(l, s->count, i32(l, 0), &(ir_inst *){i32(l, s->lanes)});
    br_ir_end(&l->b);
}

static void update_staged(const scatter *s) {
    br_lowering *l = s->l;
    ir_inst *count = br_ir_convert(&l->b, IR_I64, br_cells_get(l, s->count, i32(l, 0))[0]);
    ir_inst *done = br_ir_int(&l->b, IR_I64, 0);
    if (s->op->call->summary->size <= SMALL_OPERATOR) {
        ir_for several = br_ir_for(&l->b, "j", done, op_int(l, IR_SUB, count, UNROLLED - 1));
        for (int i = 0; i < UNROLLED; i++)
            update(s, op_int(l, IR_ADD, several.index, i));
        br_ir_end_for(&l->b, several, UNROLLED);
        done = br_ir_get(&l->b, several.counter);
    }
    ir_for one = br_ir_for(&l->b, "j", done, count);
    update(s, one.index);
    br_ir_end_for(&l->b, one, 1);
}

static void lower_updates(scatter *s) {
    br_lowering *l = s->l;
    ir_inst *ranges = launch_scalar(l, BR_SCALAR_RANGES),
            *bins = br_shape_scalar(l, BR_SCALAR_WIRE_COUNT, s->op->result, 0);
    ir_inst *copy = named("chunk", unsigned_op(l, IR_DIV, block_id(l), ranges));
    ir_inst *share =
        op_int(l, IR_AND, op_int(l, IR_ADD, unsigned_op(l, IR_DIV, bins, ranges), LINE), -LINE);
    s->low = named(
        "low", op2(l, IR_MIN,
                   op2(l, IR_MUL, op2(l, IR_SUB, block_id(l), op2(l, IR_MUL, copy, ranges)), share),
                   bins));
    s->width = named("width", op2(l, IR_MIN, op2(l, IR_SUB, bins, s->low), share));
    ir_inst *replicas = launch_scalar(l, BR_SCALAR_REPLICAS),
            *pitch = launch_scalar(l, BR_SCALAR_PITCH);
    ir_inst *last_replica = op_int(l, IR_SUB, replicas, 1);
    s->base = op2(l, IR_ADD, op2(l, IR_MUL, op2(l, IR_MUL, copy, replicas), pitch), s->low);
    s->replica =
        op2(l, IR_ADD, s->base, op2(l, IR_MUL, op2(l, IR_AND, last_replica, thread_id(l)), pitch));
    bool spare_bin = l->group->shapes.spare_bin;
    if (s->is_private)
        clear_copies(s, op2(l, IR_ADD, op2(l, IR_MUL, last_replica, pitch),
                            op_int(l, IR_ADD, s->width, spare_bin)));

    s->bins = br_cell_arrays(l, br_ir_builtin_layout(l->index == IR_I32 ? "int" : "long"), "bins",
                             STRETCH + s->lanes);
    s->values = br_cell_arrays(l, s->op->type, "values", STRETCH + s->lanes);
    s->count = br_cell_arrays(l, br_ir_builtin_layout("int"), "count", 1);
    ir_inst *chunk = launch_scalar(l, BR_SCALAR_CHUNK), *first = op2(l, IR_MUL, copy, chunk);
    ir_inst *last =
        op2(l, IR_ADD, first,
            op2(l, IR_MIN, op2(l, IR_SUB, launch_scalar(l, BR_SCALAR_END), first), chunk));
    ir_for start = br_ir_for(&l->b, "start", first, last);
    s->start = start.index;
    ir_inst *stop = op2(l, IR_MIN, op_int(l, IR_ADD, s->start, STRETCH), last);
    br_cells_set(l, s->count, i32(l, 0),
                 &(ir_inst *){spare_bin ? distance(l, s->start, stop) : i32(l, 0)});
    br_lower_chunk(l, s->start, stop, (br_span_work){spare_bin ? take_all : take_own, s, s->lanes});
    if (s->op->type->scalar_count <= BR_MANY_SCALARS && !s->constant)
        fold_if_equal(s);
    update_staged(s);
    br_ir_end_for(&l->b, start, STRETCH);
}

static void lower_merge(const scatter *s) {
    br_lowering *l = s->l;
    ir_inst *first = chunk_start(l);
    br_gangs bin = br_open_lanes(l, s->lanes, distance(l, first, chunk_end(l, first)));
    ir_inst *start = op2(l, IR_ADD, first, bin.loop.index);
    br_run target = bin_run(s, false, op2(l, IR_ADD, start, thread_id(l)));
    br_cells sum = br_cell_vars(l, s->op->type, "sum");
    br_cells_set(l, sum, NULL, br_load_element(l, &target, 0));
    ir_for copy = br_ir_for(&l->b, "copy", index_of(l, 0), launch_scalar(l, BR_SCALAR_COPIES));
    ir_inst *skipped = op2(l, IR_MUL, copy.index, launch_scalar(l, BR_SCALAR_PITCH));
    br_run own = bin_run(s, true, op2(l, IR_ADD, op2(l, IR_ADD, skipped, start), thread_id(l)));
    br_element value = br_load_element(l, &own, 0);
    br_ir_if(&l->b, is_marked(s, own.index));
    br_cells_set(l, sum, NULL, br_operate(l, s->op, br_cells_get(l, sum, NULL), value));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, copy, 1);
    value = br_cells_get(l, sum, NULL);
    br_store_run(l, &target, &value);
    br_close_lanes(l, bin);
}

int br_lower_cpu_scatter(br_lowering *l) {
    bool is_private = l->group->shapes.private_bins;
    scatter s = {l, l->operators, usual_lanes(l->target), is_private,
                 is_private && !br_has_identity(l->operators->call)};
    if (l->entry == BR_ENTRY_MAIN)
        lower_updates(&s);
    else
        lower_merge(&s);
    return s.lanes;
}
