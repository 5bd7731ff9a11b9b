/* filter.c: vouts in one pass over memory. A block packs its pushes in the cache, and copies them
 * out when it knows how many came before. */
#include "lower/cpu/span.h"

enum { TILE_BYTES = 128 << 10, LEAST_TILE = 64 };

typedef struct filter {
    br_combiner counter;
    br_cells *staged; /* by vout */
    /* Staged: one element, which lanes that have parted can all add to. Else one for each position.
     */
    br_cells counts;
    ir_inst *first;
    br_element earlier;
} filter;

static void pack(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    const filter *f = data;
    br_element *wires = br_lower_elements(l, place, 1, 1);
    for (size_t i = 0; i < l->vouts.count; i++) {
        br_element pushed = wires[l->vouts.items[i].wire];
        br_ir_if(&l->b, op_int(l, IR_NE, pushed[f->staged[i].type->scalar_count], 0));
        ir_inst *kept = br_ir_array_get(&l->b, f->counts.at[i], i32(l, 0));
        br_pack_lanes(l, f->staged[i], kept, pushed);
        br_ir_array_set(&l->b, f->counts.at[i], i32(l, 0),
                        op2(l, IR_ADD, kept, count_bits(l, ballot(l, truth(l, true)))));
        br_ir_end(&l->b);
    }
}

static void count_earlier(br_lowering *l, filter *f, br_element own) {
    br_partial before = br_empty_partial(l, &f->counter, "before");
    br_cpu_look_back(l, &f->counter, own, before);
    f->earlier = br_cells_get(l, before.value, NULL);
    br_ir_if(&l->b, op2(l, IR_EQ, chunk_end(l, f->first), launch_scalar(l, BR_SCALAR_END)));
    br_report_pushes(l, br_operate(l, &f->counter, f->earlier, own));
    br_ir_end(&l->b);
}

static void lower_staged(br_lowering *l, filter *f, int lanes, int64_t size) {
    f->staged = br_vout_arrays(l, size + lanes);
    f->counts = br_cell_arrays(l, f->counter.type, "kept", 1);
    br_cells_set(l, f->counts, i32(l, 0),
                 br_cells_get(l, br_cell_vars(l, f->counter.type, "none"), NULL));
    br_lower_chunk(l, f->first, chunk_end(l, f->first), (br_span_work){pack, f, lanes});
    br_element kept = br_cells_get(l, f->counts, i32(l, 0));
    count_earlier(l, f, kept);
    for (size_t i = 0; i < l->vouts.count; i++)
        br_copy_out_pushes(
            l,
            (br_transfer){f->staged[i], i32(l, 0), kept[i], l->vouts.items[i].wire, f->earlier[i]},
            thread_id(l), lanes);
}

static void count(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    const filter *f = data;
    br_element pushes =
        br_count_pushes(l, &f->counter, br_lower_elements(l, place, 1, 1), place->index);
    br_cells_set(l, f->counts, op2(l, IR_SUB, place->index, f->first), pushes);
}

static void store(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    const filter *f = data;
    br_element within = br_cells_get(l, f->counts, op2(l, IR_SUB, place->index, f->first));
    br_store_pushes(l, &f->counter, place, br_operate(l, &f->counter, f->earlier, within));
}

static void lower_twice(br_lowering *l, filter *f, int lanes, int64_t size) {
    ir_inst *last = chunk_end(l, f->first);
    f->counts = br_cell_arrays(l, f->counter.type, "pushes", size);
    br_lower_chunk(l, f->first, last, (br_span_work){count, f, lanes});
    br_cells sum = br_cell_vars(l, f->counter.type, "sum");
    ir_for each = br_ir_for(&l->b, "j", i32(l, 0), distance(l, f->first, last));
    br_element so_far = br_cells_get(l, sum, NULL);
    br_cells_set(l, sum, NULL,
                 br_operate(l, &f->counter, so_far, br_cells_get(l, f->counts, each.index)));
    br_cells_set(l, f->counts, each.index, so_far);
    br_ir_end_for(&l->b, each, 1);
    count_earlier(l, f, br_cells_get(l, sum, NULL));
    br_lower_chunk(l, f->first, last, (br_span_work){store, f, lanes});
}

int br_lower_cpu_filter(br_lowering *l) {
    int lanes = usual_lanes(l->target);
    filter f = {br_push_counter(l), .first = chunk_start(l)};
    int bytes = br_stages_pushes(l) ? br_pushed_bytes(l) : br_cell_bytes(f.counter.type);
    int64_t size = br_max(br_power_at_most(TILE_BYTES / bytes), LEAST_TILE);
    int64_t least =
        l->maps.has_loop ? LEAST_TILE : br_min(br_max(br_cpu_task(l), LEAST_TILE), size);
    l->schedule->tiling =
        (br_tiling){least, size, least, br_status_bytes(l->target, f.counter.type)};
    (br_stages_pushes(l) ? lower_staged : lower_twice)(l, &f, lanes, size);
    return lanes;
}
