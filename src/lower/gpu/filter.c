/* filter.c: vouts in one pass. Each warp packs its pushes in shared memory, and copies them out
 * when it knows how many came before. Where that cannot be done, a thread runs its elements
 * twice: to count their pushes, and to store them. */
#include "lower/gpu/tile.h"

enum { MAX_ITEMS = 32, THREAD_BYTES = 128, PACKING_SIZE = 8, STRETCH = 4 };

typedef struct filter {
    br_combiner counter;
    br_tile tile;
    br_cells *staged; /* by vout */
    br_cells kept;    /* by the warp so far */
} filter;

static void pack_vout(br_lowering *l, const filter *f, const br_tile_run *run, size_t number) {
    br_cells staged = f->staged[number];
    br_element *pushed = run->wires + l->vouts.items[number].wire;
    ir_inst *lower_lanes =
        op_int(l, IR_SUB, op2(l, IR_SHL, br_ir_int(&l->b, IR_U32, 1), lane_id(l)), 1);
    ir_inst *kept = br_ir_convert(&l->b, IR_I32, br_ir_get(&l->b, f->kept.at[number]));
    ir_inst *place = op2(l, IR_ADD, warp_offset(l, &f->tile), kept), *flags[BR_MAX_RUN];
    for (int e = 0; e < run->length; e++) {
        ir_inst *pushes = pushed[e * l->group->wire_count][staged.type->scalar_count];
        flags[e] = op2(l, IR_AND, op_int(l, IR_NE, pushes, 0), run->exists);
        ir_inst *votes = ballot(l, flags[e]);
        place = op2(l, IR_ADD, place, count_bits(l, op2(l, IR_AND, votes, lower_lanes)));
    }
    for (int e = 0; e < run->length; e++) {
        br_ir_if(&l->b, flags[e]);
        br_cells_set(l, staged, place, pushed[e * l->group->wire_count]);
        br_ir_end(&l->b);
        place = op2(l, IR_ADD, place, flags[e]);
    }
    place = op2(l, IR_SUB, place, warp_offset(l, &f->tile));
    br_element all =
        br_shuffle(l, br_ir_builtin_layout("int"), &place, IR_FROM_LANE, i32(l, BR_WARP - 1));
    br_ir_set(&l->b, f->kept.at[number], as_index(l, all[0]));
}

static void pack(br_lowering *l, const br_tile_run *run, void *data) {
    for (size_t i = 0; i < l->vouts.count; i++)
        pack_vout(l, data, run, i);
}

/* The pushes before this warp's, given its own in its last lane. The last thread reports the sum.
 */
static br_element count_earlier(br_lowering *l, const filter *f, br_element own) {
    br_partial before = br_empty_partial(l, &f->counter, "before");
    br_gpu_look_back(l, &f->counter, f->tile.threads, own, before);
    br_element earlier = br_cells_get(l, before.value, NULL);
    ir_inst *ends = op2(l, IR_EQ, chunk_end(l, f->tile.start), f->tile.end);
    br_ir_if(&l->b, op2(l, IR_AND, ends, op_int(l, IR_EQ, thread_id(l), f->tile.threads - 1)));
    br_report_pushes(l, br_operate(l, &f->counter, earlier, own));
    br_ir_end(&l->b);
    return earlier;
}

static void lower_staged(br_lowering *l, filter *f) {
    f->staged = br_vout_arrays(l, f->tile.threads * f->tile.items);
    for (size_t i = 0; i < l->vouts.count; i++)
        f->tile.take_size += PACKING_SIZE + f->staged[i].type->scalar_count;
    f->kept = br_cell_vars(l, f->counter.type, "kept");
    br_lower_tile(l, &f->tile);
    br_element kept = br_cells_get(l, f->kept, NULL), earlier = count_earlier(l, f, kept);
    for (size_t i = 0; i < l->vouts.count; i++)
        br_copy_out_pushes(l,
                           (br_transfer){f->staged[i], warp_offset(l, &f->tile), kept[i],
                                         l->vouts.items[i].wire, earlier[i]},
                           lane_id(l), BR_WARP);
}

/* A loop over the thread's stretch of the tile. */
static ir_for open_stretch(br_lowering *l, const filter *f) {
    ir_inst *first = op2(l, IR_ADD, f->tile.start, op_int(l, IR_MUL, thread_id(l), f->tile.items));
    return br_ir_for(&l->b, "i", first,
                     op2(l, IR_MIN, op_int(l, IR_ADD, first, f->tile.items), f->tile.end));
}

static void add_to(br_lowering *l, const filter *f, br_cells sums, br_element counts) {
    br_accumulate(l, &f->counter, sums, NULL, truth(l, false), counts);
}

static void lower_twice(br_lowering *l, const filter *f) {
    br_cells sums = br_cell_vars(l, f->counter.type, "pushes");
    ir_for each = open_stretch(l, f);
    br_place place = br_place_at(l, each.index);
    add_to(l, f, sums,
           br_count_pushes(l, &f->counter, br_lower_elements(l, &place, 1, 1), each.index));
    br_ir_end_for(&l->b, each, 1);

    br_element own = br_cells_get(l, sums, NULL);
    br_scan_lanes(l, &f->counter, sums, BR_WARP, NULL);
    br_element earlier = count_earlier(l, f, br_cells_get(l, sums, NULL));
    for (size_t i = 0; i < l->vouts.count; i++)
        earlier[i] = op2(l, IR_SUB, earlier[i], own[i]);
    add_to(l, f, sums, earlier);

    each = open_stretch(l, f);
    place = br_place_at(l, each.index);
    add_to(l, f, sums, br_store_pushes(l, &f->counter, &place, br_cells_get(l, sums, NULL)));
    br_ir_end_for(&l->b, each, 1);
}

int br_lower_gpu_filter(br_lowering *l) {
    br_combiner counter = br_push_counter(l);
    if (l->entry == BR_ENTRY_FOLD)
        return br_lower_totals(l, &counter);
    /* Packing takes a ballot for each element, which is slow without real warps. */
    bool stages = br_stages_pushes(l) && !l->target->is_portable;
    int threads = br_look_back_threads(l->target, counter.type), items = 1;
    if (l->group->shapes.large && !l->maps.has_loop)
        items = stages ? (int)br_min(br_power_at_most(THREAD_BYTES / br_pushed_bytes(l)), MAX_ITEMS)
                       : STRETCH;
    filter f = {counter,
                {threads, items, chunk_start(l), launch_scalar(l, BR_SCALAR_END), pack, &f}};
    l->schedule->tiling = (br_tiling){threads * items, threads * items,
                                      .status_bytes = br_status_bytes(l->target, counter.type)};
    if (stages)
        lower_staged(l, &f);
    else
        lower_twice(l, &f);
    return threads;
}
