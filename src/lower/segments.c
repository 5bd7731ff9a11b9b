/* segments.c: reductions to several elements, as items that each fold evenly spaced elements.
 * An item is one member of one leaf in one column, and neighbouring items read neighbouring
 * elements wherever the operator and the shape allow. Items are numbered as their results lie. */
#include "lower/schedules.h"

enum {
    THREADS = 256,
    DEPTH = 64,      /* elements of an item */
    SHALLOW = 16,    /* the same in later steps, which are too small to hide a long walk */
    BATCH = 8,       /* elements that a thread loads before it folds them */
    NARROW = 32,     /* columns that are too few for whole transactions */
    SHORT_SHARE = 4, /* of a row, for each lane of a team */
    MAX_BATCH_SIZE = 1200,
    CPU_ITEMS = 512
};

br_folding br_cut_segments(br_segments segments, int64_t leaf, int64_t members) {
    int64_t leaves = (segments.length - members) / leaf + 1;
    return (br_folding){.leaf = leaf,
                        .leaves = leaves,
                        .members = members,
                        .items = segments.outer * leaves * members * segments.inner,
                        .item_width = 1,
                        .rest = {segments.inner, leaves * members, segments.outer}};
}

static br_folding gpu_folding(bool commutes, br_segments segments) {
    int64_t members = 1, length = segments.length;
    bool has_teams = segments.inner == 1;
    if (has_teams)
        members = br_min(br_power_at_least(br_ceil_div(length, SHORT_SHARE)), BR_WARP);
    else if (commutes && segments.inner < NARROW)
        members = br_min(br_power_at_least(br_ceil_div(THREADS, segments.inner)),
                         br_power_at_most(length / SHALLOW));
    /* Threads that cannot interleave stay close enough together for the cache to serve them. */
    bool is_apart = members * segments.inner < BATCH && !has_teams;
    br_folding folding = br_cut_segments(segments, members * (is_apart ? BATCH : DEPTH), members);
    int64_t share = br_ceil_div(length, members);
    folding.depth = share > BATCH ? 0 : (int)br_max(br_power_at_least(share), 2);
    folding.items_per_block = THREADS * (folding.depth ? BATCH / folding.depth : 1);
    if (has_teams) {
        folding.method = BR_FOLD_TEAMS;
        folding.rest.length = folding.leaves;
    }
    return folding;
}

br_folding br_plan_folding(const br_target *target, const ir_layout *type, bool commutes, int entry,
                           br_segments segments) {
    bool is_gpu = target->kind == BR_TARGET_GPU;
    br_folding folding = {0};
    if (entry == BR_ENTRY_MAIN)
        folding = is_gpu ? gpu_folding(commutes, segments)
                         : br_cpu_folding(target, type, commutes, segments);
    if (folding.items == 0) {
        folding = br_cut_segments(segments, SHALLOW, 1);
        folding.items_per_block = is_gpu ? THREADS : CPU_ITEMS;
    }
    return folding;
}

br_leaf br_find_leaf(br_lowering *l, ir_inst *number, ir_inst *leaves, ir_inst *inner) {
    ir_inst *segment = unsigned_op(l, IR_DIV, number, leaves);
    ir_inst *within = op2(l, IR_SUB, number, op2(l, IR_MUL, segment, leaves));
    ir_inst *length = launch_scalar(l, BR_SCALAR_LENGTH), *leaf = launch_scalar(l, BR_SCALAR_LEAF);
    ir_inst *start = op2(l, IR_MUL, segment, length);
    ir_inst *first = op2(l, IR_ADD, start, op2(l, IR_MUL, within, leaf));
    ir_inst *is_last = op2(l, IR_LE, op_int(l, IR_SUB, leaves, 1), within);
    ir_inst *stop = choose(l, is_last, op2(l, IR_ADD, start, length), op2(l, IR_ADD, first, leaf));
    return (br_leaf){named("first", op2(l, IR_MUL, first, inner)),
                     named("stop", op2(l, IR_MUL, stop, inner))};
}

typedef struct walk {
    br_lowering *l;
    int team;  /* lanes that fold their items together at the end */
    int depth; /* if not 0, no item is longer, and each segment is one leaf */
    int batch; /* elements of an item that are loaded together */
    ir_inst *width;
    BR_LIST(const br_combiner *) operators; /* those that it folds */
} walk;

typedef struct item {
    ir_inst *number, *next, *stop; /* `next` is a variable */
    br_place start;
    br_cells totals[BR_MAX_SIBLINGS];
} item;

static void start_totals(const walk *w, br_cells *totals) {
    for (size_t i = 0; i < w->operators.count; i++)
        totals[i] = br_cell_vars(w->l, w->operators.items[i]->type, "total");
}

