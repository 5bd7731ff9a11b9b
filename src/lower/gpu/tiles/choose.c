/* choose.c: the forms of tile, and the search among them. */
#include "lower/gpu/tiles/choose.h"

#include "lower/gpu/tile.h"

#include <math.h>

enum {
    STATIC_SHARED = 48 << 10,
    MOST_REGISTERS = 240,
    MOST_CODE = 12000,
    SHORTEST_SLAB = 4,
    FEW_TRIPS = 8,
    LONGEST_SLAB = 128,
    LONGEST_INNER = 64,
    NARROW = 16,           /* cells across, which are less than a line of the cache */
    LONG_LOOP = 512,       /* trips, beside which a thread's stores cost nothing */
    TRIVIAL_CYCLES = 8000, /* about a launch: tiles would not repay their compiling */
    TRIVIAL_COUNT = 1 << 18
};

/* Threads across and down, and elements for each. */
typedef struct form {
    uint8_t threads[2], each[2];
} form;

static const form loop_forms[] = {{{16, 16}, {8, 8}}, {{16, 8}, {8, 8}},  {{16, 16}, {8, 4}},
                                  {{16, 16}, {4, 4}}, {{8, 16}, {4, 4}},  {{16, 8}, {2, 4}},
                                  {{16, 8}, {2, 2}},  {{16, 8}, {1, 1}},  {{32, 4}, {4, 4}},
                                  {{32, 4}, {1, 2}},  {{4, 32}, {2, 4}},  {{4, 32}, {1, 1}},
                                  {{64, 1}, {8, 1}},  {{128, 1}, {2, 1}}, {{128, 1}, {1, 1}},
                                  {{32, 1}, {1, 1}},  {{1, 128}, {1, 1}}, {{1, 32}, {1, 1}}};

static const form turning_forms[] = {{{16, 16}, {4, 4}}, {{32, 8}, {1, 4}}, {{16, 16}, {1, 1}}};

static int longest_run(const br_tile_job *job) {
    for (int i = 0; i < job->candidates.count; i++)
        if (br_ir_type_size(job->candidates.items[i].read->gather->type) == 8)
            return BR_LONGEST_RUN / 2;
    return BR_LONGEST_RUN;
}

static br_gpu_tile tile_of(const br_tile_job *job, const form *shape, int down) {
    br_gpu_tile tile = {.down = (uint8_t)down, .wide = job->wide};
    for (br_way way = BR_ACROSS; way <= BR_DOWN; way++) {
        tile.threads[way] = shape->threads[way];
        tile.each[way] = shape->each[way];
        tile.run[way] = (uint8_t)br_min(shape->each[way], longest_run(job));
    }
    tile.has_whole_runs =
        job->group->shapes.aligned && job->shape.extent[0] % tile.run[BR_ACROSS] == 0;
    return tile;
}

static bool suits(const br_tile_job *job, const br_gpu_tile *tile) {
    int64_t code = 0, elements = br_copies(tile, IR_ON_AXES);
    for (int call = 0; call < job->group->call_count; call++)
        code += job->group->calls[call].summary->size;
    return elements <= job->most_elements && (elements == 1 || elements * code <= MOST_CODE) &&
           (br_way_length(tile, BR_DOWN) == 1 ? tile->down == 1
                                              : job->shape.extent[tile->down] > 1) &&
           (br_way_length(tile, BR_ACROSS) >= NARROW || job->shape.extent[0] <= 2 * NARROW);
}

static bool fits(const br_tile_job *job, const br_panels *panels) {
    return panels->count > 0 && panels->registers <= MOST_REGISTERS &&
           panels->bytes <= (job->target->is_portable ? BR_PORTABLE_CELLS : STATIC_SHARED);
}

typedef struct choice {
    br_gpu_tile tile;
    double cycles;
} choice;

