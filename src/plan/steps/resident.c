/* resident.c: running the steps of a course whose data is all on the device. A single step uses the
 * holdings themselves. Several are run only under BROOK_DEBUG=pieces, so each gets buffers with
 * nothing but its own elements. */
#include "base/error.h"
#include "plan/cuts.h"
#include "plan/ranks/slabs.h"
#include "plan/steps/stepper.h"

#include <stdlib.h>

typedef struct passage {
    br_graph *graph;
    br_wiring *wiring;
    const br_course *course;
    br_stepper *steps;
    br_binding parts[BR_MAX_WIRES];
    br_buffer *buffers[BR_MAX_WIRES]; /* of the parts that are not in their holdings */
    int64_t pushed[IR_MAX_PARAMS];    /* by the earlier steps */
} passage;

/* NULL for a wire that does not go through the steps in parts. */
static const br_part *part_of(const br_wiring *wiring, int wire, const br_step_parts *step) {
    const br_wire *carrier = &wiring->wires[wire];
    if (br_is_elementwise(carrier))
        return &step->positions;
    return carrier->role == BR_WIRE_RESULT && br_part_count(&step->results) > 0 ? &step->results
                                                                                : NULL;
}

static bool has_inputs_of_box(const br_graph *graph, const br_wiring *wiring, const br_box *box) {
    for (int i = 0; i < wiring->group.wire_count; i++) {
        br_box room = br_room_for(graph, wiring->values[i], box);
        if (wiring->wires[i].role == BR_WIRE_INPUT &&
            !br_box_contains(&room, &wiring->holdings[i]->box))
            return false;
    }
    return true;
}

/* As in a whole run. The total of a scan leaves the inputs for the scan itself. */
static void wire_in_place(const passage *p) {
    br_group_kind kind = p->course->kind;
    if (p->course->count > 1 || kind != p->steps->own_kind ||
        !has_inputs_of_box(p->graph, p->wiring, &p->course->box))
        return;
    if (kind == BR_GROUP_SCAN)
        br_wire_in_place(p->graph, p->wiring, BR_WIRE_RESULT);
    else if (kind == BR_GROUP_MAP || kind == BR_GROUP_REDUCE)
        br_wire_in_place(p->graph, p->wiring, BR_WIRE_OUTPUT);
}

static br_status hold_written(const passage *p) {
    br_wiring *wiring = p->wiring;
    wire_in_place(p);
    BR_TRY(br_hold_outputs(&p->steps->run, &p->course->box));
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role != BR_WIRE_RESULT || br_is_vout(wiring, i))
            continue;
        if (wiring->wires[i].in_place)
            wiring->holdings[i] = wiring->holdings[wiring->donors[i]];
        else
            BR_TRY(br_value_allocate(p->graph, wiring->values[i], &p->course->result_box,
                                     &wiring->holdings[i]));
    }
    return BR_OK;
}

static br_status provide_part(passage *p, int wire, const br_part *part) {
    const br_wire *carrier = &p->wiring->wires[wire];
    if (carrier->in_place && carrier->role != BR_WIRE_INPUT) {
        const br_holding *donor = p->wiring->holdings[wire];
        br_part whole = br_part_of_box(&donor->box);
        br_bind_part(donor, br_part_count(&whole) > br_part_count(part) ? part : &whole,
                     &p->parts[wire]);
        return BR_OK;
    }
    if (p->course->count == 1 && br_bind_part(p->wiring->holdings[wire], part, &p->parts[wire]))
        return BR_OK;
    int64_t size = br_part_count(part) * p->wiring->values[wire]->element_size;
    BR_TRY(br_pool_take(&p->graph->here->pool, size, &p->buffers[wire]));
    p->parts[wire] = (br_binding){p->buffers[wire]->memory, size};
    return carrier->role == BR_WIRE_INPUT ? br_copy_part(p->graph, p->wiring->values[wire], part,
                                                         p->buffers[wire], NULL, false)
                                          : BR_OK;
}

static int64_t room_of(const passage *p, int number) {
    const br_holding *holding = p->wiring->holdings[p->wiring->results[number]];
    return holding ? holding->box.shape.extent[0] : 0;
}

/* Gives a vout a new holding after the earlier steps' pushes. The step's last one stays. */
static br_status add_room(passage *p, int number, int64_t count) {
    int wire = p->wiring->results[number];
    br_holding **holding = &p->wiring->holdings[wire];
    br_box box = {{p->pushed[number]}, {{count, 1, 1, 1}}};
    *holding = NULL;
    p->parts[wire] = (br_binding){0};
    if (count == 0)
        return BR_OK;
    BR_TRY(br_value_add_holding(p->graph, p->wiring->values[wire], &box, NULL, holding));
    p->parts[wire] =
        (br_binding){br_holding_memory(*holding), count * p->wiring->values[wire]->element_size};
    return BR_OK;
}

