/* grid.c: blocks run one after another, and a block's warps in order, each for as far as it can go.
 * A block that waits in a loop for what a later block will write is set aside, as long as a large
 * GPU could hold them all at once. */
#include "device/check/grid.h"

#include "base/error.h"
#include "base/hash.h"
#include "device/check/run.h"
#include "ir/grid_limits.h"

#include <inttypes.h>

enum { MAX_RESIDENT_THREADS = 132 * 2048, MAX_RESIDENT_BYTES = 512 << 20 };

/* More than a warp can look back over at once. */
enum { MIXED_BLOCKS = 40 };

typedef BR_LIST(br_block *) block_list;

/* Warps */

static uint32_t coordinate(const uint32_t extents[3], int64_t index, int axis) {
    for (int i = 0; i < axis; i++)
        index /= extents[i];
    return (uint32_t)(index % extents[axis]);
}

static void fill(const br_frame *frame, int reg, uint64_t bits) {
    for (int lane = 0; lane < BR_WARP; lane++)
        br_register(frame, reg)[lane] = bits;
}

static void fill_pointer(br_warp *warp, int reg, uint64_t address) {
    br_register(warp->frame, reg)[0] = address;
    br_adopt_pointer(warp, 0, reg);
    fill(warp->frame, reg, address);
    fill(warp->frame, reg + 1, br_register(warp->frame, reg + 1)[0]);
}

/* The inputs that are the same throughout the launch. */
static void fill_launch_input(br_warp *warp, const br_terminal *input) {
    const br_execution *run = warp->block->run;
    const br_plain_grid *grid = run->grid;
    if (input->op == IR_ARGUMENT) {
        fill(warp->frame, input->reg, run->schedule->scalars[input->slot]);
    } else if (input->op == IR_SYMBOL) {
        fill_pointer(warp, input->reg, (uintptr_t)grid->symbols[input->slot]);
    } else if (input->op == IR_GRID && input->slot >= IR_BLOCK_DIM) {
        const uint32_t *extents = input->slot < IR_GRID_DIM ? run->dims.threads : run->dims.blocks;
        fill(warp->frame, input->reg, extents[input->slot % 3]);
    } else if (input->op == IR_PARAM) {
        const ir_layout *type = grid->kernel->params[input->field.param].type;
        const ir_scalar *scalar = &type->scalars[input->field.scalar];
        const char *bytes = grid->arguments[input->field.param];
        uint64_t bits = br_ir_read_scalar(scalar->memory, bytes + scalar->offset);
        if (scalar->memory == IR_PTR)
            fill_pointer(warp, input->reg, bits);
        else
            fill(warp->frame, input->reg, bits);
    }
}

static void fill_warp_input(br_warp *warp, const br_terminal *input) {
    const br_execution *run = warp->block->run;
    uint64_t *values = br_register(warp->frame, input->reg);
    int slot = input->op == IR_THREAD_ID  ? IR_THREAD_IDX
               : input->op == IR_BLOCK_ID ? IR_BLOCK_IDX
               : input->op == IR_GRID     ? input->slot
                                          : IR_GRID_DIM;
    if (input->op == IR_ADDRESS) {
        BR_EACH_LANE (lane, warp->present)
            values[lane] = (uintptr_t)br_object_start(warp, lane, &run->objects[input->slot]);
        fill(warp->frame, input->reg + 1, (uint64_t)input->slot);
    } else if (slot < IR_BLOCK_IDX) {
        BR_EACH_LANE (lane, warp->present)
            values[lane] = coordinate(run->dims.threads, warp->index * BR_WARP + lane, slot);
    } else if (slot < IR_BLOCK_DIM) {
        fill(warp->frame, input->reg, coordinate(run->dims.blocks, warp->block->id, slot % 3));
    }
}

/* Warps that never wait run to their end one by one, and so all use the same frame. */
static void start_warp(br_warp *warp) {
    br_execution *run = warp->block->run;
    const br_code *code = run->code;
    if (run->spare_frames.count > 0) {
        warp->frame = run->spare_frames.items[--run->spare_frames.count];
    } else {
        warp->frame = BR_NEW(run->arena, br_frame, 1);
        *warp->frame = br_frame_create(run->arena, code, BR_WARP);
        warp->frame->counts = run->profile.counts;
        for (size_t i = 0; i < code->inputs.count; i++)
            fill_launch_input(warp, &code->inputs.items[i]);
    }
    warp->frame->has_doubts = false;
    for (size_t i = 0; i < code->inputs.count; i++)
        fill_warp_input(warp, &code->inputs.items[i]);
    warp->paths[warp->path_count++] = (br_path){code->steps.items, warp->live};
    run->profile.warps++;
}

static void give_turn(br_warp *warp) {
    br_execution *run = warp->block->run;
    if (!warp->frame)
        start_warp(warp);
    if (warp->parked && (warp->is_tired || warp->changes_at_parking != run->changes))
        br_warp_unpark(warp);
    br_warp_run(warp);
    if (!warp->live)
        BR_PUSH(run->arena, &run->spare_frames, warp->frame);
}

