/* Where the driver can copy beside launches, each wire has two buffers. While step n runs in one,
 * the inputs of step n + 1 arrive in the other, and the outputs of step n - 1 leave it. Those three
 * start together and are all waited for, by the device and not by the host, before the next. */
#include "plan/spill/flow.h"

#include "base/cyclic.h"
#include "base/error.h"
#include "plan/spill/homes.h"
#include "plan/spill/host.h"
#include "plan/spill/operands.h"

#include <stdlib.h>

/* What a wire has for one step. */
typedef struct slot {
    br_buffer *buffer;
    br_binding binding;  /* of a part, in the buffer or where it lies */
    bool is_in_buffer;   /* the same */
    br_holding *holding; /* of a gather's or a target's reach */
    br_holding reach;    /* that, if it is in the buffer */
} slot;

typedef struct flow {
    br_graph *graph;
    br_wiring *wiring;
    br_stepper *steps;
    br_sizing sizing;
    bool may_borrow;
    bool has_written_over; /* a source's elements */
    bool home_has_failed;
    int64_t reach_number;
    br_box reach[BR_MAX_WIRES];
    br_binding parts[BR_MAX_WIRES];
    br_home homes[BR_MAX_WIRES];
    slot slots[][2];
} flow;

/* Which copies a pass over the wires makes. The host waits for those that are not pinned, so it
 * starts a launch before them. */
typedef enum pass { PINNED = 1, UNPINNED = 2, ALL = PINNED | UNPINNED } pass;

static bool is_in_pass(const br_holding *holdings, pass which) {
    bool is_pinned = false;
    for (const br_holding *holding = holdings; holding; holding = holding->next)
        is_pinned |= holding->store && holding->store->is_pinned;
    return which & (is_pinned ? PINNED : UNPINNED);
}

static slot *slot_of(flow *f, int wire, int64_t number) {
    bool is_single = f->wiring->wires[wire].role == BR_WIRE_TARGET || br_is_vout(f->wiring, wire);
    return &f->slots[wire][is_single ? 0 : number % f->sizing.depth];
}

static br_status provide_buffer(flow *f, int wire, slot *s, int64_t size) {
    br_pool *pool = &f->graph->here->pool;
    if (!s->buffer || s->buffer->size < size) {
        br_pool_give(pool, s->buffer);
        s->buffer = NULL;
        BR_TRY(br_pool_take(pool, br_max(size, f->sizing.step_bytes[wire]), &s->buffer));
    }
    s->binding = (br_binding){s->buffer->memory, size};
    s->is_in_buffer = true;
    return BR_OK;
}

static br_status load_part(flow *f, int wire, slot *s, const br_part *part, bool overlaps) {
    br_value *value = f->wiring->values[wire];
    if (br_bind_in_place(f->graph, value, part, &s->binding))
        return BR_OK;
    BR_TRY(provide_buffer(f, wire, s, br_part_count(part) * value->element_size));
    return br_copy_part(f->graph, value, part, s->buffer, NULL, overlaps);
}

static br_status find_reach(flow *f, int64_t number) {
    if (f->reach_number == number)
        return BR_OK;
    br_step_parts step = br_step_at(&f->sizing.course, number);
    f->reach_number = number;
    return br_find_reach_of_part(f->graph, f->wiring, &step.positions, f->reach);
}

static bool serves(const flow *f, const br_holding *holding, const br_box *reach) {
    return br_flow_reaches(f->graph, holding) &&
           br_box_covers(&holding->box, reach, &holding->value->shape);
}

static br_status provide_reach(flow *f, int wire, slot *s) {
    br_value *value = f->wiring->values[wire];
    BR_TRY(provide_buffer(f, wire, s, br_shape_count(&f->reach[wire].shape) * value->element_size));
    s->reach = (br_holding){f->reach[wire], f->graph->here, s->buffer, .value = value};
    s->holding = s->reach.next_sharer = s->reach.previous_sharer = &s->reach;
    return BR_OK;
}