/* Moves the pushes to a smaller holding if they leave most of theirs empty. */
static br_status keep_pushes(passage *p, int number, int64_t count) {
    br_holding **holding = &p->wiring->holdings[p->wiring->results[number]], *roomy = *holding;
    if (roomy && count <= room_of(p, number) / 4) {
        BR_TRY(add_room(p, number, count));
        if (count > 0)
            BR_TRY(br_copy_pushes(p->graph, *holding, roomy));
        br_holding_release(roomy);
    } else if (roomy) {
        roomy->box.shape.extent[0] = count;
    }
    p->pushed[number] += count;
    return BR_OK;
}

static br_status run_filter_step(passage *p, int64_t number, int64_t positions) {
    br_wiring *wiring = p->wiring;
    int64_t counts[IR_MAX_PARAMS];
    for (int i = 0; i < wiring->result_count; i++)
        if (add_room(p, i, br_guess_pushes(p->graph, wiring, i, positions)) != BR_OK)
            BR_TRY(add_room(p, i, 0));
    BR_TRY(br_run_step(p->steps, number, p->parts));
    BR_TRY(br_count_pushed(p->steps, counts));
    bool fits = true;
    for (int i = 0; i < wiring->result_count; i++) {
        if (counts[i] <= room_of(p, i))
            continue;
        fits = false;
        if (room_of(p, i) > 0)
            br_holding_release(wiring->holdings[wiring->results[i]]);
        BR_TRY(add_room(p, i, counts[i]));
    }
    if (!fits)
        BR_TRY(br_run_step(p->steps, number, p->parts));
    for (int i = 0; i < wiring->result_count; i++)
        BR_TRY(keep_pushes(p, i, counts[i]));
    return BR_OK;
}

typedef struct turn {
    passage *p;
    int64_t number;
} turn;

static br_status launch_step(void *data, const br_box *bounds) {
    const turn *own = data;
    passage *p = own->p;
    return p->wiring->kind == BR_GROUP_FILTER
               ? run_filter_step(p, own->number, br_shape_count(&bounds->shape))
               : br_run_step(p->steps, own->number, p->parts);
}

static br_status run_step(passage *p, int64_t number) {
    br_wiring *wiring = p->wiring;
    br_step_parts step = br_step_at(p->course, number);
    br_box bounds = br_part_bounds(&step.positions);
    BR_TRY(br_hold_inputs(&p->steps->run, &bounds));
    if (number == 0)
        BR_TRY(hold_written(p));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (part_of(wiring, i, &step))
            BR_TRY(provide_part(p, i, part_of(wiring, i, &step)));
    turn own = {p, number};
    BR_TRY(br_launch_on_reach(p->graph, wiring, &bounds, launch_step, &own));
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (p->buffers[i] && wiring->wires[i].role != BR_WIRE_INPUT)
            BR_TRY(br_copy_part(p->graph, wiring->values[i], part_of(wiring, i, &step),
                                p->buffers[i], wiring->holdings[i], false));
    return BR_OK;
}

static br_status run_steps(passage *p, const void *seed) {
    br_wiring *wiring = p->wiring;
    br_status status = seed ? br_seed_scan(p->steps, seed) : BR_OK;
    for (int64_t number = 0; number < p->course->count && status == BR_OK; number++) {
        status = run_step(p, number);
        for (int i = 0; i < wiring->group.wire_count; i++) {
            br_pool_give(&p->graph->here->pool, p->buffers[i]);
            p->buffers[i] = NULL;
        }
    }
    BR_TRY(br_end_steps(p->steps, status));
    for (int i = 0; i < wiring->result_count && wiring->kind == BR_GROUP_FILTER; i++)
        br_result_of(wiring, i)->shape = (br_shape){{p->pushed[i], 1, 1, 1}};
    return BR_OK;
}

br_status br_run_course(br_graph *graph, br_wiring *wiring, const br_course *course,
                        const void *seed) {
    passage *p = calloc(1, sizeof *p);
    if (!p)
        return BR_FAIL_MEMORY();
    p->graph = graph;
    p->wiring = wiring;
    p->course = course;
    br_status status = br_begin_steps(graph, wiring, course, &p->steps);
    if (status == BR_OK)
        status = run_steps(p, seed);
    free(p);
    return status;
}

br_status br_run_in_pieces(br_graph *graph, br_wiring *wiring, int pieces) {
    br_box whole = br_group_box(wiring);
    br_course course =
        br_plan_steps(graph, wiring, &whole, br_ceil_div(br_shape_count(&whole.shape), pieces));
    return br_run_course(graph, wiring, &course, NULL);
}
