#include "plan/reach.h"

#include "base/float_mode.h"
#include "ir/reach.h"
#include "lower/stencil/pipeline.h"
#include "plan/storage.h"

#include <math.h>

/* Places on each axis. */
typedef struct places {
    ir_range on[BR_MAX_RANK];
} places;

typedef struct survey {
    const br_target *target;
    const br_wiring *wiring;
    const br_box *box;
    br_box *reach;
    br_arena *arena;
    places *touched;    /* by wire */
    ir_range **carried; /* by wire and scalar, for what the group makes; else NULL */
    int call;           /* being followed, */
    places positions;   /* and where it runs */
} survey;

static places places_in(const br_box *box) {
    places all;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        all.on[axis] = ir_between((double)box->origin[axis],
                                  (double)(box->origin[axis] + box->shape.extent[axis] - 1));
    return all;
}

/* The box with the margin that a stencil group's later stages need of a stage or a field. */
static places with_margin(const survey *s, const br_pipeline *pipeline, const br_timing *timing) {
    places wider = places_in(s->box);
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++) {
        ir_interval own = wider.on[axis].parts[0];
        own = (ir_interval){own.least - timing->before[axis], own.most + timing->after[axis]};
        double extent = (double)br_group_shape(s->wiring)->extent[axis];
        wider.on[axis] = (ir_range){0};
        if (pipeline->edges[axis] == IR_EDGE_WRAPPED)
            br_range_add_wrapped(&wider.on[axis], own, 0, extent);
        else
            br_range_add(&wider.on[axis], fmax(own.least, 0), fmin(own.most, extent - 1));
    }
    return wider;
}

static void touch(const survey *s, int wire, const places *more) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        br_range_join(&s->touched[wire].on[axis], &more->on[axis]);
}

static ir_range ordinals(const survey *s) {
    ir_range sum = s->positions.on[BR_MAX_RANK - 1];
    for (int axis = BR_MAX_RANK - 2; axis >= 0; axis--) {
        ir_range extent =
            br_range_of_bits(IR_I64, (uint64_t)br_group_shape(s->wiring)->extent[axis]);
        sum = br_range_apply(IR_MUL, IR_I64, (const ir_range *[]){&sum, &extent});
        sum = br_range_apply(IR_ADD, IR_I64, (const ir_range *[]){&sum, &s->positions.on[axis]});
    }
    return sum;
}

static ir_range given(void *data, const ir_inst *inst) {
    const survey *s = data;
    if (inst->op == IR_POSITION || inst->op == IR_ORDINAL)
        return inst->op == IR_POSITION ? s->positions.on[inst->slot] : ordinals(s);
    const br_group_call *call = &s->wiring->calls[s->call];
    if (call->kernel->params[inst->field.param].kind == IR_PARAM_CONSTANT)
        return br_range_of_bits(inst->type,
                                br_constant_scalar(s->wiring->nodes[s->call], inst->field));
    int wire = br_read_wire(call, inst->field.param);
    return wire != BR_NO_WIRE && s->carried[wire] ? s->carried[wire][inst->field.scalar]
                                                  : (ir_range){0};
}

/* A gather clamps its indices, and a scatter outside its target is dropped. */
static void note_access(const survey *s, int wire, const ir_inst *inst,
                        const ir_range *const *indices) {
    places at = places_in(&(br_box){.shape = s->wiring->values[wire]->shape});
    for (int axis = 0; axis < inst->arg_count; axis++) {
        double last = at.on[axis].parts[0].most;
        ir_range *index = &at.on[axis];
        *index = br_range_as_numbers(inst->args[axis]->type, indices[axis]);
        if (index->has_fractions)
            *index = br_range_apply(IR_TRUNC, inst->args[axis]->type, &indices[axis]);
        if (index->may_be_nan)
            br_range_add(index, 0, 0);
        if (inst->op == IR_GATHER)
            br_range_clamp(index, 0, last);
        else
            br_range_keep(index, 0, last);
        if (index->count == 0)
            return;
    }
    touch(s, wire, &at);
}

static void note(void *data, const ir_inst *inst, const ir_range *const *args) {
    const survey *s = data;
    int wire = s->wiring->calls[s->call].ports[inst->field.param].wire;
    if (wire == BR_NO_WIRE)
        return;
    if (inst->op != IR_RESULT) {
        note_access(s, wire, inst, args);
        return;
    }
    if (!s->carried[wire])
        s->carried[wire] =
            BR_NEW(s->arena, ir_range, s->wiring->wires[wire].param->type->scalar_count);
    s->carried[wire][inst->field.scalar] = *args[0];
}

