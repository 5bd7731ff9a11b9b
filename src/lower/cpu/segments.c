/* segments.c: reductions to several elements, in the ways that read memory in order. */
#include "lower/cpu/span.h"

enum {
    DEPTH = 64,    /* elements that one lane or column folds in a leaf */
    TILE = 1024,   /* elements that rows are folded in */
    BLOCK = 16384, /* elements that are worth a block of long rows */
    STRIP_BYTES = 128 << 10,
    ROWS = 4,
    FAR_BYTES =
        16 << 10,      /* rows that are nearer confuse the prefetcher if they are read together */
    MOST_SHUFFLED = 7, /* elements of a row that shuffles take apart more quickly than gathers */
    WIDE = 256 /* columns; narrower rows are taken several at a time if the operator commutes */
};

static int64_t strip_length(const ir_layout *type) {
    return br_power_at_most(STRIP_BYTES / br_cell_bytes(type));
}

static br_folding rows(int lanes, br_segments segments) {
    bool is_short = segments.length <= lanes;
    br_folding folding = is_short ? br_cut_segments(segments, segments.length, 1)
                                  : br_cut_segments(segments, DEPTH * lanes, lanes);
    folding.method = is_short ? BR_FOLD_SHORT_ROWS : BR_FOLD_LONG_ROWS;
    folding.items = segments.outer * folding.leaves;
    folding.item_width = folding.members;
    folding.items_per_block =
        is_short
            ? br_max(br_power_at_most(TILE / segments.length), lanes)
            : br_min(br_power_at_most(BLOCK / br_min(segments.length, folding.leaf)), TILE / lanes);
    folding.rest.length = folding.leaves;
    int64_t odd = is_short ? segments.length / (segments.length & -segments.length) : 1;
    folding.depth = odd <= MOST_SHUFFLED ? (int)odd : 0;
    return folding;
}

br_folding br_cpu_folding(const br_target *target, const ir_layout *type, bool commutes,
                          br_segments segments) {
    int lanes = usual_lanes(target);
    if (type->scalar_count > BR_MANY_SCALARS)
        return (br_folding){0};
    if (segments.inner == 1)
        return rows(lanes, segments);
    int64_t members = commutes ? br_min(br_power_at_least(br_ceil_div(WIDE, segments.inner)),
                                        br_power_at_most(segments.length / 16))
                               : 1;
    if (members * segments.inner < lanes)
        return (br_folding){0};
    br_folding folding = br_cut_segments(segments, members * DEPTH, members);
    folding.method = BR_FOLD_COLUMNS;
    folding.item_width = strip_length(type);
    folding.items =
        segments.outer * folding.leaves * br_ceil_div(members * segments.inner, folding.item_width);
    folding.items_per_block = 1;
    return folding;
}

/* A strip of columns' totals, and the rows that are being folded into it. */
typedef struct strip {
    br_cells totals[BR_MAX_SIBLINGS];
    ir_inst *origin, *is_first;
    int rows;
    ir_inst *width;
} strip;

static void fold_into_strip(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    const strip *t = data;
    br_place places[ROWS] = {*place};
    ir_inst *index = place->index;
    for (int row = 1; row < t->rows; row++) {
        index = op2(l, IR_ADD, index, t->width);
        places[row] = (br_place){index, {index}};
    }
    br_element *wires = br_lower_elements(l, places, t->rows, 1);
    ir_inst *column = op2(l, IR_SUB, place->index, t->origin);
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        br_cells sum = br_cell_vars(l, op->type, "sum");
        br_cells_set(l, sum, NULL, br_cells_get(l, t->totals[i], column));
        for (int row = 0; row < t->rows; row++)
            br_accumulate(l, op, sum, NULL, row ? truth(l, false) : t->is_first,
                          wires[row * l->group->wire_count + op->input]);
        br_cells_set(l, t->totals[i], column, br_cells_get(l, sum, NULL));
    }
}

static void make_arrays(br_lowering *l, br_cells *arrays, int64_t count) {
    for (int i = 0; i < l->operator_count; i++)
        arrays[i] = br_cell_arrays(l, l->operators[i].type, "totals", count);
}

static void store_results(br_lowering *l, const br_cells *arrays, ir_inst *count, ir_inst *to) {
    for (int i = 0; i < l->operator_count; i++)
        br_copy_out(l, &(br_transfer){arrays[i], i32(l, 0), count, l->operators[i].result, to},
                    thread_id(l), usual_lanes(l->target));
}

