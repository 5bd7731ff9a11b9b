/* warp.c: of a warp's paths, the one at the earliest step runs, until it comes to the next. Since
 * steps keep the order of the source, lanes that part at a branch join again where it ends, and go
 * round a loop together. Only lanes that wait in a loop are parked, so that the others may pass. */
#include "base/hash.h"
#include "device/check/run.h"

/* A warp that does not repeat itself exactly still gives way once its loops have cost this much. A
 * round costs 1, or more if it looks like waiting. */
enum { PATIENCE = 1 << 20, POLLING_COST = 1 << 6, IDLE_POLLING_COST = 1 << 12 };

/* Loops that do not poll are compared with themselves once in this many rounds. */
enum { SNAPSHOT_PERIOD = 1 << 12 };

static void add_path(br_warp *warp, const br_step *step, uint32_t lanes) {
    int at = warp->path_count;
    if (!lanes)
        return;
    while (at > 0 && warp->paths[at - 1].step < step)
        at--;
    if (at > 0 && warp->paths[at - 1].step == step) {
        warp->paths[at - 1].lanes |= lanes;
        return;
    }
    for (int i = warp->path_count++; i > at; i--)
        warp->paths[i] = warp->paths[i - 1];
    warp->paths[at] = (br_path){step, lanes};
}

static void wait_at(br_warp *warp, uint32_t *set, uint32_t lanes, const br_step *step) {
    *set |= lanes;
    BR_EACH_LANE (lane, lanes)
        warp->waits[lane] = step;
}

void br_warp_resume(br_warp *warp, uint32_t lanes) {
    warp->at_barrier &= ~lanes;
    warp->at_exchange &= ~lanes;
    BR_EACH_LANE (lane, lanes)
        add_path(warp, warp->waits[lane] + 1, br_lane_bit(lane));
}

void br_warp_unpark(br_warp *warp) {
    const br_step *steps = warp->frame->code->steps.items;
    BR_EACH_LANE (lane, warp->parked)
        add_path(warp, &steps[warp->waits[lane]->target], br_lane_bit(lane));
    warp->parked = 0;
    warp->is_tired = false;
}

/* Loops */

static uint64_t hash_lanes(const br_frame *frame, uint32_t lanes) {
    const br_code *code = frame->code;
    uint64_t hash = 0;
    BR_EACH_LANE (lane, lanes) {
        for (int reg = 0; reg < code->register_count; reg++)
            hash = br_hash_word(hash, br_register(frame, reg)[lane]);
        for (int64_t at = 0; at < code->local_extent; at += sizeof(uint64_t))
            hash = br_hash_word(
                hash, br_ir_read_scalar(IR_U64, frame->locals + lane * code->local_extent + at));
    }
    return hash;
}

/* Whether the lanes are just as they were a round ago, and so is all that they can see. */
static bool repeats_itself(br_warp *warp, br_path path) {
    br_snapshot last = warp->snapshot;
    warp->snapshot =
        (br_snapshot){path, warp->block->run->changes, hash_lanes(warp->frame, path.lanes)};
    return last.path.step == path.step && last.path.lanes == path.lanes &&
           last.changes == warp->snapshot.changes && last.hash == warp->snapshot.hash;
}

static bool should_park(br_warp *warp, br_path path) {
    uint64_t changes = warp->block->run->changes;
    bool is_idle = warp->changes_at_round == changes, has_polled = warp->has_polled;
    warp->changes_at_round = changes;
    warp->has_polled = false;
    bool is_due = ++warp->rounds % SNAPSHOT_PERIOD >= SNAPSHOT_PERIOD - 2;
    if (is_idle && (has_polled || is_due) && repeats_itself(warp, path)) {
        warp->fatigue = 0;
        return true;
    }
    warp->fatigue += !has_polled ? 1 : is_idle ? IDLE_POLLING_COST : POLLING_COST;
    if (warp->fatigue < PATIENCE)
        return false;
    warp->fatigue = 0;
    warp->is_tired = true;
    return true;
}

/* Branches */

