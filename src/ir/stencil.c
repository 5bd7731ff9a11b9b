#include "ir/stencil.h"

#include "base/hash.h"
#include "ir/eval.h"
#include "ir/simplify.h"
#include "ir/unroll.h"
#include "ir/whole_indices.h"

#include <string.h>

enum {
    MAX_UNROLLED = 8000, /* instructions, most of which are indices that will go */
    MAX_CHOICES = 27     /* of neighbours, for one gather */
};

typedef struct finder {
    br_arena *arena;
    const ir_circumstances *call;
    ir_stencil *stencil;
} finder;

static ir_inst *neighbour(ir_builder *b, const ir_inst *read, const int *offset) {
    ir_inst model = {IR_NEIGHBOUR, read->type, .arg_count = IR_STENCIL_RANK, .field = read->field,
                     .name = read->name};
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
        model.args[axis] = br_ir_int(b, IR_I32, offset[axis]);
    return br_ir_emit(b, &model);
}

/* An index that takes several offsets, as at a mirrored edge, chooses among those neighbours. */
static ir_inst *choose_neighbour(ir_builder *b, const ir_inst *gather, const ir_offsets *offsets,
                                 int axis, int *offset) {
    if (axis == gather->arg_count || axis == IR_STENCIL_RANK)
        return neighbour(b, gather, offset);
    ir_inst *chosen = NULL;
    for (uint64_t rest = offsets[axis].taken; rest; rest &= rest - 1) {
        offset[axis] = __builtin_ctzll(rest) - IR_MAX_RADIUS;
        ir_inst *next = choose_neighbour(b, gather, offsets, axis + 1, offset);
        if (chosen) {
            ir_inst *own = br_ir_convert(b, IR_I32, br_ir_leaf(b, IR_POSITION, IR_I64, axis));
            ir_inst *gap =
                br_ir_binary(b, IR_SUB, br_ir_convert(b, IR_I32, gather->args[axis]), own);
            next = br_ir_ternary(b, IR_SELECT, br_ir_with_int(b, IR_EQ, gap, offset[axis]), next,
                                 chosen);
        }
        chosen = next;
    }
    return chosen;
}

static bool is_single(ir_offsets offsets, ir_edge edges) {
    return (offsets.edges & edges) && __builtin_popcountll(offsets.taken) == 1;
}

/* Where the gather runs is asked only if that helps, since it may rest on more constants. */
static ir_offsets offsets_on(ir_unroller *u, ir_known index, int axis) {
    const finder *f = u->data;
    int64_t extent = f->call->shape.extent[axis];
    ir_offsets offsets =
        br_ir_offsets(f->arena, index.value, br_piecewise_constant(f->arena, 1), axis, extent);
    u->basis |= index.basis;
    if (is_single(offsets, IR_EDGE_WRAPPED) || u->runs[axis].value->axis == IR_NO_AXIS)
        return offsets;
    ir_offsets guarded = br_ir_offsets(f->arena, index.value, u->runs[axis].value, axis, extent);
    if (guarded.edges == 0 || (guarded.edges == offsets.edges && guarded.taken == offsets.taken))
        return offsets;
    u->basis |= u->runs[axis].basis;
    return guarded;
}

static ir_inst *bind_gather(ir_unroller *u, const ir_inst *gather, const ir_known *indices) {
    const finder *f = u->data;
    int param = gather->field.param, choices = 1;
    ir_offsets offsets[IR_STENCIL_RANK] = {0};
    bool is_near = (f->call->has_shape[param / 64] >> param % 64 & 1) &&
                   gather->arg_count >= br_shape_rank(&f->call->shape);
    for (int axis = 0; is_near && axis < br_min(gather->arg_count, IR_STENCIL_RANK); axis++) {
        offsets[axis] = offsets_on(u, indices[axis], axis);
        choices *= __builtin_popcountll(offsets[axis].taken);
        is_near = (offsets[axis].edges & f->stencil->edges[axis]) && choices <= MAX_CHOICES;
    }
    BR_PUSH(f->arena, &u->decisions, is_near);
    if (!is_near)
        return br_ir_emit(&u->b, gather);
    for (int axis = 0; axis < br_min(gather->arg_count, IR_STENCIL_RANK); axis++) {
        f->stencil->edges[axis] &= offsets[axis].edges;
        BR_PUSH(f->arena, &u->decisions, (int32_t)offsets[axis].edges);
        BR_PUSH(f->arena, &u->decisions, (int32_t)offsets[axis].taken);
        BR_PUSH(f->arena, &u->decisions, (int32_t)(offsets[axis].taken >> 32));
    }
    return choose_neighbour(&u->b, gather, offsets, 0, (int[IR_STENCIL_RANK]){0});
}

static ir_known given(const finder *f, const ir_inst *param) {
    for (int i = 0; i < f->call->given_count; i++) {
        const ir_given *constant = &f->call->givens[i];
        if (constant->field.param == param->field.param &&
            constant->field.scalar == param->field.scalar)
            return br_ir_known_constant(f->arena, param->type, constant->bits, UINT64_C(1) << i);
    }
    return (ir_known){0};
}

