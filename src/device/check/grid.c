/* grid.c: blocks run one after another. Within a block each thread runs until it has to wait for
 * others: at a shuffle for its warp, at a barrier for the block. Odd blocks take their threads in
 * reverse, so that code which lacks a barrier cannot be right by luck of the order. */
#include "device/check/grid.h"

#include "base/error.h"
#include "base/text.h"
#include "device/check/machine.h"

#include <inttypes.h>
#include <string.h>

typedef struct block {
    br_arena *arena;
    const br_code *code;
    const br_launch *launch;
    int id;
    br_thread *threads;
    const br_step **waits; /* by thread: the barrier, shuffle or end that it has reached */
    char *shared;
    bool *written; /* for each byte of `shared` */
} block;

/* Faults */

static const char *describe_step(const block *b, const br_step *step) {
    if (step->kind == BR_STEP_END)
        return "the end";
    const char *name = br_format(b->arena, "%s %%%d", br_ir_ops[step->op].name, step->id);
    if (!step->location.file)
        return name;
    return br_format(b->arena, "%s (%s:%d)", name, step->location.file, step->location.line);
}

static br_status fault(const block *b, int thread, const br_step *step, const char *problem) {
    return BR_FAIL(BR_ERROR_DEVICE, "check: in '%s', block %d, thread %d: %s %s", b->code->name,
                   b->id, thread, describe_step(b, step), problem);
}

static br_status access_fault(const block *b, int thread, const br_step *step,
                              const char *problem) {
    const br_region *region = step->region;
    br_binding extent = {.size = region->size};
    if (region->is_buffer)
        extent = b->launch->buffers[region->slot];
    return fault(b, thread, step,
                 br_format(b->arena,
                           "%s: %s at index %" PRId64 " (stride %d, offset %d) of %s '%s', which "
                           "has %" PRId64 " bytes and index 0 at byte %" PRId64,
                           problem, br_ir_type_name(step->access.memory),
                           br_thread_index(&b->threads[thread], step), step->access.stride,
                           step->access.offset, region->is_buffer ? "buffer" : "array",
                           region->name, extent.size, extent.offset));
}

/* Memory. Every access that another thread could observe passes through here. */

static br_status access_memory(block *b, int id, const br_step *step) {
    br_thread *thread = &b->threads[id];
    const br_region *region = step->region;
    br_binding extent = {.memory = b->shared + region->start, .size = region->size};
    if (region->is_buffer)
        extent = b->launch->buffers[region->slot];

    int64_t at = br_thread_locate(thread, step, extent.offset, extent.size);
    if (at < 0)
        return access_fault(b, id, step, "is out of bounds");
    char *address = (char *)extent.memory + at;
    size_t size = (size_t)br_ir_type_size(step->access.memory);
    if (((uintptr_t)address & (size - 1)) != 0)
        return access_fault(b, id, step, "is misaligned");

    if (!region->is_buffer) {
        bool *written = b->written + region->start + at;
        if (step->op == IR_STORE)
            memset(written, true, size);
        else if (memchr(written, false, size))
            return access_fault(b, id, step, "reads unwritten shared memory");
    }
    br_thread_transfer(thread, step, address);
    return BR_OK;
}

/* Threads */

static void start_thread(block *b, int id) {
    br_thread *thread = &b->threads[id];
    for (size_t i = 0; i < b->code->inputs.count; i++) {
        const br_port *port = &b->code->inputs.items[i];
        thread->registers[port->reg] = port->op == IR_ARGUMENT   ? b->launch->scalars[port->slot]
                                       : port->op == IR_BLOCK_ID ? (uint64_t)b->id
                                                                 : (uint64_t)id;
    }
    br_thread_start(thread, b->code);
}

static br_status run_thread(block *b, int id) {
    if (!b->waits[id])
        start_thread(b, id);
    for (;;) {
        const br_step *step = br_thread_run(&b->threads[id], b->code);
        switch (step->kind) {
        case BR_STEP_DIVIDE: break;
        case BR_STEP_LOCAL: return access_fault(b, id, step, "is out of bounds");
        case BR_STEP_ACCESS: BR_TRY(access_memory(b, id, step)); break;
        default: b->waits[id] = step; return BR_OK;
        }
    }
}

static int in_turn(const block *b, int turn, int count) {
    return b->id % 2 ? count - 1 - turn : turn;
}

