/* cpu.c: maps and reductions as loops for a gang of SIMD lanes, each of which is a thread in the
 * IR. Lanes run in lockstep, so one may read what another has just stored. */
#include "lower/lowering.h"

enum {
    TASK_WORK = 1 << 17, /* a few microseconds of it */
    MAX_TASK = 1 << 14,
    LARGE_SIZE = 4000, /* of code that is better not doubled */
    TIGHT_SIZE = 40,
    MANY_SCALARS = 8,
    MOST_SHUFFLED = 32,
    LEAF_ROUNDS = 128,
    MAX_LEAF_BYTES = 64 << 10
};

/* Two registers for each value hide the latency that one would leave exposed. */
static int usual_lanes(const br_target *target) {
    return 2 * br_simd_lanes(target->simd);
}

int64_t br_cpu_task(const br_lowering *l) {
    int64_t work = l->maps.work + (l->reduction ? l->reduction->summary->work : 0);
    int64_t task = MAX_TASK;
    while (task > 1 && task * work > TASK_WORK)
        task /= 2;
    return task;
}

/* What is done with the element that reaches a reduction. */
typedef struct sink {
    br_element arrays;
    ir_inst *first;
} sink;

/* Runs `length` positions from `start`, which must not cross the end of a row unless the place of
 * each is found by division. */
static void lower_span(br_lowering *l, int lanes, ir_inst *start, ir_inst *length, bool divides,
                       const sink *to) {
    br_place row = divides ? (br_place){0} : br_place_at(l, start);
    ir_for gang = br_ir_for(&l->b, "done", i32(l, 0), length);
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), op2(l, IR_SUB, length, gang.index)));
    ir_inst *lane = br_ir_convert(&l->b, l->index, thread_id(l));
    ir_inst *index = named("i", op2(l, IR_ADD, op2(l, IR_ADD, start, gang.index), lane));
    br_place place = divides ? br_place_at(l, index) : row;
    if (!divides) {
        place.index = index;
        place.coordinates[0] = op2(l, IR_ADD, op2(l, IR_ADD, row.coordinates[0], gang.index), lane);
    }
    br_element reduced = NULL;
    br_lower_elements(l, &place, 1, &reduced);
    if (to)
        br_element_store(l, to->arrays, op2(l, IR_SUB, index, to->first), reduced);
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, gang, lanes);
}

static ir_inst *distance(br_lowering *l, ir_inst *from, ir_inst *to) {
    return named("length", br_ir_convert(&l->b, IR_I32, op2(l, IR_SUB, to, from)));
}

/* Within a row only x varies, and it counts up, so neighbours are read as whole vectors. */
static void lower_chunk(br_lowering *l, int lanes, ir_inst *first, ir_inst *last, const sink *to) {
    const br_shape_class *shapes = &l->group->shapes;
    if (shapes->rank == 1 || shapes->short_rows) {
        lower_span(l, lanes, first, distance(l, first, last), shapes->short_rows, to);
        return;
    }
    ir_for row = br_ir_for(&l->b, "start", first, last);
    ir_inst *room = op2(l, IR_SUB, br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, 0),
                        br_place_at(l, row.index).coordinates[0]);
    ir_inst *stop = named("stop", op2(l, IR_MIN, op2(l, IR_ADD, row.index, room), last));
    lower_span(l, lanes, row.index, distance(l, row.index, stop), false, to);
    br_ir_set(&l->b, row.counter, stop);
    br_ir_end(&l->b);
}

/* A tight loop waits on its own results, so it takes more registers where there are enough. */
static int map_lanes(const br_lowering *l) {
    int usual = usual_lanes(l->target);
    if (l->target->simd == BR_SIMD_AVX512 && l->maps.has_loop && l->maps.size <= TIGHT_SIZE &&
        l->maps.private_bytes == 0)
        return 2 * usual;
    return l->maps.size > LARGE_SIZE ? usual / 2 : usual;
}

int br_lower_cpu_map(br_lowering *l, br_tiling *tiling) {
    int lanes = map_lanes(l);
    int64_t task = br_max(br_cpu_task(l), lanes);
    /* Loops may be long or uneven, so few elements are spread in the smallest parts. Many take
     * larger ones, since each hand-over waits for the stores before it. */
    *tiling = (br_tiling){.least_chunk = l->maps.has_loop ? lanes : task,
                          .most_chunk = MAX_TASK,
                          .task = l->maps.has_loop ? br_max(task / 8, 1) : task};
    ir_inst *first = chunk_start(l);
    lower_chunk(l, lanes, first, chunk_end(l, first), NULL);
    return lanes;
}

/* A large element has enough independent work in it, and would only make the code longer. */
static int reduction_lanes(const br_target *target, const ir_layout *type) {
    return type->scalar_count > MANY_SCALARS ? br_simd_lanes(target->simd) : usual_lanes(target);
}

br_tiling br_cpu_reduction_tiling(const br_target *target, const ir_layout *type) {
    int64_t bytes = 0, leaf = LEAF_ROUNDS * usual_lanes(target);
    for (int i = 0; i < type->scalar_count; i++)
        bytes += br_max(br_ir_type_size(type->scalars[i].memory), 4);
    while (leaf > usual_lanes(target) && leaf * bytes > MAX_LEAF_BYTES)
        leaf /= 2;
    return (br_tiling){.least_chunk = leaf, .most_chunk = leaf};
}

/* A block folds one leaf. Unless they are short enough to repeat in the fold, fused maps first
 * leave it in arrays that stay in the nearest cache. Either way the tree is the same. */
