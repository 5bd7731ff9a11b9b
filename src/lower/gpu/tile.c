#include "lower/gpu/tile.h"

enum {
    MAX_RUN_BYTES = 64,
    MAX_BATCH = 32,        /* elements that a thread loads before it uses any */
    MAX_BATCH_BYTES = 128, /* of their inputs */
    NARROW_BATCH = 8
};

int br_run_length(const ir_layout *type) {
    return (int)br_min(br_elements_per_access(type), br_power_at_most(MAX_RUN_BYTES / type->size));
}

static bool is_straight(const br_lowering *l) {
    return !l->maps.has_loop && l->maps.private_bytes == 0;
}

bool br_can_widen(const br_lowering *l, int run) {
    const br_shape_class *shapes = &l->group->shapes;
    return shapes->aligned && shapes->large && is_straight(l) &&
           l->maps.size * run <= BR_MAX_RUN_SIZE;
}

int br_group_run_length(const br_lowering *l) {
    int run = 1, largest = 1;
    for (int i = 0; i < l->group->wire_count; i++) {
        const br_wire *wire = &l->group->wires[i];
        if (wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT) {
            run = (int)br_max(run, br_elements_per_access(wire->param->type));
            largest = (int)br_max(largest, wire->param->type->size);
        }
    }
    while (run > 1 && (run * largest > MAX_RUN_BYTES || !br_can_widen(l, run)))
        run /= 2;
    return run;
}

br_element *br_lower_runs(br_lowering *l, ir_inst *const *firsts, int count, int run) {
    br_place *places = BR_NEW(l->arena, br_place, count * run);
    bool is_in_one_row = l->group->shapes.rank == 1 || l->group->shapes.row_multiple % run == 0;
    for (int r = 0; r < count; r++) {
        br_place *own = places + r * run;
        own[0] = br_place_at(l, firsts[r]);
        for (int e = 1; e < run; e++) {
            ir_inst *index = op_int(l, IR_ADD, firsts[r], e);
            own[e] = is_in_one_row ? own[0] : br_place_at(l, index);
            own[e].index = index;
            if (is_in_one_row)
                own[e].coordinates[0] = op_int(l, IR_ADD, own[0].coordinates[0], e);
        }
    }
    return br_lower_elements(l, places, count * run, run);
}

/* How many runs a thread can have in flight without too much code or too many registers. */
static int batch_length(const br_lowering *l, const br_tile *tile, int run, int most) {
    int64_t bytes = 0;
    for (int i = 0; i < l->group->wire_count; i++)
        if (l->group->wires[i].role == BR_WIRE_INPUT)
            bytes += wire_type(l, i)->size;
    int64_t elements = br_min(BR_MAX_RUN_SIZE / (l->maps.size + tile->take_size + 1),
                              MAX_BATCH_BYTES / br_max(bytes, 1));
    return is_straight(l) ? (int)br_power_at_most(br_min(br_min(elements, most), tile->items) / run)
                          : 1;
}

static void lower_batches(br_lowering *l, const br_tile *tile, bool is_whole, int run, int batch) {
    ir_for step = br_ir_for(&l->b, "done", i32(l, 0), i32(l, BR_WARP * tile->items));
    step.loop->unroll = 1;
    ir_inst *offset = op2(l, IR_ADD, op2(l, IR_ADD, warp_offset(l, tile), step.index),
                          op_int(l, IR_MUL, lane_id(l), run));
    ir_inst *firsts[MAX_BATCH] = {0}, *last = op_int(l, IR_SUB, tile->end, 1);
    br_tile_run runs[MAX_BATCH];
    for (int r = 0; r < batch; r++) {
        runs[r] =
            (br_tile_run){.length = run, .offset = op_int(l, IR_ADD, offset, r * BR_WARP * run)};
        ir_inst *first = op2(l, IR_ADD, tile->start, runs[r].offset);
        runs[r].exists = is_whole ? truth(l, true) : op2(l, IR_LE, first, last);
        firsts[r] = named("i", is_whole ? first : op2(l, IR_MIN, first, last));
    }
    br_element *wires = br_lower_runs(l, firsts, batch, run);

    for (int r = 0; r < batch; r++) {
        runs[r].wires = wires + r * run * l->group->wire_count;
        tile->take(l, &runs[r], tile->data);
    }
    br_ir_end_for(&l->b, step, BR_WARP * run * batch);
}

void br_lower_tile(br_lowering *l, const br_tile *tile) {
    int run = (int)br_min(br_min(br_group_run_length(l), tile->items),
                          br_power_at_most(BR_MAX_RUN_SIZE / (l->maps.size + tile->take_size + 1)));
    ir_inst *branch = br_ir_if(&l->b, run > 1 ? tile_is_whole(l, tile) : truth(l, false));
    if (run > 1)
        lower_batches(l, tile, true, run, batch_length(l, tile, run, MAX_BATCH));
    br_ir_else(&l->b, branch);
    lower_batches(l, tile, false, 1, batch_length(l, tile, 1, NARROW_BATCH));
    br_ir_end(&l->b);
}
