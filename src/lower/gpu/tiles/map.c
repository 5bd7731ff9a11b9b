/* map.c: a map whose blocks take tiles of the output. A thread holds its elements in registers, in
 * runs that alternate with its neighbours'. */
#include "base/text.h"
#include "ir/simplify.h"
#include "lower/gpu/tile.h"
#include "lower/gpu/tiles/loops.h"

enum { FEW_REGISTERS = 64 };

static const char *describe(br_arena *arena, const br_gpu_tile *tile) {
    const char *slabs = tile->slab ? br_format(arena, ", %d trips at a time", tile->slab) : "";
    return br_format(arena, "tiles of %dx%d, %dx%d a thread%s", br_way_length(tile, BR_DOWN),
                     br_way_length(tile, BR_ACROSS), tile->each[BR_DOWN], tile->each[BR_ACROSS],
                     slabs);
}

static ir_inst *box_extent(br_lowering *l, int axis) {
    return br_shape_scalar(l, BR_SCALAR_BOX_EXTENT, 0, axis);
}

static void find_origin(br_shared *s) {
    br_lowering *l = s->l;
    ir_inst *rest = br_ir_leaf(&l->b, IR_BLOCK_ID, IR_I32, 0);
    for (int axis = 0; axis < l->group->shapes.rank; axis++) {
        int length = br_tile_length(s->tile, axis);
        ir_inst *tiles = unsigned_op(l, IR_DIV, op_int(l, IR_ADD, box_extent(l, axis), length - 1),
                                     i32(l, length));
        ir_inst *own =
            axis + 1 < l->group->shapes.rank ? unsigned_op(l, IR_REM, rest, tiles) : rest;
        s->origin[axis] = named("origin", op_int(l, IR_MUL, as_index(l, own), length));
        rest = unsigned_op(l, IR_DIV, rest, tiles);
    }
}

/* Shared memory serves wide reads twice as fast if each lane's address is also that of a close
 * neighbour. So a warp is 8 lanes across and 4 down, and its lowest bits go one each way. */
static void place_thread(br_shared *s) {
    br_lowering *l = s->l;
    const br_gpu_tile *tile = s->tile;
    ir_inst *number = thread_id(l);
    int across = tile->threads[BR_ACROSS];
    ir_inst *x = op_int(l, IR_AND, number, across - 1),
            *y = op_int(l, IR_SHR, number, log2_of(across));
    if (tile->slab && tile->run[BR_ACROSS] > 1 && across >= 8 && tile->threads[BR_DOWN] >= 4) {
        ir_inst *warp = warp_id(l), *lane = lane_id(l);
        x = op2(l, IR_OR, op_int(l, IR_AND, op_int(l, IR_SHR, lane, 1), 7),
                op_int(l, IR_SHL, op_int(l, IR_AND, warp, across / 8 - 1), 3));
        y = op2(l, IR_OR, op_int(l, IR_AND, lane, 1),
                op_int(l, IR_SHL, op_int(l, IR_SHR, lane, 4), 1));
        y = op2(l, IR_OR, y, op_int(l, IR_SHL, op_int(l, IR_SHR, warp, log2_of(across / 8)), 2));
    }
    for (br_way way = BR_ACROSS; way <= BR_DOWN; way++)
        s->cursors[way] = (br_cursor){op_int(l, IR_MUL, way == BR_ACROSS ? x : y, tile->run[way]),
                                      tile->run[way]};
    s->cursors[BR_NO_WAY] = (br_cursor){i32(l, 0), BR_LONGEST_RUN};
}

/* An element's coordinate in one way. Past the box it is moved back, with the rest of its run. */
typedef struct spot {
    int steps;
    ir_inst *coordinate, *exists;
} spot;