static br_status load_gather(flow *f, int wire, int64_t number, bool overlaps) {
    const br_value *value = f->wiring->values[wire];
    slot *s = slot_of(f, wire, number);
    BR_TRY(find_reach(f, number));
    if (s->holding && serves(f, s->holding, &f->reach[wire]))
        return BR_OK;
    for (s->holding = value->holdings; s->holding; s->holding = s->holding->next)
        if (serves(f, s->holding, &f->reach[wire]))
            return BR_OK;
    BR_TRY(provide_reach(f, wire, s));
    return (overlaps ? br_holding_start_fill : br_holding_fill)(f->graph, s->holding, value);
}

static br_status load(flow *f, int64_t number, pass which) {
    if (number >= f->sizing.course.count)
        return BR_OK;
    br_step_parts step = br_step_at(&f->sizing.course, number);
    for (int i = 0; i < f->wiring->group.wire_count; i++) {
        br_wire_role role = f->wiring->wires[i].role;
        if (f->sizing.is_whole[i] || !is_in_pass(f->wiring->values[i]->holdings, which))
            continue;
        if (role == BR_WIRE_INPUT)
            BR_TRY(load_part(f, i, slot_of(f, i, number), &step.positions, which == PINNED));
        else if (role == BR_WIRE_GATHER)
            BR_TRY(load_gather(f, i, number, which == PINNED));
    }
    return BR_OK;
}

/* What the step completes of the wire, or NULL. */
static const br_part *written_part(const flow *f, int wire, const br_step_parts *step) {
    br_wire_role role = f->wiring->wires[wire].role;
    if (role == BR_WIRE_OUTPUT)
        return &step->positions;
    return role == BR_WIRE_RESULT && br_part_count(&step->results) > 0 ? &step->results : NULL;
}

static br_status note_home(flow *f, int wire, br_status status) {
    f->has_written_over |= f->homes[wire].lender != NULL;
    f->home_has_failed |= status != BR_OK;
    return status;
}

static br_status unload(flow *f, int64_t number, pass which) {
    if (number < 0)
        return BR_OK;
    br_step_parts step = br_step_at(&f->sizing.course, number);
    for (int i = 0; i < f->wiring->group.wire_count; i++) {
        const br_part *part = written_part(f, i, &step);
        const slot *s = slot_of(f, i, number);
        if (part && s->is_in_buffer && is_in_pass(f->homes[i].holding, which))
            BR_TRY(note_home(f, i,
                             br_copy_part(f->graph, f->wiring->values[i], part, s->buffer,
                                          f->homes[i].holding, which == PINNED)));
    }
    return BR_OK;
}

/* A kernel takes its outputs to be apart from its inputs, so a borrowed home is not bound. */
static br_status provide_output(flow *f, int wire, slot *s, const br_part *part) {
    const br_home *home = &f->homes[wire];
    s->is_in_buffer = false;
    if (!home->lender && br_flow_reaches(f->graph, home->holding) &&
        br_bind_part(home->holding, part, &s->binding))
        return BR_OK;
    return provide_buffer(f, wire, s, br_part_count(part) * f->wiring->values[wire]->element_size);
}

/* Steps may write to the same elements of a target, so each waits for the one before. */
static br_status load_target(flow *f, int wire, int64_t number) {
    slot *s = slot_of(f, wire, number);
    br_holding *home = f->homes[wire].holding;
    if (br_flow_reaches(f->graph, home)) {
        s->holding = home;
        return BR_OK;
    }
    BR_TRY(find_reach(f, number));
    BR_TRY(provide_reach(f, wire, s));
    return br_holding_copy(f->graph, s->holding, home);
}

static br_status provide_for_pushes(flow *f, int wire, int64_t count) {
    slot *s = slot_of(f, wire, 0);
    BR_TRY(provide_buffer(f, wire, s, br_max(count, 1) * f->wiring->values[wire]->element_size));
    s->binding.size = s->buffer->size;
    f->parts[wire] = s->binding;
    return BR_OK;
}

