#include "lower/stencil/geometry.h"

#include "lower/cpu/span.h"

enum {
    CACHE_LINE_CELLS = 16,
    MAX_WAVES = 8,
    MAX_CHUNK = 8192 /* llvmpipe ends a thread's loops after 65,535 rounds */
};

br_geometry br_geometry_of(const br_target *target, const br_group *group,
                           const br_pipeline *pipeline, br_tile_class tile) {
    br_geometry g = {target,         group,
                     pipeline,       {1 << tile.width_log, 1 << tile.height_log},
                     tile.cells,     .along = pipeline->rank == 3,
                     .grain = {1, 1}};
    if (target->kind == BR_TARGET_GPU) {
        g.threads = g.extent[0] * g.extent[1] / g.cells;
        g.grain[g.along] = g.cells;
    } else {
        g.threads = usual_lanes(target);
        g.grain[0] = CACHE_LINE_CELLS;
    }
    for (int axis = 0; axis < 2; axis++) {
        bool is_tiled = axis < pipeline->slow;
        int after = is_tiled ? (int)br_round_up(pipeline->all.after[axis], g.grain[axis]) : 0;
        g.margin[axis] = is_tiled ? (int)br_round_up(pipeline->all.before[axis], g.grain[axis]) : 0;
        g.useful[axis] = g.extent[axis] - g.margin[axis] - after;
    }
    for (int wire = 0; wire < group->wire_count; wire++)
        g.radius = (int)br_max(g.radius, pipeline->fields[wire].radius[g.along]);
    return g;
}

bool br_is_moved(const br_geometry *g, int wire) {
    const br_field *field = &g->pipeline->fields[wire];
    return field->stage == BR_FROM_MEMORY ? field->is_read
                                          : g->group->wires[wire].role == BR_WIRE_OUTPUT;
}

bool br_is_staged(const br_geometry *g, int wire) {
    return g->along == 0 && g->cells > 1 && br_is_moved(g, wire);
}

int br_shared_rows(const br_geometry *g, int wire) {
    const int *radius = g->pipeline->fields[wire].radius;
    if (br_is_staged(g, wire) || (g->along == 1 && radius[0] > 0))
        return g->cells;
    return radius[g->along] > 0 ? (int)br_min(2 * g->radius, g->cells) : 0;
}

int br_row_pitch(const br_geometry *g) {
    if (g->target->kind == BR_TARGET_CPU)
        return g->extent[0] + 2 * BR_RING_PAD;
    /* The padding puts the cells that a warp moves to or from a buffer in different banks. */
    return g->threads * (g->pipeline->rank > 1 ? 2 : 1) +
           (g->along == 0 && g->cells > 1 ? BR_WARP / g->cells : 0);
}

int64_t br_field_cells(const br_geometry *g, int wire) {
    const br_field *field = &g->pipeline->fields[wire];
    if (g->target->kind == BR_TARGET_GPU)
        return (int64_t)br_shared_rows(g, wire) * br_row_pitch(g);
    bool has_ring = field->is_read || g->group->wires[wire].role == BR_WIRE_OUTPUT;
    return has_ring ? (int64_t)(field->oldest + 1) * g->extent[1] * br_row_pitch(g) : 0;
}

int64_t br_block_bytes(const br_geometry *g) {
    int64_t bytes = 0;
    for (int wire = 0; wire < g->group->wire_count; wire++)
        bytes += br_field_cells(g, wire) * br_cell_bytes(g->group->wires[wire].param->type);
    return bytes;
}

double br_rounds_of(const br_geometry *g, int64_t blocks, int64_t capacity) {
    double unevenness =
        g->target->kind == BR_TARGET_CPU && br_min(blocks, capacity) > 1 ? 0.25 : 0.05;
    return (double)br_ceil_div(blocks, capacity) + unevenness;
}

/* Each chunk repeats the warm-up, and a last wave of blocks that is not full leaves processors
 * idle. */
static int64_t choose_chunk(const br_geometry *g, int64_t slices, int64_t tiles, int64_t capacity) {
    int64_t best = 0;
    double least = 0;
    for (int waves = 1; waves <= MAX_WAVES; waves++) {
        int64_t chunks = br_max(waves * capacity / tiles, 1);
        int64_t chunk = br_min(br_ceil_div(slices, chunks), MAX_CHUNK);
        double time = br_rounds_of(g, tiles * br_ceil_div(slices, chunk), capacity) *
                      (double)(chunk + g->pipeline->warm_up);
        if (best == 0 || time < least) {
            best = chunk;
            least = time;
        }
    }
    return best;
}

br_cover br_cover_box(const br_geometry *g, const br_box *box, int64_t capacity) {
    br_cover cover = {{1, 1}, 1};
    for (int axis = 0; axis < g->pipeline->slow; axis++) {
        int64_t length = box->origin[axis] % g->grain[axis] + box->shape.extent[axis];
        int64_t tiles = br_ceil_div(length, g->useful[axis]);
        cover.step[axis] = br_round_up(br_ceil_div(length, tiles), g->grain[axis]);
        cover.tiles *= br_ceil_div(length, cover.step[axis]);
    }
    int64_t slices = box->shape.extent[g->pipeline->slow];
    cover.chunk = slices > 1 ? choose_chunk(g, slices, cover.tiles, capacity) : 1;
    cover.chunks = br_ceil_div(slices, cover.chunk);
    return cover;
}
