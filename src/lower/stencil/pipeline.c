#include "lower/stencil/pipeline.h"

static bool is_pointwise(const ir_footprint *footprint) {
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
        if (footprint->least[axis] != 0 || footprint->most[axis] != 0)
            return false;
    return true;
}

static void add_call(br_pipeline *p, const br_group_call *call, int number) {
    bool starts_stage = p->stage_count == 0;
    for (int i = 0; i < call->kernel->param_count; i++)
        starts_stage |= !is_pointwise(&call->stencil->footprints[i]) &&
                        p->fields[br_read_wire(call, i)].stage == p->stage_count - 1;
    if (starts_stage)
        p->stages[p->stage_count++] = (br_stage){.first_call = number};
    p->stages[p->stage_count - 1].end_call = number + 1;
    for (int i = 0; i < call->kernel->param_count; i++)
        if (call->kernel->params[i].kind == IR_PARAM_OUTPUT && call->ports[i].wire != BR_NO_WIRE)
            p->fields[call->ports[i].wire].stage = p->stage_count - 1;
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
        p->edges[axis] &= call->stencil->edges[axis];
}

/* On a GPU, what passes between threads arrives one step later. So does a row from memory, which
 * threads load in another order than they work on it. */
static int lead_needed(const br_target *target, const br_pipeline *p, const br_field *field,
                       const ir_footprint *footprint) {
    if (target->kind == BR_TARGET_CPU || p->rank == 1)
        return footprint->most[p->slow];
    if (field->stage == BR_FROM_MEMORY && p->rank == 2)
        return footprint->most[p->slow] + 1;
    return (int)br_max(footprint->most[p->slow], footprint->most_aside + 1);
}

static void cover(br_timing *timing, const br_timing *reader, const ir_footprint *footprint,
                  int lead) {
    timing->lead = (int)br_max(timing->lead, reader->lead + lead);
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++) {
        timing->before[axis] =
            (int)br_max(timing->before[axis], reader->before[axis] - footprint->least[axis]);
        timing->after[axis] =
            (int)br_max(timing->after[axis], reader->after[axis] + footprint->most[axis]);
    }
}

static void note_read(const br_target *target, br_pipeline *p, const br_stage *reader,
                      br_field *field, const ir_footprint *footprint) {
    br_timing *timing =
        field->stage == BR_FROM_MEMORY ? &field->timing : &p->stages[field->stage].timing;
    cover(timing, &reader->timing, footprint, lead_needed(target, p, field, footprint));
    /* The field's own lead is added once it is known. */
    int oldest = -reader->timing.lead - footprint->least[p->slow], on_axes = 1;
    field->oldest = field->is_read ? (int)br_max(field->oldest, oldest) : oldest;
    field->is_read = true;
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++) {
        field->radius[axis] = (int)br_max(field->radius[axis],
                                          br_max(-footprint->least[axis], footprint->most[axis]));
        on_axes += footprint->most[axis] - footprint->least[axis];
    }
    field->has_corners |= footprint->taps > on_axes;
}

static void note_reads(const br_target *target, const br_group *group, br_pipeline *p, int number) {
    br_stage *stage = &p->stages[number];
    if (number + 1 < p->stage_count)
        stage->timing.lead = (int)br_max(stage->timing.lead, stage[1].timing.lead);
    for (int c = stage->first_call; c < stage->end_call; c++) {
        const br_group_call *call = &group->calls[c];
        for (int i = 0; i < call->kernel->param_count; i++) {
            const ir_footprint *footprint = &call->stencil->footprints[i];
            if (footprint->taps > 0 && p->fields[br_read_wire(call, i)].stage != number)
                note_read(target, p, stage, &p->fields[br_read_wire(call, i)], footprint);
        }
    }
}

bool br_plan_pipeline(const br_target *target, const br_group *group, int rank, br_pipeline *p) {
    p->rank = rank;
    p->slow = (int)br_max(rank - 1, 1);
    p->edges[0] = p->edges[1] = p->edges[2] = IR_EDGE_ANY;
    p->all = (br_timing){0};
    p->stage_count = p->warm_up = 0;
    for (int wire = 0; wire < group->wire_count; wire++)
        p->fields[wire] = (br_field){.stage = BR_FROM_MEMORY};
    for (int i = 0; i < group->call_count; i++)
        add_call(p, &group->calls[i], i);
    for (int stage = p->stage_count; stage-- > 0;)
        note_reads(target, group, p, stage);
    for (int wire = 0; wire < group->wire_count; wire++) {
        br_field *field = &p->fields[wire];
        if (field->stage != BR_FROM_MEMORY)
            field->timing = p->stages[field->stage].timing;
        field->oldest += field->is_read ? field->timing.lead : 0;
        cover(&p->all, &field->timing, &(ir_footprint){0}, 0);
        p->warm_up = (int)br_max(p->warm_up, field->timing.lead + field->timing.before[p->slow]);
    }
    return p->edges[0] && p->edges[1] && p->edges[2];
}