static br_status launch(flow *f, int64_t number) {
    br_wiring *wiring = f->wiring;
    br_step_parts step = br_step_at(&f->sizing.course, number);
    for (int i = 0; i < wiring->group.wire_count; i++) {
        slot *s = slot_of(f, i, number);
        if (br_is_vout(wiring, i))
            BR_TRY(provide_for_pushes(f, i, 0));
        else if (written_part(f, i, &step))
            BR_TRY(provide_output(f, i, s, written_part(f, i, &step)));
        else if (wiring->wires[i].role == BR_WIRE_TARGET && !f->sizing.is_whole[i])
            BR_TRY(load_target(f, i, number));
        f->parts[i] = s->binding;
        if (s->holding)
            wiring->holdings[i] = s->holding;
    }
    return br_run_step(f->steps, number, f->parts);
}

static br_status take_pushes(flow *f, int64_t number) {
    const br_wiring *wiring = f->wiring;
    int64_t counts[IR_MAX_PARAMS];
    BR_TRY(br_count_pushed(f->steps, counts));
    bool fitted = true;
    for (int i = 0; i < wiring->result_count; i++) {
        int wire = wiring->results[i];
        fitted &= counts[i] <= f->parts[wire].size / wiring->values[wire]->element_size;
        BR_TRY(provide_for_pushes(f, wire, counts[i]));
    }
    if (!fitted)
        BR_TRY(br_run_step(f->steps, number, f->parts));
    for (int i = 0; i < wiring->result_count; i++) {
        int wire = wiring->results[i];
        br_home *home = &f->homes[wire];
        int64_t each = (home->pushed + counts[i]) / (number + 1);
        BR_TRY(note_home(f, wire,
                         br_push_home(f->graph, wiring->values[wire], home, f->slots[wire]->buffer,
                                      counts[i], each * (f->sizing.course.count - number - 1))));
    }
    return BR_OK;
}

/* What the next step cannot do without. */
static br_status finish(flow *f, int64_t number) {
    if (f->wiring->kind == BR_GROUP_FILTER)
        BR_TRY(take_pushes(f, number));
    for (int i = 0; i < f->wiring->group.wire_count; i++) {
        const br_holding *held = f->slots[i]->holding, *home = f->homes[i].holding;
        if (f->wiring->wires[i].role == BR_WIRE_TARGET && held)
            BR_TRY(note_home(f, i, held == home ? BR_OK : br_holding_copy(f->graph, home, held)));
    }
    return BR_OK;
}

static br_status run_in_turn(flow *f) {
    for (int64_t number = 0; number < f->sizing.course.count; number++) {
        BR_TRY(load(f, number, ALL));
        BR_TRY(launch(f, number));
        BR_TRY(finish(f, number));
        BR_TRY(unload(f, number, ALL));
    }
    return BR_OK;
}

static br_status run_overlapped(flow *f) {
    br_device *device = &f->graph->here->device;
    BR_TRY(load(f, 0, PINNED));
    BR_TRY(load(f, 0, UNPINNED));
    for (int64_t number = 0;; number++) {
        BR_TRY(device->driver->join_copies(device, false));
        BR_TRY(load(f, number + 1, PINNED));
        BR_TRY(unload(f, number - 1, PINNED));
        BR_TRY(unload(f, number - 1, UNPINNED));
        if (number == f->sizing.course.count)
            return BR_OK;
        BR_TRY(launch(f, number));
        BR_TRY(load(f, number + 1, UNPINNED));
        BR_TRY(finish(f, number));
    }
}

/* No copy outlives the flow, so nothing else need know about them. */
static br_status run_steps(flow *f) {
    if (f->sizing.depth == 1)
        return run_in_turn(f);
    br_device *device = &f->graph->here->device;
    br_status status = run_overlapped(f);
    br_status joined = device->driver->join_copies(device, true);
    return status == BR_OK ? joined : status;
}

