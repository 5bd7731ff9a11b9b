/* map.c: maps as blocks of threads. A thread takes a run of consecutive elements that fills 16-byte
 * accesses, and a plain loop takes what is left at the end. */
#include "lower/gpu/tile.h"

enum { HEAVY_WORK = 100, HEAVY_ROUNDS = 4 };

int br_lower_gpu_map(br_lowering *l) {
    if (br_has_gpu_tile(&l->group->shapes))
        return br_lower_gpu_tiles(l);
    int run = br_group_run_length(l), round = BR_GPU_THREADS * run;
    /* Heavy work takes several runs, which share what it computes from constants alone. */
    int chunk = run > 1 && l->maps.work > HEAVY_WORK ? HEAVY_ROUNDS * round : round;
    l->schedule->tiling = (br_tiling){.least_chunk = chunk, .most_chunk = chunk};
    ir_inst *start =
        op2(l, IR_ADD, op_int(l, IR_MUL, block_id(l), chunk), launch_scalar(l, BR_SCALAR_BEGIN));
    ir_inst *end = launch_scalar(l, BR_SCALAR_END);
    if (chunk > round)
        end = named("last", op2(l, IR_MIN, op_int(l, IR_ADD, start, chunk), end));
    ir_inst *next =
        br_ir_var(&l->b, "i", op2(l, IR_ADD, start, op_int(l, IR_MUL, thread_id(l), run)));

    ir_inst *rounds = chunk > round ? br_ir_loop(&l->b) : br_ir_block(&l->b);
    ir_inst *first = br_ir_get(&l->b, next);
    rounds->unroll = 1;
    br_ir_if(&l->b, op2(l, IR_LE, end, op_int(l, IR_ADD, first, run - 1)));
    if (run > 1) {
        ir_for rest = br_ir_for(&l->b, "j", first, end);
        rest.loop->unroll = 1;
        br_lower_runs(l, &rest.index, 1, 1);
        br_ir_end_for(&l->b, rest, 1);
    }
    br_ir_break(&l->b, rounds);
    br_ir_end(&l->b);
    br_lower_runs(l, &first, 1, run);
    br_ir_set(&l->b, next, op_int(l, IR_ADD, first, round));
    br_ir_end(&l->b);
    return BR_GPU_THREADS;
}