static void jump(br_warp *warp, uint32_t lanes, const br_step *step) {
    const br_execution *run = warp->block->run;
    const br_step *target = &run->code->steps.items[step->target];
    if (target <= step && should_park(warp, (br_path){step, lanes})) {
        if (!warp->parked)
            warp->changes_at_parking = run->changes;
        wait_at(warp, &warp->parked, lanes, step);
        return;
    }
    for (int meeting = step->first_skipped; warp->skips && meeting < step->end_skipped; meeting++) {
        warp->has_skips = true;
        BR_EACH_LANE (lane, lanes)
            warp->skips[meeting][lane]++;
    }
    add_path(warp, target, lanes);
}

/* In a reduction by shuffles, lanes whose results nobody wants may branch on anything. */
static void check_condition(br_warp *warp, uint32_t lanes, const br_step *step) {
    BR_EACH_LANE (lane, lanes) {
        uint64_t doubt = br_doubt_of(warp, lane, step->args[0]);
        if (doubt && br_doubt_source(warp->block->run, doubt)->op != IR_SHUFFLE)
            br_report_doubt(warp, lane, doubt, step);
    }
}

static void branch(br_warp *warp, uint32_t lanes, const br_step *step) {
    const br_execution *run = warp->block->run;
    const uint64_t *condition = br_register(warp->frame, step->args[0]);
    uint32_t staying = 0;
    BR_EACH_LANE (lane, lanes)
        staying |= (uint32_t)condition[lane] << lane;
    if (warp->frame->has_doubts)
        check_condition(warp, lanes, step);
    if (run->profile.tallies && staying != 0 && staying != lanes)
        run->profile.tallies[br_step_index(run, step)].splits++;
    if (staying != lanes)
        jump(warp, lanes & ~staying, step);
    add_path(warp, step + 1, staying);
}

/* Other steps */

static void warn_of_zero_divisor(br_warp *warp, uint32_t lanes, const br_step *step) {
    BR_EACH_LANE (lane, lanes)
        if (br_register(warp->frame, step->args[1])[lane] == 0)
            br_warn(warp->block->run, step, (br_who){warp->id, lane},
                    "integer division by zero gives 0");
}

static void make_pointers(br_warp *warp, uint32_t lanes, const br_step *step) {
    br_frame *frame = warp->frame;
    BR_EACH_LANE (lane, lanes) {
        br_register(frame, step->result)[lane] = br_register(frame, step->args[0])[lane];
        br_adopt_pointer(warp, lane, step->result);
        if (frame->has_doubts)
            br_doubts(frame, step->result)[lane] = br_doubts(frame, step->args[0])[lane];
    }
}

static void serve(br_warp *warp, uint32_t lanes, const br_step *step) {
    switch (step->kind) {
    case BR_STEP_JUMP: jump(warp, lanes, step); return;
    case BR_STEP_JUMP_UNLESS: branch(warp, lanes, step); return;
    case BR_STEP_BARRIER: wait_at(warp, &warp->at_barrier, lanes, step); return;
    case BR_STEP_EXCHANGE:
        wait_at(warp, &warp->at_exchange, lanes, step);
        br_meet_in_warp(warp);
        return;
    case BR_STEP_END:
        warp->live &= ~lanes;
        br_meet_in_warp(warp);
        return;
    case BR_STEP_ACCESS: br_access(warp, lanes, step); break;
    case BR_STEP_POINTER: make_pointers(warp, lanes, step); break;
    case BR_STEP_FENCE: br_fence(warp, lanes, (ir_scope)step->slot); break;
    case BR_STEP_PRINT: br_print(warp, lanes, step); break;
    case BR_STEP_ACTIVE:
        BR_EACH_LANE (lane, lanes)
            br_register(warp->frame, step->result)[lane] = lanes;
        break;
    default: warn_of_zero_divisor(warp, lanes, step);
    }
    add_path(warp, step + 1, lanes);
}

void br_warp_run(br_warp *warp) {
    while (warp->path_count > 0 && !warp->block->run->is_stopped) {
        br_path path = warp->paths[--warp->path_count];
        br_path *next = warp->path_count > 0 ? &warp->paths[warp->path_count - 1] : NULL;
        const br_step *step =
            br_frame_run(warp->frame, path.lanes, path.step, next ? next->step : NULL);
        if (next && step == next->step)
            next->lanes |= path.lanes;
        else
            serve(warp, path.lanes, step);
    }
}
