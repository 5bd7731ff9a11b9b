/* meet.c: barriers, and a warp's exchanges: shuffles, votes and __syncwarp.
 *
 * Nobody waits for a thread that has exited. But a thread that jumped past the meeting and went on
 * is at fault even if it exits later, so those jumps are counted and compared. After a fault the
 * threads are let go, to find what else is wrong. */
#include "device/check/run.h"

static uint32_t skips_of(const br_warp *warp, uint32_t lane, const br_step *meeting) {
    return warp->has_skips ? warp->skips[meeting->meeting][lane] : 0;
}

/* Exchanges */

static uint32_t mask_of(const br_warp *warp, uint32_t lane) {
    return (uint32_t)br_register(warp->frame, warp->waits[lane]->args[0])[lane];
}

static const char *exchange_name(const br_step *step) {
    return step->op == IR_SHUFFLE ? "shuffle" : step->op == IR_BALLOT ? "vote" : "__syncwarp";
}

/* The lanes that wait at the same kind of exchange with the same mask, on whichever line. */
static uint32_t partners_of(const br_warp *warp, uint32_t leader) {
    const br_step *step = warp->waits[leader];
    uint32_t partners = 0, mask = mask_of(warp, leader);
    BR_EACH_LANE (lane, warp->at_exchange)
        if (warp->waits[lane]->op == step->op && warp->waits[lane]->slot == step->slot &&
            mask_of(warp, lane) == mask)
            partners |= br_lane_bit(lane);
    return partners;
}

static br_fault *mask_fault(br_warp *warp, uint32_t lane, const char *problem) {
    br_execution *run = warp->block->run;
    const br_step *step = warp->waits[lane];
    br_fault *fault = br_count_fault(run, BR_FAULT_MASK, step, NULL);
    if (fault)
        br_fault_title(run, fault, step, (br_who){warp->id, lane}, "%s %s", exchange_name(step),
                       problem);
    return fault;
}

static void report_absent(br_warp *warp, uint32_t lane, uint32_t absent) {
    br_fault *fault = mask_fault(warp, lane, "names lanes that never arrive");
    if (!fault)
        return;
    br_fault_detail(fault, "its mask is 0x%08x, and the lanes 0x%08x do not come to it",
                    mask_of(warp, lane), absent);
    uint32_t other = br_first_lane(absent);
    if (warp->live & br_lane_bit(other))
        br_fault_note(warp->block->run, fault, warp->waits[other], (br_who){warp->id, other},
                      "waits here instead");
    br_fault_detail(fault, "hint: move it out of the branch, or get its mask from __ballot_sync "
                           "before the branch");
}

static void check_mask(br_warp *warp, uint32_t lanes) {
    uint32_t leader = br_first_lane(lanes), mask = mask_of(warp, leader), absent = 0;
    const br_step *step = warp->waits[leader];
    BR_EACH_LANE (lane, mask & ~lanes)
        if (warp->block->run->schedule || (warp->live & br_lane_bit(lane)) ||
            skips_of(warp, lane, step) > skips_of(warp, leader, step))
            absent |= br_lane_bit(lane);
    if (absent)
        report_absent(warp, leader, absent);
    if (lanes & ~mask) {
        br_fault *fault =
            mask_fault(warp, br_first_lane(lanes & ~mask), "by a lane that is not in its mask");
        if (fault)
            br_fault_detail(fault, "its mask is 0x%08x, but the lanes 0x%08x call it", mask, lanes);
    }
}

static uint32_t source_lane(br_warp *warp, uint32_t lane) {
    const br_step *step = warp->waits[lane];
    uint32_t operand = (uint32_t)br_register(warp->frame, step->args[2])[lane] % BR_WARP;
    uint32_t width = (uint32_t)br_register(warp->frame, step->args[3])[lane];
    if (width == 0 || width > BR_WARP || (width & (width - 1))) {
        br_fault *fault = mask_fault(warp, lane, "with a bad width");
        if (fault)
            br_fault_detail(fault, "it is %d, and must be a power of two up to 32", (int)width);
        return lane;
    }
    uint32_t first = lane & ~(width - 1), end = first + width;
    switch (step->slot) {
    case IR_FROM_LANE: return first + operand % width;
    case IR_FROM_BELOW: return lane >= first + operand ? lane - operand : lane;
    case IR_FROM_ABOVE: return lane + operand < end ? lane + operand : lane;
    default: return (lane ^ operand) < end ? lane ^ operand : lane;
    }
}

/* A lane that does not take part gives 0. That is in doubt unless it is past the block's end. */
static void shuffle(br_warp *warp, uint32_t lanes) {
    br_frame *frame = warp->frame;
    BR_EACH_LANE (lane, lanes) {
        const br_step *step = warp->waits[lane];
        uint32_t source = source_lane(warp, lane), bit = br_lane_bit(source);
        int sent = lanes & bit ? warp->waits[source]->args[1] : 0;
        br_register(frame, step->result)[lane] = br_register(frame, sent)[source];
        if (frame->has_doubts)
            br_doubts(frame, step->result)[lane] = br_doubts(frame, sent)[source];
        if (!(lanes & bit) && !(mask_of(warp, lane) & bit))
            br_doubt(warp, lane, step->result, step, (int)source);
        else if (warp->present & ~warp->live & bit)
            br_doubt(warp, lane, step->result, step, (int)source + BR_WARP);
    }
}