static bool uses_indices(const br_group_call *call) {
    return call->summary->gathers > 0 || call->summary->has_scatter;
}

static void follow_call(survey *s) {
    const br_group_call *call = &s->wiring->calls[s->call];
    if (!call->kernel->is_reduction &&
        br_ir_reach(s->arena, call->kernel, &(ir_surroundings){given, note, s}))
        return;
    for (int i = 0; i < call->kernel->param_count; i++) {
        int wire = call->ports[i].wire;
        if (wire == BR_NO_WIRE || !br_is_indexed(&s->wiring->wires[wire]))
            continue;
        places all = places_in(&(br_box){.shape = s->wiring->values[wire]->shape});
        touch(s, wire, &all);
    }
}

static void follow_group(survey *s) {
    const br_group *group = &s->wiring->group;
    br_pipeline *pipeline = NULL;
    if (s->wiring->kind == BR_GROUP_STENCILS) {
        pipeline = BR_NEW(s->arena, br_pipeline, 1);
        br_plan_pipeline(s->target, group, br_shape_rank(br_group_shape(s->wiring)), pipeline);
    }
    for (int wire = 0; pipeline && wire < group->wire_count; wire++) {
        places read = with_margin(s, pipeline, &pipeline->fields[wire].timing);
        if (pipeline->fields[wire].is_read)
            touch(s, wire, &read);
    }
    int end = group->call_count, stage = 0;
    while (end > 0 && !uses_indices(&group->calls[end - 1]))
        end--;
    for (s->call = 0; s->call < end; s->call++) {
        stage += pipeline && s->call == pipeline->stages[stage].end_call;
        s->positions = pipeline ? with_margin(s, pipeline, &pipeline->stages[stage].timing)
                                : places_in(s->box);
        follow_call(s);
    }
}

/* Makes one axis of the whole box leave out the widest gap between the places. */
static void enclose(const survey *s, ir_range at, int axis, br_box *box) {
    int64_t extent = box->shape.extent[axis], own = s->box->origin[axis];
    if (at.count == 0) /* a launch needs something to clamp to */
        at = ir_between((double)own, (double)own);
    br_range_clamp(&at, 0, (double)(extent - 1));
    int64_t first = (int64_t)ir_hull(&at).least;
    int64_t widest = first + extent - 1 - (int64_t)ir_hull(&at).most;
    for (int i = 1; i < at.count; i++) {
        int64_t start = (int64_t)at.parts[i].least, gap = start - (int64_t)at.parts[i - 1].most - 1;
        if (gap > widest) {
            widest = gap;
            first = start;
        }
    }
    int64_t length = extent - widest, turned = first - extent;
    int64_t own_end = own + s->box->shape.extent[axis];
    bool starts_before = br_min(turned + length, own_end) - own > own_end - br_max(first, own);
    box->origin[axis] = first + length > extent && starts_before ? turned : first;
    box->shape.extent[axis] = length;
}

static br_status find(br_arena *arena, void *data) {
    survey *s = data;
    const br_wiring *wiring = s->wiring;
    s->arena = arena;
    s->touched = BR_NEW(arena, places, wiring->group.wire_count);
    s->carried = BR_NEW(arena, ir_range *, wiring->group.wire_count);
    follow_group(s);
    for (int wire = 0; wire < wiring->group.wire_count; wire++) {
        int64_t count = br_shape_count(&wiring->values[wire]->shape);
        if (!br_is_indexed(&wiring->wires[wire]) || count == 0 || (double)count >= IR_EXACT_BOUND)
            continue;
        for (int axis = 0; axis < BR_MAX_RANK; axis++)
            enclose(s, s->touched[wire].on[axis], axis, &s->reach[wire]);
    }
    return BR_OK;
}

br_status br_find_reach(const br_graph *graph, const br_wiring *wiring, const br_box *positions,
                        br_box *reach) {
    bool has_indices = false;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_wire *wire = &wiring->wires[i];
        bool is_own = br_is_elementwise(wire) || wire->role == BR_WIRE_FUSED;
        reach[i] = is_own ? *positions : br_whole_box(wiring->values[i]);
        has_indices |= br_is_indexed(wire);
    }
    if (!has_indices || (double)br_shape_count(br_group_shape(wiring)) >= IR_EXACT_BOUND)
        return BR_OK;
    br_float_mode hosts = br_enter_ieee_mode();
    br_status status =
        br_with_arena(find, &(survey){&graph->here->device.target, wiring, positions, reach});
    br_leave_ieee_mode(&hosts);
    return status;
}