static void lower_columns(br_lowering *l) {
    int64_t length = strip_length(l->operators[0].type);
    ir_inst *inner = launch_scalar(l, BR_SCALAR_INNER);
    ir_inst *width = named("width", op2(l, IR_MUL, inner, launch_scalar(l, BR_SCALAR_MEMBERS)));
    ir_inst *strips = op_int(l, IR_SHR, op_int(l, IR_ADD, width, length - 1), log2_of(length));
    ir_inst *number = unsigned_op(l, IR_DIV, br_block_number(l), strips);
    ir_inst *column =
        named("column",
              op_int(l, IR_MUL, op2(l, IR_SUB, br_block_number(l), op2(l, IR_MUL, number, strips)),
                     length));
    ir_inst *count = op_int(l, IR_MIN, op2(l, IR_SUB, width, column), length);
    br_leaf leaf = br_find_leaf(l, number, launch_scalar(l, BR_SCALAR_LEAVES), inner);

    strip t = {.width = width};
    make_arrays(l, t.totals, length);
    ir_inst *top = op2(l, IR_ADD, leaf.first, column), *next = br_ir_var(&l->b, "row", top);
    /* Several rows at a time spare the totals, which do not fit the nearest cache. */
    bool is_tight =
        l->group->shapes.rank == 1 && l->maps.size <= BR_TIGHT_SIZE && !l->maps.has_loop;
    for (t.rows = is_tight ? ROWS : 1; t.rows > 0; t.rows = t.rows > 1) {
        ir_inst *loop = br_ir_loop(&l->b);
        t.origin = br_ir_get(&l->b, next);
        t.is_first = op2(l, IR_EQ, t.origin, top);
        /* In 64 bits, as a step past the last row may be a long one. */
        ir_inst *left = br_ir_convert(&l->b, IR_I64, op2(l, IR_SUB, leaf.stop, t.origin));
        ir_inst *step = op_int(l, IR_MUL, br_ir_convert(&l->b, IR_I64, width), t.rows);
        ir_inst *needed = t.rows > 1 ? op2(l, IR_ADD, op2(l, IR_SUB, step, width), count)
                                     : br_ir_int(&l->b, IR_I64, 1);
        ir_inst *is_near =
            op_int(l, IR_LT, width, t.rows > 1 ? FAR_BYTES / l->operators->type->size : 0);
        br_ir_break_if(&l->b, op2(l, IR_OR, op2(l, IR_LT, left, needed), is_near), loop);
        br_lower_chunk(l, t.origin, op2(l, IR_ADD, t.origin, op2(l, IR_MIN, count, left)),
                       (br_span_work){fold_into_strip, &t, usual_lanes(l->target), t.rows, width});
        br_ir_set(&l->b, next, op2(l, IR_ADD, t.origin, op2(l, IR_MIN, step, left)));
        br_ir_end(&l->b);
    }
    store_results(l, t.totals, br_ir_convert(&l->b, IR_I32, count),
                  op2(l, IR_ADD, op2(l, IR_MUL, number, width), column));
}

/* An operator that commutes has variables, in which each lane folds its own elements. Any other has
 * arrays for the whole leaf. */
static void take_leaf(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    const br_cells *cells = data;
    br_element *wires = br_lower_elements(l, place, 1, 1);
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        ir_inst *is_first =
            op->call->summary->commutes ? op_int(l, IR_EQ, done, 0) : truth(l, true);
        br_accumulate(l, op, cells[i], op2(l, IR_ADD, done, thread_id(l)), is_first,
                      wires[op->input]);
    }
}

static void fold_pairs(br_lowering *l, const br_combiner *op, br_cells arrays, ir_inst *pairs) {
    br_gangs pair = br_open_spare_lanes(l, usual_lanes(l->target), pairs, op);
    br_fold_pair(l, op, arrays, pair.index);
    br_close_lanes(l, pair);
}

/* Folds neighbours until there is one element for each lane. */
static void shorten_leaf(br_lowering *l, const br_combiner *op, br_cells arrays, ir_inst *length) {
    ir_inst *left = br_ir_var(&l->b, "length", length), *levels = br_ir_loop(&l->b);
    length = br_ir_get(&l->b, left);
    ir_inst *pairs = op2(l, IR_MIN, op_int(l, IR_SHR, length, 1),
                         op_int(l, IR_SUB, length, usual_lanes(l->target)));
    br_ir_break_if(&l->b, op_int(l, IR_EQ, pairs, 0), levels);
    br_element unpaired =
        br_cells_get(l, arrays, op2(l, IR_ADD, op_int(l, IR_MUL, pairs, 2), thread_id(l)));
    fold_pairs(l, op, arrays, pairs);
    br_cells_set(l, arrays, op2(l, IR_ADD, pairs, thread_id(l)), unpaired);
    br_ir_set(&l->b, left, op2(l, IR_SUB, length, pairs));
    br_ir_end(&l->b);
}

