/* map.c: maps as loops for a gang of SIMD lanes. */
#include "lower/cpu/span.h"
#include "lower/jam.h"

enum {
    TASK_WORK = 1 << 17, /* a few microseconds of it */
    MAX_TASK = 1 << 14,
    MAX_COUNTED_SIZE = 120,
    MAX_HELD_WORDS = 6, /* through a loop; four registers for each leave eight */
    LARGE_SIZE = 4000   /* of code that is better not doubled */
};

int64_t br_cpu_task(const br_lowering *l) {
    int64_t work = l->maps.work;
    for (int i = 0; i < l->operator_count; i++)
        work += l->operators[i].call->summary->work;
    return br_min(br_power_at_most(TASK_WORK / br_max(work, 1)), MAX_TASK);
}

static void run_maps(br_lowering *l, const br_place *place, ir_inst *done, void *data) {
    (void)done;
    (void)data;
    br_lower_elements(l, place, 1, 1);
}

/* Whether all loops are counted, and keep few values. No lane then waits for another. */
static bool has_lean_loops(const br_lowering *l) {
    for (int call = 0; call < l->group->call_count; call++) {
        const ir_loops *loops = br_loops_of(l->group, call);
        int held = 0;
        for (int axes = 0; loops && axes <= IR_ON_AXES; axes++)
            held += loops->held[axes];
        if (l->group->calls[call].summary->has_loop &&
            (!loops || loops->has_own_loop || held > MAX_HELD_WORDS))
            return false;
    }
    return l->maps.size <= MAX_COUNTED_SIZE;
}

/* Lanes that gather in loops of their own fall out of step, and many are seldom all adjacent. */
static bool has_straying_gathers(const br_lowering *l) {
    for (int call = 0; call < l->group->call_count; call++) {
        const ir_loops *loops = br_loops_of(l->group, call);
        if (l->group->calls[call].summary->gathers > 0 && loops && loops->has_own_loop)
            return true;
    }
    return false;
}

/* A tight loop waits on its own results, so it takes more registers where there are enough. */
static int map_lanes(const br_lowering *l) {
    int usual = usual_lanes(l->target);
    if (l->target->simd == BR_SIMD_AVX512 && l->maps.has_loop && l->maps.private_bytes == 0 &&
        !has_straying_gathers(l) &&
        (l->maps.size <= BR_TIGHT_SIZE || (l->group->shapes.rank == 1 && has_lean_loops(l))))
        return 2 * usual;
    return l->maps.size > LARGE_SIZE ? usual / 2 : usual;
}

int br_lower_cpu_map(br_lowering *l) {
    int lanes = l->group->shapes.cpu_tiles ? br_lower_cpu_tiles(l) : 0;
    if (lanes > 0)
        return lanes;
    lanes = map_lanes(l);
    int64_t task = br_max(br_cpu_task(l), lanes);
    /* Loops may be long or uneven, so few elements are spread in the smallest parts. Many take
     * larger ones, since each hand-over waits for the stores before it. */
    l->schedule->tiling = (br_tiling){.least_chunk = l->maps.has_loop ? lanes : task,
                                      .most_chunk = MAX_TASK,
                                      .task = l->maps.has_loop ? br_max(task / 8, 1) : task};
    ir_inst *first = chunk_start(l);
    br_lower_chunk(l, first, chunk_end(l, first), (br_span_work){run_maps, NULL, lanes});
    return lanes;
}
