/* races.c: two accesses to one place race if one writes and nothing orders them.
 *
 * The launch has one clock, which ticks at whatever can order accesses, and each place remembers
 * who accessed it and when. An access comes before what a thread does now if it is its own, or is
 * older than
 *   - the last barrier of their block, or
 *   - the last __syncwarp that joined them, directly or through other lanes, or
 *   - both a fence of its thread, and an atomic or volatile write that the thread has read.
 * The last rule does not ask that the fence and the write belong together. That may hide a race,
 * but takes one number for each thread in place of one for each pair. */
#include "device/check/run.h"

enum { PAGE_BYTES = 4096 };

/* An access by some lanes of one warp; by none if there has been no access. */
typedef struct mark {
    uint32_t warp, lanes, time, step;
} mark;

/* A place keeps its last write and read, and one older read or atomic that is not yet ordered. */
enum { LAST_WRITE, LAST_READ, OLDER, MARK_COUNT };

/* A place is as large as the page's smallest access. Marks are allocated when one is first made. */
typedef struct br_shadow_page {
    mark *marks[MARK_COUNT];
    int shift;
    bool is_used;
} page;

/* The times before which accesses have been fenced: for the block, and for the device. */
typedef struct br_fences {
    uint32_t of_all[2];
    uint32_t of_thread[][2];
} fences;

static void raise_to(uint32_t *time, uint32_t least) {
    *time = *time < least ? least : *time;
}

/* What orders accesses */

void br_order_block(br_block *block) {
    block->synced = ++block->run->now;
    for (int i = 0; i < block->run->warps && block->run->code->signals; i++)
        for (int lane = 0; lane < BR_WARP; lane++)
            raise_to(&block->acquired, block->warps[i].acquired[lane]);
}

void br_order_lanes(br_warp *warp, uint32_t lanes) {
    br_execution *run = warp->block->run;
    uint32_t now = ++run->now, joined[BR_WARP] = {0};
    if ((warp->present & ~lanes) == 0) {
        warp->all_synced = now;
        return;
    }
    if (!warp->synced)
        warp->synced = br_arena_alloc(run->arena, BR_WARP, sizeof *warp->synced);
    BR_EACH_LANE (lane, lanes) {
        for (int other = 0; other < BR_WARP; other++)
            raise_to(&joined[other], warp->synced[lane][other]);
        joined[lane] = now;
    }
    BR_EACH_LANE (lane, lanes)
        memcpy(warp->synced[lane], joined, sizeof joined);
    warp->some_synced = now;
}

void br_share_acquired(br_warp *warp, uint32_t lanes) {
    uint32_t latest = 0;
    BR_EACH_LANE (lane, lanes)
        raise_to(&latest, warp->acquired[lane]);
    BR_EACH_LANE (lane, lanes)
        warp->acquired[lane] = latest;
}

static fences *fences_of(br_block *block) {
    br_execution *run = block->run;
    while ((int64_t)run->fences.count <= block->id)
        BR_PUSH(run->arena, &run->fences, NULL);
    fences **own = &run->fences.items[block->id];
    if (!*own)
        *own = br_arena_alloc(run->arena, (size_t)run->warps * BR_WARP + 1, sizeof(uint32_t[2]));
    return *own;
}

/* A fence covers what its thread has done, and what was ordered before that. */
void br_fence(br_warp *warp, uint32_t lanes, ir_scope scope) {
    fences *fenced = fences_of(warp->block);
    uint32_t now = ++warp->block->run->now;
    for (int far = 0; far <= (scope != IR_SCOPE_BLOCK); far++) {
        raise_to(&fenced->of_all[far], warp->block->synced);
        BR_EACH_LANE (other, warp->present) {
            uint32_t *time = &fenced->of_thread[warp->index * BR_WARP + other][far];
            raise_to(time, lanes & br_lane_bit(other) ? now : warp->all_synced);
            BR_EACH_LANE (lane, warp->some_synced ? lanes : 0)
                raise_to(time, warp->synced[lane][other]);
        }
    }
}

/* Whether accesses are ordered */

static const br_step *step_of(const br_touch *t, const mark *m) {
    return &t->warp->frame->code->steps.items[m->step];
}

static bool is_signal(const br_step *step) {
    return step->op == IR_ATOMIC || step->access.is_volatile;
}

static bool is_in_block(const br_touch *t, const mark *m) {
    return m->warp - t->warp->block->warps[0].id < (uint32_t)t->warp->block->run->warps;
}

