#include "lower/stencil/cost.h"

#include "base/hash.h"
#include "lower/folds.h"

#include <math.h>

/* A GPU's multiprocessor. It issues four instructions a cycle, one of them for shared memory. */
enum {
    REGISTERS = 1 << 16,
    MOST_THREADS = 2048,
    SHARED_BYTES = 200 << 10,
    BLOCK_SHARED_BYTES = 48 << 10,
    THREAD_REGISTERS = 240,
    BUSY_WARPS = 12,  /* with fewer it waits for results */
    STEP_CYCLES = 700 /* the least that a step takes, which waits for memory */
};

enum { MAX_GPU_SIZE = 4096, CPU_BLOCK_BYTES = 768 << 10, CPU_NEAR_BYTES = 32 << 10 };

static const double gpu_gigahertz = 1.7, cpu_gigahertz = 2.5;

static bool is_gpu(const br_target *target) {
    return target->kind == BR_TARGET_GPU;
}

static double launch_time(const br_target *target, double busy) {
    return is_gpu(target) ? 3500 : busy > 2000 && target->processors > 1 ? 1500 : 200;
}

/* Bytes a nanosecond, for streams that take this many together. */
static double bandwidth(const br_target *target, int64_t bytes) {
    if (is_gpu(target))
        return target->processors * (bytes < 24 << 20 ? 36.0 : 21.0);
    if (bytes >= target->cache_bytes)
        return 4 + 4.75 * target->processors;
    return target->processors * (bytes < target->processors * (int64_t)(1 << 20) ? 40.0 : 16.0);
}

/* Memory and arithmetic overlap, though never wholly. */
static double overlapped(const br_target *target, double memory, double arithmetic) {
    double busy = fmax(memory, arithmetic) + 0.3 * fmin(memory, arithmetic);
    return busy + launch_time(target, busy);
}

/* For one vector of lanes. */
static double cpu_cycles(double work, double accesses) {
    return fmax(work / 2, accesses * 0.8);
}

double br_map_time(const br_target *target, int64_t count, br_effort effort) {
    double work = (double)effort.work, taps = (double)effort.taps;
    double each = is_gpu(target)
                      ? (work + 5 * taps + 10) / 128 / gpu_gigahertz
                      : cpu_cycles(work + 1.5 * taps + 3 * (double)effort.shuffles + 3, taps) /
                            br_simd_lanes(target->simd) / cpu_gigahertz;
    return overlapped(
        target, (double)count * (double)effort.bytes / bandwidth(target, count * effort.bytes),
        (double)count * each / target->processors);
}

static int words_of(const br_geometry *g, int wire) {
    return br_cell_bytes(g->group->wires[wire].param->type) / 4;
}

/* The cells that a GPU thread fetches from others in each step. */
static int fetched_cells(const br_geometry *g, int wire) {
    const br_field *field = &g->pipeline->fields[wire];
    int ends = 2 * field->radius[g->along];
    return ends +
           (g->along ? 2 * field->radius[0] * (g->cells + (field->has_corners ? ends : 0)) : 0);
}

static int64_t thread_registers(const br_geometry *g) {
    int64_t registers = 24 + 2 * g->cells, passing = 0;
    for (int wire = 0; wire < g->group->wire_count; wire++) {
        const br_field *field = &g->pipeline->fields[wire];
        int own = field->oldest + br_is_loaded(g->pipeline, wire);
        int kept = field->has_corners ? 2 * field->radius[g->pipeline->slow] : 0;
        registers += words_of(g, wire) * (g->cells * own + fetched_cells(g, wire) * kept);
        passing = br_max(passing, words_of(g, wire) * (g->cells + 2 * fetched_cells(g, wire)));
    }
    for (int i = 0; i < g->group->call_count; i++) {
        const ir_stencil *stencil = g->group->calls[i].stencil;
        passing = br_max(passing, stencil->demand.registers + stencil->summary.private_bytes / 4);
    }
    return registers + passing;
}

int64_t br_likely_capacity(const br_geometry *g) {
    if (!is_gpu(g->target))
        return g->target->processors;
    int64_t threads = br_min(REGISTERS / br_round_up(thread_registers(g), 8), MOST_THREADS);
    return g->target->processors *
           br_min(threads / g->threads, SHARED_BYTES / (br_block_bytes(g) + 1024));
}