/* The three longest that fit are worth a look. */
static void try_slabs(const br_tile_job *job, br_gpu_tile tile, int64_t trips, choice *best) {
    int64_t slab = br_min(br_power_at_least(br_max(trips, SHORTEST_SLAB)), LONGEST_SLAB);
    for (int tried = 0; slab >= SHORTEST_SLAB && tried < 3; slab /= 2) {
        br_panels panels;
        tile.slab = (uint8_t)slab;
        br_plan_panels(job->group, &job->candidates, &tile, &panels);
        if (!fits(job, &panels))
            continue;
        double cycles = br_tiled_cycles(job, &tile, &panels);
        if (cycles < best->cycles)
            *best = (choice){tile, cycles};
        tried++;
    }
}

static void try_form(const br_tile_job *job, const form *shape, int down, choice *best) {
    br_gpu_tile tile = tile_of(job, shape, down);
    if (!suits(job, &tile))
        return;
    int64_t trips = 0, inner = 0;
    for (int i = 0; i < job->loop_count; i++) {
        const br_loop_facts *facts = &job->loops[i];
        trips = br_max(trips, facts->trips);
        inner = br_max(inner, facts->loop->outer && !facts->loop->has_inner ? facts->trips : 0);
    }
    /* Wide stores tie elements to neighbouring registers, whose banks then clash in the loop. */
    tile.has_whole_runs &= trips < LONG_LOOP || tile.each[BR_DOWN] == 1;
    try_slabs(job, tile, trips, best);
    if (inner == 0 || inner > LONGEST_INNER)
        return;
    tile.inner = (uint8_t)br_round_up(inner, BR_LONGEST_RUN);
    try_slabs(job, tile, trips, best);
}

/* A few trips over a thin shape read most things once, and only wait for memory. */
static bool is_slight(const br_tile_job *job) {
    for (int i = 0; i < job->loop_count; i++)
        if (job->loops[i].runs >= FEW_TRIPS)
            return false;
    int64_t width = job->shape.extent[0];
    return width < NARROW || br_shape_count(&job->shape) / width < NARROW;
}

/* Each form is numbered once for each axis that its tiles may go down. */
static br_gpu_tile choose_for_loops(const br_tile_job *job, int *number) {
    choice best = {.cycles = job->is_forced ? INFINITY : 0.95 * br_plain_cycles(job)};
    bool has_room =
        job->is_forced ||
        (!is_slight(job) && best.cycles > fmax(TRIVIAL_CYCLES, 2 * br_streaming_cycles(job)));
    int asked = has_room ? *number : BR_PLAIN_FORM;
    int count = BR_COUNTOF(loop_forms);
    *number = BR_PLAIN_FORM;
    for (int i = 0; i < count * (BR_MAX_RANK - 1); i++) {
        double before = best.cycles;
        if (asked == BR_ANY_FORM || asked == i)
            try_form(job, &loop_forms[i % count], 1 + i / count, &best);
        *number = best.cycles < before ? i : *number;
    }
    return best.tile;
}

/* Memory sets the pace here, so the first form will do whose tiles are mostly full. */
static br_gpu_tile choose_for_turning(const br_tile_job *job) {
    int64_t count = br_shape_count(&job->shape);
    for (size_t i = 0; i < BR_COUNTOF(turning_forms) && (job->is_forced || count >= TRIVIAL_COUNT);
         i++) {
        br_gpu_tile tile =
            tile_of(job, &turning_forms[i], br_ir_turned_axis(job->candidates.items[0].read));
        if (!suits(job, &tile) || (tile.run[BR_ACROSS] > 1 && !tile.has_whole_runs))
            continue;
        br_panels panels;
        br_plan_panels(job->group, &job->candidates, &tile, &panels);
        int64_t covered = br_tile_count(&tile, &job->shape) * br_tile_threads(&tile) *
                          br_copies(&tile, IR_ON_AXES);
        if (fits(job, &panels) && (job->is_forced || 2 * count > covered))
            return tile;
    }
    return (br_gpu_tile){0};
}

br_gpu_tile br_choose_gpu_tile(const br_tile_job *job, int *form_number) {
    return job->candidates.items[0].read->depends & IR_ON_TRIPS ? choose_for_loops(job, form_number)
                                                                : choose_for_turning(job);
}