static ir_inst *bind(ir_unroller *u, const ir_inst *model, const ir_known *args, ir_known *result) {
    const finder *f = u->data;
    const br_shape *shape = &f->call->shape;
    if (model->op == IR_GATHER)
        return bind_gather(u, model, args);
    if (model->op == IR_POSITION || (model->op == IR_ORDINAL && br_shape_rank(shape) == 1)) {
        int axis = model->op == IR_POSITION ? model->slot : 0;
        result->value = br_piecewise_position(f->arena, axis, shape->extent[axis]);
    } else if (model->op == IR_PARAM || model->op == IR_PREVIOUS) {
        if (f->stencil->kernel.params[model->field.param].kind != IR_PARAM_CONSTANT)
            return neighbour(&u->b, model, (int[IR_STENCIL_RANK]){0});
        *result = given(f, model);
    }
    return br_ir_emit(&u->b, model);
}

static void note_tap(ir_inst *inst, void *data) {
    const finder *f = data;
    if (inst->op != IR_NEIGHBOUR)
        return;
    ir_tap tap = {inst->field.param};
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++)
        tap.offset[axis] = (int)ir_to_int(IR_I32, inst->args[axis]->bits);
    for (size_t i = 0; i < f->stencil->taps.count; i++)
        if (memcmp(&f->stencil->taps.items[i], &tap, sizeof tap) == 0)
            return;
    BR_PUSH(f->arena, &f->stencil->taps, tap);
    ir_footprint *footprint = &f->stencil->footprints[tap.param];
    int slowest = (int)br_max(br_shape_rank(&f->call->shape) - 1, 1);
    if (footprint->taps++ == 0)
        footprint->most_aside = -1;
    for (int axis = 0; axis < IR_STENCIL_RANK; axis++) {
        footprint->least[axis] = (int)br_min(footprint->least[axis], tap.offset[axis]);
        footprint->most[axis] = (int)br_max(footprint->most[axis], tap.offset[axis]);
        if (axis < slowest && tap.offset[axis] != 0)
            footprint->most_aside =
                (int)br_max(footprint->most_aside, br_max(tap.offset[slowest], 0));
    }
}

static void add_remainder(ir_inst *inst, void *work) {
    *(int64_t *)work += inst->op == IR_REM ? br_ir_ops[IR_REM].cost : 0;
}

static int64_t work_in_remainders(const ir_function *function) {
    int64_t work = 0;
    br_ir_visit(&function->body, add_remainder, &work);
    return work;
}

typedef struct row_survey {
    bool *is_same; /* by id */
    int64_t work;
} row_survey;

static void add_row_work(ir_inst *inst, void *data) {
    row_survey *survey = data;
    bool is_same = ir_is_pure(inst->op) && inst->op != IR_NEIGHBOUR && inst->op != IR_ORDINAL &&
                   (inst->op != IR_POSITION || inst->slot > 0);
    for (int i = 0; i < inst->arg_count; i++)
        is_same &= survey->is_same[inst->args[i]->id];
    survey->is_same[inst->id] = is_same;
    survey->work += is_same ? br_ir_ops[inst->op].cost : 0;
}

static int64_t work_for_whole_rows(br_arena *arena, const ir_function *function) {
    row_survey survey = {BR_NEW(arena, bool, function->id_count)};
    br_ir_visit(&function->body, add_row_work, &survey);
    return survey.work;
}

const ir_stencil *br_ir_stencil(br_arena *arena, const ir_kernel *kernel,
                                const ir_circumstances *call, uint64_t *basis) {
    ir_stencil *stencil = BR_NEW(arena, ir_stencil, 1);
    *stencil = (ir_stencil){*kernel, .edges = {IR_EDGE_ANY, IR_EDGE_ANY, IR_EDGE_ANY},
                            .footprints = BR_NEW(arena, ir_footprint, kernel->param_count)};
    ir_function source = kernel->function, *function = &stencil->kernel.function;
    if (!call->has_long_axis)
        br_ir_whole_indices(arena, &source);
    *function = (ir_function){.name = source.name};
    finder f = {arena, call, stencil};
    ir_unroller u = {br_ir_builder(arena, function), bind, &f, call->steady};
    BR_PUSH(arena, &u.decisions, call->has_long_axis);
    bool is_unrolled = br_ir_unroll(&u, &source, MAX_UNROLLED);
    *basis = u.basis;
    if (!is_unrolled)
        return NULL;
    stencil->saved_work = work_in_remainders(function);
    /* Each round forwards the variables of one more level of blocks. */
    br_ir_simplify(arena, function);
    br_ir_simplify(arena, function);
    stencil->saved_work -= work_in_remainders(function);
    stencil->row_work = work_for_whole_rows(arena, function);
    br_ir_visit(&function->body, note_tap, &f);
    stencil->summary = br_ir_summarise(arena, &stencil->kernel);
    stencil->demand = br_ir_demand(arena, function);
    br_digest digest = br_sha256(u.decisions.items, u.decisions.count * sizeof(int32_t));
    memcpy(&stencil->digest, digest.bytes, sizeof stencil->digest);
    return stencil;
}