typedef struct leaf {
    br_lowering *l;
    int lanes;
    br_element arrays;
    ir_inst *first;
    enum { IN_ARRAYS, IN_PARTIALS, FROM_GROUP } source;
} leaf;

static ir_inst *lane_at(br_lowering *l, ir_inst *offset) {
    return op2(l, IR_ADD, offset, thread_id(l));
}

static br_element leaf_element(const leaf *f, ir_inst *offset) {
    br_lowering *l = f->l;
    if (f->source == IN_ARRAYS)
        return br_element_load(l, f->arrays, lane_at(l, offset));
    ir_inst *index = lane_at(l, op2(l, IR_ADD, f->first, offset));
    br_run partials = partial_run(l, l->partials_slot, index, 1);
    br_element element = f->source == IN_PARTIALS ? br_load_element(l, &partials, 0) : NULL;
    if (!element)
        br_lower_elements(l, &(br_place){index, {index}}, 1, &element);
    return element;
}

/* For an operator that commutes: each lane folds every lanes-th element, four at a step. */
static void fold_columns(const leaf *f, ir_inst *count) {
    br_lowering *l = f->l;
    br_element total = br_element_vars(l, "total");
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), count));
    br_element_set(l, total, leaf_element(f, i32(l, 0)));
    br_ir_end(&l->b);

    ir_for four =
        br_ir_for(&l->b, "j", i32(l, f->lanes), op_int(l, IR_SUB, count, 4 * f->lanes - 1));
    br_element parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = leaf_element(f, op_int(l, IR_ADD, four.index, i * f->lanes));
    br_element low = br_operate(l, parts[0], parts[1]), high = br_operate(l, parts[2], parts[3]);
    br_element step = br_operate(l, low, high);
    br_element_set(l, total, br_operate(l, br_element_get(l, total), step));
    br_ir_end_for(&l->b, four, 4 * f->lanes);

    ir_for one = br_ir_for(&l->b, "j", br_ir_get(&l->b, four.counter), count);
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), op2(l, IR_SUB, count, one.index)));
    br_element next = leaf_element(f, one.index);
    br_element_set(l, total, br_operate(l, br_element_get(l, total), next));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, one, f->lanes);
    br_element_store(l, f->arrays, thread_id(l), br_element_get(l, total));
}

static void fold_pair(const leaf *f, ir_inst *index) {
    br_lowering *l = f->l;
    ir_inst *even = op_int(l, IR_MUL, index, 2);
    br_element earlier = br_element_load(l, f->arrays, even);
    br_element later = br_element_load(l, f->arrays, op_int(l, IR_ADD, even, 1));
    br_element_store(l, f->arrays, index, br_operate(l, earlier, later));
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
        fold_pair(f, lane_at(l, gang.index));
        br_ir_end_for(&l->b, gang, f->lanes);
        done = br_ir_get(&l->b, gang.counter);
    }
    ir_for single = br_ir_for(&l->b, "j", done, pairs);
    fold_pair(f, single.index);
    br_ir_end_for(&l->b, single, 1);
    br_ir_if(&l->b, op_int(l, IR_NE, op_int(l, IR_AND, count, 1), 0));
    br_element_store(l, f->arrays, pairs,
                     br_element_load(l, f->arrays, op_int(l, IR_SUB, count, 1)));
    br_ir_end(&l->b);
    br_ir_set(&l->b, left, op2(l, IR_SUB, count, pairs));
    br_ir_end(&l->b);
}

static void copy_to_arrays(leaf *f, ir_inst *count) {
    br_lowering *l = f->l;
    ir_for gang = br_ir_for(&l->b, "j", i32(l, 0), count);
    br_ir_if(&l->b, op2(l, IR_LT, thread_id(l), op2(l, IR_SUB, count, gang.index)));
    br_element_store(l, f->arrays, lane_at(l, gang.index), leaf_element(f, gang.index));
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, gang, f->lanes);
}

int br_lower_cpu_reduction(br_lowering *l, int entry) {
    bool commutes = l->reduction->summary->commutes && l->reduced->scalar_count <= MANY_SCALARS;
    bool is_short =
        l->group->shapes.rank == 1 &&
        (l->group->call_count == 1 || (l->maps.size <= TIGHT_SIZE && !l->maps.has_loop));
    leaf f = {.l = l,
              .lanes = reduction_lanes(l->target, l->reduced),
              .first = chunk_start(l),
              .source = entry == BR_ENTRY_FOLD ? IN_PARTIALS
                        : commutes && is_short ? FROM_GROUP
                                               : IN_ARRAYS};
    int64_t room = commutes && f.source != IN_ARRAYS
                       ? f.lanes
                       : br_cpu_reduction_tiling(l->target, l->reduced).most_chunk;
    f.arrays = br_element_arrays(l, "leaf", (int)room);
    ir_inst *last = chunk_end(l, f.first), *count = distance(l, f.first, last);
    if (f.source == IN_ARRAYS)
        lower_chunk(l, f.lanes, f.first, last, &(sink){f.arrays, f.first});
    if (commutes)
        fold_columns(&f, count);
    else if (f.source != IN_ARRAYS)
        copy_to_arrays(&f, count);
    fold_pairs(&f, commutes ? op_int(l, IR_MIN, count, f.lanes) : count,
               !commutes && l->reduced->scalar_count <= MOST_SHUFFLED);
    store_partial(l, entry, br_element_load(l, f.arrays, i32(l, 0)));
    return f.lanes;
}