/* Leaves a gang's totals of each leaf in the tiles. */
static void fold_into_lanes(br_lowering *l, const br_cells *tiles, ir_inst *first, ir_inst *count) {
    int lanes = usual_lanes(l->target);
    ir_for row = br_ir_for(&l->b, "row", i32(l, 0), count);
    br_leaf leaf = br_find_leaf(l, op2(l, IR_ADD, first, row.index),
                                launch_scalar(l, BR_SCALAR_LEAVES), index_of(l, 1));
    br_cells cells[BR_MAX_SIBLINGS] = {0};
    for (int i = 0; i < l->operator_count; i++) {
        const br_combiner *op = &l->operators[i];
        cells[i] = op->call->summary->commutes
                       ? br_cell_vars(l, op->type, "total")
                       : br_cell_arrays(l, op->type, "leaf", (DEPTH + 3) * lanes);
    }
    br_lower_span(l, leaf.first, leaf.stop, (br_span_work){take_leaf, cells, lanes});
    for (int i = 0; i < l->operator_count; i++) {
        if (!l->operators[i].call->summary->commutes)
            shorten_leaf(l, &l->operators[i], cells[i], distance(l, leaf.first, leaf.stop));
        br_cells_set(l, tiles[i], op2(l, IR_ADD, op_int(l, IR_MUL, row.index, lanes), thread_id(l)),
                     br_cells_get(l, cells[i], thread_id(l)));
    }
    br_ir_end_for(&l->b, row, 1);
}

/* While the rows' length is even, pairs need not know where rows end. Returns what is left of it.
 */
static ir_inst *halve_rows(br_lowering *l, const br_combiner *op, br_cells tile, ir_inst *count,
                           ir_inst *length) {
    ir_inst *left = br_ir_var(&l->b, "length", length), *levels = br_ir_loop(&l->b);
    br_ir_break_if(&l->b, op_int(l, IR_NE, op_int(l, IR_AND, br_ir_get(&l->b, left), 1), 0),
                   levels);
    br_ir_set(&l->b, left, op_int(l, IR_SHR, br_ir_get(&l->b, left), 1));
    fold_pairs(l, op, tile, op2(l, IR_MUL, count, br_ir_get(&l->b, left)));
    br_ir_end(&l->b);
    return br_ir_get(&l->b, left);
}

/* Folds `count` rows in place. */
static void fold_rows(br_lowering *l, const br_combiner *op, br_cells tile, ir_inst *count,
                      ir_inst *length) {
    int known = l->group->shapes.depth;
    length = halve_rows(l, op, tile, count, length);
    if (known == 1)
        return;
    br_gangs row = br_open_spare_lanes(l, usual_lanes(l->target), count, op);
    br_cells total = br_cell_vars(l, op->type, "total");
    ir_inst *start = op2(l, IR_MUL, row.index, known ? i32(l, known) : length);
    for (int i = 0; i < br_max(known, 1); i++)
        br_accumulate(l, op, total, NULL, truth(l, i == 0),
                      br_cells_get(l, tile, op_int(l, IR_ADD, start, i)));
    if (!known) {
        ir_for step = br_ir_for(&l->b, "j", i32(l, 1), length);
        br_accumulate(l, op, total, NULL, truth(l, false),
                      br_cells_get(l, tile, op2(l, IR_ADD, start, step.index)));
        br_ir_end_for(&l->b, step, 1);
    }
    br_cells_set(l, tile, row.index, br_cells_get(l, total, NULL));
    br_close_lanes(l, row);
}

static void lower_rows(br_lowering *l) {
    int lanes = usual_lanes(l->target);
    br_cells tiles[BR_MAX_SIBLINGS] = {0};
    make_arrays(l, tiles, TILE + 2 * lanes);
    ir_inst *first = chunk_start(l), *last = chunk_end(l, first), *count = distance(l, first, last);
    ir_inst *length = launch_scalar(l, BR_SCALAR_LENGTH), *origin = op2(l, IR_MUL, first, length);
    if (l->group->shapes.method == BR_FOLD_SHORT_ROWS) {
        br_stage_operands(l, lanes, origin, op2(l, IR_MUL, last, length), tiles, origin);
    } else {
        fold_into_lanes(l, tiles, first, count);
        length = i32(l, lanes);
    }
    for (int i = 0; i < l->operator_count; i++)
        fold_rows(l, &l->operators[i], tiles[i], count, br_ir_convert(&l->b, IR_I32, length));
    store_results(l, tiles, count, first);
}

int br_lower_cpu_segments(br_lowering *l) {
    br_fold_method method = l->group->shapes.method;
    if (l->entry == BR_ENTRY_FOLD || method == BR_FOLD_STRIDED)
        return br_lower_strided(l);
    (method == BR_FOLD_COLUMNS ? lower_columns : lower_rows)(l);
    return usual_lanes(l->target);
}
