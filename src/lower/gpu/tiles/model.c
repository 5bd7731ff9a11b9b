/* model.c: about how long a map with loops takes on a GPU, with tiles and without. Times are in
 * cycles of one processor, which issues four warps' instructions in each. */
#include "lower/gpu/tile.h"
#include "lower/gpu/tiles/choose.h"

#include <math.h>

enum {
    PROCESSOR_SHARED = 192 << 10,
    PROCESSOR_WARPS = 64,
    FETCH_LATENCY = 700,
    GATHER_LATENCY = 60, /* of each in a loop, which the compiler unrolls a little */
    FETCH_BYTES = 24,    /* in a cycle */
    STREAM_BYTES = 12,   /* the same, past the cache */
    INDEX_WORK = 5       /* to clamp an index and make an address of it */
};

/* What one warp asks of its processor, from start to end. */
typedef struct demand {
    double instructions, cache_cycles, bytes, latency;
} demand;

const br_loop_facts *br_facts_of(const br_tile_job *job, int call, const ir_loop *loop) {
    const br_loop_facts *facts = job->loops;
    while (facts->call != call || facts->loop != loop)
        facts++;
    return facts;
}

static double runs_of(const br_tile_job *job, int call, const ir_loop *loop) {
    return loop ? br_facts_of(job, call, loop)->runs : 1;
}

static void add_gather(const br_tile_job *job, const br_gpu_tile *tile, int call,
                       const ir_read *read, demand *sum) {
    double runs = runs_of(job, call, read->loop), loads = runs * br_copies(tile, read->depends);
    int across = (int)br_min(br_min(tile->threads[BR_ACROSS], job->shape.extent[0]), BR_WARP);
    int slope = read->slopes[0][0];
    bool is_together = slope == 1 || slope == -1 || slope == IR_UNSTEADY;
    double lines = !(read->depends & 1) ? 1 : is_together ? tile->run[BR_ACROSS] : across;
    if (read->depends >> tile->down & 1 && job->shape.extent[tile->down] > 1)
        lines *= (double)BR_WARP / across;
    sum->instructions += loads * (INDEX_WORK + (double)read->scalars.count);
    sum->cache_cycles += loads * fmin(lines, BR_WARP);
    bool is_shared = !(read->depends & 1) ||
                     (job->shape.extent[tile->down] > 1 && !(read->depends >> tile->down & 1));
    sum->bytes += is_shared ? 0 : loads * BR_WARP * 4 * (double)read->scalars.count;
    sum->latency += runs * GATHER_LATENCY;
}

static void add_panel(const br_tile_job *job, const br_gpu_tile *tile, const br_panel *panel,
                      demand *sum) {
    double around = runs_of(job, panel->call, panel->loop->outer);
    double slabs =
        around * ceil(runs_of(job, panel->call, panel->loop) / fmax(around, 1) / tile->slab);
    double stores = panel->words * (panel->is_turned ? panel->width : 1);
    br_way way = panel->columns.way;
    double words = runs_of(job, panel->call, panel->read->loop) * panel->words *
                   br_copies(tile, panel->read->depends);
    if (br_has_halo(panel) && br_copies(tile, panel->read->depends) > 1)
        words *= 0.4; /* neighbouring elements read the same cells in neighbouring trips */
    double reads = words / (way <= BR_DOWN ? tile->run[way] : BR_LONGEST_RUN);
    sum->instructions += reads + slabs * (br_panel_loads(panel) * (INDEX_WORK + 1 + stores) + 8);
    sum->cache_cycles += fmax(reads, br_has_halo(panel) ? words : words / 2) +
                         slabs * br_panel_loads(panel) * panel->words * panel->width * 3;
    sum->bytes += slabs * br_panel_loads(panel) * panel->width * panel->words * 4 * BR_WARP;
    int waits = br_fetches_ahead(panel->loop)
                    ? 1
                    : (int)br_ceil_div(panel->rounds, br_rounds_at_once(panel));
    sum->latency = fmax(sum->latency, slabs * waits * FETCH_LATENCY);
}

static demand demand_of(const br_tile_job *job, const br_gpu_tile *tile, const br_panels *panels) {
    demand sum = {.instructions = 50 + 8 * br_copies(tile, IR_ON_AXES)};
    for (int i = 0; i < job->loop_count; i++)
        sum.instructions +=
            job->loops[i].runs * (br_sum_copies(tile, job->loops[i].loop->work) + 0.5);
    for (int i = 0; i < panels->count; i++)
        add_panel(job, tile, &panels->items[i], &sum);
    for (int i = 0, matched = 0; i < job->candidates.count; i++) {
        int call = job->candidates.items[i].call;
        const ir_read *read = job->candidates.items[i].read;
        if (matched < panels->count && panels->items[matched].read == read &&
            panels->items[matched].call == call)
            matched++;
        else
            add_gather(job, tile, call, read, &sum);
    }
    return sum;
}

static double cycles_of(const br_tile_job *job, const br_gpu_tile *tile, const br_panels *panels,
                        int64_t blocks) {
    demand warp = demand_of(job, tile, panels);
    int processors = job->is_forced ? 1 : job->target->processors;
    int64_t block_warps = br_tile_threads(tile) / BR_WARP, own = br_ceil_div(blocks, processors);
    int64_t resident =
        br_min(br_resident_blocks(tile, panels->registers),
               br_min(PROCESSOR_SHARED / br_max(panels->bytes, 1), PROCESSOR_WARPS / block_warps));
    double warps = (double)(own * block_warps), rounds = (double)br_ceil_div(own, resident);
    /* With few elements a thread has few independent instructions, and issues less often. */
    double gaps = 1 + 0.2 / br_copies(tile, IR_ON_AXES);
    double issue = gaps * warp.instructions * warps / 4, cache = warp.cache_cycles * warps;
    double memory = warp.bytes * warps / FETCH_BYTES;
    double waiting = rounds * fmax(warp.latency, 1.5 * warp.instructions);
    /* The longest decides, and the others overlap with it only in part. */
    return 0.85 * fmax(fmax(issue, cache), fmax(memory, waiting)) +
           0.15 * (issue + cache + memory + waiting);
}

double br_tiled_cycles(const br_tile_job *job, const br_gpu_tile *tile, const br_panels *panels) {
    return cycles_of(job, tile, panels, br_tile_count(tile, &job->shape));
}

double br_plain_cycles(const br_tile_job *job) {
    br_gpu_tile plain = {{BR_GPU_THREADS / 2, 2}, .each = {1, 1}, .run = {1, 1}, .down = 1};
    return cycles_of(job, &plain, &(br_panels){.registers = 32},
                     br_ceil_div(br_shape_count(&job->shape), BR_GPU_THREADS));
}

double br_streaming_cycles(const br_tile_job *job) {
    double bytes = 0;
    for (int i = 0; i < job->group->wire_count; i++) {
        const br_wire *wire = &job->group->wires[i];
        if (wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT)
            bytes += wire->param->type->size;
    }
    return bytes * (double)br_shape_count(&job->shape) / job->target->processors / STREAM_BYTES;
}