static void vote(br_warp *warp, uint32_t lanes) {
    uint32_t ballot = 0;
    BR_EACH_LANE (lane, lanes)
        ballot |= (uint32_t)br_register(warp->frame, warp->waits[lane]->args[1])[lane] << lane;
    BR_EACH_LANE (lane, lanes)
        br_register(warp->frame, warp->waits[lane]->result)[lane] = ballot;
}

/* Lanes that meet from different lines have each stood in for what they jumped past. */
static void forgive_skips(br_warp *warp, uint32_t lanes) {
    const br_step *first = warp->waits[br_first_lane(lanes)];
    bool is_one_step = true;
    BR_EACH_LANE (lane, lanes)
        is_one_step &= warp->waits[lane] == first;
    if (is_one_step)
        return;
    warp->block->run->changes++;
    BR_EACH_LANE (lane, warp->skips ? lanes : 0)
        memset(warp->skips[warp->waits[lane]->meeting], 0, sizeof *warp->skips);
}

static void exchange(br_warp *warp, uint32_t lanes) {
    uint32_t leader = br_first_lane(lanes);
    check_mask(warp, lanes);
    forgive_skips(warp, lanes);
    if (warp->waits[leader]->op == IR_SHUFFLE)
        shuffle(warp, lanes);
    else if (warp->waits[leader]->op == IR_BALLOT)
        vote(warp, lanes);
    else
        br_order_lanes(warp, lanes | (mask_of(warp, leader) & ~warp->live));
    br_share_acquired(warp, lanes);
    br_warp_resume(warp, lanes);
}

void br_meet_in_warp(br_warp *warp) {
    for (uint32_t rest = warp->at_exchange; rest;) {
        uint32_t leader = br_first_lane(rest), partners = partners_of(warp, leader);
        rest &= ~partners;
        if ((mask_of(warp, leader) & warp->live & ~partners) == 0)
            exchange(warp, partners);
    }
}

/* Barriers */

typedef struct thread {
    br_warp *warp;
    uint32_t lane;
} thread;

static thread first_at_earliest_barrier(br_block *block) {
    thread first = {0};
    for (int i = 0; i < block->run->warps; i++) {
        br_warp *warp = &block->warps[i];
        BR_EACH_LANE (lane, warp->at_barrier)
            if (!first.warp || warp->waits[lane] < first.warp->waits[first.lane])
                first = (thread){warp, lane};
    }
    return first;
}

static bool strays(thread other, thread leader) {
    const br_step *barrier = leader.warp->waits[leader.lane];
    uint32_t skips = skips_of(other.warp, other.lane, barrier);
    uint32_t expected = skips_of(leader.warp, leader.lane, barrier);
    if (other.warp->live & br_lane_bit(other.lane))
        return other.warp->waits[other.lane] != barrier || skips != expected;
    return other.warp->block->run->schedule || skips > expected;
}

static void report_divergence(br_execution *run, thread leader, thread other) {
    const br_step *barrier = leader.warp->waits[leader.lane];
    bool is_live = other.warp->live & br_lane_bit(other.lane);
    const br_step *elsewhere = is_live ? other.warp->waits[other.lane] : barrier;
    br_fault *fault = br_count_fault(run, BR_FAULT_BARRIER, barrier, NULL);
    if (!fault)
        return;
    br_fault_title(run, fault, barrier, (br_who){leader.warp->id, leader.lane},
                   "divergent barrier");
    br_fault_note(run, fault, elsewhere, (br_who){other.warp->id, other.lane}, "%s",
                  elsewhere != barrier ? "waits at this other barrier"
                  : is_live            ? "comes to it in another round of the loop"
                                       : "skips it and goes on");
    br_fault_detail(fault, "hint: all threads of a block that have not returned must reach the "
                           "same __syncthreads()");
}

/* One divergence leads to more, so only a block's first is reported. */
static void check_barrier(br_block *block, thread leader) {
    for (int i = 0; i < block->run->warps && !block->has_diverged; i++) {
        BR_EACH_LANE (lane, block->warps[i].present) {
            thread other = {&block->warps[i], lane};
            if (strays(other, leader)) {
                report_divergence(block->run, leader, other);
                block->has_diverged = true;
                break;
            }
        }
    }
}

static void pass_barrier(br_block *block, const br_step *barrier) {
    br_execution *run = block->run;
    for (int i = 0; i < run->warps; i++) {
        br_warp *warp = &block->warps[i];
        uint32_t lanes = 0;
        BR_EACH_LANE (lane, warp->at_barrier)
            lanes |= warp->waits[lane] == barrier ? br_lane_bit(lane) : 0;
        br_warp_resume(warp, lanes);
        if (warp->has_skips)
            memset(warp->skips, 0, (size_t)run->code->meeting_count * sizeof *warp->skips);
        warp->has_skips = false;
    }
    br_order_block(block);
    run->changes++;
}

void br_meet_in_block(br_block *block) {
    for (int i = 0; i < block->run->warps; i++) {
        br_warp *warp = &block->warps[i];
        if (!warp->at_exchange)
            continue;
        uint32_t earliest = br_first_lane(warp->at_exchange);
        BR_EACH_LANE (lane, warp->at_exchange)
            earliest = warp->waits[lane] < warp->waits[earliest] ? lane : earliest;
        exchange(warp, partners_of(warp, earliest));
        return;
    }
    thread leader = first_at_earliest_barrier(block);
    if (leader.warp) {
        check_barrier(block, leader);
        pass_barrier(block, leader.warp->waits[leader.lane]);
    }
}