/* Blocks */

static br_block *create_block(br_execution *run) {
    br_block *block = BR_NEW(run->arena, br_block, 1);
    *block = (br_block){.run = run, .warps = BR_NEW(run->arena, br_warp, run->warps)};
    block->shared = BR_NEW(run->arena, char, run->shared_extent);
    block->written = BR_NEW(run->arena, uint8_t, run->shared_extent);
    for (int i = 0; i < run->warps && run->grid; i++)
        block->warps[i].skips =
            br_arena_alloc(run->arena, (size_t)run->code->meeting_count, sizeof(uint32_t[BR_WARP]));
    return block;
}

static void start_block(br_block *block, int64_t id) {
    br_execution *run = block->run;
    block->id = id;
    block->has_diverged = block->is_waiting = false;
    block->acquired = 0;
    memset(block->shared, 0, (size_t)run->shared_extent);
    memset(block->written, 0, (size_t)run->shared_extent);
    for (int i = 0; i < run->warps; i++) {
        br_warp *warp = &block->warps[i];
        uint32_t lanes = UINT32_MAX >> br_max(0, (i + 1) * BR_WARP - run->threads);
        if (warp->has_skips)
            memset(warp->skips, 0, (size_t)run->code->meeting_count * sizeof *warp->skips);
        *warp = (br_warp){.block = block,
                          .id = (uint32_t)(id * run->warps + i),
                          .index = i,
                          .present = lanes,
                          .live = lanes,
                          .skips = warp->skips,
                          .synced = warp->synced};
    }
    br_order_block(block);
}

/* Returns whether the block has ended. If not, it has paused or some of its lanes are parked. */
static bool run_block(br_block *block) {
    for (br_execution *run = block->run;; br_meet_in_block(block)) {
        if (run->is_mixed && (run->dice = br_hash_word(run->dice, 1)) >> 63)
            return false;
        uint32_t live = 0, parked = 0;
        for (int i = 0; i < run->warps && !run->is_stopped; i++) {
            br_warp *warp = &block->warps[i];
            if (warp->live)
                give_turn(warp);
            live |= warp->live;
            parked |= warp->parked;
        }
        block->is_waiting = parked;
        if (!live || parked || run->is_stopped)
            return !parked;
    }
}

static int64_t resident_limit(const br_execution *run) {
    const br_code *code = run->code;
    int64_t thread = code->register_count * (int64_t)sizeof(uint64_t) + 2 * code->local_extent;
    int64_t block = thread * run->warps * BR_WARP + 2 * run->shared_extent;
    return br_max(
        2, br_min(MAX_RESIDENT_THREADS / (run->warps * BR_WARP), MAX_RESIDENT_BYTES / block));
}

typedef struct outlook {
    bool may_move, is_tired;
    const br_warp *stuck; /* the first */
} outlook;

static outlook look_at(const br_execution *run, const block_list *blocks) {
    outlook seen = {0};
    for (size_t b = 0; b < blocks->count; b++) {
        seen.may_move |= !blocks->items[b]->is_waiting;
        for (int i = 0; i < run->warps; i++) {
            const br_warp *warp = &blocks->items[b]->warps[i];
            if (!warp->parked)
                continue;
            seen.is_tired |= warp->is_tired;
            seen.may_move |= warp->is_tired || warp->changes_at_parking != run->changes;
            seen.stuck = seen.stuck ? seen.stuck : warp;
        }
    }
    return seen;
}

/* A loop's jump back has no line, but the test that would leave it has. */
static const br_step *loop_test(const br_execution *run, const br_step *back) {
    const br_step *step = back, *top = &run->code->steps.items[back->target];
    while (step > top && step->kind != BR_STEP_JUMP_UNLESS)
        step--;
    return step;
}

static void report_deadlock(br_execution *run, const br_warp *warp, int64_t unstarted) {
    uint32_t lane = br_first_lane(warp->parked);
    const br_step *step = loop_test(run, warp->waits[lane]);
    br_fault *fault = br_count_fault(run, BR_FAULT_DEADLOCK, step, NULL);
    br_fault_title(run, fault, step, (br_who){warp->id, lane}, "deadlock");
    br_fault_detail(fault, "it repeats this loop for ever, as no thread that can run changes what "
                           "it reads");
    for (int i = 0; i < run->warps; i++) {
        const br_warp *other = &warp->block->warps[i];
        if (other->at_barrier | other->at_exchange) {
            lane = br_first_lane(other->at_barrier | other->at_exchange);
            br_fault_note(run, fault, other->waits[lane], (br_who){other->id, lane}, "waits here");
            break;
        }
    }
    if (unstarted > 0)
        br_fault_detail(fault, "hint: %" PRId64 " blocks cannot start until others end", unstarted);
}