static uint32_t unfenced(const br_touch *t, const mark *m, uint32_t lanes) {
    const br_execution *run = t->warp->block->run;
    uint32_t block = m->warp / (uint32_t)run->warps, warp = m->warp % (uint32_t)run->warps;
    const fences *fenced = block < run->fences.count ? run->fences.items[block] : NULL;
    bool far = !is_in_block(t, m);
    if (is_signal(step_of(t, m)) || (fenced && m->time < fenced->of_all[far]))
        return 0;
    BR_EACH_LANE (lane, fenced ? lanes : 0)
        if (m->time < fenced->of_thread[warp * BR_WARP + lane][far])
            lanes &= ~br_lane_bit(lane);
    return lanes;
}

/* The lanes of a mark whose accesses need not come before this one. */
static uint32_t unordered(const br_touch *t, const mark *m) {
    const br_warp *warp = t->warp;
    uint32_t lanes = m->lanes;
    /* In shared memory this also disposes of the marks that earlier blocks left. */
    if (!lanes ||
        (m->time < warp->block->synced && (t->object->memory == BR_SHARED || is_in_block(t, m))))
        return 0;
    if (m->warp == warp->id) {
        lanes = m->time < warp->all_synced ? 0 : lanes & ~br_lane_bit(t->lane);
        BR_EACH_LANE (lane, m->time < warp->some_synced ? lanes : 0)
            if (m->time < warp->synced[t->lane][lane])
                lanes &= ~br_lane_bit(lane);
    }
    bool is_acquired = m->time < warp->acquired[t->lane] || m->time < warp->block->acquired;
    return lanes && is_acquired ? unfenced(t, m, lanes) : lanes;
}

/* A loop around atomicCAS starts from a plain read, whose value the CAS then tests. */
static bool guesses_for(const br_step *read, const br_step *write) {
    return read->op == IR_LOAD && write->op == IR_ATOMIC && write->access.atomic == IR_ATOMIC_CAS;
}

/* Whether two accesses need no order. */
static bool may_overlap(const br_touch *t, const mark *m) {
    const br_step *then = step_of(t, m), *now = t->step;
    const br_execution *run = t->warp->block->run;
    if ((then->op == IR_LOAD && now->op == IR_LOAD) || guesses_for(then, now) ||
        guesses_for(now, then))
        return true;
    if (is_signal(then) && is_signal(now) &&
        (run->code->signals || then->op == IR_ATOMIC || now->op == IR_ATOMIC))
        return true;
    if (m->warp != t->warp->id)
        return false;
    /* Lanes share a store's mark only if they stored the same value. */
    if (then->op == IR_STORE && now->op == IR_LOAD && (m->lanes & br_lane_bit(t->lane)))
        return true;
    /* Code that relies on a warp's lanes keeping in step says so with `volatile`. */
    bool is_at_once = then == now && m->time == run->now;
    return (then->access.is_volatile || now->access.is_volatile) && !is_at_once;
}

static const char *race_hint(const br_touch *t, const mark *m) {
    const br_step *then = step_of(t, m), *now = t->step;
    if (then->op != IR_ATOMIC && now->op != IR_ATOMIC && then->op != now->op &&
        br_same_line(then->location, now->location))
        return "use an atomic function if threads update one place; else read first, synchronise, "
               "then write";
    if (!is_in_block(t, m))
        return "blocks run in any order; use atomic functions and __threadfence(), or two launches";
    if (then->op == IR_STORE && then == now && m->time == t->warp->block->run->now)
        return "give each thread a place of its own, or use an atomic function";
    return m->warp == t->warp->id ? "put __syncthreads() between them, or __syncwarp() if only the "
                                    "lanes of one warp share it"
                                  : "put __syncthreads() between them";
}

static const char *role_of(const br_step *step) {
    return step->op == IR_LOAD ? "read" : step->op == IR_STORE ? "write" : "atomic";
}

static void report_race(const br_touch *t, const mark *m, uint32_t lanes) {
    br_execution *run = t->warp->block->run;
    const br_step *then = step_of(t, m);
    br_fault *fault = br_count_fault(run, BR_FAULT_RACE, t->step, then);
    if (!fault)
        return;
    br_fault_title(run, fault, t->step, (br_who){t->warp->id, t->lane}, "%s-%s race in %s memory",
                   role_of(then), role_of(t->step), br_memory_name(t->object->memory));
    br_fault_detail(fault, "it %s", br_describe_touch(t));
    br_fault_note(run, fault, then, (br_who){m->warp, br_first_lane(lanes)},
                  "%s here, and nothing orders the two",
                  then->op == IR_LOAD    ? "reads it"
                  : then->op == IR_STORE ? "writes it"
                                         : "updates it atomically");
    br_fault_detail(fault, "hint: %s", race_hint(t, m));
}