static double gpu_arithmetic(const br_geometry *g, const br_cover *cover, int64_t capacity) {
    double issued = 16, shared = 0;
    for (int i = 0; i < g->group->call_count; i++)
        issued += (double)(g->cells * g->group->calls[i].summary->work);
    for (int wire = 0; wire < g->group->wire_count; wire++) {
        int moved = br_is_moved(g, wire) ? g->cells : 0;
        shared += words_of(g, wire) * (br_shared_rows(g, wire) + fetched_cells(g, wire) +
                                       moved * (1 + br_is_staged(g, wire)));
        issued += 4 * moved;
    }
    issued += shared;
    int64_t blocks = cover->tiles * cover->chunks, processors = g->target->processors;
    double warps =
        (double)(br_ceil_div(br_min(blocks, capacity), processors) * g->threads) / BR_WARP;
    double step = fmax(fmax(issued / 4, shared) * fmax(warps, BUSY_WARPS), STEP_CYCLES + issued);
    return (double)(br_ceil_div(blocks, capacity) * (cover->chunk + g->pipeline->warm_up)) * step /
           gpu_gigahertz;
}

/* The cells that the blocks work on along an axis for something with this timing, all together. */
static double covered(const br_geometry *g, const br_cover *cover, const br_shape *shape, int axis,
                      const br_timing *timing) {
    int64_t step = axis == g->pipeline->slow ? cover->chunk : axis < 2 ? cover->step[axis] : 1;
    int64_t cells = axis == 0 ? br_round_up(g->margin[0] + step + g->pipeline->all.after[0],
                                            is_gpu(g->target) ? g->extent[0] : g->threads)
                              : step + timing->before[axis] + timing->after[axis];
    return (double)br_ceil_div(shape->extent[axis], step) * (double)cells;
}

static double cpu_row_time(const br_geometry *g, const br_cover *cover, const br_shape *shape,
                           const br_timing *timing, double cycles) {
    enum { ROW_CYCLES = 100 };
    double vectors = covered(g, cover, shape, 0, timing) / br_simd_lanes(g->target->simd);
    double tiles = (double)br_ceil_div(shape->extent[0], cover->step[0]);
    return covered(g, cover, shape, 1, timing) * covered(g, cover, shape, 2, timing) *
           (vectors * cycles + tiles * ROW_CYCLES) / cpu_gigahertz;
}

typedef struct cell_effort {
    double work, accesses;
} cell_effort;

static cell_effort effort_of_stage(const br_geometry *g, int stage) {
    cell_effort each = {1, 0};
    const br_pipeline *p = g->pipeline;
    for (int i = p->stages[stage].first_call; i < p->stages[stage].end_call; i++) {
        const br_group_call *call = &g->group->calls[i];
        each.work += (double)(call->summary->work - call->stencil->row_work);
        for (size_t tap = 0; tap < call->stencil->taps.count; tap++)
            each.accesses += words_of(g, br_read_wire(call, call->stencil->taps.items[tap].param));
    }
    return each;
}

bool br_waits_for_loads(const br_geometry *g, int stage) {
    cell_effort each = effort_of_stage(g, stage);
    return each.work <= 4 * each.accesses;
}

static double cpu_arithmetic(const br_geometry *g, const br_cover *cover, const br_shape *shape) {
    const br_pipeline *p = g->pipeline;
    double time = 0, far = br_block_bytes(g) > CPU_NEAR_BYTES ? 2.5 : 0;
    for (int stage = 0; stage < p->stage_count; stage++) {
        cell_effort each = effort_of_stage(g, stage);
        time += cpu_row_time(g, cover, shape, &p->stages[stage].timing,
                             cpu_cycles(each.work + each.accesses / 2, each.accesses + 1) + far);
    }
    for (int wire = 0; wire < g->group->wire_count; wire++)
        if (br_is_moved(g, wire))
            time += cpu_row_time(g, cover, shape, &p->fields[wire].timing, 5 * words_of(g, wire));
    int64_t blocks = cover->tiles * cover->chunks;
    return time / (double)blocks * br_rounds_of(g, blocks, g->target->processors);
}