static void run_blocks(br_execution *run) {
    block_list resident = {0}, spare = {0};
    int64_t next = 0, limit = resident_limit(run);
    while (!run->is_stopped && (next < run->blocks || resident.count > 0)) {
        outlook seen = look_at(run, &resident);
        int64_t room = br_min(run->blocks - next, limit - (int64_t)resident.count);
        if (room == 0 && seen.stuck && !seen.may_move)
            report_deadlock(run, seen.stuck, run->blocks - next);
        /* Each turn wakes all that wait, so their number doubles and the turns stay few. */
        int64_t wanted = seen.may_move ? seen.is_tired : br_max(1, (int64_t)resident.count);
        if (run->is_mixed)
            wanted = br_max(seen.may_move ? 0 : wanted, MIXED_BLOCKS - (int64_t)resident.count);
        for (int64_t i = 0; i < br_min(wanted, room); i++) {
            br_block *block = spare.count > 0 ? spare.items[--spare.count] : create_block(run);
            start_block(block, next++);
            BR_PUSH(run->arena, &resident, block);
        }
        size_t kept = 0;
        for (size_t i = 0; i < resident.count; i++) {
            if (run_block(resident.items[i]))
                BR_PUSH(run->arena, &spare, resident.items[i]);
            else
                resident.items[kept++] = resident.items[i];
        }
        resident.count = kept;
    }
}

/* Launches */

typedef struct job {
    br_execution run;
    int cuda_error;
} job;

static br_status run_launch(br_arena *arena, void *data) {
    job *j = data;
    br_execution *run = &j->run;
    run->arena = arena;
    run->threads = (int)(run->dims.threads[0] * run->dims.threads[1] * run->dims.threads[2]);
    run->warps = (int)br_ceil_div(run->threads, BR_WARP);
    run->blocks = (int64_t)run->dims.blocks[0] * run->dims.blocks[1] * run->dims.blocks[2];
    run->shared_extent = run->code->shared_extent + run->dims.shared_bytes + BR_ARRAY_GAP;
    br_list_objects(run);
    run_blocks(run);
    if (run->profile.counts)
        BR_TRY(br_profile_add(&run->findings->profile, &run->profile));
    return br_conclude(run, &j->cuda_error);
}

static br_status translate_and_run(br_arena *arena, void *data) {
    br_execution *run = &((job *)data)->run;
    const ir_kernel *kernel = run->grid->kernel;
    br_code *code = BR_NEW(arena, br_code, 1);
    BR_TRY(br_code_translate(arena, &kernel->function, NULL, run->device->target.has_fma, code));
    code->name = kernel->name;
    run->code = code;
    int most_printed = 0;
    for (size_t i = 0; i < code->steps.count; i++)
        if (code->steps.items[i].kind == BR_STEP_PRINT)
            most_printed = (int)br_max(most_printed, code->steps.items[i].printed_count);
    run->printed = BR_NEW(arena, uint64_t, most_printed);
    if (run->device->settings->debug.profile)
        run->profile = (br_launch_profile){
            code, kernel->location, .counts = BR_NEW(arena, br_step_count, code->steps.count),
            .tallies = BR_NEW(arena, br_step_tallies, code->steps.count)};
    return run_launch(arena, data);
}

br_status br_grid_interpret(br_device *device, br_findings *findings, const br_plain_grid *grid,
                            int *cuda_error) {
    job j = {.run = {.dims = grid->dims, .grid = grid, .device = device, .findings = findings}};
    br_status status = br_with_machine(translate_and_run, &j);
    *cuda_error = j.cuda_error;
    return status;
}

br_status br_grid_check_limits(const br_code *code) {
    if (code->threads < 1 || code->threads > BR_MAX_BLOCK_THREADS)
        return BR_FAIL(BR_ERROR_DEVICE, "check: '%s' has blocks of %d threads, not 1 to %d",
                       code->name, code->threads, BR_MAX_BLOCK_THREADS);
    if (code->shared_bytes > BR_DEFAULT_SHARED_LIMIT)
        return BR_FAIL(BR_ERROR_DEVICE,
                       "check: '%s' has %" PRId64 " bytes of shared memory, more than %d",
                       code->name, code->shared_bytes, BR_DEFAULT_SHARED_LIMIT);
    return BR_OK;
}

br_status br_grid_run(const br_code *code, const br_launch *launch, bool is_mixed) {
    if (launch->blocks < 1 || launch->blocks > INT32_MAX)
        return BR_FAIL(BR_ERROR_DEVICE, "check: '%s' is launched with %" PRId64 " blocks",
                       code->name, launch->blocks);
    br_dims dims = {{(uint32_t)launch->blocks, 1, 1}, {(uint32_t)code->threads, 1, 1}, 0};
    return br_with_machine(
        run_launch,
        &(job){.run = {.code = code, .dims = dims, .schedule = launch, .is_mixed = is_mixed}});
}