static item start_item(const walk *w, ir_inst *number) {
    br_lowering *l = w->l;
    ir_inst *safe = op2(l, IR_MIN, number, op_int(l, IR_SUB, launch_scalar(l, BR_SCALAR_END), 1));
    ir_inst *leaf = unsigned_op(l, IR_DIV, safe, w->width);
    ir_inst *column = op2(l, IR_SUB, safe, op2(l, IR_MUL, leaf, w->width));
    br_leaf span =
        br_find_leaf(l, leaf, w->depth ? index_of(l, 1) : launch_scalar(l, BR_SCALAR_LEAVES),
                     w->team ? index_of(l, 1) : launch_scalar(l, BR_SCALAR_INNER));
    item it = {number, br_ir_var(&l->b, "i", op2(l, IR_ADD, span.first, column)), span.stop,
               br_place_at(l, span.first)};
    start_totals(w, it.totals);
    return it;
}

/* The operands at these places, by place and then by operator. */
static br_element *produce(const walk *w, const br_place *places, int count) {
    br_lowering *l = w->l;
    br_element *operands = BR_NEW(l->arena, br_element, (size_t)count * w->operators.count),
               *next = operands;
    br_element *wires = l->entry == BR_ENTRY_MAIN ? br_lower_elements(l, places, count, 1) : NULL;
    for (int e = 0; e < count; e++) {
        for (size_t i = 0; i < w->operators.count; i++) {
            const br_combiner *op = w->operators.items[i];
            br_run partials = partial_run(l, op, places[e].index, 1);
            *next++ = wires ? wires[e * l->group->wire_count + op->input]
                            : br_load_element(l, &partials, 0);
        }
    }
    return operands;
}

static void fold_into(const walk *w, const br_cells *totals, ir_inst *counts, ir_inst *is_first,
                      br_element *operands) {
    br_ir_if(&w->l->b, counts);
    for (size_t i = 0; i < w->operators.count; i++)
        br_accumulate(w->l, w->operators.items[i], totals[i], NULL, is_first, operands[i]);
    br_ir_end(&w->l->b);
}

/* A team's leaf may lie within one row, and then needs no division for each element. */
static br_place place_in(const walk *w, const item *it, ir_inst *index) {
    br_lowering *l = w->l;
    if (!w->team || l->group->shapes.rank == 1 || l->group->shapes.short_rows)
        return br_place_at(l, index);
    br_place place = it->start;
    place.index = index;
    place.coordinates[0] =
        op2(l, IR_ADD, op2(l, IR_SUB, place.coordinates[0], it->start.index), index);
    return place;
}

/* Folds a batch of each item. Past its end an item takes its last element again, which keeps the
 * loads free of branches. Returns whether the last item has more. */
static ir_inst *fold_batch(const walk *w, const item *items, int count, ir_inst *is_first) {
    br_lowering *l = w->l;
    br_place places[BATCH] = {0};
    ir_inst *counts[BATCH], *more = NULL;
    for (int n = 0; n < count; n++) {
        ir_inst *index = br_ir_get(&l->b, items[n].next);
        more = truth(l, true);
        for (int e = n * w->batch; e < (n + 1) * w->batch; e++) {
            places[e] = place_in(w, &items[n], index);
            counts[e] = more;
            more = op2(l, IR_LT, w->width, op2(l, IR_SUB, items[n].stop, index));
            index = choose(l, more, op2(l, IR_ADD, index, w->width), index);
        }
        br_ir_set(&l->b, items[n].next, index);
    }
    br_element *operands = produce(w, places, count * w->batch);
    for (int e = 0; e < count * w->batch; e++, operands += w->operators.count)
        fold_into(w, items[e / w->batch].totals, counts[e],
                  e % w->batch ? truth(l, false) : is_first, operands);
    return more;
}

static void store_item(const walk *w, const item *it) {
    br_lowering *l = w->l;
    int team = (int)br_max(w->team, 1);
    ir_inst *leads = op_int(l, IR_EQ, op_int(l, IR_AND, it->number, team - 1), 0);
    br_ir_if(&l->b,
             op2(l, IR_AND, leads, op2(l, IR_LT, it->number, launch_scalar(l, BR_SCALAR_END))));
    for (size_t i = 0; i < w->operators.count; i++)
        store_partial(l, w->operators.items[i], op_int(l, IR_SHR, it->number, log2_of(team)),
                      br_cells_get(l, it->totals[i], NULL));
    br_ir_end(&l->b);
}

static void finish_item(const walk *w, const item *it) {
    for (size_t i = 0; i < w->operators.count && w->team > 1; i++)
        br_fold_lanes(w->l, w->operators.items[i], it->totals[i], w->team, NULL);
    store_item(w, it);
}

/* For operators that do not commute, a team goes through its leaf in rounds. In each, a lane folds
 * a few neighbours, and then the lanes are folded in order. */