/* Marks */

typedef struct place {
    page *page;
    int64_t index;
} place;

static const mark *peek(place p, int which) {
    static const mark none;
    return p.page->marks[which] ? &p.page->marks[which][p.index] : &none;
}

static mark *mark_at(const br_touch *t, place p, int which) {
    if (!p.page->marks[which])
        p.page->marks[which] =
            BR_NEW(t->warp->block->run->arena, mark, PAGE_BYTES >> p.page->shift);
    return &p.page->marks[which][p.index];
}

static void refine(br_arena *arena, page *p, int shift) {
    for (int which = 0; which < MARK_COUNT; which++) {
        const mark *coarse = p->marks[which];
        if (!coarse)
            continue;
        p->marks[which] = BR_NEW(arena, mark, PAGE_BYTES >> shift);
        for (int i = 0; i < PAGE_BYTES >> shift; i++)
            p->marks[which][i] = coarse[i >> (p->shift - shift)];
    }
    p->shift = shift;
    p->is_used = true;
}

static int distance(const br_touch *t, const mark *m) {
    return m->warp == t->warp->id ? 0 : is_in_block(t, m) ? 1 : 2;
}

/* Of two marks, the one from further away is the harder to order, and so the one to keep. */
static void retire(const br_touch *t, place p, const mark *m) {
    const mark *older = peek(p, OLDER);
    if (unordered(t, m) && (distance(t, m) >= distance(t, older) || !unordered(t, older)))
        *mark_at(t, p, OLDER) = *m;
}

static void record(const br_touch *t, place p, bool joins) {
    const br_execution *run = t->warp->block->run;
    mark *last = mark_at(t, p, t->step->op == IR_LOAD ? LAST_READ : LAST_WRITE);
    mark made = {t->warp->id, br_lane_bit(t->lane), run->now, br_step_index(run, t->step)};
    joins |= t->step->op != IR_STORE && last->step == made.step && last->time == made.time;
    if (joins && last->warp == made.warp)
        made.lanes |= last->lanes;
    else if (last->lanes && step_of(t, last)->op != IR_STORE)
        retire(t, p, last);
    *last = made;
}

/* Returns whether it found a race. */
static bool check_place(const br_touch *t, place p, bool rewrites, bool has_raced) {
    const mark *written = peek(p, LAST_WRITE);
    if (is_signal(t->step) && t->step->is_used && written->lanes && is_signal(step_of(t, written)))
        raise_to(&t->warp->acquired[t->lane], written->time + 1);
    /* Threads may all store one value. A lone store that happens to change nothing is checked. */
    bool agrees = rewrites && step_of(t, written)->op == IR_STORE && unordered(t, written);
    for (int which = 0; which < MARK_COUNT && !agrees && !has_raced; which++) {
        const mark *m = peek(p, which);
        if (!m->lanes || (which == LAST_READ && t->step->op == IR_LOAD))
            continue;
        uint32_t lanes = unordered(t, m);
        has_raced = lanes && !may_overlap(t, m);
        if (has_raced)
            report_race(t, m, lanes);
    }
    record(t, p, agrees);
    return has_raced;
}

void br_check_order(const br_touch *t, bool rewrites) {
    br_block *block = t->warp->block;
    bool is_shared = t->object->memory == BR_SHARED;
    page **shadow = is_shared ? &block->shadow : &t->object->shadow;
    if (!*shadow) {
        int64_t size = is_shared ? block->run->shared_extent : t->object->size;
        *shadow = BR_NEW(block->run->arena, page, size / PAGE_BYTES + 2);
    }
    /* Counted from an aligned address, so that no access lies across two pages. */
    uint64_t at = (uint64_t)(t->object->place + t->at) + (uintptr_t)t->object->start % PAGE_BYTES;
    place p = {&(*shadow)[at / PAGE_BYTES], 0};
    int shift = __builtin_ctz((unsigned)t->size);
    if (!p.page->is_used || shift < p.page->shift)
        refine(block->run->arena, p.page, shift);
    p.index = (int64_t)(at % PAGE_BYTES) >> p.page->shift;
    bool has_raced = false;
    for (int left = t->size >> p.page->shift; left > 0; left--, p.index++)
        has_raced = check_place(t, p, rewrites, has_raced);
}