/* If any of these threads waits at a step of `kind`, then all must wait at that very step. */
static br_status meet(const block *b, int first, int end, br_step_kind kind, bool *met) {
    int leader = first;
    while (leader < end && b->waits[leader]->kind != kind)
        leader++;
    *met = leader < end;
    for (int id = first; *met && id < end; id++)
        if (b->waits[id] != b->waits[leader])
            return fault(b, leader, b->waits[leader],
                         br_format(b->arena, "is divergent: thread %d has reached %s", id,
                                   describe_step(b, b->waits[id])));
    return BR_OK;
}

static br_status shuffle(block *b, int first, int lanes) {
    const br_step *step = b->waits[first];
    if (lanes < BR_WARP)
        return fault(b, first, step, br_format(b->arena, "is in a warp of only %d lanes", lanes));
    br_thread *warp = &b->threads[first];
    for (int lane = 0; lane < BR_WARP; lane++) {
        uint64_t distance = warp[lane].registers[step->args[1]];
        if (distance >= BR_WARP)
            return fault(b, first + lane, step, "has a distance outside 0 to 31");
        int source = lane + distance < BR_WARP ? lane + (int)distance : lane;
        warp[lane].registers[step->result] = warp[source].registers[step->args[0]];
    }
    return BR_OK;
}

/* Runs until each lane is at a barrier or the end. */
static br_status run_warp(block *b, int first) {
    int lanes = (int)br_min(BR_WARP, b->code->threads - first);
    for (;;) {
        for (int turn = 0; turn < lanes; turn++)
            BR_TRY(run_thread(b, first + in_turn(b, turn, lanes)));
        bool shuffles;
        BR_TRY(meet(b, first, first + lanes, BR_STEP_SHUFFLE, &shuffles));
        if (!shuffles)
            return BR_OK;
        BR_TRY(shuffle(b, first, lanes));
    }
}

static br_status run_block(block *b) {
    int threads = b->code->threads, warps = (int)br_ceil_div(threads, BR_WARP);
    memset(b->waits, 0, (size_t)threads * sizeof *b->waits);
    memset(b->written, false, (size_t)b->code->shared_bytes);
    for (bool at_barrier = true; at_barrier;) {
        for (int turn = 0; turn < warps; turn++)
            BR_TRY(run_warp(b, in_turn(b, turn, warps) * BR_WARP));
        BR_TRY(meet(b, 0, threads, BR_STEP_BARRIER, &at_barrier));
    }
    return BR_OK;
}

static br_status run_blocks(br_arena *arena, void *data) {
    block *b = data;
    const br_code *code = b->code;
    b->arena = arena;
    b->shared = BR_NEW(arena, char, code->shared_bytes + 1);
    b->written = BR_NEW(arena, bool, code->shared_bytes + 1);
    b->waits = BR_NEW(arena, const br_step *, code->threads);
    b->threads = BR_NEW(arena, br_thread, code->threads);
    /* Threads that never wait run to their end one by one, and so can share a frame. */
    for (int id = 0; id < code->threads; id++)
        b->threads[id] =
            id == 0 || code->synchronises ? br_thread_create(arena, code) : b->threads[0];
    for (b->id = 0; b->id < b->launch->blocks; b->id++)
        BR_TRY(run_block(b));
    return BR_OK;
}

br_status br_grid_check_limits(const br_code *code) {
    if (code->threads < 1 || code->threads > BR_GRID_MAX_THREADS)
        return BR_FAIL(BR_ERROR_DEVICE, "check: '%s' has blocks of %d threads, not 1 to %d",
                       code->name, code->threads, BR_GRID_MAX_THREADS);
    if (code->shared_bytes > BR_GRID_MAX_SHARED_BYTES)
        return BR_FAIL(BR_ERROR_DEVICE,
                       "check: '%s' has %" PRId64 " bytes of shared memory, more than %d",
                       code->name, code->shared_bytes, BR_GRID_MAX_SHARED_BYTES);
    return BR_OK;
}

br_status br_grid_run(const br_code *code, const br_launch *launch) {
    if (launch->blocks < 1 || launch->blocks > INT32_MAX)
        return BR_FAIL(BR_ERROR_DEVICE, "check: '%s' is launched with %" PRId64 " blocks",
                       code->name, launch->blocks);
    return br_with_machine(run_blocks, &(block){.code = code, .launch = launch});
}