static br_status hold_tables(flow *f) {
    br_wiring *wiring = f->wiring;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_value *value = wiring->values[i];
        br_box whole = br_whole_box(value);
        if (wiring->wires[i].role == BR_WIRE_GATHER && f->sizing.is_whole[i]) {
            BR_TRY(br_value_on_device(f->graph, value, &whole, &wiring->holdings[i]));
            continue;
        }
        for (br_holding *holding = value->holdings; holding; holding = holding->next)
            if (holding->store && wiring->wires[i].role < BR_WIRE_OUTPUT)
                br_spill_store_will_flow(f->graph, holding->store);
        if (wiring->wires[i].role == BR_WIRE_TARGET)
            wiring->holdings[i] = f->homes[i].holding;
    }
    return BR_OK;
}

static br_status run_sized(flow *f, const void *seed) {
    br_wiring *wiring = f->wiring;
    br_status status = br_find_homes(f->graph, wiring, &f->sizing, f->may_borrow, f->homes);
    f->home_has_failed = status != BR_OK;
    BR_TRY(status);
    BR_TRY(hold_tables(f));
    BR_TRY(br_begin_steps(f->graph, wiring, &f->sizing.course, &f->steps));
    status = seed ? br_seed_scan(f->steps, seed) : BR_OK;
    if (status == BR_OK)
        status = run_steps(f);
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (!f->sizing.is_whole[i])
            wiring->holdings[i] = NULL;
        for (slot *s = f->slots[i]; s < f->slots[i] + 2; s++) {
            br_pool_give(&f->graph->here->pool, s->buffer);
            *s = (slot){0};
        }
    }
    status = br_end_steps(f->steps, status);
    wiring->has_spent_inputs |= status != BR_OK && f->has_written_over;
    if (status == BR_OK)
        br_settle_homes(wiring, f->homes);
    return status;
}

/* Returns whether there were any. */
static bool forget_sinks(const br_wiring *wiring) {
    bool had_any = false;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        had_any |= wiring->wires[i].role >= BR_WIRE_OUTPUT && wiring->values[i]->sink;
        if (wiring->wires[i].role >= BR_WIRE_OUTPUT)
            wiring->values[i]->sink = NULL;
    }
    return had_any;
}

/* Steps shrink if a filter pushes more than was thought, or the device has less room. A value whose
 * file cannot be written is computed all the same, and the failure left to whoever saves it. */
static br_status run_until_it_fits(flow *f, const br_course *outline, const void *seed) {
    br_wiring *wiring = f->wiring;
    for (int64_t most = INT64_MAX;;) {
        BR_TRY(br_size_flow(f->graph, wiring, outline, most, &f->sizing));
        f->reach_number = -1;
        br_status status = run_sized(f, seed);
        if (status == BR_OK || wiring->has_spent_inputs || wiring->culprit)
            return status;
        int64_t had = f->sizing.course.most_positions;
        if (f->home_has_failed ? !forget_sinks(wiring)
                               : status != BR_ERROR_MEMORY || had > most || had == 1)
            return status;
        most = f->home_has_failed ? most : br_ceil_div(had, 4);
        br_unwire_holdings(wiring);
    }
}

br_status br_flow(br_graph *graph, br_wiring *wiring, const br_course *course, const void *seed) {
    flow *f = calloc(1, sizeof *f + (size_t)wiring->group.wire_count * sizeof *f->slots);
    if (!f)
        return BR_FAIL_MEMORY();
    f->graph = graph;
    f->wiring = wiring;
    /* The inputs must stay for a filter or a file that starts again, and for ranks' second pass. */
    f->may_borrow = !course && wiring->kind != BR_GROUP_FILTER;
    for (int i = 0; i < wiring->group.wire_count; i++)
        f->may_borrow &= !wiring->values[i]->sink;
    br_course whole = {.kind = wiring->kind, .box = br_group_box(wiring)};
    br_status status = run_until_it_fits(f, course ? course : &whole, seed);
    free(f);
    return status;
}