static void fold_item_in_order(const walk *w, ir_inst *number) {
    br_lowering *l = w->l;
    item it = start_item(w, number);
    ir_inst *first = it.start.index, *member = op2(l, IR_SUB, br_ir_get(&l->b, it.next), first);
    ir_inst *length = op2(l, IR_SUB, it.stop, first);
    /* Without real warps, all teams of a block must take as many rounds as the longest may. */
    ir_inst *longest = op2(l, IR_MIN, launch_scalar(l, BR_SCALAR_LENGTH),
                           op_int(l, IR_ADD, launch_scalar(l, BR_SCALAR_LEAF), w->team));
    ir_for round =
        br_ir_for(&l->b, "done", index_of(l, 0), l->target->is_portable ? longest : length);
    ir_inst *offset = op2(l, IR_ADD, round.index, op_int(l, IR_MUL, member, SHORT_SHARE));
    br_cells run[BR_MAX_SIBLINGS] = {0};
    start_totals(w, run);
    ir_for each = br_ir_for(&l->b, "j", i32(l, 0), i32(l, SHORT_SHARE));
    each.loop->unroll = w->batch > 1 ? -1 : 1;
    ir_inst *own = op2(l, IR_ADD, offset, each.index);
    br_place place =
        place_in(w, &it, op2(l, IR_ADD, first, op2(l, IR_MIN, own, op_int(l, IR_SUB, length, 1))));
    fold_into(w, run, op2(l, IR_LT, own, length), op_int(l, IR_EQ, each.index, 0),
              produce(w, &place, 1));
    br_ir_end_for(&l->b, each, 1);

    ir_inst *room =
        op_int(l, IR_SHR, op_int(l, IR_ADD, op2(l, IR_SUB, length, offset), SHORT_SHARE - 1),
               log2_of(SHORT_SHARE));
    br_element folded[BR_MAX_SIBLINGS] = {0};
    for (size_t i = 0; i < w->operators.count; i++) {
        br_fold_lanes(l, w->operators.items[i], run[i], w->team, room);
        folded[i] = br_cells_get(l, run[i], NULL);
    }
    fold_into(w, it.totals, op2(l, IR_LT, offset, length), op_int(l, IR_EQ, round.index, 0),
              folded);
    br_ir_end_for(&l->b, round, SHORT_SHARE * w->team);
    store_item(w, &it);
}

static void fold_long_item(const walk *w, ir_inst *number) {
    br_lowering *l = w->l;
    item it = start_item(w, number);
    ir_inst *is_first = br_ir_var(&l->b, "is_first", truth(l, true)), *batches = br_ir_loop(&l->b);
    batches->unroll = 1;
    ir_inst *more = fold_batch(w, &it, 1, br_ir_get(&l->b, is_first));
    br_ir_set(&l->b, is_first, truth(l, false));
    br_ir_break_if(&l->b, br_ir_unary(&l->b, IR_NOT, more), batches);
    br_ir_end(&l->b);
    finish_item(w, &it);
}

static void fold_short_items(const walk *w, ir_inst *first) {
    item items[BATCH] = {0};
    int count = BATCH / w->depth;
    for (int n = 0; n < count; n++)
        items[n] = start_item(w, op_int(w->l, IR_ADD, first, n * THREADS));
    fold_batch(w, items, count, truth(w->l, true));
    for (int n = 0; n < count; n++)
        finish_item(w, &items[n]);
}

static bool can_batch(const br_lowering *l) {
    bool is_main = l->entry == BR_ENTRY_MAIN;
    int64_t size = is_main ? l->maps.size : 0;
    for (int i = 0; i < l->operator_count; i++)
        size += l->operators[i].call->summary->size + l->operators[i].type->scalar_count;
    return l->target->kind == BR_TARGET_GPU && size * BATCH <= MAX_BATCH_SIZE &&
           !(is_main && (l->maps.has_loop || l->maps.private_bytes > 0));
}

static void fold_items(walk *w, int threads, bool in_order) {
    br_lowering *l = w->l;
    ir_inst *first = chunk_start(l);
    if (w->depth && w->batch > 1 && !in_order) {
        w->batch = w->depth;
        fold_short_items(w, op2(l, IR_ADD, first, thread_id(l)));
        return;
    }
    ir_for gang = br_ir_for(&l->b, "item", first, chunk_end(l, first));
    gang.loop->unroll = 1;
    (in_order ? fold_item_in_order : fold_long_item)(w, op2(l, IR_ADD, gang.index, thread_id(l)));
    br_ir_end_for(&l->b, gang, threads);
}

int br_lower_strided(br_lowering *l) {
    const br_shape_class *shapes = &l->group->shapes;
    walk any = {l, .batch = can_batch(l) ? BATCH : 1};
    if (l->entry == BR_ENTRY_MAIN) {
        any.team = shapes->team;
        any.depth = shapes->depth;
    }
    any.width = named("width", any.team ? index_of(l, any.team)
                                        : op2(l, IR_MUL, launch_scalar(l, BR_SCALAR_INNER),
                                              launch_scalar(l, BR_SCALAR_MEMBERS)));
    walk ordered = any;
    for (const br_combiner *op = l->operators; op < l->operators + l->operator_count; op++) {
        walk *own = any.team > 1 && !op->call->summary->commutes ? &ordered : &any;
        BR_PUSH(l->arena, &own->operators, op);
    }
    int threads = l->target->kind == BR_TARGET_GPU ? THREADS : br_simd_lanes(l->target->simd);
    /* If there are both, the second finds the leaf in the cache. */
    if (any.operators.count > 0)
        fold_items(&any, threads, false);
    if (ordered.operators.count > 0)
        fold_items(&ordered, threads, true);
    return threads;
}