static double memory_time(const br_geometry *g, const br_cover *cover, const br_shape *shape) {
    double count = (double)br_shape_count(shape), moved = 0;
    int64_t bytes = 0;
    for (int wire = 0; wire < g->group->wire_count; wire++) {
        const br_field *field = &g->pipeline->fields[wire];
        double cells = 1, size = br_is_moved(g, wire) ? g->group->wires[wire].param->type->size : 0;
        for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
            cells *= covered(g, cover, shape, axis, &field->timing);
        /* A cache serves about half of what neighbouring tiles both read. */
        moved += size * (field->stage == BR_FROM_MEMORY ? (cells + count) / 2 : count);
        bytes += (int64_t)size;
    }
    return moved / bandwidth(g->target, bytes * br_shape_count(shape));
}

static bool fits(const br_geometry *g) {
    if (g->useful[0] <= 0 || g->useful[1] <= 0)
        return false;
    int64_t size = 0, local_bytes = 0;
    for (int i = 0; i < g->group->call_count; i++) {
        size += g->cells * g->group->calls[i].summary->size;
        local_bytes += g->threads * g->group->calls[i].summary->private_bytes;
    }
    if (!is_gpu(g->target))
        return br_block_bytes(g) + local_bytes <= CPU_BLOCK_BYTES;
    return size <= MAX_GPU_SIZE && thread_registers(g) <= THREAD_REGISTERS &&
           br_block_bytes(g) <=
               (g->target->is_portable ? BR_PORTABLE_SHARED : BLOCK_SHARED_BYTES) &&
           br_likely_capacity(g) > 0;
}

static double sweep_time(const br_geometry *g, const br_shape *shape) {
    int64_t capacity = br_likely_capacity(g);
    br_cover cover = br_cover_box(g, &(br_box){.shape = *shape}, capacity);
    return overlapped(g->target, memory_time(g, &cover, shape),
                      is_gpu(g->target) ? gpu_arithmetic(g, &cover, capacity)
                                        : cpu_arithmetic(g, &cover, shape));
}

/* A thread's cells, and the logarithms of a tile's width and height. By rank; each ends in zeros.
 */
static const br_tile_class gpu_tiles[IR_STENCIL_RANK][12] = {
    {{1, 8}, {2, 9}, {4, 9}, {4, 10}, {8, 10}},
    {{1, 6}, {1, 7}, {1, 8}, {2, 7}, {2, 8}, {2, 9}, {4, 8}, {4, 9}, {4, 10}, {8, 9}, {8, 10}},
    {{1, 4, 4}, {1, 5, 3}, {2, 5, 4}, {4, 5, 4}, {4, 5, 5}, {4, 6, 4}, {8, 5, 5}, {8, 6, 5}}};
static const br_tile_class cpu_tiles[IR_STENCIL_RANK][12] = {
    {{1, 8}, {1, 10}, {1, 11}, {1, 12}},
    {{1, 7}, {1, 8}, {1, 9}, {1, 10}, {1, 11}},
    {{1, 6, 4},
     {1, 6, 6},
     {1, 7, 5},
     {1, 7, 6},
     {1, 8, 4},
     {1, 8, 5},
     {1, 8, 6},
     {1, 9, 4},
     {1, 9, 5}}};

static bool wraps_at_most_once(const br_pipeline *p, const br_shape *shape) {
    for (int axis = 0; axis < p->rank; axis++)
        if (p->edges[axis] == IR_EDGE_WRAPPED &&
            br_max(p->all.before[axis], p->all.after[axis]) > shape->extent[axis])
            return false;
    return true;
}

br_stencil_choice br_choose_stencil_tile(const br_target *target, const br_group *group,
                                         const br_shape *shape, bool takes_any) {
    br_pipeline pipeline;
    br_stencil_choice best = {.time = INFINITY};
    if (!br_plan_pipeline(target, group, br_shape_rank(shape), &pipeline) ||
        !wraps_at_most_once(&pipeline, shape))
        return best;
    uint64_t luck = br_hash_bytes(0, shape, sizeof *shape);
    const br_tile_class *tile = (is_gpu(target) ? gpu_tiles : cpu_tiles)[pipeline.rank - 1];
    for (; tile->cells; tile++) {
        br_geometry g = br_geometry_of(target, group, &pipeline, *tile);
        if (!fits(&g))
            continue;
        luck = br_hash_word(luck, 1);
        double time = takes_any ? (double)(luck % 1024 + 1) : sweep_time(&g, shape);
        if (time < best.time) {
            best = (br_stencil_choice){*tile, time};
            best.tile.is_ragged = shape->extent[g.along] % g.cells != 0;
        }
    }
    return best;
}