static spot *find_spots(const br_shared *s, br_way way, int run) {
    br_lowering *l = s->l;
    const br_gpu_tile *tile = s->tile;
    spot *spots = BR_NEW(l->arena, spot, tile->each[way]);
    int axis = br_way_axis(tile, way), own = tile->run[way];
    spots[0].exists = truth(l, true);
    for (int i = 0; i < tile->each[way] && axis < l->group->shapes.rank; i++) {
        int steps = i / own * tile->threads[way] * own + i % own;
        ir_inst *last = op_int(l, IR_SUB, box_extent(l, axis), run);
        ir_inst *first = op_int(l, IR_ADD, op2(l, IR_ADD, s->origin[axis], s->cursors[way].base),
                                steps - steps % run);
        spots[i] = (spot){steps, op_int(l, IR_ADD, op2(l, IR_MIN, first, last), steps % run),
                          op2(l, IR_LE, first, last)};
    }
    return spots;
}

/* A thread's elements, in the order in which they are built. */
typedef struct elements {
    br_place *places;
    br_offset *offsets;
    ir_inst **exists;
} elements;

/* Without runs to keep together they go down one column and up the next. Each then shares an
 * operand with the one before, which saves a GPU from reading that register again. */
static elements find_elements(const br_shared *s, int count, int run) {
    br_lowering *l = s->l;
    int width = s->tile->each[BR_ACROSS], height = s->tile->each[BR_DOWN];
    const spot *columns = find_spots(s, BR_ACROSS, run), *rows = find_spots(s, BR_DOWN, 1);
    elements found = {BR_NEW(l->arena, br_place, count), BR_NEW(l->arena, br_offset, count),
                      BR_NEW(l->arena, ir_inst *, count)};
    for (int e = 0; e < count; e++) {
        int x = run > 1 ? e % width : e / height;
        int y = run > 1 ? e / width : x % 2 ? height - 1 - e % height : e % height;
        ir_inst *coordinates[BR_MAX_RANK];
        for (int axis = 0; axis < BR_MAX_RANK; axis++)
            coordinates[axis] = axis == 0               ? columns[x].coordinate
                                : axis == s->tile->down ? rows[y].coordinate
                                                        : s->origin[axis];
        found.places[e] = br_place_from(l, coordinates);
        found.offsets[e] = (br_offset){{columns[x].steps, rows[y].steps}};
        found.exists[e] = op2(l, IR_AND, columns[x].exists, rows[y].exists);
    }
    return found;
}

static void store_elements(const br_jam *jam, br_element *wires, ir_inst *const *exists) {
    br_lowering *l = jam->l;
    bool is_in_place = false;
    for (int wire = 0; wire < l->group->wire_count; wire++)
        is_in_place |= l->group->wires[wire].in_place;
    if (is_in_place) /* elements past the box have loaded those of other threads */
        effect(l, IR_BARRIER);
    for (int e = 0; e < jam->count; e += jam->run) {
        br_ir_if(&l->b, exists[e]);
        br_store_outputs(l, &jam->places[e], jam->run, wires + e * l->group->wire_count);
        br_ir_end(&l->b);
    }
}

int br_lower_gpu_tiles(br_lowering *l) {
    const br_gpu_tile *tile = &l->group->shapes.gpu_tile;
    br_candidates candidates = br_panel_candidates(l->group);
    br_panels panels;
    br_plan_panels(l->group, &candidates, tile, &panels);
    ir_inst *memory = br_ir_array(&l->b, "panels", (ir_array){IR_SHARED, IR_U8, panels.bytes});
    br_shared s = {l, tile,
                   br_ir_emit(&l->b, &(ir_inst){.op = IR_ADDRESS, .type = IR_PTR, .ref = memory})};
    find_origin(&s);
    place_thread(&s);

    br_jam jam = {l, candidates.items[0].call, .count = br_copies(tile, IR_ON_AXES),
                  .run = tile->has_whole_runs ? tile->run[BR_ACROSS] : 1};
    elements own = find_elements(&s, jam.count, jam.run);
    jam.places = own.places;
    store_elements(&jam, br_jam_on_panels(&jam, &s, &panels, own.offsets), own.exists);
    br_ir_simplify(l->arena, l->b.function);
    br_ir_sink(l->arena, l->b.function);

    l->schedule->tiling = (br_tiling){.least_chunk = 1, .most_chunk = 1};
    l->schedule->description = describe(l->arena, tile);
    if (panels.registers > FEW_REGISTERS)
        l->b.function->resident = br_resident_blocks(tile, panels.registers);
    return br_tile_threads(tile);
}
